"""Folds and canonicalization patterns."""

from __future__ import annotations

from pyopt.dialects import arith, gpu, memref
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Op
from pyopt.ir.effects import Effect, EffectKind
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


@folds(gpu.AllReduce, gpu.SubgroupReduce)
def fold_reduction(op: gpu.AllReduce | gpu.SubgroupReduce, constants: Constants) -> Folded:
    """A cluster of one lane reduces nothing. All threads reach the entry block of a launch."""
    if isinstance(op, gpu.SubgroupReduce) and op.cluster_size == 1:
        return op.value
    if op.uniform or not (isinstance(op.parent, gpu.Launch) and op.block and op.block.is_entry):
        return None
    op.uniform = True
    return IN_PLACE


@folds(gpu.SubgroupBroadcast)
def broadcast_of_broadcast(op: gpu.SubgroupBroadcast, constants: Constants) -> Folded:
    return op.source if op.source.defined_by(gpu.SubgroupBroadcast) else None


@folds(gpu.Memcpy, gpu.Memset)
def bypass_casts(op: Op, constants: Constants) -> Folded:
    casts = [value.defined_by(memref.Cast) for value in op.operands]
    sources = [
        cast.source if cast and isinstance(cast.source.type, MemRefType) else value
        for cast, value in zip(casts, op.operands, strict=True)
    ]
    if tuple(sources) == op.operands:
        return None
    op.set_operands(sources)
    return IN_PLACE


@canonical(gpu.Barrier)
def erase_repeated_barrier(op: gpu.Barrier, rewriter: Rewriter) -> bool:
    if not isinstance(op.next, gpu.Barrier):
        return False
    rewriter.erase(op)
    return True


@canonical(gpu.Launch)
def zero_ids_of_unit_axes(op: gpu.Launch, rewriter: Rewriter) -> bool:
    ids = [id for id, _, size in op.axes if id.uses and constant_integer(size) == 1]
    if not ids:
        return False
    rewriter.at_start(op.body.entry)
    zero = rewriter.emit(arith.Constant.index(0))
    for id in ids:
        rewriter.replace_uses(id, zero)
    return True


@canonical(gpu.Wait)
def drop_finished_dependencies(op: gpu.Wait, rewriter: Rewriter) -> bool:
    """A wait for nothing is done at once."""
    kept = [token for token in op.dependencies if not (isinstance(token.op, gpu.Wait) and not token.op.operands)]
    if len(kept) == len(op.dependencies):
        return False
    with rewriter.modifying(op):
        op.dependencies = kept
    return True


@canonical(gpu.Wait)
def erase_trivial_wait(op: gpu.Wait, rewriter: Rewriter) -> bool:
    if op.token and len(op.dependencies) == 1:
        rewriter.replace(op, op.dependencies)
    elif op.is_unused and (op.token or not op.dependencies):
        rewriter.erase(op)
    else:
        return False
    return True


@canonical(gpu.Memcpy)
def erase_copy_to_dead_buffer(op: gpu.Memcpy, rewriter: Rewriter) -> bool:
    """Nothing reads a buffer that is only allocated, written and freed."""
    buffer = op.target

    def only_does(kind: EffectKind, other: Op) -> bool:
        return list(other.effects() or ()) == [Effect(kind, buffer)]

    if not (buffer.op and only_does("allocate", buffer.op)):
        return False
    if not all(user is op or only_does("free", user) for user in buffer.users):
        return False
    if len(op.dependencies) != len(op.results):
        return False
    rewriter.replace(op, op.dependencies)
    return True


@canonical(memref.Dim)
def size_of_device_buffer(op: memref.Dim, rewriter: Rewriter) -> bool:
    alloc, type, dim = op.source.defined_by(gpu.Alloc), op.source.type, constant_integer(op.operands[1])
    if (
        not (alloc and isinstance(type, MemRefType))
        or dim is None
        or dim < 0
        or type.shape[dim : dim + 1] != (DYNAMIC,)
    ):
        return False
    rewriter.replace(op, alloc.sizes[type.shape[:dim].count(DYNAMIC)])
    return True
