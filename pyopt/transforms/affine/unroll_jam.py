"""`--affine-loop-unroll-jam`: an outer loop is unrolled, and the copies of its inner loops are fused again."""

from __future__ import annotations

from functools import partial

from pyopt.analysis.presburger.rows import scaled, shifted
from pyopt.dialects import affine, arith
from pyopt.dialects.affine.analysis.dependences import Dependence, conflicts, may_be_satisfied, shared_touches
from pyopt.dialects.affine.analysis.loops import induction_variables, trip_count, trip_count_divisor, trip_counts
from pyopt.dialects.affine.analysis.touches import Memory
from pyopt.dialects.arith.combiners import neutral_of, starting_value
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.constants import constant_of
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine.loops import (
    inline_if_single,
    later_variable,
    replace_uses_except,
    split_off_rest,
    warn_of_hazard,
)
from pyopt.transforms.affine.reductions import Reduction, reductions_of
from pyopt.transforms.growth import CopyBudget
from pyopt.transforms.scf.repetition import jam_copies, runs_in


@declare_pass("affine-loop-unroll-jam", title="AffineLoopUnrollAndJam")
def unroll_and_jam_first_loop(
    root: Op, *, unroll_jam_factor: int = option(4, "Iterations in each new one", minimum=1)
) -> None:
    """Unroll and jam the affine loop with which a function starts."""
    budget = CopyBudget(root, "choose a smaller unroll-jam-factor")
    for function in root.find_all(FunctionLike):
        loop = None if function.is_external else function.function_body.entry.first
        if not (isinstance(loop, affine.For) and can_jam(loop, unroll_jam_factor)):
            continue
        if hazard := dependence_against_jamming(loop, unroll_jam_factor, Memory()):
            warn_of_hazard(loop, "unrolled and jammed", hazard.sink, hazard.source)
        else:
            budget.spend(len(loop.body.walk()) * (unroll_jam_factor - 1), loop, "unrolling this loop")
            unroll_and_jam(loop, unroll_jam_factor)


def can_jam(loop: affine.For, factor: int) -> bool:
    """Whether its bounds and carried values allow it."""
    if factor == 1:
        return True
    count = trip_count(loop)
    if loop.body.entry.first is loop.body.entry.last or (count is not None and count < factor):
        return False
    inner_inputs = [each for inner in loop.find_all(affine.For) for each in (*inner.lower_inputs, *inner.upper_inputs)]
    if not all(map(loop.is_defined_outside, inner_inputs)) or reductions_of(loop) is None:
        return False
    is_splittable = len(loop.lower_map.results) == len(loop.upper_map.results) == 1
    return (loop.step * factor).bit_length() < 64 and (is_splittable or trip_count_divisor(loop) % factor == 0)


def dependence_against_jamming(loop: affine.For, factor: int, memory: Memory) -> Dependence | None:
    """One whose source, though of a later iteration of `loop`, would run first."""
    run_numbers = {op: number for number, run in enumerate(runs_in(loop)) for each in run for op in each.walk()}
    jammed = {inner.induction_variable for inner in loop.find_all(affine.For) if inner not in run_numbers}
    outer = induction_variables(loop)
    for each in conflicts(shared_touches(loop, memory), memory):
        back = scaled(each.distance(loop.induction_variable), -1)
        reach = shifted(scaled(back, -1), (factor - 1) * loop.step)
        pairs = each.pairs.where(map(each.distance, outer), [shifted(back, -1), reach])
        for variable in [variable for variable in each.common[len(outer) + 1 :] if variable in jammed]:
            if each.may_go(pairs, variable, "<"):
                return each
            pairs = pairs.where(zero=[each.distance(variable)])
        if run_numbers[each.source.op] < run_numbers[each.sink.op] and may_be_satisfied(pairs):
            return each
    return None


def unroll_and_jam(loop: affine.For, factor: int) -> None:
    """A second loop runs any iterations that are left over."""
    if factor > 1:
        if trip_count_divisor(loop) % factor and (counts := trip_counts(loop)):
            split_off_rest(loop, counts, factor)
        _jam(loop, factor)
    inline_if_single(loop)


def _jam(loop: affine.For, factor: int) -> None:
    reductions = reductions_of(loop) or []
    jam_copies(loop, factor, partial(later_variable, loop))
    loop.step *= factor
    for position, reduction in enumerate(reductions):
        _combine_copies(loop, reduction, range(position, len(loop.inits), len(reductions)))


def _combine_copies(loop: affine.For, reduction: Reduction, positions: range) -> None:
    """The initial value must count once, unless it makes no difference."""
    r, first = Rewriter.preceding(loop), loop.inits[positions[0]]
    neutral = neutral_of(reduction.kind, first.type)
    is_harmless = constant_of(first) in (neutral, starting_value(reduction.kind, first.type))
    if reduction.kind in ("add", "mul", "xor") and not is_harmless:
        nothing = r.emit(arith.Constant(neutral))
        loop.inits = [nothing if position in positions[1:] else init for position, init in enumerate(loop.inits)]
    r.after(loop)
    total, combiners = loop.outputs[positions[0]], list[Op]()
    for position in reversed(positions[1:]):
        combiners.append(
            r.insert(type(reduction.combiner)(combiners[-1].results[0] if combiners else total, loop.outputs[position]))
        )
    replace_uses_except(total, combiners[-1].results[0], *combiners)
