"""Compiled kernels over arrays. Nothing here does I/O."""
