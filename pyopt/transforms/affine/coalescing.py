"""`--affine-loop-coalescing`: a perfect nest of affine or scf loops becomes one loop over all its iterations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from pyopt.analysis.value_bounds import is_nonnegative
from pyopt.dialects import affine, arith, scf
from pyopt.dialects.affine.compose import folded_apply
from pyopt.dialects.affine.validity import Scope
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.structured_control import CountedLoop
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.slices import fold_constants
from pyopt.ir.affine.expr import AffineDim, AffineExpr, AffineSymbol
from pyopt.ir.affine.map import AffineMap, affine_symbols
from pyopt.ir.affine.simplify import ZERO
from pyopt.ir.core import Op, Value
from pyopt.ir.types import INDEX
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.region_branches import replace_with_region
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine.loops import replace_uses_except

_D0, (_S0, _S1, _S2) = AffineDim(0), affine_symbols(3)
_AT_LEAST_ZERO = AffineMap(0, 1, (AffineSymbol(0), ZERO))


@declare_pass("affine-loop-coalescing", title="LoopCoalescing", anchor="func.func")
def coalesce_loops(root: Op) -> None:
    """Turn nested loops with independent bounds into one loop."""
    for loop in root.walk():
        if isinstance(loop, affine.For | scf.For) and loop.block:
            coalesce_nest(loop)


def coalesce_nest(outermost: affine.For | scf.For) -> bool:
    """Each band of the perfect nest whose bounds are all known before it starts, the innermost band first.

    Tells whether there was any.
    """
    nest: list[CountedLoop] = [outermost]
    while type(inner := (body := nest[-1].regions[0].entry).first) is type(outermost) and inner.next is body.last:
        assert isinstance(inner, CountedLoop)
        nest.append(inner)
    inner_loops = nest[1:]
    while len(nest) > 1:
        start = next(start for start in range(len(nest)) if _is_band(nest[start:]))
        nest, band = nest[:start], nest[start:]
        if len(band) > 1 and isinstance(outermost, affine.For):
            _coalesce_affine([loop for loop in band if isinstance(loop, affine.For)])
        elif len(band) > 1:
            _coalesce_scf([loop for loop in band if isinstance(loop, scf.For)])
    return any(loop.block is None for loop in inner_loops)


def _is_band(loops: Sequence[CountedLoop]) -> bool:
    def passes_through(outer: CountedLoop, inner: CountedLoop) -> bool:
        is_chained = (*outer.iter_args, *outer.yielded) == (*inner.initial_values, *inner.results)
        return is_chained and all(each.has_one_use for each in outer.iter_args)

    bounds = [value for loop in loops for value in loop.operands[: len(loop.operands) - len(loop.results)]]
    return all(map(loops[0].is_defined_outside, bounds)) and all(passes_through(*pair) for pair in pairwise(loops))


def _clamped(r: Rewriter, counts: Sequence[Value]) -> list[Value]:
    """Two negative counts would have a positive product, so all doubtful ones but the first are raised to zero."""
    doubtful = [position for position, count in enumerate(counts) if not is_nonnegative(count)]

    def at_least_zero(count: Value) -> Value:
        if count.type is INDEX:
            return r.emit(affine.Max(_AT_LEAST_ZERO, [count]))
        return r.emit(arith.MaxSI(count, r.emit(arith.Constant.of(0, count.type))))

    return [at_least_zero(count) if position in doubtful[1:] else count for position, count in enumerate(counts)]


def _collapse(loops: Sequence[CountedLoop], variables: Sequence[Value]) -> None:
    for loop, variable in reversed(list(zip(loops, variables, strict=True))[1:]):
        replace_with_region(loop, loop.regions[0], Rewriter(), (variable, *loop.initial_values))


def _coalesce_affine(loops: Sequence[affine.For]) -> None:
    outermost, scope = loops[0], Scope(loops[0])
    if any(loop.step != 1 or loop.lower_map.single_constant != 0 for loop in loops):
        return
    if not all(scope.is_symbol(value) for loop in loops for value in loop.upper_inputs):
        return
    r = Rewriter.preceding(outermost)

    def apply(expr: AffineExpr, dim: Value, symbol: Value) -> Value:
        return r.emit(affine.Apply(AffineMap(1, 1, (expr,)), [dim, symbol]))

    counts: list[Value] = []
    total = None
    for loop in loops:
        count = r.emit((affine.Apply if len(loop.upper_map.results) == 1 else affine.Min)(*loop.upper_bound))
        counts.append(_clamped(r, [*counts, count])[-1])
        total = apply(_D0 * _S0, total, counts[-1]) if total else count
    assert total
    outermost.upper_bound = affine.Bound.of(total)
    uses = list(outermost.induction_variable.uses)
    r.at_start(outermost.body.entry)
    rest: Value = outermost.induction_variable
    digits = []
    for count in reversed(counts[1:]):
        digits.append(apply(_D0 % _S0, rest, count))
        rest = apply(_D0 // _S0, rest, count)
    for user, position in uses:
        user.set_operand(position, rest)
    _collapse(loops, [rest, *reversed(digits)])


def _coalesce_scf(loops: Sequence[scf.For]) -> None:
    outermost, type = loops[0], loops[0].induction_variable.type
    if any(loop.unsigned or loop.induction_variable.type is not type for loop in loops):
        return
    r, inside = Rewriter.preceding(outermost), Rewriter(outermost.loc)
    for loop in loops:
        inside.at_start(loops[-1].body.entry)
        (_normalize_indices if type is INDEX else _normalize_integers)(loop, r, inside)
    counts = _clamped(r, [loop.upper_bound for loop in loops])
    uses, linear = list(outermost.induction_variable.uses), outermost.induction_variable
    inside.at_start(loops[-1].body.entry)
    if type is INDEX:
        total: Mixed = 1
        for count in fold_constants(counts):
            total = folded_apply(r, _S0 * _S1, [total, count])
        outermost.upper_bound = index_value(r, total)
        # A basis may not hold a number below 1, and with such a count the body never runs.
        basis = [max(size, 1) if isinstance(size, int) else size for size in fold_constants(counts)]
        digits: Sequence[Value] = inside.insert(affine.DelinearizeIndex.build(linear, basis)).digits
    else:
        factors = [count for count in counts if constant_integer(count) != 1] or [r.emit(arith.Constant.of(1, type))]
        outermost.upper_bound = reduce(lambda product, count: r.emit(arith.MulI(product, count)), factors)
        digits = _integer_digits(inside, linear, counts)
    for user, position in uses:
        user.set_operand(position, digits[0])
    _collapse(loops, digits)


def _normalize_indices(loop: scf.For, before: Rewriter, inside: Rewriter) -> None:
    lower, upper, step = fold_constants([loop.lower_bound, loop.upper_bound, loop.step])
    count = folded_apply(before, (_S1 - _S0).ceildiv(_S2), [lower, upper, step])
    loop.lower_bound, loop.upper_bound, loop.step = (index_value(before, each) for each in (0, count, 1))
    if (lower, step) != (0, 1):
        old = index_value(inside, folded_apply(inside, _D0 * _S1 + _S0, [loop.induction_variable, lower, step]))
        replace_uses_except(loop.induction_variable, old, old.op)


def _normalize_integers(loop: scf.For, before: Rewriter, inside: Rewriter) -> None:
    lower, step, variable = loop.lower_bound, loop.step, loop.induction_variable
    is_shifted, is_scaled = constant_integer(lower) != 0, constant_integer(step) != 1
    if not (is_shifted or is_scaled):
        return
    span = before.fold(arith.SubI(loop.upper_bound, lower)) if is_shifted else loop.upper_bound
    count = before.fold(arith.CeilDivSI(span, step)) if is_scaled else span
    loop.lower_bound = before.emit(arith.Constant.of(0, variable.type))
    loop.upper_bound, loop.step = count, before.emit(arith.Constant.of(1, variable.type))
    scaled = inside.emit(arith.MulI(variable, step)) if is_scaled else variable
    old = inside.emit(arith.AddI(scaled, lower)) if is_shifted else scaled
    replace_uses_except(variable, old, scaled.op, old.op)


def _integer_digits(r: Rewriter, rest: Value, counts: Sequence[Value]) -> list[Value]:
    digits = []
    for count in reversed(counts[1:]):
        if constant_integer(count) == 1:
            digits.append(r.emit(arith.Constant.of(0, count.type)))
        else:
            digits.append(r.emit(arith.RemSI(rest, count)))
            rest = r.emit(arith.DivSI(rest, count))
    return [rest, *reversed(digits)]
