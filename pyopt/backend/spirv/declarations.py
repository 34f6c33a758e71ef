"""Reads the part of a binary before its functions: types, constants, variables and their decorations."""

from __future__ import annotations

import re
import struct
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from pyopt.backend.spirv.encoding import ATTRIBUTE_NAMES, DECORATION_KINDS, MAGIC, MOST_PARTS, OPCODES
from pyopt.dialects import arith, spirv
from pyopt.ir.attributes import UNIT, ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr, bool_attr, to_unsigned
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.elements import DenseElementsAttr, number_attr
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.shaped import DYNAMIC, ShapedType, VectorType
from pyopt.ir.types import BF16, F16, F32, F64, I1, I32, NONE, FloatType, FunctionType, IntegerType, NumberType, Type
from pyopt.rewrite.builder import Builder
from pyopt.support.text import from_bytes

EnumerantT = TypeVar("EnumerantT", bound=spirv.Enumerant)
_NAMES = {number: name for name, number in OPCODES.items()}
_FLOATS: Mapping[int, FloatType] = {16: F16, 32: F32, 64: F64}
#: Below the limit on nesting in text, with room for the regions around a use.
_DEEPEST = 250


def malformed(message: str) -> CompileError:
    return error_at(UNKNOWN_LOCATION, message)


class Words:
    """One instruction, whose operands are taken from the front."""

    def __init__(self, opcode: int, operands: Sequence[int]) -> None:
        self.opcode, self.name, self._left = opcode, _NAMES.get(opcode, ""), list(reversed(operands))

    def __bool__(self) -> bool:
        return bool(self._left)

    def take(self) -> int:
        if not self._left:
            raise malformed(f"an instruction with opcode {self.opcode} has too few operands")
        return self._left.pop()

    def rest(self) -> list[int]:
        return [self.take() for _ in range(len(self._left))]

    def string(self) -> str:
        data = b""
        while b"\0" not in data[-4:]:
            data += self.take().to_bytes(4, "little")
        return from_bytes(data.partition(b"\0")[0])

    def enumerant(self, kind: type[EnumerantT]) -> EnumerantT:
        return enumerant(kind, self.take())

    def number(self, type: Type) -> IntegerAttr | FloatAttr:
        if not isinstance(type, NumberType):
            raise malformed(f"a literal cannot have the type '{type}'")
        bits = sum(self.take() << shift for shift in range(0, type.bits, 32))
        return number_attr(to_unsigned(bits, type.bits), type)


def enumerant(kind: type[EnumerantT], number: int) -> EnumerantT:
    if (found := kind.of_number(number)) is None:
        raise malformed(f"{number} is no {kind.summary}")
    return found


def instructions(data: bytes) -> tuple[int, list[Words]]:
    """The minor version, and what follows the header."""
    if len(data) % 4:
        raise malformed("SPIR-V binary module must contain integral number of 32-bit words")
    if len(data) < 20:
        raise malformed("SPIR-V binary module must have a 5-word header")
    words = struct.unpack(f"{'>' if data[:4] == MAGIC.to_bytes(4, 'big') else '<'}{len(data) // 4}I", data)
    if words[0] != MAGIC:
        raise malformed("incorrect magic number")
    major, minor = words[1] >> 16, words[1] >> 8 & 0xFF
    if major != 1 or minor > 6:
        raise malformed(f"unsupported SPIR-V version: {major}.{minor}")
    found, position = [], 5
    while position < len(words):
        count, opcode = divmod(words[position], 1 << 16)
        if not count:
            raise malformed("word count cannot be zero")
        if position + count > len(words):
            raise malformed("insufficient words for the last instruction")
        found.append(Words(opcode, words[position + 1 : position + count]))
        position += count
    return minor, found


