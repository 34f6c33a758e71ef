"""Ops work without the dimensions of 1 that their vectors and buffers have, between shape casts and subviews."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from pyopt.dialects import memref, scf, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.memref.layouts import layout_of, reduced_subview_type, type_of, with_simplest_layout
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_with
from pyopt.dialects.vector.masking import masked, outside_mask, under_mask
from pyopt.dialects.vector.rewrites.queries import replace, shape_of
from pyopt.dialects.vector.rewrites.transfers import is_masked
from pyopt.dialects.vector.transfers import Transfer, is_minor_identity, minor_identity, moved_by
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.slices import Slice
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.ir.types import I1, Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.vector.sinking import is_lanewise, redone

by_shape_casts, by_subviews, innermost = PatternSet(), PatternSet(), PatternSet()


def _squeezed(type: Type, at_least: Sequence[tuple[int, bool]] = (UNIT_DIM,)) -> VectorType:
    return vector_with([each for each in dimensions(type) if each != UNIT_DIM] or at_least, type.scalar)


def _cast(b: Builder, value: Value, type: Type) -> Value:
    return b.fold(vector.ShapeCast(value, type))


@by_shape_casts(Op)
def elementwise(op: Op, b: Rewriter) -> bool:
    if not is_lanewise(op) or not op.operands or not all(map(shape_of, op.operands)):
        return False
    if (narrow := _squeezed(op.results[0].type)) is op.results[0].type:
        return False
    operands = [b.emit(vector.ShapeCast(value, _squeezed(value.type))) for value in op.operands]
    return replace(op, vector.ShapeCast(redone(b, op, operands, narrow), op.results[0].type), b)


@by_shape_casts(vector.Transpose)
def transpose(op: vector.Transpose, b: Rewriter) -> bool:
    if not op.permutation or (narrow := _squeezed(op.source.type)) is op.source.type:
        return False
    kept = [dim for dim, each in enumerate(dimensions(op.source.type)) if each != UNIT_DIM]
    order = [kept.index(dim) for dim in op.permutation if dim in kept] or [0]
    transposed = b.emit(vector.Transpose.build(b.emit(vector.ShapeCast(op.source, narrow)), order))
    return replace(op, vector.ShapeCast(transposed, op.result.type), b)


@by_shape_casts(scf.For)
def carried_vector(op: scf.For, b: Rewriter) -> bool:
    carried = [each for each in op.iter_args if shape_of(each) and _squeezed(each.type) is not each.type]
    if not carried:
        return False
    argument, end = carried[0], op.body.entry.terminator
    position, wide, narrow = argument.index - 1, argument.type, _squeezed(argument.type)
    with b.modifying(op):
        op.set_operand(3 + position, b.emit(vector.ShapeCast(op.inits[position], narrow)))
        b.before(end)
        end.set_operand(position, b.emit(vector.ShapeCast(end.operands[position], narrow)))
        for value in (argument, op.results[position]):
            b.after_value(value)
            value.type = narrow
            restored = b.emit(vector.ShapeCast(value, wide))
            b.replace_uses(value, restored, partial(_is_not, restored.op))
    return True


def _is_not(excepted: Op | None, user: Op, position: int) -> bool:
    return user is not excepted


def _redo(
    op: Transfer,
    b: Rewriter,
    view: Value,
    indices: Sequence[Value],
    type: VectorType,
    in_bounds: tuple[bool, ...],
    mask: Value | None,
) -> bool:
    """Replace a transfer with one of `type`, along the last dimensions of `view`."""
    whole, outer_mask = outside_mask(op, b)
    map = minor_identity(len(indices), type.rank)
    value = _cast(b, op.value, type) if isinstance(op, vector.TransferWrite) else None
    outer_mask = outer_mask and _cast(b, outer_mask, type.with_element(I1))
    if isinstance(op, vector.TransferRead):
        read = masked(b, vector.TransferRead(view, indices, op.padding, map, in_bounds, type, mask), outer_mask)
        return replace(whole, _cast(b, read, op.result.type), b)
    assert value
    under_mask(b, vector.TransferWrite(value, view, indices, map, in_bounds, None, mask), outer_mask)
    b.erase(whole)
    return True


def _is_plain(op: Transfer) -> bool:
    base = op.base.type
    is_strided = isinstance(base, MemRefType) and base.strided and not isinstance(base.element, VectorType)
    has_passthru = isinstance(op.parent, vector.Mask) and op.parent.passthru
    return bool(is_strided) and is_minor_identity(op.permutation_map) and not has_passthru


def _view_type(buffer: Value, sizes: Sequence[Mixed], shape: Sequence[int]) -> MemRefType:
    return reduced_subview_type(type_of(buffer), Slice.whole(sizes), shape)


@by_subviews(vector.TransferRead, vector.TransferWrite)
def transfer(op: Transfer, b: Rewriter) -> bool:
    if not _is_plain(op) or not all(op.in_bounds) or any(constant_integer(index) != 0 for index in op.indices):
        return False
    old, type = type_of(op.base).shape, _squeezed(moved_by(op).type, ())
    shape = [size for size in old if size != 1]
    if len(shape) == len(old) or len(shape) != type.rank or (not shape and isinstance(op.parent, vector.Mask)):
        return False
    # The dimensions that stay must be the same ones in the vector and in the buffer.
    if any(
        (size == 1) != (each == UNIT_DIM)
        for size, each in zip(reversed(old), reversed(dimensions(moved_by(op).type)), strict=False)
    ):
        return False
    bounds = _mask_bounds(op.mask) if op.mask else []
    if bounds is None:
        return False
    outside_mask(op, b)
    mask = b.emit(vector.CreateMask(bounds, type.with_element(I1))) if bounds else None
    sizes = sizes_of(b, op.base)
    view_type = with_simplest_layout(_view_type(op.base, sizes, shape))
    view = b.emit(memref.SubView.build(op.base, *Slice.whole(sizes), view_type))
    return _redo(op, b, view, [index_value(b, 0)] * type.rank, type, (True,) * type.rank, mask)


def _mask_bounds(mask: Value) -> list[Value] | None:
    """Those of the dimensions that stay, if the mask leaves the others open."""
    if not isinstance(mask.op, vector.CreateMask):
        return None
    pairs = list(zip(mask.op.sizes, dimensions(mask.type), strict=False))
    is_open = all(constant_integer(bound) == 1 for bound, each in pairs if each == UNIT_DIM)
    return [bound for bound, each in pairs if each != UNIT_DIM] if is_open else None


@innermost(vector.TransferRead, vector.TransferWrite)
def transfer_of_column(op: Transfer, b: Rewriter) -> bool:
    dims = dimensions(moved_by(op).type)
    if not _is_plain(op) or is_masked(op) or len(dims) <= 1:
        return False
    base = type_of(op.base)
    from_the_end = zip(reversed(base.shape), reversed(layout_of(base).strides), reversed(dims), strict=False)
    count = len(list(takewhile((1, 1, UNIT_DIM).__eq__, from_the_end)))
    if not count or not all(op.in_bounds[-count:]):
        return False
    sizes = sizes_of(b, op.base)
    view = b.emit(memref.SubView.build(op.base, *Slice.whole(sizes), _view_type(op.base, sizes, base.shape[:-count])))
    return _redo(
        op, b, view, op.indices[:-count], vector_with(dims[:-count], base.element), op.in_bounds[:-count], None
    )
