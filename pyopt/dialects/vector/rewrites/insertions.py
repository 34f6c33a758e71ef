"""Folds and patterns of `vector.insert`."""

from __future__ import annotations

from pyopt.dialects import ub, vector
from pyopt.dialects.vector.common import vector_type
from pyopt.dialects.vector.elements import POISON_INDEX
from pyopt.dialects.vector.rewrites import queries as q
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


@folds(vector.Insert)
def insert(op: vector.Insert, constants: Constants) -> Folded:
    """insert(y, insert(x, v, i), i)  ->  insert(y, v, i),  and constants make a constant"""
    if op.value.type is op.result.type:
        return op.value
    has_changed = q.absorb_constant_indices(op, op.dest)
    if (earlier := op.dest.defined_by(vector.Insert)) and earlier.position == op.position:
        op.dest = earlier.dest
        return IN_PLACE
    if POISON_INDEX in op.static_position:
        return ub.POISON
    return _into_constant(op, constants) or has_changed


def _into_constant(op: vector.Insert, constants: Constants) -> DenseElementsAttr | None:
    part, whole, position = constants[0], q.dense(constants[1]), q.known_position(op)
    if whole is None or position is None or not isinstance(part, IntegerAttr | FloatAttr | DenseElementsAttr):
        return None
    type = vector_type(op.dest)
    if not q.can_change_a_part(op.dest):
        return None
    numbers, start = list(whole.numbers), q.linearized(position, type.shape)
    if isinstance(part, DenseElementsAttr):
        numbers[start : start + part.type.element_count] = part.numbers
    else:
        numbers[start] = part.bits if isinstance(part, FloatAttr) else part.value
    return DenseElementsAttr.of_numbers(type, numbers)


@canonical(vector.Insert)
def fills_it(op: vector.Insert, rewriter: Rewriter) -> bool:
    """insert(row, v, 0)  ->  broadcast(row),  where v has one row"""
    part = op.value.type
    is_all = isinstance(part, VectorType) and part.element_count == vector_type(op.dest).element_count
    return is_all and q.can_broadcast(part, op.result.type) and q.replace_by_broadcast(op, op.value, rewriter)


@canonical(vector.Insert, vector.InsertStridedSlice)
def splat_into_splat(op: vector.Insert | vector.InsertStridedSlice, rewriter: Rewriter) -> bool:
    """insert(broadcast(x), broadcast(x))  ->  broadcast(x)"""
    scalar = q.splat_source(op.value)
    if scalar is None or scalar is not q.splat_source(op.dest):
        return False
    return (
        q.replace_by_broadcast(op, scalar, rewriter)
        if isinstance(op, vector.Insert)
        else q.replace(op, op.dest, rewriter)
    )


@canonical(vector.Insert)
def insert_every_element(op: vector.Insert, rewriter: Rewriter) -> bool:
    """A chain of insertions that leaves nothing of the vector  ->  from_elements"""
    type = vector_type(op.result)
    if type.is_scalable or any(isinstance(user, vector.Insert) and user.dest is op.result for user in op.result.users):
        return False
    chain: list[tuple[range, Value]] = []
    written: set[int] = set()
    insertion: vector.Insert | None = op
    while insertion and len(written) < type.element_count:
        position = q.known_position(insertion)
        if position is None or not (insertion is op or insertion.result.has_one_use):
            return False
        start, part = q.linearized(position, type.shape), insertion.value.type
        chain.append(
            (range(start, start + (part.element_count if isinstance(part, VectorType) else 1)), insertion.value)
        )
        written.update(chain[-1][0])
        insertion = insertion.dest.defined_by(vector.Insert)
    if len(written) < type.element_count:
        return False
    elements: dict[int, Value] = {}
    for numbers, value in reversed(chain):
        parts = rewriter.insert(vector.ToElements(value)).results if isinstance(value.type, VectorType) else (value,)
        elements.update(zip(numbers, parts, strict=True))
    return q.replace(op, vector.FromElements([elements[number] for number in sorted(elements)], type), rewriter)
