"""What bufferization needs to know of an op. An operand is named by its position."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.destination import DestinationT, is_tensor
from pyopt.ir.core import Op, OpResult, OpT, Region, Use, Value, per_class
from pyopt.ir.shaped import UnrankedTensorType
from pyopt.ir.types import Type

if TYPE_CHECKING:
    from pyopt.transforms.bufferize.queries import Queries
    from pyopt.transforms.bufferize.rewriting import Bufferizer

ModelT = TypeVar("ModelT", bound="type[Model[Any]]")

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


class Model(Generic[OpT]):
    """The defaults describe an op that reads its tensor operands and computes its results into new buffers."""

    #: Its regions may have several blocks.
    allows_branches = False

    def reads(self, op: OpT, position: int, q: Queries) -> bool:
        return True

    def writes(self, op: OpT, position: int, q: Queries) -> bool:
        return False

    def aliases(self, op: OpT, position: int, q: Queries) -> Sequence[Alias]:
        """The values that may share the buffer of an operand."""
        return ()

    def origins(self, op: OpT, value: Value, q: Queries) -> Sequence[Alias]:
        """The operands whose buffer a result or region argument may share."""
        found = [alias for position in tensor_positions(op) for alias in self.aliases(op, position, q)]
        return [alias for alias in found if alias.value is value]

    def defines_contents(self, op: OpT, result: OpResult, q: Queries) -> bool:
        """Whether the op writes the buffer of `result`, rather than only passing one on."""
        origins = self.origins(op, result, q)
        if not origins or any(q.writes(alias.use) for alias in origins):
            return True
        return bool(op.regions) and any(q.is_written_inside(op, alias.use) for alias in origins)

    def must_be_in_place(self, op: OpT, position: int, q: Queries) -> bool:
        """A tensor of unknown rank cannot be copied."""
        return isinstance(op.operands[position].type, UnrankedTensorType)

    def is_writable(self, op: OpT, value: Value, q: Queries) -> bool:
        return isinstance(value, OpResult)

    def is_elementwise(self, op: OpT, positions: Sequence[int]) -> bool:
        """Whether it reads each element of these operands before it writes that element of any, and not after."""
        return False

    def is_parallel(self, op: OpT, region: Region) -> bool:
        """Whether executions of `region` may overlap."""
        return False

    def inserted_operand(self, op: OpT) -> int | None:
        """For an op that overwrites one part of its destination, operand 1: the operand that goes there."""
        return None

    def is_inserted_part(self, op: OpT, value: Value) -> bool:
        """Whether `value` is that very part, taken from the destination."""
        return False

    def check(self, op: OpT, q: Queries) -> None:
        """Raise an error if what the analysis decided cannot be carried out."""

    def insert_copies(self, op: OpT, b: Bufferizer) -> None:
        b.copy_operands(op)

    def buffer_type(self, op: OpT, value: Value, b: Bufferizer) -> TypeSearch:
        origins = self.origins(op, value, b.queries) if isinstance(value, OpResult) else ()
        if origins and origins[0].is_equivalent:
            return (yield operand_at(origins[0].use))
        return b.unknown_type(value.type)

    def bufferize(self, op: OpT, b: Bufferizer) -> None:
        """Replace the op, or its tensor types. `b` inserts before it."""


class ViewModel(Model[OpT]):
    """The result is all of the buffer of the first operand, which the op leaves alone."""

    def reads(self, op: OpT, position: int, q: Queries) -> bool:
        return False

    def aliases(self, op: OpT, position: int, q: Queries) -> Sequence[Alias]:
        return () if position else [Alias((op, 0), op.results[0])]


class DestinationModel(Model[DestinationT]):
    def writes(self, op: DestinationT, position: int, q: Queries) -> bool:
        return position in op.destination_positions

    def aliases(self, op: DestinationT, position: int, q: Queries) -> Sequence[Alias]:
        positions = op.destination_positions
        return [Alias((op, position), op.results[position - positions.start])] if position in positions else ()


_models: dict[type[Op], Model[Any]] = {}


def models(*op_classes: type[Op]) -> Callable[[ModelT], ModelT]:
    """Make the decorated class the model of these ops and their subclasses."""

    def register(model: ModelT) -> ModelT:
        _models.update(dict.fromkeys(op_classes, model()))
        return model

    return register


@per_class
def model_of_class(op_class: type[Op]) -> Model[Any] | None:
    return next((_models[base] for base in op_class.__mro__ if base in _models), None)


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
    return bool(tensor_positions(op) or tensors_defined_by(op))


def owner_of(value: Value) -> Op:
    """The op of which it is a result or region argument."""
    owner = value.op or (value.block.parent if value.block else None)
    assert owner
    return owner
