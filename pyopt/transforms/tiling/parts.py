"""What tiling does with operands and results: it takes parts of them, and copies an op onto those."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from pyopt.dialects import memref, tensor
from pyopt.dialects.tensor.results import reified_sizes
from pyopt.dialects.tensor.shapes import type_of
from pyopt.dialects.tensor.sizes import updating
from pyopt.interfaces.attached import implementation_of
from pyopt.interfaces.destination import DestinationStyle, DestinationT
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.tiling import Tile, Tileable, Tiled
from pyopt.ir.core import Op, OpResult, Value
from pyopt.ir.shaped import MemRefType
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined

T = TypeVar("T")


def part_of(b: Builder, whole: Value, tile: Tile) -> Op:
    """A slice of a tensor, or a view of a buffer."""
    if isinstance(whole.type, MemRefType):
        return b.insert(memref.SubView.build(whole, *tile.slice))
    return b.insert(tensor.ExtractSlice.build(whole, tile.slice))


def copy_on(b: Builder, op: DestinationT, operands: Sequence[Value]) -> DestinationT:
    return b.insert(updating(op, operands))


def copy_into(b: Builder, op: Op, destinations: Sequence[Value]) -> Op:
    """A copy of `op` that, if it has tensors as destinations, has these."""
    copy = b.clone(op)
    if isinstance(copy, DestinationStyle):
        for position, destination in zip(copy.destination_positions, destinations, strict=False):
            copy.set_operand(position, destination)
    return copy


def destinations_for(b: Builder, op: Op) -> list[Value]:
    """For each result, the tensor that it updates, or else a new one of its size."""
    if isinstance(op, DestinationStyle):
        return [op.destination_of(result) for result in op.results]
    with b.before(op):
        return [b.emit(tensor.Empty.build(_sizes_before(b, result), result.type.scalar)) for result in op.results]


def _sizes_before(b: Builder, result: Value) -> Sequence[Mixed]:
    type = type_of(result)
    return type.shape if type.is_static else reified_sizes(b, result) or ()


def is_zero(entry: Mixed) -> bool:
    return known_integer(entry) == 0


def permuted(entries: Sequence[T], order: Sequence[int]) -> list[T]:
    """An empty order changes nothing."""
    return [entries[position] for position in order] if order else list(entries)


def extended(entries: Sequence[Mixed], length: int) -> list[Mixed]:
    """With zeros up to `length`."""
    return [*entries, *[0] * length][:length]


def tileable(op: Op) -> Tileable[Op] | Declined:
    return implementation_of(Tileable, op) or Declined(f"'{op.name}' cannot be tiled")


def tiled_result(b: Builder, result: OpResult, elements: Tile) -> Tiled | Declined:
    """Compute just these elements of a result, which are the one value given."""
    if isinstance(model := tileable(result.op), Declined):
        return model
    tile = model.tile_for_result(b, result.index, elements)
    tiled = tile if isinstance(tile, str) else model.tiled(b, tile)
    return Declined(tiled) if isinstance(tiled, str) else tiled._replace(values=[tiled.values[result.index]])
