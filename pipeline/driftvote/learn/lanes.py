"""Eight floats as one value, for kernels whose loops are too short for the compiler to vectorise.

Lanes take `+ - * /` and comparisons, with each other or with a number. A comparison gives a mask,
which takes `&` and goes to `where`. LLVM maps all this to the SIMD that the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from driftvote.learn.state import Floats

WIDTH = 8

Lanes = Any


def padded(length: int) -> int:
    return -(-length // WIDTH) * WIDTH


def lane_zeros(*shape: int) -> Floats:
    """Zeros whose last axis is padded to whole lanes, each on one cache line."""
    shape = (*shape[:-1], padded(shape[-1]))
    memory = np.zeros(math.prod(shape) + WIDTH)
    first = -memory.ctypes.data % (8 * WIDTH) // 8
    return memory[first : first + math.prod(shape)].reshape(shape)


class _Vector(numba.types.Type):  # type: ignore[misc]
    def __init__(self, element: str) -> None:
        super().__init__(f"Lanes({element})")


_LANES, _MASK = _Vector("float"), _Vector("bool")
_FLOATS, _INTS = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.IntType(64), WIDTH)


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        native = _FLOATS if kind == _LANES else ir.VectorType(ir.IntType(1), WIDTH)
        super().__init__(manager, kind, native)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), WIDTH)(order))


def _lowered(result: Any, build: Callable[..., Any]) -> Callable[..., Any]:
    """The signature and code of `build(builder, *arguments)`, with numbers spread to all lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def spread(value: Any, kind: Any) -> Any:
            if isinstance(kind, _Vector):
                return value
            number = context.cast(builder, value, kind, numba.float64)
            first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
            return _shuffle(builder, first, [0] * WIDTH)

        return build(builder, *map(spread, values, signature.args))

    return lambda *kinds: (result(*kinds), generate)


def _unary(result: Any, build: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a: _lowered(result, build)(a))


def _binary(result: Any, build: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a, b: _lowered(result, build)(a, b))


def _ternary(build: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a, b, c: _lowered(_LANES, build)(a, b, c))


def _call(name: str) -> Callable[..., Any]:
    def build(builder: Any, *values: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
        return builder.call(function, values)

    return build


def _pick(test: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(test, a, b), a, b)


def _reduction(combine: Callable[..., Any]) -> Any:
    """Always in the same order, so that the result does not depend on the processor."""

    def build(builder: Any, vector: Any) -> Any:
        for step in (4, 2, 1):
            partners = _shuffle(builder, vector, [lane ^ step for lane in range(WIDTH)])
            vector = combine(builder, vector, partners)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _unary(numba.float64, build)


def _add_operator(symbol: Any, result: Any, build: Callable[..., Any]) -> None:
    operation = _binary(result, build)

    def choose(a, b):  # type: ignore[no-untyped-def]
        takes_lanes = isinstance(a, _Vector) or isinstance(b, _Vector)
        return (lambda a, b: operation(a, b)) if takes_lanes else None

    overload(symbol, jit_options={"_nrt": False, "forceinline": True})(choose)


for _name, _build in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _symbol in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _add_operator(_symbol, _LANES, getattr(ir.IRBuilder, _build))
for _name, _test in {"lt": "<", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _add_operator(
        getattr(operator, _name), _MASK, lambda b, x, y, test=_test: b.fcmp_ordered(test, x, y)
    )
_add_operator(operator.and_, _MASK, ir.IRBuilder.and_)

spread = _unary(_LANES, lambda builder, lanes: lanes)
where = _ternary(ir.IRBuilder.select)
multiply_add = _ternary(_call("fmuladd"))
root = _unary(_LANES, _call("sqrt"))
lesser = _binary(_LANES, _pick("<"))  # these two give the second where either is NaN
greater = _binary(_LANES, _pick(">"))
summed = _reduction(ir.IRBuilder.fadd)
largest = _reduction(_pick(">"))


def _on_bits(operation: Callable[..., Any], operand: int) -> Any:
    def build(builder: Any, lanes: Any) -> Any:
        bits = operation(builder, builder.bitcast(lanes, _INTS), _INTS([operand] * WIDTH))
        return builder.bitcast(bits, _FLOATS)

    return _unary(_LANES, build)


# These move a float's lowest bits to its exponent and back, or change its exponent alone.
low_bits_as_exponent = _on_bits(ir.IRBuilder.shl, 52)
exponent_as_low_bits = _on_bits(ir.IRBuilder.lshr, 52)
without_exponent = _on_bits(ir.IRBuilder.and_, 2**52 - 1)
with_bits_of_1 = _on_bits(ir.IRBuilder.or_, 1023 << 52)
with_bits_of_2_to_52 = _on_bits(ir.IRBuilder.or_, (1023 + 52) << 52)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, index_kind = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    index = [values[1]] if kind.ndim == 1 else cgutils.unpack_tuple(builder, values[1])
    kinds = [index_kind] if kind.ndim == 1 else index_kind
    index = [context.cast(builder, *pair, numba.intp) for pair in zip(index, kinds, strict=True)]
    for lane in (WIDTH - 1, 0):  # the last lane's address serves only to check the bounds
        place = [*index[:-1], builder.add(index[-1], index[-1].type(lane))]
        checks = context.enable_boundscheck
        pointer = cgutils.get_item_pointer(context, builder, kind, array, place, boundscheck=checks)
    return builder.bitcast(pointer, _FLOATS.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(typing: Any, array: Any, index: Any) -> Any:
    """Eight floats of a C-contiguous array, from this index on along its last axis."""
    return _LANES(array, index), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic  # type: ignore[untyped-decorator]
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return numba.void(array, index, _LANES), generate
