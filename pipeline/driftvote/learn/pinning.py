"""Lays a state out natively once, so that a call costs one pointer however many arrays it has.

Numba would otherwise type and unpack every array on every call, for tens of microseconds.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic, Never, TypeVar

import numba
import numpy as np
from numba.extending import NativeValue, intrinsic, models, register_model, unbox

from driftvote.learn.compiling import entry_point

State = TypeVar("State")


class Pinned(Generic[State]):
    """Calls `kernel(pointer, *arguments)`, in which `unpin(pointer)` gives the state.

    Nothing checks the arguments of a call: they must have the types of the examples.
    """

    def __init__(
        self, state: State, kernel: Callable[..., Any], variant: str, examples: tuple[Any, ...]
    ) -> None:
        self.state = state  # the native copy points into its arrays
        pin = _entry(_pin, variant)
        self._native = np.zeros(pin(state, 0) // 8 + 1, np.int64)
        self.pointer = self._native.ctypes.data
        pin(state, self.pointer)
        # From now on, a state of this variant with another type is an error, not a misreading.
        pin.disable_compile()
        types = _Pointer(pin.signatures[0][0]), *map(numba.typeof, examples)
        self.call: Callable[..., Any] = _entry(kernel, variant).compile(types)

    def __reduce__(self) -> Never:
        raise TypeError("A copy would point into the original's arrays.")


@cache
def _entry(function: Callable[..., Any], variant: str) -> Any:
    return entry_point(function, variant)


class _Pointer(numba.types.Type):  # type: ignore[misc]
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Pointer({target})")

    @property
    def key(self) -> Any:
        return self.target

    @property
    def mangling_args(self) -> tuple[str, list[Any]]:
        return "Pointer", [self.target]


register_model(_Pointer)(models.OpaqueModel)


@unbox(_Pointer)  # type: ignore[untyped-decorator]
def _from_integer(kind: Any, address: Any, unboxing: Any) -> Any:
    return NativeValue(unboxing.pyapi.long_as_voidptr(address))


def _pin(state: Any, address: int) -> int:
    """Store the state, unless the address is 0. Returns its size in bytes."""
    size: int = _store(state, address)
    return size


@intrinsic  # type: ignore[untyped-decorator]
def _store(typing: Any, state: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, address = arguments
        with builder.if_then(builder.icmp_unsigned("!=", address, address.type(0))):
            builder.store(value, builder.inttoptr(address, value.type.as_pointer()))
        return address.type(context.get_abi_sizeof(value.type))

    return numba.int64(state, address), generate


@intrinsic  # type: ignore[untyped-decorator]
def unpin(typing: Any, pointer: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        native = context.get_value_type(pointer.target)
        return builder.load(builder.bitcast(arguments[0], native.as_pointer()))

    return pointer.target(pointer), generate
