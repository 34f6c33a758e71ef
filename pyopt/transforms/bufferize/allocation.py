"""Gives one tensor a new buffer, ahead of the bufferization of all the others."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import bufferization, linalg, memref, tensor, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.bufferization.buffers import any_layout_type, contiguous_type
from pyopt.dialects.tensor.results import result_sizes
from pyopt.interfaces.destination import is_tensor
from pyopt.interfaces.mixed import dynamic_part
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.bufferize.model import has_tensors, operand_at, tensor_positions
from pyopt.transforms.bufferize.options import Options
from pyopt.transforms.bufferize.queries import Queries
from pyopt.transforms.bufferize.rewriting import Bufferizer
from pyopt.transforms.linalg.destinations import compute_into, interior_of, pads_nothing


class Allocation(NamedTuple):
    memory_space: Attribute | None = None
    on_stack: bool = False
    #: Whether the buffer is freed at the end of its block.
    is_freed: bool = False
    copier: type[memref.Copy | linalg.Copy | bufferization.MaterializeInDestination] = memref.Copy

    def buffer_for(self, b: Builder, value: Value) -> Value:
        type = contiguous_type(value.type, self.memory_space)
        buffer = b.emit((memref.Alloca if self.on_stack else memref.Alloc)(type, dynamic_part(result_sizes(b, value))))
        if self.is_freed and not self.on_stack:
            with b.before(b.current_block.terminator):
                b.insert(memref.Dealloc(buffer))
        return buffer

    def copy(self, b: Builder, source: Value, target: Value) -> None:
        if self.copier is bufferization.MaterializeInDestination:
            b.insert(bufferization.MaterializeInDestination(source, target, None, writable=True))
            return
        buffer = b.emit(bufferization.ToBuffer(source, any_layout_type(source.type), read_only=True))
        b.insert(linalg.Copy.build([buffer], target) if self.copier is linalg.Copy else memref.Copy(buffer, target))


def _as_only_tensor(b: Builder, buffer: Value, type: Type) -> Value:
    return b.emit(bufferization.ToTensor(buffer, type, restrict=True, writable=True))


def bufferize_to_allocation(
    op: Op, b: Rewriter, how: Allocation, *, destination_only: bool = False
) -> Value | Declined:
    """Gives the buffer. With `destination_only`, the op stays on tensors."""
    b.before(op)
    if not isinstance(op, tensor.Pad | bufferization.AllocTensor):
        return _update_new_buffer(op, b, how, destination_only=destination_only)
    if destination_only:
        return Declined("it has no destination")
    buffer = how.buffer_for(b, op.result)
    if isinstance(op, tensor.Pad):
        if not pads_nothing(op):
            compute_into(b, op, buffer)
        how.copy(b, op.source, b.emit(memref.SubView.build(buffer, *interior_of(b, op))))
    elif op.copy:
        how.copy(b, op.copy, buffer)
    b.replace(op, _as_only_tensor(b, buffer, op.result.type))
    return buffer


def _update_new_buffer(op: Op, b: Rewriter, how: Allocation, *, destination_only: bool) -> Value | Declined:
    writer = op.body.entry.first if isinstance(op, vector.Mask) else op
    queries = Queries(Options())
    if writer is None or not queries.model(writer):
        return Declined("it cannot be bufferized")
    results = [result for result in writer.results if is_tensor(result.type)]
    updated = {alias.use for result in results for alias in queries.origins(result)}
    updated |= {(writer, position) for position in tensor_positions(writer) if queries.writes((writer, position))}
    if len(updated) != 1 or not isinstance(operand_at(use := updated.pop()).type, TensorType):
        return Declined("it must update exactly one ranked tensor")
    if not destination_only and any(has_tensors(inner) for region in writer.regions for inner in region.walk()):
        return Declined("it holds ops on tensors")
    old = operand_at(use)
    buffer = how.buffer_for(b, old)
    if queries.definitions(old):
        how.copy(b, old, buffer)
    seam = b.insert(bufferization.ToTensor(buffer, old.type, restrict=destination_only, writable=destination_only))
    use[0].set_operand(use[1], seam.result)
    if not destination_only:
        uses = [each for result in op.results if is_tensor(result.type) for each in result.uses]
        Bufferizer(queries, listener=b.listener).bufferize_alone(writer, op)
        for each in uses:
            if made := operand_at(each).defined_by(bufferization.ToTensor):
                made.restrict = made.writable = True
    return buffer


def promote_tensor(value: Value, b: Rewriter, memory_space: Attribute | None) -> Value:
    """Let its users have a tensor of their own, in that memory."""
    uses = list(value.uses)
    is_read = any(
        not isinstance(user, linalg.StructuredOp) or user.reads(position) or not user.overwrites(position)
        for user, position in uses
    )
    b.after_value(value)
    shape = tensor.type_of(value).shape
    sizes = [b.emit(tensor.Dim(value, index_value(b, dim))) for dim, size in enumerate(shape) if size == DYNAMIC]
    promoted = b.emit(bufferization.AllocTensor(value.type, sizes, memory_space=memory_space))
    if is_read:
        promoted = b.emit(bufferization.MaterializeInDestination(value, promoted, value.type))
    for user, position in uses:
        user.set_operand(position, promoted)
    return promoted
