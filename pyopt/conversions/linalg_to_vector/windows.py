"""Convolutions and poolings of one dimension: for each place of the window, one op on a shifted part of the input."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Literal, NamedTuple

from pyopt.conversions.linalg_to_vector.transfers import fixed, mask_up_to, write_of
from pyopt.dialects import arith, linalg, vector
from pyopt.dialects.arith.combiners import combining_kind
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.roles import combiner_of, convolution_loops, reduced_by
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.dialects.vector.common import Dimension, dimensions, vector_type, vector_with
from pyopt.dialects.vector.masking import masked, under_mask
from pyopt.ir.affine.map import AffineMap, affine_dims
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, VectorType
from pyopt.ir.types import I1, FloatType
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined

_N, _W, _F, _C = affine_dims(4)
_PRODUCT_MAPS = tuple([AffineMap(4, 0, loops) for loops in ((_N, _W, _C), (_C, _F), (_N, _W, _F))])
#: An op is unrolled into at most so many products.
MAX_STEPS = 20_000
#: The shuffle that repeats the weights lists each element of the row.
MAX_FLATTENED_ELEMENTS = 1 << 16


class Window(NamedTuple):
    form: Literal["plain", "channels", "depthwise", "pooling"]
    #: The dimension of the input and of the output along which it slides.
    axis: int
    length: int
    stride: int
    dilation: int
    combiner: Op
    #: For the input and the filter, the ops that convert an element, in their order.
    casts: Sequence[Sequence[Op]]


def _casts_from(value: Value, argument: Value) -> list[Op] | None:
    casts: list[Op] = []
    while value is not argument:
        if not (value.op and value.op.elementwise and len(value.op.operands) == 1):
            return None
        casts.insert(0, value.op)
        value = value.op.operands[0]
    return casts


def _casts_of_term(op: linalg.StructuredOp, combiner: Op, *, is_product: bool) -> list[list[Op]] | None:
    arguments = op.payload.arguments
    term = reduced_by(combiner, arguments[2])
    if not is_product:
        return None if (casts := _casts_from(term, arguments[0])) is None else [casts]
    kinds = combining_kind(combiner), term.op and combining_kind(term.op)
    if not term.op or (kinds != ("add", "mul") and (kinds != ("or", "and") or term.type is not I1)):
        return None
    for factors in (term.op.operands, term.op.operands[::-1]):
        first, second = map(_casts_from, factors, arguments)
        if first is not None and second is not None:
            return [first, second]
    return None


def window_of(op: linalg.StructuredOp) -> Window | Declined:
    roles, combiner = convolution_loops(op), combiner_of(op, 0)
    if not (roles and len(roles.image) == len(roles.window) == 1 and combiner and combining_kind(combiner)):
        return Declined("only a window of one dimension can be vectorized: tile the others by 1, and decompose it")
    image, weights, output = (map.dim_positions for map in op.maps)
    [width], [window] = roles.image, roles.window
    axis = output.index(width)
    layouts: dict[tuple[object, ...], Literal["plain", "channels", "depthwise", "pooling"]] = {}
    if len(image) == len(output) == 3 and axis:
        batch, channel, feature = output[0], image[3 - axis], output[3 - axis]
        pixel = (batch, None, channel) if axis == 1 else (batch, channel, None)
        if channel == feature:
            layouts = {(pixel, (window,)): "pooling", ((batch, None, channel), (window, channel)): "depthwise"}
        else:
            layouts = {(pixel, (window, channel, feature) if axis == 1 else (feature, channel, window)): "channels"}
    elif len(output) == 1:
        layouts = {((None,), (window,)): "plain"}
    form = layouts.get((image, weights))
    casts = _casts_of_term(op, combiner, is_product=form != "pooling")
    if (
        form is None
        or casts is None
        or (form != "pooling" and form != "channels" and combining_kind(combiner) != "add")
    ):
        return Declined("its layout or its body is not one that can be vectorized")
    counts = op.static_trip_counts()
    if (
        DYNAMIC in (counts[width], counts[window])
        or counts[window] * (counts[width] if roles.strides[0] > 1 else 1) > MAX_STEPS
    ):
        return Declined(f"its width and its window must be static, and need at most {MAX_STEPS} products")
    return Window(form, axis, counts[window], roles.strides[0], roles.dilations[0], combiner, casts)


class _Slider:
    def __init__(self, op: linalg.StructuredOp, b: Builder, window: Window, *, flattens: bool) -> None:
        self.op, self.b, self.window, self.flattens = op, b, window, flattens
        self.origin = index_value(b, 0)

    def _mask(self, base: Value, dims: Sequence[Dimension]) -> Value | None:
        is_dynamic = any(DYNAMIC in linalg.shape_of(value) for value in self.op.operands)
        return mask_up_to(self.b, sizes_of(self.b, base), dims) if is_dynamic else None

    def _read(self, base: Value, dims: Sequence[Dimension]) -> Value:
        element, rank = base.type.scalar, len(dims)
        padding, mask = self.b.emit(arith.Constant.of(0, element)), self._mask(base, dims)
        transfer = AffineMap.identity(rank), (bool(mask),) * rank, vector_with(dims, element)
        return masked(self.b, vector.TransferRead(base, [self.origin] * rank, padding, *transfer), mask)

    def _offsets(self, whole: Value, start: int) -> tuple[int, ...]:
        return (0, start, 0) if vector_type(whole).rank == 3 else (start,)

    def _part(self, whole: Value, start: int, width: int) -> Value:
        dims, offsets = dimensions(whole.type), self._offsets(whole, start)
        dims[len(dims) // 2] = width, False
        type = vector_with(dims, whole.type.scalar)
        return self.b.emit(vector.ExtractStridedSlice(whole, offsets, type.shape, (1,) * len(dims), type))

    def _converted(self, value: Value, position: int) -> Value:
        for cast in self.window.casts[position]:
            type = cast.results[0].type
            type = value.type.with_element(type) if isinstance(value.type, VectorType) else type
            value = self.b.emit(cast.create([value], [type], cast.properties))
        return value

    def _step(self, pixels: Value, weights: Value | None, total: Value) -> Value:
        b, combiner = self.b, self.window.combiner
        if weights is None:
            return b.emit(combiner.create([self._converted(pixels, 0), total], [total.type], combiner.properties))
        if self.window.form == "depthwise":
            return self._multiply_add(pixels, weights, total)
        factors, kind = (self._converted(pixels, 0), self._converted(weights, 1)), combining_kind(combiner) or "add"
        if self.window.form == "plain":
            return b.emit(vector.OuterProduct(*factors, total.type, total, kind))
        return b.emit(vector.Contract(*factors, total, _PRODUCT_MAPS, (PARALLEL,) * 3 + (REDUCTION,), total.type, kind))

    def _multiply_add(self, pixels: Value, weights: Value, total: Value) -> Value:
        b, type = self.b, vector_type(total)
        batch, width, channels = type.shape
        if self.flattens:
            pixels, total = (
                b.emit(vector.ShapeCast(each, VectorType((batch, width * channels), each.type.scalar)))
                for each in (pixels, total)
            )
        pixels = self._converted(pixels, 0)
        if self.flattens:
            weights = b.emit(vector.Shuffle(weights, weights, tuple(range(channels)) * width))
        weights = b.emit(vector.Broadcast(self._converted(weights, 1), total.type))
        if isinstance(type.element, FloatType):
            total = b.emit(vector.Fma(pixels, weights, total))
        else:
            total = b.emit(arith.AddI(b.emit(arith.MulI(pixels, weights)), total))
        return b.emit(vector.ShapeCast(total, type)) if self.flattens else total

    def run(self, lanes: Sequence[Dimension]) -> Sequence[Value]:
        op, b, window = self.op, self.b, self.window
        (image, weights, output), width = op.operands, linalg.shape_of(op.operands[2])[window.axis]
        shapes = [[(0, False) if loop is None else lanes[loop] for loop in map.dim_positions] for map in op.maps]
        shapes[0][window.axis] = (width - 1) * window.stride + (window.length - 1) * window.dilation + 1, False
        image = self._read(image, shapes[0])
        taps = None if window.form == "pooling" else self._read(weights, shapes[1])
        total = self._read(output, shapes[2])
        if window.axis == 2:
            image = b.emit(vector.Transpose.build(image, (0, 2, 1)))
            taps = taps and b.emit(vector.Transpose.build(taps, (2, 1, 0)))
            total = b.emit(vector.Transpose.build(total, (0, 2, 1)))
        total = self._slide(image, taps, total, width)
        if window.axis == 2:
            total = b.emit(vector.Transpose.build(total, (0, 2, 1)))
        mask, rank = self._mask(output, shapes[2]), len(shapes[2])
        write = write_of(total, output, [self.origin] * rank, AffineMap.identity(rank), [bool(mask)] * rank)
        return under_mask(b, write, mask).results

    def _slide(self, image: Value, taps: Value | None, total: Value, width: int) -> Value:
        """With a stride, each place of the output is a part of its own."""
        b, window = self.b, self.window
        step = width if window.stride == 1 else 1
        places, shifts = range(0, width, step), range(window.length)
        pixels = {
            (shift, place): self._part(image, place * window.stride + shift * window.dilation, step)
            for shift in shifts
            for place in places
        }
        weights = [taps and b.emit(vector.Extract.build(taps, [shift])) for shift in shifts]
        parts = {place: self._part(total, place, step) for place in places}
        for (shift, place), part in pixels.items():
            parts[place] = self._step(part, weights[shift], parts[place])
        for place, part in parts.items():
            offsets = self._offsets(total, place)
            total = b.emit(vector.InsertStridedSlice(part, total, offsets, (1,) * len(offsets)))
        return total


def why_not_slid(op: linalg.StructuredOp, window: Window, *, flattens: bool) -> Declined | None:
    dynamic = {
        (len(shape), dim)
        for shape in map(linalg.shape_of, op.operands)
        for dim, size in enumerate(shape)
        if size == DYNAMIC
    }
    if dynamic and (window.form != "depthwise" or flattens or not dynamic <= {(3, 2), (2, 1)}):
        return Declined("only the channels of a depthwise convolution may be dynamic, and then it cannot be flattened")
    if flattens and window.form == "depthwise" and prod(linalg.shape_of(op.operands[2])[1:]) > MAX_FLATTENED_ELEMENTS:
        return Declined(f"a flattened row can have at most {MAX_FLATTENED_ELEMENTS} elements")
    return None


def vectorize_window(
    op: linalg.StructuredOp, b: Builder, window: Window, dims: Sequence[Dimension], *, flattens: bool
) -> Sequence[Value]:
    """Of `dims`, only those of dynamic loops count."""
    counts = op.static_trip_counts()
    lanes = [given if own[0] == DYNAMIC else own for given, own in zip(dims, fixed(counts), strict=True)]
    return _Slider(op, b, window, flattens=flattens).run(lanes)
