"""`--generate-runtime-verification`: puts a `cf.assert` before each op whose misuse only shows at run time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from pyopt.dialects import arith, cf, index, linalg, memref, scf, tensor
from pyopt.dialects.affine.compose import folded_results
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.shape_queries import DimLike
from pyopt.interfaces.slices import SliceLike
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, ShapedType, StridedLayout
from pyopt.ir.types import I1
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.support.interning import Speller
from pyopt.syntax.printer import Printer, PrintOptions
from pyopt.transforms.runtime_checks import failure_message

checks = PatternSet()


@declare_pass("generate-runtime-verification", title="GenerateRuntimeVerification")
def generate_runtime_verification(
    root: Op, *, verbose_level: int = option(1, "0 to give only the problem and its place, 1 also the op", minimum=0)
) -> None:
    """Check casts, accesses and slices of memrefs and tensors at run time."""
    if verbose_level > 1:
        raise root.plain_error("Invalid verboseLevel specified (must be 0 or 1)")
    printer = Printer(root, PrintOptions(local_scope=True, skip_regions=True, elide_above=16), Speller())
    ops = [op for op in root.walk(post_order=True) if checks.for_class(type(op))]
    subjects = [f"{printer.text_of(op)}\n" if verbose_level else "" for op in ops]
    for op, subject in zip(ops, subjects, strict=True):
        b = _Verifier.preceding(op)
        b.subject = subject
        for check in checks.for_class(type(op)):
            check(op, b)


class _Verifier(Builder):
    #: A line that shows the op.
    subject = ""

    def require(self, condition: Value, problem: str) -> None:
        self.insert(cf.Assert(condition, failure_message(self.subject, problem, self.loc)))

    def index(self, value: Mixed) -> Value:
        return index_value(self, value)

    def equal(self, lhs: Mixed, rhs: Mixed) -> Value:
        return self.emit(arith.CmpI("eq", self.index(lhs), self.index(rhs)))

    def is_within(self, value: Value, low: Value, high: Value) -> Value:
        above = self.fold(arith.CmpI("sge", value, low))
        return self.fold(arith.AndI(above, self.fold(arith.CmpI("slt", value, high))))

    def dim(self, source: Value, dim: int) -> Op:
        return (memref.Dim if is_buffer(source.type) else tensor.Dim)(source, self.index(dim))

    def rank(self, source: Value) -> Value:
        return self.emit(memref.Rank(source) if is_buffer(source.type) else tensor.Rank(source))

    def choose(self, condition: Value, *branches: Callable[[], Value]) -> Value:
        choice = self.insert(scf.If.build(condition, [I1], with_else=True))
        for region, compute in zip(choice.regions, branches, strict=True):
            with self.at_end(region.entry):
                self.insert(scf.Yield([compute()]))
        return choice.results[0]


@checks(memref.Load, memref.Store, memref.AtomicRMW, memref.GenericAtomicRMW, tensor.Extract, tensor.Insert)
def access_in_bounds(op: memref.Load | tensor.Extract, b: _Verifier) -> bool:
    if not op.indices:
        return False
    source, zero, in_bounds = op.operands[-len(op.indices) - 1], b.index(0), None
    for dim, position in enumerate(op.indices):
        fits = b.is_within(position, zero, b.fold(b.dim(source, dim)))
        in_bounds = b.fold(arith.AndI(in_bounds, fits)) if in_bounds else fits
    assert in_bounds
    b.require(in_bounds, "out-of-bounds access")
    return True


@checks(memref.Dim, tensor.Dim)
def dimension_exists(op: DimLike, b: _Verifier) -> bool:
    rank = b.rank(op.source)
    b.require(b.is_within(op.index, b.index(0), rank), "index is out of bounds")
    return True


@checks(memref.AssumeAlignment)
def is_aligned(op: memref.AssumeAlignment, b: _Verifier) -> bool:
    address = b.emit(memref.ExtractAlignedPointerAsIndex(op.memref))
    b.require(
        b.equal(b.emit(arith.RemUI(address, b.index(op.alignment))), 0), f"memref is not aligned to {op.alignment}"
    )
    return True


@checks(memref.Cast, tensor.Cast)
def cast_is_true(op: memref.Cast | tensor.Cast, b: _Verifier) -> bool:
    source, target = op.source.type, op.result.type
    if not isinstance(target, ShapedType):
        return False
    if not isinstance(source, ShapedType):
        b.require(b.equal(b.rank(op.source), target.rank), "rank mismatch")
    known = source.shape if isinstance(source, ShapedType) else (DYNAMIC,) * target.rank
    claims: list[tuple[Value, int, str]] = []
    if isinstance(target, MemRefType):
        unknown = (DYNAMIC,) * target.rank
        loosest = b.emit(memref.Cast(op.source, target.replace(shape=unknown, layout=StridedLayout(unknown, DYNAMIC))))
        actual, layout = b.insert(memref.ExtractStridedMetadata.build(loosest)), target.strided
        if layout:
            claims.append((actual.offset, layout.offset, "offset mismatch"))
            claims += [
                (actual.strides[dim], each, f"stride mismatch of dim {dim}") for dim, each in enumerate(layout.strides)
            ]
    for dim, size in enumerate(target.shape):
        if size != DYNAMIC and known[dim] == DYNAMIC:
            b.require(b.equal(b.emit(b.dim(op.source, dim)), size), f"size mismatch of dim {dim}")
    for value, number, problem in claims:
        if number != DYNAMIC:
            b.require(b.equal(value, number), problem)
    return True


@checks(memref.Copy)
def shapes_agree(op: memref.Copy, b: _Verifier) -> bool:
    source, target = op.source.type, op.target.type
    if not (isinstance(source, MemRefType) and isinstance(target, MemRefType)):
        return False
    for dim, sizes in enumerate(zip(source.shape, target.shape, strict=True)):
        if DYNAMIC in sizes:
            pairs = zip(op.operands, sizes, strict=True)
            actual = [b.emit(b.dim(value, dim)) if size == DYNAMIC else b.index(size) for value, size in pairs]
            b.require(b.equal(*actual), f"size of {dim}-th source/target dim does not match")
    return True


@checks(memref.SubView, tensor.ExtractSlice)
def slice_in_bounds(op: SliceLike, b: _Verifier) -> bool:
    whole, zero, one = op.source, b.index(0), b.index(1)
    sizes = b.insert(memref.ExtractStridedMetadata.build(whole)).sizes if is_buffer(whole.type) else None
    for dim, entries in enumerate(zip(*op.slice, strict=True)):
        part = list(map(b.index, entries))
        starts_inside, ends_inside = _slice_tests(
            b, part, sizes[dim] if sizes else b.fold(b.dim(whole, dim)), zero, one
        )
        b.require(starts_inside(), f"offset {dim} is out-of-bounds")
        b.require(ends_inside(), f"{op.name.partition('.')[2]} runs out-of-bounds along dimension {dim}")
    return True


def _slice_tests(
    b: _Verifier, part: Sequence[Value], bound: Value, zero: Value, one: Value
) -> tuple[Callable[[], Value], Callable[[], Value]]:
    """An empty slice may start at the very end, and has no last element."""
    offset, size, stride = part

    def is_inside_or_at_end() -> Value:
        return b.emit(arith.AndI(b.emit(arith.CmpI("sge", offset, zero)), b.emit(arith.CmpI("sle", offset, bound))))

    def starts_inside() -> Value:
        return b.choose(b.equal(size, zero), is_inside_or_at_end, lambda: b.is_within(offset, zero, bound))

    def last_is_inside() -> Value:
        span = b.emit(arith.MulI(b.emit(arith.SubI(size, one)), stride))
        return b.is_within(b.emit(arith.AddI(offset, span)), zero, bound)

    def ends_inside() -> Value:
        return b.choose(b.emit(arith.CmpI("sgt", size, zero)), last_is_inside, lambda: b.emit(arith.Constant.of(1, I1)))

    return starts_inside, ends_inside


@checks(memref.ExpandShape)
def groups_divide(op: memref.ExpandShape, b: _Verifier) -> bool:
    assert isinstance(op.result.type, MemRefType)
    for dim, group in enumerate(op.reassociation):
        whole, known = b.emit(b.dim(op.source, dim)), [op.result.type.shape[each] for each in group]
        if factor := prod(size for size in known if size != DYNAMIC):
            rest = b.emit(arith.RemSI(whole, b.index(factor)))
            b.require(b.equal(rest, 0), "static result dims in reassoc group do not divide src dim evenly")
    return True


@checks(linalg.StructuredOp)
def operands_suit_loops(op: linalg.StructuredOp, b: _Verifier) -> bool:
    """If the loops run, each subscript at their first and their last iteration must lie in its operand."""
    sizes = [sizes_of(b, value) if isinstance(value.type, ShapedType) else [] for value in op.operands]
    counts = [sizes[position][dim] for position, dim in op.loop_sources()]
    zero, one, runs = b.index(0), b.index(1), None
    for count in counts:
        this_runs = b.emit(index.Cmp("slt", b.index(0), b.index(count)))
        runs = b.fold(arith.AndI(runs, this_runs)) if runs else this_runs
    if runs is None:
        return False
    b.at_start(b.insert(scf.If.build(runs)).then_region.entry)
    lasts = [b.fold(index.Sub(b.index(count), one)) for count in counts]
    for position, (value, map) in enumerate(zip(op.operands, op.maps, strict=True)):
        corners = folded_results(b, map, [0] * len(counts)), folded_results(b, map, lasts)
        for dim in range(len(sizes[position])):
            place, ends = (
                f"dimension #{dim} of input/output operand #{position}",
                [b.index(each[dim]) for each in corners],
            )
            b.require(
                b.fold(index.Cmp("sge", b.fold(index.MinS(*ends)), zero)), f"unexpected negative result on {place}"
            )
            needed = b.fold(index.Add(b.fold(index.MaxS(*ends)), one))
            predicate = "eq" if isinstance(map.results[dim], AffineDim) else "sle"
            fits = b.fold(index.Cmp(predicate, needed, b.fold(b.dim(value, dim))))
            b.require(fits, f"{place} is incompatible with inferred dimension size")
    return True
