"""The positions that a step such as `transform.get_operand %op[except(-1)]` selects."""

from __future__ import annotations

from pyopt.dialects.transform.base import Selecting
from pyopt.ir.core import Op
from pyopt.schedules.failures import silenceable


def selected_positions(step: Selecting, count: int, op: Op, noun: str) -> list[int]:
    """Those among the `count` that `op` has of what `noun` names."""
    positions: list[int] = []
    for raw in step.raw_positions:
        position = raw + count if raw < 0 else raw
        if position >= count:
            problem = f"position overflow {position} (updated from {raw}) for maximum {count}"
        elif position < 0:
            problem = f"position underflow {position} (updated from {raw})"
        elif position in positions:
            problem = f"repeated position {position} (updated from {raw})"
        else:
            positions.append(position)
            continue
        raise silenceable(step, problem).note(f"while considering {noun} of this payload operation", op.loc)
    if step.is_all or step.is_inverted:
        return [position for position in range(count) if position not in positions]
    return positions
