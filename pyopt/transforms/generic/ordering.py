"""`--topological-sort`: in a graph region, puts each op after those whose results it uses."""

from __future__ import annotations

from collections import defaultdict
from heapq import heappop, heappush

from pyopt.ir.core import Block, Op
from pyopt.passes.declaration import declare_pass


@declare_pass("topological-sort", title="TopologicalSort", takes_cycles="anywhere")
def sort_topologically(root: Op) -> None:
    """Order the ops of graph regions from definitions to uses."""
    for op in root.walk():
        if op.registered and op.graph_regions:
            for block in [block for region in op.regions for block in region]:
                _sort(block)


def _sort(block: Block) -> None:
    """As if by sweeps from the top that take each op which is ready. The first op that is left breaks a cycle."""
    ops = [op for op in block if not op.terminator]
    end = block.last if block.last and block.last.terminator else None
    positions = {op: position for position, op in enumerate(ops)}
    awaited = {op: {value.op for inner in op.walk() for value in inner.operands if value.op in positions} for op in ops}
    users: defaultdict[Op | None, list[Op]] = defaultdict(list)
    for op in ops:
        for definition in awaited[op]:
            users[definition].append(op)
    ready = [(0, positions[op]) for op in ops if not awaited[op]]
    unplaced = (position for position, op in enumerate(ops) if op in awaited)
    sweep = 0
    while awaited:
        sweep, position = heappop(ready) if ready else (sweep + 1, next(unplaced))
        op = block.insert(ops[position], end)
        del awaited[op]
        for user in filter(awaited.__contains__, users[op]):
            awaited[user].remove(op)
            if not awaited[user]:
                heappush(ready, (sweep + (positions[user] < position), positions[user]))
