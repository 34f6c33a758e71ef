"""Canonicalization patterns of the tosa dialect."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects import tosa
from pyopt.dialects.tensor.sizes import cast_to
from pyopt.dialects.tosa.base import as_dense, constant_numbers
from pyopt.dialects.tosa.constants import shape_constant
from pyopt.dialects.tosa.folds import integer_range
from pyopt.dialects.tosa.shapes import OPEN, are_known, permuted, shape_of, tensor_type, with_size
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import IntegerType
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter

#: The most padding that a device of level 8K must take.
_MAX_PADDING = 8192


def _only_element(value: Value) -> IntegerAttr | FloatAttr | None:
    dense = as_dense(constant_of(value))
    return dense.splat if dense else None


def _pads_with(op: tosa.Windowed, filler: IntegerAttr | FloatAttr) -> bool:
    """Whether the op's own padding amounts to `filler`."""
    if isinstance(op, tosa.Convolution):
        zero_point = _only_element(op.input_zp)
        return zero_point is not None and zero_point.value == filler.value
    if isinstance(filler, FloatAttr):
        return filler.bits == filler.type.format.largest | filler.type.format.sign_bit
    return isinstance(filler.type, IntegerType) and filler.value == integer_range(filler.type)[0]


@canonical(tosa.Conv2D, tosa.DepthwiseConv2D, tosa.MaxPool2D)
def absorb_padding(op: tosa.Windowed, rewriter: Rewriter) -> bool:
    """conv(pad(x))  ->  conv(x), with more padding of its own"""
    pad = op.input.defined_by(tosa.Pad)
    padding = constant_numbers(pad.padding) if pad else None
    if not (pad and padding) or len(padding) != 8 or any(padding[:2] + padding[6:]) or min(padding) < 0:
        return False
    total = tuple(map(sum, zip(op.pad, padding[2:6], strict=True)))
    if isinstance(op, tosa.Pooling) and any(size >= op.kernel[end // 2] for end, size in enumerate(total)):
        return False
    filler = _only_element(pad.pad_const)
    if filler is None or not _pads_with(op, filler) or max(total) > _MAX_PADDING:
        return False
    new = op.create([pad.input, *op.operands[1:]], [op.output.type], op.properties)
    new.pad = total
    rewriter.replace_with(op, new)
    return True


@canonical(tosa.MaxPool2D)
def pool_one_element(op: tosa.MaxPool2D, rewriter: Rewriter) -> bool:
    shape = shape_of(op.input)
    if op.input.type is not op.output.type or shape is None or not are_known(*shape) or shape[1:3] != (1, 1):
        return False
    rewriter.replace(op, op.input)
    return True


@canonical(tosa.Concat)
def concat_one(op: tosa.Concat, rewriter: Rewriter) -> bool:
    """concat(x)  ->  x"""
    if len(op.inputs) != 1 or op.inputs[0].type.scalar is not op.output.type.scalar:
        return False
    rewriter.replace(op, cast_to(rewriter, op.inputs[0], op.output.type))
    return True


@canonical(tosa.Select)
def select_on_negation(op: tosa.Select, rewriter: Rewriter) -> bool:
    """select(not c, a, b)  ->  select(c, b, a)"""
    negation = op.condition.defined_by(tosa.LogicalNot)
    if negation is None:
        return False
    with rewriter.modifying(op):
        op.set_operands([negation.input, op.on_false, op.on_true])
    return True


@canonical(tosa.Transpose)
def compose_transposes(op: tosa.Transpose, rewriter: Rewriter) -> bool:
    inner = op.input.defined_by(tosa.Transpose)
    if inner is None or len(inner.perms) != len(op.perms):
        return False
    rewriter.replace_with(op, tosa.Transpose(inner.input, permuted(inner.perms, op.perms), output=op.output.type))
    return True


@canonical(tosa.Transpose)
def transpose_as_reshape(op: tosa.Transpose, rewriter: Rewriter) -> bool:
    """Moving axes of size one moves no element."""
    shape = shape_of(op.input)
    if any(isinstance(neighbour, tosa.Transpose) for neighbour in (op.input.op, *op.output.users)):
        return False
    if shape is None or shape.count(DYNAMIC) > 1:
        return False
    long_axes = [axis for axis in op.perms if shape[axis] != 1]
    if long_axes != sorted(long_axes):
        return False
    rewriter.replace_with(
        op, tosa.Reshape(op.input, shape_constant(rewriter, permuted(shape, op.perms)), op.output.type)
    )
    return True


@canonical(tosa.Clamp)
def clamp_to_whole_range(op: tosa.Clamp, rewriter: Rewriter) -> bool:
    element = op.input.type.scalar
    if isinstance(element, IntegerType):
        changes_nothing = op.bounds == integer_range(element)
    else:
        changes_nothing = op.bounds == (-math.inf, math.inf) and not op.ignores_nan
    if not changes_nothing or op.input.type is not op.output.type:
        return False
    rewriter.replace(op, op.input)
    return True


@canonical(tosa.Clamp)
def merge_clamps(op: tosa.Clamp, rewriter: Rewriter) -> bool:
    """clamp(clamp(x))  ->  clamp(x), where their ranges overlap"""
    inner = op.input.defined_by(tosa.Clamp)
    if inner is None or (op.ignores_nan and not inner.ignores_nan):
        return False
    (low, high), (inner_low, inner_high) = op.bounds, inner.bounds
    if low >= inner_high or inner_low >= high:
        return False
    least, greatest = (inner if inner_low > low else op).min_val, (inner if inner_high < high else op).max_val
    rewriter.replace_with(op, tosa.Clamp(inner.input, op.output.type, least, greatest, nan_mode=inner.nan_mode))
    return True


def _replace_slice(op: tosa.Slice, rewriter: Rewriter, input: Value, start: Value, size: Value) -> bool:
    rewriter.replace_with(op, tosa.Slice(input, start, size, output=op.output.type))
    return True


def _static_shape(value: Value) -> Sequence[int] | None:
    shape = shape_of(value)
    return shape if shape and are_known(*shape) else None


@canonical(tosa.Slice)
def slice_of_concat(op: tosa.Slice, rewriter: Rewriter) -> bool:
    """A slice that lies within one part is a slice of that part."""
    concat, starts, sizes = op.input.defined_by(tosa.Concat), constant_numbers(op.start), constant_numbers(op.size)
    if not (concat and starts and sizes and _static_shape(op.input)) or sizes[concat.axis] == OPEN:
        return False
    axis, start = concat.axis, starts[concat.axis]
    for part in concat.inputs:
        if (shape := _static_shape(part)) is None:
            break
        if 0 <= start <= shape[axis] - sizes[axis]:
            new_start = shape_constant(rewriter, with_size(starts, axis, start))
            return _replace_slice(op, rewriter, part, new_start, shape_constant(rewriter, sizes))
        start -= shape[axis]
    return False


@canonical(tosa.Slice)
def slice_of_pad(op: tosa.Slice, rewriter: Rewriter) -> bool:
    """Padding that the slice leaves out is not added."""
    pad, starts, sizes = op.input.defined_by(tosa.Pad), constant_numbers(op.start), constant_numbers(op.size)
    if not (pad and starts and sizes and op.input.has_one_use and shape_of(op.input)):
        return False
    shape, padding = shape_of(pad.input), constant_numbers(pad.padding)
    if not (shape and padding) or min(padding) < 0:
        return False
    new_starts, new_padding, padded = list[int](), list[int](), list[int]()
    for whole, before, after, start, size in zip(shape, padding[::2], padding[1::2], starts, sizes, strict=True):
        if whole == DYNAMIC:
            if start or size != OPEN:
                return False
        else:
            end = before + whole + after if size == OPEN else start + size
            if start < 0 or end > before + whole + after:
                return False
            start, before, after = max(start - before, 0), max(before - start, 0), max(end - before - whole, 0)
            whole += before + after
        new_starts.append(start)
        new_padding += before, after
        padded.append(whole)
    if (tuple(new_starts), tuple(new_padding)) == (starts, padding):
        return False
    type = tensor_type(padded, pad.input.type.scalar)
    source = rewriter.emit(tosa.Pad(pad.input, shape_constant(rewriter, new_padding), pad.pad_const, output=type))
    return _replace_slice(op, rewriter, source, shape_constant(rewriter, new_starts), op.size)


@canonical(tosa.Slice)
def close_slice_sizes(op: tosa.Slice, rewriter: Rewriter) -> bool:
    """A size of -1 becomes the size that the result's type gives."""
    sizes, shape = constant_numbers(op.size), shape_of(op.output)
    if sizes is None or shape is None or len(sizes) != len(shape):
        return False
    known = tuple(
        [actual if size == OPEN and actual != DYNAMIC else size for size, actual in zip(sizes, shape, strict=True)]
    )
    return known != sizes and _replace_slice(op, rewriter, op.input, op.start, shape_constant(rewriter, known))
