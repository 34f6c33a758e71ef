"""Lowers convolutions, pooling, products and transposes to Linalg's named ops."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from pyopt.conversions.tosa.reductions import lowest
from pyopt.conversions.tosa.rewriter import (
    TosaRewriter,
    are_ranked,
    clamped,
    identities,
    is_arithmetic,
    is_unsigned,
    signless,
    widened,
)
from pyopt.conversions.tosa.scalars import is_nan, scaled
from pyopt.dialects import arith, linalg, math, tensor, tosa
from pyopt.dialects.tensor.sizes import cast_to, sizes_of
from pyopt.dialects.tosa.base import constant_scalar
from pyopt.dialects.tosa.folds import integer_range
from pyopt.dialects.tosa.shapes import permuted
from pyopt.dialects.tosa.windows import Slide
from pyopt.interfaces.reassociation import groups_of_lengths
from pyopt.interfaces.slices import Slice
from pyopt.ir.affine.expr import AffineConstant
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import DYNAMIC, ShapedType, TensorType, VectorType
from pyopt.ir.types import F64, I8, I32, I64, INDEX, FloatType, IntegerType, NumberType, Type
from pyopt.rewrite.patterns import PatternSet
from pyopt.transforms.arith.terms import Term
from pyopt.transforms.tosa.decompose import mirrored_convolution

_patterns = PatternSet()


def named_patterns(*, filters_last: bool) -> PatternSet:
    """With `filters_last`, the weights of a two-dimensional convolution are transposed first."""
    patterns = PatternSet(_patterns)
    patterns(tosa.Conv2D, tosa.Conv3D)(partial(lower_convolution, filters_last=filters_last))
    return patterns


def _is_plain(op: tosa.TosaOp) -> bool:
    return are_ranked(op) and all(is_arithmetic(value.type) for value in (*op.operands, *op.results))


def _zero_points(*values: Value) -> list[int] | None:
    numbers = [number for number in map(constant_scalar, values) if number is not None]
    return numbers if len(numbers) == len(values) else None


def _steps(op: tosa.Windowed, container: type[ShapedType]) -> dict[str, Attribute]:
    type = container((len(op.stride),), I64)
    return {
        "strides": DenseElementsAttr.of_numbers(type, op.stride),
        "dilations": DenseElementsAttr.of_numbers(type, op.dilations),
    }


def _padded(b: TosaRewriter, op: tosa.Windowed, input: Value, filler: float) -> Value:
    if not any(op.pad):
        return input
    low, high = (0, *op.pad[::2], 0), (0, *op.pad[1::2], 0)
    return b.emit(tensor.Pad.with_value(input, low, high, b.number(filler, input.type.scalar).value))


def _step_count(size: Term, kernel: Term, slide: Slide) -> Term:
    one = size.like(1)
    padded = size + slide.before + slide.after
    gaps = kernel - one
    reach = size.like(slide.dilation) * gaps + one
    return (padded - reach).apply(arith.DivUI, slide.stride) + one


def _convolved_sizes(b: TosaRewriter, op: tosa.Convolution) -> list[Value]:
    """The open sizes of the result."""
    batch, *sides, channels = tensor.type_of(op.output).shape
    sizes = [
        _step_count(b.size_term(op.input, 1 + axis), b.size_term(op.weight, op.window_axis + axis), slide).value
        for axis, slide in enumerate(op.slides)
        if sides[axis] == DYNAMIC
    ]
    first = [b.size(op.input, 0)] if batch == DYNAMIC else []
    return [*first, *sizes, *([b.number(op.channels, INDEX).value] if channels == DYNAMIC else [])]


def _bias_map(op: tosa.Convolution) -> AffineMap:
    if tensor.type_of(op.bias).shape == (1,):
        return AffineMap(op.rank, 0, (AffineConstant(0),))
    return AffineMap.selecting([op.rank - 1], op.rank)


def _sum_type(op: tosa.Convolution | tosa.AvgPool2D) -> Type:
    """`acc_type` cannot be `f64`, and so is too narrow for that."""
    return F64 if op.output.type.scalar is F64 else op.acc_type


def _can_convolve(op: tosa.Convolution) -> bool:
    if not _is_plain(op) or _zero_points(op.input_zp, op.weight_zp) is None:
        return False
    bias, sums = op.bias.type.scalar, _sum_type(op)
    is_float = isinstance(sums, FloatType)
    fits = isinstance(bias, NumberType) and isinstance(sums, NumberType) and bias.bits <= sums.bits
    is_static = tensor.type_of(op.weight).is_static and tensor.type_of(op.bias).is_static
    return is_static and fits and all(isinstance(v.type.scalar, FloatType) == is_float for v in (op.bias, op.output))


def _as_type(b: TosaRewriter, value: Value, element: Type) -> Value:
    return value if value.type.scalar is element else b.emit(tosa.Cast(value, value.type.with_element(element)))


def _with_zero_points(b: TosaRewriter, factors: Sequence[Value], zero_points: Sequence[int]) -> list[Value]:
    return [*factors, *[b.number(zero, I32).value for zero in zero_points if any(zero_points)]]


def lower_convolution(op: tosa.Convolution, b: TosaRewriter, *, filters_last: bool) -> bool:
    if not _can_convolve(op):
        return False
    zero_points, sizes = _zero_points(op.input_zp, op.weight_zp) or [], _convolved_sizes(b, op)
    input, weight = _padded(b, op, op.input, zero_points[0]), op.weight
    kinds: tuple[type[linalg.NamedOp], ...] = linalg.Conv2DNhwcFhwc, linalg.Conv2DNhwcFhwcQ
    if filters_last or op.rank == 5:
        order, type = (*range(1, op.rank), 0), tensor.type_of(weight)
        weight = b.emit(tosa.Transpose(weight, order, output=type.with_shape(permuted(type.shape, order))))
        kinds = (
            (linalg.Conv2DNhwcHwcf, linalg.Conv2DNhwcHwcfQ)
            if op.rank == 4
            else (linalg.Conv3DNdhwcDhwcf, linalg.Conv3DNdhwcDhwcfQ)
        )
    output = b.empty(op.output.type.with_element(_sum_type(op)), sizes)
    start = b.parallel([op.bias], output, [_bias_map(op)], lambda bias, _: widened(bias, _sum_type(op)))
    inputs = _with_zero_points(b, (input, weight), zero_points)
    sums = b.emit(kinds[any(zero_points)].build(inputs, start, _steps(op, TensorType), b.loc))
    b.replace(op, _as_type(b, sums, op.output.type.scalar))
    return True


def _last_axes_merged(b: TosaRewriter, value: Value) -> Value:
    lengths = [1] * (tensor.type_of(value).rank - 2) + [2]
    return b.emit(tensor.CollapseShape.build(value, groups_of_lengths(lengths)))


@_patterns(tosa.DepthwiseConv2D)
def lower_depthwise(op: tosa.DepthwiseConv2D, b: TosaRewriter) -> bool:
    if not _can_convolve(op):
        return False
    result, (*_, channels, filters) = tensor.type_of(op.output), tensor.type_of(op.weight).shape
    zero_points, sizes = _zero_points(op.input_zp, op.weight_zp) or [], _convolved_sizes(b, op)
    input = _padded(b, op, op.input, zero_points[0])
    # A reshape of the sums would part them from the ops that can run on them while they are in cache.
    has_filter_axis = filters > 1 or not b.for_running
    kinds: tuple[type[linalg.NamedOp], ...] = linalg.DepthwiseConv2DNhwcHwcm, linalg.DepthwiseConv2DNhwcHwcmQ
    weight, spread = op.weight, TensorType((*result.shape[:3], channels, filters), _sum_type(op))
    if not has_filter_axis:
        kinds = linalg.DepthwiseConv2DNhwcHwc, linalg.DepthwiseConv2DNhwcHwcQ
        weight, spread = _last_axes_merged(b, weight), spread.with_shape(spread.shape[:4])
    start, output = b.filled(spread, sizes[: spread.dynamic_count], 0), b.empty(result, sizes)
    inputs = _with_zero_points(b, (input, weight), zero_points)
    sums = b.emit(kinds[any(zero_points)].build(inputs, start, _steps(op, TensorType), b.loc))
    sums = _as_type(b, sums, result.element)
    if has_filter_axis:
        sums = _last_axes_merged(b, sums)
    maps = [_bias_map(op), *identities(4, 1)]
    b.replace(op, b.parallel([op.bias, sums], output, maps, lambda bias, x, _: widened(bias, x.type) + x))
    return True


@_patterns(tosa.TransposeConv2D)
def spread_and_convolve(op: tosa.TransposeConv2D, b: TosaRewriter) -> bool:
    """For open sizes, which the decompositions do not take: the input is spread out by its strides."""
    zero = constant_scalar(op.input_zp)
    if not (b.for_running and _is_plain(op) and tensor.type_of(op.weight).is_static) or zero is None:
        return False
    strides = (1, *op.stride, 1)
    sizes = [((b.size_term(op.input, axis) - 1) * stride + 1).value for axis, stride in enumerate(strides)]
    gaps = b.filled(TensorType((DYNAMIC,) * 4, op.input.type.scalar), sizes, zero)
    spread = b.emit(tensor.InsertSlice.build(op.input, gaps, Slice([0] * 4, sizes_of(b, op.input), strides)))
    b.replace_with(op, mirrored_convolution(b, op, spread))
    return True


@_patterns(tosa.MatMul)
def lower_matmul(op: tosa.MatMul, b: TosaRewriter) -> bool:
    zero_points = _zero_points(op.a_zp, op.b_zp)
    if zero_points is None or not _is_plain(op):
        return False
    type = tensor.type_of(op.output)
    sizes = b.sizes_for(type, ((op.a, 0), (op.a, 1), (op.b, 2)))
    zero = b.number(0, type.element)
    start = b.fill(b.empty(type, sizes), zero)
    kind = linalg.QuantizedBatchMatmul if any(zero_points) else linalg.BatchMatmul
    b.replace_with(op, kind.build(_with_zero_points(b, (op.a, op.b), zero_points), start, loc=b.loc))
    return True


@_patterns(tosa.Transpose)
def lower_transpose(op: tosa.Transpose, b: TosaRewriter) -> bool:
    if not isinstance(op.input.type, TensorType):
        return False
    sizes = sizes_of(b, op.input)
    output = b.emit(tensor.Empty.build([sizes[axis] for axis in op.perms], op.input.type.element))
    b.replace(op, cast_to(b, b.emit(linalg.Transpose.build(op.input, output, op.perms)), op.output.type))
    return True


def _pooled_sizes(b: TosaRewriter, op: tosa.Pooling, input: Value) -> list[Value]:
    def size_along(axis: int) -> Value:
        size = b.size_term(input, axis)
        if axis in (0, 3):
            return size.value
        slide = op.slides[axis - 1]
        return _step_count(size, size.like(slide.kernel), slide).value

    return [size_along(axis) for axis, size in enumerate(tensor.type_of(op.output).shape) if size == DYNAMIC]


def _pooling(
    b: TosaRewriter, op: tosa.Pooling, kind: type[linalg.NamedOp], input: Value, start: Term, sizes: Sequence[Value]
) -> linalg.NamedOp:
    """A detached op that pools into a tensor full of `start`."""
    output = b.fill(b.empty(op.output.type.with_element(start.type), sizes), start)
    window = b.empty(TensorType(op.kernel, start.type))
    return kind.build([input, window], output, _steps(op, VectorType), b.loc)


@_patterns(tosa.MaxPool2D)
def lower_max_pool(op: tosa.MaxPool2D, b: TosaRewriter) -> bool:
    element, unsigned = signless(op.output.type.scalar), is_unsigned(op.output.type)
    if not (are_ranked(op) and is_arithmetic(element)):
        return False
    skips_nans = op.ignores_nan and isinstance(element, FloatType)
    least = float("nan") if skips_nans and b.for_running else 0 if unsigned else lowest(element, b)
    input = b.converted(op.input)
    sizes = _pooled_sizes(b, op, input)
    kind = linalg.PoolingNhwcMaxUnsigned if unsigned else linalg.PoolingNhwcMax
    pooling = _pooling(b, op, kind, _padded(b, op, input, least), b.number(least, element), sizes)
    if not skips_nans:
        b.replace_with(op, pooling)
        return True

    def step(x: Term, _: Term, best: Term) -> Term:
        return best.apply(arith.MaxNumF, x) if b.for_running else best.apply(arith.MaximumF, x).unless(is_nan(x), best)

    nest = linalg.Generic.build(pooling.inputs, pooling.outputs, pooling.maps, pooling.iterators)
    pooling.erase()
    b.replace(op, b.complete(nest, step))
    return True


def _covered(b: TosaRewriter, axis: int, slide: Slide, last: Term, zero: Term, one: Term) -> Term:
    """How many elements of the current window along `axis` are no padding."""
    stride, count, here = one.like(slide.stride), one.like(slide.kernel), b.term(linalg.Index(axis))
    remaining = last - here
    for distance, padding in ((here * stride, slide.before), (remaining * stride, slide.after)):
        if padding:
            count += (distance - padding).apply(arith.MinSI, zero)
    return one.apply(arith.MaxSI, count)


def _rounded_mean(total: Term, count: Term, zero_points: Sequence[int], type: IntegerType) -> Term:
    """As the specification has it: times a 30-bit reciprocal of `count`, and then shifted."""
    input_zp, output_zp = zero_points
    if input_zp:
        total -= count * input_zp
    one, width = count.like(1), count.like(32)
    bits = width - (count - one).apply(math.Ctlz)
    wide_bits = bits.cast(arith.ExtUI, I64)
    numerator = wide_bits.like((1 << 30) + 1) << wide_bits
    multiplier = numerator.apply(arith.DivUI, count.cast(arith.ExtUI, I64)).cast(arith.TruncI, I32)
    mean = scaled(total, multiplier, bits.cast(arith.TruncI, I8) + 30)
    if output_zp:
        mean += output_zp
    least, greatest = integer_range(type)
    mean = clamped(mean, mean.like(least), mean.like(greatest))
    return mean if mean.type is type else mean.cast(arith.TruncI, type)


@_patterns(tosa.AvgPool2D)
def lower_average_pool(op: tosa.AvgPool2D, b: TosaRewriter) -> bool:
    zero_points, element = _zero_points(op.input_zp, op.output_zp), op.output.type.scalar
    if (
        zero_points is None
        or not _is_plain(op)
        or isinstance(element, FloatType) != isinstance(_sum_type(op), FloatType)
    ):
        return False
    sizes = _pooled_sizes(b, op, op.input)
    sums = b.emit(
        _pooling(b, op, linalg.PoolingNhwcSum, _padded(b, op, op.input, 0), b.number(0, _sum_type(op)), sizes)
    )
    sides, one = [b.size_term(sums, axis) for axis in (1, 2)], b.number(1, INDEX)
    lasts = [side - one for side in sides]

    def mean(total: Term, _: Term) -> Term:
        if b.for_running and not any(op.pad):
            count = b.number(op.kernel[0] * op.kernel[1], I32)
        else:
            zero = one.like(0)
            rows, columns = (_covered(b, axis, op.slides[axis - 1], lasts[axis - 1], zero, one) for axis in (1, 2))
            count = (rows * columns).cast(arith.IndexCast, I32)
        if isinstance(element, IntegerType):
            return _rounded_mean(total, count, zero_points, element)
        quotient = total / count.cast(arith.SIToFP, total.type)
        return quotient if quotient.type is element else quotient.cast(arith.TruncF, element)

    b.replace(op, b.parallel([sums], b.empty(op.output.type, sizes), identities(4, 1), mean))
    return True
