"""Masks become constants and comparisons; a transfer that may pass the end of its buffer gets one."""

from __future__ import annotations

from functools import partial

from pyopt.conversions.vector.limits import can_unroll
from pyopt.conversions.vector.pieces import filled, outer_places, without_dimension, zeros
from pyopt.dialects import arith, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import size_of
from pyopt.dialects.vector.common import vector_type
from pyopt.dialects.vector.rewrites import masks, shapes, slices
from pyopt.dialects.vector.rewrites.queries import mask_state, replace
from pyopt.dialects.vector.transfers import Transfer, transferred_type
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1, I32, I64, Type
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

#: The canonical patterns that spare the lowerings work.
simplifications = PatternSet()
simplifications(vector.CreateMask)(masks.known_mask)
simplifications(vector.LoadUnderMask)(masks.load_of_all_or_none)
simplifications(vector.StoreUnderMask)(masks.store_of_all_or_none)
simplifications(vector.Gather, vector.Scatter)(masks.access_of_no_lanes)
simplifications(vector.ExtractStridedSlice)(slices.slice_of_mask)
simplifications(vector.Transpose)(shapes.transposed_source)

unrolling, at_the_end = PatternSet(), PatternSet()


@unrolling(vector.CreateMask)
def computed_rows(op: vector.CreateMask, b: Rewriter) -> bool:
    type = vector_type(op.result)
    if type.rank < 2 or not (places := outer_places(op, type)):
        return False
    inside = b.emit(vector.CreateMask(op.sizes[1:], without_dimension(type)))
    outside = zeros(b, inside.type)

    def chosen(index: int) -> Value:
        is_inside = b.emit(arith.CmpI("slt", b.emit(arith.Constant.index(index)), op.sizes[0]))
        return b.emit(arith.Select(is_inside, inside, outside))

    return replace(op, filled(b, zeros(b, type), places, chosen), b)


@unrolling(vector.ConstantMask)
def constant_rows(op: vector.ConstantMask, b: Rewriter) -> bool:
    type, count = vector_type(op.result), op.sizes[0]
    if type.rank == 0 or (type.rank == 1 and count in (0, type.shape[0])):
        return replace(op, arith.Constant.of(count > 0, type), b)
    if not (places := outer_places(op, type)):
        return False
    if type.rank == 1:
        return replace(op, arith.Constant(DenseElementsAttr.of_numbers(type, [at < count for (at,) in places])), b)
    inside = b.emit(vector.ConstantMask(op.sizes[1:], without_dimension(type)))
    return replace(op, filled(b, zeros(b, type), places[:count], lambda _: inside), b)


def materialization(*, narrow: bool = False) -> PatternSet:
    """With `narrow`, lanes are numbered in 32 bits."""
    patterns = PatternSet(at_the_end)
    patterns(vector.CreateMask)(partial(_compare_lanes, number_type=I32 if narrow else I64))
    patterns(arith.Select)(_one_lane_mask)
    return patterns


def _compare_lanes(op: vector.CreateMask, b: Rewriter, number_type: Type) -> bool:
    type = vector_type(op.result)
    if type.rank > 1 or not can_unroll(op):
        return False
    numbers = DenseElementsAttr.of_numbers(type.with_element(number_type), range(type.element_count))
    lanes = b.emit(arith.Constant(numbers))
    bounds = b.emit(vector.Broadcast(b.fold(arith.IndexCast(op.sizes[0], number_type)), lanes.type))
    return replace(op, arith.CmpI("slt", lanes, bounds), b)


@at_the_end(vector.TransferRead, vector.TransferWrite)
def mask_the_end(op: Transfer, b: Rewriter) -> bool:
    type = transferred_type(op)
    if all(op.in_bounds) or type.rank > 1 or isinstance(op.parent, vector.Mask):
        return False
    (dim,) = op.permutation_map.dim_positions
    if dim is None:
        return False
    remaining = b.emit(arith.SubI(index_value(b, size_of(b, op.base, dim)), op.indices[dim]))
    mask = b.emit(vector.CreateMask([remaining], type.with_element(I1)))
    mask = b.emit(arith.AndI(mask, op.mask)) if op.mask else mask
    with b.modifying(op):
        op.mask, op.in_bounds = mask, (True,)
    return True


def _one_lane_mask(op: arith.Select, b: Rewriter) -> bool:
    """c ? [true] : [false]  ->  [c]"""
    condition, if_true, if_false = op.operands
    if condition.type is not I1 or if_true.type is not VectorType((1,), I1):
        return False
    is_choice = (mask_state(if_true), mask_state(if_false)) == ("all", "none")
    return is_choice and replace(op, vector.Broadcast(condition, if_true.type), b)
