"""Defaults that every interface shares. This module stays free of imports, for `--help`."""

DEFAULT_MODEL = "auto"
DEFAULT_SEED = 1
