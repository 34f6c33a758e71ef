"""Runs the body of a structured op on vectors, whose lanes are consecutive steps of one *column* loop."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, linalg, memref, vector
from pyopt.dialects.affine.compose import folded_results
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import CloneMap, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1
from pyopt.transforms.kernels.accesses import Access
from pyopt.transforms.scf.loop_builder import LoopBuilder

#: A value for each loop of the op.
Point = dict[int | None, Mixed]


class VectorWriter:
    """It takes the trip counts from the `accesses` that list the loops."""

    def __init__(self, b: LoopBuilder, accesses: Sequence[Access], column: int, lanes: int) -> None:
        self.b, self.column, self.lanes = b, column, lanes
        self.extents: Point = {None: 1}
        for value, map in accesses:
            for dim, loop in enumerate(map.dim_positions):
                if loop not in self.extents:
                    self.extents[loop] = b.size(value, dim)

    def indices(self, access: Access, point: Point) -> list[Value]:
        entries = [point.get(loop, 0) for loop in range(access.map.dim_count)]
        return self.b.values([self._evaluate(index, entries) for index in access.map.results])

    def _evaluate(self, index: AffineExpr, point: Sequence[Mixed]) -> Mixed:
        if isinstance(index, AffineDim):
            return point[index.position]
        return folded_results(self.b, AffineMap(len(point), 0, (index,)), point)[0]

    def vector_of(self, value: Value) -> VectorType:
        return VectorType((self.lanes,), value.type.scalar)

    def mask_along(self, loop: int, point: Point) -> Value | None:
        """The lanes that exist; None if all always do."""
        b, extent = self.b, self.extents[loop]
        if isinstance(extent, int) and extent % self.lanes == 0:
            return None
        return b.emit(vector.CreateMask([b.sub(extent, point[loop])], VectorType((self.lanes,), I1)))

    def mask_at(self, point: Point) -> Value | None:
        return self.mask_along(self.column, point)

    def trimmed(self, access: Access) -> Access:
        """Vectors lie along a buffer's last dimension, so those of one element at the end have to go."""
        (value, map), last = access, access.row_dim
        assert last is not None
        if last == len(map.results) - 1:
            return access
        groups = (*[(dim,) for dim in range(last)], tuple(range(last, len(map.results))))
        return Access(
            self.b.emit(memref.CollapseShape.build(value, groups)), map.replace(results=map.results[: last + 1])
        )

    def load_masked(self, access: Access, point: Point, mask: Value | None, lanes: int | None = None) -> Value:
        access = self.trimmed(access)
        b, indices, type = (
            self.b,
            self.indices(access, point),
            VectorType((lanes or self.lanes,), access.value.type.scalar),
        )
        if mask is None:
            return b.emit(vector.Load(access.value, indices, type))
        return b.emit(vector.MaskedLoad(access.value, indices, mask, b.emit(arith.Constant.of(0, type)), type))

    def load(self, access: Access, point: Point) -> Value:
        b, step = self.b, access.step_along(self.column)
        if step == 1:
            return self.load_masked(access, point, self.mask_at(point))
        # The elements between are loaded too, but none after the last that is wanted.
        assert step
        count = b.min(b.sub(self.extents[self.column], point[self.column]), self.lanes)
        mask = b.emit(vector.CreateMask([b.add(b.mul(b.sub(count, 1), step), 1)], VectorType((self.lanes * step,), I1)))
        span = self.load_masked(access, point, mask, self.lanes * step)
        return b.emit(vector.Shuffle(span, span, tuple(range(0, self.lanes * step, step))))

    def store(self, row: Value, access: Access, point: Point) -> None:
        access = self.trimmed(access)
        buffer, indices, mask = access.value, self.indices(access, point), self.mask_at(point)
        self.b.insert(vector.MaskedStore(buffer, indices, mask, row) if mask else vector.Store(row, buffer, indices))

    def read(self, access: Access, point: Point) -> Value:
        """A vector, or a scalar if all columns have the same."""
        if not is_buffer(access.value.type):
            return access.value
        if not access.uses(self.column):
            return self.b.emit(memref.Load(access.value, self.indices(access, point)))
        return self.load(access, point)

    def run_body(
        self, op: linalg.StructuredOp, accesses: Sequence[Access], point: Point, known: dict[Access, Value]
    ) -> Value:
        b = self.b
        mapping: CloneMap = {
            argument: known.get(access) or self.read(access, point)
            for argument, access in zip(op.payload.arguments, accesses, strict=True)
            if argument.uses
        }

        def widened(value: Value) -> Value:
            value = mapping.get(value, value)
            is_wide = isinstance(value.type, VectorType)
            return value if is_wide else b.emit(vector.Broadcast(value, self.vector_of(value)))

        for inner in op.payload.without_terminator():
            if any(isinstance(mapping.get(value, value).type, VectorType) for value in inner.operands):
                types = [self.vector_of(result) for result in inner.results]
                copy = b.insert(inner.create([widened(value) for value in inner.operands], types, inner.properties))
                mapping.update(zip(inner.results, copy.results, strict=True))
            else:
                b.clone(inner, mapping)
        return widened(op.yielded[0])
