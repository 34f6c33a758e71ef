"""What bufferization needs to know of an op. An operand is named by its position."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyopt.interfaces.attached import Interface
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.destination import DestinationT, is_tensor
from pyopt.ir.core import Op, OpResult, OpT, Region, Use, Value
from pyopt.ir.declare.kinds import TYPE
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import UnrankedTensorType
from pyopt.ir.types import Type

if TYPE_CHECKING:
    from pyopt.transforms.bufferize.queries import Queries
    from pyopt.transforms.bufferize.rewriting import Bufferizer

#: Computes a buffer type. It yields each value whose buffer type it needs, and is sent that type.
TypeSearch = Generator[Value, Type, Type]


class Alias(NamedTuple):
    """If `use` is bufferized in place, `value` may share its buffer."""

    use: Use
    value: Value
    #: All of the buffer, rather than some part.
    is_equivalent: bool = True
    #: Whatever path control takes.
    is_definite: bool = True


class Model(Interface[OpT]):
    """The defaults describe an op that reads its tensor operands and computes its results into new buffers."""

    topic = "bufferization"
    #: Its regions may have several blocks.
    allows_branches = False

    def reads(self, position: int, q: Queries) -> bool:
        return True

    def writes(self, position: int, q: Queries) -> bool:
        return False

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        """The values that may share the buffer of an operand."""
        return ()

    def origins(self, value: Value, q: Queries) -> Sequence[Alias]:
        """The operands whose buffer a result or region argument may share."""
        found = [alias for position in tensor_positions(self.subject) for alias in self.aliases(position, q)]
        return [alias for alias in found if alias.value is value]

    def defines_contents(self, result: OpResult, q: Queries) -> bool:
        """Whether the op writes the buffer of `result`, rather than only passing one on."""
        op = self.subject
        origins = self.origins(result, q)
        if not origins or any(q.writes(alias.use) for alias in origins):
            return True
        return bool(op.regions) and any(q.is_written_inside(op, alias.use) for alias in origins)

    def must_be_in_place(self, position: int, q: Queries) -> bool:
        """A tensor of unknown rank cannot be copied."""
        return isinstance(self.subject.operands[position].type, UnrankedTensorType)

    def is_writable(self, value: Value, q: Queries) -> bool:
        return isinstance(value, OpResult)

    def is_elementwise(self, positions: Sequence[int]) -> bool:
        """Whether it reads each element of these operands before it writes that element of any, and not after."""
        return False

    def is_parallel(self, region: Region) -> bool:
        """Whether executions of `region` may overlap."""
        return False

    def inserted_operand(self) -> int | None:
        """For an op that overwrites one part of its destination, operand 1: the operand that goes there."""
        return None

    def is_inserted_part(self, value: Value) -> bool:
        """Whether `value` is that very part, taken from the destination."""
        return False

    def objection(self, q: Queries) -> CompileError | None:
        """Why what the analysis decided cannot be carried out, if it cannot."""
        return None

    def insert_copies(self, b: Bufferizer) -> None:
        b.copy_operands(self.subject)

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        origins = self.origins(value, b.queries) if isinstance(value, OpResult) else ()
        if origins and origins[0].is_equivalent:
            return (yield operand_at(origins[0].use))
        return b.unknown_type(value)

    def bufferize(self, b: Bufferizer) -> None:
        """Replace the op, or its tensor types. `b` inserts before it."""


class ViewModel(Model[OpT]):
    """The result is all of the buffer of the first operand, which the op leaves alone."""

    def reads(self, position: int, q: Queries) -> bool:
        return False

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        return () if position else [Alias((op, 0), op.results[0])]


class DestinationModel(Model[DestinationT]):
    def writes(self, position: int, q: Queries) -> bool:
        return position in self.subject.destination_positions

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        positions = op.destination_positions
        return [Alias((op, position), op.results[position - positions.start])] if position in positions else ()


def operand_at(use: Use) -> Value:
    return use[0].operands[use[1]]


def tensor_positions(op: Op) -> list[int]:
    return [position for position, value in enumerate(op.operands) if is_tensor(value.type)]


def tensors_defined_by(op: Op) -> list[Value]:
    """Its tensor results, and the tensor arguments of its blocks."""
    values: list[Value] = [*op.results]
    values += [argument for region in op.regions for block in region for argument in block.arguments]
    return [value for value in values if is_tensor(value.type)]


def has_tensors(op: Op) -> bool:
    if isinstance(op, FunctionLike) and any(map(is_tensor, (*op.argument_types, *op.result_types))):
        return True
    if op.name == "ml_program.global":
        return is_tensor(TYPE.decode(op.properties["type"]))
    return bool(tensor_positions(op) or tensors_defined_by(op))
