"""`--llvm-legalize-for-export`: removes what the llvm dialect allows and LLVM IR does not."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.debug_info import DIExpression, DIOperation
from pyopt.ir.core import Block, Op, types_of
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder

_FRAGMENT = "DW_OP_LLVM_fragment"


@declare_pass("llvm-legalize-for-export", title="LLVMLegalizeForExportPass", takes_cycles="anywhere")
def legalize_for_export(root: Op) -> None:
    """Separate the edges that pass values to one block, and merge nested fragments in debug information."""
    merged: dict[Any, Any] = {}

    def merge(value: Any) -> Any:
        if value not in merged:
            merged[value] = _with_one_fragment(value) if isinstance(value, DIExpression) else value.map_children(merge)
        return merged[value]

    for op in root.walk():
        separate_edges(op)
        if op.dialect == "llvm":
            op.properties = {name: merge(value) for name, value in op.properties.items()}


def separate_edges(op: Op) -> None:
    """A phi has one value for each predecessor."""
    positions: defaultdict[Block, list[int]] = defaultdict(list)
    for position, block in enumerate(op.successors):
        if block.arguments and all(map(llvm.is_compatible, types_of(block.arguments))):
            positions[block].append(position)
    b = Builder(op.loc)
    for block, (_, *repeats) in positions.items():
        for position in repeats:
            assert op.region
            detour = b.add_block(op.region, types_of(block.arguments))
            for argument, original in zip(detour.arguments, block.arguments, strict=True):
                argument.location = original.loc
            op.set_successor(position, detour)
            b.insert(llvm.Br(block, detour.arguments))


def _with_one_fragment(expression: DIExpression) -> DIExpression:
    """fragment(a, n), fragment(b, m)  ->  fragment(a + b, n)"""
    operations: list[DIOperation] = []
    for step in expression.operations:
        pair = [*operations[-1:], step]
        if len(pair) == 2 and all(each.operation == _FRAGMENT and len(each.arguments) == 2 for each in pair):
            offset, size = operations.pop().arguments
            step = DIOperation(_FRAGMENT, (offset + step.arguments[0], size))
        operations.append(step)
    return DIExpression(tuple(operations))
