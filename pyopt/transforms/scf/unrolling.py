"""Unrolls an `scf.for`, alone or with the copies of its inner loops fused again."""

from __future__ import annotations

from pyopt.dialects import arith, scf
from pyopt.dialects.scf.loop_patterns import trip_count
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Value
from pyopt.ir.types import IntegerType
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.region_branches import replace_with_region
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.growth import CopyBudget
from pyopt.transforms.scf.independence import warn_unless_independent
from pyopt.transforms.scf.peeling import append_copy, is_in_order
from pyopt.transforms.scf.repetition import jam_copies, repeat_body


def iterations_of(loop: scf.For) -> int | None:
    return trip_count(loop.ranges[0], unsigned=loop.unsigned)


def inline_if_single(loop: scf.For, b: Rewriter) -> bool:
    if iterations_of(loop) != 1:
        return False
    replace_with_region(loop, loop.body, b, (loop.lower_bound, *loop.inits))
    return True


def unroll(loop: scf.For, b: Rewriter, factor: int, budget: CopyBudget) -> Declined | None:
    """A second loop runs any iterations that are left over."""
    if not loop.body.entry.without_terminator():
        return None
    type, step = loop.step.type, loop.step
    bits = type.bits if isinstance(type, IntegerType) else 64
    if ((constant_integer(step) or 1) * factor).bit_length() >= bits:
        return Declined("its step would overflow")
    budget.spend(len(loop.body.walk()) * (factor - 1), loop, f"unrolling this loop {factor} times")
    b.before(loop)
    end, long_step = _constant_bounds(loop, b, factor) or _computed_bounds(loop, b, factor)
    if end is not loop.upper_bound:
        rest = append_copy(loop, b, end)
        inline_if_single(rest, b)
    loop.upper_bound, loop.step = end, long_step

    def later_variable(inner: Builder, steps: int) -> Value:
        distance = inner.emit(arith.MulI(step, inner.emit(arith.Constant.of(steps, type))))
        return inner.emit(arith.AddI(loop.induction_variable, distance))

    repeat_body(loop, factor, later_variable)
    inline_if_single(loop, b)
    return None


def _constant_bounds(loop: scf.For, b: Builder, factor: int) -> tuple[Value, Value] | None:
    """The end and the step of the unrolled loop."""
    count, lower, step = iterations_of(loop), constant_integer(loop.lower_bound), constant_integer(loop.step)
    if count is None or lower is None or step is None:
        return None
    end, type = lower + (count - count % factor) * step, loop.step.type
    return (
        b.emit(arith.Constant.of(end, type)) if count % factor else loop.upper_bound,
        b.emit(arith.Constant.of(step * factor, type)) if factor > 1 else loop.step,
    )


def _computed_bounds(loop: scf.For, b: Builder, factor: int) -> tuple[Value, Value]:
    lower, upper, step = loop.lower_bound, loop.upper_bound, loop.step
    if loop.unsigned or not (is_in_order(loop) or constant_integer(step) == 1):
        # A negative span would look like a long one to the division.
        upper = b.emit((arith.MaxUI if loop.unsigned else arith.MaxSI)(upper, lower))
    span = b.emit(arith.SubI(upper, lower))
    slack = b.emit(arith.SubI(step, b.emit(arith.Constant.of(1, step.type))))
    count = b.emit(arith.DivUI(b.emit(arith.AddI(span, slack)), step))
    group = b.emit(arith.Constant.of(factor, step.type))
    left_over = b.emit((arith.RemUI if loop.unsigned else arith.RemSI)(count, group))
    covered = b.emit(arith.MulI(b.emit(arith.SubI(count, left_over)), step))
    return b.emit(arith.AddI(lower, covered)), b.emit(arith.MulI(step, group))


def unroll_and_jam(loop: scf.For, b: Rewriter, factor: int, budget: CopyBudget) -> Declined | None:
    if factor == 1:
        return None
    inner_bounds = [bound for inner in loop.find_all(scf.For) for bound in inner.operands[:3]]
    if not all(map(loop.is_defined_outside, inner_bounds)):
        return Declined("the bounds of an inner loop are computed inside it")
    if loop.inits:
        return Declined("it carries values")
    count, stride = iterations_of(loop), constant_integer(loop.step)
    if not count or not stride or count % min(factor, count):
        return Declined("its number of iterations is not known to be a multiple of the factor")
    factor, step = min(factor, count), loop.step
    if not loop.body.entry.without_terminator():
        return None
    budget.spend(len(loop.body.walk()) * (factor - 1), loop, "unrolling this loop")
    if len(loop.find_all(scf.For)) > 1:
        warn_unless_independent(loop, "unrolled and jammed")

    def shifted(at: Builder, steps: int) -> Value:
        return at.fold(arith.AddI(loop.induction_variable, at.emit(arith.Constant.of(steps * stride, step.type))))

    b.before(loop)
    loop.step = b.fold(arith.MulI(step, b.emit(arith.Constant.of(factor, step.type))))
    jam_copies(loop, factor, shifted)
    inline_if_single(loop, b)
    return None
