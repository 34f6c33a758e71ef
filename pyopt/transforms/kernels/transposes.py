"""`--linalg-tile-transposes`: vectors for ops that write along one loop, the *column*, and read along another.

Squares of such inputs are transposed in registers. If the other loop, the *depth*, is a reduction, each lane then sums
its own row in the original order.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, linalg, memref, vector
from pyopt.dialects.linalg.dependences import accumulations_of, independent_ops, iterators_by_maps
from pyopt.interfaces.control_flow import LoopRange
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, size_product
from pyopt.passes.declaration import declare_pass
from pyopt.transforms.kernels.accesses import Access, accesses_of, can_vectorize
from pyopt.transforms.kernels.options import CACHE_LINE, VECTOR_BITS
from pyopt.transforms.kernels.vectors import Point, VectorWriter
from pyopt.transforms.scf.loop_builder import LoopBuilder

_LEAST_STEPS = 1 << 10
_LEAST_LANES, _MOST_LANES = 4, 16


@declare_pass("linalg-tile-transposes", title="LinalgTileTransposes")
def tile_transposes(root: Op, *, vector_bits: int = VECTOR_BITS) -> None:
    """Run transposing ops, and reductions of rows that must keep their order, on squares of vectors."""
    for op in independent_ops(root):
        if not (loops := _column_and_depth(op)):
            continue
        trips = [op.static_trip_counts()[loop] for loop in loops]
        widest = max(arith.element_bits(argument.type) for argument in op.payload.arguments)
        # A square that would be less than half full is too large.
        limits = [_MOST_LANES, vector_bits // widest, *[2 * count - 1 for count in trips if count != DYNAMIC]]
        if min(limits) >= _LEAST_LANES:
            _Transposer(op, *loops, lanes=1 << min(limits).bit_length() - 1).emit()


def _contiguous_loop(access: Access) -> int | None:
    return None if access.row_dim is None else access.map.dim_positions[access.row_dim]


def _column_and_depth(op: linalg.StructuredOp) -> tuple[int, int] | None:
    trips = op.static_trip_counts()
    if (
        len(op.destinations) != 1
        or op.destinations[0] in op.input_values
        or DYNAMIC != size_product(trips) < _LEAST_STEPS
    ):
        return None
    if not (all(map.is_projected_permutation(allow_zeros=True) for map in op.maps) and can_vectorize(op)):
        return None
    *inputs, output = accesses_of(op)
    column = _contiguous_loop(output)
    depths = {_contiguous_loop(access) for access in inputs if access.uses(column)} - {column}
    if column is None or len(depths) != 1 or (depth := depths.pop()) is None:
        return None
    reductions = [
        loop for loop, kind in enumerate(iterators_by_maps(op)) if kind != linalg.PARALLEL and trips[loop] != 1
    ]
    # A sum that may be regrouped runs better along its own row.
    keeps_order = reductions[-1:] == [depth] and not accumulations_of(op, fast_math=False, allow_zeros=True)
    return (column, depth) if not reductions or (keeps_order and not any(map(output.uses, reductions))) else None


class _Transposer(VectorWriter):
    def __init__(self, op: linalg.StructuredOp, column: int, depth: int, *, lanes: int) -> None:
        self.op, self.depth = op, depth
        super().__init__(LoopBuilder.preceding(op), accesses_of(op), column, lanes)
        self.accesses = accesses_of(op)

    def emit(self) -> None:
        b, depth, output = self.b, self.depth, self.accesses[-1]
        others = [loop for loop in range(len(self.op.iterators)) if loop not in (self.column, depth)]
        kept = [*filter(output.uses, others), self.column, *filter(output.uses, [depth])]
        steps = dict.fromkeys(others, 1) | dict.fromkeys((self.column, depth), self.lanes)
        variables = b.enter_parallel([LoopRange(0, self.extents[loop], steps[loop]) for loop in kept])
        point: Point = dict(zip(kept, variables, strict=True))
        across = [each for each in self.accesses if each.uses(self.column) and _contiguous_loop(each) == depth]
        squares = {access: self.new_square(access) for access in across}
        point |= {
            loop: b.enter_for(0, self.extents[loop], steps[loop]) for loop in (*others, depth) if loop not in kept
        }
        for access, square in squares.items():
            self.fill_square(access, square, point)

        def step(offset: Value, carried: Sequence[Value]) -> list[Value]:
            here, place = point | {depth: b.add(point[depth], offset)}, [offset, b.value(0)]
            known = {
                each: b.emit(vector.Load(square, place, self.vector_of(square))) for each, square in squares.items()
            }
            result = self.run_body(self.op, self.accesses, here, known | dict(zip([output], carried, strict=False)))
            if not carried:
                self.store(result, output, here)
            return [result] * len(carried)

        count = b.min(self.lanes, b.sub(self.extents[depth], point[depth]))
        for total in b.loop(LoopRange(0, count, 1), [] if depth in kept else [self.load(output, point)], step):
            self.store(total, output, point)
        b.erase(self.op)

    def new_square(self, access: Access) -> Value:
        type = MemRefType((self.lanes, self.lanes), access.value.type.scalar)
        return self.b.emit(memref.Alloca(type, alignment=CACHE_LINE))

    def fill_square(self, access: Access, square: Value, point: Point) -> None:
        """Past the last column, that one is read again."""
        b, half, extent = self.b, self.lanes // 2, self.extents[self.column]
        columns = [b.add(point[self.column], lane) for lane in range(self.lanes)]
        if not isinstance(extent, int) or extent % self.lanes:
            columns = [b.min(column, b.sub(extent, 1)) for column in columns]
        mask = self.mask_along(self.depth, point)
        rows = [self.load_masked(access, point | {self.column: column}, mask) for column in columns]
        # Interleaving the two halves rotates the bits of each element's position by one.
        zips = [tuple(start + lane + side for lane in range(half) for side in (0, self.lanes)) for start in (0, half)]
        for _ in range(half.bit_length()):
            rows = [b.emit(vector.Shuffle(rows[at], rows[at + half], zip)) for at in range(half) for zip in zips]
        for number, row in enumerate(rows):
            b.insert(vector.Store(row, square, b.values([number, 0])))
