"""The canonical patterns of slices and padding."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tensor
from pyopt.dialects.affine.compose import sum_of
from pyopt.dialects.tensor.sizes import before_forgetting, cast_to, replace_with_casts
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.interfaces.mixed import Mixed, known_integer, static_part, with_constants
from pyopt.interfaces.slices import Slice, without_dims
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC, TensorType, compatible_sizes
from pyopt.ir.types import Type
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


def _part_type(op: tensor.TensorSlice, part: Slice) -> TensorType:
    """The type that `op.part` has if the op takes this slice instead."""
    return tensor.type_of(op.part).with_shape(without_dims(static_part(part.sizes), op.dropped_dims))


def _with_sizes_from(op: tensor.TensorSlice, shape: Sequence[int]) -> Slice:
    """The op's slice, with the static sizes of a part of this `shape`."""
    sizes, kept = op.sizes, op.kept_dims
    for dim, size in zip(kept, shape, strict=True):
        if size != DYNAMIC:
            sizes[dim] = size
    return op.slice._replace(sizes=sizes)


def _fits(part: Slice, whole: Value) -> bool:
    return part.bounds_error(tensor.type_of(whole).shape) is None


def _has_constant_operand(op: tensor.TensorSlice) -> bool:
    return any(constant_integer(value) is not None for value in op.operands)