def _decoration(words: Words) -> spirv.Decoration:
    name = words.enumerant(spirv.DecorationAttr).value
    if name == "BuiltIn":
        return name, StringAttr(words.enumerant(spirv.BuiltInAttr).value)
    if name == "LinkageAttributes":
        return name, spirv.LinkageAttr(words.string(), words.enumerant(spirv.LinkageTypeAttr))
    if name == "CacheControlLoadINTEL":
        return name, ArrayAttr((spirv.LoadCacheAttr(words.take(), words.enumerant(spirv.LoadCacheControlAttr).value),))
    if name == "CacheControlStoreINTEL":
        return name, ArrayAttr(
            (spirv.StoreCacheAttr(words.take(), words.enumerant(spirv.StoreCacheControlAttr).value),)
        )
    if name in DECORATION_KINDS:
        return name, words.enumerant(DECORATION_KINDS[name])
    return name, IntegerAttr(words.take(), I32) if words else None


class _Extent(NamedTuple):
    """Of a type or constant as text. A few words of a binary can double it."""

    parts: int = 1
    depth: int = 1


class Declarations:
    def __init__(self, b: Builder) -> None:
        #: Inserts at the end of the module.
        self.b = b
        self.names: dict[int, str] = {}
        self.entry_names: dict[int, str] = {}
        self.types: dict[int, Type] = {}
        self.constants: dict[int, Attribute] = {}
        #: By id, and by member or else None.
        self.decorations: dict[tuple[int, int | None], list[spirv.Decoration]] = defaultdict(list)
        #: For each id of the module's level, what makes an op that gives its value inside a function.
        self.makers: dict[int, Callable[[Builder], Op]] = {}
        self._symbols: dict[int, str] = {}
        self._taken: set[str] = set()
        #: The struct that each pointer which was announced early turns out to point to.
        self.pointees: dict[int, int] = {}
        self._extents: dict[int, _Extent] = {}
        #: The ids that the declaration at hand has named.
        self._named: list[int] = []

    def type(self, number: int) -> Type:
        if number not in self.types:
            raise malformed(f"unknown type <id> {number}")
        self._named.append(number)
        return self.types[number]

    def constant(self, number: int) -> Attribute:
        if number not in self.constants:
            raise malformed(f"<id> {number} must come from a normal constant")
        self._named.append(number)
        return self.constants[number]

    def integer(self, number: int) -> int:
        if not isinstance(value := self.constant(number), IntegerAttr):
            raise malformed(f"<id> {number} must be an integer constant")
        return value.unsigned

    def symbol(self, number: int, stem: str) -> str:
        """Names in a binary are only for debugging, so two things may have the same."""
        if number not in self._symbols:
            name = self.entry_names.get(number) or self.names.get(number) or f"spirv_{stem}_{number}"
            while name in self._taken:
                name = f"{name}_{number}"
            self._taken.add(self._symbols.setdefault(number, name))
        return self._symbols[number]

    def attributes(self, number: int) -> dict[str, Attribute]:
        found: dict[str, Attribute] = {}
        for name, value in self.decorations[number, None]:
            earlier = found.get(ATTRIBUTE_NAMES[name])
            if isinstance(earlier, ArrayAttr) and isinstance(value, ArrayAttr):
                value = ArrayAttr(earlier.elements + value.elements)
            found[ATTRIBUTE_NAMES[name]] = value or UNIT
        return found

    def read(self, words: Words) -> None:
        name, self._named = words.name, []
        if name == "Name":
            number = words.take()
            self.names[number] = words.string()
        elif name in ("Decorate", "MemberDecorate"):
            place = words.take(), words.take() if name == "MemberDecorate" else None
            self.decorations[place].append(_decoration(words))
        elif name.startswith("Type"):
            number = words.take()
            self.types[number] = self._read_type(name.removeprefix("Type"), number, words)
            self._measure(number)
        elif "Constant" in name or name == "Variable" or words.opcode == spirv.Undef.opcode:
            type, number = self.type(words.take()), words.take()
            self._read_value(name, type, number, words)
            self._measure(number, _element_count(type) if name == "ConstantNull" else 1)
        else:
            raise malformed(f"unhandled deserialization of opcode {words.opcode}")

    def _measure(self, number: int, own_parts: int = 1) -> None:
        named = [self._extents[each] for each in self._named]
        depth = 1 + max((each.depth for each in named), default=0)
        extent = self._extents[number] = _Extent(own_parts + sum(each.parts for each in named), depth)
        if extent.parts > MOST_PARTS or depth > _DEEPEST:
            raise malformed(f"<id> {number} has more than {MOST_PARTS} parts or {_DEEPEST} levels")

    def _read_type(self, kind: str, number: int, words: Words) -> Type:
        if kind in ("Void", "Bool"):
            return I1 if kind == "Bool" else NONE
        if kind == "Int":
            if not spirv.is_scalar(IntegerType(width := min(words.take(), 128))) or width == 1:
                raise malformed("an integer type must have 8, 16, 32 or 64 bits")
            return IntegerType(width, "s" if words.take() else "")
        if kind == "Float":
            if (width := words.take()) not in _FLOATS:
                raise malformed(f"unsupported OpTypeFloat bitwidth: {width}")
            return BF16 if words else _FLOATS[width]
        if kind in ("Pointer", "ForwardPointer"):
            storage = words.enumerant(spirv.StorageClassAttr).value
            if kind == "ForwardPointer":
                if number not in self.pointees:
                    raise malformed("a forward pointer is never declared")
                return spirv.PointerType(
                    spirv.StructType((), (), self._struct_name(self.pointees[number]), True), storage
                )
            pointee = self.type(words.take())
            if number in self.pointees and not isinstance(pointee, spirv.StructType):
                raise malformed("a forward pointer must point to a struct")
            return spirv.PointerType(_as_member(pointee), storage)
        if kind == "Struct":
            return self._read_struct(number, words)
        return self._read_container(kind, number, self.type(words.take()), words)

    def _struct_name(self, number: int) -> str:
        name = re.sub(r"\W", "_", self.names.get(number, ""), flags=re.ASCII)
        is_needed = name or number in self.pointees.values()
        return name if re.match("[A-Za-z_]", name) or not is_needed else f"struct_{number}"

    def _read_struct(self, number: int, words: Words) -> Type:
        members = []
        for index, member in enumerate(words.rest()):
            notes = self.decorations[number, index]
            offset = next(
                (value.value for name, value in notes if name == "Offset" and isinstance(value, IntegerAttr)), None
            )
            members.append(
                spirv.Member(self.type(member), offset, tuple(each for each in notes if each[0] != "Offset"))
            )
        if len({member.offset is None for member in members}) > 1:
            raise malformed("offset specification must be given for all members")
        return spirv.StructType(tuple(members), tuple(self.decorations[number, None]), self._struct_name(number))

    def _read_container(self, kind: str, number: int, element: Type, words: Words) -> Type:
        given = self.attributes(number).get("array_stride")
        stride = max(given.value, 0) if isinstance(given, IntegerAttr) else 0
        if kind == "Function":
            return FunctionType(tuple(map(self.type, words.rest())), () if element is NONE else (element,))
        _as_member(element)
        if kind == "Vector" and spirv.is_scalar(element) and (count := words.take()) in spirv.VECTOR_LENGTHS:
            return VectorType((count,), element)
        is_column = isinstance(element.scalar, FloatType)
        if kind == "Matrix" and isinstance(element, VectorType) and is_column and (count := words.take()) in (2, 3, 4):
            return spirv.MatrixType(count, element)
        if kind == "Array" and 0 < (count := self.integer(words.take())) < 1 << 32:
            return spirv.ArrayType(count, element, stride)
        if kind == "RuntimeArray":
            return spirv.RuntimeArrayType(element, stride)
        if kind == "Image":
            return spirv.ImageType(element, *[words.enumerant(each).value for each in spirv.ImageType.kinds])
        if kind == "SampledImage" and isinstance(element, spirv.ImageType):
            return spirv.SampledImageType(element)
        if kind == "CooperativeMatrixKHR":
            scope, rows, columns, use = (self.integer(words.take()) for _ in range(4))
            cases = enumerant(spirv.ScopeAttr, scope).value, enumerant(spirv.CooperativeMatrixUseKHRAttr, use).value
            return spirv.CooperativeMatrixType((rows, columns), element, *cases)
        if kind == "TensorARM":
            shape = (DYNAMIC,) * min(self.integer(words.take()), 64) if words else ()
            if words:
                shape = tuple(
                    each.value for each in self.constant(words.take()).children() if isinstance(each, IntegerAttr)
                )
            return spirv.TensorArmType(shape, element)
        raise malformed(f"OpType{kind} cannot be made of '{element}', or not of that many")

    def _read_value(self, name: str, type: Type, number: int, words: Words) -> None:
        if name.startswith("Spec") or name == "Variable":
            self._read_symbol(name, type, number, words)
        elif name == "ConstantCompositeReplicateEXT":
            part = self.constants[number] = self.constant(words.take())
            self.makers[number] = lambda b: spirv.ConstantCompositeReplicate(part, type)
        elif name:
            value = self.constants[number] = self._read_constant(name, type, words)
            self.makers[number] = lambda b: spirv.Constant.typed(value, type)
        else:
            self.makers[number] = lambda b: spirv.Undef(type)

    def _read_constant(self, name: str, type: Type, words: Words) -> Attribute:
        if name == "Constant":
            return words.number(type)
        if name in ("ConstantTrue", "ConstantFalse"):
            return bool_attr(name == "ConstantTrue")
        if name == "ConstantNull":
            return _zero(type)
        parts = [self.constant(part) for part in words.rest()]
        if isinstance(type, spirv.ArrayType):
            return ArrayAttr(tuple(parts))
        rows = [part.elements() if isinstance(part, DenseElementsAttr) else [part] for part in parts]
        numbers = [each for row in rows for each in row if isinstance(each, IntegerAttr | FloatAttr)]
        if not (isinstance(type, ShapedType) and len(numbers) in (1, type.element_count)):
            raise malformed(f"unsupported OpConstantComposite type: '{type}'")
        return DenseElementsAttr.of(type, numbers)

    def _read_symbol(self, name: str, type: Type, number: int, words: Words) -> None:
        symbol = self.symbol(number, "var" if name == "Variable" else "spec_const")
        op: Op
        self.makers[number] = lambda b: spirv.ReferenceOf(symbol, type)
        if name == "Variable":
            if not isinstance(type, spirv.PointerType):
                raise malformed(f"expected a result type <id> to be a spirv.ptr, found : '{type}'")
            start = [self.symbol(each, "spec_const") for each in words.rest()[1:]]
            op = spirv.GlobalVariable(symbol, type, initializer=next(iter(start), None))
            self.makers[number] = lambda b: spirv.AddressOf(symbol, type)
        elif name == "SpecConstantComposite":
            op = spirv.SpecConstantComposite(
                symbol, type, tuple(self.symbol(each, "spec_const") for each in words.rest())
            )
        elif name == "SpecConstantCompositeReplicateEXT":
            op = spirv.SpecConstantCompositeReplicate(symbol, type, self.symbol(words.take(), "spec_const"))
        else:
            op = spirv.SpecConstant(symbol, self._read_constant(name.removeprefix("Spec"), type, words))
        self.b.insert(op.with_attributes(self.attributes(number)))


def _as_member(type: Type) -> Type:
    if problem := spirv.member_problem(type):
        raise malformed(problem)
    return type


def _element_count(type: Type) -> int:
    return type.count * _element_count(type.element) if isinstance(type, spirv.ArrayType) else 1


def _zero(type: Type) -> Attribute:
    if _element_count(type) > MOST_PARTS:
        raise malformed(f"a constant has more than {MOST_PARTS} parts")
    if isinstance(type, spirv.ArrayType):
        return ArrayAttr((_zero(type.element),) * type.count)
    if not isinstance(type.scalar, NumberType):
        raise malformed(f"unsupported OpConstantNull type: '{type}'")
    return arith.number_of(0, type)
