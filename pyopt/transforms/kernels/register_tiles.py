"""`--linalg-tile-contractions`: cache blocks, packed operands and register tiles for matmuls and convolutions.

Call the loop along the output's rows the *column* loop. One input, the *panel*, depends on it. The other, the
*broadcast*, does not, but depends on a *row* loop that the panel does not. A tile of a few rows of a few
vectors then stays in registers through the reduction: each step loads one piece of the panel, and one scalar
of the broadcast for each row. Each element takes its terms in the original order.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import arith, linalg, memref, vector
from pyopt.dialects.affine.compose import folded_results
from pyopt.dialects.linalg.dependences import independent_ops, iterators_by_maps
from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part, with_constants
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, VectorType, size_product
from pyopt.ir.types import I1, IntegerType, NumberType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.kernels.interchange import uses_loop
from pyopt.transforms.kernels.options import REGISTERS, VECTOR_BITS
from pyopt.transforms.scf.loop_builder import LoopBuilder

# With fewer steps than this, packing costs more than the tiles gain.
_LEAST_STEPS = 1 << 13
_CACHE_LINE = 64

#: A value for each loop of the op.
Point = dict[int, Mixed]


class _Operand(NamedTuple):
    value: Value
    map: AffineMap

    def uses(self, loop: int) -> bool:
        return any(uses_loop(index, loop) for index in self.map.results)


class _Roles(NamedTuple):
    panel: _Operand
    broadcast: _Operand
    output: _Operand
    row: int
    column: int
    reductions: list[int]


class _Sizes(NamedTuple):
    """In elements: the rows and columns of a register tile, and the rows and depth of a cache block."""

    rows: int
    columns: int
    block_rows: int
    block_depth: int


@declare_pass("linalg-tile-contractions", title="LinalgTileContractions")
def tile_contractions(
    root: Op,
    *,
    vector_bits: int = VECTOR_BITS,
    registers: int = REGISTERS,
    block_rows: int = option(48, "The rows of a cache block", minimum=1),
    block_depth: int = option(256, "The reduction steps of a cache block", minimum=1),
) -> None:
    """Give matmuls and convolutions cache blocks, packed operands and register tiles."""
    for op in independent_ops(root):
        if roles := _find_roles(op):
            lanes = max(vector_bits // arith.element_bits(roles.output.value.type), 1)
            columns = op.static_trip_counts()[roles.column]
            vectors = min(max(registers // 8, 1), registers if columns == DYNAMIC else -(-columns // lanes))
            # The panel's vectors, a broadcast and a product need registers too.
            rows = max(min((registers - vectors - 2) // vectors, 8), 1)
            sizes = _Sizes(rows, vectors * lanes, -(-block_rows // rows) * rows, block_depth)
            _Kernel(op, roles, sizes).emit()


def _can_vectorize(op: linalg.StructuredOp) -> bool:
    """The body also runs on padding, so nothing in it may trap."""
    body = op.payload.without_terminator()
    values = [*op.payload.arguments, *(value for inner in body for value in (*inner.operands, *inner.results))]
    is_safe = all((inner.elementwise or isinstance(inner, ConstantLike)) and inner.is_speculatable() for inner in body)
    if not (is_safe and all(isinstance(value.type, NumberType) for value in values)):
        return False
    if any(isinstance(value.type, IntegerType) and value.type.signedness for value in values):
        return False
    # In a vector, elements of any other width lie closer together than they do in a memref.
    return all(arith.element_bits(argument.type) in (8, 16, 32, 64) for argument in op.payload.arguments)


def _find_roles(op: linalg.StructuredOp) -> _Roles | None:
    if not (len(op.operands) == 3 and op.input_count == 2 and all(isinstance(v.type, MemRefType) for v in op.operands)):
        return None
    first, second, output = map(_Operand, op.operands, op.maps)
    loops, trips = output.map.dim_positions, op.static_trip_counts()
    reductions = [loop for loop, iterator in enumerate(iterators_by_maps(op)) if iterator != linalg.PARALLEL]
    layout = memref.type_of(output.value).strided
    if not (reductions and loops and layout and layout.strides[-1] == 1 and output.map.is_projected_permutation()):
        return None
    steps = size_product(trips)
    if set(reductions) & set(loops) or DYNAMIC != steps < _LEAST_STEPS or not _can_vectorize(op):
        return None
    *outer, column = (loop for loop in loops if loop is not None)
    panel, broadcast = (first, second) if first.uses(column) else (second, first)
    rows = [loop for loop in outer if broadcast.uses(loop) and not panel.uses(loop) and trips[loop] != 1]
    if not rows or broadcast.uses(column) or not panel.uses(column) or trips[column] == 1:
        return None
    # Packing a panel that a sliding window reads would copy each element many times.
    if not panel.map.is_projected_permutation():
        return None
    return _Roles(panel, broadcast, output, rows[-1], column, reductions)


class _Kernel:
    def __init__(self, op: linalg.StructuredOp, roles: _Roles, sizes: _Sizes) -> None:
        self.op, self.roles, self.sizes = op, roles, sizes
        self.b = b = LoopBuilder.preceding(op)
        self.extents = [b.size(op.operands[position], dim) for position, dim in op.loop_sources()]
        self.depths = [self.extents[loop] for loop in roles.reductions]
        others = [loop for loop in range(len(self.extents)) if loop not in (roles.row, roles.column, *roles.reductions)]
        self.batch_loops = [loop for loop in others if roles.panel.uses(loop)]
        self.free_loops = [loop for loop in others if not roles.panel.uses(loop)]

    def emit(self) -> None:
        b, roles, sizes = self.b, self.roles, self.sizes
        (panel_count,) = with_constants([b.apply(arith.CeilDivUI, self.extents[roles.column], sizes.columns)])
        batches = [self.extents[loop] for loop in self.batch_loops]
        packed = self.allocate([*batches, panel_count, *self.depths, sizes.columns], roles.panel)
        with b.before(self.op):
            self.pack_panels(packed, panel_count)
        with b.before(self.op):
            self.compute(packed, panel_count)
        b.insert(memref.Dealloc(packed))
        b.erase(self.op)

    def allocate(self, shape: Sequence[Mixed], like: _Operand) -> Value:
        type = MemRefType(static_part(shape), like.value.type.scalar)
        return self.b.emit(memref.Alloc(type, dynamic_part(shape), alignment=_CACHE_LINE))

    def indices(self, operand: _Operand, point: Point) -> list[Value]:
        entries = [point.get(loop, 0) for loop in range(len(self.extents))]
        return self.b.values(folded_results(self.b, operand.map, entries))

    def vector_of(self, value: Value) -> VectorType:
        return VectorType((self.sizes.columns,), value.type.scalar)

    def enter_parallel(self, loops: Sequence[int], last: LoopRange) -> tuple[Point, Value]:
        *variables, own = self.b.enter_parallel([*(LoopRange(0, self.extents[loop], 1) for loop in loops), last])
        return dict(zip(loops, variables, strict=True)), own

    def edge_mask(self, first_column: Value) -> Value | None:
        """The columns of a tile that exist; None if all always do."""
        extent = self.extents[self.roles.column]
        if isinstance(extent, int) and extent % self.sizes.columns == 0:
            return None
        return self.b.emit(vector.CreateMask([self.b.sub(extent, first_column)], VectorType((self.sizes.columns,), I1)))

    def load_row(self, operand: _Operand, point: Point, mask: Value | None) -> Value:
        b, indices, type = self.b, self.indices(operand, point), self.vector_of(operand.value)
        if mask is None:
            return b.emit(vector.Load(operand.value, indices, type))
        return b.emit(vector.MaskedLoad(operand.value, indices, mask, b.emit(arith.Constant.of(0, type)), type))

    def pack_panels(self, packed: Value, panel_count: Mixed) -> None:
        """Lay the panel out in the order in which the tiles read it, padded to whole tiles."""
        b, roles, width = self.b, self.roles, self.sizes.columns
        point, panel = self.enter_parallel(self.batch_loops, LoopRange(0, panel_count, 1))
        first_column = point[roles.column] = b.mul(panel, width)
        mask, layout = self.edge_mask(first_column), memref.type_of(roles.panel.value).strided
        *outer, last = roles.reductions
        point |= {loop: b.enter_for(0, self.extents[loop]) for loop in outer}
        if roles.panel.map.dim_positions[-1] == roles.column and layout and layout.strides[-1] == 1:
            point[last] = b.enter_for(0, self.extents[last])
            b.insert(vector.Store(self.load_row(roles.panel, point, mask), packed, self.packed_indices(point, panel)))
            return
        # This transposes. Each cache line is used up at once: lines a whole row apart may evict each other.
        run = _CACHE_LINE * 8 // arith.element_bits(packed.type)
        start = b.enter_for(0, self.extents[last], run)
        lane = b.enter_for(0, width)
        point[last] = b.enter_for(start, b.min(b.add(start, run), self.extents[last]))
        point[roles.column] = b.min(b.add(first_column, lane), b.sub(self.extents[roles.column], 1))
        element = b.emit(memref.Load(roles.panel.value, self.indices(roles.panel, point)))
        b.insert(memref.Store(element, packed, [*self.packed_indices(point, panel)[:-1], lane]))

    def packed_indices(self, point: Point, panel: Value) -> list[Value]:
        batch, depth = ([point[loop] for loop in loops] for loops in (self.batch_loops, self.roles.reductions))
        return self.b.values([*batch, panel, *depth, 0])

    def compute(self, packed: Value, panel_count: Mixed) -> None:
        b, roles, sizes = self.b, self.roles, self.sizes
        row_count = self.extents[roles.row]
        point, block = self.enter_parallel(
            self.batch_loops + self.free_loops, LoopRange(0, row_count, sizes.block_rows)
        )
        block_end = b.min(b.add(block, sizes.block_rows), row_count)
        inner_depth = math.prod(depth for depth in self.depths[1:] if isinstance(depth, int))
        step = max(sizes.block_depth // max(inner_depth, 1), 1)
        start = b.enter_for(0, self.depths[0], step)
        depth_ranges = [LoopRange(start, b.min(b.add(start, step), self.depths[0]), 1)]
        depth_ranges += [LoopRange(0, depth, 1) for depth in self.depths[1:]]
        panel = b.enter_for(0, panel_count)
        first_column = point[roles.column] = b.mul(panel, sizes.columns)
        mask = self.edge_mask(first_column)
        first_row = b.enter_for(block, block_end, sizes.rows)
        rows = [b.add(first_row, offset) for offset in range(sizes.rows)]
        if not (isinstance(row_count, int) and row_count % sizes.rows == 0):
            # A tile that hangs over the edge computes the last row several times, and stores the same values.
            rows = [b.min(row, b.sub(row_count, 1)) for row in rows]
        tile = [self.load_row(roles.output, {**point, roles.row: row}, mask) for row in rows]

        def reduce(point: Point, level: int, tile: Sequence[Value]) -> Sequence[Value]:
            if level < len(depth_ranges):
                loop = roles.reductions[level]
                return b.loop(
                    depth_ranges[level], tile, lambda at, carried: reduce({**point, loop: at}, level + 1, carried)
                )
            piece = b.emit(vector.Load(packed, self.packed_indices(point, panel), self.vector_of(packed)))
            return [self.step({**point, roles.row: row}, piece, total) for row, total in zip(rows, tile, strict=True)]

        for row, total in zip(rows, reduce(point, 0, tile), strict=True):
            output, indices = roles.output.value, self.indices(roles.output, {**point, roles.row: row})
            b.insert(vector.MaskedStore(output, indices, mask, total) if mask else vector.Store(total, output, indices))

    def step(self, point: Point, piece: Value, total: Value) -> Value:
        """The op's body, on one row of the tile."""
        b, broadcast = self.b, self.roles.broadcast
        scalar = b.emit(memref.Load(broadcast.value, self.indices(broadcast, point)))
        inputs = (
            [piece, scalar] if _Operand(self.op.operands[0], self.op.maps[0]) == self.roles.panel else [scalar, piece]
        )
        mapping: CloneMap = dict(zip(self.op.payload.arguments, (*inputs, total), strict=True))

        def widened(value: Value) -> Value:
            value = mapping.get(value, value)
            return (
                value if isinstance(value.type, VectorType) else b.emit(vector.Broadcast(value, self.vector_of(value)))
            )

        for inner in self.op.payload.without_terminator():
            if any(isinstance(mapping.get(value, value).type, VectorType) for value in inner.operands):
                types = [self.vector_of(result) for result in inner.results]
                copy = b.insert(inner.create([widened(value) for value in inner.operands], types, inner.properties))
                mapping.update(zip(inner.results, copy.results, strict=True))
            else:
                b.clone(inner, mapping)
        return widened(self.op.yielded[0])
