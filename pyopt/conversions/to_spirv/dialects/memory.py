"""memref. An integer that is narrower than its buffer's elements is read and written as some bits of one."""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.conversions.to_spirv.dialects.rewriter import Lowered, Lowerings, SPIRVRewriter, required
from pyopt.conversions.to_spirv.dialects.types import byte_count, storage_of
from pyopt.dialects import memref, spirv
from pyopt.interfaces.mixed import known_integer
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.ir.types import I1, FloatType, IntegerType, Type, is_signless_integer
from pyopt.ir.values import Value

memref_patterns = Lowerings()

ATOMIC_SCOPES = {"StorageBuffer": "Device", "Workgroup": "Workgroup"}
ATOMICS: Mapping[str, type[spirv.AtomicUpdate]] = {
    "addi": spirv.AtomicIAdd,
    "maxs": spirv.AtomicSMax,
    "maxu": spirv.AtomicUMax,
    "mins": spirv.AtomicSMin,
    "minu": spirv.AtomicUMin,
    "ori": spirv.AtomicOr,
    "andi": spirv.AtomicAnd,
    "xori": spirv.AtomicXor,
}
_ORDERED = frozenset(["AcquireRelease"])


def _allocated_type(buffer: Value, storage: str, b: SPIRVRewriter) -> spirv.PointerType:
    type = buffer.type
    is_plain = (
        isinstance(type, MemRefType) and type.is_static and isinstance(type.element.scalar, IntegerType | FloatType)
    )
    converted = b.type_of(buffer)
    return required(
        converted if is_plain and storage_of(type) == storage and isinstance(converted, spirv.PointerType) else None
    )


@memref_patterns.of(memref.Alloca)
def local_buffer(op: memref.Alloca, b: SPIRVRewriter) -> Lowered:
    return b.emit(spirv.Variable(_allocated_type(op.memref, "Function", b)))


@memref_patterns.of(memref.Alloc)
def shared_buffer(op: memref.Alloc, b: SPIRVRewriter) -> Lowered:
    type, name = _allocated_type(op.memref, "Workgroup", b), f"__workgroup_mem__{len(b.globals())}"
    b.add_global(spirv.GlobalVariable(name, type))
    return b.emit(spirv.AddressOf(name, type))


@memref_patterns.of(memref.Dealloc)
def release(op: memref.Dealloc, b: SPIRVRewriter) -> Lowered:
    _allocated_type(op.memref, "Workgroup", b)
    return ()


@memref_patterns.of(memref.AtomicRMW)
def atomic_update(op: memref.AtomicRMW, b: SPIRVRewriter) -> Lowered:
    op_class, scope = required(ATOMICS.get(op.kind)), required(ATOMIC_SCOPES.get(storage_of(op.memref.type) or ""))
    address, value = b.element_address(op.memref, op.indices), b.converted(op.value)
    if not (op.value.type is value.type is spirv.pointer_type(address).pointee):
        return None
    return b.emit(op_class(scope, _ORDERED, address, value))


def with_requirements(access: spirv.Access, nontemporal: bool, alignment: int | None) -> spirv.Access:
    pointer = spirv.pointer_type(access.pointer)
    if pointer.storage == "PhysicalStorageBuffer" and not alignment:
        alignment = required(byte_count(pointer.pointee) or None if spirv.is_scalar(pointer.pointee) else None)
    if flags := frozenset(["Nontemporal"] * nontemporal + ["Aligned"] * bool(alignment)):
        access.memory_access, access.alignment = flags, alignment
    return access


class _Element:
    """Where an element of a memref is. `bits` is its width in memory."""

    def __init__(self, op: memref.Load | memref.Store, b: SPIRVRewriter) -> None:
        self.b, type = b, op.memref.type.scalar
        required(None if storage_of(op.memref.type) == "Image" else op)
        self.address = b.element_address(op.memref, op.indices)
        self.word = spirv.pointer_type(self.address).pointee
        self.bits = b.types.bool_bits if type is I1 else spirv.bit_count(type)
        self.is_packed = is_signless_integer(type) and self.bits != spirv.bit_count(self.word)
        if self.is_packed:
            chain = required(None if b.types.offers("Kernel") else self.address.defined_by(spirv.AccessChain))
            self.base, self.member, self.position = chain.operands
            self.per_word = spirv.bit_count(self.word) // self.bits
            chain.erase()

    def word_address(self) -> Value:
        b = self.b
        number = b.fold(spirv.SDiv(self.position, b.number(self.per_word, self.position.type)))
        return b.emit(spirv.AccessChain.build(self.base, self.member, number))

    def shift(self) -> Value:
        b = self.b
        per_word, bits = (b.number(value, self.position.type) for value in (self.per_word, self.bits))
        return b.fold(spirv.IMul(b.fold(spirv.UMod(self.position, per_word)), bits))


