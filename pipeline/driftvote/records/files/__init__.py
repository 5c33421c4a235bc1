"""The formats that a SOURCE may have."""
