"""Makes contractions of products and sums, and lets them absorb the ops around them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, vector
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.generic import inverse
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_with
from pyopt.dialects.vector.masking import masked, outside_mask
from pyopt.dialects.vector.rewrites.queries import replace, shape_of
from pyopt.interfaces.slices import without_dims
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

forming, absorbing_extensions, forming_outer_products = PatternSet(), PatternSet(), PatternSet()


def _with_factors(
    op: vector.Contract, factors: Sequence[Value], maps: Sequence[AffineMap], iterators: Sequence[str] = ()
) -> Op:
    lhs, rhs = factors
    return vector.Contract(
        lhs, rhs, op.acc, tuple(maps), tuple(iterators or op.iterator_types), op.result.type, op.kind
    )


@forming(vector.MultiReduction)
def sum_of_products(op: vector.MultiReduction, b: Rewriter) -> bool:
    """multi_reduction<add>(x * y)  ->  contract(x, y)"""
    if op.kind != "add" or not op.reduction_dims or not isinstance(multiply := op.source.op, arith.MulI | arith.MulF):
        return False
    rank = len(shape_of(op.source))
    whole, kept = AffineMap.identity(rank), AffineMap.selecting(without_dims(range(rank), op.reduction_dims), rank)
    iterators = tuple([REDUCTION if dim in op.reduction_dims else PARALLEL for dim in range(rank)])
    return replace(
        op, vector.Contract(multiply.lhs, multiply.rhs, op.acc, (whole, whole, kept), iterators, op.acc.type), b
    )


def _added_dims(factor: Value, map: AffineMap, iterators: Sequence[str]) -> int:
    """How many dimensions a broadcast puts in front of a vector, if it does no more and repeats no term of a sum."""
    broadcast = factor.defined_by(vector.Broadcast)
    if broadcast is None or not isinstance(broadcast.source.type, VectorType):
        return 0
    dims, own = dimensions(factor.type), dimensions(broadcast.source.type)
    count = len(dims) - len(own)
    added = zip(dims[:count], map.dim_positions, strict=False)
    repeats_terms = any(size != UNIT_DIM and iterators[loop or 0] == REDUCTION for size, loop in added)
    return 0 if repeats_terms or dims[count:] != own else count


@forming(vector.Contract)
def absorb_broadcasts(op: vector.Contract, b: Rewriter) -> bool:
    """contract(broadcast(x), y)  ->  contract(x, y)"""
    factors, loops = [op.lhs, op.rhs], [map.dim_positions for map in op.indexing_maps]
    for side, factor in enumerate(factors):
        if (count := _added_dims(factor, op.indexing_maps[side], op.iterator_types)) and factor.op:
            factors[side], loops[side] = factor.op.operands[0], loops[side][count:]
    kept = [loop for loop in range(len(op.iterator_types)) if any(loop in each for each in loops)]
    sums_products = any(op.iterator_types[loop] == REDUCTION and loop in loops[0] and loop in loops[1] for loop in kept)
    if factors == [op.lhs, op.rhs] or not sums_products or not set(kept) <= {*loops[0], *loops[1]}:
        return False
    if not all(map(shape_of, factors)):
        return False
    whole, mask = outside_mask(op, b)
    if mask and len(kept) != len(op.iterator_types):
        mask = b.emit(vector.ShapeCast(mask, vector_with([op.extents[loop] for loop in kept], I1)))
    maps = [AffineMap.selecting([kept.index(loop or 0) for loop in each], len(kept)) for each in loops]
    return replace(
        whole, masked(b, _with_factors(op, factors, maps, [op.iterator_types[loop] for loop in kept]), mask), b
    )


def _permuting(map: AffineMap, order: Sequence[int]) -> AffineMap:
    return map.replace(results=tuple([map.results[place] for place in order]))


@forming(vector.Contract)
def absorb_transposes(op: vector.Contract, b: Rewriter) -> bool:
    """contract(transpose(x), y)  ->  contract(x, y)"""
    factors, maps = [op.lhs, op.rhs], list(op.indexing_maps)
    for side, factor in enumerate(factors):
        if transpose := factor.defined_by(vector.Transpose):
            factors[side], maps[side] = transpose.source, _permuting(maps[side], inverse(transpose.permutation))
    return factors != [op.lhs, op.rhs] and replace(op, _with_factors(op, factors, maps), b)


@forming(vector.Transpose)
def absorb_transposed_sum(op: vector.Transpose, b: Rewriter) -> bool:
    """transpose(contract(x, y, transpose(z)))  ->  contract(x, y, z)"""
    contract = op.source.defined_by(vector.Contract)
    before = contract.acc.defined_by(vector.Transpose) if contract and op.source.has_one_use else None
    if contract is None or before is None or inverse(before.permutation) != list(op.permutation):
        return False
    maps = (*contract.indexing_maps[:2], _permuting(contract.indexing_maps[2], op.permutation))
    new = vector.Contract(
        contract.lhs, contract.rhs, before.source, maps, contract.iterator_types, op.result.type, contract.kind
    )
    return replace(op, new, b)


@absorbing_extensions(vector.Contract)
def absorb_extensions(op: vector.Contract, b: Rewriter) -> bool:
    """contract(ext(x), ext(y))  ->  contract(x, y)"""
    lhs, rhs = op.lhs.op, op.rhs.op
    if not (isinstance(lhs, arith.ExtF | arith.ExtSI) and isinstance(rhs, type(lhs))):
        return False
    is_uniform = lhs.input.type.scalar is rhs.input.type.scalar
    return is_uniform and replace(op, _with_factors(op, [lhs.input, rhs.input], op.indexing_maps), b)


def _repeated_row(matrix: Value) -> Value | None:
    broadcast = matrix.defined_by(vector.Broadcast)
    return broadcast.source if broadcast and dimensions(broadcast.source.type) == dimensions(matrix.type)[1:] else None


@forming_outer_products(arith.MulF, arith.MulI)
def as_outer_product(op: arith.MulF | arith.MulI, b: Rewriter) -> bool:
    """transpose(broadcast(x)) * broadcast(y)  ->  outerproduct(x, y)"""
    for columns, rows in (op.operands, op.operands[::-1]):
        transpose = columns.defined_by(vector.Transpose)
        if transpose and transpose.permutation == (1, 0):
            lhs, rhs = _repeated_row(transpose.source), _repeated_row(rows)
            if lhs and rhs:
                return replace(op, vector.OuterProduct(lhs, rhs, op.result.type), b)
    return False
