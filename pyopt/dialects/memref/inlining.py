"""A callee's stack ends at its return. Inlined into a loop, it may pile up instead."""

from __future__ import annotations

import math
from itertools import takewhile

from pyopt.analysis.repetition import Repetition
from pyopt.dialects import memref
from pyopt.interfaces.attached import implements
from pyopt.interfaces.calls import CallLike
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.inlining import InliningLimits
from pyopt.interfaces.mixed import known_integer
from pyopt.ir.core import Block
from pyopt.ir.diagnostics import Diagnostic

#: About the number of elements that overflow a stack of 8 MiB, and a guess at an unknown trip count.
_MANY_ELEMENTS = 1 << 20
_LIKELY_TRIPS = 1 << 12


@implements(memref.Alloca)
class _Limits(InliningLimits[memref.Alloca]):
    def can_move_to(self, call: CallLike) -> bool:
        # Any other allocation, the lowering can give one slot or free at the end of each iteration.
        return not (self.subject.operands and any(isinstance(loop, Block) for loop in self._piles_up_in(call)[:1]))

    def warning_for(self, call: CallLike) -> Diagnostic | None:
        type, loops = self.subject.type, self._piles_up_in(call)
        if not loops or (type.is_static and type.element_count * math.prod(map(_trips, loops)) < _MANY_ELEMENTS):
            return None
        warning = call.warning("inlining moves a stack allocation into a loop, where it may overflow the stack")
        warning.note("allocated here", self.subject.loc)
        return warning.hint("lower with --lower-to-llvm, which reuses the space, or mark the callee no_inline")

    def _piles_up_in(self, call: CallLike) -> list[LoopLike | Block]:
        """The loops around the call, innermost first, that no `alloca_scope` keeps it from."""
        if self.subject.enclosing(memref.AllocaScope):
            return []
        scope = call.enclosing(memref.AllocaScope)

        def is_in_scope(loop: LoopLike | Block) -> bool:
            return scope is None or scope.body.contains(loop.region)

        return list(takewhile(is_in_scope, Repetition().loops_around(call)))


def _trips(loop: LoopLike | Block) -> int:
    if isinstance(loop, Block) or loop.ranges is None:
        return _LIKELY_TRIPS
    count = 1
    for bounds in loop.ranges:
        lower, upper, step = map(known_integer, bounds)
        count *= _LIKELY_TRIPS if lower is None or upper is None or not step else max((upper - lower) // step, 0)
    return count
