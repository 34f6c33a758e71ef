"""Loads and stores of rows, and the checks of their bounds."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.to_llvm.guards import check_subscripts, require
from pyopt.conversions.to_llvm.representations import ALIGNED, ALLOCATED, size, stride
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.vector.elements import on_rows, splat
from pyopt.dialects import llvm, vector
from pyopt.dialects.dlti import DataLayout
from pyopt.ir.attributes import DictionaryAttr, IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType, VectorType, contiguous_strides
from pyopt.ir.types import I1, I64, IntegerType, Type
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()


def _alignment(op: Op, base: Value, stated: int | None, row: Type, b: LLVMRewriter) -> int:
    """Unless the op or the user says more, only that of one element of the memref is known."""
    unit = row if b.options.aligned_vectors else b.types[base.type.scalar]
    return stated or DataLayout.at(op).of(unit.scalar if b.options.complete else unit).preferred_alignment


def _is_row_access(op: Op, base: Value) -> bool:
    return isinstance(base.type, MemRefType) and (on_rows(op) or isinstance(base.type.element, VectorType))


def _in_memory(b: LLVMRewriter, op: Op, base: Value, row: Type) -> Type:
    """A vector packs its integers bit to bit, but in a buffer each is padded to its alignment."""
    element = b.types[base.type.scalar]
    if not isinstance(element, IntegerType):
        return row
    return row.with_element(IntegerType(8 * DataLayout.at(op).of(element).stride))


def _resized(b: LLVMRewriter, row: Value, type: Type) -> Value:
    return row if row.type is type else b.resize(row, type, signed=False)


def _check_ends(b: LLVMRewriter, base: Value, indices: Sequence[Value], lanes: Value, mask: Value) -> None:
    """Require the first and the last of the `lanes` that the mask enables, counted from `indices`, to be in bounds."""
    if indices:
        *outer, start = b.converted_all(indices)
        for lane in _least_and_greatest(b, lanes, mask):
            check_subscripts(b, base, [*outer, b.add(start, lane)], unless=_is_idle(b, mask))


def _is_idle(b: LLVMRewriter, mask: Value) -> Value:
    return b.icmp("eq", b.emit(llvm.ReduceOr(mask, I1)), b.constant(0, I1))


def _least_and_greatest(b: LLVMRewriter, lanes: Value, mask: Value) -> list[Value]:
    """Of those that the mask enables."""
    bound = (1 << b.types.index.width - 1) - 1
    return [
        b.emit(reduce(b.select(mask, lanes, b.constant(neutral, lanes.type)), b.types.index))
        for reduce, neutral in ((llvm.ReduceSMin, bound), (llvm.ReduceSMax, -bound))
    ]


def _check_row(op: vector.Load | vector.Store, b: LLVMRewriter) -> None:
    if isinstance(op.base.type.scalar, VectorType):
        check_subscripts(b, op.base, b.converted_all(op.indices))
        return
    type = b.types[(op.result if isinstance(op, vector.Load) else op.value).type]
    lanes = b.emit(llvm.StepVector(type.with_element(b.types.index)))
    _check_ends(b, op.base, op.indices, lanes, b.constant(1, type.with_element(I1)))


def _check_masked_row(op: vector.LoadUnderMask | vector.StoreUnderMask, b: LLVMRewriter) -> None:
    mask = b.converted(op.mask)
    lanes = b.emit(llvm.StepVector(mask.type.with_element(b.types.index)))
    if isinstance(op, vector.ExpandLoad | vector.CompressStore):
        count = b.emit(llvm.ReduceAdd(b.resize(mask, lanes.type, signed=False), b.types.index))
        mask = b.icmp("slt", lanes, splat(b, count, lanes.type))
    _check_ends(b, op.base, op.indices, lanes, mask)


def _check_scattered(op: vector.Gather | vector.Scatter, b: LLVMRewriter) -> None:
    """Its lanes may reach into other rows, so they are counted from the first element of the whole buffer."""
    mask, lanes, buffer = b.converted(op.mask), b.converted(op.indices), b.memref(op.base)
    start, count = b.index(0), b.index(1)
    for dim, index in enumerate(b.converted_all(op.offsets)):
        step = buffer.read(stride(dim))
        start = b.add(start, b.mul(index, step))
        count = b.add(count, b.mul(b.sub(buffer.read(size(dim)), b.index(1)), step))
    for lane in _least_and_greatest(b, b.resize(lanes, lanes.type.with_element(b.types.index)), mask):
        element = b.add(start, lane)
        is_fine = b.emit(llvm.Or(_is_idle(b, mask), b.icmp("ult", element, count)))
        require(b, is_fine, "element {} is out of bounds for a buffer of {}", element, count)


@patterns(vector.Load, vector.Store)
def plain_access(op: vector.Load | vector.Store, b: LLVMRewriter) -> bool:
    if not _is_row_access(op, op.base):
        return False
    if b.options.checked:
        _check_row(op, b)
    type = b.types[(op.result if isinstance(op, vector.Load) else op.value).type]
    address, alignment = b.element_address(op.base, op.indices), _alignment(op, op.base, op.alignment, type, b)
    stored = _in_memory(b, op, op.base, type)
    if isinstance(op, vector.Load):
        row = b.emit(llvm.Load(stored, address, alignment=alignment, nontemporal=op.nontemporal))
        b.replace(op, _resized(b, row, type))
    else:
        row = _resized(b, b.converted(op.value), stored)
        b.replace_with(op, llvm.Store(row, address, alignment=alignment, nontemporal=op.nontemporal))
    return True


def _aligned_argument(position: int, alignment: int | None) -> tuple[DictionaryAttr, ...] | None:
    """The attributes of the three arguments of an intrinsic, of which that at `position` is the address."""
    if alignment in (None, 1):
        return None
    stated = DictionaryAttr.of({"llvm.align": IntegerAttr(alignment, I64)})
    return tuple(stated if each == position else DictionaryAttr() for each in range(3))


@patterns(vector.LoadUnderMask, vector.StoreUnderMask)
def masked_access(op: vector.LoadUnderMask | vector.StoreUnderMask, b: LLVMRewriter) -> bool:
    if not on_rows(op):
        return False
    if b.options.checked:
        _check_masked_row(op, b)
    address, mask = b.element_address(op.base, op.indices), b.converted(op.mask)
    given = b.converted(op.pass_thru if isinstance(op, vector.LoadUnderMask) else op.value)
    alignment = _alignment(op, op.base, op.alignment, given.type, b)
    row = _resized(b, given, _in_memory(b, op, op.base, given.type))
    if isinstance(op, vector.MaskedLoad):
        new: Op = llvm.MaskedLoad(row.type, address, mask, row, alignment=alignment)
    elif isinstance(op, vector.MaskedStore):
        new = llvm.MaskedStore(row, address, mask, alignment=alignment)
    elif isinstance(op, vector.ExpandLoad):
        new = llvm.ExpandLoad(row.type, address, mask, row, arg_attrs=_aligned_argument(0, op.alignment))
    else:
        new = llvm.CompressStore(row, address, mask, arg_attrs=_aligned_argument(1, op.alignment))
    b.replace(op, [_resized(b, loaded, given.type) for loaded in b.insert(new).results])
    return True


@patterns(vector.Gather, vector.Scatter)
def scattered_access(op: vector.Gather | vector.Scatter, b: LLVMRewriter) -> bool:
    base = op.base.type
    if not (on_rows(op) and isinstance(base, MemRefType) and base.strided and base.strided.strides[-1:] in ((), (1,))):
        return False
    if b.options.checked:
        _check_scattered(op, b)
    start, offsets, mask = b.element_address(op.base, op.offsets), b.converted(op.indices), b.converted(op.mask)
    addresses = b.gep(b.types[base.element], start, offsets)
    addresses.type = offsets.type.with_element(start.type)
    row = b.converted(op.pass_thru if isinstance(op, vector.Gather) else op.value)
    alignment = _alignment(op, op.base, op.alignment, row.type, b)
    if isinstance(op, vector.Gather):
        b.replace_with(op, llvm.MaskedGather(row.type, addresses, mask, row, alignment=alignment))
    else:
        b.replace_with(op, llvm.MaskedScatter(row, addresses, mask, alignment=alignment))
    return True


@patterns(vector.TypeCast)
def type_cast(op: vector.TypeCast, b: LLVMRewriter) -> bool:
    type = op.result.type
    assert isinstance(type, MemRefType)
    source, target = b.memref(op.memref), b.blank_memref(type)
    for pointer in (ALLOCATED, ALIGNED):
        target.write(pointer, source.read(pointer))
    target.write_layout(0, type.shape, contiguous_strides(type.shape))
    b.replace(op, target.value)
    return True
