"""A contraction becomes dot products or outer products, and an outer product multiplications of rows."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.conversions.vector.limits import check_size
from pyopt.conversions.vector.pieces import (
    Position,
    filled,
    outer_places,
    part,
    positions,
    with_part,
    without_dimension,
    zeros,
)
from pyopt.dialects import arith, vector
from pyopt.dialects.vector.common import UNIT_DIM, vector_with
from pyopt.dialects.vector.masking import accumulated, masked, outside_mask
from pyopt.dialects.vector.rewrites.queries import replace, shape_of
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import FloatType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

_by_peeling, outer_products = PatternSet(), PatternSet()
_by_dots, _by_outer_products, _by_elements = (PatternSet(_by_peeling) for _ in range(3))
BY_STRATEGY = {
    "dot": _by_dots,
    "llvmintr": _by_peeling,
    "outerproduct": _by_outer_products,
    "parallelarith": _by_elements,
}

#: For every kind and width of contraction, of which each strategy of MLIR's leaves some.
any_contraction = PatternSet(outer_products)

#: The loop along which each dimension of an operand runs.
Loops = Sequence[int | None]


def _multiply(lhs: Value, rhs: Value) -> Op:
    return arith.MulF(lhs, rhs) if isinstance(lhs.type.scalar, FloatType) else arith.MulI(lhs, rhs)


def _multiply_into(b: Rewriter, kind: str, lhs: Value, rhs: Value, acc: Value | None, mask: Value | None) -> Value:
    if acc and kind == "add" and isinstance(acc.type, VectorType) and isinstance(acc.type.scalar, FloatType):
        total = b.emit(vector.Fma(lhs, rhs, acc))
        return b.emit(arith.Select(mask, total, acc)) if mask else total
    product = b.emit(_multiply(lhs, rhs))
    return accumulated(b, kind, product, acc, mask) if acc else product


@outer_products(vector.OuterProduct)
def outer_product(op: vector.OuterProduct, b: Rewriter) -> bool:
    whole, mask = outside_mask(op, b)
    if not isinstance(op.rhs.type, VectorType):
        factor = b.emit(vector.Broadcast(op.rhs, op.lhs.type))
        return replace(whole, _multiply_into(b, op.kind, op.lhs, factor, op.acc, mask), b)
    if not (places := outer_places(op, op.result.type)):
        return False

    def row(index: int) -> Value:
        factor = b.emit(vector.Broadcast(part(b, op.lhs, index), op.rhs.type))
        acc, row_mask = (each and part(b, each, index) for each in (op.acc, mask))
        return _multiply_into(b, op.kind, factor, op.rhs, acc, row_mask)

    return replace(whole, filled(b, zeros(b, op.result.type), places, row), b)


def _loops(op: vector.Contract) -> list[Loops]:
    return [map.dim_positions for map in op.indexing_maps]


def _is_plain_sum(op: vector.Contract) -> bool:
    return op.kind == "add" and op.lhs.type.scalar is op.acc.type.scalar


def _can_widen(op: vector.Contract) -> bool:
    """Whether the factors have the elements of the accumulator, or narrower ones of that sort."""
    narrow, wide = op.lhs.type.scalar, op.acc.type.scalar
    return narrow is wide or (type(narrow) is type(wide) and arith.element_bits(narrow) < arith.element_bits(wide))


def _widened(b: Rewriter, value: Value, like: Value) -> Value:
    type = value.type.with_element(like.type.scalar)
    if type is value.type:
        return value
    return b.emit((arith.ExtF if isinstance(type.scalar, FloatType) else arith.ExtSI)(value, type))


def _arranged(b: Rewriter, value: Value, loops: Loops, wanted: Loops) -> Value:
    order = [loops.index(loop) for loop in wanted]
    return value if order == sorted(order) else b.emit(vector.Transpose.build(value, order))


def _as_matrix_product(op: vector.Contract) -> tuple[int, list[tuple[Value, Loops]]] | None:
    """For a matrix times a matrix or a vector: the loop that is reduced, and first the factor that gives the rows."""
    lhs, rhs, result = _loops(op)
    if op.iterator_types.count("reduction") != 1 or len(result) not in (1, 2):
        return None
    reduced = op.iterator_types.index("reduction")
    for factors in ([(op.lhs, lhs), (op.rhs, rhs)], [(op.rhs, rhs), (op.lhs, lhs)]):
        if [set(loops) for _, loops in factors] == [{reduced, result[0]}, {reduced, *result[1:]}]:
            return reduced, factors
    return None


@_by_dots(vector.Contract)
def as_dot_products(op: vector.Contract, b: Rewriter) -> bool:
    product, type = _as_matrix_product(op), op.result.type
    if not (product and _is_plain_sum(op)) or isinstance(op.parent, vector.Mask):
        return False
    reduced, factors = product
    if reduced != len(op.iterator_types) - 1 or not isinstance(type, VectorType) or type.is_scalable:
        return False
    check_size(op, 2 * type.element_count)
    rows, columns = (
        _arranged(b, value, loops, sorted(loops, key=lambda loop: loop == reduced)) for value, loops in factors
    )
    result = zeros(b, type)
    taken: dict[Position, Value] = {(): columns}
    for row in range(type.shape[0]):
        factor = part(b, rows, row)
        for column in positions(type.shape[1:]):
            if column not in taken:
                taken[column] = part(b, columns, *column)
            total = b.emit(vector.Reduction("add", b.emit(_multiply(factor, taken[column])), type.element))
            result = with_part(b, result, total, row, *column)
    return replace(op, accumulated(b, "add", result, op.acc, None), b)


@_by_outer_products(vector.Contract)
def as_outer_products(op: vector.Contract, b: Rewriter) -> bool:
    if not (_can_widen(op) and (product := _as_matrix_product(op))):
        return False
    reduced, factors = product
    count, is_scalable = op.extents[reduced]
    if is_scalable:
        return False
    check_size(op, count * shape_of(op.result)[0])
    whole, mask = outside_mask(op, b)
    arranged = [_arranged(b, value, loops, sorted(loops, key=lambda loop: loop != reduced)) for value, loops in factors]
    mask = mask and _arranged(b, mask, range(len(op.iterator_types)), [reduced, *_loops(op)[2]])
    total = op.acc
    for step in range(count):
        taken = [part(b, factor, step) for factor in arranged]
        lhs, rhs = (_widened(b, factor, total) for factor in taken)
        step_mask = mask and part(b, mask, step)
        total = masked(b, vector.OuterProduct(lhs, rhs, total.type, total, op.kind), step_mask)
    return replace(whole, total, b)


@_by_elements(vector.Contract)
def as_elementwise(op: vector.Contract, b: Rewriter) -> bool:
    """For one whose reductions each have a single step."""
    *inputs, result = _loops(op)
    reduced = [loop for loop, iterator in enumerate(op.iterator_types) if iterator == "reduction"]
    is_single = all(op.extents[loop] == UNIT_DIM for loop in reduced)
    if not is_single or isinstance(op.parent, vector.Mask) or op.lhs.type.scalar is not op.acc.type.scalar:
        return False
    widened = []
    for value, loops in zip((op.lhs, op.rhs), inputs, strict=True):
        missing = [loop for loop in result if loop not in loops]
        type = vector_with([op.extents[loop] for loop in (*missing, *loops)], value.type.scalar)
        widened.append((b.emit(vector.Broadcast(value, type)) if missing else value, [*missing, *loops]))
    arranged = [
        _arranged(b, value, loops, [*[loop for loop in loops if loop in reduced], *result]) for value, loops in widened
    ]
    lhs, rhs = (part(b, value, *[0] * (len(shape_of(value)) - len(result))) for value in arranged)
    return replace(op, _multiply_into(b, op.kind, lhs, rhs, op.acc, None), b)


def _at_step(b: Rewriter, value: Value, dim: int | None, step: int) -> Value:
    """The elements of `value` whose index in dimension `dim` is `step`; all of it, without such a dimension."""
    if dim is None:
        return value
    if dim == 0:
        return part(b, value, step)
    blank, places = zeros(b, without_dimension(value.type, dim)), positions(shape_of(value)[:1])
    return filled(b, blank, places, lambda index: _at_step(b, part(b, value, index), dim - 1, step))


def _with_step(b: Rewriter, whole: Value, value: Value, dim: int | None, step: int) -> Value:
    if dim is None:
        return value
    if dim == 0:
        return with_part(b, whole, value, step)
    for index in range(shape_of(whole)[0]):
        inner = _with_step(b, part(b, whole, index), part(b, value, index), dim - 1, step)
        whole = with_part(b, whole, inner, index)
    return whole


def _loop_to_peel(op: vector.Contract) -> int | None:
    """One that both factors and the result have, else one that is not shared, else the first of the reduction."""
    lhs, rhs, result = _loops(op)
    batch = [loop for loop in range(len(op.iterator_types)) if loop in lhs and loop in rhs and loop in result]
    return [*batch, *[loop for loop in (*lhs, *rhs) if not (loop in lhs and loop in rhs)], 0][0]


@_by_peeling(vector.Contract)
def peel_sum(op: vector.Contract, b: Rewriter) -> bool:
    return _is_plain_sum(op) and _peel_loop(op, b)


@any_contraction(vector.Contract)
def along_rows(op: vector.Contract, b: Rewriter) -> bool:
    """Dot products if the rows of both factors run along a reduction; else outer products, which transpose least."""
    lhs, rhs, result = _loops(op)
    has_dots = lhs[-1] == rhs[-1] and lhs[-1] not in result
    return _can_widen(op) and ((not has_dots and as_outer_products(op, b)) or _peel_loop(op, b))


def _peel_loop(op: vector.Contract, b: Rewriter) -> bool:
    """One contraction for each step of one loop."""
    whole, mask = outside_mask(op, b)
    if len(op.iterator_types) == 1 and not shape_of(op.result):
        product = b.emit(_multiply(_widened(b, op.lhs, op.acc), _widened(b, op.rhs, op.acc)))
        total = vector.Reduction(op.kind, product, op.result.type, op.acc)
        return replace(whole, masked(b, total, mask), b)
    loop, all_loops = _loop_to_peel(op), _loops(op)
    assert loop is not None
    dims = [loops.index(loop) if loop in loops else None for loops in all_loops]
    if any(is_scalable for _, is_scalable in op.extents.values()) or (loop,) in all_loops[:2]:
        return False
    check_size(op, math.prod(sorted(size for size, _ in op.extents.values())[:-1]))
    kept = [each for each in range(len(op.iterator_types)) if each != loop]
    maps = tuple(
        AffineMap.selecting([kept.index(each) for each in loops if each in kept], len(kept)) for loops in all_loops
    )
    iterators = tuple(op.iterator_types[each] for each in kept)
    is_reduced = dims[2] is None
    result = op.acc if is_reduced else zeros(b, op.result.type)
    for step in range(op.extents[loop][0]):
        lhs, rhs, acc = (_at_step(b, value, dim, step) for value, dim in zip(op.operands, dims, strict=True))
        step_mask = mask and _at_step(b, mask, loop, step)
        inner = vector.Contract(lhs, rhs, result if is_reduced else acc, maps, iterators, acc.type, op.kind)
        result = _with_step(b, result, masked(b, inner, step_mask), dims[2], step)
    return replace(whole, result, b)
