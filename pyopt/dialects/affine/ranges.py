"""Simplifies maps by what is known of the induction variables among their inputs."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects.affine.compose import InputList
from pyopt.dialects.affine.control import For
from pyopt.ir.affine.expr import (
    AffineAdd,
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineDivision,
    AffineExpr,
    AffineFloorDiv,
    AffineMod,
    AffineSymbol,
)
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import ZERO, Interval, interval_of
from pyopt.ir.core import Value


def _negated(interval: Interval) -> Interval:
    low, high = interval
    return None if high is None else -high, None if low is None else -low


class Ranges:
    """What is known of expressions over the inputs of one map."""

    def __init__(self, map: AffineMap, inputs: Sequence[Value]) -> None:
        self._map = map
        self._inputs = InputList.of(map, inputs)

    def _loop_of(self, expr: AffineExpr) -> For | None:
        value = self._inputs[expr] if isinstance(expr, AffineDim | AffineSymbol) else None
        owner = value and value.block and value.block.parent
        return owner if isinstance(owner, For) and value is owner.induction_variable else None

    def _interval_of_input(self, input: AffineExpr) -> Interval:
        if (loop := self._loop_of(input)) is None:
            return None, None
        lower, upper = loop.lower_map.single_constant, loop.upper_map.single_constant
        if upper is None:
            return lower, None
        if lower is None:
            return None, upper - 1
        # Any answer is right for a loop that never runs; this one is MLIR's.
        span = upper - 1 - lower
        return lower, lower + abs(span) // loop.step * loop.step * (1 if span > 0 else -1)

    def interval(self, expr: AffineExpr) -> Interval:
        return interval_of(expr, self._interval_of_input)

    def _divisor_of(self, expr: AffineExpr) -> int:
        loop = self._loop_of(expr)
        if loop is None:
            return expr.known_divisor
        return math.gcd(loop.step, *[result.known_divisor for result in loop.lower_map.results])

    def _is_digit_below(self, expr: AffineExpr, limit: int) -> bool:
        if expr.constant is not None:
            return 0 <= expr.constant < limit
        loop = self._loop_of(expr)
        lower, upper = (loop.lower_map.single_constant, loop.upper_map.single_constant) if loop else (None, None)
        return lower is not None and upper is not None and lower >= 0 and upper <= limit

    def without_needless_divisions(self) -> AffineMap:
        return self._map.replace(results=tuple(map(self._simplified, self._map.results)))

    def _simplified(self, expr: AffineExpr) -> AffineExpr:
        if isinstance(expr, AffineBinary):
            expr = expr.build(self._simplified(expr.lhs), self._simplified(expr.rhs))
        if not isinstance(expr, AffineDivision | AffineMod) or (divisor := expr.rhs.constant or 0) <= 0:
            return expr
        dividend, is_mod, is_floor = expr.lhs, isinstance(expr, AffineMod), isinstance(expr, AffineFloorDiv)
        low, high = self.interval(dividend if is_mod else expr)
        if low is not None and high is not None:
            if is_mod and low >= 0 and max(low, high) < divisor:
                return dividend
            if not is_mod and low == high:
                return AffineConstant(low)
        if isinstance(dividend, AffineAdd):
            # With m a multiple of k and 0 <= r < k, the quotient of m + r depends on m, and the remainder on r.
            for multiple, rest in ((dividend.lhs, dividend.rhs), (dividend.rhs, dividend.lhs)):
                if self._is_digit_below(rest, unit := self._divisor_of(multiple)):
                    if is_floor and divisor % unit == 0:
                        return multiple // divisor
                    return rest % divisor if is_mod and unit % divisor == 0 else expr
        return ZERO if is_mod and self._divisor_of(dividend) % divisor == 0 else expr

    def without_needless_results(self, *, greatest: bool) -> AffineMap:
        """Of a map whose greatest, or least, result counts: drop those results that never decide it."""
        exprs = self._map.results
        intervals = [self.interval(expr) if greatest else _negated(self.interval(expr)) for expr in exprs]
        kept = list(range(len(exprs)))
        # From the last, so that of two equal results the first stays.
        for index in reversed(range(len(exprs))):
            high, others = intervals[index][1], [intervals[other][0] for other in kept if other != index]
            if high is not None and any(low is not None and low >= high for low in others):
                kept.remove(index)

        def result(index: int) -> AffineExpr:
            low, high = intervals[index]
            return exprs[index] if low is None or low != high else AffineConstant(low if greatest else -low)

        return self._map.replace(results=tuple(map(result, kept)))
