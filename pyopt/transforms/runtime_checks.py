"""Checks that the sizes and strides of buffers suit the ops on them, as `cf.assert`s for `--check-sizes`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, cf, linalg, memref
from pyopt.dialects.arith.indices import combine_all, index_value
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.expr import AffineConstant, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Value
from pyopt.ir.locations import Location
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet

#: That sizes and strides agree.
size_checks = PatternSet()


def failure_message(subject: str, problem: str, loc: Location) -> str:
    return f"ERROR: Runtime op verification failed\n{subject}^ {problem}\nLocation: {loc.resolve()}"


class Checker(Builder):
    def require(self, condition: Value, problem: str) -> None:
        self.insert(cf.Assert(condition, failure_message("", problem, self.loc)))

    def require_stride(self, buffer: Value, dim: int, actual: Mixed, wanted: Mixed) -> None:
        self.require(self.compare("eq", actual, wanted), f"stride mismatch of dim {dim}")

    def metadata(self, buffer: Value, type: MemRefType) -> memref.ExtractStridedMetadata:
        """What the descriptor says, whatever `type` does."""
        unknown = (DYNAMIC,) * type.rank
        loosest = type.replace(shape=unknown, layout=StridedLayout(unknown, DYNAMIC))
        return self.insert(memref.ExtractStridedMetadata.build(self.insert(memref.Cast(buffer, loosest)).result))

    def index(self, value: Mixed) -> Value:
        return index_value(self, value)

    def compare(self, predicate: str, lhs: Mixed, rhs: Mixed) -> Value:
        return self.emit(arith.CmpI(predicate, self.index(lhs), self.index(rhs)))

    def is_below(self, index: Mixed, bound: Mixed) -> Value:
        """0 <= index < bound: as an unsigned number, a negative index is too large."""
        return self.compare("ult", index, bound)

    def size(self, buffer: Value, dim: int) -> Mixed:
        known = buffer.type.shape[dim] if isinstance(buffer.type, MemRefType) else DYNAMIC
        return self.emit(memref.Dim(buffer, self.index(dim))) if known == DYNAMIC else known


@size_checks(memref.Cast)
def cast_is_true(op: memref.Cast, b: Checker) -> bool:
    source, target = op.source.type, op.result.type
    if not isinstance(target, MemRefType):
        return False
    if not isinstance(source, MemRefType):
        b.require(b.compare("eq", b.emit(memref.Rank(op.source)), target.rank), "rank mismatch")
    for dim, size in enumerate(target.shape):
        if size != DYNAMIC and not (isinstance(source, MemRefType) and source.shape[dim] == size):
            b.require(b.compare("eq", b.size(op.source, dim), size), f"size mismatch of dim {dim}")
    layout = target.strided
    if layout is None or (isinstance(source, MemRefType) and source.strided is layout):
        return True
    actual = b.metadata(op.source, target)
    if layout.offset != DYNAMIC:
        b.require(b.compare("eq", actual.offset, layout.offset), "offset mismatch")
    for dim, stride in enumerate(layout.strides):
        if stride != DYNAMIC:
            b.require_stride(op.source, dim, actual.strides[dim], stride)
    return True


@size_checks(memref.Copy)
def shapes_agree(op: memref.Copy, b: Checker) -> bool:
    ranked = [value.type for value in op.operands if isinstance(value.type, MemRefType)]
    if len(ranked) < 2:
        b.require(b.compare("eq", *[b.emit(memref.Rank(value)) for value in op.operands]), "rank mismatch")
    for dim in range(ranked[0].rank if ranked else 0):
        sizes = b.size(op.source, dim), b.size(op.target, dim)
        if any(isinstance(size, Value) for size in sizes):
            b.require(b.compare("eq", *sizes), f"size of {dim}-th source/target dim does not match")
    return True


def slice_in_bounds(op: memref.SubView, b: Checker) -> bool:
    """An empty slice may start at the very end."""
    for dim, (offset, size, stride) in enumerate(zip(op.offsets, op.sizes, op.strides, strict=True)):
        bound, is_empty = b.size(op.source, dim), b.compare("eq", size, 0)
        starts_inside = b.emit(arith.Select(is_empty, b.compare("ule", offset, bound), b.is_below(offset, bound)))
        b.require(starts_inside, f"offset {dim} is out-of-bounds")
        span = b.emit(arith.MulI(b.emit(arith.SubI(b.index(size), b.index(1))), b.index(stride)))
        ends_inside = b.is_below(b.emit(arith.AddI(b.index(offset), span)), bound)
        b.require(b.emit(arith.OrI(is_empty, ends_inside)), f"subview runs out-of-bounds along dimension {dim}")
    return True


@size_checks(memref.ExpandShape)
def groups_multiply_out(op: memref.ExpandShape, b: Checker) -> bool:
    sizes = op.output_shape
    for dim, group in enumerate(op.reassociation):
        if isinstance(whole := b.size(op.source, dim), Value):
            product = combine_all(b, arith.MulI, [b.index(sizes[each]) for each in group])
            problem = f"the sizes of group {dim} do not multiply to that of the source"
            b.require(b.compare("eq", product, whole), problem)
    return True


@size_checks(linalg.StructuredOp)
def operands_suit_loops(op: linalg.StructuredOp, b: Checker) -> bool:
    """A dimension that one loop indexes has its trip count for a size. Any other has room for its subscripts."""
    if not op.is_on_buffers or not any(DYNAMIC in linalg.shape_of(value) for value in op.operands):
        return False
    sources = op.loop_sources()
    trips = [b.size(op.operands[position], dim) for position, dim in sources]
    for position, (value, map) in enumerate(zip(op.operands, op.maps, strict=True)):
        for dim, (subscript, loop) in enumerate(zip(map.results, map.dim_positions, strict=True)):
            place = f"dimension {dim} of operand {position}"
            if loop is None:
                _subscripts_fit(b, subscript, trips, b.size(value, dim), place)
            elif sources[loop] != (position, dim):
                problem = f"{place} must have the size of dimension {sources[loop][1]} of operand {sources[loop][0]}"
                b.require(b.compare("eq", b.size(value, dim), trips[loop]), problem)
    return True


def _subscripts_fit(b: Checker, subscript: AffineExpr, trips: Sequence[Mixed], size: Mixed, place: str) -> None:
    """A sum of multiples is least, and greatest, where each loop is at one of its ends."""
    loops = range(len(trips))

    def after_one_step(loop: int | None) -> int:
        return subscript.substitute([AffineConstant(int(each == loop)) for each in loops]).constant or 0

    rises = [after_one_step(loop) >= after_one_step(None) for loop in loops]
    runs = combine_all(b, arith.AndI, [b.compare("sgt", count, 0) for count in (1, *trips)])
    lasts = [b.emit(arith.SubI(b.index(count), b.index(1))) for count in trips]

    def at_corner(is_greatest: bool) -> Value:
        corner = [lasts[loop] if rises[loop] == is_greatest else b.index(0) for loop in loops]
        return b.emit(affine.Apply(AffineMap(len(trips), 0, (subscript,)), corner))

    least = b.emit(arith.Select(runs, at_corner(False), b.index(0)))
    b.require(b.compare("sge", least, 0), f"the subscripts of {place} must not be negative")
    greatest = b.emit(arith.Select(runs, at_corner(True), b.index(-1)))
    b.require(b.compare("slt", greatest, size), f"the subscripts of {place} must stay below its size")
