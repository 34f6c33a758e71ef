"""Lowers the ops that describe the same memory in another way."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from pyopt.conversions.to_llvm.lifetimes import only_accesses
from pyopt.conversions.to_llvm.representations import ALIGNED, ALLOCATED, OFFSET, Descriptor, MemRef, size, stride
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter, may_branch
from pyopt.conversions.to_llvm.unranked import HEADER, Unranked
from pyopt.dialects import llvm, memref
from pyopt.interfaces.calls import CallLike
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.slices import without_dims
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, UnrankedMemRefType
from pyopt.ir.types import I8
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()
complete_patterns = PatternSet()


def _lowered(b: LLVMRewriter, entries: Sequence[Mixed]) -> list[Mixed]:
    return [entry if isinstance(entry, int) else b.converted(entry) for entry in entries]


def _times(b: LLVMRewriter, lhs: Mixed, rhs: Mixed) -> Mixed:
    if isinstance(lhs, int) and isinstance(rhs, int):
        return lhs * rhs
    if 0 in (lhs, rhs):
        return 0
    return rhs if lhs == 1 else lhs if rhs == 1 else b.mul(b.index(lhs), b.index(rhs))


def _plus(b: LLVMRewriter, lhs: Mixed, rhs: Mixed) -> Mixed:
    if isinstance(lhs, int) and isinstance(rhs, int):
        return lhs + rhs
    return rhs if lhs == 0 else lhs if rhs == 0 else b.add(b.index(lhs), b.index(rhs))


def _view_of(b: LLVMRewriter, source: Value, result: Value) -> MemRef:
    """A blank memref for `result`, with the pointers of `source`."""
    view = b.blank_memref(result.type)
    view.write_pointers(*b.header(source, ALLOCATED, ALIGNED))
    return view


def _replace_by_view(op: Op, b: LLVMRewriter, offset: Mixed, sizes: Sequence[Mixed], strides: Sequence[Mixed]) -> bool:
    view = _view_of(b, op.operands[0], op.results[0])
    view.write_layout(offset, sizes, strides)
    b.replace(op, view.value)
    return True


@patterns(memref.Cast)
def cast(op: memref.Cast, b: LLVMRewriter) -> bool:
    type = op.result.type
    if not b.types.convert(type):
        return False
    if isinstance(type, MemRefType):
        is_ranked = isinstance(op.source.type, MemRefType)
        source = b.memref(op.source) if is_ranked else b.unranked(op.source).as_ranked(type)
        b.replace(op, source.held_as(b.types.representation(type), type).value)
    else:
        source = b.memref(op.source)
        descriptor = _spill_descriptor(op, source.held_as(Descriptor).value, b)
        b.replace(op, Unranked.pack(b, b.index(source.type.rank), descriptor))
    return True


def _spill_descriptor(op: memref.Cast, descriptor: Value, b: LLVMRewriter) -> Value:
    """If no user keeps the result, one slot at the top of the function serves every iteration of a loop."""
    function = op.enclosing(llvm.Func)
    is_transient = all(isinstance(user, CallLike) or only_accesses(user, position) for user, position in op.result.uses)
    if not (b.options.complete and function and is_transient):
        return b.spill(descriptor)
    with b.at_start(function.body.entry):
        slot = b.emit(llvm.Alloca(descriptor.type, b.index(1)))
    b.store(descriptor, slot)
    return slot


@patterns(memref.MemorySpaceCast)
def cast_memory_space(op: memref.MemorySpaceCast, b: LLVMRewriter) -> bool:
    type = memref.any_rank_type(op.result.type)
    if not b.types.convert(type):
        return False

    def moved(pointers: Sequence[Value]) -> list[Value]:
        return [b.cast_pointer(pointer, b.types.pointer_to(type)) for pointer in pointers]

    if isinstance(type, MemRefType):
        parts = b.memref(op.source).held_as(Descriptor).unpack()
        result = Descriptor.pack(b, type, [*moved(parts[:2]), *parts[2:]])
        b.replace(op, result.held_as(b.types.representation(type)).value)
        return True
    source = b.unranked(op.source)
    rank, original = source.rank(), source.descriptor()
    target, descriptor, byte_count = Unranked.on_stack(b, type, rank)
    pointers = moved([source.read_header(original, part) for part in (ALLOCATED, ALIGNED)])
    for part, pointer in zip((ALLOCATED, ALIGNED), pointers, strict=True):
        b.store(pointer, target.header_address(descriptor, part))
    numbers, new_numbers = source.header_address(original, OFFSET), target.header_address(descriptor, OFFSET)
    b.memcpy(new_numbers, numbers, b.sub(byte_count, b.index(2 * b.options.pointer_size)))
    b.replace(op, target.value)
    return True


@patterns(memref.ReinterpretCast)
def reinterpret(op: memref.ReinterpretCast, b: LLVMRewriter) -> bool:
    if not b.types.convert(op.result.type):
        return False
    return _replace_by_view(op, b, _lowered(b, op.offsets)[0], _lowered(b, op.sizes), _lowered(b, op.strides))


@patterns(memref.ExtractStridedMetadata)
def metadata(op: memref.ExtractStridedMetadata, b: LLVMRewriter) -> bool:
    source, dims = b.memref(op.source), range(len(op.sizes))
    pointers = source.read(ALLOCATED), source.read(ALIGNED)
    base = b.blank_memref(op.base_buffer.type)
    base.write_pointers(*pointers)
    base.write(OFFSET, 0)
    b.replace(op, [base.value, *map(source.read, (OFFSET, *map(size, dims), *map(stride, dims)))])
    return True


@patterns(memref.Transpose)
def transpose(op: memref.Transpose, b: LLVMRewriter) -> bool:
    source = b.memref(op.source)
    if op.permutation.is_identity:
        b.replace(op, source.value)
        return True
    view = b.blank_memref(op.result.type)
    for part in HEADER:
        view.write(part, source.read(part))
    for dim, origin in enumerate(op.order):
        view.write(size(dim), source.read(size(origin)))
        view.write(stride(dim), source.read(stride(origin)))
    b.replace(op, view.value)
    return True


@patterns(memref.View)
def view_bytes(op: memref.View, b: LLVMRewriter) -> bool:
    if not b.types.convert(op.result.type):
        return False
    source, view = b.memref(op.source), b.blank_memref(op.result.type)
    view.write(ALLOCATED, source.read(ALLOCATED))
    view.write(ALIGNED, b.gep(I8, source.read(ALIGNED), b.converted(op.byte_shift)))
    view.write(OFFSET, 0)
    inner: tuple[Value, Value] | None = None
    for dim, entry in reversed(list(enumerate(_lowered(b, op.sizes)))):
        view.write(size(dim), extent := b.index(entry))
        known = view.static(stride(dim))
        view.write(stride(dim), step := b.mul(*inner) if inner and known == DYNAMIC else b.index(known))
        inner = step, extent
    b.replace(op, view.value)
    return True


@patterns(memref.Reshape)
def reshape_to_ranked(op: memref.Reshape, b: LLVMRewriter) -> bool:
    type = op.result.type
    if not (isinstance(type, MemRefType) and b.types.convert(type)):
        return False
    if not (type.is_static or b.may_legalize(UnrealizedCast((), [b.types.index]))):
        return False
    view, step = _view_of(b, op.source, op.result), None
    view.write(OFFSET, 0)
    for dim in reversed(range(type.rank)):
        known = view.static(stride(dim))
        step = step if step and known == DYNAMIC else b.index(known)
        extent = _read_extent(b, op.shape, b.index(dim)) if type.shape[dim] == DYNAMIC else b.index(type.shape[dim])
        view.write(size(dim), extent)
        view.write(stride(dim), step)
        step = b.mul(step, extent)
    b.replace(op, view.value)
    return True


def _read_extent(b: LLVMRewriter, shape: Value, position: Value) -> Value:
    if b.options.complete:
        return b.resize(b.load(b.types[shape.type.scalar], b.memref(shape).address([position])), b.types.index)
    extent = b.emit(memref.Load(shape, [position]))
    return extent if extent.type is b.types.index else b.emit(UnrealizedCast([extent], [b.types.index]))


@patterns(memref.Reshape)
def reshape_to_unranked(op: memref.Reshape, b: LLVMRewriter) -> bool:
    """A loop from the last dimension to the first fills in the sizes and the row-major strides."""
    type, index = op.result.type, b.types.index
    if not (isinstance(type, UnrankedMemRefType) and b.types.convert(type) and may_branch(op)):
        return False
    shape = b.memref(op.shape)
    rank = shape.read(size(0))
    result, descriptor, _ = Unranked.on_stack(b, type, rank)
    for part, value in zip(HEADER, b.header(op.source, *HEADER), strict=True):
        b.store(value, result.header_address(descriptor, part))
    pointer = b.types.pointer_to(type)
    sizes = b.gep(llvm.StructType((pointer, pointer, index, index)), descriptor, 0, 3)
    strides, extents, one = b.gep(index, sizes, rank), shape.read(ALIGNED), b.index(1)
    last = b.sub(rank, one)

    _, rest = b.split_before(op)
    assert rest.region
    # As in MLIR, the loop and what follows it go to the end of the function.
    rest.region.insert(rest)
    condition, body = b.block_before(rest, [index, index]), b.block_before(rest)
    b.insert(llvm.Br(condition, [last, one]))
    b.at_end(condition)
    dim, step = condition.arguments
    b.insert(llvm.CondBr(b.icmp("sge", dim, b.index(0)), body, (), rest, ()))
    b.at_end(body)
    extent_type = b.types[shape.type.element]
    extent = b.resize(b.load(extent_type, b.gep(extent_type, extents, dim)), index)
    b.store(extent, b.gep(index, sizes, dim))
    b.store(step, b.gep(index, strides, dim))
    next_step = b.mul(step, extent)
    b.insert(llvm.Br(condition, [b.sub(dim, one), next_step]))
    b.replace(op, result.value)
    return True


@complete_patterns(memref.SubView)
def subview(op: memref.SubView, b: LLVMRewriter) -> bool:
    """The offset advances by offsets . strides, and each stride is multiplied by its step."""
    source = b.memref(op.source)
    offset, strides = source.known(OFFSET), [source.known(stride(dim)) for dim in range(source.type.rank)]
    for start, old in zip(_lowered(b, op.offsets), strides, strict=True):
        offset = _plus(b, offset, _times(b, start, old))
    strides = [_times(b, step, old) for step, old in zip(_lowered(b, op.strides), strides, strict=True)]
    dropped = op.dropped_dims
    return _replace_by_view(op, b, offset, without_dims(_lowered(b, op.sizes), dropped), without_dims(strides, dropped))


@complete_patterns(memref.ExpandShape)
def expand_shape(op: memref.ExpandShape, b: LLVMRewriter) -> bool:
    """Each group is row-major, with the stride of its source dimension innermost."""
    source, sizes = b.memref(op.source), _lowered(b, op.output_shape)
    strides: list[Mixed] = [1] * len(sizes)
    for origin, group in enumerate(op.reassociation):
        step = source.known(stride(origin))
        for dim in reversed(group):
            strides[dim], step = step, _times(b, step, sizes[dim])
    return _replace_by_view(op, b, source.known(OFFSET), sizes, strides)


@complete_patterns(memref.CollapseShape)
def collapse_shape(op: memref.CollapseShape, b: LLVMRewriter) -> bool:
    """A group has the product of its sizes, and the stride of its innermost dimension whose size is not one."""
    source, known_strides = b.memref(op.source), memref.layout_of(memref.type_of(op.result)).strides
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    for group, known in zip(op.reassociation, known_strides, strict=True):
        extents = [source.known(size(dim)) for dim in group]
        sizes.append(reduce(lambda total, extent: _times(b, total, extent), extents))
        step = source.known(stride(group[0])) if known == DYNAMIC else known
        for dim, extent in zip(group[1:], extents[1:], strict=True):
            if known == DYNAMIC and extent != 1:
                is_one = b.icmp("eq", b.index(extent), b.index(1))
                step = b.select(is_one, b.index(step), source.read(stride(dim)))
        strides.append(step)
    return _replace_by_view(op, b, source.known(OFFSET), sizes, strides)
