"""Folds and patterns of `vector.extract`, `to_elements` and `from_elements`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product

from pyopt.dialects import ub, vector
from pyopt.dialects.vector.common import vector_type
from pyopt.dialects.vector.elements import POISON_INDEX
from pyopt.dialects.vector.rewrites import queries as q
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.dense import element_at
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


@folds(vector.Extract)
def extract(op: vector.Extract, constants: Constants) -> Folded:
    """It reads from as far back as it can: constants, insertions, and the ops that only move elements."""
    if op.source.type is op.result.type:
        return op.source
    if constants[0] is ub.POISON:
        return ub.POISON
    has_changed = q.absorb_constant_indices(op, op.source)
    if POISON_INDEX in op.static_position:
        return ub.POISON
    if constant := _part_of_constant(op, constants[0]):
        return constant
    if (position := q.known_position(op)) is None:
        return _through_broadcast(op) or has_changed
    folded = _through_extracts(op) or _through_insertions(op, position) or _through_broadcast(op)
    return folded or _through_rearrangement(op, position) or has_changed


def _redirect(op: vector.Extract, source: Value, position: Sequence[Mixed]) -> Folded:
    op.source = source
    q.set_position(op, position)
    return IN_PLACE


def _part_of_constant(op: vector.Extract, constant: Attribute | None) -> Attribute | None:
    whole, position, type = q.dense(constant), q.known_position(op), op.result.type
    if whole is None or whole.is_splat or position is None:
        return q.uniform_as(whole, type)
    start = q.linearized(position, whole.type.shape)
    if not isinstance(type, VectorType):
        return element_at(whole, start)
    return DenseElementsAttr.of_numbers(type, whole.numbers[start : start + type.element_count])


def _through_extracts(op: vector.Extract) -> Folded:
    """extract(extract(v, i), j)  ->  extract(v, i, j)"""
    source, position = op.source, op.static_position
    while inner := source.defined_by(vector.Extract):
        if inner.dynamic_position:
            return None
        source, position = inner.source, inner.static_position + position
    return None if source is op.source else _redirect(op, source, position)


def _through_insertions(op: vector.Extract, position: tuple[int, ...]) -> Folded:
    """Past transpositions and the insertions that miss it, to the value of the one that holds it."""
    # Negative numbers stand for the dimensions that it keeps, which must end up last and in order.
    kept = tuple(range(-1, -1 - len(q.shape_of(op.result)), -1))
    source, place = op.source, position + kept
    while isinstance(maker := source.op, vector.Insert | vector.Transpose):
        if isinstance(maker, vector.Transpose):
            source, place = maker.source, tuple([place[maker.permutation.index(dim)] for dim in range(len(place))])
            continue
        written = maker.static_position
        if q.known_position(maker) is not None and place[: len(written)] == written:
            source, place = maker.value, place[len(written) :]
            if place == kept and source.type is op.result.type:
                return source
            break
        if all(one == other or min(one, other) < 0 for one, other in zip(place, written, strict=False)):
            return None
        source = maker.dest
    rank = len(place) - len(kept)
    if source is op.source or place[rank:] != kept or not isinstance(source.type, VectorType):
        return None
    return _redirect(op, source, place[:rank])


def _through_broadcast(op: vector.Extract) -> Folded:
    """extract(broadcast(x), i)  ->  x, or a part of x"""
    if (source := q.broadcast_source(op.source)) is None or source.type is op.result.type:
        return source
    shape, wanted = q.shape_of(source), q.shape_of(op.result)
    rank = len(shape) - len(wanted)
    if rank < 0 or shape[rank:] != wanted or not isinstance(source.type, VectorType):
        return None
    old = op.position[len(op.position) - rank :]
    return _redirect(op, source, [0 if size == 1 else index for index, size in zip(old, shape, strict=False)])


def _through_rearrangement(op: vector.Extract, position: tuple[int, ...]) -> Folded:
    maker, shape, wanted = op.source.op, q.shape_of(op.source), q.shape_of(op.result)
    if isinstance(maker, vector.Shuffle) and len(shape) == len(position) == len(q.shape_of(maker.v1)):
        chosen, (length,) = maker.mask[position[0]], q.shape_of(maker.v1)[:1]
        if len(shape) == 1:
            return _redirect(op, maker.v1, [chosen]) if chosen < length else _redirect(op, maker.v2, [chosen - length])
    elif isinstance(maker, vector.ShapeCast) and not vector_type(op.source).is_scalable:
        original = q.shape_of(maker.source)
        rank = len(original) - len(wanted)
        if rank >= 0 and original[rank:] == wanted:
            number = q.linearized(position, shape[: len(position)])
            return _redirect(op, maker.source, q.delinearized(number, original[:rank]))
    elif isinstance(maker, vector.ExtractStridedSlice):
        if shape[len(position) :] == q.shape_of(maker.source)[len(position) :]:
            offsets = (*maker.offsets, *[0] * len(position))
            return _redirect(
                op, maker.source, [index + offset for index, offset in zip(position, offsets, strict=False)]
            )
    elif isinstance(maker, vector.InsertStridedSlice):
        return _through_inserted_slices(op, position)
    elif isinstance(maker, vector.FromElements) and op.result.type is op.source.type.scalar:
        return maker.elements[q.linearized(position, shape)]
    return None


def _through_inserted_slices(op: vector.Extract, position: tuple[int, ...]) -> Folded:
    source, wanted = op.source, q.shape_of(op.result)
    while insertion := source.defined_by(vector.InsertStridedSlice):
        part = q.shape_of(insertion.value)
        if not part or len(wanted) > len(part):
            return None
        added = len(insertion.offsets) - len(part)
        inside = [index - offset for index, offset in zip(position, insertion.offsets, strict=False)]
        if all(0 <= index < size for index, size in zip(inside, (1,) * added + part, strict=False)):
            return _redirect(op, insertion.value, inside[added:]) if part[len(part) - len(wanted) :] == wanted else None
        source = insertion.dest
    return None


@canonical(vector.Extract)
def part_of_broadcast(op: vector.Extract, rewriter: Rewriter) -> bool:
    """extract(broadcast(x), i)  ->  broadcast(x)"""
    source = q.broadcast_source(op.source)
    return bool(source and q.can_broadcast(source.type, op.result.type)) and q.replace_by_broadcast(
        op, source, rewriter
    )


@canonical(vector.Extract)
def part_of_mask(op: vector.Extract, rewriter: Rewriter) -> bool:
    """extract(create_mask(a, b), i)  ->  create_mask(b) where i < a, and no lanes where i >= a"""
    mask = op.source.defined_by(vector.CreateMask)
    if mask is None or not q.shape_of(op.result):
        return False
    is_empty, is_known = q.mask_state(op.source) == "none", True
    for index, count, size in zip(op.position, map(constant_integer, mask.sizes), q.shape_of(op.source), strict=False):
        if count is not None and isinstance(index, int):
            is_empty |= index >= count
        else:
            is_known &= count is not None and count >= size
    if is_empty:
        return q.replace(op, q.no_lanes(op.result.type), rewriter)
    return is_known and q.replace(op, vector.CreateMask(mask.sizes[len(op.position) :], op.result.type), rewriter)


@canonical(vector.Extract)
def whole_of_cast(op: vector.Extract, rewriter: Rewriter) -> bool:
    """extract(shape_cast(v), 0)  ->  shape_cast(v),  where that is all of it"""
    cast, type = op.source.defined_by(vector.ShapeCast), op.result.type
    is_whole = isinstance(type, VectorType) and type.element_count == vector_type(op.source).element_count
    return bool(cast and is_whole and q.replace(op, vector.ShapeCast(cast.source, type), rewriter))


@canonical(vector.Extract)
def row_of_elements(op: vector.Extract, rewriter: Rewriter) -> bool:
    """extract(from_elements(a, b, c, d), 1)  ->  from_elements(c, d)"""
    whole, position, type = op.source.defined_by(vector.FromElements), q.known_position(op), op.result.type
    if whole is None or position is None or not isinstance(type, VectorType):
        return False
    start = q.linearized(position, q.shape_of(op.source))
    return q.replace(op, vector.FromElements(whole.elements[start : start + type.element_count], type), rewriter)


@folds(vector.ToElements)
def to_elements(op: vector.ToElements, constants: Constants) -> Folded:
    """to_elements(from_elements(a, b))  ->  a, b"""
    if whole := op.source.defined_by(vector.FromElements):
        return whole.elements
    scalar = q.splat_source(op.source)
    return [scalar] * len(op.results) if scalar else None


@canonical(vector.ToElements)
def elements_of_broadcast(op: vector.ToElements, rewriter: Rewriter) -> bool:
    """to_elements(broadcast(v))  ->  to_elements(v), repeated"""
    broadcast = op.source.defined_by(vector.Broadcast)
    if broadcast is None or not isinstance(broadcast.source.type, VectorType):
        return False
    shape = q.shape_of(broadcast.source)
    elements = rewriter.insert(vector.ToElements(broadcast.source)).results

    def element(position: tuple[int, ...]) -> Value:
        inner = position[len(position) - len(shape) :]
        return elements[q.linearized([index % size for index, size in zip(inner, shape, strict=True)], shape)]

    rewriter.replace(op, list(map(element, product(*map(range, q.shape_of(op.source))))))
    return True


@folds(vector.FromElements)
def from_elements(op: vector.FromElements, constants: Constants) -> Folded:
    """from_elements(to_elements(v))  ->  v,  and constants make a constant"""
    taken = op.elements[0].defined_by(vector.ToElements)
    if taken and taken.results == op.elements and taken.source.type is op.result.type:
        return taken.source
    numbers = [each for each in constants if isinstance(each, IntegerAttr | FloatAttr)]
    return DenseElementsAttr.of(vector_type(op.result), numbers) if len(numbers) == len(constants) else None


@canonical(vector.FromElements)
def same_elements(op: vector.FromElements, rewriter: Rewriter) -> bool:
    """from_elements(a, a)  ->  broadcast(a)"""
    return len(set(op.elements)) == 1 and q.replace_by_broadcast(op, op.elements[0], rewriter)


@canonical(vector.FromElements)
def neighbouring_elements(op: vector.FromElements, rewriter: Rewriter) -> bool:
    """from_elements(v[1, 0], v[1, 1])  ->  shape_cast(v[1]),  for all of one part of v, in order"""
    first, count = op.elements[0].defined_by(vector.Extract), len(op.elements)
    if (
        first is None
        or count == 1
        or (start := q.known_position(first)) is None
        or vector_type(first.source).is_scalable
    ):
        return False
    shape = q.shape_of(first.source)
    rank = next((rank for rank in reversed(range(len(shape))) if math.prod(shape[rank:]) == count), None)
    if rank is None:
        return False
    for element, inner in zip(op.elements, product(*map(range, shape[rank:])), strict=True):
        each = element.defined_by(vector.Extract)
        if not (each and each.source is first.source and each.static_position == start[:rank] + inner):
            return False
    part = rewriter.fold(vector.Extract.build(first.source, start[:rank]))
    return q.replace(op, vector.ShapeCast(part, op.result.type), rewriter)
