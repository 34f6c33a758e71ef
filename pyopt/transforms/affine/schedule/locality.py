"""Which loop of a nest should be innermost."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine
from pyopt.dialects.affine.access import Access, Write
from pyopt.dialects.affine.analysis.dependences import dependence_against_order
from pyopt.dialects.affine.analysis.touches import Memory
from pyopt.ir.core import Value
from pyopt.transforms.affine.loops import can_reorder
from pyopt.transforms.affine.widening import varying_dims

#: The costs of one access in one iteration. A store to one place waits for the one before.
_NEXT_ELEMENT, _SAME_STORE, _NEW_LINE = 1, 2, 8
#: A loop shorter than this does not fill a vector.
_MIN_INNERMOST = 8


def is_strided(access: Access, variable: Value) -> bool | None:
    """Whether it leaves its row as `variable` grows; None if it does not move."""
    dims = varying_dims(access, variable)
    return dims != [len(access.map.results) - 1] if dims else None


def _cost(accesses: Sequence[Access], variable: Value) -> int:
    def of(access: Access) -> int:
        if (verdict := is_strided(access, variable)) is None:
            return _SAME_STORE * isinstance(access, Write)
        return _NEW_LINE if verdict else _NEXT_ELEMENT

    return sum(map(of, accesses))


def accumulates(loop: affine.For) -> bool:
    """Whether each iteration stores to the same element."""
    return any(is_strided(store, loop.induction_variable) is None for store in loop.find_all(Write))


def best_order(nest: Sequence[affine.For], memory: Memory) -> list[int]:
    """The positions of its loops, with the cheapest that may legally go innermost moved there."""
    positions, accesses = list(range(len(nest))), nest[-1].find_all(Access)
    if len(nest[-1].find_all(affine.For)) > 1:
        return positions
    costs = [_cost(accesses, loop.induction_variable) for loop in nest]
    for position in sorted(positions, key=costs.__getitem__):
        order = [*positions[:position], *positions[position + 1 :], position]
        is_short = (nest[position].constant_trip_count or _MIN_INNERMOST) < _MIN_INNERMOST
        # A small gain is not worth the vectors or reuse that the present order may have.
        is_better = 2 * costs[position] <= costs[-1] and not is_short
        if is_better and can_reorder(nest, order) and not dependence_against_order(nest, memory, order):
            return order
    return positions
