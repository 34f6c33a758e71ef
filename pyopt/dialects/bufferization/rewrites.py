"""The folds and canonical patterns of the bufferization dialect."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.aliases import Aliases
from pyopt.analysis.buffer_flow import freeing_ops
from pyopt.dialects import arith, bufferization, memref, tensor
from pyopt.dialects.bufferization.buffers import cast_buffer, contiguous_type, memory_space_of, skip_round_trip
from pyopt.dialects.memref.folds import bypass_casts
from pyopt.dialects.tensor.patterns import with_static_sizes
from pyopt.dialects.tensor.sizes import replace_with_casts
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.effects import is_allocation, nested_effects
from pyopt.interfaces.views import behind_views
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType, TensorType
from pyopt.ir.types import I1
from pyopt.rewrite.folding import Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


@folds(bufferization.ToTensor)
def tensor_round_trip(op: bufferization.ToTensor, constants: Constants) -> Folded:
    """to_tensor(to_buffer(x))  ->  x, with no op between them that could write"""
    inner = op.buffer.defined_by(bufferization.ToBuffer)
    return inner.tensor if inner and inner.next is op and inner.tensor.type is op.result.type else None


@folds(bufferization.ToBuffer)
def buffer_round_trip(op: bufferization.ToBuffer, constants: Constants) -> Folded:
    """to_buffer(to_tensor(x))  ->  x"""
    inner = op.tensor.defined_by(bufferization.ToTensor)
    return inner.buffer if inner and inner.buffer.type is op.buffer.type else None


@folds(bufferization.Clone)
def clone_of_cast(op: bufferization.Clone, constants: Constants) -> Folded:
    """clone(cast(x))  ->  clone(x)"""
    return bypass_casts(op)


@canonical(bufferization.AllocTensor)
def allocate_constant_sizes(op: bufferization.AllocTensor, rewriter: Rewriter) -> bool:
    """alloc_tensor(constant)  ->  cast(alloc_tensor with a static size)"""
    if op.copy or (refined := with_static_sizes(tensor.type_of(op.result), op.sizes)) is None:
        return False
    replace_with_casts(rewriter, op, bufferization.AllocTensor(*refined, None, op.size_hint, op.memory_space))
    return True


@canonical(tensor.Dim)
def dim_of_allocation(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(alloc_tensor(sizes), i)  ->  sizes[i],  or the size of what it copies"""
    allocation, dim = op.source.defined_by(bufferization.AllocTensor), op.known_dim
    if allocation is None or dim is None:
        return False
    if allocation.copy:
        rewriter.replace_with(op, tensor.Dim(allocation.copy, op.index))
        return True
    if isinstance(size := allocation.sizes[dim], int):
        return False
    rewriter.replace(op, size)
    return True


