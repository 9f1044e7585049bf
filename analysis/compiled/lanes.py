"""A SIMD value type for numba, so that one kernel solves several independent problems side by side.

An element of a `LaneArray` holds one number per problem. Inside a kernel it behaves like a float: arithmetic,
comparisons and the functions below act on all lanes in one instruction, and plain numbers are broadcast. LLVM
splits the vectors to fit the CPU. With one lane the same kernel is ordinary scalar code. A single problem can instead
spread its own numbers over the lanes, and add them up with `summed`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable, typeof_impl

Lanes = Any  # one element of a LaneArray; exists only inside kernels
_CACHE_LINE = 64


class LaneArray(np.ndarray):
    """An array that kernels see as having one `Lanes` value per element."""

    __numba_array_subtype_dispatch__ = True

    @property
    def numbers(self) -> np.ndarray:
        """The same memory as a plain array, with the lanes as last axis."""
        return self.view(np.ndarray)["lanes"]


class Layout(NamedTuple):
    """How many problems go side by side, and in what precision."""

    dtype: np.dtype

    @classmethod
    def of(cls, precision: type, width: int) -> "Layout":
        return cls(np.dtype([("lanes", precision, (width,))]))

    @property
    def width(self) -> int:
        return self.dtype["lanes"].shape[0]

    def zeros(self, *shape: int) -> LaneArray:
        """A zeroed array that starts on a cache line, so that no element straddles two."""
        memory = np.zeros(math.prod(shape) * self.dtype.itemsize + _CACHE_LINE, np.uint8)
        return LaneArray(shape, self.dtype, memory, -memory.__array_interface__["data"][0] % _CACHE_LINE)


class _LanesType(types.Type):
    def __init__(self, element: types.Type, width: int) -> None:
        self.element, self.width = element, width
        super().__init__(f"lanes({width} x {element})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        # LLVM vectorises a loop over plain numbers by itself, but not one over vectors of length 1.
        super().__init__(manager, lanes, element if lanes.width == 1 else ir.VectorType(element, lanes.width))


@typeof_impl.register(LaneArray)
def _type_of_lane_array(array: LaneArray, context: Any) -> types.Array:
    field = array.dtype["lanes"]
    return types.Array(_LanesType(from_dtype(field.base), field.shape[0]), array.ndim, "C", aligned=False)


def _broadcast(context: Any, builder: ir.IRBuilder, value: ir.Value, source: types.Type, lanes: _LanesType) -> ir.Value:
    if not isinstance(source, _LanesType):
        value = context.cast(builder, value, source, lanes.element)
    if lanes.width == 1 or isinstance(value.type, ir.VectorType):
        return value
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), lanes.width), None))


def _define(function: Callable[..., Any], emit: Callable[..., ir.Value], gives_mask: bool = False) -> None:
    """Teach numba a function of two operands, at least one of them lanes."""

    def lanes_among(*operands: types.Type) -> Any:
        found = [operand for operand in operands if isinstance(operand, _LanesType)]
        return max(found, key=lambda lanes: lanes.width, default=None)

    @type_callable(function)
    def _(context: Any) -> Callable[..., Any]:
        def result_type(left: types.Type, right: types.Type) -> Any:
            lanes = lanes_among(left, right)
            return _LanesType(types.boolean, lanes.width) if lanes and gives_mask else lanes

        return result_type

    @lower_builtin(function, _LanesType, _LanesType)
    @lower_builtin(function, _LanesType, types.Number)
    @lower_builtin(function, types.Number, _LanesType)
    def _(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        lanes = lanes_among(*signature.args)
        operands = zip(values, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, value, source, lanes) for value, source in operands))


def larger(left: Lanes, right: Lanes) -> Lanes:
    """The larger operand in each lane."""
    return np.maximum(left, right)


def smaller(left: Lanes, right: Lanes) -> Lanes:
    """The smaller operand in each lane."""
    return np.minimum(left, right)


def _comparison(symbol: str) -> Callable[..., ir.Value]:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


def _choice(symbol: str) -> Callable[..., ir.Value]:
    return lambda builder, left, right: builder.select(builder.fcmp_ordered(symbol, left, right), left, right)


for _name, _instruction in dict(add="fadd", sub="fsub", mul="fmul", truediv="fdiv").items():  # noqa: C408
    _define(getattr(operator, _name), getattr(ir.IRBuilder, _instruction))
    _define(getattr(operator, "i" + _name), getattr(ir.IRBuilder, _instruction))
for _name, _symbol in dict(lt="<", le="<=", gt=">", ge=">=", ne="!=").items():  # noqa: C408
    _define(getattr(operator, _name), _comparison(_symbol), gives_mask=True)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(larger, _choice(">"))
_define(smaller, _choice("<"))


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes where `mask` holds, else `otherwise`. One of the two may be a plain number."""
    lanes = chosen if isinstance(chosen, _LanesType) else otherwise

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        options = (_broadcast(context, builder, values[at], signature.args[at], lanes) for at in (1, 2))
        return builder.select(values[0], *options)

    return lanes(mask, chosen, otherwise), emit


@intrinsic
def filled(typing: Any, array: Any, number: Any) -> Any:
    """`number` in every lane, typed like an element of `array`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        return _broadcast(context, builder, values[1], signature.args[1], array.dtype)

    return array.dtype(array, number), emit


@intrinsic
def sqrt(typing: Any, lanes: Any) -> Any:
    """The square root in each lane."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        kind = values[0].type
        suffix = (
            f"v{kind.count}{kind.element.intrinsic_name}" if isinstance(kind, ir.VectorType) else kind.intrinsic_name
        )
        root = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), f"llvm.sqrt.{suffix}")
        return builder.call(root, values)

    return lanes(lanes), emit


@intrinsic
def summed(typing: Any, lanes: Any, array: Any) -> Any:
    """One number for each problem, typed like an element of `array`. If that has one lane, the sum of `lanes`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        if array.dtype == lanes:
            return values[0]
        parts = [builder.extract_element(values[0], ir.IntType(32)(lane)) for lane in range(lanes.width)]
        while (half := len(parts) // 2) > 0:
            parts = list(map(builder.fadd, parts[:half], parts[half:]))
        return parts[0]

    return array.dtype(lanes, array), emit


@intrinsic
def any_lane(typing: Any, mask: Any) -> Any:
    """Whether `mask` holds in at least one lane."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        bits = ir.IntType(mask.width)
        return builder.icmp_unsigned("!=", builder.bitcast(values[0], bits), bits(0))

    return types.boolean(mask), emit


@intrinsic
def by_lane(typing: Any, array: Any) -> Any:
    """A 1-D lane array as a plain (elements, lanes) array, for steps that branch differently in each lane.

    The view borrows the memory, so it must not outlive the call that made it.
    """
    plain = types.Array(array.dtype.element, 2, "C")

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        source = context.make_array(array)(context, builder, values[0])
        view = context.make_array(plain)(context, builder)
        width, size = array.dtype.width, plain.dtype.bitwidth // 8
        shape = [source.nitems, context.get_constant(types.intp, width)]
        strides = [context.get_constant(types.intp, step) for step in (width * size, size)]
        data = builder.bitcast(source.data, view.data.type)
        context.populate_array(view, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
        return view._getvalue()

    return plain(array), emit
