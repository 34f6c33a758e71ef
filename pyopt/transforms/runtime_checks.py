"""`--generate-runtime-verification`: puts a `cf.assert` before each op whose misuse only shows at run time."""

from __future__ import annotations

from pyopt.dialects import arith, cf, memref
from pyopt.dialects.arith.indices import combine_all, index_value
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout
from pyopt.ir.types import FunctionType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet

_checks = PatternSet()


@declare_pass("generate-runtime-verification", title="GenerateRuntimeVerification")
def generate_runtime_verification(
    root: Op, *, verbose_level: int = option(1, "0 to give only the problem and its place, 1 also the op", minimum=0)
) -> None:
    """Check casts, accesses and views of memrefs at run time."""
    for op in root.walk():
        for check in _checks.for_class(type(op)):
            check(op, _Checker(op, verbose_level > 0))


class _Checker(Builder):
    def __init__(self, op: Op, names_op: bool) -> None:
        super().__init__(op.loc)
        self.before(op)
        signature = FunctionType(types_of(op.operands), types_of(op.results))
        self._subject = f"{op.name} : {signature}\n" if names_op else ""

    def require(self, condition: Value, problem: str) -> None:
        message = f"ERROR: Runtime op verification failed\n{self._subject}^ {problem}\nLocation: {self.loc.resolve()}"
        self.insert(cf.Assert(condition, message))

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


@_checks(memref.Load, memref.Store, memref.AtomicRMW, memref.GenericAtomicRMW)
def access_in_bounds(op: memref.Load | memref.Store | memref.AtomicRMW | memref.GenericAtomicRMW, b: _Checker) -> bool:
    if op.indices:
        in_bounds = [b.is_below(index, b.size(op.memref, dim)) for dim, index in enumerate(op.indices)]
        b.require(combine_all(b, arith.AndI, in_bounds), "out-of-bounds access")
    return True


@_checks(memref.Dim)
def dimension_exists(op: memref.Dim, b: _Checker) -> bool:
    b.require(b.is_below(op.index, b.emit(memref.Rank(op.source))), "index is out of bounds")
    return True


@_checks(memref.Cast)
def cast_is_true(op: memref.Cast, b: _Checker) -> bool:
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
    unknown = (DYNAMIC,) * target.rank
    loosest = target.replace(shape=unknown, layout=StridedLayout(unknown, DYNAMIC))
    actual = b.insert(memref.ExtractStridedMetadata.build(b.emit(memref.Cast(op.source, loosest))))
    if layout.offset != DYNAMIC:
        b.require(b.compare("eq", actual.offset, layout.offset), "offset mismatch")
    for dim, stride in enumerate(layout.strides):
        if stride != DYNAMIC:
            b.require(b.compare("eq", actual.strides[dim], stride), f"stride mismatch of dim {dim}")
    return True


@_checks(memref.Copy)
def shapes_agree(op: memref.Copy, b: _Checker) -> bool:
    ranked = [value.type for value in op.operands if isinstance(value.type, MemRefType)]
    if len(ranked) < 2:
        b.require(b.compare("eq", *[b.emit(memref.Rank(value)) for value in op.operands]), "rank mismatch")
    for dim in range(ranked[0].rank if ranked else 0):
        sizes = b.size(op.source, dim), b.size(op.target, dim)
        if any(isinstance(size, Value) for size in sizes):
            b.require(b.compare("eq", *sizes), f"size of {dim}-th source/target dim does not match")
    return True


@_checks(memref.SubView)
def slice_in_bounds(op: memref.SubView, b: _Checker) -> bool:
    """An empty slice may start at the very end."""
    for dim, (offset, size, stride) in enumerate(zip(op.offsets, op.sizes, op.strides, strict=True)):
        bound, is_empty = b.size(op.source, dim), b.compare("eq", size, 0)
        starts_inside = b.emit(arith.Select(is_empty, b.compare("ule", offset, bound), b.is_below(offset, bound)))
        b.require(starts_inside, f"offset {dim} is out-of-bounds")
        span = b.emit(arith.MulI(b.emit(arith.SubI(b.index(size), b.index(1))), b.index(stride)))
        ends_inside = b.is_below(b.emit(arith.AddI(b.index(offset), span)), bound)
        b.require(b.emit(arith.OrI(is_empty, ends_inside)), f"subview runs out-of-bounds along dimension {dim}")
    return True


@_checks(memref.ExpandShape)
def groups_multiply_out(op: memref.ExpandShape, b: _Checker) -> bool:
    sizes = op.output_shape
    for dim, group in enumerate(op.reassociation):
        if isinstance(whole := b.size(op.source, dim), Value):
            product = combine_all(b, arith.MulI, [b.index(sizes[each]) for each in group])
            problem = f"the sizes of group {dim} do not multiply to that of the source"
            b.require(b.compare("eq", product, whole), problem)
    return True


@_checks(memref.AssumeAlignment)
def is_aligned(op: memref.AssumeAlignment, b: _Checker) -> bool:
    address = b.emit(memref.ExtractAlignedPointerAsIndex(op.memref))
    remainder = b.emit(arith.RemUI(address, b.index(op.alignment)))
    b.require(b.compare("eq", remainder, 0), f"memref is not aligned to {op.alignment}")
    return True
