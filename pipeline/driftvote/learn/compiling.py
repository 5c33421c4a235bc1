"""How kernels are compiled. Every use of Numba's private or unusual options is here."""

import hashlib
import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event
from numba.core.caching import InTreeCacheLocator
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

# Passing a tuple of arrays counts a reference to each of them, which costs several times the
# arithmetic. `_nrt=False` turns the counting off, so inner functions cannot allocate.
_INNER: dict[str, Any] = {
    "_nrt": False,
    "forceinline": True,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}

_methods: dict[tuple[type, str], type] = {}


def inner(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(**_options(function))(function))


def rarely(function: Function) -> Function:
    """Keep a seldom-called function out of its callers, which shortens compiling."""
    vars(function).setdefault("jit_options", {})["forceinline"] = False
    return function


def compiled_methods(cls: Class) -> Class:
    """Make the methods of a NamedTuple callable from kernels."""
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and not name.startswith("__"):
            _methods[cls, name] = _method_template(method)
    return cls


def entry_point(function: Function, variant: str = "") -> Function:
    """Compile a function that Python calls, and keep the machine code in the user's cache.

    Each signature needs a variant, and so cache files, of its own: two processes that add
    different signatures to one of Numba's indexes at the same moment can mix them up.
    """
    named = FunctionType(function.__code__, function.__globals__)
    named.__qualname__ = f"{function.__name__}{variant}"
    compiled = numba.njit(nogil=True, _nrt=False, error_model="numpy")(named)
    usual, numba.config.CACHE_LOCATOR_CLASSES = (
        numba.config.CACHE_LOCATOR_CLASSES,
        f"{__name__}.{SourcesLocator.__name__}",
    )
    with suppress(RuntimeError):  # there is nowhere to write, so each process compiles
        compiled.enable_caching()
    numba.config.CACHE_LOCATOR_CLASSES = usual
    return cast(Function, compiled)


@cache
def variant_for(*kinds: type) -> str:
    """A name that changes with the sources of these classes, which may lie outside this package."""
    sources = b"".join(Path(inspect.getfile(kind)).read_bytes() for kind in kinds)
    return "".join(kind.__name__ for kind in kinds) + hashlib.sha256(sources).hexdigest()[:8]


class SourcesLocator(InTreeCacheLocator):  # type: ignore[misc]
    """Numba notices edits only in an entry point's own file, so the folder names all kernels."""

    def get_cache_path(self) -> str:
        root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("driftvote")
        return str(Path(root, "kernels", _sources_digest()))


def _options(function: Callable[..., Any]) -> dict[str, Any]:
    return {**_INNER, **getattr(function, "jit_options", {})}


def _method_template(method: Callable[..., Any]) -> type:
    """How to type and lower a call of the method: as a call of a function, with `self` first."""
    register_jitable(**_options(method))(method)

    def signature(context: Any, args: Any) -> Any:
        return context.resolve_value_type(method).get_call_type(context, args, {})

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = object()

        def generic(self, args: Any, keywords: Any) -> Any:
            return signature(self.context, (self.this, *args)).as_method()

    def lower(context: Any, builder: Any, call: Any, args: Any) -> Any:
        typing = context.typing_context
        function = context.get_function(
            typing.resolve_value_type(method), signature(typing, call.args)
        )
        context.add_linking_libs(function.libs)
        return function(builder, args)

    lower_builtin(Call.key, numba.types.VarArg(numba.types.Any))(lower)
    return Call


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    """Finds methods by class. `overload_method` would give all NamedTuples one set of them."""

    key = numba.types.BaseNamedTuple

    def generic_resolve(self, owner: Any, name: str) -> Any:
        template = _methods.get((owner.instance_class, name))
        return template and numba.types.BoundFunction(template, owner)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Numba raises this event only when the cache lacks the code."""

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__ == "driftvote.learn.step":
            logging.getLogger(__name__).info("Compiling the model. This is done only once.")

    def on_end(self, ended: Any) -> None:
        """There is nothing to add."""


event.register("numba:compile", _Announcer())


@cache
def _sources_digest() -> str:
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
