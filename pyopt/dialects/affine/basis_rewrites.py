"""The folds and canonical forms of `affine.linearize_index` and `affine.delinearize_index`."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

from pyopt.dialects.affine.indexing import Apply, DelinearizeIndex, LinearizeIndex, WithBasis
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer, static_part
from pyopt.ir.affine.expr import AffineExpr, AffineSymbol
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import ONE
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import OpResult, Value
from pyopt.ir.dominance import Dominance
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import INDEX
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter

Sizes = Sequence[Mixed | None]


def _fold_constant_sizes(op: WithBasis) -> bool:
    basis = [number if (number := known_integer(size) or 0) > 0 else size for size in op.basis]
    if basis == op.basis:
        return False
    op.dynamic_basis, op.static_basis = dynamic_part(basis), static_part(basis)
    return True


def _is_unit(size: Mixed | None) -> bool:
    return size is not None and known_integer(size) == 1


@folds(DelinearizeIndex)
def delinearize(op: DelinearizeIndex, constants: Constants) -> Folded:
    """An index is its only digit, and the digits of a constant are constants."""
    if _fold_constant_sizes(op):
        return IN_PLACE
    if len(op.digits) == 1:
        return op.linear_index
    if not isinstance(constants[0], IntegerAttr) or op.dynamic_basis:
        return None
    digits = [constants[0].signed]
    for size in reversed(static_part(op.inner_basis)):
        digits[:1] = divmod(digits[0], size)
    return [IntegerAttr(digit, INDEX) for digit in digits]


@folds(LinearizeIndex)
def linearize(op: LinearizeIndex, constants: Constants) -> Folded:
    """One digit is the index, and constant digits make a constant."""
    if _fold_constant_sizes(op):
        return IN_PLACE
    if len(op.digits) == 1:
        return op.digits[0]
    if op.dynamic_basis:
        return None
    total = 0
    for digit, size in zip(constants, (0, *static_part(op.inner_basis)), strict=True):
        if not isinstance(digit, IntegerAttr):
            return None
        total = total * size + digit.signed
    return IntegerAttr(total, INDEX)


def _leading_digits(
    op: DelinearizeIndex, taken: int, inner: LinearizeIndex, inner_taken: int, rewriter: Rewriter
) -> Sequence[Value]:
    """The digits of `op` that are left, when its last `taken` account for the last `inner_taken` of `inner`."""
    sizes, digits = op.padded_basis[:-taken], inner.digits[:-inner_taken]
    if not sizes:
        return []
    if digits:
        index = rewriter.emit(LinearizeIndex.build(digits, inner.padded_basis[:-inner_taken], disjoint=True))
    else:
        index = index_value(rewriter, 0)
    return rewriter.insert(DelinearizeIndex.build(index, sizes)).digits


@canonical(DelinearizeIndex)
def common_last_digits(op: DelinearizeIndex, rewriter: Rewriter) -> bool:
    """delinearize(linearize disjoint [..., x] by (..., n)) into (..., n)  ->  ..., x"""
    inner = op.linear_index.defined_by(LinearizeIndex)
    if inner is None or not inner.disjoint:
        return False
    common = len(list(takewhile(bool, map(operator.eq, reversed(op.basis), reversed(inner.basis)))))
    if not common:
        return False
    if common == len(op.basis) == len(inner.basis) and len(op.digits) == len(inner.digits):
        rewriter.replace(op, inner.digits)
    else:
        rewriter.replace(op, [*_leading_digits(op, common, inner, common, rewriter), *inner.digits[-common:]])
    return True


@canonical(DelinearizeIndex)
def unit_sizes(op: DelinearizeIndex, rewriter: Rewriter) -> bool:
    """A digit of size 1 is 0."""
    sizes = op.padded_basis
    others = [size for size in sizes if not _is_unit(size)]
    if len(others) == len(sizes):
        return False
    zero = index_value(rewriter, 0)
    digits = iter(rewriter.insert(DelinearizeIndex.build(op.linear_index, others)).digits if others else ())
    rewriter.replace(op, [zero if _is_unit(size) else next(digits) for size in sizes])
    return True


@canonical(DelinearizeIndex)
def split_last_digit(op: DelinearizeIndex, rewriter: Rewriter) -> bool:
    """delinearize(linearize disjoint [..., x] by (..., m * n)) into (..., m, n)  ->  ..., delinearize(x) into (m, n)"""
    inner = op.linear_index.defined_by(LinearizeIndex)
    if inner is None or not inner.disjoint or not inner.static_basis:
        return False
    products = list(accumulate(takewhile(DYNAMIC.__ne__, reversed(op.static_basis)), operator.mul))
    if inner.static_basis[-1] not in products or (count := products.index(inner.static_basis[-1]) + 1) < 2:
        return False
    leading = _leading_digits(op, count, inner, 1, rewriter)
    trailing = rewriter.insert(DelinearizeIndex.build(inner.digits[-1], op.basis[-count:]))
    rewriter.replace(op, [*leading, *trailing.digits])
    return True


class _Run(NamedTuple):
    """Digits of `producer`, from `first` on, that a linearization takes in order from its digit `start` on."""

    producer: DelinearizeIndex
    first: int
    start: int
    length: int


def _runs(op: LinearizeIndex) -> Iterator[_Run]:
    digits, sizes, start = op.digits, op.padded_basis, 0
    seen = set()
    while start < len(digits):
        digit, size, length = digits[start], sizes[start], 1
        if isinstance(digit, OpResult) and isinstance(producer := digit.op, DelinearizeIndex) and producer not in seen:
            first, own_sizes = digit.index, producer.padded_basis
            unbounded = first == 0 and (start == 0 or (op.disjoint and own_sizes[0] is None))
            available = not isinstance(size, Value) or Dominance().is_available(size, producer)
            if (own_sizes[first] == size or unbounded) and available:
                ours = zip(digits[start + 1 :], sizes[start + 1 :], strict=True)
                theirs = zip(producer.digits[first + 1 :], own_sizes[first + 1 :], strict=True)
                length += len(list(takewhile(bool, map(operator.eq, ours, theirs))))
            if length > 1:
                seen.add(producer)
                yield _Run(producer, first, start, length)
        start += length


def _product(sizes: Sizes, rewriter: Rewriter) -> Mixed | None:
    product: AffineExpr = ONE
    values: list[Value] = []
    for size in sizes:
        if size is None:
            return None
        if (number := known_integer(size)) is not None:
            product *= number
        elif isinstance(size, Value):
            product *= AffineSymbol(len(values))
            values.append(size)
    if product.constant is not None:
        return product.constant
    return rewriter.emit(Apply(AffineMap(0, len(values), (product,)), values))


@canonical(LinearizeIndex)
def rejoin_digits(op: LinearizeIndex, rewriter: Rewriter) -> bool:
    """Digits that are split and then joined by the same sizes need not be split."""
    runs = list(_runs(op))
    if not runs:
        return False
    digits, sizes, shift, replaced = list(op.digits), op.padded_basis, 0, []
    for producer, first, start, length in runs:
        span = slice(start - shift, start - shift + length)
        with rewriter.before(producer):
            size, joined = _product(sizes[span], rewriter), producer.linear_index
            if length < len(producer.digits):
                coarser = producer.padded_basis
                coarser[first : first + length] = [size]
                new: list[Value] = [*rewriter.insert(DelinearizeIndex.build(joined, coarser)).digits]
                joined = new[first]
                new[first : first + 1] = rewriter.insert(DelinearizeIndex.build(joined, sizes[span])).digits
                replaced.append((producer, new))
        digits[span], sizes[span], shift = [joined], [size], shift + length - 1
    rewriter.replace_with(op, LinearizeIndex.build(digits, sizes, op.disjoint))
    for producer, new in replaced:
        rewriter.replace(producer, new)
    return True


@canonical(LinearizeIndex)
def leading_zero(op: LinearizeIndex, rewriter: Rewriter) -> bool:
    """linearize [0, x, ...]  ->  linearize [x, ...]"""
    if len(op.digits) < 2 or constant_integer(op.digits[0]) != 0:
        return False
    rewriter.replace_with(op, LinearizeIndex.build(op.digits[1:], op.inner_basis, op.disjoint))
    return True


@canonical(LinearizeIndex)
def zero_digits_of_unit_size(op: LinearizeIndex, rewriter: Rewriter) -> bool:
    """A digit of size 1 that is 0, as it must be under `disjoint`, adds nothing."""
    kept = [
        (digit, size)
        for digit, size in zip(op.digits, op.padded_basis, strict=True)
        if not (_is_unit(size) and (op.disjoint or constant_integer(digit) == 0))
    ]
    if len(kept) == len(op.digits):
        return False
    if kept:
        digits, sizes = zip(*kept, strict=True)
        rewriter.replace_with(op, LinearizeIndex.build(digits, sizes, op.disjoint))
    else:
        rewriter.replace(op, index_value(rewriter, 0))
    return True
