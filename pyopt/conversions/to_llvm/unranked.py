"""A memref of unknown rank: `{rank, pointer to a ranked descriptor}`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.conversions.to_llvm.representations import ALIGNED, ALLOCATED, OFFSET, Descriptor, MemRef, Part
from pyopt.dialects import llvm
from pyopt.ir.core import Value
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType
from pyopt.ir.types import I8

if TYPE_CHECKING:
    from pyopt.conversions.to_llvm.rewriter import LLVMRewriter

#: The parts whose place does not depend on the rank.
HEADER = (ALLOCATED, ALIGNED, OFFSET)


class Unranked:
    """Whatever represents ranked memrefs elsewhere, this one points to a `Descriptor`, as C code expects."""

    def __init__(self, b: LLVMRewriter, type: UnrankedMemRefType, value: Value) -> None:
        self.b = b
        self.type = type
        self.value = value

    @staticmethod
    def pack(b: LLVMRewriter, rank: Value, descriptor: Value) -> Value:
        return b.struct(b.types.unranked, [rank, descriptor])

    @staticmethod
    def on_stack(b: LLVMRewriter, type: UnrankedMemRefType, rank: Value) -> tuple[Unranked, Value, Value]:
        """A new one, with the address and the size of its descriptor, which is yet to be filled."""
        memref = Unranked(b, type, b.insert_value(b.poison(b.types.unranked), rank, 0))
        byte_count = memref.descriptor_size()
        descriptor = b.emit(llvm.Alloca(I8, byte_count))
        memref.value = b.insert_value(memref.value, descriptor, 1)
        return memref, descriptor, byte_count

    def rank(self) -> Value:
        return self.b.extract(self.value, 0)

    def descriptor(self) -> Value:
        return self.b.extract(self.value, 1)

    def as_ranked(self, type: MemRefType) -> MemRef:
        b = self.b
        return Descriptor(b, type, b.load(Descriptor.llvm_type(b.types, type), self.descriptor()))

    def header_address(self, descriptor: Value, part: Part) -> Value:
        """Where one of the pointers, or the offset, lies in `descriptor`."""
        position = HEADER.index(part)
        return self.b.gep(self.b.types.pointer_to(self.type), descriptor, position) if position else descriptor

    def read_header(self, descriptor: Value, part: Part) -> Value:
        type = self.b.types.index if part is OFFSET else self.b.types.pointer_to(self.type)
        return self.b.load(type, self.header_address(descriptor, part))

    def descriptor_size(self) -> Value:
        """2 * sizeof(pointer) + (1 + 2 * rank) * sizeof(index)"""
        b = self.b
        one, two = b.index(1), b.index(2)
        index_size, pointer_size = b.index((b.types.index.width + 7) // 8), b.index(b.options.pointer_size)
        pointers = b.mul(two, pointer_size)
        return b.add(pointers, b.mul(b.add(b.mul(two, self.rank()), one), index_size))

    def moved_to_heap(self) -> Value:
        """A copy whose descriptor outlives the function, for returning it."""
        byte_count = self.descriptor_size()
        copy = self.b.malloc(byte_count)
        self.b.memcpy(copy, self.descriptor(), byte_count)
        return self._pointing_to(copy)

    def moved_to_stack(self) -> Value:
        """The caller's side of `moved_to_heap`."""
        byte_count = self.descriptor_size()
        copy, original = self.b.emit(llvm.Alloca(I8, byte_count)), self.descriptor()
        self.b.memcpy(copy, original, byte_count)
        self.b.free(original)
        return self._pointing_to(copy)

    def _pointing_to(self, descriptor: Value) -> Value:
        b = self.b
        return b.insert_value(b.insert_value(b.poison(b.types.unranked), self.rank(), 0), descriptor, 1)
