"""Takes vectors apart into rows and elements, and puts new ones together from them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from pyopt.dialects import arith, ub, vector
from pyopt.dialects.arith.combiners import COMBINERS
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1, INDEX, FloatType, Type
from pyopt.rewrite.builder import Builder

Position = tuple[int, ...]
#: An element of a vector. A scalar is the element of itself at the empty position.
Lane = tuple[Value, Position]

#: Vectors are unrolled, so there is a limit to how many elements they can have.
MAX_LANES = 1 << 16


def shape_of(value: Value) -> Position:
    return value.type.shape if isinstance(value.type, VectorType) else ()


def positions(shape: Sequence[int]) -> Iterator[Position]:
    return product(*map(range, shape))


def can_unroll(op: Op) -> bool:
    """Whether each vector of `op` has a length known now."""
    types = [value.type for value in (*op.operands, *op.results) if isinstance(value.type, VectorType)]
    if large := next((type for type in types if type.element_count > MAX_LANES), None):
        error = op.plain_error(f"cannot lower '{op.name}': '{large}' has more than {MAX_LANES} elements")
        raise error.hint("work on the data in tiles")
    return not any(type.is_scalable for type in types)


class Lanes:
    """Builds within one block, where it can reuse what it has extracted before."""

    def __init__(self, builder: Builder) -> None:
        self.b = builder
        self._parts: dict[Lane, Value] = {}
        self._rows: dict[tuple[Lane | None, ...], Value] = {}

    def part(self, value: Value, position: Position) -> Value:
        """An element, a row, or a larger part."""
        if not position and (shape_of(value) or not isinstance(value.type, VectorType)):
            return value
        if (value, position) not in self._parts:
            self._parts[value, position] = self.b.emit(vector.Extract.build(value, position))
        return self._parts[value, position]

    def splat(self, scalar: Value, length: int) -> Value:
        return self.b.emit(vector.Broadcast(scalar, VectorType((length,), scalar.type)))

    def row(self, lanes: Sequence[Lane | None]) -> Value:
        """A one-dimensional vector of these elements; None leaves one undefined. At least one is given."""
        key = tuple(lanes)
        if key not in self._rows:
            self._rows[key] = self._build_row(key)
        return self._rows[key]

    def _build_row(self, lanes: tuple[Lane | None, ...]) -> Value:
        given = [lane for lane in dict.fromkeys(lanes) if lane]
        if len(given) == 1:
            return self.splat(self.part(*given[0]), len(lanes))
        origins = list(dict.fromkeys((value, position[:-1]) for value, position in given))
        if len(origins) > 2 or not all(position for _, position in given):
            result = self.b.emit(ub.Poison(VectorType((len(lanes),), given[0][0].type.scalar)))
            for index, lane in enumerate(lanes):
                if lane:
                    result = self.b.emit(vector.Insert.build(self.part(*lane), result, [index]))
            return result
        first, second = self.part(*origins[0]), self.part(*origins[-1])
        (length,) = shape_of(first)
        mask = tuple(lane[1][-1] + length * origins.index((lane[0], lane[1][:-1])) if lane else -1 for lane in lanes)
        return first if mask == tuple(range(length)) else self.b.emit(vector.Shuffle(first, second, mask))

    def from_rows(self, type: VectorType, row_at: Callable[[Position], Value]) -> Value:
        if type.rank == 1:
            return row_at(())
        result = self.b.emit(ub.Poison(type))
        for position in positions(type.shape[:-1]):
            result = self.b.emit(vector.Insert.build(row_at(position), result, position))
        return result

    def assemble(self, type: Type, lane_at: Callable[[Position], Lane | None]) -> Value:
        """A vector (or scalar) whose every element comes from where `lane_at` says."""
        if not isinstance(type, VectorType) or not type.rank:
            lane = lane_at(())
            assert lane
            scalar = self.part(*lane)
            return self.b.emit(vector.Broadcast(scalar, type)) if isinstance(type, VectorType) else scalar

        def row_at(position: Position) -> Value:
            lanes = [lane_at((*position, index)) for index in range(type.shape[-1])]
            return self.row(lanes) if any(lanes) else self.b.emit(ub.Poison(VectorType(type.shape[-1:], type.element)))

        return self.from_rows(type, row_at)

    def combine(self, kind: str, lhs: Value, rhs: Value) -> Value:
        op_class = COMBINERS[kind][isinstance(lhs.type.scalar, FloatType)]
        assert op_class
        return self.b.emit(op_class(lhs, rhs))

    def below(self, bound: Value, length: int) -> Value:
        """A mask of the lanes whose number is less than the index `bound`."""
        numbers = self.b.emit(vector.Step(VectorType((length,), INDEX)))
        return self.b.emit(arith.CmpI("slt", numbers, self.splat(bound, length)))

    def both(self, first: Value | None, second: Value | None) -> Value | None:
        """The conjunction of two conditions or masks, where None is true."""
        return self.b.emit(arith.AndI(first, second)) if first and second else first or second

    def none_set(self, length: int) -> Value:
        return self.b.emit(arith.Constant.of(0, VectorType((length,), I1)))
