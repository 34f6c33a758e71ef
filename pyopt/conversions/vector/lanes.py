"""Takes vectors apart into rows and elements, and puts new ones together from them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from pyopt.dialects import arith, ub, vector
from pyopt.dialects.arith.combiners import COMBINERS
from pyopt.dialects.vector.rewrites.queries import shape_of
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.locations import Location
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import INDEX, FloatType, Type
from pyopt.rewrite.builder import Builder

Position = tuple[int, ...]
#: An element of a vector. A scalar is the element of itself at the empty position.
Lane = tuple[Value, Position]

#: Vectors are unrolled, so there are limits to their size,
MAX_LANES, MAX_ROWS, MAX_RANK = 1 << 16, 1 << 10, 32
#: and to the number of ops on single rows and elements that one op may become.
MAX_PIECES = 1 << 14


def positions(shape: Sequence[int]) -> Iterator[Position]:
    return product(*map(range, shape))


def too_large(loc: Location, reason: str) -> CompileError:
    return error_at(loc, f"cannot lower this vector op: {reason}").hint("loop over the data in smaller tiles")


def can_unroll(op: Op) -> bool:
    """Whether each vector of `op` has a length known now. One that is too large is an error."""
    types = [value.type for value in (*op.operands, *op.results) if isinstance(value.type, VectorType)]
    for type in types:
        for count, limit, noun in (
            (type.rank, MAX_RANK, "dimensions"),
            (type.element_count, MAX_LANES, "elements"),
            (math.prod(type.shape[:-1]), MAX_ROWS, "rows"),
        ):
            if count > limit:
                raise too_large(op.loc, f"'{type}' has {count} {noun}, and the limit is {limit}")
    return not any(type.is_scalable for type in types)


class Lanes:
    """Builds what replaces one op, within one block, where it can reuse what it has extracted before."""

    def __init__(self, builder: Builder) -> None:
        self.b = builder
        self._parts: dict[Lane, Value] = {}
        self._rows: dict[tuple[Lane | None, ...], Value] = {}
        self._pieces = 0

    def emit(self, op: Op) -> Value:
        self._pieces += 1
        if self._pieces > MAX_PIECES:
            raise too_large(self.b.loc, f"it takes more than {MAX_PIECES} ops on single rows and elements")
        return self.b.emit(op)

    def part(self, value: Value, position: Position) -> Value:
        """An element, a row, or a larger part."""
        if not position and (shape_of(value) or not isinstance(value.type, VectorType)):
            return value
        if (value, position) not in self._parts:
            self._parts[value, position] = self.emit(vector.Extract.build(value, position))
        return self._parts[value, position]

    def splat(self, scalar: Value, length: int) -> Value:
        return self.emit(vector.Broadcast(scalar, VectorType((length,), scalar.type)))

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
            result = self.emit(ub.Poison(VectorType((len(lanes),), given[0][0].type.scalar)))
            for index, lane in enumerate(lanes):
                if lane:
                    result = self.emit(vector.Insert.build(self.part(*lane), result, [index]))
            return result
        first, second = self.part(*origins[0]), self.part(*origins[-1])
        (length,) = shape_of(first)
        mask = tuple(lane[1][-1] + length * origins.index((lane[0], lane[1][:-1])) if lane else -1 for lane in lanes)
        return first if mask == tuple(range(length)) else self.emit(vector.Shuffle(first, second, mask))

    def from_rows(self, type: VectorType, row_at: Callable[[Position], Value]) -> Value:
        if type.rank == 1:
            return row_at(())
        result = self.emit(ub.Poison(type))
        for position in positions(type.shape[:-1]):
            result = self.emit(vector.Insert.build(row_at(position), result, position))
        return result

    def assemble(self, type: Type, lane_at: Callable[[Position], Lane | None]) -> Value:
        """A vector (or scalar) whose every element comes from where `lane_at` says."""
        if not isinstance(type, VectorType) or not type.rank:
            lane = lane_at(())
            assert lane
            scalar = self.part(*lane)
            return self.emit(vector.Broadcast(scalar, type)) if isinstance(type, VectorType) else scalar

        def row_at(position: Position) -> Value:
            lanes = [lane_at((*position, index)) for index in range(type.shape[-1])]
            return self.row(lanes) if any(lanes) else self.emit(ub.Poison(VectorType(type.shape[-1:], type.element)))

        return self.from_rows(type, row_at)

    def combine(self, kind: str, lhs: Value, rhs: Value) -> Value:
        op_class = COMBINERS[kind][isinstance(lhs.type.scalar, FloatType)]
        assert op_class
        return self.emit(op_class(lhs, rhs))

    def below(self, bound: Value, length: int) -> Value:
        """A mask of the lanes whose number is less than the index `bound`."""
        numbers = self.emit(vector.Step(VectorType((length,), INDEX)))
        return self.emit(arith.CmpI("slt", numbers, self.splat(bound, length)))

    def both(self, first: Value | None, second: Value | None) -> Value | None:
        """The conjunction of two conditions or masks, where None is true."""
        return self.emit(arith.AndI(first, second)) if first and second else first or second
