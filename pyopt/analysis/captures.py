"""What a region or an op takes from around it."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.core import Op, Region
from pyopt.ir.dominance import Dominance, in_block_order
from pyopt.ir.values import Value


def captured_values(region: Region) -> list[Value]:
    """Those that it uses and does not define, in MLIR's order: an op's contents come before its own operands."""
    ops = region.walk(post_order=True)
    own = {op.block for op in ops}
    return list({value: None for op in ops for value in op.operands if value.block not in own})


def definitions_to_hoist(values: Sequence[Value], user: Op, dominance: Dominance) -> list[Op] | None:
    """The later ops of its block that must move before `user` for `values` to be known there; None if they cannot."""
    found: set[Op] = set()
    pending = list(values)
    for value in pending:
        op = value.op
        if dominance.is_available(value, user) or op in found:
            continue
        if op is None or op is user or op.block is not user.block or op.terminator or not is_effect_free(op):
            return None
        found.add(op)
        pending += [*op.operands, *[each for region in op.regions for each in captured_values(region)]]
    return in_block_order(found)
