"""What types become in the llvm dialect, and the choices that shape a lowering."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from pyopt.conversions.to_llvm.extensions import LLVMRepresentation
from pyopt.conversions.to_llvm.representations import BarePointer, Descriptor, MemRef
from pyopt.dialects import llvm
from pyopt.interfaces.attached import implementation_of
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType, VectorType
from pyopt.ir.types import INDEX, MAX_INTEGER_WIDTH, ComplexType, FloatType, FunctionType, IntegerType, Type
from pyopt.rewrite.targets import TypeConverter


class Options(NamedTuple):
    index_width: int = 64
    pointer_size: int = 8
    #: A ranked memref takes the first of these representations that accepts its type.
    memrefs: tuple[type[MemRef], ...] = (Descriptor,)
    #: Whatever their representation, memrefs cross calls as bare pointers.
    bare_calls: bool = False
    aligned_alloc: bool = False
    generic_allocators: bool = False
    #: Lower whatever can be, and correctly, even where MLIR's passes would print something else.
    complete: bool = False
    #: Assertions and allocations that fail tell the host: see `guards`.
    guarded: bool = False
    #: So do accesses out of bounds.
    checked: bool = False
    reassociate_reductions: bool = False
    #: The lanes of a scalable mask are numbered in 32 bits.
    narrow_lane_numbers: bool = False
    #: A vector in memory has the alignment that its type prefers.
    aligned_vectors: bool = False


class LLVMTypes(TypeConverter):
    def __init__(self, options: Options) -> None:
        if options.index_width > MAX_INTEGER_WIDTH:
            raise error_at(UNKNOWN_LOCATION, f"the index type can have at most {MAX_INTEGER_WIDTH} bits")
        self.options = options
        self.index = IntegerType(options.index_width)
        #: The rank of an unranked memref, and a pointer to its ranked descriptor.
        self.unranked = llvm.StructType((self.index, llvm.PTR))
        self._converted: dict[Type, Type | None] = {}

    def convert(self, type: Type) -> Type | None:
        if type not in self._converted:
            self._converted[type] = self._convert(type)
        return self._converted[type]

    def __getitem__(self, type: Type) -> Type:
        """What a type becomes that is known to have an LLVM form."""
        converted = self.convert(type)
        assert converted, f"{type} has no LLVM form"
        return converted

    def convert_all(self, types: Sequence[Type]) -> list[Type] | None:
        converted = [each for type in types if (each := self.convert(type))]
        return converted if len(converted) == len(types) else None

    def _convert(self, type: Type) -> Type | None:
        if type is INDEX:
            return self.index
        if llvm.is_compatible(type):
            return type
        if isinstance(type, IntegerType) or (isinstance(type, FloatType) and type.bits <= 8):
            return IntegerType(type.bits)
        if isinstance(type, FunctionType):
            return llvm.PTR
        if isinstance(type, MemRefType | UnrankedMemRefType):
            return self._memref(type)
        if isinstance(type, ComplexType | VectorType | llvm.ArrayType) and (element := self.convert(type.element)):
            if isinstance(type, VectorType):
                return _vector(type, element)
            if isinstance(type, ComplexType):
                return llvm.StructType((element, element))
            return type.replace(element=element)
        if isinstance(type, llvm.StructType):
            return self._struct(type)
        own = implementation_of(LLVMRepresentation, type)
        return self.convert(own.stands_for()) if own else None

    def _struct(self, type: llvm.StructType) -> Type | None:
        if type.definition is None:
            fields = self.convert_all(type.fields)
            return llvm.StructType(tuple(fields), type.is_packed) if fields else None
        definition = _converted_definition(type.definition, self.index)
        # Recorded first, because the struct may contain itself.
        converted = self._converted[type] = llvm.StructType((), False, definition)
        if (fields := self.convert_all(type.fields)) is None:
            return None
        if not definition.is_defined:
            definition.fields, definition.packed = tuple(fields), type.is_packed
        return converted if (definition.fields, definition.packed) == (tuple(fields), type.is_packed) else None

    def _memref(self, type: MemRefType | UnrankedMemRefType) -> Type | None:
        if address_space(type) is None or not self.convert(type.element):
            return None
        if isinstance(type, UnrankedMemRefType):
            return self.unranked
        return self.representation(type).llvm_type(self, type) if type.strided else None

    def representation(self, type: MemRefType) -> type[MemRef]:
        return next((each for each in self.options.memrefs if each.accepts(type)), Descriptor)

    def pointer_to(self, type: MemRefType | UnrankedMemRefType) -> llvm.PointerType:
        """The type of a pointer to its elements."""
        return llvm.PointerType(address_space(type) or 0)

    # Across calls. With `bare`, a ranked memref crosses as a bare pointer.

    def passed_as(self, type: MemRefType, bare: bool) -> type[MemRef]:
        return BarePointer if bare else self.representation(type)

    def can_pass(self, type: Type, bare: bool) -> bool:
        if bare and isinstance(type, MemRefType) and not BarePointer.accepts(type):
            return False
        if bare and isinstance(type, UnrankedMemRefType) and not self.options.complete:
            return False
        return type is not llvm.VOID and not isinstance(type, llvm.FuncType) and self.convert(type) is not None

    def argument_types(self, type: Type, bare: bool) -> Sequence[Type]:
        """The arguments as which one value is passed."""
        if isinstance(type, MemRefType):
            return self.passed_as(type, bare).argument_types(self, type)
        return self.unranked.fields if isinstance(type, UnrankedMemRefType) else (self[type],)

    def result_type(self, types: Sequence[Type], bare: bool) -> Type:
        """What a function with these results returns."""
        members = [self.passed_as(t, bare).llvm_type(self, t) if isinstance(t, MemRefType) else self[t] for t in types]
        return one_result(members)


def one_result(types: Sequence[Type]) -> Type:
    """The one type as which any number of LLVM values is returned."""
    return llvm.StructType(tuple(types)) if len(types) > 1 else next(iter(types), llvm.VOID)


@cache
def _converted_definition(original: llvm.StructDefinition, index: Type) -> llvm.StructDefinition:
    """Successive passes must agree on it, for their casts to cancel. The file may have a struct of that name."""
    name = f"_Converted.{original.name}"
    return original.neighbours.get(name) or llvm.StructDefinition(name)


def address_space(type: MemRefType | UnrankedMemRefType) -> int | None:
    space = type.memory_space
    if isinstance(space, IntegerAttr):
        return space.value if 0 <= space.value < 1 << 32 else None
    return space.number if isinstance(space, llvm.AddressSpace) else None if space else 0


def nested_arrays(shape: Sequence[int], element: Type) -> Type:
    for size in reversed(shape):
        element = llvm.ArrayType(size, element)
    return element


def _vector(type: VectorType, element: Type) -> Type | None:
    """LLVM's vectors have one dimension; the others become arrays."""
    if any(type.scalable[:-1]):
        return None
    return nested_arrays(type.shape[:-1], VectorType(type.shape[-1:] or (1,), element, type.scalable[-1:]))
