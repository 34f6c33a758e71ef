"""Patterns of reductions and contractions."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects.vector.common import UNIT_DIM, dimensions
from pyopt.dialects.vector.masking import accumulated, outside_mask
from pyopt.dialects.vector.rewrites import queries as q
from pyopt.interfaces.constants import constant_of
from pyopt.ir.core import Value
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


@canonical(vector.Reduction)
def of_one_element(op: vector.Reduction, rewriter: Rewriter) -> bool:
    """reduction(v, acc)  ->  v[0] + acc,  where v has one element"""
    if list(dimensions(op.source.type)) not in ([], [UNIT_DIM]):
        return False
    root, mask = outside_mask(op, rewriter)
    position = [0] * len(q.shape_of(op.source))
    mask = mask and rewriter.emit(vector.Extract.build(mask, position))
    element = rewriter.emit(vector.Extract.build(op.source, position))
    return q.replace(
        root, accumulated(rewriter, op.kind, element, op.acc, mask, op.fastmath) if op.acc else element, rewriter
    )


@canonical(vector.MultiReduction)
def along_ones(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    """multi_reduction(v, acc)  ->  shape_cast(v) + acc,  where each reduced dimension is 1"""
    dims, type = dimensions(op.source.type), op.result.type
    if any(dims[dim] != UNIT_DIM for dim in op.reduction_dims):
        return False
    root, mask = outside_mask(op, rewriter)

    def squeezed(value: Value) -> Value:
        if isinstance(type, VectorType):
            return rewriter.emit(vector.ShapeCast(value, type.with_element(value.type.scalar)))
        return rewriter.emit(vector.Extract.build(value, [0] * len(dims)))

    mask = mask and squeezed(mask)
    elements = squeezed(op.source)
    total = accumulated(rewriter, op.kind, op.acc, elements, None)
    return q.replace(root, rewriter.emit(arith.Select(mask, total, op.acc)) if mask else total, rewriter)


@canonical(vector.Contract)
def sum_as_accumulator(op: vector.Contract, rewriter: Rewriter) -> bool:
    """contract(a, b, 0) + c  ->  contract(a, b, c)"""
    if op.kind != "add" or constant_of(op.acc) is not arith.number_of(0, op.acc.type):
        return False
    for total in op.result.users:
        if isinstance(total, arith.AddI | arith.AddF):
            other = total.rhs if total.lhs is op.result else total.lhs
            rewriter.before(total)
            return q.replace(total, op.create((op.lhs, op.rhs, other), [op.result.type], op.properties), rewriter)
    return False
