"""`--affine-loop-invariant-code-motion`: what every iteration does alike is done once, before the loop."""

from __future__ import annotations

from collections import defaultdict

from pyopt.dialects import affine
from pyopt.dialects.affine.access import Access
from pyopt.dialects.affine.analysis.loops import surely_runs
from pyopt.dialects.affine.analysis.touches import Memory, Touch, is_in_bounds
from pyopt.interfaces.effects import is_effect_free
from pyopt.interfaces.traps import may_trap
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter


@declare_pass("affine-loop-invariant-code-motion", title="AffineLoopInvariantCodeMotion", anchor="func.func")
def hoist_invariants(root: Op) -> None:
    """Hoist what is invariant out of affine loops, loads and stores included."""
    memory = Memory()
    for loop in root.walk(post_order=True):
        if isinstance(loop, affine.For):
            _Hoister(loop, memory).run()


class _Hoister:
    def __init__(self, loop: affine.For, memory: Memory) -> None:
        self.loop, self.memory = loop, memory
        self.surely_runs = surely_runs(loop)
        self.touches: defaultdict[Value | None, list[Touch]] = defaultdict(list)
        for touch in memory.touches_in(loop):
            self.touches[touch.memref].append(touch)

    def run(self) -> None:
        r = Rewriter.preceding(self.loop)
        for op in self.loop.body.entry.without_terminator():
            if all(self._is_invariant(inner, op) for inner in op.walk()):
                r.move(op)

    def _is_invariant(self, op: Op, outermost: Op) -> bool:
        def is_available(value: Value) -> bool:
            return self.loop.is_defined_outside(value) or any(each.defines(value) for each in outermost.regions)

        if not all(map(is_available, op.operands)):
            return False
        if isinstance(op, Access):
            may_run_early = self.surely_runs or (isinstance(op, affine.Load) and is_in_bounds(op))
            return may_run_early and not self._is_disturbed(op)
        if isinstance(op, affine.For | affine.If | affine.Parallel):
            return True
        return is_effect_free(op) and (self.surely_runs or not may_trap(op))

    def _is_disturbed(self, access: Access) -> bool:
        (own,) = self.memory.touches_in(access)
        met = [each for touches in self.touches.values() if self.memory.may_meet(own, touches[0]) for each in touches]
        return any(each.op is not access and (each.is_write or own.is_write) for each in met)
