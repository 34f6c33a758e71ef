"""Writes contractions, outer products, reductions and scans in terms of single rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pyopt.conversions.vector.lanes import Lane, Lanes, Position, can_unroll, positions
from pyopt.dialects import arith, vector
from pyopt.dialects.arith.combiners import neutral_of
from pyopt.dialects.vector.rewrites.queries import shape_of
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import FloatType, Type
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

contractions = PatternSet()


class _Indexed(NamedTuple):
    """A vector, and the loop along which each of its dimensions runs."""

    value: Value
    loops: Sequence[int | None]

    def lane(self, point: Mapping[int | None, int]) -> Lane:
        return self.value, tuple(point[loop] for loop in self.loops)


class _Contraction:
    """acc[...] = kind(acc[...], the product of the factors), over all points of the loops that the mask allows."""

    def __init__(self, b: Rewriter, kind: str, factors: Sequence[_Indexed], acc: _Indexed, mask: Value | None) -> None:
        self.lanes, self.kind, self.acc = Lanes(b), kind, acc
        element = acc.value.type.scalar
        self.factors = [_Indexed(extended(b, value, element), loops) for value, loops in factors]
        self.extents = {
            loop: size for value, loops in factors for loop, size in zip(loops, shape_of(value), strict=True)
        }
        self.mask = mask and _Indexed(mask, range(len(self.extents)))
        self.reduced = sorted((loop for loop in self.extents if loop not in acc.loops), key=lambda loop: loop or 0)
        self.rows: dict[tuple[Value, tuple[int | None, ...]], Value] = {}

    def result(self) -> Value:
        type = self.acc.value.type
        innermost = {loops[-1] for _, loops in self.factors if loops}
        if self.reduced and (not self.acc.loops or innermost == {self.reduced[-1]}):
            return self.lanes.assemble(type, lambda at: (self.reduce_rows(at), ()))
        assert isinstance(type, VectorType)
        return self.lanes.from_rows(type, self.accumulate_row)

    def row(self, operand: _Indexed, point: Mapping[int | None, int], along: int | None) -> Value:
        """The elements of `operand` at each step of the loop `along`, with the other loops at `point`."""
        key, length = (operand.value, tuple(map(point.get, operand.loops))), self.extents[along]
        if key not in self.rows:
            if along in operand.loops:
                self.rows[key] = self.lanes.row([operand.lane({**point, along: index}) for index in range(length)])
            else:
                self.rows[key] = self.lanes.splat(self.lanes.part(*operand.lane(point)), length)
        return self.rows[key]

    def points(self, at: Position, loops: Sequence[int | None]) -> Iterator[dict[int | None, int]]:
        fixed = dict(zip(self.acc.loops, at, strict=False))
        for rest in positions([self.extents[loop] for loop in loops]):
            yield fixed | dict(zip(loops, rest, strict=True))

    def product(self, rows: Sequence[Value]) -> Value:
        return self.lanes.combine("mul", *rows) if len(rows) == 2 else rows[0]

    def accumulate_row(self, at: Position) -> Value:
        """A whole row of the result at once, updated for each point of the reduction."""
        along, total = self.acc.loops[-1], self.lanes.part(self.acc.value, at)
        for point in self.points(at, self.reduced):
            rows = [self.row(factor, point, along) for factor in self.factors]
            if len(rows) == 2 and self.kind == "add" and isinstance(total.type.scalar, FloatType):
                updated = self.lanes.emit(vector.Fma(rows[0], rows[1], total))
            else:
                updated = self.lanes.combine(self.kind, total, self.product(rows))
            if self.mask:
                updated = self.lanes.emit(arith.Select(self.row(self.mask, point, along), updated, total))
            total = updated
        return total

    def reduce_rows(self, at: Position) -> Value:
        """One element of the result, from rows that run along the reduction."""
        along, total = self.reduced[-1], self.lanes.part(self.acc.value, at)
        for point in self.points(at, self.reduced[:-1]):
            row = self.product([self.row(factor, point, along) for factor in self.factors])
            if self.mask:
                row = _masked(self.lanes, self.kind, row, self.row(self.mask, point, along))
            total = self.lanes.emit(vector.Reduction(self.kind, row, total.type, total))
        return total


def extended(b: Rewriter, value: Value, element: Type) -> Value:
    if value.type.scalar is element:
        return value
    return b.emit(
        (arith.ExtF if isinstance(element, FloatType) else arith.ExtSI)(value, value.type.with_element(element))
    )


def _masked(lanes: Lanes, kind: str, row: Value, mask: Value) -> Value:
    return lanes.emit(arith.Select(mask, row, lanes.emit(arith.Constant(neutral_of(kind, row.type)))))


def _lower(op: Op | None, b: Rewriter, mask: Value | None) -> Value | None:
    if isinstance(op, vector.Reduction) and mask:
        row = _masked(Lanes(b), op.kind, op.source, mask)
        return b.emit(vector.Reduction(op.kind, row, op.result.type, op.acc, op.fastmath))
    if not isinstance(op, vector.Contract | vector.MultiReduction | vector.OuterProduct) or not can_unroll(op):
        return None
    kind = op.kind
    if isinstance(op, vector.Contract):
        *factors, acc = (_Indexed(v, map.dim_positions) for v, map in zip(op.operands, op.indexing_maps, strict=True))
        narrow, wide = op.lhs.type.scalar, op.result.type.scalar
        if narrow is not wide and (
            type(narrow) is not type(wide) or arith.element_bits(narrow) >= arith.element_bits(wide)
        ):
            return None
    elif isinstance(op, vector.MultiReduction):
        loops = range(len(shape_of(op.source)))
        factors = [_Indexed(op.source, loops)]
        acc = _Indexed(op.acc, [each for each in loops if each not in op.reduction_dims])
    else:
        factors = [_Indexed(op.lhs, [0]), _Indexed(op.rhs, [1] * len(shape_of(op.rhs)))]
        kind = kind if op.acc else "add"
        start = op.acc or b.emit(arith.Constant(neutral_of(kind, op.result.type)))
        acc = _Indexed(start, range(len(shape_of(op.result))))
    return _Contraction(b, kind, factors, acc, mask).result()


@contractions(vector.Contract, vector.MultiReduction, vector.OuterProduct, vector.Mask)
def unroll_contraction(op: Op, b: Rewriter) -> bool:
    if isinstance(op.parent, vector.Mask):
        return False
    result = _lower(op.masked, b, op.mask) if isinstance(op, vector.Mask) else _lower(op, b, None)
    if result:
        b.replace(op, result)
    return result is not None


@contractions(vector.Scan)
def unroll_scan(op: vector.Scan, b: Rewriter) -> bool:
    """An exclusive scan starts from the initial value; an inclusive one, as in MLIR, ignores it."""
    if not can_unroll(op):
        return False
    lanes, dim, shape = Lanes(b), op.reduction_dim, shape_of(op.source)
    # Whole rows are combined, unless the scan runs along them.
    depth = max(len(shape) - 1, dim + 1)
    running: dict[Position, Value] = {}
    for at in positions(shape[:depth]):
        before = (*at[:dim], at[dim] - 1, *at[dim + 1 :])
        if at[dim]:
            running[at] = lanes.combine(op.kind, running[before], lanes.part(op.source, at if op.inclusive else before))
        elif op.inclusive:
            running[at] = lanes.part(op.source, at)
        else:
            running[at] = lanes.part(op.initial_value, at[:dim] + at[dim + 1 :])

    def scanned(at: Position) -> Lane:
        return running[at[:depth]], at[depth:]

    totals = lanes.assemble(op.accumulated_value.type, lambda at: scanned((*at[:dim], shape[dim] - 1, *at[dim:])))
    b.replace(op, [lanes.assemble(op.dest.type, scanned), totals])
    return True
