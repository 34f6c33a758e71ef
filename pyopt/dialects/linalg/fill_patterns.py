"""Canonical patterns that move a `linalg.fill` past whatever only rearranges its elements."""

from __future__ import annotations

from pyopt.dialects import linalg, tensor
from pyopt.dialects.affine.compose import sum_of
from pyopt.dialects.tensor.results import result_sizes
from pyopt.dialects.tensor.sizes import replace_with_casts, sizes_of
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.mixed import static_part
from pyopt.interfaces.reassociation import Reassociating
from pyopt.interfaces.slices import Slice
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.patterns import PatternSet, canonical
from pyopt.rewrite.rewriter import Rewriter

fill_patterns = PatternSet()


def is_same_scalar(first: Value, second: Value) -> bool:
    return first is second or (constant_of(first) is not None and constant_of(first) is constant_of(second))


def _replace_with_fill(op: Op, value: Value, output: Value, rewriter: Rewriter) -> bool:
    replace_with_casts(rewriter, op, linalg.Fill.build([value], output, loc=op.loc))
    return True


@canonical(tensor.Concat)
@fill_patterns(tensor.Concat)
def concat_of_fills(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """concat(fill(v, x), fill(v, y))  ->  fill(v, concat(x, y))"""
    fills = [value.op for value in op.inputs if isinstance(value.op, linalg.Fill)]
    if len(fills) != len(op.inputs) or not all(is_same_scalar(fill.value, fills[0].value) for fill in fills):
        return False
    output = rewriter.emit(tensor.Concat(op.dim, [fill.output for fill in fills], op.inferred_type))
    return _replace_with_fill(op, fills[0].value, output, rewriter)


@canonical(linalg.Copy)
@fill_patterns(linalg.Copy)
def copy_of_fill(op: linalg.Copy, rewriter: Rewriter) -> bool:
    """copy(fill(v), x)  ->  fill(v, x),  and  copy(x, fill(v, y))  ->  copy(x, y)"""
    source, output = op.inputs[0], op.outputs[0]
    if (fill := source.defined_by(linalg.Fill)) and source.type.scalar is output.type.scalar:
        return _replace_with_fill(op, fill.value, output, rewriter)
    if (fill := output.defined_by(linalg.Fill)) is None:
        return False
    with rewriter.modifying(op):
        op.outputs = fill.outputs
    return True


@canonical(tensor.Extract)
@fill_patterns(tensor.Extract)
def extract_from_fill(op: tensor.Extract, rewriter: Rewriter) -> bool:
    """fill(v)[i]  ->  v"""
    if (fill := op.tensor.defined_by(linalg.Fill)) is None:
        return False
    rewriter.replace(op, fill.value)
    return True


@canonical(linalg.Pack)
@fill_patterns(linalg.Pack)
def pack_of_fill(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """pack(fill(v), padding v, dest)  ->  fill(v, dest)"""
    fill = op.source.defined_by(linalg.Fill)
    if fill is None or not op.dest.has_one_use or not is_same_scalar(op.padding_value or fill.value, fill.value):
        return False
    return _replace_with_fill(op, fill.value, op.dest, rewriter)


@canonical(tensor.Pad)
@fill_patterns(tensor.Pad)
def pad_of_fill(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(fill(v), v)  ->  fill(v)"""
    fill = op.source.defined_by(linalg.Fill)
    if fill is None or op.uniform_value is not fill.value:
        return False
    output = rewriter.emit(tensor.Empty.build(result_sizes(rewriter, op.result), fill.value.type))
    return _replace_with_fill(op, fill.value, output, rewriter)


@canonical(tensor.CollapseShape, tensor.ExpandShape)
@fill_patterns(tensor.CollapseShape, tensor.ExpandShape)
def reshape_of_fill(op: Reassociating, rewriter: Rewriter) -> bool:
    """reshape(fill(v, x))  ->  fill(v, reshape(x))"""
    if (fill := op.source.defined_by(linalg.Fill)) is None:
        return False
    return _replace_with_fill(op, fill.value, rewriter.clone(op, {op.source: fill.output}).results[0], rewriter)


def _are_disjoint(first: Slice, second: Slice) -> bool:
    for numbers in zip(*map(static_part, (*first, *second)), strict=True):
        offset, size, stride, other_offset, other_size, other_stride = numbers
        is_known = DYNAMIC not in numbers and stride > 0 and other_stride > 0
        if is_known and (
            offset + (size - 1) * stride < other_offset or other_offset + (other_size - 1) * other_stride < offset
        ):
            return True
    return False


@canonical(tensor.InsertSlice)
@fill_patterns(tensor.InsertSlice)
def insert_padded_into_fill(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    """insert(pad(x, v), fill(v)[s])  ->  insert(x, fill(v)[the part of s that x takes])"""
    pad = op.source.defined_by(tensor.Pad)
    if pad is None or op.dropped_dims or not op.has_unit_strides:
        return False
    dest = op.dest
    while (earlier := dest.defined_by(tensor.InsertSlice)) and _are_disjoint(earlier.slice, op.slice):
        dest = earlier.dest
    fill = dest.defined_by(linalg.Fill)
    if fill is None or pad.uniform_value is not fill.value:
        return False
    offsets = [sum_of(rewriter, pair) for pair in zip(pad.low, op.offsets, strict=True)]
    part = Slice(offsets, sizes_of(rewriter, pad.source), op.strides)
    rewriter.replace_with(op, tensor.InsertSlice.build(pad.source, op.dest, part))
    return True


@canonical(linalg.Transpose)
@fill_patterns(linalg.Transpose)
def transpose_of_fill(op: linalg.Transpose, rewriter: Rewriter) -> bool:
    """transpose(fill(v), init)  ->  fill(v, init)"""
    fill = op.input.defined_by(linalg.Fill)
    return fill is not None and _replace_with_fill(op, fill.value, op.init, rewriter)
