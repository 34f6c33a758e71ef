"""Lowers the ops that read and write the elements of buffers, or ask about them."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations

from pyopt.conversions.to_llvm.guards import check_subscripts
from pyopt.conversions.to_llvm.representations import ALIGNED, OFFSET, Descriptor, size
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter, may_branch
from pyopt.conversions.to_llvm.unranked import Unranked
from pyopt.dialects import llvm, memref
from pyopt.dialects.memref.layouts import has_identity_layout
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.attributes import StringAttr
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType, contiguous_strides
from pyopt.ir.types import I1, FloatType, IntegerType, NumberType, Type
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()
complete_patterns = PatternSet()

_ATOMIC_OPERATIONS = {
    "addf": "fadd",
    "addi": "add",
    "andi": "_and",
    "assign": "xchg",
    "maximumf": "fmaximum",
    "maxnumf": "fmax",
    "maxs": "max",
    "maxu": "umax",
    "minimumf": "fminimum",
    "minnumf": "fmin",
    "mins": "min",
    "minu": "umin",
    "ori": "_or",
    "xori": "_xor",
}


def _accessed_address(
    op: memref.Load | memref.Store | memref.AtomicRMW | memref.GenericAtomicRMW,
    b: LLVMRewriter,
    in_bounds: bool = False,
) -> Value:
    if b.options.checked:
        check_subscripts(b, op.memref, b.converted_all(op.indices))
    return b.element_address(op.memref, op.indices, in_bounds=in_bounds)


@patterns(memref.Load)
def load(op: memref.Load, b: LLVMRewriter) -> bool:
    address = _accessed_address(op, b, in_bounds=True)
    b.replace_with(op, llvm.Load(b.types[op.result.type], address, alignment=op.alignment, nontemporal=op.nontemporal))
    return True


@patterns(memref.Store)
def store(op: memref.Store, b: LLVMRewriter) -> bool:
    address = _accessed_address(op, b, in_bounds=True)
    b.replace_with(op, llvm.Store(b.converted(op.value), address, alignment=op.alignment, nontemporal=op.nontemporal))
    return True


@patterns(memref.Prefetch)
def prefetch(op: memref.Prefetch, b: LLVMRewriter) -> bool:
    address = b.element_address(op.memref, op.indices)
    b.replace_with(op, llvm.Prefetch(address, op.is_write, op.locality, op.is_data_cache))
    return True


@patterns(memref.AtomicRMW)
def atomic_update(op: memref.AtomicRMW, b: LLVMRewriter) -> bool:
    operation = _ATOMIC_OPERATIONS.get(op.kind)
    if operation is None or not _has_atomic(operation, op.result.type):
        return False
    address = _accessed_address(op, b)
    b.replace_with(op, llvm.AtomicRMW(operation, address, b.converted(op.value), "acq_rel"))
    return True


def _has_atomic(operation: str, element: Type) -> bool:
    """Whether LLVM has this operation on an element of a memref. `cmpxchg` takes the same types as `xchg`."""
    if operation.startswith("f"):
        return llvm.is_float(element)
    assert isinstance(element, NumberType)
    return element.bits >= 8 and element.bits.bit_count() == 1 and (operation == "xchg" or element.bits <= 64)


@complete_patterns(memref.AtomicRMW)
def atomic_product(op: memref.AtomicRMW, b: LLVMRewriter) -> bool:
    if op.kind in _ATOMIC_OPERATIONS or not (may_branch(op) and _has_atomic("xchg", op.result.type)):
        return False
    if not llvm.is_compatible(op.result.type):
        return False
    multiply = llvm.FMul if op.kind == "mulf" else llvm.Mul
    _compare_and_swap(op, b, lambda current: b.emit(multiply(current, b.converted(op.value))))
    return True


@patterns(memref.GenericAtomicRMW)
def generic_atomic_update(op: memref.GenericAtomicRMW, b: LLVMRewriter) -> bool:
    body = op.body.entry
    if not (may_branch(op) and _has_atomic("xchg", op.result.type)):
        return False
    if not all(map(b.may_legalize, body.without_terminator())):
        return False

    def update(current: Value) -> Value:
        mapping: CloneMap = {op.current_value: current}
        for inner in body.without_terminator():
            b.clone(inner, mapping)
        (yielded,) = body.terminator.operands
        return b.converted(mapping.get(yielded, yielded))

    _compare_and_swap(op, b, update)
    return True


def _compare_and_swap(
    op: memref.AtomicRMW | memref.GenericAtomicRMW, b: LLVMRewriter, update: Callable[[Value], Value]
) -> None:
    """Replace `op` by a loop that stores `update(current value)` unless another thread was faster."""
    type = b.types[op.result.type]
    # `cmpxchg` takes no floats.
    stored: Type = IntegerType(type.bits) if isinstance(type, FloatType) else type

    def viewed_as(wanted: Type, value: Value) -> Value:
        return value if value.type is wanted else b.emit(llvm.Bitcast(value, wanted))

    _, rest = b.split_before(op)
    loop, address = b.block_before(rest, [stored]), _accessed_address(op, b)
    b.insert(llvm.Br(loop, [b.load(stored, address)]))
    b.at_end(loop)
    (current,) = loop.arguments
    updated = viewed_as(stored, update(viewed_as(type, current)))
    outcome = b.emit(llvm.CmpXchg(address, current, updated, "acq_rel", "monotonic"))
    seen, succeeded = b.extract(outcome, 0), b.extract(outcome, 1)
    b.replace(op, viewed_as(type, seen))
    b.insert(llvm.CondBr(succeeded, rest, (), loop, [seen]))


def is_contiguous(type: Type) -> bool:
    if not isinstance(type, MemRefType):
        return False
    if has_identity_layout(type):
        return True
    if not (type.is_static and type.element_count and type.strided):
        return False
    # The stride of a leading dimension of size one is never used.
    leading = next((dim for dim, extent in enumerate(type.shape) if extent != 1), type.rank)
    return type.strided.strides[leading:] == contiguous_strides(type.shape)[leading:]


@patterns(memref.Copy)
def copy(op: memref.Copy, b: LLVMRewriter) -> bool:
    element = b.types[op.source.type.scalar]
    if is_contiguous(op.source.type) and is_contiguous(op.target.type):
        source, target, count = b.memref(op.source), b.memref(op.target), b.index(1)
        for dim in range(source.type.rank):
            count = b.mul(count, source.read(size(dim)))
        byte_count = b.mul(count, b.size_in_bytes(element))
        origin, destination = (b.gep(element, each.read(ALIGNED), each.read(OFFSET)) for each in (source, target))
        b.memcpy(destination, origin, byte_count)
    else:
        saved = b.emit(llvm.StackSave())
        unranked, one = [_as_unranked(b, value) for value in (op.source, op.target)], b.index(1)
        pointers = [b.spill(value, one) for value in unranked]
        b.call("memrefCopy", [b.size_in_bytes(element), *pointers])
        b.insert(llvm.StackRestore(saved))
    b.erase(op)
    return True


def _as_unranked(b: LLVMRewriter, value: Value) -> Value:
    if not isinstance(value.type, MemRefType):
        return b.converted(value)
    rank = b.constant(value.type.rank, b.types.index)
    return Unranked.pack(b, rank, b.spill(b.memref(value).held_as(Descriptor).value))


@patterns(memref.Dim)
def dim(op: memref.Dim, b: LLVMRewriter) -> bool:
    index, type = b.converted(op.index), op.source.type
    if isinstance(type, UnrankedMemRefType):
        header = Descriptor.llvm_type(b.types, MemRefType((), type.element))
        offset = b.gep(header, b.unranked(op.source).descriptor(), 0, 2)
        b.replace(op, b.load(index.type, b.gep(index.type, offset, b.add(b.index(1), index))))
        return True
    source, known = b.memref(op.source), constant_integer(op.index)
    if known is not None and 0 <= known < source.type.rank:
        result = b.index(source.known(size(known)))
    elif isinstance(source, Descriptor) and not b.options.complete:
        one, sizes = b.index(1), source.read_sizes()
        result = b.load(index.type, b.gep(sizes.type, b.spill(sizes, one), 0, index))
    else:
        # Unlike a copy on the stack, selecting costs no memory in a loop.
        result = b.poison(index.type)
        for each in range(source.type.rank):
            result = b.select(b.icmp("eq", index, b.index(each)), source.read(size(each)), result)
    b.replace(op, result)
    return True


@patterns(memref.Rank)
def rank(op: memref.Rank, b: LLVMRewriter) -> bool:
    type = op.memref.type
    b.replace(op, b.index(type.rank) if isinstance(type, MemRefType) else b.unranked(op.memref).rank())
    return True


@patterns(memref.ExtractAlignedPointerAsIndex)
def aligned_address(op: memref.ExtractAlignedPointerAsIndex, b: LLVMRewriter) -> bool:
    (pointer,) = b.header(op.source, ALIGNED)
    b.replace_with(op, llvm.PtrToInt(pointer, b.types.index))
    return True


def _assumption(true: Value, tag: str, *operands: Value) -> Op:
    return llvm.Assume(true, [operands], bundle_tags=(StringAttr(tag),))


@patterns(memref.AssumeAlignment)
def assume_alignment(op: memref.AssumeAlignment, b: LLVMRewriter) -> bool:
    first = b.memref(op.memref).first_element()
    b.insert(_assumption(b.constant(1, I1), "align", first, b.index(op.alignment)))
    b.replace(op, b.converted(op.memref))
    return True


@patterns(memref.DistinctObjects)
def assume_distinct(op: memref.DistinctObjects, b: LLVMRewriter) -> bool:
    if len(op.inputs) > 1:
        pointers, true = [b.memref(value).first_element() for value in op.inputs], b.constant(1, I1)
        for pair in combinations(pointers, 2):
            b.insert(_assumption(true, "separate_storage", *pair))
    b.replace(op, b.converted_all(op.inputs))
    return True
