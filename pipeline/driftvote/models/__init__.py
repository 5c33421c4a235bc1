"""Models: their settings, their state, and the step from a batch to predictions."""
