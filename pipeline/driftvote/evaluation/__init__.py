"""Scores predictions in windows, and runs a source through models with no broker."""
