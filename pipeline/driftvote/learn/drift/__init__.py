"""Detectors that watch a series of errors for a change."""
