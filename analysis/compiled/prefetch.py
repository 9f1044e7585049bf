"""Asking the CPU for memory ahead of time, for loops that visit rows in a shuffled order."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_CACHE_LINE, _LINES = 64, 8


@intrinsic
def prefetch_row(typing: Any, matrix: Any, row: Any) -> Any:
    """Start to load the first 512 bytes of a row. A prefetch never faults, even past the end of the array."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        array, word = context.make_array(matrix)(context, builder, values[0]), cgutils.int32_t
        start = builder.mul(context.cast(builder, values[1], row, types.intp), builder.extract_value(array.strides, 0))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(_LINES):
            offset = builder.add(start, start.type(line * _CACHE_LINE))
            address = cgutils.pointer_add(builder, array.data, offset, cgutils.voidptr_t)
            builder.call(prefetch, [address, word(0), word(3), word(1)])  # for reading, into every cache, as data
        return context.get_dummy_value()

    return types.none(matrix, row), emit
