"""LLVM's own types. Integers, floats and one-dimensional vectors are the builtin ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Self

from pyopt.dialects.dlti.layout import DataLayout, Footprint, LaidOutType, align_to, bytes_of, entry_numbers
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute
from pyopt.ir.dialect import DialectType
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I64, FloatType, Type, is_signless_integer
from pyopt.support.interning import Speller, remembered
from pyopt.support.text import quote
from pyopt.syntax.format.declared import DeclaredType
from pyopt.syntax.format.notations import INTEGER
from pyopt.syntax.parser import Parser

_FLOAT_NAMES = frozenset(("bf16", "f16", "f32", "f64", "f80", "f128"))
_WEAK_PREFERRED_ALIGNMENT = "preferred alignment is expected to be at least as large as ABI alignment"


class LLVMType(DialectType):
    """Inside another LLVM type it is written without `!llvm.`."""

    @property
    def parts(self) -> Sequence[Type]:
        """The types directly inside it."""
        return ()


def _parse_nested(p: Parser) -> Type:
    if p.at_type():
        return p.type()
    start, keyword = p.position, p.keyword()
    type_class = registry.find_value(f"!llvm.{keyword}")
    if not (type_class and issubclass(type_class, LLVMType)):
        raise p.error(f"unknown LLVM type: {keyword}", start)
    # Brackets that a dialect reads itself are not counted by the parser.
    depth = p.dialect_state["llvm.depth"] = p.dialect_state.get("llvm.depth", 0) + 1
    p.check_nesting(depth)
    type = type_class.parse(p)
    p.dialect_state["llvm.depth"] -= 1
    return type


def _parse_part(p: Parser, role: str, is_valid: Callable[[Type], bool], start: int) -> Type:
    type = _parse_nested(p)
    if not is_valid(type):
        raise p.error(f"invalid {role} type: '{type}'", start)
    return type


def _spell_nested(s: Speller, types: Sequence[Type]) -> str:
    """One that holds a type which LLVM lacks keeps its prefix."""

    def nested(type: LLVMType) -> str:
        return type.spell(s).removeprefix("!llvm." if is_compatible(type) else "")

    return ", ".join([nested(type) if isinstance(type, LLVMType) else s.text(type) for type in types])


class VoidType(LLVMType, name="llvm.void"): ...


class TokenType(LLVMType, name="llvm.token"): ...


class LabelType(LLVMType, name="llvm.label"): ...


class MetadataType(LLVMType, name="llvm.metadata"): ...


class AMXType(LLVMType, name="llvm.x86_amx"): ...


class DoubleDoubleType(LLVMType, LaidOutType, name="llvm.ppc_fp128"):
    is_vector_element = True

    def footprint(self, layout: DataLayout) -> Footprint:
        return Footprint(128, 16, 16)


_ADDRESS_SPACE = INTEGER._replace(parse=lambda p: p.integer(32) % (1 << 32))


class PointerType(DeclaredType, LLVMType, LaidOutType, name="llvm.ptr"):
    address_space: Annotated[int, _ADDRESS_SPACE] = 0
    syntax = "(`<` $address_space^ `>`)?"
    is_vector_element = True

    def footprint(self, layout: DataLayout) -> Footprint:
        entry = entry_numbers(layout.entries.get(self) or layout.entries.get(PTR)) or (64, 64, 64)
        return Footprint(entry[0], bytes_of(entry[1]), bytes_of(entry[2]))

    def layout_entry_problem(self, value: Attribute) -> str | None:
        numbers = entry_numbers(value)
        if len(numbers) not in (3, 4):
            expected = "a dense integer elements attribute with 3 or 4 elements"
            return f"expected layout attribute for '{self}' to be {expected}"
        if not _holds_i64(value):
            return f"expected i64 parameters for '{self}'"
        return _WEAK_PREFERRED_ALIGNMENT if numbers[1] > numbers[2] else None


def _holds_i64(value: Attribute) -> bool:
    return isinstance(value, DenseElementsAttr) and value.type.element is I64


class AggregateType(LLVMType, LaidOutType):
    """An array or a struct."""

    @property
    def member_count(self) -> int:
        raise NotImplementedError

    def member(self, index: int) -> Type:
        raise NotImplementedError

    def offset_of(self, index: int, layout: DataLayout) -> int:
        """Where a member starts, in bytes."""
        raise NotImplementedError


class ArrayType(AggregateType, name="llvm.array"):
    count: int
    element: Type

    @property
    def parts(self) -> Sequence[Type]:
        return (self.element,)

    @property
    def member_count(self) -> int:
        return self.count

    def member(self, index: int) -> Type:
        return self.element

    def offset_of(self, index: int, layout: DataLayout) -> int:
        return index * layout.of(self.element).stride

    def footprint(self, layout: DataLayout) -> Footprint | None:
        element = layout.find(self.element)
        return element and element._replace(bits=8 * element.stride * self.count)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        p.expect("<")
        count = p.integer(65)
        p.expect_keyword("x")
        element = _parse_part(p, "array element", is_member_type, start)
        p.expect(">")
        return cls(count % (1 << 64), element)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{self.count} x {_spell_nested(s, self.parts)}>"


class StructDefinition:
    """The name and body of an identified struct. It may contain itself, so its body is filled in afterwards."""

    def __init__(self, name: str, neighbours: Mapping[str, StructDefinition] | None = None) -> None:
        self.name = name
        #: All those of its file, by name.
        self.neighbours = {} if neighbours is None else neighbours
        self.is_defined = False
        #: None for an opaque struct.
        self.fields: tuple[Type, ...] | None = None
        self.packed = False
        #: Set while its body is being read or written; inside that, only its name is given.
        self.is_open = False


class StructType(AggregateType, name="llvm.struct"):
    """A literal struct or, with a `definition`, an identified one. Read `fields` and `is_packed` for either."""

    literal_fields: tuple[Type, ...] = ()
    literal_packed: bool = False
    definition: StructDefinition | None = None

    @property
    def fields(self) -> tuple[Type, ...]:
        return (self.definition.fields or ()) if self.definition else self.literal_fields

    @property
    def is_packed(self) -> bool:
        return self.definition.packed if self.definition else self.literal_packed

    @property
    def is_opaque(self) -> bool:
        return self.definition is not None and self.definition.fields is None

    @property
    def parts(self) -> Sequence[Type]:
        return self.fields

    @property
    def member_count(self) -> int:
        return len(self.fields)

    def member(self, index: int) -> Type:
        return self.fields[index]

    def offset_of(self, index: int, layout: DataLayout) -> int:
        return _field_offsets(self, layout)[index]

    def footprint(self, layout: DataLayout) -> Footprint | None:
        if self.is_opaque or not all(map(layout.find, self.fields)):
            return None
        natural = 1 if self.is_packed else max([layout.of(field).alignment for field in self.fields], default=1)
        entry = entry_numbers(layout.entries.get(StructType())) or (8,)
        alignment = 1 if self.is_packed else max(natural, bytes_of(entry[0]))
        size = align_to(_field_offsets(self, layout)[-1], natural)
        return Footprint(8 * size, alignment, max(natural, bytes_of(entry[-1])))

    def layout_entry_problem(self, value: Attribute) -> str | None:
        numbers = entry_numbers(value)
        if len(numbers) not in (1, 2):
            return f"expected layout attribute for '{self}' to be a dense integer elements attribute of 1 or 2 elements"
        if not _holds_i64(value):
            return f"expected i64 entries for '{self}'"
        if self.definition or self.fields:
            return f"unexpected layout attribute for struct '{self}'"
        return _WEAK_PREFERRED_ALIGNMENT if numbers[0] > numbers[-1] else None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start = p.position
        if (name := p.accept_string()) is not None:
            definitions = p.dialect_state.setdefault("llvm.structs", {})
            definition = definitions.setdefault(name, StructDefinition(name, definitions))
            _parse_definition(p, definition, start)
            struct = cls((), False, definition)
        elif p.peek_keyword() == "opaque":
            raise p.error("only identified structs can be opaque")
        else:
            struct = cls(*_parse_fields(p))
        p.expect(">")
        return struct

    def spell_stripped(self, s: Speller) -> str:
        definition = self.definition
        if definition is None:
            return f"<{self._spell_fields(s)}>"
        if definition.is_open:
            return f"<{quote(definition.name)}>"
        definition.is_open = True
        try:
            return f"<{quote(definition.name)}, {'opaque' if self.is_opaque else self._spell_fields(s)}>"
        finally:
            definition.is_open = False

    def _spell_fields(self, s: Speller) -> str:
        return f"{'packed ' * self.is_packed}({_spell_nested(s, self.fields)})"


@remembered
def _field_offsets(struct: StructType, layout: DataLayout) -> list[int]:
    """Where each field starts, and then where the last one ends."""
    offsets, end = [], 0
    for field in map(layout.of, struct.fields):
        offsets.append(end if struct.is_packed else align_to(end, field.alignment))
        end = offsets[-1] + field.size
    return [*offsets, end]


def _parse_fields(p: Parser) -> tuple[tuple[Type, ...], bool]:
    packed = bool(p.accept_keyword("packed"))
    fields = p.delimited("()", lambda: _parse_part(p, "LLVM structure element", is_member_type, p.position))
    return tuple(fields), packed


def _parse_definition(p: Parser, definition: StructDefinition, start: int) -> None:
    if p.at(">"):
        if not definition.is_open:
            raise p.error("struct without a body only allowed in a recursive struct")
        return
    p.expect(",")
    if p.peek_keyword() == "opaque":
        if definition.fields is not None:
            raise p.error("redeclaring defined struct as opaque")
        p.keyword()
    else:
        if definition.is_open:
            raise p.error("identifier already used for an enclosing struct", start)
        definition.is_open, body_start = True, p.position
        body = _parse_fields(p)
        definition.is_open = False
        if definition.is_defined and body != (definition.fields, definition.packed):
            raise p.error("identified type already used with a different body", body_start)
        definition.fields, definition.packed = body
    definition.is_defined = True


class FuncType(LLVMType, name="llvm.func"):
    #: `VOID` if it returns nothing.
    result: Type
    inputs: tuple[Type, ...] = ()
    is_variadic: bool = False

    @property
    def results(self) -> tuple[Type, ...]:
        return () if self.result is VOID else (self.result,)

    @property
    def parts(self) -> Sequence[Type]:
        return (self.result, *self.inputs)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        p.expect("<")
        result = _parse_part(p, "function result", is_result_type, start)
        p.expect("(")
        inputs: list[Type] = []
        is_variadic = False
        while not is_variadic and (p.accept(",") if inputs else not p.at(")")):
            if not (is_variadic := p.accept("...")):
                inputs.append(_parse_part(p, "function argument", is_argument_type, start))
        p.expect(")")
        p.expect(">")
        return cls(result, tuple(inputs), is_variadic)

    def spell_stripped(self, s: Speller) -> str:
        result, inputs = _spell_nested(s, [self.result]), _spell_nested(s, self.inputs)
        return f"<{result} ({inputs}{(', ...' if inputs else '...') * self.is_variadic})>"


class TargetType(LLVMType, name="llvm.target"):
    """A target extension type."""

    target_name: str
    types: tuple[Type, ...] = ()
    integers: tuple[int, ...] = ()

    @property
    def parts(self) -> Sequence[Type]:
        return self.types

    @property
    def is_spirv(self) -> bool:
        """Only these have a zero value and may be global."""
        return self.target_name.startswith("spirv.")

    @property
    def fits_in_memory(self) -> bool:
        return self.is_spirv or self.target_name == "aarch64.svcount"

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        name = p.string()
        types: list[Type] = []
        integers: list[int] = []
        while p.accept(","):
            if (integer := p.integer(32) if integers else p.accept_integer(32)) is None:
                types.append(_parse_nested(p))
            else:
                integers.append(integer)
        p.expect(">")
        return cls(name, tuple(types), tuple(integers))

    def spell_stripped(self, s: Speller) -> str:
        return f"<{', '.join([quote(self.target_name), *map(s.text, self.types), *map(str, self.integers)])}>"


VOID = VoidType()
PTR = PointerType()


def is_member_type(type: Type) -> bool:
    return not isinstance(type, VoidType | LabelType | MetadataType | FuncType | TokenType)


def is_argument_type(type: Type) -> bool:
    return not isinstance(type, VoidType | FuncType)


def is_result_type(type: Type) -> bool:
    return not isinstance(type, FuncType | MetadataType | LabelType)


def is_float(type: Type) -> bool:
    return (isinstance(type, FloatType) and type.name in _FLOAT_NAMES) or isinstance(type, DoubleDoubleType)


def is_vector(type: Type) -> bool:
    if not (isinstance(type, VectorType) and type.rank == 1):
        return False
    return is_signless_integer(type.element) or is_float(type.element) or isinstance(type.element, PointerType)


def is_compatible_outside(type: Type) -> bool:
    """Whether LLVM has this kind of type, whatever is inside it."""
    if isinstance(type, VectorType):
        return type.rank == 1
    return isinstance(type, LLVMType) or is_signless_integer(type) or is_float(type)


@remembered
def is_compatible(type: Type) -> bool:
    """Whether LLVM has this type and all inside it."""
    pending, seen = [type], {type}
    for part in pending:
        if not is_compatible_outside(part):
            return False
        fresh = {*(part.parts if isinstance(part, LLVMType) else (part.scalar,))} - seen
        seen |= fresh
        pending += fresh
    return True


def is_loadable(type: Type) -> bool:
    if isinstance(type, TargetType):
        return type.fits_in_memory
    is_opaque = isinstance(type, StructType) and type.is_opaque
    return is_compatible_outside(type) and is_argument_type(type) and not is_opaque
