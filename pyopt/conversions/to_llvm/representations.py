"""How a ranked memref is held in LLVM values. Every memref op is lowered once, against `MemRef`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

from pyopt.dialects import llvm
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout
from pyopt.ir.types import Type

if TYPE_CHECKING:
    from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
    from pyopt.conversions.to_llvm.types import LLVMTypes


class Part(NamedTuple):
    """One of the pointers and numbers that describe a memref."""

    name: Literal["allocated", "aligned", "offset", "size", "stride"]
    dim: int = 0


#: The pointer to free, the pointer through which elements are reached, and where the first element lies.
ALLOCATED, ALIGNED, OFFSET = Part("allocated"), Part("aligned"), Part("offset")
#: The allocated pointer of a global: freeing it by mistake fails recognizably.
NOT_ALLOCATED = 0xDEADBEEF


def size(dim: int) -> Part:
    return Part("size", dim)


def stride(dim: int) -> Part:
    return Part("stride", dim)


class MemRef:
    """A memref of `type`, held in one LLVM `value`. Each subclass is a representation.

    Reading and writing emit ops with `b`. To make a memref, take a `blank` one and write each of its parts.
    """

    #: Without an allocated pointer of its own, a buffer has to be allocated already aligned.
    keeps_allocated_pointer: ClassVar[bool] = True

    def __init__(self, b: LLVMRewriter, type: MemRefType, value: Value) -> None:
        self.b = b
        self.type = type
        self.value = value

    # What a representation defines

    @classmethod
    def accepts(cls, type: MemRefType) -> bool:
        return True

    @classmethod
    def llvm_type(cls, types: LLVMTypes, type: MemRefType) -> Type:
        raise NotImplementedError

    @classmethod
    def blank(cls, b: LLVMRewriter, type: MemRefType) -> Self:
        return cls(b, type, b.poison(cls.llvm_type(b.types, type)))

    def read(self, part: Part) -> Value:
        raise NotImplementedError

    def write(self, part: Part, value: Mixed) -> None:
        raise NotImplementedError

    @classmethod
    def argument_types(cls, types: LLVMTypes, type: MemRefType) -> Sequence[Type]:
        """The arguments as which it is passed to a function."""
        return (cls.llvm_type(types, type),)

    @classmethod
    def data_argument(cls) -> int | None:
        """Which of those arguments is the aligned pointer, and so takes attributes such as `llvm.noalias`."""
        return None

    def unpack(self) -> Sequence[Value]:
        return (self.value,)

    @classmethod
    def pack(cls, b: LLVMRewriter, type: MemRefType, arguments: Sequence[Value]) -> Self:
        return cls(b, type, arguments[0])

    # What follows from that

    @property
    def layout(self) -> StridedLayout:
        layout = self.type.strided
        assert layout
        return layout

    def static(self, part: Part) -> int:
        """What the type says of a part: a number, or `DYNAMIC`."""
        if part.name in ("size", "stride"):
            return (self.type.shape if part.name == "size" else self.layout.strides)[part.dim]
        return self.layout.offset if part is OFFSET else DYNAMIC

    def known(self, part: Part) -> Mixed:
        """A number if the type gives one, and else the value."""
        return self.read(part) if (number := self.static(part)) == DYNAMIC else number

    def write_pointers(self, allocated: Value, aligned: Value) -> None:
        self.write(ALLOCATED, allocated)
        self.write(ALIGNED, aligned)

    def write_layout(self, offset: Mixed, sizes: Sequence[Mixed], strides: Sequence[Mixed]) -> None:
        self.write(OFFSET, offset)
        for dim, (extent, step) in enumerate(zip(sizes, strides, strict=True)):
            self.write(size(dim), extent)
            self.write(stride(dim), step)

    def held_as(self, representation: type[MemRef], type: MemRefType | None = None) -> MemRef:
        """The same memref in another representation and, if given, at a compatible `type`."""
        type = type or self.type
        if self.__class__ is representation and self.value.type is representation.llvm_type(self.b.types, type):
            return representation(self.b, type, self.value)
        other, dims = representation.blank(self.b, type), range(type.rank)
        other.write_pointers(self.read(ALLOCATED), self.read(ALIGNED))
        offset = self.known(OFFSET)
        other.write_layout(offset, [self.known(size(dim)) for dim in dims], [self.known(stride(dim)) for dim in dims])
        return other

    def first_element(self) -> Value:
        aligned, offset = self.read(ALIGNED), self.known(OFFSET)
        return aligned if offset == 0 else self.b.gep(self.b.types[self.type.element], aligned, self.b.index(offset))

    def address(self, indices: Sequence[Value], *, in_bounds: bool = False) -> Value:
        """A pointer to the element at `indices`, which are LLVM values."""
        b, base, total = self.b, self.first_element(), None
        # MLIR assumes that a dynamic stride is positive, which a reversed view's is not.
        is_forward = all(step >= 0 or (step == DYNAMIC and not b.options.complete) for step in self.layout.strides)
        flags = frozenset(["nuw"] * (in_bounds and is_forward))
        overflow = flags | {"nsw"} if in_bounds else flags
        for dim, index in enumerate(indices):
            step = self.known(stride(dim))
            term = index if step == 1 else b.emit(llvm.Mul(index, b.index(step), overflow=overflow))
            total = b.emit(llvm.Add(total, term, overflow=overflow)) if total else term
        if total is None:
            return base
        no_wrap = flags | {"inbounds"} if in_bounds else flags
        return b.emit(llvm.GEP.of(b.types[self.type.element], base, [total], no_wrap))


class Descriptor(MemRef):
    """`{allocated, aligned, offset, sizes[rank], strides[rank]}`, passed to functions part by part."""

    _FIELDS = {"allocated": 0, "aligned": 1, "offset": 2, "size": 3, "stride": 4}

    @classmethod
    def llvm_type(cls, types: LLVMTypes, type: MemRefType) -> llvm.StructType:
        pointer, numbers = types.pointer_to(type), llvm.ArrayType(type.rank, types.index)
        return llvm.StructType((pointer, pointer, types.index, *([numbers, numbers] if type.rank else [])))

    def _position(self, part: Part) -> tuple[int, ...]:
        field = self._FIELDS[part.name]
        return (field, part.dim) if part.name in ("size", "stride") else (field,)

    def read(self, part: Part) -> Value:
        return self.b.extract(self.value, *self._position(part))

    def write(self, part: Part, value: Mixed) -> None:
        self.value = self.b.insert_value(self.value, self.b.index(value), *self._position(part))

    def read_sizes(self) -> Value:
        """All sizes, as an array."""
        return self.b.extract(self.value, self._FIELDS["size"])

    @classmethod
    def argument_types(cls, types: LLVMTypes, type: MemRefType) -> Sequence[Type]:
        return [types.pointer_to(type)] * 2 + [types.index] * (1 + 2 * type.rank)

    @classmethod
    def data_argument(cls) -> int:
        return 1

    def unpack(self) -> Sequence[Value]:
        dims = range(self.type.rank)
        return [self.read(part) for part in (ALLOCATED, ALIGNED, OFFSET, *map(size, dims), *map(stride, dims))]

    @classmethod
    def pack(cls, b: LLVMRewriter, type: MemRefType, arguments: Sequence[Value]) -> Self:
        memref, (allocated, aligned, offset, *extents) = cls.blank(b, type), arguments
        memref.write_pointers(allocated, aligned)
        memref.write_layout(offset, extents[: type.rank], extents[type.rank :])
        return memref


class BarePointer(MemRef):
    """The aligned pointer alone, for a memref whose type says all the rest."""

    keeps_allocated_pointer = False

    @classmethod
    def accepts(cls, type: MemRefType) -> bool:
        return type.is_static and type.strided is not None and type.strided.is_static

    @classmethod
    def llvm_type(cls, types: LLVMTypes, type: MemRefType) -> Type:
        return types.pointer_to(type)

    @classmethod
    def data_argument(cls) -> int:
        return 0

    def read(self, part: Part) -> Value:
        return self.value if part in (ALLOCATED, ALIGNED) else self.b.index(self.static(part))

    def write(self, part: Part, value: Mixed) -> None:
        if part is ALIGNED and isinstance(value, Value):
            self.value = value
