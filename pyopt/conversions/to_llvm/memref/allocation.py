"""Lowers the ops that allocate and free buffers, and globals."""

from __future__ import annotations

import math
from typing import NamedTuple

from pyopt.conversions.to_llvm.guards import require
from pyopt.conversions.to_llvm.representations import ALLOCATED, NOT_ALLOCATED, OFFSET, MemRef, size, stride
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter, may_branch
from pyopt.conversions.to_llvm.types import nested_arrays
from pyopt.dialects import llvm, memref
from pyopt.dialects.dlti import DataLayout, next_power_of_two
from pyopt.dialects.memref.layouts import has_identity_layout
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Region, Value, types_of
from pyopt.ir.elements import DenseElementsAttr, ElementsAttr
from pyopt.ir.shaped import DYNAMIC, MemRefType, VectorType
from pyopt.ir.types import I1, I8, INDEX, IntegerType, NumberType
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()
complete_patterns = PatternSet()

_MALLOC_ALIGNMENT = 16


class _Shape(NamedTuple):
    sizes: list[Value]
    strides: list[Value]
    element_count: Value


def _row_major(b: LLVMRewriter, extents: list[Mixed]) -> _Shape:
    sizes = [b.index(extent) if isinstance(extent, int) else b.converted(extent) for extent in extents]
    strides, known, running = [], 1, b.index(1)
    for extent, value in zip(reversed(extents), reversed(sizes), strict=True):
        strides.append(running)
        was_one = known == 1
        known = known * extent if isinstance(extent, int) and known != DYNAMIC else DYNAMIC
        running = value if was_one else b.mul(running, value) if known == DYNAMIC else b.index(known)
    return _Shape(sizes, strides[::-1], running)


def _buffer(b: LLVMRewriter, type: MemRefType, allocated: Value, aligned: Value, shape: _Shape) -> MemRef:
    result = b.blank_memref(type)
    result.write_pointers(allocated, aligned)
    result.write(OFFSET, 0)
    for part, values in ((size, shape.sizes), (stride, shape.strides)):
        for dim, value in enumerate(values):
            result.write(part(dim), value)
    return result


def _is_plain(b: LLVMRewriter, type: MemRefType) -> bool:
    return has_identity_layout(type) and b.types.convert(type) is not None


def _round_up(b: LLVMRewriter, value: Value, alignment: Value) -> Value:
    bumped = b.add(value, b.sub(alignment, b.index(1)))
    return b.sub(bumped, b.emit(llvm.URem(bumped, alignment)))


@patterns(memref.Alloc)
def allocate_on_heap(op: memref.Alloc, b: LLVMRewriter) -> bool:
    if not _is_plain(b, op.type):
        return False
    shape = _row_major(b, op.sizes)
    byte_count = b.size_in_bytes(b.types[op.type.element], shape.element_count)
    # A bare pointer to the buffer has to be both aligned and freeable.
    may_go_bare = b.options.bare_calls or not all(each.keeps_allocated_pointer for each in b.options.memrefs)
    needs_alignment = op.alignment or not isinstance(op.type.element, NumberType)
    if b.options.aligned_alloc or (b.options.complete and may_go_bare and needs_alignment):
        allocated = aligned = _aligned_alloc(b, op, byte_count)
    else:
        allocated, aligned = _padded_malloc(b, op, byte_count)
    if b.options.guarded:
        _guard_allocation(b, op, shape.sizes, allocated)
    b.replace(op, _buffer(b, op.type, allocated, aligned, shape).value)
    return True


def _guard_allocation(b: LLVMRewriter, op: memref.Alloc, sizes: list[Value], allocated: Value) -> None:
    """A count of bytes that has wrapped around may be one that `malloc` can give."""
    byte_count = b.size_in_bytes(b.types[op.type.element])
    for extent in sizes:
        require(b, b.icmp("sge", extent, b.index(0)), "cannot allocate a buffer with a size of {}", extent)
        byte_count = _saturated_product(b, byte_count, extent)
    require(b, b.icmp("sge", byte_count, b.index(0)), "cannot allocate a buffer that is larger than the address space")
    require(b, b.icmp("ne", allocated, b.emit(llvm.Zero(allocated.type))), "cannot allocate {} bytes", byte_count)


