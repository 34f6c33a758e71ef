"""The range of an affine expression, given those of its inputs."""

from __future__ import annotations

from pyopt.dialects.affine.indexing import Apply
from pyopt.interfaces.int_ranges import range_of
from pyopt.ir.affine.expr import AffineDim, AffineSymbol
from pyopt.ir.affine.simplify import Interval, interval_of
from pyopt.support.int_ranges import IntRange, limits

_LEAST, _GREATEST = limits(64, True)


@range_of(Apply)
def of_apply(op: Apply, *inputs: IntRange) -> IntRange:
    """Affine arithmetic does not overflow."""

    def of_input(input: AffineDim | AffineSymbol) -> Interval:
        return inputs[input.position + op.map.dim_count * isinstance(input, AffineSymbol)].signed

    low, high = interval_of(op.map.results[0], of_input)
    low, high = _LEAST if low is None else max(low, _LEAST), _GREATEST if high is None else min(high, _GREATEST)
    return IntRange.between(64, low, high, True)
