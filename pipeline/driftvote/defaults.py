"""Defaults that every interface shares. This module stays free of imports, for `--help`."""

DEFAULT_MODEL = "leveraging-bagging"
DEFAULT_SEED = 1
