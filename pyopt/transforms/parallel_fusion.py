"""`--scf-parallel-loop-fusion`: neighbouring parallel loops over the same range become one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyopt.dialects import memref, scf, vector
from pyopt.ir.core import Block, Op, Value, types_of
from pyopt.ir.effects import is_effect_free
from pyopt.ir.interfaces import FunctionLike, ViewLike
from pyopt.rewrite.rewriter import Rewriter


def fuse_parallel_loops(root: Op) -> None:
    for op in root.walk(post_order=True):
        for region in op.regions:
            for block in region:
                _fuse_in(block)


def _fuse_in(block: Block) -> None:
    previous: _Loop | None = None
    for op in block:
        if isinstance(op, scf.Parallel):
            ops = op.body.walk()
            loop = None if any(isinstance(inner, scf.Parallel) for inner in ops) else _Loop(op, _accesses(ops))
            previous = _fuse(previous, loop) if previous and loop and _can_fuse(previous, loop) else loop
        elif not is_effect_free(op):
            previous = None


class _Access(NamedTuple):
    buffer: Value
    #: None if it may touch any element.
    indices: Sequence[Value] | None
    #: What decides which elements it touches from there.
    extent: object
    writes: bool


class _Loop(NamedTuple):
    op: scf.Parallel
    #: None if some effect is not known.
    accesses: set[_Access] | None


def _accesses(ops: Sequence[Op]) -> set[_Access] | None:
    found = set()
    for op in ops:
        effects = op.effects()
        if effects is None and not op.recursive_effects:
            return None
        for kind, buffer in effects or ():
            if buffer is None:
                return None
            found.add(_Access(buffer, *_footprint(op), kind != "read"))
    return found


def _footprint(op: Op) -> tuple[Sequence[Value] | None, object]:
    if isinstance(op, memref.Load | memref.Store):
        return op.indices, None
    if isinstance(op, vector.Load | vector.Store):
        return op.indices, (op.result if isinstance(op, vector.Load) else op.value).type
    if isinstance(op, vector.TransferRead | vector.TransferWrite) and op.mask is None:
        moved = op.result if isinstance(op, vector.TransferRead) else op.value
        return op.indices, (moved.type, op.permutation_map)
    return None, None


def _origin(buffer: Value) -> Value:
    while isinstance(buffer.op, ViewLike):
        buffer = buffer.op.view_source
    return buffer


def _may_overlap(first: Value, second: Value) -> bool:
    origins = _origin(first), _origin(second)
    fresh = [origin for origin in origins if isinstance(origin.op, memref.AllocLike)]
    if origins[0] is origins[1] or not fresh:
        return True
    return not all(
        origin in fresh
        or isinstance(origin.op, memref.GetGlobal)
        or (
            origin.op is None
            and origin.block
            and origin.block.is_entry
            and isinstance(origin.block.parent, FunctionLike)
        )
        for origin in origins
    )


def _is_same_index(first: Value, second: Value, twins: Mapping[Value, Value]) -> bool:
    if twins.get(first, first) is second:
        return True
    one, other = first.op, second.op
    if one is None or other is None or one.regions or len(one.results) != 1 or not is_effect_free(one):
        return False
    same_operands = tuple([twins.get(value, value) for value in one.operands]) == other.operands
    return same_operands and type(one) is type(other) and one.properties == other.properties


def _conflict(first: _Access, second: _Access, twins: Mapping[Value, Value]) -> bool:
    """Whether the two may touch an element in different iterations, and one of them writes it."""
    if not (first.writes or second.writes) or not _may_overlap(first.buffer, second.buffer):
        return False
    if (
        (first.buffer, first.extent) != (second.buffer, second.extent)
        or first.indices is None
        or second.indices is None
    ):
        return True
    return not all(_is_same_index(*pair, twins) for pair in zip(first.indices, second.indices, strict=True))


def _can_fuse(first: _Loop, second: _Loop) -> bool:
    if first.op.ranges != second.op.ranges:
        return False
    # The fused loop stands where the second did, so nothing up to there may need the first one's results.
    for user in (user for result in first.op.results for user in result.users):
        assert second.op.block
        if (beside := second.op.block.ancestor_of(user)) and not second.op.is_before(beside):
            return False
    if first.accesses is None or second.accesses is None:
        return set() in (first.accesses, second.accesses)
    twins: dict[Value, Value] = dict(zip(first.op.induction_variables, second.op.induction_variables, strict=True))
    return not any(_conflict(one, other, twins) for one in first.accesses for other in second.accesses)


def _fuse(first: _Loop, second: _Loop) -> _Loop:
    one, other, moved = first.op, second.op, second.op.body.walk()
    r = Rewriter.preceding(other)
    inits, reduces = (*one.inits, *other.inits), (one.reduce, other.reduce)
    fused = scf.Parallel(other.lower_bounds, other.upper_bounds, other.steps, inits, types_of(inits), one.body.take())
    r.merge_blocks(other.body.entry, r.insert(fused).body.entry, fused.induction_variables)
    r.at_end(fused.body.entry)
    values = [value for reduce in reduces for value in reduce.values]
    r.insert(scf.Reduce(values, [region.take() for reduce in reduces for region in reduce.reductions]))
    added = _accesses(moved)
    for reduce in reduces:
        r.erase(reduce)
    count = len(one.outputs)
    r.replace(one, fused.outputs[:count])
    r.replace(other, fused.outputs[count:])
    return _Loop(fused, None if first.accesses is None or added is None else first.accesses | added)
