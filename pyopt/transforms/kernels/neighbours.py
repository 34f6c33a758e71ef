"""Finds the elementwise ops that can run inside a reduction's tiles: what starts its sums, and what finishes them."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from pyopt.analysis.aliases import Aliases
from pyopt.dialects import cf, linalg, memref
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.effects import nested_effects
from pyopt.ir.core import Op, Value
from pyopt.transforms.kernels.accesses import Access, accesses_of, can_vectorize, is_pointwise, only_moves_elements
from pyopt.transforms.kernels.tile_plans import Plan


class Neighbour(NamedTuple):
    op: linalg.StructuredOp
    #: Its operands, with maps from the loops of the reduction.
    accesses: list[Access]


class Neighbours(NamedTuple):
    """The kernel takes the place of the last of the ops."""

    prologue: Neighbour | None = None
    epilogue: Neighbour | None = None
    #: The deallocations that have to wait for the kernel.
    postponed: Sequence[Op] = ()


def find_neighbours(
    op: linalg.StructuredOp, plan: Plan, available: Container[Op], aliases: Aliases, *, with_prologue: bool
) -> Neighbours:
    """Only around a buffer that is allocated in the op's block and has no views, so that all its uses are known."""
    sums = plan.output.value
    if not isinstance(sums.op, memref.Alloc) or sums.op.block is not op.block:
        return Neighbours()
    users = [user for user in sums.users if not isinstance(user, memref.Dim)]
    if any(user.block is not op.block for user in users):
        return Neighbours()
    earlier = [user for user in users if user.is_before(op)]
    if not all(isinstance(user, linalg.StructuredOp) for user in earlier):
        return Neighbours()
    later = [user for user in users if op.is_before(user)]
    following = next((user for user in later if not any(other.is_before(user) for other in later)), None)

    postponed: list[Op] = []
    epilogue = _as_neighbour(following, plan, available)
    if epilogue and _can_finish(op, epilogue, aliases):
        frees = _frees_on_the_way(op, epilogue.op, aliases)
        epilogue = epilogue if frees is not None else None
        postponed += frees or ()
    else:
        epilogue = None
    prologue = _as_neighbour(earlier[0], plan, available) if with_prologue and len(earlier) == 1 else None
    if prologue and only_moves_elements(prologue.op) and prologue.accesses[-1].value is sums:
        frees = _frees_on_the_way(prologue.op, epilogue.op if epilogue else op, aliases)
        clobbers = epilogue and _overlaps(epilogue.accesses[-1].value, prologue.op.operands, aliases)
        if frees is not None and not clobbers:
            return Neighbours(prologue, epilogue, list(dict.fromkeys(postponed + frees)))
    return Neighbours(None, epilogue, postponed)


def _as_neighbour(op: Op | None, plan: Plan, available: Container[Op]) -> Neighbour | None:
    """If it visits each of the sums once, and whole vectors of its other operands along with them."""
    if not (isinstance(op, linalg.StructuredOp) and op in available and is_pointwise(op) and can_vectorize(op)):
        return None
    maps = {access.map for access in accesses_of(op) if access.value is plan.output.value}
    own = maps.pop() if len(maps) == 1 else None
    inverse = own.inverse_permutation() if own and own.is_permutation else None
    if inverse is None:
        return None
    loops = inverse.compose(plan.output.map)
    accesses = [Access(value, map.compose(loops)) for value, map in accesses_of(op)]
    is_in_rows = all(access.is_contiguous_along(plan.column) for access in accesses if access.uses(plan.column))
    return Neighbour(op, accesses) if is_in_rows else None


def _overlaps(buffer: Value, others: Sequence[Value], aliases: Aliases) -> bool:
    return any(is_buffer(other.type) and aliases.may_alias(buffer, other) for other in others)


def _can_finish(op: linalg.StructuredOp, epilogue: Neighbour, aliases: Aliases) -> bool:
    """It writes while other tiles are still being summed."""
    return not _overlaps(epilogue.accesses[-1].value, [*op.operands, *epilogue.op.input_values], aliases)


def _frees_on_the_way(op: linalg.StructuredOp, place: Op, aliases: Aliases) -> list[Op] | None:
    """The deallocations of the op's inputs before `place`; None if anything else keeps it from moving there."""
    frees: list[Op] = []
    passed = op.next
    while passed is not place:
        assert passed
        if isinstance(passed, memref.Dealloc):
            frees += [passed] * _overlaps(passed.memref, op.input_values, aliases)
        elif not isinstance(passed, cf.Assert):
            effects = nested_effects(passed)
            if effects is None:
                return None
            changed = [value for kind, value in effects if kind in ("write", "free")]
            if any(value is None or _overlaps(value, op.input_values, aliases) for value in changed):
                return None
        passed = passed.next
    return frees
