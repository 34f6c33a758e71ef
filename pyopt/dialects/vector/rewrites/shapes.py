"""Folds and patterns of the ops that repeat, reshape, transpose and shuffle vectors."""

from __future__ import annotations

from itertools import dropwhile, groupby, product

from pyopt.dialects import arith, ub, vector
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_type, vector_with
from pyopt.dialects.vector.rewrites import queries as q
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.types import F16, F32, IntegerType
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter
from pyopt.support.limits import MAX_FOLDED_ELEMENTS


@folds(vector.Broadcast)
def broadcast(op: vector.Broadcast, constants: Constants) -> Folded:
    """broadcast(shape_cast(v))  ->  broadcast(v),  where the cast only changes leading dimensions of 1"""
    (constant,), type = constants, vector_type(op.result)
    if op.source.type is type:
        return op.source
    if (cast := op.source.defined_by(vector.ShapeCast)) and q.can_broadcast(cast.source.type, type):
        trailing = zip(reversed(q.shape_of(cast.source)), reversed(q.shape_of(op.source)), strict=False)
        if all(one == other for one, other in trailing):
            op.source = cast.source
            return IN_PLACE
    if isinstance(constant, IntegerAttr | FloatAttr):
        return DenseElementsAttr.of(type, [constant]) if constant.type is type.element else None
    return q.uniform_as(constant, type)


@canonical(vector.Broadcast)
def broadcast_twice(op: vector.Broadcast, rewriter: Rewriter) -> bool:
    """broadcast(broadcast(x))  ->  broadcast(x)"""
    inner = op.source.defined_by(vector.Broadcast)
    return q.replace_by_broadcast(op, inner.source if inner else None, rewriter)


def _keeps_order(op: vector.Transpose) -> bool:
    """Whether it only moves dimensions of 1."""
    dims = dimensions(op.source.type)
    moved = [dim for dim in op.permutation if dims[dim] != UNIT_DIM]
    return moved == sorted(moved)


@folds(vector.ShapeCast)
def shape_cast(op: vector.ShapeCast, constants: Constants) -> Folded:
    """shape_cast(shape_cast(v))  ->  shape_cast(v),  also of a transposition that keeps the order"""
    maker, type = op.source.op, vector_type(op.result)
    if op.source.type is type:
        return op.source
    if isinstance(maker, vector.ShapeCast) or (isinstance(maker, vector.Transpose) and _keeps_order(maker)):
        op.source = maker.source
        return IN_PLACE
    if isinstance(maker, vector.Broadcast) and maker.source.type is type:
        return maker.source
    whole = q.dense(constants[0])
    return DenseElementsAttr(type, whole.data) if whole else q.uniform_as(constants[0], type)


