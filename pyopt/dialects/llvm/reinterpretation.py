"""What a load or store of another type does to a value in memory, done on the value itself."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.dialects.dlti import DataLayout
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import FloatType, IntegerType, NumberType, Type
from pyopt.rewrite.builder import Builder


def can_reinterpret(part: Type, whole: Type, layout: DataLayout) -> bool:
    """Whether a `part` can be read from, or written over, the start of a `whole`."""
    if part is whole:
        return True
    if not all(_has_plain_bits(type, layout) for type in (part, whole)):
        return False
    part_bits, whole_bits = layout.of(part).bits, layout.of(whole).bits
    are_pointers = isinstance(part, llvm.PointerType) and isinstance(whole, llvm.PointerType)
    return part_bits == whole_bits if are_pointers else part_bits <= whole_bits


def _has_plain_bits(type: Type, layout: DataLayout) -> bool:
    footprint = layout.find(type)
    if footprint is None or isinstance(type, llvm.AggregateType) or not llvm.is_compatible(type):
        return False
    if isinstance(type, VectorType):
        # A vector with padding has fewer bits than its place in memory.
        return isinstance(type.element, NumberType) and type.element.bits * type.element_count == footprint.bits
    return True


class Reinterpreter:
    def __init__(self, b: Builder, layout: DataLayout) -> None:
        self.b = b
        self.layout = layout

    def read(self, whole: Value, type: Type) -> Value:
        """The `type` that lies at the start of `whole`."""
        b, spare = self.b, self._spare_bits(whole.type, type)
        if not spare:
            return self._cast(whole, type)
        bits = self._as_integer(whole)
        if self.layout.is_big_endian:
            bits = b.fold(llvm.LShr(bits, self._constant(spare, bits.type)))
        return self._from_integer(b.emit(llvm.Trunc(bits, IntegerType(self.layout.of(type).bits))), type)

    def write(self, whole: Value, part: Value) -> Value:
        """`whole` with `part` over its start."""
        b, spare = self.b, self._spare_bits(whole.type, part.type)
        if not spare:
            return self._cast(part, whole.type)
        old, new = self._as_integer(whole), self._as_integer(part)
        new = b.fold(llvm.ZExt(new, old.type))
        if self.layout.is_big_endian:
            new = b.fold(llvm.Shl(new, self._constant(spare, old.type)))
        kept = (1 << spare) - 1 if self.layout.is_big_endian else -1 << self.layout.of(part.type).bits
        old = b.fold(llvm.And(old, self._constant(kept, old.type)))
        return self._from_integer(b.fold(llvm.Or(old, new)), whole.type)

    def repeat(self, byte: Value, type: IntegerType | FloatType) -> Value:
        """The `type` each of whose bytes is `byte`."""
        b, integer = self.b, IntegerType(type.bits)
        if (known := constant_integer(byte)) is not None:
            bits = self._constant(int.from_bytes(bytes([known % 256]) * (type.bits // 8)), integer)
        else:
            bits, covered = byte if integer is byte.type else b.emit(llvm.ZExt(byte, integer)), 8
            while covered < type.bits:
                bits = b.emit(llvm.Or(bits, b.emit(llvm.Shl(bits, self._constant(covered, integer)))))
                covered *= 2
        return bits if type is integer else b.emit(llvm.Bitcast(bits, type))

    def _spare_bits(self, whole: Type, part: Type) -> int:
        return 0 if whole is part else self.layout.of(whole).bits - self.layout.of(part).bits

    def _constant(self, value: int, type: Type) -> Value:
        assert isinstance(type, IntegerType)
        return self.b.emit(llvm.Constant(IntegerAttr(value, type), type))

    def _cast(self, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        if isinstance(value.type, llvm.PointerType) and isinstance(type, llvm.PointerType):
            return self.b.fold(llvm.AddrSpaceCast(value, type))
        return self._from_integer(self._as_integer(value), type)

    def _as_integer(self, value: Value) -> Value:
        if isinstance(value.type, IntegerType):
            return value
        cast = llvm.PtrToInt if isinstance(value.type, llvm.PointerType) else llvm.Bitcast
        return self.b.fold(cast(value, IntegerType(self.layout.of(value.type).bits)))

    def _from_integer(self, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        return self.b.fold((llvm.IntToPtr if isinstance(type, llvm.PointerType) else llvm.Bitcast)(value, type))
