"""`--tosa-optional-decompositions`: writes some convolutions with simpler ops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tosa
from pyopt.dialects.tosa.base import constant_scalar
from pyopt.dialects.tosa.constants import filled, shape_constant
from pyopt.dialects.tosa.shapes import Sizes, are_known, shape_of, sizes_of, tensor_type
from pyopt.ir.core import Op, Value
from pyopt.ir.types import I8, NumberType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.tosa.ranks import of_one_rank, reshaped

transposed_convolutions = PatternSet()
_patterns = PatternSet(transposed_convolutions)


def _shaped(b: Builder, op: tosa.TosaOp) -> Value:
    """Emit `op`, with the shape that its operands imply."""
    (shape,), (output,) = op.infer_shapes() or [None], op.results
    output.type = tensor_type(shape, output.type.scalar)
    return b.emit(op)


def _padded(b: Builder, value: Value, padding: Value, filler: Value) -> Value:
    return _shaped(b, tosa.Pad(value, padding, filler, output=value.type))


def _transposed(b: Builder, value: Value, *permutation: int) -> Value:
    return _shaped(b, tosa.Transpose(value, permutation, output=value.type))


def _mirrored(b: Builder, weight: Value) -> Value:
    for axis in (1, 2):
        weight = b.emit(tosa.Reverse(weight, weight.type, axis))
    return weight


def _has_known_sizes(op: tosa.Weighted) -> bool:
    """All but that of the batch."""
    input, weight, output = (sizes_of(value, 4) for value in (op.input, op.weight, op.output))
    return are_known(*input[1:], *weight, *sizes_of(op.bias, 1), *output[1:])


def _add_bias(op: tosa.Weighted, rewriter: Rewriter, sums: Value) -> bool:
    sums, bias = of_one_rank(rewriter, sums, op.bias)
    rewriter.replace_with(op, tosa.Add(sums, bias, op.output.type))
    return True


def _as_type(b: Builder, value: Value, element: Type) -> Value:
    return value if value.type.scalar is element else b.emit(tosa.Cast(value, value.type.with_element(element)))


def _centred(b: Builder, value: Value, zero_point: int) -> Value:
    if not zero_point:
        return value
    zero = filled(b, zero_point, value.type.scalar, [1 for _ in shape_of(value) or ()])
    return b.emit(tosa.Sub(value, zero, value.type))


@_patterns(tosa.DepthwiseConv2D)
def depthwise_as_product(op: tosa.DepthwiseConv2D, rewriter: Rewriter) -> bool:
    """A window of one element multiplies each channel by its filters."""
    input_zero, weight_zero, element = (
        constant_scalar(op.input_zp),
        constant_scalar(op.weight_zp),
        op.output.type.scalar,
    )
    if not _has_known_sizes(op) or op.stride != (1, 1) or op.window != (1, 1) or op.bias.type.scalar is not element:
        return False
    if input_zero is None or weight_zero is None or not all(isinstance(v.type.scalar, NumberType) for v in op.operands):
        return False
    if op.channels != sizes_of(op.output, 4)[-1]:
        return False
    input = reshaped(rewriter, op.input, (*sizes_of(op.input, 4), 1))
    input, weight = _as_type(rewriter, input, element), _as_type(rewriter, op.weight, element)
    input, weight = _centred(rewriter, input, input_zero), _centred(rewriter, weight, weight_zero)
    if any(op.pad):
        input = _padded(
            rewriter, input, shape_constant(rewriter, (0, 0, *op.pad, 0, 0, 0, 0)), filled(rewriter, 0, element)
        )
    input, weight = of_one_rank(rewriter, input, weight)
    products = _shaped(rewriter, tosa.Mul(input, weight, filled(rewriter, 0, I8), input.type))
    return _add_bias(op, rewriter, reshaped(rewriter, products, sizes_of(op.output, 4)))


def _convolution(op: tosa.TransposeConv2D, operands: Sequence[Value], pad: Sizes) -> tosa.Conv2D:
    input, weight, bias, input_zp, weight_zp = operands
    ones, type = (1, 1), op.output.type
    return tosa.Conv2D(
        input, weight, bias, input_zp, weight_zp, output=type, pad=pad, stride=ones, dilation=ones, acc_type=op.acc_type
    )


def mirrored_convolution(b: Builder, op: tosa.TransposeConv2D, input: Value) -> tosa.Conv2D:
    """A detached op that does to `input` what `op` would without its strides."""
    pad = tuple([slide.kernel - 1 + extra for slide in op.slides for extra in (slide.before, slide.after)])
    return _convolution(op, (input, _mirrored(b, op.weight), *op.operands[2:]), pad)


@transposed_convolutions(tosa.TransposeConv2D)
def transposed_as_mirrored(op: tosa.TransposeConv2D, rewriter: Rewriter) -> bool:
    """Without strides, it is a convolution with mirrored weights."""
    if op.stride != (1, 1) or not _has_known_sizes(op):
        return False
    rewriter.replace_with(op, mirrored_convolution(rewriter, op, op.input))
    return True


@transposed_convolutions(tosa.TransposeConv2D)
def transposed_as_interleaved(op: tosa.TransposeConv2D, rewriter: Rewriter) -> bool:
    """With strides, each offset within a stride is a convolution of its own, and their results interleave."""
    input_zero, weight_zero = constant_scalar(op.input_zp), constant_scalar(op.weight_zp)
    if op.stride == (1, 1) or not _has_known_sizes(op) or input_zero is None or weight_zero is None:
        return False
    if op.bias.type.scalar is not op.output.type.scalar:
        return False
    b, (filters, height, width, channels), (down, across) = rewriter, sizes_of(op.weight, 4), op.stride
    weight_padding = shape_constant(b, (0, 0, 0, -height % down, 0, -width % across, 0, 0))
    input_filler, weight_filler = (
        filled(b, input_zero, op.input.type.scalar),
        filled(b, weight_zero, op.weight.type.scalar),
    )
    rows, columns, phases = -(-height // down), -(-width // across), down * across
    weight = _padded(b, op.weight, weight_padding, weight_filler)
    weight = _transposed(b, reshaped(b, weight, (filters, rows, down, columns, across, channels)), 2, 4, 0, 1, 3, 5)
    weight = _mirrored(b, reshaped(b, weight, (phases * filters, rows, columns, channels)))
    input_padding = shape_constant(b, (0, 0, rows - 1, rows - 1, columns - 1, columns - 1, 0, 0))
    input = _padded(b, op.input, input_padding, input_filler)
    no_bias = filled(b, 0, op.bias.type.scalar, [phases * filters])
    zero_points = filled(b, input_zero, op.input_zp.type.scalar), filled(b, weight_zero, op.weight_zp.type.scalar)
    sums = _shaped(b, _convolution(op, (input, weight, no_bias, *zero_points), (0, 0, 0, 0)))
    batch, rows, columns, _ = sizes_of(sums, 4)
    sums = _transposed(b, reshaped(b, sums, (batch, rows, columns, down, across, filters)), 0, 1, 3, 2, 4, 5)
    sums = reshaped(b, sums, (batch, rows * down, columns * across, filters))
    return _add_bias(op, b, _fitted(b, sums, op))


def _fitted(b: Builder, sums: Value, op: tosa.TransposeConv2D) -> Value:
    """`sums`, cut and padded as the op's `out_pad` says."""
    (batch, *available, filters), wanted = sizes_of(sums, 4), sizes_of(op.output, 4)[1:3]
    starts, sizes, padding = list[int](), list[int](), list[int]()
    for slide, have, want in zip(op.slides, available, wanted, strict=True):
        start, before = max(0, -slide.before), max(0, slide.before)
        size = min(have - start, want - before)
        starts.append(start)
        sizes.append(size)
        padding += before, want - before - size
    window = shape_constant(b, (0, *starts, 0)), shape_constant(b, (batch, *sizes, filters))
    kept = _shaped(b, tosa.Slice(sums, *window, output=sums.type))
    return _padded(b, kept, shape_constant(b, (0, 0, *padding, 0, 0)), filled(b, 0, sums.type.scalar))


@declare_pass("tosa-optional-decompositions", title="TosaOptionalDecompositionsPass", anchor="func.func")
def decompose(root: Op) -> None:
    """Write transposed convolutions as plain ones, and depthwise ones of one element as products."""
    apply_greedily(root, _patterns)
