"""Simplifies, evaluates and bounds affine expressions, by flattening them into sums of terms."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence

from pyopt.ir.affine.expr import (
    AffineAdd,
    AffineBinary,
    AffineCeilDiv,
    AffineConstant,
    AffineDim,
    AffineDivision,
    AffineExpr,
    AffineFloorDiv,
    AffineMod,
    AffineMul,
    AffineSymbol,
)
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import to_signed
from pyopt.support.interning import remembered

ZERO, ONE = AffineConstant(0), AffineConstant(1)
#: The coefficient of each term of a sum. The term `ONE` carries the constant.
Sum = dict[AffineExpr, int]
#: The least and the greatest value, where they are known.
Interval = tuple[int | None, int | None]

_OPERATORS: dict[type[AffineBinary], Callable[[int, int], int]] = {
    AffineAdd: operator.add,
    AffineMul: operator.mul,
    AffineMod: operator.mod,
    AffineFloorDiv: operator.floordiv,
    AffineCeilDiv: lambda dividend, divisor: -(-dividend // divisor),
}


class _NotFlatError(Exception):
    """The expression divides by a number that is not positive, or a coefficient overflows."""


class _Flattener:
    """Whatever is not linear becomes a term of its own, a *local*. Locals are kept in the order of discovery."""

    def __init__(self) -> None:
        self.locals: dict[AffineExpr, None] = {}

    def flatten(self, expr: AffineExpr) -> Sum:
        if not isinstance(expr, AffineBinary):
            return {expr: 1} if expr.constant is None else _sum_of({ONE: expr.constant})
        lhs, rhs = self.flatten(expr.lhs), self.flatten(expr.rhs)
        if isinstance(expr, AffineAdd):
            return _sum_of(lhs, rhs)
        if (number := expr.rhs.constant) is None:
            return self._local(expr.build(self.rebuild(lhs), self.rebuild(rhs)))
        if isinstance(expr, AffineMul):
            return _sum_of({term: factor * number for term, factor in lhs.items()})
        if number <= 0:
            raise _NotFlatError
        common = math.gcd(number, *lhs.values())
        reduced = {term: factor // common for term, factor in lhs.items()}
        if common == number:
            return {} if isinstance(expr, AffineMod) else reduced
        dividend, divisor = self.rebuild(reduced), AffineConstant(number // common)
        if isinstance(expr, AffineMod):
            return _sum_of(lhs, self._local(dividend // divisor, -number))
        return self._local(expr.build(dividend, divisor))

    def _local(self, expr: AffineExpr, factor: int = 1) -> Sum:
        if not isinstance(expr, AffineBinary):
            return self.flatten(expr * factor)
        self.locals[expr] = None
        return {expr: factor}

    def ordered_terms(self, flat: Sum) -> list[AffineExpr]:
        """Dimensions, symbols, locals and the constant."""
        inputs = [term for term in flat if isinstance(term, AffineDim | AffineSymbol)]
        inputs.sort(key=lambda term: (term.is_symbolic, term.position))
        return [*inputs, *[term for term in (*self.locals, ONE) if term in flat]]

    def rebuild(self, flat: Sum) -> AffineExpr:
        return _add_up(flat, self.ordered_terms(flat))


def _sum_of(*parts: Sum) -> Sum:
    total: Sum = {}
    for part in parts:
        for term, factor in part.items():
            total[term] = total.get(term, 0) + factor
    if any(factor != to_signed(factor, 64) for factor in total.values()):
        raise _NotFlatError
    return {term: factor for term, factor in total.items() if factor}


def _add_up(flat: Sum, terms: Sequence[AffineExpr]) -> AffineExpr:
    total: AffineExpr = ZERO
    for term in terms:
        total += term * flat[term]
    return total


def linear_form(expr: AffineExpr) -> Sum | None:
    """The expression as a sum of dimensions, symbols and a constant, if it is no more than that."""
    flattener = _Flattener()
    try:
        flat = flattener.flatten(expr)
    except _NotFlatError:
        return None
    return None if flattener.locals else flat


@remembered
def simplify(expr: AffineExpr) -> AffineExpr:
    """An equal expression with its terms collected, in a standard order."""
    if not expr.is_pure_affine:
        expr = _cancel_symbols(expr)
    flattener = _Flattener()
    try:
        flat = flattener.flatten(expr)
    except _NotFlatError:
        return expr
    rebuilt = flattener.rebuild(flat)
    if expr.is_pure_affine or rebuilt is expr:
        return rebuilt
    return _add_up(flat, _semi_affine_order(flattener.ordered_terms(flat)))


def simplify_map(map: AffineMap) -> AffineMap:
    return AffineMap(map.dim_count, map.symbol_count, tuple([simplify(result) for result in map.results]))


def _semi_affine_order(terms: Sequence[AffineExpr]) -> list[AffineExpr]:
    """Terms of one or two inputs go by the position of their first input. Other terms follow them."""
    keys: dict[AffineExpr, tuple[int, int, int]] = {}
    for found, term in enumerate(terms):
        first, second = (term.lhs, term.rhs) if isinstance(term, AffineBinary) else (term, None)
        if isinstance(second, AffineBinary):
            continue
        if isinstance(first, AffineSymbol):
            keys[term] = first.position, 3, found
        elif isinstance(first, AffineDim) and isinstance(second, AffineDim | AffineSymbol):
            keys[term] = first.position, 2, second.position
        elif isinstance(first, AffineDim):
            keys[term] = first.position, int(second is not None), -found
    return [*sorted(keys, key=keys.__getitem__), *[term for term in terms if term not in keys]]


def _cancel_symbols(expr: AffineExpr) -> AffineExpr:
    """(a * s) floordiv s  ->  a,  (a * s) mod s  ->  0,  (a - a mod b) mod b  ->  0"""
    if not isinstance(expr, AffineBinary):
        return expr
    lhs, rhs = _cancel_symbols(expr.lhs), _cancel_symbols(expr.rhs)
    if isinstance(expr, AffineMod) and (_subtracts_remainder(lhs, rhs) or _divided(lhs, rhs)):
        return ZERO
    if isinstance(expr, AffineDivision) and (quotient := _divided(lhs, rhs, type(expr))):
        return quotient
    return expr.build(lhs, rhs)


def _divided(expr: AffineExpr, symbol: AffineExpr, rounding: type[AffineDivision] | None = None) -> AffineExpr | None:
    """The quotient, if `symbol` is a factor of `expr` or of the dividend of one division that rounds alike."""
    if not isinstance(symbol, AffineSymbol):
        return None
    if not isinstance(expr, AffineBinary):
        return ZERO if expr is ZERO else ONE if expr is symbol else None
    if isinstance(expr, AffineDivision):
        dividend = _divided(expr.lhs, symbol, rounding) if type(expr) is rounding else None
        return dividend and expr.build(dividend, expr.rhs)
    lhs, rhs = _divided(expr.lhs, symbol), _divided(expr.rhs, symbol)
    if isinstance(expr, AffineMul):
        return lhs * expr.rhs if lhs else rhs and expr.lhs * rhs
    if isinstance(expr, AffineAdd) and rounding and (lhs or rhs):
        lhs, rhs = lhs or _divided(expr.lhs, symbol, rounding), rhs or _divided(expr.rhs, symbol, rounding)
    return lhs and rhs and expr.build(lhs, rhs)


def summands(expr: AffineExpr) -> list[AffineExpr]:
    found, pending = [], [expr]
    while pending:
        if isinstance(term := pending.pop(), AffineAdd):
            pending += term.rhs, term.lhs
        else:
            found.append(term)
    return found


def _subtracts_remainder(expr: AffineExpr, modulus: AffineExpr) -> bool:
    terms = summands(expr)
    for index, term in enumerate(terms):
        remainder = term.lhs if isinstance(term, AffineMul) and term.rhs.constant == -1 else None
        if isinstance(remainder, AffineMod) and remainder.rhs is modulus:
            others = sum([*terms[:index], *terms[index + 1 :]], start=ZERO + 0)
            if simplify(others - remainder.lhs) is ZERO:
                return True
    return False


def evaluate(expr: AffineExpr, dims: Sequence[int | None], symbols: Sequence[int | None]) -> int | None:
    """Its value in 64 bits, if the inputs that it uses are known. An undefined division raises `ZeroDivisionError`."""
    if isinstance(expr, AffineDim | AffineSymbol):
        return (symbols if expr.is_symbolic else dims)[expr.position]
    if not isinstance(expr, AffineBinary):
        return expr.constant
    lhs, rhs = evaluate(expr.lhs, dims, symbols), evaluate(expr.rhs, dims, symbols)
    if lhs is None or rhs is None:
        return None
    if isinstance(expr, AffineMod) and rhs < 1:
        raise ZeroDivisionError
    return to_signed(_OPERATORS[type(expr)](lhs, rhs), 64)


def interval_of(expr: AffineExpr, interval_of_input: Callable[[AffineDim | AffineSymbol], Interval]) -> Interval:
    if isinstance(expr, AffineDivision | AffineMod):
        if (divisor := expr.rhs.constant or 0) < 1:
            return None, None
        low, high = interval_of(expr.lhs, interval_of_input)
        if isinstance(expr, AffineMod) and (low is None or high is None or low // divisor != high // divisor):
            return 0, divisor - 1
        apply = _OPERATORS[type(expr)]
        return None if low is None else apply(low, divisor), None if high is None else apply(high, divisor)
    if (flat := linear_form(expr)) is None:
        return None, None
    low = high = 0
    for term, factor in flat.items():
        ends = interval_of_input(term) if isinstance(term, AffineDim | AffineSymbol) else (1, 1)
        least, most = ends if factor > 0 else ends[::-1]
        low = None if low is None or least is None else low + factor * least
        high = None if high is None or most is None else high + factor * most
    return low, high


@remembered
def node_count(expr: AffineExpr) -> int:
    """Its size as written out, which may be exponential in the memory that it takes."""
    return 1 + node_count(expr.lhs) + node_count(expr.rhs) if isinstance(expr, AffineBinary) else 1