@canonical(tensor.Dim)
def dim_of_to_tensor(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(to_tensor(x), i)  ->  dim(x, i)"""
    if (seam := op.source.defined_by(bufferization.ToTensor)) is None:
        return False
    rewriter.replace_with(op, memref.Dim(seam.buffer, op.index))
    return True


@canonical(memref.Dim)
def dim_of_to_buffer(op: memref.Dim, rewriter: Rewriter) -> bool:
    """dim(to_buffer(x), i)  ->  dim(x, i)"""
    if (seam := op.source.defined_by(bufferization.ToBuffer)) is None:
        return False
    rewriter.replace_with(op, tensor.Dim(seam.tensor, op.index))
    return True


@canonical(memref.Load)
def load_from_to_buffer(op: memref.Load, rewriter: Rewriter) -> bool:
    """to_buffer(x)[i]  ->  x[i], if nothing can write to the buffer"""
    seam = op.memref.defined_by(bufferization.ToBuffer)
    if seam is None:
        return False
    if not seam.read_only and not all(isinstance(user, memref.Load | memref.Dim) for user, _ in op.memref.uses):
        return False
    rewriter.replace_with(op, tensor.Extract(seam.tensor, op.indices))
    return True


@canonical(bufferization.ToBuffer)
def buffer_of_cast(op: bufferization.ToBuffer, rewriter: Rewriter) -> bool:
    """to_buffer(cast(x))  ->  cast(to_buffer(x))"""
    cast = op.tensor.defined_by(tensor.Cast)
    if cast is None or not isinstance(cast.source.type, TensorType):
        return False
    old = op.buffer.type
    type = contiguous_type(cast.source.type, memory_space_of(old))
    if isinstance(old, MemRefType):
        type = type.replace(layout=old.layout)
    buffer = rewriter.emit(bufferization.ToBuffer(cast.source, type, op.read_only))
    rewriter.replace_with(op, memref.Cast(buffer, old))
    return True


@canonical(bufferization.ToBuffer)
def buffer_of_tensor_of_buffer(op: bufferization.ToBuffer, rewriter: Rewriter) -> bool:
    """to_buffer(to_tensor(x))  ->  cast(x), or a copy if the layouts might differ"""
    return skip_round_trip(op, rewriter)


def _frees_or_writes(op: Op, buffers: Sequence[Value]) -> bool:
    """Whether `op` is known to free anything, or to write one of `buffers`."""
    aliases = Aliases()
    origins = {origin for buffer in buffers for origin in aliases.origins(buffer)}
    return any(
        kind == "free" or (kind == "write" and value is not None and not origins.isdisjoint(aliases.origins(value)))
        for kind, value in nested_effects(op) or ()
    )


@canonical(bufferization.Clone)
def clone_of_dying_buffer(op: bufferization.Clone, rewriter: Rewriter) -> bool:
    """clone(x), dealloc of either  ->  x,  with nothing freed and neither written in between"""
    if op.is_unused:
        rewriter.erase(op)
        return True
    source = behind_views(op.input)
    own, original = freeing_ops(op.output), freeing_ops(source)
    is_castable = op.input.type is op.output.type or memref.Cast.can_cast(op.input.type, op.output.type)
    if len(own) > 1 or len(original) > 1 or not is_castable:
        return False
    if any(each.results for each in own + original) or (own and original and own[0].block is original[0].block):
        return False
    redundant = next((each for each in own + original if each.block is op.block and op.is_before(each)), None)
    if redundant is None:
        return False
    between = op.next
    while between and between is not redundant:
        if _frees_or_writes(between, (source, op.output)):
            return False
        between = between.next
    rewriter.replace(op, cast_buffer(rewriter, op.input, op.output.type))
    rewriter.erase(redundant)
    return True


def set_claims(op: bufferization.Dealloc, claims: Sequence[tuple[Value, Value]], rewriter: Rewriter) -> bool:
    """Give it these buffers and conditions, if they are not the ones that it has."""
    if list(claims) == list(zip(op.memrefs, op.conditions, strict=True)):
        return False
    with rewriter.modifying(op):
        op.memrefs = [buffer for buffer, _ in claims]
        op.conditions = [condition for _, condition in claims]
    return True


@canonical(bufferization.Dealloc)
def dealloc_each_once(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(x if a, x if b)  ->  dealloc(x if a | b)"""
    merged: dict[Value, Value] = {}
    for buffer, condition in zip(op.memrefs, op.conditions, strict=True):
        earlier = merged.get(buffer, condition)
        merged[buffer] = condition if earlier is condition else rewriter.emit(arith.OrI(earlier, condition))
    return set_claims(op, list(merged.items()), rewriter)


@canonical(bufferization.Dealloc)
def retain_each_once(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(retain x, x)  ->  dealloc(retain x)"""
    retained = list(dict.fromkeys(op.retained))
    if len(retained) == len(op.retained):
        return False
    new = rewriter.insert(bufferization.Dealloc(op.memrefs, op.conditions, retained))
    rewriter.replace(op, [new.results[retained.index(value)] for value in op.retained])
    return True


@canonical(bufferization.Dealloc)
def dealloc_nothing(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(retain x)  ->  false"""
    if op.memrefs:
        return False
    rewriter.replace(op, [rewriter.emit(arith.Constant.of(0, I1))] * len(op.results))
    return True


@canonical(bufferization.Dealloc)
def dealloc_never(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(x if false, rest)  ->  dealloc(rest)"""
    claims = zip(op.memrefs, op.conditions, strict=True)
    return set_claims(op, [claim for claim in claims if constant_integer(claim[1]) != 0], rewriter)


@canonical(bufferization.Dealloc)
def dealloc_base_of_allocation(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(base_buffer(alloc))  ->  dealloc(alloc)"""

    def allocation(buffer: Value) -> Value:
        metadata = buffer.defined_by(memref.ExtractStridedMetadata)
        return metadata.source if metadata and is_allocation(metadata.source) else buffer

    return set_claims(op, list(zip(map(allocation, op.memrefs), op.conditions, strict=True)), rewriter)


@canonical(bufferization.Dealloc)
def dealloc_of_unused(op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
    """dealloc(alloc, rest)  ->  dealloc(rest), if that is the only use of the buffer"""
    unused = [buffer for buffer in op.memrefs if buffer.has_one_use and isinstance(buffer.op, memref.AllocLike)]
    claims = zip(op.memrefs, op.conditions, strict=True)
    changed = set_claims(op, [claim for claim in claims if claim[0] not in unused], rewriter)
    for buffer in unused:
        assert buffer.op
        rewriter.erase(buffer.op)
    return changed
