"""Lets a Linalg op on subviews work on small, contiguous copies of them."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pyopt.analysis.value_bounds import range_of
from pyopt.dialects import arith, complex, linalg, memref
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.dlti.layout import DataLayout
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part, with_constants
from pyopt.interfaces.slices import Slice, without_dims
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import I8, ComplexType, NumberType, Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter


class Promotion(NamedTuple):
    #: The positions of the operands that are to be copied, if they are subviews.
    positions: Collection[int]
    #: Of those, the ones for which the op gets the whole buffer, which is filled up with zeros.
    whole: Collection[int] = ()
    #: Whether a buffer has just the size of its subview, and not the greatest that this may have.
    fits_exactly: bool = False
    on_stack: bool = False
    memory_space: Attribute | None = None
    alignment: int | None = None
    #: "workgroup" or "private": buffers of a device, which its function allocates once.
    device_memory: str | None = None


class _Copy(NamedTuple):
    allocation: Value
    buffer: Value
    #: The part of `buffer` that corresponds to the subview.
    part: Value


def promote(op: linalg.StructuredOp, b: Rewriter, how: Promotion) -> linalg.StructuredOp | Declined:
    views = {
        position: view
        for position, value in enumerate(op.operands)
        if position in how.positions and (view := value.defined_by(memref.SubView))
    }
    if not op.is_on_buffers or not views:
        return Declined("it must work on buffers, and one of the chosen ones must be a subview")
    if how.device_memory and any(_greatest(size) is None for view in views.values() for size in view.sizes):
        return Declined("a buffer on a device needs sizes with constant bounds")
    if not all(isinstance(view.result.type.scalar, NumberType | ComplexType) for view in views.values()):
        return Declined("its elements must be numbers")
    if any(_least_bytes(view, how) >> 63 for view in views.values()):
        return Declined("a buffer would be larger than any address space")
    b.before(op)
    copies = {}
    for position, view in views.items():
        copies[position] = _allocate(b, view, how)
        if position in how.whole:
            b.insert(linalg.Fill.build([zero_of(b, view.result.type.scalar)], copies[position].buffer, loc=op.loc))
    for position, copy in copies.items():
        is_unread = isinstance(op, linalg.Generic) and not op.reads(position)
        if not (is_unread and (position < op.input_count or op.overwrites(position))):
            _copy(b, views[position].result, copy.part, how)
        op.set_operand(position, copy.buffer if position in how.whole else copy.part)
    b.after(op)
    for position, copy in copies.items():
        if position >= op.input_count:
            _copy(b, copy.part, views[position].result, how)
    if not (how.on_stack or how.device_memory):
        for copy in copies.values():
            b.insert(memref.Dealloc(copy.allocation))
    return op


def zero_of(b: Builder, type: Type) -> Value:
    if isinstance(type, ComplexType):
        part = zero_of(b, type.element)
        return b.emit(complex.Create(part, part, type))
    return b.emit(arith.Constant.of(0, type))


def _greatest(size: Mixed) -> int | None:
    return size if isinstance(size, int) else range_of(size)[1]


def _least_bytes(view: memref.SubView, how: Promotion) -> int:
    """What its buffer takes if every size that is not known is one."""
    sizes = view.sizes if how.fits_exactly else map(_greatest, view.sizes)
    count = math.prod([max(size, 0) for size in sizes if isinstance(size, int)])
    return count * DataLayout.at(view).of(view.result.type.scalar).size


def _allocate(b: Builder, view: memref.SubView, how: Promotion) -> _Copy:
    ranges = [[index_value(b, entry) for entry in each] for each in zip(*view.slice, strict=True)]
    sizes, part_sizes = [], []
    for dim, (_, size, _) in enumerate(without_dims(ranges, view.dropped_dims)):
        bound = None if how.fits_exactly and not how.device_memory else _greatest(size)
        sizes.append(size if bound is None else index_value(b, max(bound, 0)))
        part_sizes.append(b.fold(memref.Dim(view.result, index_value(b, dim))))
    element = view.result.type.scalar
    if how.device_memory:
        allocation = buffer = _allocate_on_device(b, view, static_part(with_constants(sizes)), how.device_memory)
    else:
        origin = index_value(b, 0)
        allocation = _allocate_bytes(b, sizes, DataLayout.at(view).of(element).size, how)
        type = MemRefType((DYNAMIC,) * len(sizes), element, None, how.memory_space)
        buffer = b.fold(memref.View(allocation, origin, sizes, type))
    return _Copy(allocation, buffer, b.fold(memref.SubView.build(buffer, *Slice.whole(part_sizes))))


def _allocate_bytes(b: Builder, sizes: Sequence[Value], width: int, how: Promotion) -> Value:
    count = index_value(b, 1)
    for size in sizes:
        count = b.fold(arith.MulI(count, size))
    known = constant_integer(count)
    total: Mixed = b.fold(arith.MulI(index_value(b, width), count)) if known is None else known * width
    type = MemRefType(static_part([total]), I8, None, how.memory_space)
    return b.emit((memref.Alloca if how.on_stack else memref.Alloc)(type, dynamic_part([total]), (), how.alignment))


def _allocate_on_device(b: Builder, view: memref.SubView, shape: tuple[int, ...], memory: str) -> Value:
    from pyopt.dialects import gpu

    function = view.enclosing(FunctionLike)
    type = MemRefType(shape, view.result.type.scalar, None, gpu.AddressSpaceAttr(memory))
    with b.at_start(function.function_body.entry if function else b.current_block):
        return b.emit((memref.Alloca if memory == "private" else memref.Alloc)(type))


def _copy(b: Builder, source: Value, target: Value, how: Promotion) -> None:
    if how.device_memory == "workgroup":
        from pyopt.dialects import gpu

        for op in (gpu.Barrier(), memref.Copy(source, target), gpu.Barrier()):
            b.insert(op)
    else:
        b.insert(memref.Copy(source, target) if how.device_memory else linalg.Copy.build([source], target, loc=b.loc))
