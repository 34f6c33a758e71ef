"""`--lower-vector-multi-reduction`: a reduction along any dimensions becomes one of two dimensions, and then rows."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects import arith, vector
from pyopt.dialects.vector.common import UNIT_DIM, Dimension, dimensions, vector_type, vector_with
from pyopt.dialects.vector.masking import accumulated, masked, outside_mask
from pyopt.dialects.vector.rewrites.queries import replace
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.growth import CopyBudget


@declare_pass("lower-vector-multi-reduction", title="LowerVectorMultiReduction", anchor="func.func")
def lower_multi_reductions(
    root: Op,
    *,
    lowering_strategy: str = option(
        "inner-parallel", "Which dimension ends up innermost", choices=("inner-parallel", "inner-reduction")
    ),
) -> None:
    """Lower vector.multi_reduction to ops on rows."""
    reduces_rows = lowering_strategy == "inner-reduction"
    limit_unrolling(root, reduces_rows=reduces_rows)
    apply_greedily(root, multi_reduction_patterns(reduces_rows=reduces_rows))


def limit_unrolling(root: Op, *, reduces_rows: bool) -> None:
    budget = CopyBudget(root, "reduce smaller tiles in a loop")
    for op in root.find_all(vector.MultiReduction):
        shape = vector_type(op.source).shape
        rows = math.prod(size for dim, size in enumerate(shape) if (dim in op.reduction_dims) != reduces_rows)
        budget.spend(rows, op, "unrolling this reduction")


def multi_reduction_patterns(*, reduces_rows: bool) -> PatternSet:
    """With `reduces_rows` each row is reduced to an element; without, rows are combined with each other."""
    patterns = PatternSet()
    patterns(vector.MultiReduction)(lambda op, rewriter: _gather_dimensions(op, rewriter, reduces_rows))
    for pattern in (_to_two_dimensions, _of_one_row, _reduce_each_row if reduces_rows else _combine_rows):
        patterns(vector.MultiReduction)(pattern)
    return patterns


def in_place_patterns() -> PatternSet:
    """These move no element to another lane, but take the dimensions as they come."""
    patterns = PatternSet()
    for pattern in (_of_one_row, _combine_rows, _reduce_each_row, _peel_dimension):
        patterns(vector.MultiReduction)(pattern)
    return patterns


def _reduction(
    b: Rewriter, like: vector.MultiReduction, source: Value, acc: Value, dims: Sequence[int], mask: Value | None
) -> Value:
    return masked(b, vector.MultiReduction(like.kind, source, acc, tuple(dims)), mask)


def _kept_dims(op: vector.MultiReduction) -> list[int]:
    return [dim for dim in range(vector_type(op.source).rank) if dim not in op.reduction_dims]


def _gather_dimensions(op: vector.MultiReduction, b: Rewriter, reduces_rows: bool) -> bool:
    """A transposition puts the reduced dimensions last, or first."""
    kept, reduced = _kept_dims(op), sorted(op.reduction_dims)
    order = kept + reduced if reduces_rows else reduced + kept
    if order == sorted(order):
        return False
    root, mask = outside_mask(op, b)
    mask = mask and b.emit(vector.Transpose.build(mask, order))
    source = b.emit(vector.Transpose.build(op.source, order))
    return replace(root, _reduction(b, op, source, op.acc, sorted(map(order.index, reduced)), mask), b)


def _merged(dims: Sequence[Dimension]) -> Dimension:
    return math.prod(size for size, _ in dims), any(is_scalable for _, is_scalable in dims)


def _to_two_dimensions(op: vector.MultiReduction, b: Rewriter) -> bool:
    """Neighbouring dimensions of one kind become one."""
    dims, kept, reduced = dimensions(op.source.type), _kept_dims(op), sorted(op.reduction_dims)
    groups = sorted(filter(None, (kept, reduced)))
    is_contiguous = [dim for group in groups for dim in group] == list(range(len(dims)))
    if len(groups) == len(dims) or not is_contiguous or sum(is_scalable for _, is_scalable in dims) > 1:
        return False
    root, mask = outside_mask(op, b)

    def cast(value: Value, merging: Sequence[Sequence[int]]) -> Value:
        merged = [_merged([dims[dim] for dim in group]) for group in merging]
        return b.emit(vector.ShapeCast(value, vector_with(merged, value.type.scalar)))

    mask = mask and cast(mask, groups)
    source, acc = cast(op.source, groups), cast(op.acc, [kept]) if kept else op.acc
    total = _reduction(b, op, source, acc, [groups.index(reduced)] if reduced else [], mask)
    return replace(root, vector.ShapeCast(total, op.result.type) if kept else total, b)


def _of_one_row(op: vector.MultiReduction, b: Rewriter) -> bool:
    """A row is reduced as the only one of a matrix; one that is kept is combined with the accumulator."""
    if vector_type(op.source).rank != 1:
        return False
    root, mask = outside_mask(op, b)
    if not op.reduction_dims:
        return replace(root, accumulated(b, op.kind, op.source, op.acc, mask), b)
    matrix = vector_with([UNIT_DIM, *dimensions(op.source.type)], op.acc.type)
    source = b.emit(vector.ShapeCast(op.source, matrix))
    acc = b.emit(vector.Broadcast(op.acc, vector_with([UNIT_DIM], op.acc.type)))
    mask = mask and b.emit(vector.Broadcast(mask, matrix.with_element(mask.type.scalar)))
    return replace(root, vector.Extract.build(_reduction(b, op, source, acc, [1], mask), [0]), b)


def _row_count(op: vector.MultiReduction, reduced: int) -> int | None:
    """If it reduces just that dimension of a matrix whose rows can be counted."""
    type = vector_type(op.source)
    return type.shape[0] if type.rank == 2 and op.reduction_dims == (reduced,) and not type.scalable[0] else None


def _combine_rows(op: vector.MultiReduction, b: Rewriter) -> bool:
    if (count := _row_count(op, 0)) is None:
        return False
    (root, mask), total = outside_mask(op, b), op.acc
    for number in range(count):
        row = b.emit(vector.Extract.build(op.source, [number]))
        total = accumulated(b, op.kind, row, total, mask and b.emit(vector.Extract.build(mask, [number])))
    return replace(root, total, b)


def _reduce_each_row(op: vector.MultiReduction, b: Rewriter) -> bool:
    if (count := _row_count(op, 1)) is None:
        return False
    root, mask = outside_mask(op, b)
    totals = b.emit(arith.Constant.of(0, op.result.type))
    for number in range(count):
        row, acc = (b.emit(vector.Extract.build(each, [number])) for each in (op.source, op.acc))
        lanes = mask and b.emit(vector.Extract.build(mask, [number]))
        total = masked(b, vector.Reduction(op.kind, row, acc.type, acc), lanes)
        totals = b.emit(vector.Insert.build(total, totals, [number]))
    return replace(root, totals, b)


def _peel_dimension(op: vector.MultiReduction, b: Rewriter) -> bool:
    """One reduction for each part along the first dimension."""
    type = vector_type(op.source)
    if type.scalable[0]:
        return False
    (root, mask), total = outside_mask(op, b), op.acc
    dims = [dim - 1 for dim in op.reduction_dims if dim]
    for number in range(type.shape[0]):
        part, lanes = b.emit(vector.Extract.build(op.source, [number])), None
        if mask:
            lanes = b.emit(vector.Extract.build(mask, [number]))
        if 0 in op.reduction_dims:
            total = _reduction(b, op, part, total, dims, lanes)
        else:
            acc = b.emit(vector.Extract.build(op.acc, [number]))
            total = b.emit(vector.Insert.build(_reduction(b, op, part, acc, dims, lanes), total, [number]))
    return replace(root, total, b)
