"""Ops that treat all rows alike become one op for each."""

from __future__ import annotations

import math

from pyopt.conversions.vector.limits import can_unroll, check_size
from pyopt.conversions.vector.pieces import (
    filled,
    outer_places,
    part,
    places_in,
    poison,
    slice_of,
    with_part,
    with_slice,
    without_dimension,
    zeros,
)
from pyopt.dialects import arith, vector
from pyopt.dialects.vector.common import dimensions, vector_type, vector_with
from pyopt.dialects.vector.masking import accumulated
from pyopt.dialects.vector.rewrites.queries import replace, shape_of
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

broadcasts, bitcasts, interleaves, gathers, packing, unpacking = (PatternSet() for _ in range(6))
patterns = PatternSet(broadcasts, bitcasts, interleaves, gathers, packing, unpacking)
#: Not among `patterns`, since LLVM has a better way or none is needed.
scans, interleaves_to_shuffles = PatternSet(), PatternSet()


@broadcasts(vector.Broadcast)
def broadcast(op: vector.Broadcast, b: Rewriter) -> bool:
    source, type = op.source, vector_type(op.result)
    if not isinstance(source.type, VectorType):
        return False
    if source.type is type:
        return replace(op, source, b)
    if type.rank == 1:
        return replace(op, vector.Broadcast(part(b, source, *[0] * source.type.rank), type), b)
    if not (places := outer_places(op, type)):
        return False

    def inner(value: Value) -> Value:
        return b.emit(vector.Broadcast(value, without_dimension(type)))

    if source.type.rank < type.rank:
        same = inner(source)
        return replace(op, filled(b, poison(b, type), places, lambda _: same), b)
    result = poison(b, type)
    if source.type.shape[0] == type.shape[0]:
        return replace(op, filled(b, result, places, lambda index: inner(part(b, source, index))), b)
    same = inner(part(b, source, 0))
    return replace(op, filled(b, result, places, lambda _: same), b)


@bitcasts(vector.BitCast)
def bitcast(op: vector.BitCast, b: Rewriter) -> bool:
    type = vector_type(op.result)
    if not (places := outer_places(op, type, type.rank - 1)):
        return False
    inner = vector_with(dimensions(type)[len(places[0]) :], type.element)
    result = filled(b, poison(b, type), places, lambda *at: b.emit(vector.BitCast(part(b, op.source, *at), inner)))
    return replace(op, result, b)


@interleaves(vector.Interleave)
def interleave(op: vector.Interleave, b: Rewriter) -> bool:
    type = vector_type(op.result)
    if not (places := outer_places(op, type, type.rank - 1)):
        return False

    def row(*at: int) -> Value:
        return b.emit(vector.Interleave(part(b, op.lhs, *at), part(b, op.rhs, *at)))

    return replace(op, filled(b, zeros(b, type), places, row), b)


@interleaves(vector.Deinterleave)
def deinterleave(op: vector.Deinterleave, b: Rewriter) -> bool:
    type = vector_type(op.even)
    if not (places := outer_places(op, type, type.rank - 1)):
        return False
    halves = [zeros(b, type)] * 2
    for at in places:
        rows = b.insert(vector.Deinterleave(part(b, op.source, *at))).results
        halves = [with_part(b, half, row, *at) for half, row in zip(halves, rows, strict=True)]
    b.replace(op, halves)
    return True


@patterns(vector.Fma)
def multiply_add(op: vector.Fma, b: Rewriter) -> bool:
    type = vector_type(op.result)
    if type.rank < 2 or not (places := outer_places(op, type)):
        return False
    start = b.emit(vector.Broadcast(zeros(b, type.element), type))
    result = filled(b, start, places, lambda at: b.emit(vector.Fma(*[part(b, each, at) for each in op.operands])))
    return replace(op, result, b)


@gathers(vector.Gather)
def gather(op: vector.Gather, b: Rewriter) -> bool:
    type = vector_type(op.result)
    if type.rank < 2 or isinstance(op.parent, vector.Mask) or not (places := outer_places(op, type)):
        return False

    def inner(at: int) -> Value:
        indices, mask, other = (part(b, each, at) for each in (op.indices, op.mask, op.pass_thru))
        return b.emit(vector.Gather(op.base, op.offsets, indices, mask, other, other.type, op.alignment))

    return replace(op, filled(b, poison(b, type), places, inner), b)


@packing(vector.FromElements)
def from_elements(op: vector.FromElements, b: Rewriter) -> bool:
    type, elements = vector_type(op.result), op.elements
    if type.rank < 2:
        return False
    count = math.prod(type.shape[1:])

    def inner(at: int) -> Value:
        return b.emit(vector.FromElements(elements[at * count : (at + 1) * count], without_dimension(type)))

    return replace(op, filled(b, poison(b, type), outer_places(op, type), inner), b)


@unpacking(vector.ToElements)
def to_elements(op: vector.ToElements, b: Rewriter) -> bool:
    if len(shape_of(op.source)) < 2 or not (places := outer_places(op, op.source.type)):
        return False
    parts = [part(b, op.source, *at) for at in places]
    b.replace(op, [element for each in parts for element in b.insert(vector.ToElements(each)).results])
    return True


steps_as_constants = PatternSet()


@patterns(vector.Step)
@steps_as_constants(vector.Step)
def step(op: vector.Step, b: Rewriter) -> bool:
    type = vector_type(op.result)
    return can_unroll(op) and replace(op, arith.Constant(DenseElementsAttr.of_numbers(type, range(type.shape[0]))), b)


@interleaves_to_shuffles(vector.Interleave)
def interleave_by_shuffle(op: vector.Interleave, b: Rewriter) -> bool:
    if len(shape := shape_of(op.lhs)) != 1 or not can_unroll(op):
        return False
    mask = tuple(lane % 2 * shape[0] + lane // 2 for lane in range(2 * shape[0]))
    return replace(op, vector.Shuffle(op.lhs, op.rhs, mask), b)


@scans(vector.Scan)
def scan(op: vector.Scan, b: Rewriter) -> bool:
    type, dim = vector_type(op.source), op.reduction_dim
    if type.scalable[dim]:
        return False
    if dim == type.rank - 1:
        check_size(op, type.element_count, shuffled_length=type.shape[dim])
    sizes = tuple(1 if each == dim else size for each, size in enumerate(type.shape))
    result, previous, total = zeros(b, type), op.source, op.source
    for (index,) in places_in(op, [type.shape[dim]]):
        offsets = tuple(index if each == dim else 0 for each in range(type.rank))
        current = slice_of(b, op.source, offsets, sizes)
        if index:
            total = accumulated(b, op.kind, total, current if op.inclusive else previous, None)
        elif op.inclusive:
            total = current
        else:
            total = b.emit((vector.ShapeCast if type.rank > 1 else vector.Broadcast)(op.initial_value, current.type))
        result, previous = with_slice(b, result, total, offsets), current
    last = vector.ShapeCast if type.rank > 1 else vector.Broadcast
    b.replace(op, [result, b.emit(last(total if type.rank > 1 else part(b, total, 0), op.initial_value.type))])
    return True
