"""Classifiers that keep learning from Kafka topics while the data drifts.

The names load on first use, so that the command line starts without NumPy and Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from driftvote.models.catalogue import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name[0].isupper() or name in ("load", "__all__"):
            catalogue = import_module("driftvote.models.catalogue")
            if name in (*catalogue.__all__, "__all__"):
                return getattr(catalogue, name)
        raise AttributeError(f"module 'driftvote' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")
