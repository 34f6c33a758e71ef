"""Structures any graph of blocks without copying one.

The method is that of Bahmann, Reissmann, Jahre and Meyer, "Perfect reconstructability of control flow from demand
dependence graphs" (2015): first the outermost cycles become loops, then branches become conditions, from the top.
"""

from __future__ import annotations

from pyopt.conversions.cf_to_scf.branches import lift_branch
from pyopt.conversions.cf_to_scf.edges import Exits, Supplies
from pyopt.conversions.cf_to_scf.loops import lift_cycles
from pyopt.dialects import arith, cf, func
from pyopt.dialects.cf.ops import Jump
from pyopt.ir.core import Op, Region
from pyopt.ir.dominance import depth_first_order
from pyopt.passes.declaration import declare_pass
from pyopt.support.limits import MAX_NESTING


@declare_pass("lift-cf-to-scf", title="LiftControlFlowToSCFPass", takes_cycles="unreachable")
def lift_cf_to_scf(root: Op) -> None:
    """Turn branches into structured loops and conditions."""
    for function in root.find_all(func.Func):
        for region in [region for op in function.walk(post_order=True) for region in op.regions]:
            if region.first is not region.last:
                _check(region)
                _lift(region)


def _check(region: Region) -> None:
    reachable = depth_first_order(region.entry)
    for block in region:
        last = block.terminator
        if block not in reachable:
            assert block.first
            error = block.first.error("transformation does not support unreachable blocks")
            raise error.hint("--canonicalize removes them")
        if last.successors and not isinstance(last, Jump | cf.CondBr | cf.Switch):
            raise last.error("Cannot convert unknown control flow op to structured control flow")
        if isinstance(last, cf.Switch) and arith.element_bits(last.flag.type) > 64:
            raise last.error("cannot become an 'scf.index_switch': its flag is wider than an index")


def _lift(region: Region) -> None:
    supplies = Supplies(region)
    exits = Exits(region, supplies)
    for block in list(region):
        if not block.successors:
            exits.combine(block.terminator)
    # Each block, with its depth and whether a cycle may still be reached from it.
    pending = [(region.entry, 0, True)]
    while pending:
        block, depth, may_loop = pending.pop()
        if depth >= MAX_NESTING:
            raise block.terminator.plain_error(f"nesting is too deep: the limit is {MAX_NESTING} levels")
        if may_loop:
            pending += [(header, depth + 1, True) for header in lift_cycles(block, supplies, exits)]
        pending += [(each, depth + (each is not block), False) for each in lift_branch(block, supplies)]