def _saturated_product(b: LLVMRewriter, lhs: Value, rhs: Value) -> Value:
    both = b.emit(llvm.UMulWithOverflow(lhs, rhs, llvm.StructType((lhs.type, I1))))
    return b.select(b.extract(both, 1), b.index(-1), b.extract(both, 0))


def _padded_malloc(b: LLVMRewriter, op: memref.Alloc, byte_count: Value) -> tuple[Value, Value]:
    element, pointer_type = op.type.element, b.types.pointer_to(op.type)
    if op.alignment:
        alignment = b.index(op.alignment)
    elif isinstance(element, NumberType):
        allocated = b.cast_pointer(b.malloc(byte_count), pointer_type)
        return allocated, allocated
    else:
        alignment = b.size_in_bytes(b.types[element])
    allocated = b.cast_pointer(b.malloc(b.add(byte_count, alignment)), pointer_type)
    address = b.emit(llvm.PtrToInt(allocated, b.types.index))
    if not b.options.complete:
        return allocated, b.emit(llvm.IntToPtr(_round_up(b, address, alignment), pointer_type))
    # Stepping from the allocation lets LLVM see which one it is, and needs no index as wide as a pointer.
    return allocated, b.gep(I8, allocated, b.sub(_round_up(b, address, alignment), address))


def _aligned_alloc(b: LLVMRewriter, op: memref.Alloc, byte_count: Value) -> Value:
    layout = DataLayout.at(op)
    footprint = layout.find(op.type.element) or layout.find(b.types[op.type.element])
    element_size = footprint.size if footprint else 1
    alignment = op.alignment or max(_MALLOC_ALIGNMENT, next_power_of_two(element_size))
    if b.options.complete:
        alignment = max(alignment, _MALLOC_ALIGNMENT)
    value = b.index(alignment)
    if element_size * math.prod(extent for extent in op.type.shape if extent != DYNAMIC) % alignment:
        byte_count = _round_up(b, byte_count, value)
    name = "_mlir_memref_to_llvm_aligned_alloc" if b.options.generic_allocators else "aligned_alloc"
    return b.cast_pointer(
        b.call(name, [b.as_size_t(value), b.as_size_t(byte_count)], llvm.PTR)[0], b.types.pointer_to(op.type)
    )


@patterns(memref.Alloca)
def allocate_on_stack(op: memref.Alloca, b: LLVMRewriter) -> bool:
    if not _is_plain(b, op.type):
        return False
    shape = _row_major(b, op.sizes)
    slot = b.emit(llvm.Alloca(b.types[op.type.element], shape.element_count, b.types.pointer_to(op.type), op.alignment))
    b.replace(op, _buffer(b, op.type, slot, slot, shape).value)
    return True


@complete_patterns(memref.AllocLike)
def allocate_with_layout(op: memref.AllocLike, b: LLVMRewriter) -> bool:
    """A buffer with a static strided layout is a view of a flat one that reaches its last element."""
    layout = op.type.strided
    if has_identity_layout(op.type) or not (layout and layout.is_static and op.type.is_static):
        return False
    if min((layout.offset, *layout.strides)) < 0 or not b.types.convert(op.type):
        return False
    last = layout.offset + sum((extent - 1) * step for extent, step in zip(op.type.shape, layout.strides, strict=True))
    flat = type(op)(MemRefType((max(last + 1, 0),), op.type.element, None, op.type.memory_space), (), (), op.alignment)
    view = memref.ReinterpretCast.build(b.emit(flat), layout.offset, op.type.shape, layout.strides, op.type)
    b.replace_with(op, view)
    return True


