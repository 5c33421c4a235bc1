"""Asks the processor for memory that a kernel will soon need."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

_READ, _KEEP_NEAR, _DATA = map(ir.IntType(32), (0, 3, 1))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, row: Any) -> Any:
    """The start of a row. It is only a hint, so a row that does not exist does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        parts = context.make_array(array)(context, builder, values[0])
        offset = builder.mul(values[1], builder.extract_value(parts.strides, 0))
        address = cgutils.pointer_add(builder, parts.data, offset, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[_READ.type] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, _READ, _KEEP_NEAR, _DATA])

    return numba.void(array, numba.intp), generate