def _as_integer(b: SPIRVRewriter, flag: Value, type: Type) -> Value:
    zero = b.number(0, type)
    return b.fold(spirv.Select(flag, b.number(1, type), zero))


@memref_patterns.of(memref.Load)
def load(op: memref.Load, b: SPIRVRewriter) -> Lowered:
    element = _Element(op, b)
    address, type = element.word_address() if element.is_packed else element.address, element.word
    word = b.emit(with_requirements(spirv.Load(address), op.nontemporal, op.alignment))
    if not element.is_packed:
        return b.emit(spirv.INotEqual(word, b.number(0, type))) if op.result.type is I1 else word
    lowered = b.fold(spirv.ShiftRightArithmetic(word, element.shift()))
    bits = b.fold(spirv.BitwiseAnd(lowered, b.number((1 << element.bits) - 1, type)))
    spare = b.number(spirv.bit_count(type) - element.bits, type)
    return b.fold(spirv.ShiftRightArithmetic(b.fold(spirv.ShiftLeftLogical(bits, spare)), spare))


@memref_patterns.of(memref.Store)
def store(op: memref.Store, b: SPIRVRewriter) -> Lowered:
    """Other threads may write other bits of the same word at once, so bits are cleared and set atomically."""
    element, value = _Element(op, b), b.converted(op.value)
    type = element.word
    if not element.is_packed:
        stored = _as_integer(b, value, type) if value.type is I1 else value
        return b.insert(with_requirements(spirv.Store(element.address, stored), op.nontemporal, op.alignment)).results
    shift, mask = element.shift(), b.number((1 << element.bits) - 1, type)
    others = b.fold(spirv.Not(b.fold(spirv.ShiftLeftLogical(mask, shift))))
    if value.type is I1:
        value = _as_integer(b, value, type)
    else:
        value = b.fold(spirv.BitwiseAnd(value if value.type is type else b.emit(spirv.UConvert(value, type)), mask))
    placed, address = b.fold(spirv.ShiftLeftLogical(value, shift)), element.word_address()
    scope = required(ATOMIC_SCOPES.get(storage_of(op.memref.type) or ""))
    b.insert(spirv.AtomicAnd(scope, _ORDERED, address, others))
    b.insert(spirv.AtomicOr(scope, _ORDERED, address, placed))
    return ()


@memref_patterns.of(memref.Load)
def fetch_texel(op: memref.Load, b: SPIRVRewriter) -> Lowered:
    type = op.memref.type
    if not (isinstance(type, MemRefType) and storage_of(type) == "Image" and type.layout_map.is_permutation):
        return None
    image = b.emit(spirv.Image(b.emit(spirv.Load(b.converted(op.memref)))))
    indices = [b.converted(op.indices[dim or 0]) for dim in reversed(type.layout_map.dim_positions)]
    place = indices[0]
    if len(indices) > 1:
        place = b.emit(spirv.CompositeConstruct(indices, VectorType((len(indices),), place.type)))
    return b.part(b.emit(spirv.ImageFetch(image, place, (), VectorType((4,), type.element))), 0)


@memref_patterns.of(memref.MemorySpaceCast)
def change_storage(op: memref.MemorySpaceCast, b: SPIRVRewriter) -> Lowered:
    pointer, type = b.converted(op.source), b.type_of(op.result)
    if not b.types.offers("Kernel"):
        return None
    if storage_of(op.source.type) != "Generic":
        pointer = b.emit(spirv.PtrCastToGeneric(pointer, type.replace(storage="Generic")))
    return pointer if storage_of(op.result.type) == "Generic" else b.emit(spirv.GenericCastToPtr(pointer, type))


@memref_patterns.of(memref.Cast, memref.ReinterpretCast)
def same_pointer(op: memref.Cast | memref.ReinterpretCast, b: SPIRVRewriter) -> Lowered:
    pointer = b.converted(op.source)
    if pointer.type is not b.type_of(op.result):
        return None
    if isinstance(op, memref.Cast) or known_integer(op.offset) == 0:
        return pointer
    offset = b.number(op.offset, b.types.index) if isinstance(op.offset, int) else b.converted(op.offset)
    return b.emit(spirv.InBoundsPtrAccessChain(pointer, offset, (), pointer.type))


memref_patterns.one_to_one({memref.ExtractAlignedPointerAsIndex: spirv.ConvertPtrToU})