@canonical(tensor.ExtractSlice)
def extract_at_constants(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """x[constant values]  ->  cast(x[numbers])"""
    if (part := op.slice.with_constants()) is None or not _fits(part, op.source):
        return False
    replace_with_casts(rewriter, op, tensor.ExtractSlice.build(op.source, part, _part_type(op, part)))
    return True


@canonical(tensor.ExtractSlice)
def slice_of_cast(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """cast(x)[s]  ->  x[s]"""
    source = before_forgetting(op.source)
    if source is op.source or _has_constant_operand(op) or not _fits(op.slice, source):
        return False
    rewriter.replace_with(op, tensor.ExtractSlice.build(source, op.slice, op.result.type))
    return True


@canonical(tensor.Cast)
def cast_of_slice(op: tensor.Cast, rewriter: Rewriter) -> bool:
    """cast(x[s])  ->  x[s], with the sizes that the cast knows"""
    extract = op.source.defined_by(tensor.ExtractSlice)
    if extract is None or not op.only_refines or op.source.type is op.result.type:
        return False
    if not _fits(part := _with_sizes_from(extract, tensor.type_of(op.result).shape), extract.source):
        return False
    rewriter.replace_with(op, tensor.ExtractSlice.build(extract.source, part, op.result.type))
    return True


@canonical(tensor.SliceInsertion)
def insert_at_constants(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """insert(x, dest[constant values])  ->  insert(cast(x), dest[numbers])"""
    if (part := op.slice.with_constants()) is None or not _fits(part, op.dest):
        return False
    # Only insertions may stand in the terminator of a parallel loop.
    with rewriter.before(op if op.results or op.parent is None else op.parent):
        source = cast_to(rewriter, op.source, _part_type(op, part))
    rewriter.replace_with(op, op.build(source, op.dest, part))
    return True


@canonical(tensor.SliceInsertion)
def insert_before_casts(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """insert(cast(x), cast(dest)[s])  ->  cast(insert(x, dest[s]))"""
    source, dest = before_forgetting(op.source), before_forgetting(op.dest)
    if (source, dest) == (op.source, op.dest) or _has_constant_operand(op):
        return False
    shape = tensor.type_of(source).shape
    # As in MLIR, the slice learns no size that follows a dynamic one.
    leading = shape.index(DYNAMIC) if DYNAMIC in shape else len(shape)
    if shape[leading:] != tensor.type_of(op.source).shape[leading:]:
        return False
    if not _fits(part := _with_sizes_from(op, shape), dest):
        return False
    replace_with_casts(rewriter, op, op.build(source, dest, part))
    return True


def _all_zero(amounts: Sequence[Mixed]) -> bool:
    return all(known_integer(amount) == 0 for amount in amounts)


def _padded_type(op: tensor.Pad, source: Value, low: Sequence[Mixed], high: Sequence[Mixed]) -> TensorType | None:
    """The result's type with all the sizes that these operands determine; None if they contradict it."""
    shape = tensor.padded_shape(tensor.type_of(source).shape, static_part(low), static_part(high))
    type = tensor.type_of(op.result)
    if not compatible_sizes(shape, type.shape) or any(DYNAMIC != size < 0 for size in shape):
        return None
    return type.with_shape(list(map(max, shape, type.shape)))


def _pad_like(op: tensor.Pad, source: Value, low: Sequence[Mixed], high: Sequence[Mixed], type: Type) -> tensor.Pad:
    """Takes the body of `op`."""
    new = tensor.Pad.build(source, low, high, op.body.take(), type)
    new.nofold = op.nofold
    return new.with_attributes(op.attributes)


@canonical(tensor.Pad)
def pad_by_zeros(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(x, 0, 0)  ->  cast(x)"""
    if op.nofold or not _all_zero(op.low + op.high) or not tensor.Cast.can_cast(op.source.type, op.result.type):
        return False
    rewriter.replace_with(op, tensor.Cast(op.source, op.result.type))
    return True


@canonical(tensor.Pad)
def pad_of_cast(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(cast(x))  ->  cast(pad(x))"""
    source = before_forgetting(op.source)
    if source is op.source or (type := _padded_type(op, source, op.low, op.high)) is None:
        return False
    if type is op.result.type:
        with rewriter.modifying(op):
            op.source = source
    else:
        replace_with_casts(rewriter, op, _pad_like(op, source, op.low, op.high, type))
    return True


@canonical(tensor.Pad)
def cast_of_pad(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """cast(pad(x))  ->  pad(x), with the sizes that the cast knows"""
    cast = op.result.users[0] if op.result.has_one_use else None
    if not isinstance(cast, tensor.Cast) or not cast.only_refines:
        return False
    new = rewriter.replace_with(op, _pad_like(op, op.source, op.low, op.high, cast.result.type))
    rewriter.replace(cast, new.result)
    return True


def _slice_padded_at_end(op: tensor.Pad) -> tensor.ExtractSlice | None:
    """The slice that `op` pads with a constant, if that has unit strides and full rank and is not padded in front."""
    extract = op.source.defined_by(tensor.ExtractSlice)
    if extract is None or extract.dropped_dims or not extract.has_unit_strides:
        return None
    return extract if _all_zero(op.low) and constant_of(op.element) else None


@canonical(tensor.Pad)
def pad_other_dimensions(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(pad(x[s])[t])  ->  pad(x[s and t]), where the two pad and slice different dimensions"""
    second = _slice_padded_at_end(op)
    earlier = second.source.defined_by(tensor.Pad) if second else None
    first = _slice_padded_at_end(earlier) if earlier else None
    if not (second and earlier and first) or earlier.nofold:
        return False
    if constant_of(op.element) is not constant_of(earlier.element):
        return False
    offsets, sizes, high = [], second.sizes, op.high
    for dim, extent in enumerate(tensor.type_of(earlier.result).shape):
        pads_now, padded_before = (not _all_zero([each.high[dim]]) for each in (op, earlier))
        if not pads_now and _all_zero([second.offsets[dim]]):
            offsets.append(first.offsets[dim])
        elif not padded_before and _all_zero([first.offsets[dim]]):
            offsets.append(second.offsets[dim])
        else:
            return False
        if padded_before:
            if known_integer(sizes[dim]) != extent:
                return False
            sizes[dim], high[dim] = first.sizes[dim], earlier.high[dim]
    source = rewriter.emit(tensor.ExtractSlice.build(first.source, Slice(offsets, sizes, second.strides)))
    rewriter.replace_with(op, _pad_like(op, source, op.low, high, op.result.type))
    return True


@canonical(tensor.Pad)
def pad_by_constants(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(x, constant values)  ->  cast(pad(x, numbers)), if that makes a size static"""
    low, high = with_constants(op.low), with_constants(op.high)
    type = _padded_type(op, op.source, low, high)
    if type is None or type is op.result.type:
        return False
    replace_with_casts(rewriter, op, _pad_like(op, op.source, low, high, type))
    return True


@canonical(tensor.Pad)
def pad_twice(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(pad(x, a), b)  ->  pad(x, a + b), with the same padding"""
    inner = op.source.defined_by(tensor.Pad)
    if inner is None or op.nofold or inner.nofold:
        return False
    if op.uniform_value is None or op.uniform_value is not inner.uniform_value:
        return False
    # What a negative amount cut off does not come back.
    if any((known_integer(amount) or 0) < 0 for amount in inner.low + inner.high):
        return False
    high = [sum_of(rewriter, pair) for pair in zip(op.high, inner.high, strict=True)]
    low = [sum_of(rewriter, pair) for pair in zip(op.low, inner.low, strict=True)]
    type = _padded_type(op, inner.source, low, high) or op.result.type
    replace_with_casts(rewriter, op, _pad_like(op, inner.source, low, high, type))
    return True
