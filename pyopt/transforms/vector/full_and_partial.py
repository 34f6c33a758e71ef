"""A transfer that may pass the end of its buffer gets a fast path, and a slow one through a buffer on the stack."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from pyopt.dialects import affine, arith, linalg, memref, scf, vector
from pyopt.dialects.affine.compose import D0, D1, D2, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.memref.layouts import layout_of, type_of
from pyopt.dialects.tensor.sizes import size_of
from pyopt.dialects.vector.rewrites.transfers import is_masked
from pyopt.dialects.vector.transfers import Transfer, is_minor_identity, transferred_type
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.tiling import Tile
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout, VectorType
from pyopt.ir.types import I1, INDEX
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.tiling.parts import part_of


def splitting_patterns(strategy: str) -> PatternSet:
    """The slow path uses a "vector-transfer" or a "linalg-copy". "force-in-bounds" assumes that it is never taken."""
    patterns = PatternSet()
    if strategy != "none":
        patterns(vector.TransferRead, vector.TransferWrite)(partial(_split, strategy=strategy))
    return patterns


def _assume_in_bounds(op: Transfer, b: Rewriter) -> bool:
    with b.modifying(op):
        op.in_bounds = (True,) * len(op.in_bounds)
    return True


def _split(op: Transfer, b: Rewriter, strategy: str) -> bool:
    # The slow path is such a transfer itself.
    if all(op.in_bounds) or not is_minor_identity(op.permutation_map) or isinstance(op.parent, scf.If):
        return False
    if strategy == "force-in-bounds":
        return _assume_in_bounds(op, b)
    type, scope = transferred_type(op), _allocation_scope(op)
    if not isinstance(op.base.type, MemRefType) or is_masked(op) or type.is_scalable or scope is None:
        return False
    spare_type = MemRefType(type.shape, type.element)
    if (common := _common_type(op.base.type, spare_type)) is None:
        return False
    if (fits := _fits(op, b)) is None:
        return _assume_in_bounds(op, b)
    with b.at_start(scope.regions[0].entry):
        spare = b.emit(memref.Alloca(spare_type, alignment=32))
    zero = index_value(b, 0)
    choice = b.insert(scf.If.build(fits, [common, *[INDEX] * type.rank]))
    with b.at_end(choice.then_region.entry):
        b.insert(scf.Yield([_viewed_as(b, op.base, common), *op.indices]))
    with b.at_end(choice.else_region.entry):
        if isinstance(op, vector.TransferRead):
            _read_slowly(op, b, spare, strategy)
        b.insert(scf.Yield([_viewed_as(b, spare, common), *[zero] * type.rank]))
    if isinstance(op, vector.TransferWrite):
        fast = b.clone(op)
        fast.base, fast.indices = choice.results[0], choice.results[1:]
        _write_slowly(op, b, spare, fits, strategy)
        b.erase(op)
        return _assume_in_bounds(fast, b)
    op.base, op.indices = choice.results[0], choice.results[1:]
    return _assume_in_bounds(op, b)


def _allocation_scope(op: Op) -> Op | None:
    """The outermost that only sequential loops lie in between."""
    scope = None
    for outer in op.ancestors():
        scope = outer if outer.allocation_scope else scope
        if scope and not isinstance(outer, scf.For | affine.For):
            break
    return scope


def _common_type(first: MemRefType, second: MemRefType) -> MemRefType | None:
    if first.rank != second.rank or first.element is not second.element or not first.strided:
        return None
    if memref.Cast.can_cast(first, second):
        return first

    def agreed(ones: Sequence[int], others: Sequence[int]) -> tuple[int, ...]:
        return tuple([one if one == other else DYNAMIC for one, other in zip(ones, others, strict=True)])

    one, other = layout_of(first), layout_of(second)
    layout = StridedLayout(agreed(one.strides, other.strides), *agreed([one.offset], [other.offset]))
    return MemRefType(agreed(first.shape, second.shape), first.element, layout)


def _viewed_as(b: Builder, buffer: Value, type: MemRefType) -> Value:
    if type_of(buffer).memory_space is not type.memory_space:
        buffer = b.emit(memref.MemorySpaceCast(buffer, buffer.type.replace(memory_space=type.memory_space)))
    return buffer if buffer.type is type else b.emit(memref.Cast(buffer, type))


def _fits(op: Transfer, b: Builder) -> Value | None:
    """Whether all of it is in bounds; None where that is certain."""
    fits = None
    for dim, (length, is_known) in enumerate(zip(transferred_type(op).shape, op.in_bounds, strict=True)):
        if is_known:
            continue
        end, size = folded_apply(b, D0 + length, [op.indices[dim]]), size_of(b, op.base, dim)
        if not (isinstance(end, int) and isinstance(size, int) and end <= size):
            inside = b.emit(arith.CmpI("sle", index_value(b, end), index_value(b, size)))
            fits = b.emit(arith.AndI(fits, inside)) if fits else inside
    return fits


def _overlap(op: Transfer, b: Builder, spare: Value) -> list[Mixed]:
    sizes: list[Mixed] = []
    for dim, index in enumerate(op.indices):
        size, length = (b.emit(memref.Dim(each, index_value(b, dim))) for each in (op.base, spare))
        sizes.append(b.emit(affine.Min(AffineMap(3, 0, (D0 - D1, D2)), [size, index, length])))
    return sizes


def _read_slowly(op: vector.TransferRead, b: Builder, spare: Value, strategy: str) -> None:
    if strategy == "vector-transfer":
        b.insert(memref.Store(b.clone(op).result, _as_one_vector(b, spare)))
        return
    b.insert(linalg.Fill.build([op.padding], spare))
    sizes = _overlap(op, b, spare)
    source = part_of(b, op.base, Tile(op.indices, sizes))
    b.insert(memref.Copy(source.results[0], part_of(b, spare, Tile([0] * len(sizes), sizes)).results[0]))


def _write_slowly(op: vector.TransferWrite, b: Builder, spare: Value, fits: Value, strategy: str) -> None:
    is_partial = b.emit(arith.XorI(fits, b.emit(arith.Constant.of(1, I1))))
    with b.at_start(b.insert(scf.If.build(is_partial)).then_region.entry):
        if strategy == "vector-transfer":
            b.clone(op, {op.value: b.emit(memref.Load(_as_one_vector(b, spare)))})
            return
        sizes = _overlap(op, b, spare)
        source = part_of(b, spare, Tile([0] * len(sizes), sizes))
        b.insert(memref.Copy(source.results[0], part_of(b, op.base, Tile(op.indices, sizes)).results[0]))


def _as_one_vector(b: Builder, buffer: Value) -> Value:
    type = type_of(buffer)
    return b.emit(vector.TypeCast(buffer, MemRefType((), VectorType(type.shape, type.element))))
