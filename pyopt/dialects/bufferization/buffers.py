"""Making, copying and converting buffers."""

from __future__ import annotations

from pyopt.dialects import bufferization, memref
from pyopt.dialects.arith.indices import index_value
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Value
from pyopt.ir.diagnostics import error_at
from pyopt.ir.shaped import DYNAMIC, MemRefType, ShapedType, StridedLayout, UnrankedMemRefType, knows_as_much
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter


def contiguous_type(like: Type, memory_space: Attribute | None = None) -> Type:
    """A buffer of the same shape and elements, with the identity layout."""
    if isinstance(like, ShapedType):
        return MemRefType(like.shape, like.element, None, memory_space)
    return UnrankedMemRefType(like.scalar, memory_space)


def any_layout_type(like: Type, memory_space: Attribute | None = None) -> Type:
    """A buffer of the same shape and elements, with dynamic strides and offset."""
    type = contiguous_type(like, memory_space)
    return type.replace(layout=StridedLayout((DYNAMIC,) * type.rank, DYNAMIC)) if isinstance(type, MemRefType) else type


def memory_space_of(type: Type) -> Attribute | None:
    return memref.any_rank_type(type).memory_space


def dynamic_sizes_of(b: Builder, buffer: Value, like: ShapedType) -> list[Value]:
    """The sizes of `buffer` in the dimensions that are dynamic in `like`."""
    return [b.emit(memref.Dim(buffer, index_value(b, dim))) for dim, size in enumerate(like.shape) if size == DYNAMIC]


def cast_buffer(b: Builder, buffer: Value, type: Type) -> Value:
    return buffer if buffer.type is type else b.emit(memref.Cast(buffer, type))


def _always_casts(source: Type, target: Type) -> bool:
    """Whether a cast is valid and assumes nothing about the strides and offset."""
    if not memref.Cast.can_cast(source, target):
        return False
    if not (isinstance(source, MemRefType) and isinstance(target, MemRefType)):
        return True
    old, new = source.strided, target.strided
    if old is None or new is None:
        return False
    return knows_as_much((old.offset, *old.strides), (new.offset, *new.strides))


def can_be_allocated(type: Type) -> bool:
    """Whether a new contiguous buffer can be cast to `type`."""
    return not isinstance(type, MemRefType) or type.layout is None or _always_casts(type.replace(layout=None), type)


def allocatable_type(type: MemRefType) -> MemRefType | None:
    """`type` or, if that leaves the layout open, a contiguous one; None if that cannot be cast to it."""
    allocated = type.replace(layout=None) if type.layout_map.symbol_count else type
    return allocated if memref.Cast.can_cast(allocated, type) else None


def fresh_copy(b: Builder, buffer: Value, type: MemRefType, alignment: int | None) -> Value:
    """A new buffer of `type` with the contents of `buffer`."""
    if (allocated := allocatable_type(type)) is None:
        raise error_at(b.loc, f"cannot allocate a buffer of type '{type}'")
    copy = b.emit(memref.Alloc(allocated, dynamic_sizes_of(b, buffer, type), alignment=alignment))
    b.insert(memref.Copy(buffer, copy))
    return cast_buffer(b, copy, type)


def cast_or_copy(b: Builder, buffer: Value, type: Type, alignment: int | None = None) -> Value:
    if buffer.type is type or _always_casts(buffer.type, type):
        return cast_buffer(b, buffer, type)
    if not (isinstance(type, MemRefType) and isinstance(buffer.type, MemRefType)):
        raise error_at(b.loc, f"cannot convert a buffer of type '{buffer.type}' to '{type}'")
    return fresh_copy(b, buffer, type, alignment)


def skip_round_trip(op: bufferization.ToBuffer, rewriter: Rewriter, alignment: int | None = None) -> bool:
    """to_buffer(to_tensor(x))  ->  x, cast or copied to the layout asked for"""
    origin = op.tensor.defined_by(bufferization.ToTensor)
    if origin is None:
        return False
    source, target = origin.buffer.type, op.buffer.type
    if source is not target and not isinstance(source, MemRefType):
        return False
    rewriter.replace(op, cast_or_copy(rewriter, origin.buffer, target, alignment))
    return True
