"""Memrefs of a static shape as C arrays."""

from __future__ import annotations

from math import prod

from pyopt.conversions.to_emitc.rewriter import CRewriter
from pyopt.dialects import emitc, memref
from pyopt.ir.attributes import UNIT, TypeAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import INDEX, Type
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()

_VOID_POINTER = emitc.PointerType(emitc.OpaqueType("void"))
_HEADERS = {"malloc": "stdlib", "aligned_alloc": "stdlib", "memcpy": "string"}


def _array_type(value: Value, b: CRewriter) -> emitc.ArrayType | None:
    type = b.types.convert(value.type)
    return type if isinstance(type, emitc.ArrayType) else None


def _global_type(type: Type, b: CRewriter) -> Type | None:
    """One of rank 0 is a plain variable."""
    assert isinstance(type, MemRefType)
    return b.types.convert(type) if type.shape else b.types.element_of(type)


def _element(array: Value, indices: list[Value], b: CRewriter) -> Value:
    assert isinstance(array.type, emitc.ArrayType)
    return b.emit(emitc.Subscript(array, indices, emitc.LValueType(array.type.element)))


def _byte_count(array: emitc.ArrayType, b: CRewriter) -> Value:
    size = b.emit(emitc.CallOpaque("sizeof", [], [emitc.SIZE_T], (TypeAttr(array.element),)))
    return b.emit(emitc.Mul(size, b.integer(prod(array.shape), INDEX), emitc.SIZE_T))


@patterns(memref.Alloca)
def on_stack(op: memref.Alloca, b: CRewriter) -> bool:
    array = _array_type(op.memref, b)
    if array is None or (op.alignment or 1) > 1:
        return False
    b.replace_with(op, emitc.Variable(emitc.UNINITIALIZED, array))
    return True


@patterns(memref.Alloc)
def on_heap(op: memref.Alloc, b: CRewriter) -> bool:
    if (array := _array_type(op.memref, b)) is None:
        return False
    size = _byte_count(array, b)
    if op.alignment:
        call = emitc.CallOpaque("aligned_alloc", [b.integer(op.alignment, emitc.SIZE_T), size], [_VOID_POINTER])
    else:
        call = emitc.CallOpaque("malloc", [size], [_VOID_POINTER])
    b.replace(op, b.cast(b.emit(call), emitc.PointerType(array.element)))
    return True


@patterns(memref.Copy)
def copy(op: memref.Copy, b: CRewriter) -> bool:
    if (array := _array_type(op.source, b)) is None:
        return False
    source, target = [
        b.emit(emitc.AddressOf(_element(each, [b.integer(0, INDEX)] * len(array.shape), b)))
        for each in b.converted_all(op.operands)
    ]
    b.replace_with(op, emitc.CallOpaque("memcpy", [target, source, _byte_count(array, b)], []))
    return True


@patterns(memref.Global)
def define_global(op: memref.Global, b: CRewriter) -> bool:
    type, value = _global_type(op.type, b), None if op.initial_value is UNIT else op.initial_value
    if type is None or (op.alignment or 1) > 1 or op.visibility == "nested":
        return False
    if value:
        if not isinstance(value, DenseElementsAttr) or b.types.convert(op.type.element) is not op.type.element:
            return False
        value = value if op.type.shape else value.splat
    is_private = op.visibility == "private"
    b.replace_with(op, emitc.Global(op.sym_name, type, value, not is_private, is_private, op.constant))
    return True


@patterns(memref.GetGlobal)
def use_global(op: memref.GetGlobal, b: CRewriter) -> bool:
    if (type := _global_type(op.result.type, b)) is None:
        return False
    if isinstance(type, emitc.ArrayType):
        b.replace_with(op, emitc.GetGlobal(op.symbol, type))
    else:
        b.replace_with(op, emitc.AddressOf(b.emit(emitc.GetGlobal(op.symbol, emitc.LValueType(type)))))
    return True


@patterns(memref.Load)
def load(op: memref.Load, b: CRewriter) -> bool:
    if _array_type(op.memref, b) is None:
        return False
    b.replace_with(op, emitc.Load(_element(b.converted(op.memref), b.converted_all(op.indices), b)))
    return True


@patterns(memref.Store)
def store(op: memref.Store, b: CRewriter) -> bool:
    if _array_type(op.memref, b) is None:
        return False
    place = _element(b.converted(op.memref), b.converted_all(op.indices), b)
    b.replace_with(op, emitc.Assign(place, b.converted(op.value)))
    return True


def include_headers(module: Op, *, cpp: bool) -> None:
    """Include those that declare the memory functions that `module` calls."""
    body = module.regions[0].entry
    first, included = body.first, {op.header for op in body if isinstance(op, emitc.Include) and op.is_standard}
    for call in module.find_all(emitc.CallOpaque):
        if stem := _HEADERS.get(call.callee):
            header = f"c{stem}" if cpp else f"{stem}.h"
            if header not in included:
                included.add(header)
                body.insert(emitc.Include(header, is_standard=True), first).loc = module.loc
