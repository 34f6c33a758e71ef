"""The ops of linalg and vector, which have the same form on buffers but for their tensor results."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg, tensor, vector
from pyopt.interfaces.attached import implements
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.transforms.bufferize.model import Alias, DestinationModel, Model
from pyopt.transforms.bufferize.queries import Queries
from pyopt.transforms.bufferize.rewriting import Bufferizer


def _move_to_buffers(op: Op, b: Bufferizer, updated: Sequence[Value] = ()) -> None:
    """Give `op` buffers for its tensors, and drop the results that are the `updated` operands."""
    tensors = op.operands
    op.set_operands([b.buffer(value) for value in tensors])
    buffers = dict(zip(tensors, op.operands, strict=True))
    if updated:
        regions = [region.take() for region in op.regions]
        b.insert(op.create(op.operands, (), op.properties, op.attributes, regions, loc=op.loc))
        b.replace_by_buffers(op, [buffers[value] for value in updated])


@implements(linalg.StructuredOp)
class _Structured(DestinationModel[linalg.StructuredOp]):
    def reads(self, position: int, q: Queries) -> bool:
        op = self.subject
        # Elements of a destination that the loops skip must survive.
        return op.reads(position) or (position >= op.input_count and not op.overwrites(position))

    def is_elementwise(self, positions: Sequence[int]) -> bool:
        op = self.subject
        return op.is_all_parallel and all(op.maps[position].is_identity for position in positions)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        _move_to_buffers(op, b, op.destinations)


@implements(linalg.Softmax)
class _Softmax(DestinationModel[linalg.Softmax]):
    def reads(self, position: int, q: Queries) -> bool:
        return position == 0

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        return super().aliases(position, q) if self.subject.results else ()

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        _move_to_buffers(op, b, op.destinations[: len(op.results)])


@implements(vector.TransferRead, vector.Gather)
class _VectorRead(Model[Op]):
    def bufferize(self, b: Bufferizer) -> None:
        _move_to_buffers(self.subject, b)


def _covers_base(op: vector.TransferWrite) -> bool:
    written, base = op.value.type, tensor.type_of(op.base)
    if op.mask or isinstance(op.parent, vector.Mask) or not base.is_static:
        return False
    assert isinstance(written, VectorType)
    extents = dict(zip(op.permutation_map.dim_positions, written.shape, strict=False))
    if list(extents) != list(range(base.rank - len(extents), base.rank)):
        return False
    starts_at_origin = all(constant_integer(index) == 0 for index in op.indices)
    return starts_at_origin and all(extents.get(dim, 1) >= size for dim, size in enumerate(base.shape))


@implements(vector.TransferWrite, vector.Scatter)
class _VectorWrite(Model[vector.TransferWrite | vector.Scatter]):
    def reads(self, position: int, q: Queries) -> bool:
        op = self.subject
        return not (isinstance(op, vector.TransferWrite) and _covers_base(op))

    def writes(self, position: int, q: Queries) -> bool:
        return True

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        return [Alias((op, position), result) for result in op.results]

    def insert_copies(self, b: Bufferizer) -> None:
        op = self.subject
        # A mask holds just one op.
        b.before(op.parent if isinstance(op.parent, vector.Mask) else op)
        b.copy_operands(op)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        _move_to_buffers(op, b, [op.base] * len(op.results))


@implements(vector.Yield)
class _MaskYield(Model[vector.Yield]):
    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        return [Alias((op, position), op.parent.results[position])] if op.parent else ()

    def must_be_in_place(self, position: int, q: Queries) -> bool:
        return True


@implements(vector.Mask)
class _Mask(Model[vector.Mask]):
    def origins(self, value: Value, q: Queries) -> Sequence[Alias]:
        op = self.subject
        return [Alias((op.body.entry.terminator, op.results.index(value)), value)]

    def bufferize(self, b: Bufferizer) -> None:
        """The masked write has lost its result by now, and so does the mask."""
        op = self.subject
        terminator = op.body.entry.terminator
        yielded = [b.buffer(value) for value in terminator.operands]
        kept = [value for value in terminator.operands if not is_tensor(value.type)]
        terminator.set_operands(kept)
        mask = b.insert(vector.Mask(op.mask, [value.type for value in kept], op.body.take(), op.passthru))
        results = dict(zip(kept, mask.results, strict=True))
        b.replace_by_buffers(op, [results.get(value, value) for value in yielded])
