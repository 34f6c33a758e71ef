"""`--linalg-tile-contractions`: register tiles for matmuls, convolutions, pooling and other reductions.

`tile_plans` has the terms. Each element takes its terms in the original order, unless the body lets them be regrouped.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.analysis.aliases import Aliases
from pyopt.dialects import arith, linalg, memref, vector
from pyopt.dialects.linalg.dependences import independent_ops
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part, with_constants
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr, element_size
from pyopt.ir.shaped import DYNAMIC, MemRefType, TensorType, VectorType, size_product
from pyopt.ir.symbols import SymbolTables, symbol_references
from pyopt.ir.types import I1
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.kernels.accesses import Access, accesses_of
from pyopt.transforms.kernels.constant_data import Axis, Rearrangement, row_major_strides
from pyopt.transforms.kernels.neighbours import Neighbours, find_neighbours
from pyopt.transforms.kernels.options import CACHE_LINE, REGISTERS, VECTOR_BITS
from pyopt.transforms.kernels.outlining import mark_as_kernel
from pyopt.transforms.kernels.tile_plans import CACHE_BYTES, Plan, Processor, constant_bytes, plan_tiles
from pyopt.transforms.kernels.vectors import Point, VectorWriter
from pyopt.transforms.scf.loop_builder import LoopBuilder

# In a point, the column's place within its panel.
_LANE = -1


@declare_pass("linalg-tile-contractions", title="LinalgTileContractions")
def tile_contractions(
    root: Op,
    *,
    vector_bits: int = VECTOR_BITS,
    registers: int = REGISTERS,
    block_rows: int = option(48, "The rows of a cache block", minimum=1),
    block_depth: int = option(8192, "The most reduction steps of a cache block", minimum=1),
) -> None:
    """Give matmuls, convolutions and pooling cache blocks, packed operands, register tiles and epilogues."""
    symbols, aliases = SymbolTables(), Aliases()
    available = dict.fromkeys(independent_ops(root))
    plans = [(op, plan) for op in available if (plan := plan_tiles(op, Processor(vector_bits, registers), symbols))]
    constants: list[Value] = []
    for op, plan in plans:
        step = _depth_step(op, plan, block_depth)
        neighbours = find_neighbours(op, plan, available, aliases, with_prologue=step is None)
        constants += [access.value for access in plan.packed if constant_bytes(access.value, symbols)]
        _Kernel(op, plan, neighbours, symbols).emit(-(-block_rows // plan.rows) * plan.rows, step)
    _erase_unused_constants(root, constants, symbols)


def _depth_step(op: linalg.StructuredOp, plan: Plan, block_depth: int) -> int | None:
    """How many steps of the outermost reduction loop make a cache block; None if all do."""
    first, *others = (op.static_trip_counts()[loop] for loop in plan.reductions)
    row_bytes = plan.columns * element_size(plan.output.value.type.scalar)
    depth = min(block_depth, CACHE_BYTES // row_bytes) if plan.packed else block_depth
    step = max(depth // max(math.prod(trips for trips in others if trips != DYNAMIC), 1), 1)
    return None if DYNAMIC != first <= step else step


def _erase_unused_constants(root: Op, buffers: Sequence[Value], symbols: SymbolTables) -> None:
    holders: dict[Op | None, None] = {}
    for buffer in buffers:
        while (op := buffer.op) and op.block and op.is_unused:
            if isinstance(op, memref.GetGlobal):
                holders[symbols.lookup(op, op.symbol)] = None
            buffer = op.operands[0] if op.operands else buffer
            op.erase()
    used = {reference.root for op in root.walk() for reference in symbol_references(op)} if holders else set()
    for holder in holders:
        is_private = isinstance(holder, memref.Global) and holder.visibility == "private"
        if isinstance(holder, memref.Global) and is_private and root.contains(holder) and holder.sym_name not in used:
            holder.erase()


class _Kernel(VectorWriter):
    def __init__(self, op: linalg.StructuredOp, plan: Plan, neighbours: Neighbours, symbols: SymbolTables) -> None:
        self.op, self.plan, self.symbols = op, plan, symbols
        self.prologue, self.epilogue, self.postponed = neighbours
        self.last = self.epilogue.op if self.epilogue else op
        b = LoopBuilder.preceding(self.last)
        b.loc = op.loc
        super().__init__(b, accesses_of(op), plan.column, plan.lanes)
        roles = (plan.row, plan.column, *plan.reductions)
        self.outer_loops = [loop for loop in range(len(op.iterators)) if loop not in roles]
        (self.panel_count,) = with_constants([b.apply(arith.CeilDivUI, self.extents[plan.column], plan.columns)])
        self.packed: dict[Access, Value] = {}
        #: Where the sums are kept.
        self.sums = self.epilogue.accesses[-1] if self.epilogue and self.can_sum_in_result() else plan.output
        #: The panel that is being worked on.
        self.panel: Mixed = 0

    def can_sum_in_result(self) -> bool:
        """Whether the op's own output is needed by nothing but the kernel."""
        if not (self.prologue and self.epilogue):
            return False
        own, ops = self.plan.output.value, (self.prologue.op, self.op, self.epilogue.op)
        is_private = all(user in ops or isinstance(user, memref.Dealloc) for user in own.users)
        return is_private and own.type.scalar is self.epilogue.accesses[-1].value.type.scalar

    def emit(self, block_rows: int, depth_step: int | None) -> None:
        b, scratch = self.b, []
        for access in self.plan.packed:
            if data := constant_bytes(access.value, self.symbols):
                self.packed[access] = self.pack_constant(access, data)
            else:
                scratch.append(self.packed.setdefault(access, self.pack(access)))
        with b.before(self.last):
            self.compute(block_rows, depth_step)
        for buffer in scratch:
            b.insert(memref.Dealloc(buffer))
        for free in self.postponed:
            b.move(free)
        for op in (self.op, *[each.op for each in (self.prologue, self.epilogue) if each]):
            b.erase(op)
        own = self.plan.output.value
        if self.sums is not self.plan.output and own.op:
            for unused in (*own.users, own.op):
                b.erase(unused)

    # Packing.

    def packed_loops(self, access: Access) -> list[int]:
        """One for each dimension of the packed copy but the last; the column loop stands for the panels."""
        return [loop for loop in (*self.outer_loops, self.plan.column, *self.plan.reductions) if access.uses(loop)]

    def packed_entries(self, access: Access, entries: Point, panel: Mixed, lane: Mixed) -> list[Mixed]:
        return [*[panel if loop == self.plan.column else entries[loop] for loop in self.packed_loops(access)], lane]

    def packed_shape(self, access: Access) -> list[Mixed]:
        return self.packed_entries(access, self.extents, self.panel_count, self.plan.columns)

    def pack_constant(self, access: Access, data: bytes) -> Value:
        source, column, width = memref.type_of(access.value), self.plan.column, self.plan.columns
        loops = self.packed_loops(access)
        sizes = dict(zip(access.map.dim_positions, source.shape, strict=True))
        shape = (*[-(-sizes[loop] // width) if loop == column else sizes[loop] for loop in loops], width)
        reads = dict(zip(access.map.dim_positions, row_major_strides(source.shape), strict=True))
        writes = dict(zip(loops, row_major_strides(shape), strict=False))
        axes = [Axis(sizes[loop], reads[loop], writes[loop]) for loop in loops if loop != column]
        packed = Rearrangement(data, element_size(source.element), math.prod(shape))
        for panel, first in enumerate(range(0, sizes[column], width)):
            lanes = Axis(min(width, sizes[column] - first), reads[column], 1)
            packed.copy([*axes, lanes], first * reads[column], panel * writes[column])
        type, table = MemRefType(shape, source.element), next(op for op in self.op.ancestors() if op.symbol_table)
        value = DenseElementsAttr(TensorType(shape, source.element), packed.result())
        name = self.symbols.unused_name(table, "__packed")
        with self.b.at_start(table.regions[0].entry):
            self.symbols.insert(table, self.b.insert(memref.Global(name, type, value, True, CACHE_LINE, "private")))
        return self.b.emit(memref.GetGlobal(name, type))

    def pack(self, access: Access) -> Value:
        """Lay a panel out in the order in which the tiles read it, padded to whole tiles."""
        b, shape = self.b, self.packed_shape(access)
        type = MemRefType(static_part(shape), access.value.type.scalar)
        packed = b.emit(memref.Alloc(type, dynamic_part(shape), alignment=CACHE_LINE))
        with b.before(self.last):
            self.fill_packed(access, packed)
        return packed

    def fill_packed(self, access: Access, packed: Value) -> None:
        b, column, width = self.b, self.plan.column, self.plan.columns
        batches = [loop for loop in self.outer_loops if access.uses(loop)]
        point = self.enter_tasks({**{loop: self.extents[loop] for loop in batches}, column: self.panel_count})
        depths = [loop for loop in self.plan.reductions if access.uses(loop)]
        if access.is_contiguous_along(column):
            point |= {loop: b.enter_for(0, self.extents[loop]) for loop in depths}
            for piece in self.vectors_of(point):
                place = b.values(self.packed_entries(access, point, self.panel, piece[_LANE]))
                b.insert(vector.Store(self.load(access, piece), packed, place))
            return
        # This transposes. Each cache line is used up at once: lines a whole row apart may evict each other.
        run = CACHE_LINE // element_size(packed.type.scalar)
        point |= {loop: b.enter_for(0, self.extents[loop]) for loop in depths[:-1]}
        starts = {loop: b.enter_for(0, self.extents[loop], run) for loop in depths[-1:]}
        lane = b.enter_for(0, width)
        point |= {loop: b.enter_for(at, b.min(b.add(at, run), self.extents[loop])) for loop, at in starts.items()}
        point[column] = b.min(b.add(point[column], lane), b.sub(self.extents[column], 1))
        element = b.emit(memref.Load(access.value, self.indices(access, point)))
        b.insert(memref.Store(element, packed, b.values(self.packed_entries(access, point, self.panel, lane))))

    # Loops.

    def enter_tasks(self, counts: Point) -> Point:
        """Go on inside one parallel loop over all of these, so that a thread's share of it is close together."""
        b, column, width = self.b, self.plan.column, self.plan.columns
        total = b.value(1)
        for count in counts.values():
            total = b.mul(total, count)
        (rest,) = b.enter_parallel([LoopRange(0, total, 1)])
        mark_as_kernel(b.current_block.parent)
        outermost, *others = counts
        point: Point = {}
        for loop in reversed(others):
            point[loop] = b.apply(arith.RemUI, rest, counts[loop])
            rest = b.apply(arith.DivUI, rest, counts[loop])
        point[outermost] = rest
        self.panel = point[column]
        point[column] = b.mul(self.panel, width)
        return point

    def has_large_panels(self) -> bool:
        """If so, each is used up before the next is begun. If not, each row is."""
        types = [memref.type_of(access.value) for access in self.plan.packed]
        counts = [size_product([*type.shape, element_size(type.element)]) for type in types]
        return DYNAMIC in counts or sum(counts) > CACHE_BYTES // 2

    def compute(self, block_rows: int, depth_step: int | None) -> None:
        b, plan = self.b, self.plan
        row_count = self.extents[plan.row]
        batches = [loop for loop in self.outer_loops if any(access.uses(loop) for access in plan.packed)]
        rows: Point = {loop: self.extents[loop] for loop in self.outer_loops if loop not in batches}
        rows[plan.row] = b.apply(arith.CeilDivUI, row_count, block_rows)
        panels: Point = {plan.column: self.panel_count}
        outermost: Point = {loop: self.extents[loop] for loop in batches}
        point = self.enter_tasks(outermost | (panels | rows if self.has_large_panels() else rows | panels))
        first = b.mul(point[plan.row], block_rows)
        end = b.min(b.add(first, block_rows), row_count)
        ranges = [LoopRange(0, self.extents[loop], 1) for loop in plan.reductions]
        with b.before(b.current_block.terminator):
            if depth_step:
                start = b.enter_for(0, ranges[0].upper, depth_step)
                ranges[0] = LoopRange(start, b.min(b.add(start, depth_step), ranges[0].upper), 1)
            self.sum_block(point, first, end, ranges)
        if self.epilogue:
            point[plan.row] = b.enter_for(first, end)
            point[plan.column] = b.add(point[plan.column], b.enter_for(0, plan.columns, plan.lanes))
            accesses = [self.sums if each.value is plan.output.value else each for each in self.epilogue.accesses]
            self.store(self.run_body(self.epilogue.op, accesses, point, {}), accesses[-1], point)

    def sum_block(self, point: Point, first: Value, end: Value, ranges: Sequence[LoopRange]) -> None:
        b, height, row_count = self.b, self.plan.rows, self.extents[self.plan.row]
        (left_over,) = with_constants([b.apply(arith.RemUI, row_count, height)])
        whole_end = b.sub(row_count, left_over)
        with b.before(b.current_block.terminator):
            top = b.enter_for(first, b.min(end, whole_end), height)
            self.sum_tile(point, [b.add(top, offset) for offset in range(height)], ranges)
        if left_over == 0:
            return
        # It runs at most once, in the last block.
        top = b.enter_for(whole_end, end, height)
        if isinstance(left_over, int):
            self.sum_tile(point, [b.add(top, offset) for offset in range(left_over)], ranges)
        else:
            # The last row is computed several times, and the same values are stored.
            last = b.sub(row_count, 1)
            self.sum_tile(point, [b.min(b.add(top, offset), last) for offset in range(height - 1)], ranges)

    def sum_tile(self, point: Point, rows: Sequence[Value], ranges: Sequence[LoopRange]) -> None:
        b, plan = self.b, self.plan
        accesses = accesses_of(self.op)

        def reduce(point: Point, level: int, tile: Sequence[Value]) -> Sequence[Value]:
            if level < len(ranges):
                loop = plan.reductions[level]
                return b.loop(ranges[level], tile, lambda at, carried: reduce({**point, loop: at}, level + 1, carried))
            loaded: dict[object, Value] = {}
            totals = []
            for place, total in zip(places, tile, strict=True):
                known = {plan.output: total}
                for access in plan.inputs:
                    key = access, access.uses(plan.row) and place[plan.row], access.uses(plan.column) and place[_LANE]
                    if key not in loaded:
                        loaded[key] = self.read(access, point | place)
                    known.setdefault(access, loaded[key])
                totals.append(self.run_body(self.op, accesses, place, known))
            return totals

        pieces = self.vectors_of(point)
        places = [{**piece, plan.row: row} for row in rows for piece in pieces]
        if self.prologue:
            tile = [self.run_body(self.prologue.op, self.prologue.accesses, each, {}) for each in places]
        else:
            tile = [self.load(self.sums, each) for each in places]
        for each, total in zip(places, reduce({}, 0, tile), strict=True):
            self.store(total, self.sums, each)

    # One vector of a tile.

    def vectors_of(self, point: Point) -> list[Point]:
        """Those of the panel's row that starts at `point`."""
        column, lanes = self.plan.column, range(0, self.plan.columns, self.plan.lanes)
        return [{**point, column: self.b.add(point[column], lane), _LANE: lane} for lane in lanes]

    def mask_at(self, point: Point) -> Value | None:
        """A panel may end in whole vectors that do not exist, and begin with some that always do."""
        b, plan, extent = self.b, self.plan, self.extents[self.plan.column]
        if isinstance(extent, int):
            in_last_panel, lane = extent % plan.columns, point.get(_LANE)
            if not in_last_panel or (isinstance(lane, int) and lane + plan.lanes <= in_last_panel):
                return None
        return b.emit(vector.CreateMask([b.sub(extent, point[plan.column])], VectorType((plan.lanes,), I1)))

    def read(self, access: Access, point: Point) -> Value:
        if packed := self.packed.get(access):
            place = self.b.values(self.packed_entries(access, point, self.panel, point[_LANE]))
            return self.b.emit(vector.Load(packed, place, self.vector_of(packed)))
        return super().read(access, point)
