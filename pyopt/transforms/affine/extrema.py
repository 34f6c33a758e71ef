"""`--affine-simplify-min-max`: an `affine.min` or `affine.max` loses the results that never decide it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from pyopt.analysis.presburger.rows import UndecidedError, shifted
from pyopt.analysis.value_bounds import Facts
from pyopt.dialects import affine
from pyopt.dialects.affine.compose import InputList, canonicalize_inputs, compose
from pyopt.dialects.affine.indexing import Extremum
from pyopt.ir.affine.expr import AffineExpr
from pyopt.ir.affine.simplify import ONE
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.rewrite.rewriter import Rewriter

patterns = PatternSet()


@declare_pass("affine-simplify-min-max", title="SimplifyAffineMinMaxPass")
def simplify_extrema(root: Op) -> None:
    """Simplify affine.min, affine.max and affine.apply by the bounds of their operands."""
    apply_greedily(root, PatternSet(canonical_patterns_of(affine.Max, affine.Min), patterns))


@patterns(Extremum)
def needless_results(op: Extremum, rewriter: Rewriter) -> bool:
    """min(a, b)  ->  min(a),  where a <= b"""
    kept = _deciding_results(op, Facts())
    if len(kept) == len(op.map.results):
        return False
    with rewriter.modifying(op):
        op.map = op.map.replace(results=tuple(kept))
    return True


def patterns_within(ranges: Mapping[Value, range]) -> PatternSet:
    """They decide the minima and maxima that have one answer while these values stay in their ranges."""
    within = PatternSet()

    @within(Extremum)
    def decide(op: Extremum, rewriter: Rewriter) -> bool:
        facts = Facts()
        for value, bounds in ranges.items():
            facts.at_most(facts.of(bounds.start), {value: 1})
            facts.at_most({value: 1}, facts.of(bounds.stop - 1))
        if len(kept := _deciding_results(op, facts)) != 1:
            return False
        rewriter.replace_with(op, affine.Apply(*canonicalize_inputs(op.map.replace(results=tuple(kept)), op.inputs)))
        return True

    return within


def _deciding_results(op: Extremum, facts: Facts) -> Sequence[AffineExpr]:
    try:
        rows = dict(zip(op.map.results, facts.of_map(op.map, op.inputs), strict=True))
    except UndecidedError:
        return op.map.results

    def decides_over(first: AffineExpr, second: AffineExpr) -> bool:
        low, high = (first, second) if isinstance(op, affine.Min) else (second, first)
        return facts.proves_at_most(rows[low], rows[high])

    kept = list(rows)
    for result in rows:
        if any(other is not result and decides_over(other, result) for other in kept):
            kept.remove(result)
    return kept


@patterns(affine.Apply)
def quotient_of_minimum(op: affine.Apply, rewriter: Rewriter) -> bool:
    """min(a, b) ceildiv b  ->  1,  where a and b are positive"""
    map, values = compose(op.map, op.inputs)
    inputs = InputList.of(map, values)
    places = {value: input for input, value in inputs.items()}
    ones: dict[AffineExpr, AffineExpr] = {}
    for value, input in places.items():
        if (least := value.defined_by(affine.Min)) and _is_positive(least):
            own: dict[AffineExpr, AffineExpr | None] = {
                each: places.get(operand) for each, operand in InputList.of(least.map, least.inputs).items()
            }
            for result in least.map.results:
                if all(own.get(part, part) for part in result.walk()):
                    limit = result.rewrite(own.get)
                    ones |= {input.ceildiv(limit): ONE, (input + limit - 1) // limit: ONE}
    map, values = compose(*inputs.bind(map, [map.results[0].rewrite(ones.get)]))
    if (map, tuple(values)) == (op.map, op.inputs):
        return False
    with rewriter.modifying(op):
        op.map, op.inputs = map, values
    return True


def _is_positive(least: affine.Min) -> bool:
    facts = Facts()
    with suppress(UndecidedError):
        return all(facts.proves_at_most({}, shifted(row, -1)) for row in facts.of_map(least.map, least.inputs))
    return False
