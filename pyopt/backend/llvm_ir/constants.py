"""LLVM IR's spelling of constants, and of the constant expressions that initialize globals."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.backend.llvm_ir.types import TypeWriter, UntranslatableError, braced, global_name
from pyopt.dialects import llvm
from pyopt.interfaces.constants import ConstantLike, constant_integer
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr, to_signed
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.elements import DenseElementsAttr, DenseResourceAttr, SparseElementsAttr, element_size
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import FloatType, IntegerType, Type
from pyopt.support.floats import FORMATS
from pyopt.support.text import decimal, quote

_SPECIAL: dict[Attribute, str] = {
    llvm.UndefAttr(): "undef",
    llvm.PoisonAttr(): "poison",
    llvm.ZeroAttr(): "zeroinitializer",
}
#: LLVM IR has no short form for an array of equal elements, so one longer than this is refused.
MAX_WRITTEN_ELEMENTS = 1 << 26
# The optimizer may make use of a smaller constant's elements.
_LEAST_RAW_ELEMENTS = 256


def number_text(number: int, type: Type) -> str:
    """An integer, or the bits of a float in hex, which loses nothing."""
    if isinstance(type, IntegerType):
        return str(bool(number & 1)).lower() if type.width == 1 else decimal(to_signed(number, type.width))
    if not isinstance(type, FloatType):
        raise UntranslatableError(f"a number cannot have type '{type}'")
    if type.name == "f32":
        # A float is written as the double of the same value; converting a signalling NaN would quiet it.
        is_nan = type.format.is_nan(number)
        nan = number >> 31 << 63 | 0x7FF << 52 | (number & 0x7FFFFF) << 29
        number = nan if is_nan else FORMATS["f64"].from_float(type.format.to_float(number))
    if type.name == "f128":
        return f"0xL{number & (1 << 64) - 1:016X}{number >> 64:016X}"
    prefix, digits = {"f16": ("H", 4), "bf16": ("R", 4), "f80": ("K", 20)}.get(type.name, ("", 16))
    return f"0x{prefix}{number:0{digits}X}"


def _member_types(type: Type) -> list[Type]:
    if isinstance(type, llvm.StructType):
        return list(type.fields)
    if not isinstance(type, llvm.ArrayType | VectorType):
        raise UntranslatableError(f"'{type}' has no members")
    count = type.count if isinstance(type, llvm.ArrayType) else type.element_count
    _check_length(count)
    return [type.element] * count


def _check_length(count: int) -> None:
    if count > MAX_WRITTEN_ELEMENTS:
        raise UntranslatableError(f"a constant that is not all zero can have at most {MAX_WRITTEN_ELEMENTS} elements")


def _dense_form(value: Attribute) -> Attribute:
    if isinstance(value, DenseResourceAttr):
        data = value.resource.data
        if data is None or len(data) != value.type.element_count * element_size(value.type.element):
            raise UntranslatableError(f"resource '{value.resource.name}' does not hold the data of a '{value.type}'")
        return DenseElementsAttr(value.type, data)
    if not (isinstance(value, SparseElementsAttr) and isinstance(value.values, DenseElementsAttr)):
        return value
    _check_length(value.type.element_count)
    size, indices, stored = element_size(value.type.element), iter(value.indices.numbers), value.values
    dense = bytearray(size * value.type.element_count)
    for number in range(stored.type.element_count):
        position, start = 0, 0 if stored.is_splat else number * size
        for extent in value.type.shape:
            position = position * extent + next(indices)
        dense[position * size : (position + 1) * size] = stored.data[start : start + size]
    return DenseElementsAttr(value.type, bytes(dense))


def raw_contents(variable: llvm.Global) -> bytes | None:
    """The memory of a large array of ordinary numbers, on a little-endian machine."""
    value, element, count = variable.value, variable.global_type, 1
    while isinstance(element, llvm.ArrayType):
        count *= element.count
        element = element.element
    if not isinstance(value, DenseElementsAttr | DenseResourceAttr) or value.type.element is not element:
        return None
    sizes = (1, 8, 16, 32, 64) if isinstance(value, DenseElementsAttr) else (8, 16, 32, 64)
    if not isinstance(element, IntegerType | FloatType) or element.bits not in sizes:
        return None
    data = value.data if isinstance(value, DenseElementsAttr) else value.resource.data
    return data if data and count >= _LEAST_RAW_ELEMENTS and len(data) == count * -(-element.bits // 8) else None


def bytes_text(data: bytes) -> str:
    """With its type. LLVM reads this far faster than numbers."""
    escaped = data.hex("\\")
    return f'[{len(data)} x i8] c"\\{escaped}"'


#: A constant's text, or its members while an initializer is still filling them in.
Partial = str | list["Partial"]


class ConstantWriter:
    def __init__(self, types: TypeWriter) -> None:
        self.types = types

    def of_op(self, op: ConstantLike) -> str:
        if isinstance(op, llvm.LocalEquivalent):
            return f"dso_local_equivalent {global_name(op.function_name)}"
        if isinstance(op, llvm.BlockAddress):
            function, tag = op.address.get("function"), op.address.get("tag").get("id")
            return f"blockaddress({global_name(function.root)}, %tag{tag})"
        return self.of_attribute(op.constant, op.results[0].type)

    def of_attribute(self, value: Attribute, type: Type) -> str:
        value = _dense_form(value)
        if value in _SPECIAL:
            return _SPECIAL[value]
        if isinstance(value, IntegerAttr):
            return number_text(value.value, type)
        if isinstance(value, FloatAttr):
            if isinstance(type, FloatType) and type is not value.type:
                return number_text(type.format.convert(value.bits, value.type.format), type)
            return number_text(value.bits, type)
        if isinstance(value, StringAttr):
            return f"c{quote(value.value)}"
        if isinstance(value, SymbolRefAttr):
            return global_name(value.root)
        if isinstance(value, DenseElementsAttr):
            return self._dense(value, type)
        if isinstance(value, ArrayAttr) and len(members := _member_types(type)) == len(value.elements):
            return self._aggregate(list(map(self.of_attribute, value.elements, members)), type)
        raise UntranslatableError(f"cannot write {value} as a constant of type '{type}'")

    def _dense(self, value: DenseElementsAttr, type: Type) -> str:
        if not any(value.data):
            return "zeroinitializer"
        _check_length(value.type.element_count)
        if isinstance(type, VectorType) and value.is_splat:
            return f"splat ({self.types(type.element)} {number_text(value.stored_numbers[0], type.element)})"
        numbers = iter(value.numbers)

        def take(type: Type) -> str:
            if isinstance(type, IntegerType | FloatType):
                if (number := next(numbers, None)) is None:
                    raise UntranslatableError(f"the constant has too few elements: its type is '{value.type}'")
                return number_text(number, type)
            return self._aggregate([take(member) for member in _member_types(type)], type)

        return take(type)

    def _aggregate(self, members: Sequence[Partial], type: Type) -> str:
        pairs = zip(members, _member_types(type), strict=True)
        text = ", ".join([self._typed(member, member_type) for member, member_type in pairs])
        if isinstance(type, llvm.StructType):
            return braced(text, type)
        return f"<{text}>" if isinstance(type, VectorType) else f"[{text}]"

    def _finish(self, constant: Partial, type: Type) -> str:
        return constant if isinstance(constant, str) else self._aggregate(constant, type)

    def _typed(self, constant: Partial, type: Type) -> str:
        return f"{self.types(type)} {self._finish(constant, type)}"

    def of_initializer(self, block: Block) -> str:
        """The value that a global's region returns."""
        known: dict[Value, Partial] = {}
        for op in block.without_terminator():
            if not op.is_unused:
                known[op.results[0]] = self._evaluate(op, known)
        (result,) = block.terminator.operands
        return self._finish(known[result], result.type)

    def _evaluate(self, op: Op, known: dict[Value, Partial]) -> Partial:
        def typed(value: Value) -> str:
            return self._typed(known[value], value.type)

        opcode = op.name.removeprefix("llvm.")
        if isinstance(op, ConstantLike):
            return self.of_op(op)
        if isinstance(op, llvm.InsertValue):
            whole = op.container
            return _inserted(known[whole], whole.type, op.position, known[op.value], whole.has_one_use)
        if isinstance(op, llvm.InsertElement) and (lane := constant_integer(op.position)) is not None:
            return _inserted(known[op.vector], op.result.type, [lane], known[op.value], op.vector.has_one_use)
        if isinstance(op, llvm.GEP):
            indices = [f"i32 {index}" if isinstance(index, int) else typed(index) for index in op.indices]
            return f"getelementptr ({', '.join([self.types(op.element_type), typed(op.base), *indices])})"
        if isinstance(op, llvm.Trunc | llvm.PtrToInt | llvm.IntToPtr | llvm.Bitcast | llvm.AddrSpaceCast):
            return f"{opcode} ({typed(op.input)} to {self.types(op.result.type)})"
        if isinstance(op, llvm.Add | llvm.Sub | llvm.Xor):
            return f"{opcode} ({typed(op.lhs)}, {typed(op.rhs)})"
        raise op.plain_error(f"'{op.name}' cannot be part of a global's initializer in LLVM IR")


def _inserted(whole: Partial, type: Type, position: Sequence[int], part: Partial, in_place: bool) -> Partial:
    if not position:
        return part
    types = _member_types(type) if isinstance(whole, str) or len(position) > 1 else []
    if isinstance(whole, str) and whole not in _SPECIAL.values():
        raise UntranslatableError("an initializer can insert only into undef, poison, zero or what it has built")
    members: list[Partial] = [whole] * len(types) if isinstance(whole, str) else whole if in_place else list(whole)
    index, *rest = position
    if not 0 <= index < len(members):
        return "poison"
    members[index] = _inserted(members[index], types[index], rest, part, False) if rest else part
    return members
