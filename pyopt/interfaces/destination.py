"""Ops in destination-passing style: each tensor result is an updated copy of one operand."""

from __future__ import annotations

from typing import ClassVar, TypeVar

from pyopt.ir.core import Op, OpResult, Value
from pyopt.ir.shaped import MemRefType, TensorType, UnrankedMemRefType, UnrankedTensorType
from pyopt.ir.types import Type

DestinationT = TypeVar("DestinationT", bound="DestinationStyle")


def is_tensor(type: Type) -> bool:
    return isinstance(type, TensorType | UnrankedTensorType)


def is_buffer(type: Type) -> bool:
    return isinstance(type, MemRefType | UnrankedMemRefType)


class DestinationStyle(Op):
    """Destinations that are buffers are updated in place and have no result."""

    #: Its static sizes must agree with its operands' types, so a more precise operand cannot simply be put in.
    ties_sizes_to_types: ClassVar[bool] = False

    @property
    def destination_positions(self) -> range:
        """Where the destinations stand among the operands."""
        raise NotImplementedError

    @property
    def destinations(self) -> tuple[Value, ...]:
        positions = self.destination_positions
        return self.operands[positions.start : positions.stop]

    def destination_of(self, result: OpResult) -> Value:
        return self.destinations[result.index]

    @property
    def is_on_tensors(self) -> bool:
        """Whether some operand is a tensor and none a buffer."""
        types = [value.type for value in self.operands]
        return any(map(is_tensor, types)) and not any(map(is_buffer, types))

    @property
    def is_on_buffers(self) -> bool:
        types = [value.type for value in self.operands]
        return any(map(is_buffer, types)) and not any(map(is_tensor, types))

    def verify_destinations(self) -> None:
        tensors = []
        for position, value in zip(self.destination_positions, self.destinations, strict=True):
            if is_tensor(value.type):
                tensors.append((position, value.type))
            elif not is_buffer(value.type):
                raise self.error(f"expected that operand #{position} is a tensor or a memref")
        if len(self.results) != len(tensors):
            raise self.error(
                f"expected the number of tensor results ({len(self.results)}) "
                f"to be equal to the number of output tensors ({len(tensors)})"
            )
        for (position, type), result in zip(tensors, self.results, strict=True):
            if result.type is not type:
                raise self.error(
                    f"expected type of operand #{position} ('{type}') "
                    f"to match type of corresponding result ('{result.type}')"
                )
