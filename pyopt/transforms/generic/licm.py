"""`--loop-invariant-code-motion`: moves out of loops what is the same in every iteration and safe to run always."""

from __future__ import annotations

from collections import deque

from pyopt.interfaces.control_flow import LoopLike, RegionBranch
from pyopt.interfaces.effects import is_effect_free
from pyopt.interfaces.mixed import known_integer
from pyopt.interfaces.traps import may_trap
from pyopt.ir.core import Op, Region
from pyopt.passes.declaration import declare_pass


@declare_pass("loop-invariant-code-motion", title="LoopInvariantCodeMotion", takes_cycles="anywhere")
def hoist_loop_invariants(root: Op) -> None:
    """Move what does not change out of loops."""
    for loop in root.walk(post_order=True):
        if isinstance(loop, LoopLike):
            hoist_invariants(loop)


def hoist_invariants(loop: LoopLike) -> None:
    if loop.block is None:
        return
    for region in loop.loop_regions:
        surely_run = region.first if _is_entered(loop, region) else None
        pending = deque(op for block in region for op in block)
        while pending:
            op = pending.popleft()
            if op.region is region and _is_invariant(op, region) and (op.block is surely_run or not may_trap(op)):
                loop.block.insert(op, loop)
                pending += [user for result in op.results for user in result.users if user.region is region]


def _is_invariant(op: Op, body: Region) -> bool:
    if op.terminator or not is_effect_free(op) or not op.is_speculatable():
        return False
    # A value of a deeper region is defined inside the op, and one of an outer region outside the loop.
    return not any(value.block and value.block.region is body for inner in op.walk() for value in inner.operands)


def _is_entered(loop: LoopLike, body: Region) -> bool:
    """Whether it runs `body` at least once."""
    if (ranges := loop.ranges) is None:
        return isinstance(loop, RegionBranch) and list(loop.entry_targets()) == [body]
    bounds = [(known_integer(each.lower), known_integer(each.upper)) for each in ranges]
    # Bounds of one sign are in the same order whether the loop takes them as signed or not.
    return all(lower is not None and upper is not None and 0 <= lower < upper for lower, upper in bounds)
