"""Short vectors of floats for kernels: one instruction works on several values side by side.

``load(array, index)`` reads consecutive values as one vector, and ``+ - * /`` act on
each lane alone with ordinary IEEE rounding. LLVM lowers a vector to whatever the processor has.
Numba's own vectoriser cannot keep several running sums in registers, nor turn a comparison into
a bit mask, and the distance kernels need both. No function here checks bounds.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from workings.arrays import Array

# These are the features that Numba compiles for, and that it keys its cache on.
_CHOSEN = vars(config)["CPU_FEATURES"]
_FEATURES = get_host_cpu_features() if _CHOSEN is None else _CHOSEN
_BYTES = 64 if "+avx512f" in _FEATURES else 32
DOUBLES = _BYTES // 8
SINGLES = _BYTES // 4


def aligned(shape: tuple[int, ...], dtype: Any = np.float64) -> Array:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


class Lanes(types.Type):
    """The Numba type of a vector."""

    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, _BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _arithmetic(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda a, b: a if isinstance(a, Lanes) and a == b else None)
    lower_builtin(symbol, Lanes, Lanes)(lambda _, b, __, args: getattr(b, instruction)(*args))


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, index = signature.args[:2]
    if hasattr(index, "types"):  # a tuple
        parts = list(zip(cgutils.unpack_tuple(builder, args[1]), index.types, strict=True))
    else:
        parts = [(args[1], index)]
    indices = [context.cast(builder, value, part, types.intp) for value, part in parts]
    array = context.make_array(kind)(context, builder, args[0])
    return cgutils.get_item_pointer(context, builder, kind, array, indices)


def _shuffle(builder: Any, a: Any, b: Any, picks: Any) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), a.type.count), list(picks))
    return builder.shuffle_vector(a, b, mask)


def _repeat(builder: Any, value: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, count), ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * count)


def _call(builder: Any, name: str, args: Any) -> Any:
    vector = args[0].type
    name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    kind = ir.FunctionType(vector, [vector] * len(args))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _pick(builder: Any, comparison: str, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _primitive(definition: Callable[..., Any]) -> Callable[..., Any]:
    primitive: Any = intrinsic(definition)
    primitive.py_func = definition  # so that `jit` renews cached callers when this file changes
    return primitive


@_primitive
def load(_: Any, array: Any, index: Any) -> Any:
    """The values from ``array[index]`` on, along a contiguous last axis."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = builder.bitcast(_address(context, builder, signature, args), vector.as_pointer())
        return builder.load(address, align=1, typ=vector)

    return Lanes(array.dtype)(array, index), emit


@_primitive
def load_bytes(_: Any, array: Any, index: Any) -> Any:
    """Like `load`, from an array of int8 into a vector of float32."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        narrow = ir.VectorType(ir.IntType(8), SINGLES)
        address = builder.bitcast(_address(context, builder, signature, args), narrow.as_pointer())
        vector = context.get_value_type(signature.return_type)
        return builder.sitofp(builder.load(address, align=1, typ=narrow), vector)

    return Lanes(types.float32)(array, index), emit


@_primitive
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing ``array[index]`` into the cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] + [cgutils.int32_t] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data

    return types.none(array, index), emit


@_primitive
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector where `load` would read it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, args[2].type.as_pointer()), align=1)

    return types.none(array, index, Lanes(array.dtype)), emit


@_primitive
def spread(_: Any, array: Any, index: Any) -> Any:
    """``array[index]`` in every lane; the array may have any strides."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(_address(context, builder, signature, args), align=1)
        return _repeat(builder, value, signature.return_type.count)

    return Lanes(array.dtype)(array, index), emit


@_primitive
def splat(_: Any, value: Any) -> Any:
    """One float in every lane."""
    kind = Lanes(value)
    return kind(value), lambda _, builder, __, args: _repeat(builder, args[0], kind.count)


@_primitive
def magnitude(_: Any, a: Any) -> Any:
    return a(a), lambda _, builder, __, args: _call(builder, "fabs", args)


@_primitive
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """``a * b + c``, rounded once or twice as the processor prefers: for filters only."""
    return a(a, a, a), lambda _, builder, __, args: _call(builder, "fmuladd", args)


@_primitive
def smaller(_: Any, a: Any, b: Any) -> Any:
    """``a if a < b else b``, so a NaN in `a` gives `b`."""
    return a(a, a), lambda _, builder, __, args: _pick(builder, "<", *args)


@_primitive
def larger(_: Any, a: Any, b: Any) -> Any:
    """``a if a > b else b``, so a NaN in `a` gives `b`."""
    return a(a, a), lambda _, builder, __, args: _pick(builder, ">", *args)


@_primitive
def tally(_: Any, count: Any, a: Any, b: Any) -> Any:
    """``count + 1 if a > b else count``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        more = builder.fadd(args[0], ir.Constant(args[0].type, [1.0] * a.count))
        return builder.select(builder.fcmp_ordered(">", *args[1:]), more, args[0])

    return a(a, a, a), emit


@_primitive
def shifted(_: Any, before: Any, a: Any) -> Any:
    """`a` moved up one lane, with the last lane of `before` coming in first."""
    picks = range(a.count - 1, 2 * a.count - 1)
    return a(a, a), lambda _, builder, __, args: _shuffle(builder, args[0], args[1], picks)


def _fold(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    half = count = vector.type.count
    while half := half // 2:
        swapped = _shuffle(builder, vector, vector, [i ^ half for i in range(count)])
        vector = combine(vector, swapped)
    return builder.extract_element(vector, ir.IntType(32)(0))


@_primitive
def total(_: Any, a: Any) -> Any:
    """The sum of the lanes, in an order that depends on their number: for filters only."""
    return a.dtype(a), lambda _, builder, __, args: _fold(builder, args[0], builder.fadd)


@_primitive
def least(_: Any, a: Any) -> Any:
    """The smallest of the lanes, none of which may be NaN."""
    return a.dtype(a), lambda _, b, __, args: _fold(b, args[0], partial(_pick, b, "<"))


@_primitive
def at_most(_: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i is set where lane i has ``a <= b``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(a.count))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, a), emit


@_primitive
def first_lane(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""
    return bits(bits), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(0))
