"""`--affine-pipeline-data-transfer`: each iteration starts the transfers that the next will wait for."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pyopt.dialects import affine, memref
from pyopt.dialects.affine.analysis.loops import trip_count
from pyopt.dialects.affine.analysis.regions import memory_space_of
from pyopt.dialects.affine.analysis.touches import Memory, Touch
from pyopt.dialects.affine.compose import compose
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.memref.layouts import type_of
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine.loops import inline_if_single, warn_of_hazard
from pyopt.transforms.affine.reindexing import Reindexing, can_reindex


class _Transfer(NamedTuple):
    start: affine.DmaStart
    source: Value
    buffer: Value
    tag: Value


@declare_pass("affine-pipeline-data-transfer", title="AffinePipelineDataTransfer", anchor="func.func")
def pipeline_transfers(root: Op) -> None:
    """Overlap transfers into faster memory with computation, by double buffering."""
    for loop in root.walk(post_order=True):
        if not isinstance(loop, affine.For) or loop.inits:
            continue
        if (count := trip_count(loop)) and (transfers := _incoming_transfers(loop)):
            _pipeline(loop, transfers, count)


def _incoming_transfers(loop: affine.For) -> list[_Transfer]:
    """Those that the body both starts and waits for, into a faster buffer that only the body uses."""
    ops, memory, found = list(loop.body.entry), Memory(), []
    awaited = [op.parts()[0][0] for op in ops if isinstance(op, affine.DmaWait)]
    for start in [op for op in ops if isinstance(op, affine.DmaStart)]:
        (source, target, tag), _ = start.parts()
        is_awaited = any(each.memref is tag.memref and each.inputs == tag.inputs for each in awaited)
        is_local = all(isinstance(user, memref.Dealloc) or loop.contains(user) for user in target.memref.users)
        if not (
            is_awaited and is_local and (memory_space_of(source.memref) or 0) < (memory_space_of(target.memref) or 0)
        ):
            continue
        transfer = _Transfer(start, source.memref, target.memref, tag.memref)
        if (hazard := _hazard(loop, transfer, memory)) is None:
            found.append(transfer)
        elif not isinstance(hazard[0].op, affine.DmaStart):
            warn_of_hazard(loop, "pipelined", *hazard)
    return found


def _hazard(loop: affine.For, transfer: _Transfer, memory: Memory) -> tuple[Touch, Touch] | None:
    """A write to the source that the next transfer would overtake, or to a part of the buffer that none renews."""
    read, write, _ = memory.touches_in(transfer.start)
    type, count = type_of(transfer.buffer), constant_integer(transfer.start.parts()[1][0])
    is_partial = type.is_static and count is not None and count < math.prod(type.shape)
    for other in memory.touches_in(loop):
        if other.op is not transfer.start and other.is_write:
            if memory.may_meet(other, read):
                return other, read
            if is_partial and other.memref is transfer.buffer and can_reindex(transfer.buffer, other.op):
                return other, write
    return None


def _pipeline(loop: affine.For, transfers: Sequence[_Transfer], count: int) -> None:
    for buffer in dict.fromkeys([*[each.buffer for each in transfers], *[each.tag for each in transfers]]):
        if not _double(buffer, loop):
            return
    early = {op for each in transfers for op in _with_own_subscripts(each.start)}
    if not any(_crosses_stages(op, early) for op in loop.body.entry):
        _skew(loop, early, count)


def _crosses_stages(op: Op, early: Collection[Op]) -> bool:
    makers = [value.op for inner in op.walk() for value in inner.operands]
    return any(maker and maker.block is op.block and (maker in early) != (op in early) for maker in makers)


def _double(old: Value, loop: affine.For) -> bool:
    """Let even and odd iterations each have their own copy of a buffer."""
    users = [user for user in old.users if loop.contains(user) and not isinstance(user, memref.Dealloc)]
    r, type = Rewriter.preceding(loop), type_of(old)
    if type.layout or not (loop.is_defined_outside(old) or (type.is_static and isinstance(old.op, memref.Alloc))):
        return False
    sizes = [r.fold(memref.Dim(old, index_value(r, dim))) for dim, size in enumerate(type.shape) if size == DYNAMIC]
    new = r.emit(memref.Alloc(type.replace(shape=(2, *type.shape)), sizes))
    if not all(can_reindex(old, user) for user in users):
        return False
    r.at_start(loop.body.entry)
    parity = r.emit(affine.Apply(AffineMap(1, 0, (AffineDim(0) // loop.step % 2,)), [loop.induction_variable]))
    Reindexing(new, leading=[parity]).apply(old, users)
    r.after(loop)
    r.insert(memref.Dealloc(new))
    if isinstance(old.op, memref.Alloc | memref.Alloca) and all(isinstance(user, memref.Dealloc) for user in old.users):
        for op in (*old.users, old.op):
            r.erase(op)
    return True


def _with_own_subscripts(start: Op) -> list[Op]:
    """It, and the `affine.apply` ops that it needs; those that others need too are made again."""
    applied = [value for value in start.operands if isinstance(value.op, affine.Apply)]
    needed = list(dict.fromkeys([value.op for value in applied if value.op]))
    for op in needed:
        needed += [value.op for value in op.operands if isinstance(value.op, affine.Apply) and value.op not in needed]
    if all(user is start for op in needed for user in op.results[0].users):
        return [start, *needed]
    r, (map, inputs) = Rewriter.preceding(start), compose(AffineMap.identity(len(applied)), applied)
    fresh = [r.insert(affine.Apply(map.replace(results=(result,)), inputs)) for result in map.results]
    start.set_operands([fresh[applied.index(each)].result if each in applied else each for each in start.operands])
    return [start, *fresh]


def _skew(loop: affine.For, early: Collection[Op], count: int) -> None:
    """Run the `early` ops one iteration ahead of the others."""
    ops, r = loop.body.entry.without_terminator(), Rewriter.preceding(loop)
    stages = [[op for op in ops if op in early], [op for op in ops if op not in early]]

    def bound(iteration: int) -> affine.Bound:
        results = tuple([result + iteration * loop.step for result in loop.lower_map.results])
        return affine.Bound(loop.lower_map.replace(results=results), loop.lower_inputs)

    for first, last, delays in ((0, 1, [0]), (1, count, [0, 1]), (count, count + 1, [1])):
        r.before(loop)
        part = r.insert(affine.For.build(bound(first), bound(last), loop.step))
        r.at_start(part.body.entry)
        mapping: CloneMap = {loop.induction_variable: part.induction_variable}
        for delay in delays:
            if delay and loop.induction_variable.uses:
                earlier = AffineMap(1, 0, (AffineDim(0) - loop.step,))
                mapping[loop.induction_variable] = r.emit(affine.Apply(earlier, [part.induction_variable]))
            for op in stages[delay]:
                r.clone(op, mapping)
        inline_if_single(part)
    r.erase(loop)