@canonical(vector.ShapeCast)
def mask_without_trailing_ones(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """shape_cast(mask(n, 1))  ->  mask(n)"""
    mask, dims, type = op.source.op, list(dimensions(op.source.type)), op.result.type
    while len(dims) > 1 and dims[-1] == UNIT_DIM:
        dims.pop()
    if not isinstance(mask, vector.CreateMask | vector.ConstantMask) or type is not vector_with(dims, type.scalar):
        return False
    if isinstance(mask, vector.ConstantMask):
        return set(mask.sizes[len(dims) :]) == {1} and q.replace(
            op, vector.ConstantMask(mask.sizes[: len(dims)], type), rewriter
        )
    are_ones = set(map(constant_integer, mask.sizes[len(dims) :])) == {1}
    return are_ones and q.replace(op, vector.CreateMask(mask.sizes[: len(dims)], type), rewriter)


@canonical(vector.ShapeCast)
def cast_of_broadcast(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """shape_cast(broadcast(x))  ->  broadcast(x),  or shape_cast(x) where nothing is repeated"""
    if (inner := op.source.defined_by(vector.Broadcast)) is None:
        return False
    source, type = inner.source, vector_type(op.result)
    shape = tuple(dropwhile(lambda size: size == 1, q.shape_of(source)))
    if (
        source.type is not source.type.scalar
        and vector_type(source).element_count == type.element_count
        and vector_type(source).is_scalable == type.is_scalable
    ):
        return q.replace(op, vector.ShapeCast(source, type), rewriter)
    # The repeated part must be the same before and after.
    is_periodic = all(
        q.shape_of(each)[len(q.shape_of(each)) - len(shape) :] == shape for each in (op.source, op.result)
    )
    return is_periodic and q.can_broadcast(source.type, type) and q.replace_by_broadcast(op, source, rewriter)


@folds(vector.BitCast)
def bitcast(op: vector.BitCast, constants: Constants) -> Folded:
    """bitcast(bitcast(v))  ->  bitcast(v);  a splat of narrow numbers is one of wide numbers"""
    type = vector_type(op.result)
    if op.source.type is type:
        return op.source
    if inner := op.source.defined_by(vector.BitCast):
        if inner.source.type is type:
            return inner.source
        op.source = inner.source
        return IN_PLACE
    narrow, wide, whole = op.source.type.scalar, type.element, q.dense(constants[0])
    are_integers = isinstance(narrow, IntegerType) and isinstance(wide, IntegerType)
    if not (whole and whole.is_splat and (are_integers or (narrow, wide) == (F16, F32))):
        return None
    width, total = arith.element_bits(narrow), arith.element_bits(wide)
    if total <= width or total % width:
        return None
    bits = whole.stored_numbers[0] % (1 << width)
    return DenseElementsAttr.of_numbers(type, [sum(bits << shift for shift in range(0, total, width))])


@folds(vector.Transpose)
def transpose(op: vector.Transpose, constants: Constants) -> Folded:
    """One that changes neither the type nor the order is none."""
    return q.uniform_as(constants[0], op.result.type) or (
        op.source if op.source.type is op.result.type and _keeps_order(op) else None
    )


@canonical(vector.Transpose)
def transposed_source(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """It joins the mask, cast, transposition or list of elements that made its operand."""
    maker, order, type = op.source.op, op.permutation, vector_type(op.result)
    if isinstance(maker, vector.CreateMask):
        return q.replace(op, vector.CreateMask([maker.sizes[dim] for dim in order], type), rewriter)
    if isinstance(maker, vector.ConstantMask) and order:
        return q.replace(op, vector.ConstantMask(tuple([maker.sizes[dim] for dim in order]), type), rewriter)
    if isinstance(maker, vector.ShapeCast) and _keeps_order(op):
        return q.replace(op, vector.ShapeCast(maker.source, type), rewriter)
    if isinstance(maker, vector.Transpose):
        return q.replace(
            op, vector.Transpose(maker.source, type, tuple([maker.permutation[dim] for dim in order])), rewriter
        )
    if not isinstance(maker, vector.FromElements):
        return False
    sources = (
        [position[order.index(dim)] for dim in range(len(order))] for position in product(*map(range, type.shape))
    )
    elements = [maker.elements[q.linearized(position, q.shape_of(op.source))] for position in sources]
    return q.replace(op, vector.FromElements(elements, type), rewriter)


@canonical(vector.Transpose)
def transposed_broadcast(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(broadcast(x))  ->  broadcast(x),  where it only exchanges neighbouring dimensions that repeat"""
    if (inner := op.source.defined_by(vector.Broadcast)) is None:
        return False
    own = dimensions(inner.source.type)
    padded = [UNIT_DIM] * (len(op.permutation) - len(own)) + list(own)
    for are_repeated, group in groupby(range(len(padded)), lambda dim: padded[dim] == UNIT_DIM):
        dims = list(group)
        moved = [op.permutation[dim] for dim in dims]
        if (sorted(moved) if are_repeated else moved) != dims:
            return False
    return q.replace_by_broadcast(op, inner.source, rewriter)


@folds(vector.Shuffle)
def shuffle(op: vector.Shuffle, constants: Constants) -> Folded:
    """All of one operand in order is that operand; constants make a constant."""
    if not q.shape_of(op.v1):
        return None
    first, second = q.shape_of(op.v1)[0], q.shape_of(op.v2)[0]
    for operand, rows in ((op.v1, range(first)), (op.v2, range(first, first + second))):
        if len(op.mask) == len(rows) and op.mask == tuple(rows):
            return operand
    if set(constants) == {ub.POISON}:
        return ub.POISON
    known = [each for each in map(q.dense, constants) if each]
    if len(q.shape_of(op.v1)) != 1 or len(known) + constants.count(ub.POISON) < 2:
        return None
    if max(first, second) > MAX_FOLDED_ELEMENTS:
        return None
    # Any value may stand for poison.
    filler = known[0].stored_numbers[0]
    pool: list[int] = []
    for each, length in zip(map(q.dense, constants), (first, second), strict=True):
        pool += each.numbers if each else [filler] * length
    return DenseElementsAttr.of_numbers(vector_type(op.result), [pool[row] if row >= 0 else filler for row in op.mask])


@canonical(vector.Shuffle)
def simple_shuffle(op: vector.Shuffle, rewriter: Rewriter) -> bool:
    """Of one splat, a splat; of alternating elements, an interleave; of one vector without dimensions, a broadcast."""
    scalar, shape = q.splat_source(op.v1), q.shape_of(op.v1)
    if scalar and scalar is q.splat_source(op.v2):
        return q.replace_by_broadcast(op, scalar, rewriter)
    length = shape[0] if shape else 1
    takes_all = len(shape) < 2 and op.v1.type is op.v2.type and len(op.mask) == 2 * length
    if takes_all and op.mask == tuple([row + half for row in range(length) for half in (0, length)]):
        return q.replace(op, vector.Interleave(op.v1, op.v2), rewriter)
    return not shape and len(op.mask) == 1 and q.replace_by_broadcast(op, op.v2 if op.mask[0] else op.v1, rewriter)
