"""`--scf-for-loop-peeling`: gives the last, partial step of a loop, or its first, a loop of its own."""

from __future__ import annotations

from pyopt.dialects import affine, arith, scf
from pyopt.dialects.affine.compose import compose
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.shape_queries import DimLike
from pyopt.ir.affine.map import AffineMap, affine_symbols
from pyopt.ir.attributes import UNIT
from pyopt.ir.core import Op, Value
from pyopt.ir.types import INDEX
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.scf.extrema import Facts

# Attributes, since the copies of inner loops must have them too.
_PEELED, _PARTIAL = "pyopt.peeled", "pyopt.partial"
_LOWER, _UPPER, _STEP = affine_symbols(3)
_LEFT_OVER = (_UPPER - _LOWER) % _STEP


@declare_pass("scf-for-loop-peeling", title="SCFForLoopPeeling")
def peel_loops(
    root: Op,
    *,
    peel_front: bool = option(False, "Peel the first iteration instead"),
    skip_partial: bool = option(True, "Leave the loops inside the last iteration of a peeled loop"),
) -> None:
    """Split loops, so that all steps of the main one are whole."""
    patterns = PatternSet()

    @patterns(scf.For)
    def peel(loop: scf.For, b: Rewriter) -> bool:
        if _PEELED in loop.attributes or not can_peel(loop):
            return False
        if not peel_front and skip_partial and any(_PARTIAL in each.attributes for each in loop.ancestors()):
            return False
        peeled = peel_first(loop, b) if peel_front else peel_last(loop, b)
        if peeled:
            peeled.with_attributes({_PEELED: UNIT, _PARTIAL: UNIT})
            loop.set_attribute(_PEELED, UNIT)
        return peeled is not None

    apply_greedily(root, patterns)
    for loop in root.find_all(scf.For):
        loop.set_attribute(_PEELED, None)
        loop.set_attribute(_PARTIAL, None)


def can_peel(loop: scf.For) -> bool:
    return loop.step.type is INDEX and not loop.unsigned


def _constant_span(loop: scf.For) -> int | None:
    lower, upper = constant_integer(loop.lower_bound), constant_integer(loop.upper_bound)
    return None if lower is None or upper is None else upper - lower


def is_in_order(loop: scf.For) -> bool:
    """Whether its lower bound is known not to pass the upper."""
    is_over_size = constant_integer(loop.lower_bound) == 0 and isinstance(loop.upper_bound.op, DimLike)
    return is_over_size or (_constant_span(loop) or -1) > 0


def peel_last(loop: scf.For, b: Rewriter) -> scf.For | None:
    """Gives the new loop, after `loop`; None if all steps are known to be whole."""
    bounds = lower, upper, step = loop.lower_bound, loop.upper_bound, loop.step
    size, span = constant_integer(step), _constant_span(loop)
    if (size is not None and size <= 1) or (span is not None and span <= 0):
        return None
    if compose(AffineMap(0, 3, (_LEFT_OVER,)), bounds)[0].single_constant == 0:
        return None
    b.before(loop)
    split = b.fold(affine.Apply(AffineMap(0, 3, (_UPPER - _LEFT_OVER,)), bounds))
    start = split if is_in_order(loop) else b.emit(arith.MaxSI(split, lower))
    last = append_copy(loop, b, start)
    with b.modifying(loop):
        loop.upper_bound = split
    _decide_extrema(loop, upper, b, is_whole=True)
    _decide_extrema(last, upper, b, is_whole=False)
    return last


def append_copy(loop: scf.For, b: Rewriter, start: Value) -> scf.For:
    """A copy after `loop`, which goes on from its results and from `start`."""
    b.after(loop)
    copy = b.clone(loop)
    for old, new in zip(loop.results, copy.results, strict=True):
        b.replace_uses(old, new)
    copy.lower_bound, copy.inits = start, loop.results
    return copy


def _decide_extrema(loop: scf.For, upper: Value, b: Rewriter, *, is_whole: bool) -> None:
    for op in loop.find_all(affine.Extremum):
        facts = Facts(op, [loop.induction_variable], [upper, loop.step])
        variable, last_whole = facts.expr(loop.induction_variable), facts.expr(upper) - facts.expr(loop.step)
        if is_whole:
            facts.highs[variable] = last_whole
        else:
            facts.lows[variable] = last_whole + 1
        facts.decide(b)


def peel_first(loop: scf.For, b: Rewriter) -> scf.For | None:
    """Gives the new loop, before `loop`; None if that is known to have no second iteration."""
    size, span = constant_integer(loop.step), _constant_span(loop)
    if size is not None and span is not None and span <= size:
        return None
    b.before(loop)
    start, step = affine_symbols(2)
    split = b.fold(affine.Apply(AffineMap(0, 2, (start + step,)), [loop.lower_bound, loop.step]))
    end = split if (span or 0) > 0 else b.emit(arith.MinSI(split, loop.upper_bound))
    first = b.clone(loop)
    first.upper_bound = end
    with b.modifying(loop):
        loop.lower_bound, loop.inits = split, first.results
    return first
