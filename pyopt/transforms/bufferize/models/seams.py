"""The ops of the bufferization dialect, and those of arith that take or give whole tensors."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, bufferization, memref, tensor
from pyopt.dialects.bufferization.buffers import (
    cast_buffer,
    contiguous_type,
    dynamic_sizes_of,
    memory_space_of,
    skip_round_trip,
)
from pyopt.interfaces.attached import implements
from pyopt.ir.core import OpResult, Value
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.ir.types import I1
from pyopt.transforms.bufferize.constants import ConstantGlobals
from pyopt.transforms.bufferize.model import Alias, DestinationModel, Model, TypeSearch, ViewModel
from pyopt.transforms.bufferize.queries import Queries
from pyopt.transforms.bufferize.rewriting import Bufferizer


@implements(bufferization.AllocTensor)
class _AllocTensor(Model[bufferization.AllocTensor]):
    def defines_contents(self, result: OpResult, q: Queries) -> bool:
        return self.subject.copy is not None

    def insert_copies(self, b: Bufferizer) -> None:
        """It makes its own."""

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        op = self.subject
        if op.copy and op.memory_space is None:
            return contiguous_type(value.type, memory_space_of((yield op.copy)))
        return contiguous_type(value.type, op.memory_space or b.default_space(value))

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        if op.is_unused:
            b.erase(op)
            return
        source = b.buffer(op.copy) if op.copy else None
        sizes = dynamic_sizes_of(b, source, tensor.type_of(op.result)) if source else op.dynamic_sizes
        buffer = b.emit(memref.Alloc(b.buffer_type(op.result), sizes, alignment=b.options.alignment))
        if source:
            b.insert(memref.Copy(source, buffer))
        b.replace_by_buffers(op, [buffer])


@implements(bufferization.DeallocTensor)
class _DeallocTensor(Model[bufferization.DeallocTensor]):
    def reads(self, position: int, q: Queries) -> bool:
        return False

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        if not b.options.free_temporaries:
            b.insert(memref.Dealloc(b.buffer(op.tensor)))
        b.erase(op)


@implements(bufferization.ToTensor)
class _ToTensor(Model[bufferization.ToTensor]):
    def is_writable(self, value: Value, q: Queries) -> bool:
        return self.subject.writable


@implements(bufferization.ToBuffer)
class _ToBuffer(Model[bufferization.ToBuffer]):
    def writes(self, position: int, q: Queries) -> bool:
        return not self.subject.read_only

    def bufferize(self, b: Bufferizer) -> None:
        skip_round_trip(self.subject, b, b.options.alignment)


@implements(bufferization.MaterializeInDestination)
class _Materialize(DestinationModel[bufferization.MaterializeInDestination]):
    def reads(self, position: int, q: Queries) -> bool:
        return position == 0

    def must_be_in_place(self, position: int, q: Queries) -> bool:
        # Where arguments may not be written, only the value of the result can matter.
        return not q.options.read_only_arguments

    def is_elementwise(self, positions: Sequence[int]) -> bool:
        return True

    def inserted_operand(self) -> int:
        return 0

    def is_inserted_part(self, value: Value) -> bool:
        return value.op is not None and value is self.subject.dest

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        target = b.buffer(op.dest)
        b.insert(memref.Copy(b.buffer(op.source), target))
        b.replace_by_buffers(op, [target] * len(op.results))


@implements(arith.Constant)
class _Constant(Model[arith.Constant]):
    def is_writable(self, value: Value, q: Queries) -> bool:
        return False

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        table = nearest_symbol_table(op)
        if table is None:
            raise op.error("cannot be bufferized outside a module")
        if table not in b.constants:
            b.constants[table] = ConstantGlobals(table, b.options.alignment)
        holder = b.constants[table].holding(op.value, b.default_space(op.result), op.loc)
        b.replace_by(op, memref.GetGlobal(holder.sym_name, holder.type))


@implements(arith.IndexCast)
class _IndexCast(ViewModel[arith.IndexCast]):
    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        return (yield self.subject.input).with_element(value.type.scalar)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        b.replace_by(op, arith.IndexCast(b.buffer(op.input), b.buffer_type(op.result)))


@implements(arith.Select)
class _Select(ViewModel[arith.Select]):
    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        return [Alias((op, position), op.result, is_definite=False)]

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        op = self.subject
        types = (yield op.true_value), (yield op.false_value)
        return b.common_type(types, lambda: op.plain_error("inconsistent memory space on true/false operands"))

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        if op.condition.type is not I1:
            raise op.error("only i1 condition values are supported").hint("run --convert-elementwise-to-linalg first")
        type, buffers = b.buffer_type(op.result), (b.buffer(op.true_value), b.buffer(op.false_value))
        b.replace_by(op, arith.Select(op.condition, cast_buffer(b, buffers[0], type), cast_buffer(b, buffers[1], type)))
