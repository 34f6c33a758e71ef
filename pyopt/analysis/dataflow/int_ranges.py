"""The bounds within which each integer stays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pyopt.analysis.dataflow.sparse import SparseForward
from pyopt.interfaces.attached import implementation_of
from pyopt.interfaces.control_flow import LoopLike, LoopRange
from pyopt.interfaces.int_ranges import ArgumentRange, ResultRange, range_width
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.core import Op, Value
from pyopt.support.int_ranges import IntRange
from pyopt.support.limits import MAX_FOLDED_WIDTH

#: After this many times, a range that grows becomes full. Recursion would widen it one step at a time.
_MAX_GROWTHS = 64


class IntegerRanges(SparseForward[IntRange]):
    """A value that is no integer, or is too wide to reason about, has the range of width 0."""

    def __init__(self) -> None:
        super().__init__()
        self._growths: Counter[Value] = Counter()

    def of(self, value: Value) -> IntRange | None:
        found = self.facts.get(value)
        return found if found and found.width else None

    def unknown(self, value: Value) -> IntRange:
        width = range_width(value.type)
        return IntRange.full(width if width <= MAX_FOLDED_WIDTH else 0)

    def join(self, known: IntRange, new: IntRange) -> IntRange:
        return known | new

    def widen(self, value: Value, known: IntRange, joined: IntRange) -> IntRange:
        """What is computed, passed on, and then changes is taken to vary with a loop."""
        self._growths[value] += 1
        is_computed = value.op is not None and not value.op.regions
        varies = is_computed and any(user.terminator for user, _ in value.uses)
        return self.unknown(value) if varies or self._growths[value] > _MAX_GROWTHS else joined

    def transfer(self, op: Op, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        rule = implementation_of(ResultRange, op)
        widths = [range_width(value.type) for value in (*op.operands, *op.results)]
        if rule is None or not widths[-1] or max(widths) > MAX_FOLDED_WIDTH:
            return None
        found = rule.result_range(operands)
        # Bounds cross where the result is always poison.
        return [found] if found and all(low <= high for low, high in (found.signed, found.unsigned)) else None

    def introduced(self, value: Value) -> IntRange | None:
        loop = value.block and value.block.parent
        if (
            isinstance(loop, LoopLike)
            and value in loop.induction_variables
            and loop.ranges
            and self.unknown(value).width
        ):
            return self._of_induction_variable(value, loop.ranges[list(loop.induction_variables).index(value)], loop)
        if loop and not value.op and (rule := implementation_of(ArgumentRange, loop)):
            is_ready = all(operand in self.facts for operand in loop.operands)
            return (rule.argument_range(value, self.facts) or self.unknown(value)) if is_ready else None
        return self.unknown(value)

    def _of_induction_variable(self, variable: Value, bounds: LoopRange, loop: LoopLike) -> IntRange | None:
        """None while the loop is not known to run."""
        width = range_width(variable.type)

        def known(bound: Mixed) -> IntRange | None:
            return IntRange.exactly(width, bound) if isinstance(bound, int) else self.facts.get(bound)

        lower, upper = known(bounds.lower), known(bounds.upper)
        if lower is None or upper is None:
            return None
        is_signed = not loop.counts_unsigned
        first, last = lower.bounds(is_signed)[0], upper.bounds(is_signed)[1] - 1
        return IntRange.between(width, first, last, is_signed) if first <= last else None
