"""Finds a value that is computed from itself, which is valid in a graph region or an unreachable block."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.ir.core import Op
from pyopt.ir.dominance import Dominance


def op_on_a_cycle(root: Op, *, only_reachable: bool = False) -> Op | None:
    """An op that needs its own result. A cycle through an unregistered op does not count: nothing looks through it."""
    # These lead to no cycle.
    settled: set[Op | None] = {None}
    ops = root.walk(post_order=True)
    if only_reachable:
        dominance = Dominance()
        settled.update(inner for op in ops if op.block and not dominance.is_reachable(op.block) for inner in op.walk())
    for start in ops:
        if start in settled or (not start.regions and settled.issuperset([value.op for value in start.operands])):
            settled.add(start)
            continue
        path = {start: _needed_by(start)}
        while path:
            current = next(reversed(path))
            needed = next((op for op in path[current] if op not in settled), None)
            if needed in path:
                return next(op for op in reversed(path) if op.results)
            if needed:
                path[needed] = _needed_by(needed)
            else:
                settled.add(path.popitem()[0])
    return None


def _needed_by(op: Op) -> Iterator[Op | None]:
    if op.registered:
        yield from (value.op for value in op.operands)
        yield from (inner for region in op.regions for block in region for inner in block)
