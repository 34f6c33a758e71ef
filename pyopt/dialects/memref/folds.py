"""The folds of memref ops."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.memref.access import AtomicRMW, Copy, DmaStart, DmaWait, Load, Prefetch, Store
from pyopt.dialects.memref.allocation import AllocLike, Dealloc, GetGlobal, Global
from pyopt.dialects.memref.layouts import layout_of, type_of
from pyopt.dialects.memref.queries import Dim, ExtractStridedMetadata, Rank
from pyopt.dialects.memref.reshapes import CollapseShape, ExpandShape
from pyopt.dialects.memref.views import (
    AssumeAlignment,
    Cast,
    MemorySpaceCast,
    ReinterpretCast,
    SubView,
    Transpose,
    View,
    more_static_source,
)
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import known_integer
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import DYNAMIC, MemRefType, compatible_shapes
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import INDEX
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds


def bypass_casts(op: Op, kept: Value | None = None) -> bool:
    """Let `op` take, for each operand but `kept` that is a cast of a ranked memref, that memref."""
    changed = False
    for index, value in enumerate(op.operands):
        if isinstance(cast := value.op, Cast) and value is not kept and isinstance(cast.source.type, MemRefType):
            op.set_operand(index, cast.source)
            changed = True
    return changed


def constant_contents(memref: Value) -> DenseElementsAttr | None:
    """The elements of a constant global."""
    reference = memref.defined_by(GetGlobal)
    found = reference and SymbolTables().lookup(reference, reference.symbol)
    contents = found.initial_value if isinstance(found, Global) and found.constant else None
    return contents if isinstance(contents, DenseElementsAttr) else None


@folds(Load, Dealloc, Prefetch, DmaStart, DmaWait)
def access_through_cast(op: Op, constants: Constants) -> Folded:
    """op(cast(m))  ->  op(m)"""
    return bypass_casts(op)


@folds(Store, AtomicRMW)
def write_through_cast(op: Store | AtomicRMW, constants: Constants) -> Folded:
    """store(v, cast(m))  ->  store(v, m)"""
    return bypass_casts(op, op.value)


@folds(Copy)
def copy_through_cast(op: Copy, constants: Constants) -> Folded:
    """copy(cast(a), cast(b))  ->  copy(a, b), where the casts only forget"""
    source, target = (more_static_source(value) or value for value in op.operands)
    if (source, target) == op.operands or not compatible_shapes(source.type, target.type):
        return None
    op.source, op.target = source, target
    return IN_PLACE


@folds(Cast)
def cast_of_cast(op: Cast, constants: Constants) -> Folded:
    """cast(cast(m))  ->  cast(m)"""
    inner = op.source.defined_by(Cast)
    return inner is not None and Cast.can_cast(inner.source.type, op.result.type) and bypass_casts(op)


@folds(MemorySpaceCast)
def space_cast_of_space_cast(op: MemorySpaceCast, constants: Constants) -> Folded:
    """cast(cast(m))  ->  cast(m)"""
    if inner := op.source.defined_by(MemorySpaceCast):
        op.source = inner.source
    return inner is not None


@folds(AssumeAlignment)
def repeated_assumption(op: AssumeAlignment, constants: Constants) -> Folded:
    """assume(assume(m, n), n)  ->  assume(m, n)"""
    inner = op.memref.defined_by(AssumeAlignment)
    return op.memref if inner and inner.alignment == op.alignment else None


@folds(Rank)
def known_rank(op: Rank, constants: Constants) -> Folded:
    """The rank of a ranked memref is a constant."""
    return IntegerAttr(op.memref.type.rank, INDEX) if isinstance(op.memref.type, MemRefType) else None


@folds(Dim)
def known_size(op: Dim, constants: Constants) -> Folded:
    """A size is that of the type, or the one that the memref was made with."""
    if (dim := op.dim_for(constants[1])) is None:
        return None
    maker, size = op.source.op, type_of(op.source).shape[dim]
    if size != DYNAMIC:
        return IntegerAttr(size, INDEX)
    if not isinstance(maker, AllocLike | View | SubView):
        return bypass_casts(op)
    given = (maker.result_sizes if isinstance(maker, SubView) else maker.sizes)[dim]
    return IntegerAttr(given, INDEX) if isinstance(given, int) else given


@folds(ExtractStridedMetadata)
def known_metadata(op: ExtractStridedMetadata, constants: Constants) -> Folded:
    """The users of what the type tells take constants instead. A cast of the source is bypassed."""
    changed = False
    for result, known in zip(op.results[1:], op.known_metadata(), strict=True):
        # A fold replaces all results or none, so this one has to see to the uses itself.
        if result.uses and isinstance(known, int):
            result.replace_all_uses_with(Builder.preceding(op).emit(arith.Constant.index(known)))
            changed = True
    cast = op.source.defined_by(Cast)
    if cast and isinstance(cast.source.type, MemRefType) and cast.source.type.strided:
        return bypass_casts(op)
    return changed


@folds(ReinterpretCast)
def reinterpretation(op: ReinterpretCast, constants: Constants) -> Folded:
    """It needs only the base of its source; and it may be that source."""
    inner = op.source.op
    if isinstance(inner, ReinterpretCast | Cast) or (isinstance(inner, SubView) and _has_zero_offsets(inner)):
        op.source = inner.source
        return IN_PLACE
    return op.source if _is_its_source(op.source, op.result) and op.static_offsets == (0,) else None


def _has_zero_offsets(op: SubView) -> bool:
    return all(known_integer(offset) == 0 for offset in op.offsets)


def _is_its_source(source: Value, view: Value) -> bool:
    """Whether both have one type, which leaves nothing open."""
    type = type_of(view)
    return source.type is type and type.is_static and (type.layout is None or layout_of(type).is_static)


@folds(SubView)
def whole_subview(op: SubView, constants: Constants) -> Folded:
    """A subview of all of its source is that source."""
    if _is_its_source(op.source, op.result):
        return op.source
    inner = op.source.defined_by(SubView)
    whole = inner and op.starts_at_origin and op.sizes == inner.sizes and op.source.type is op.result.type
    return op.source if whole else None


@folds(View)
def whole_view(op: View, constants: Constants) -> Folded:
    """A view of all of its source is that source."""
    return op.source if _is_its_source(op.source, op.result) and constant_integer(op.byte_shift) == 0 else None


@folds(Transpose)
def transposition(op: Transpose, constants: Constants) -> Folded:
    """transpose(m, identity)  ->  m,  transpose(transpose(m, p), q)  ->  transpose(m, q . p)"""
    if op.permutation.is_identity and op.source.type is op.result.type:
        return op.source
    if inner := op.source.defined_by(Transpose):
        op.source, op.permutation = inner.source, op.permutation.compose(inner.permutation)
    return inner is not None


@folds(ExpandShape, CollapseShape)
def undone_reshape(op: ExpandShape | CollapseShape, constants: Constants) -> Folded:
    """expand(collapse(m))  ->  m,  collapse(expand(m))  ->  m"""
    return op.undone_source()
