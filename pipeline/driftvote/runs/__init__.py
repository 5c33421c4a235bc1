"""Whole jobs: workers, publishing and the demo."""
