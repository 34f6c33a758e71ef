"""Pointers, arrays, structs, matrices, images and tensors."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, ClassVar, NamedTuple, Self

from pyopt.dialects.spirv.enums import (
    CooperativeMatrixUseKHRAttr,
    DecorationAttr,
    DimAttr,
    ImageArrayedInfoAttr,
    ImageDepthInfoAttr,
    ImageFormatAttr,
    ImageSamplerUseInfoAttr,
    ImageSamplingInfoAttr,
    OneOf,
    ScopeAttr,
    StorageClassAttr,
)
from pyopt.dialects.spirv.vocabulary import DECORATIONS
from pyopt.ir.attributes import Attribute
from pyopt.ir.dialect import DialectType
from pyopt.ir.shaped import DYNAMIC, ShapedType, VectorType
from pyopt.ir.types import BF16, F16, F32, F64, I1, FloatType, IntegerType, NumberType, Type
from pyopt.support.interning import Speller
from pyopt.syntax.format.notations import SHAPE
from pyopt.syntax.parser import Parser

VECTOR_LENGTHS = (2, 3, 4, 8, 16)
#: The names of the structs whose members are being read.
_open_structs: ContextVar[tuple[str, ...]] = ContextVar("open_structs", default=())


def is_scalar(type: Type) -> bool:
    return type in (I1, BF16, F16, F32, F64) or (isinstance(type, IntegerType) and type.width in (8, 16, 32, 64))


def is_vector(type: Type) -> bool:
    if not isinstance(type, VectorType):
        return False
    return type.rank == 1 and type.shape[0] in VECTOR_LENGTHS and not type.is_scalable and is_scalar(type.element)


def is_spirv_type(type: Type) -> bool:
    return isinstance(type, SPIRVType) or is_scalar(type) or is_vector(type)


class SPIRVType(DialectType): ...


def member_problem(type: Type) -> str | None:
    if isinstance(type, SPIRVType | FloatType) or is_scalar(type):
        return None
    if isinstance(type, IntegerType):
        return f"only 1/8/16/32/64-bit integer type allowed but found '{type}'"
    if not isinstance(type, VectorType):
        return f"cannot use '{type}' to compose SPIR-V types"
    if type.rank != 1:
        return f"only 1-D vector allowed but found '{type}'"
    count = type.element_count
    return f"vector length has to be less than or equal to 4 but found {count}" if count > 4 else None


def _parse_member(p: Parser) -> Type:
    start, type = p.position, p.type()
    if problem := member_problem(type):
        raise p.error(problem, start)
    return type


def _parse_sizes(p: Parser, *, dynamic: bool = False) -> tuple[int, ...]:
    """`4 x 8 x`"""
    start, sizes = p.position, SHAPE.parse(p)
    if p.text[p.position : p.position + 1].isdigit() and not re.match(r"\d+\.", p.text[p.position : p.position + 24]):
        p.integer()
        raise p.missing("expected 'x' in dimension list")
    if DYNAMIC in sizes and not dynamic:
        raise p.error("expected static shape", start)
    return tuple(sizes)


def _parse_stride(p: Parser) -> int:
    stride = 0
    if p.accept(","):
        p.expect_keyword("stride")
        p.expect("=")
        start, stride = p.position, p.integer(32)
        if stride <= 0:
            raise p.error("ArrayStride must be greater than zero", start)
    p.expect(">")
    return stride


def _next_word(p: Parser, kind: type[OneOf], complaint: str) -> str:
    p.expect(",")
    return kind.parse_word(p, complaint)


class PointerType(SPIRVType, name="spirv.ptr"):
    pointee: Type
    storage: str

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        made = cls(_parse_member(p), _next_word(p, StorageClassAttr, "unknown storage class: {}"))
        p.expect(">")
        return made

    def spell_stripped(self, s: Speller) -> str:
        return f"<{s.text(self.pointee)}, {self.storage}>"


class ArrayType(SPIRVType, name="spirv.array"):
    count: int
    element: Type
    stride: int = 0

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, sizes = p.position, _parse_sizes(p)
        if len(sizes) != 1:
            raise p.error("expected single integer for array element count", start)
        if not sizes[0]:
            raise p.error("expected array length greater than 0", start)
        return cls(sizes[0], _parse_member(p), _parse_stride(p))

    def spell_stripped(self, s: Speller) -> str:
        return f"<{self.count} x {s.text(self.element)}{f', stride={self.stride}' if self.stride else ''}>"


class RuntimeArrayType(SPIRVType, name="spirv.rtarray"):
    element: Type
    stride: int = 0

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        return cls(_parse_member(p), _parse_stride(p))

    def spell_stripped(self, s: Speller) -> str:
        return f"<{s.text(self.element)}{f', stride={self.stride}' if self.stride else ''}>"


#: A decoration's name, and its value if it has one.
Decoration = tuple[str, Attribute | None]


class Member(NamedTuple):
    type: Type
    offset: int | None = None
    decorations: tuple[Decoration, ...] = ()


def _parse_decoration(p: Parser) -> Decoration:
    name = DecorationAttr.parse_word(p, "unknown attribute: '{}'")
    return name, p.attribute() if p.accept("=") else None


def _parse_struct_member(p: Parser) -> Member:
    type, offset, decorations = p.type(), None, []
    if p.accept("["):
        offset = p.accept_integer(32)
        if not p.at("]"):
            if offset is not None:
                p.expect(",")
            decorations = p.separated(lambda: _parse_decoration(p))
        p.expect("]")
    return Member(type, offset, tuple(decorations))


def _spell_decorations(s: Speller, decorations: Sequence[Decoration]) -> list[str]:
    return [f"{name}={s.untyped(value)}" if value else name for name, value in decorations]


def _in_order(decorations: Sequence[Decoration]) -> tuple[Decoration, ...]:
    return tuple(sorted(decorations, key=lambda decoration: DECORATIONS[decoration[0]]))


class StructType(SPIRVType, name="spirv.struct"):
    """One with an `identifier` may hold pointers to itself, where it `is_reference` and has no members of its own."""

    members: tuple[Member, ...]
    decorations: tuple[Decoration, ...] = ()
    identifier: str = ""
    is_reference: bool = False

    @classmethod
    def normalize(cls, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        members, decorations, identifier, is_reference = parameters
        order = tuple if identifier else _in_order
        members = tuple(Member(type, offset, order(notes)) for type, offset, notes in members)
        return members, order(decorations), identifier, is_reference

    @classmethod
    def of(cls, *types: Type) -> StructType:
        return cls(tuple(map(Member, types)))

    def member(self, index: int) -> Type:
        """Its type, with this struct in the place of each reference to it."""
        type = self.members[index].type
        return self._unfolded(type, ()) if self.identifier else type

    def _unfolded(self, type: Any, around: tuple[str, ...]) -> Any:
        if not isinstance(type, StructType):
            return type.map_children(lambda child: self._unfolded(child, around))
        if type.identifier in around:
            return StructType((), (), type.identifier, True)
        struct = self if type.is_reference and type.identifier == self.identifier else type
        inside = (*around, struct.identifier) if struct.identifier else around
        return struct.map_children(lambda child: self._unfolded(child, inside))

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, identifier, around = p.position, p.accept_keyword() or "", _open_structs.get()
        if identifier and p.accept(">"):
            if identifier not in around:
                raise p.error("recursive struct reference not nested in struct definition", start)
            return cls((), (), identifier, True)
        if identifier:
            p.expect(",")
            if identifier in around:
                raise p.error("identifier already used for an enclosing struct", start)
        token = _open_structs.set((*around, identifier))
        try:
            members = p.delimited("()", lambda: _parse_struct_member(p))
        finally:
            _open_structs.reset(token)
        if len({member.offset is None for member in members}) > 1:
            raise p.error("offset specification must be given for all members", start)
        decorations = p.separated(lambda: _parse_decoration(p)) if p.accept(",") else []
        p.expect(">")
        return cls(tuple(members), tuple(decorations), identifier)

    def spell_stripped(self, s: Speller) -> str:
        if self.is_reference:
            return f"<{self.identifier}>"
        members = []
        for type, offset, decorations in self.members:
            notes = ", ".join([*[str(offset)] * (offset is not None), *_spell_decorations(s, decorations)])
            members.append(s.text(type) + (f" [{notes}]" if notes else ""))
        parts = [self.identifier, f"({', '.join(members)})", *_spell_decorations(s, self.decorations)]
        return f"<{', '.join(filter(None, parts))}>"


class MatrixType(SPIRVType, name="spirv.matrix"):
    columns: int
    column: VectorType

    @property
    def rows(self) -> int:
        return self.column.shape[0]

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, sizes = p.position, _parse_sizes(p)
        if len(sizes) != 1:
            raise p.error("expected single unsigned integer for number of columns", start)
        if sizes[0] not in (2, 3, 4):
            raise p.error("matrix is expected to have 2, 3, or 4 columns", start)
        start, column = p.position, p.type()
        if not isinstance(column, VectorType):
            raise p.error(f"matrix must be composed using vector type, got '{column}'", start)
        if column.rank != 1:
            raise p.error(f"only 1-D vector allowed but found '{column}'", start)
        if (rows := column.shape[0]) not in (2, 3, 4):
            limits = "less than or equal to 4 and greater than or equal 2"
            raise p.error(f"matrix columns size has to be {limits}, but found {rows}", start)
        if not isinstance(column.element, FloatType):
            raise p.error(f"matrix columns' elements must be of Float type, got '{column.element}'", start)
        p.expect(">")
        return cls(sizes[0], column)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{self.columns} x {s.text(self.column)}>"


class CooperativeMatrixType(ShapedType, SPIRVType, name="spirv.coopmatrix"):
    """A matrix that the invocations of a `scope` hold between them."""

    scope: str
    use: str

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, shape = p.position, _parse_sizes(p)
        if len(shape) != 2:
            raise p.error("expected row and column count", start)
        element, scope = _parse_member(p), _next_word(p, ScopeAttr, "invalid scope <id> attribute specification: {}")
        use = _next_word(p, CooperativeMatrixUseKHRAttr, "invalid use <id> attribute specification: {}")
        p.expect(">")
        return cls(shape, element, scope, use)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{SHAPE.spell(s, self.shape)}{s.text(self.element)}, {self.scope}, {self.use}>"


class TensorArmType(ShapedType, SPIRVType, name="spirv.arm.tensor"):
    """An empty shape stands for an unknown rank."""

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, shape = p.position, tuple[int, ...]()
        if p.accept("*"):
            if not p.accept("x"):
                raise p.missing("expected 'x' in dimension list")
        elif not (shape := _parse_sizes(p, dynamic=True)):
            raise p.error("arm.tensors do not support rank zero", start)
        if 0 in shape:
            raise p.error("arm.tensors do not support zero dimensions", start)
        if len({size == DYNAMIC for size in shape}) > 1:
            raise p.error("arm.tensor shape dimensions must be either fully dynamic or completed shaped", start)
        element = _parse_member(p)
        p.expect(">")
        return cls(shape, element)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{SHAPE.spell(s, self.shape) or '*x'}{s.text(self.element)}>"


class ImageType(SPIRVType, name="spirv.image"):
    element: Type
    dim: str
    depth: str
    arrayed: str
    sampling: str
    sampler_use: str
    format: str
    #: The enumeration of each parameter after the element.
    kinds: ClassVar[tuple[type[OneOf], ...]] = (
        DimAttr, ImageDepthInfoAttr, ImageArrayedInfoAttr, ImageSamplingInfoAttr, ImageSamplerUseInfoAttr,
        ImageFormatAttr,
    )  # fmt: skip

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        made = cls(_parse_member(p), *[_next_word(p, kind, "unknown attribute: '{}'") for kind in cls.kinds])
        p.expect(">")
        return made

    def spell_stripped(self, s: Speller) -> str:
        return f"<{s.text(self.element)}, {', '.join(self.parameters[1:])}>"


class SampledImageType(SPIRVType, name="spirv.sampled_image"):
    image: ImageType

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, image = p.position, p.type()
        if not isinstance(image, ImageType):
            raise p.error(f"sampled image must be composed using image type, got '{image}'", start)
        if image.dim in ("SubpassData", "Buffer"):
            raise p.error(f"sampled image Dim must not be SubpassData or Buffer, got {image.dim}", start)
        p.expect(">")
        return cls(image)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{s.text(self.image)}>"


def member_type(composite: Type, index: int | None) -> Type | None:
    """None if there is no such member. An `index` of None is one that is not constant."""
    if isinstance(composite, StructType):
        return composite.member(index) if index is not None and 0 <= index < len(composite.members) else None
    if isinstance(composite, MatrixType):
        return composite.column
    is_sequence = isinstance(composite, ArrayType | RuntimeArrayType | CooperativeMatrixType | TensorArmType)
    return vars(composite)["element"] if is_sequence or is_vector(composite) else None


def member_count(composite: Type) -> int:
    """0 for a scalar, and for a composite whose length is not known."""
    if isinstance(composite, StructType):
        return len(composite.members)
    if isinstance(composite, VectorType | TensorArmType):
        return composite.element_count if composite.shape and composite.is_static else 0
    if isinstance(composite, MatrixType):
        return composite.columns
    return composite.count if isinstance(composite, ArrayType) else 0


def bit_count(type: Type) -> int:
    """Of a scalar or vector; 0 for any other type."""
    element = type.scalar
    return element.bits * max(member_count(type), 1) if isinstance(element, NumberType) else 0
