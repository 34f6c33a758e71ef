"""`--control-flow-sink`: computes a value only in the branch that uses it."""

from __future__ import annotations

from pyopt.dialects import scf
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.core import Op, Region
from pyopt.passes.declaration import declare_pass


@declare_pass("control-flow-sink", title="ControlFlowSink", statistics={"num-sunk": "Number of operations sunk"})
def sink_into_branches(root: Op) -> dict[str, int]:
    """Move ops without effects into the one conditional region that uses them."""
    choices = [op for op in root.walk(post_order=True) if isinstance(op, scf.If | scf.IndexSwitch)]
    return {"num-sunk": sum(_sink_into(region) for op in choices for region in op.regions if not region.is_empty)}


def _sink_into(region: Region) -> int:
    pending, count = list(region.entry), 0
    while pending:
        for value in pending.pop().operands:
            op = value.op
            if op and op.region is not region and _is_used_only_in(op, region) and is_effect_free(op):
                pending.append(region.entry.insert(op, region.entry.first))
                count += 1
    return count


def _is_used_only_in(op: Op, region: Region) -> bool:
    return all(region.contains(user.region) for result in op.results for user, _ in result.uses)
