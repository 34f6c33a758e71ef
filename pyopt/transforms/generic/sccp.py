"""`--sccp`: sparse conditional constant propagation, through branches, regions and calls."""

from __future__ import annotations

from pyopt.analysis.dataflow.constants import VARYING, ConstantPropagation
from pyopt.analysis.dataflow.solver import solve
from pyopt.interfaces.effects import is_removable
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.types import Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.constants import hoisting_block
from pyopt.rewrite.folding import constant_op


@declare_pass("sccp", title="SCCP", takes_cycles="anywhere")
def propagate_constants(root: Op) -> None:
    """Propagate constants through branches, regions and calls."""
    analysis = ConstantPropagation()
    solve(root, analysis)
    constants: dict[tuple[Block, str, Attribute, Type], Op] = {}

    def replace(value: Value, block: Block) -> bool:
        attribute, origin = analysis.facts.get(value, VARYING)
        if attribute is None or origin is None:
            return False
        if (new := constant_op(origin, attribute, value.type)) is None:
            return False
        # By the constant's own dialect, since several share those of arith.
        key = (home := hoisting_block(block), new.dialect, attribute, value.type)
        if key not in constants:
            constants[key] = home.insert(new, home.first)
            new.loc = UNKNOWN_LOCATION
        value.replace_all_uses_with(constants[key].results[0])
        return True

    pending = _blocks_reversed(root)
    while pending:
        block = pending.pop()
        for op in block:
            replaced = [replace(result, block) for result in op.results]
            if replaced and all(replaced) and is_removable(op):
                op.erase()
            else:
                pending += _blocks_reversed(op)
        for argument in block.arguments:
            replace(argument, block)


def _blocks_reversed(op: Op) -> list[Block]:
    return [block for region in op.regions for block in reversed(list(region))]