@patterns(memref.Dealloc)
def deallocate(op: memref.Dealloc, b: LLVMRewriter) -> bool:
    (allocated,) = b.header(op.memref, ALLOCATED)
    if b.options.guarded:
        address = b.emit(llvm.PtrToInt(allocated, b.types.index))
        require(b, b.icmp("ne", address, b.index(NOT_ALLOCATED)), "a global cannot be deallocated")
    b.free(allocated)
    b.erase(op)
    return True


@complete_patterns(memref.Realloc)
def reallocate(op: memref.Realloc, b: LLVMRewriter) -> bool:
    """A new buffer takes as many elements as both have, and the old one is freed."""
    type = memref.type_of(op.result)
    if not _is_plain(b, type):
        return False
    old = b.memref(op.source)
    new = b.emit(memref.Alloc(type, [op.dynamic_size] if op.dynamic_size else [], (), op.alignment))
    new_size = b.converted(op.dynamic_size) if op.dynamic_size else b.index(type.shape[0])
    byte_count = b.size_in_bytes(b.types[type.element], b.emit(llvm.UMin(old.read(size(0)), new_size)))
    b.memcpy(b.memref(new).first_element(), old.first_element(), byte_count)
    b.free(old.read(ALLOCATED))
    b.replace(op, new)
    return True


@patterns(memref.AllocaScope)
def stack_scope(op: memref.AllocaScope, b: LLVMRewriter) -> bool:
    types, last = b.types.convert_all(types_of(op.outputs)), op.body.last
    if types is None or last is None or not may_branch(op):
        return False
    _, rest = b.split_before(op)
    saved, exit = b.emit(llvm.StackSave()), last.terminator
    b.insert(llvm.Br(op.body.entry))
    join = b.block_before(rest, types) if types else rest
    if types:
        b.at_end(join)
        b.insert(llvm.Br(rest))
    assert join.region
    b.inline_region(op.body, join.region, join)
    b.before(exit)
    b.insert(llvm.StackRestore(saved))
    b.replace_with(exit, llvm.Br(join, b.converted_all(exit.operands)))
    b.replace(op, join.arguments if types else ())
    return True


@patterns(memref.Global)
def define_global(op: memref.Global, b: LLVMRewriter) -> bool:
    if not _is_plain(b, op.type):
        return False
    type, value = nested_arrays(op.type.shape, b.types[op.type.element]), op.initial_value
    contents = value if isinstance(value, ElementsAttr) else None
    is_scalar = not op.type.rank and not isinstance(op.type.element, VectorType)
    lowered = llvm.Global(
        op.sym_name,
        type,
        Region(),
        (contents.splat or contents) if is_scalar and isinstance(contents, DenseElementsAttr) else contents,
        op.constant,
        op.alignment,
        b.types.pointer_to(op.type).address_space,
        linkage="external" if op.visibility == "public" or (value is None and b.options.complete) else "private",
    )
    if value is None and b.options.complete and op.visibility != "public":
        # Whoever links the program may give it storage, if no other object has.
        lowered.set_visibility(op.visibility)
    b.replace_with(op, lowered)
    if value and not contents:
        b.add_block(lowered.initializer)
        b.insert(llvm.Return(b.emit(llvm.Undef(type))))
    return True


@patterns(memref.GetGlobal)
def get_global(op: memref.GetGlobal, b: LLVMRewriter) -> bool:
    type = memref.type_of(op.result)
    if not _is_plain(b, type):
        return False
    shape, element, pointer_type = _row_major(b, list(type.shape)), b.types[type.element], b.types.pointer_to(type)
    # Unused, but part of MLIR's text.
    b.size_in_bytes(element, shape.element_count)
    address = b.emit(llvm.AddressOf(op.symbol, pointer_type))
    first = b.gep(nested_arrays(type.shape, element), address, *[0] * (type.rank + 1))
    marker = b.emit(llvm.Constant(IntegerAttr(NOT_ALLOCATED, INDEX), IntegerType(8 * b.options.pointer_size)))
    b.replace(op, _buffer(b, type, b.emit(llvm.IntToPtr(marker, pointer_type)), first, shape).value)
    return True
