"""LLVM IR's spelling of constants, and of the aggregates that initialize globals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle

from pyopt.backend.llvm_ir.types import TypeWriter, UntranslatableError, braced, global_name
from pyopt.dialects import llvm
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr, to_signed
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.elements import DenseElementsAttr, DenseResourceAttr, SparseElementsAttr, element_size
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import F64, FloatType, IntegerType, Type
from pyopt.support.limits import MAX_WRITTEN_ELEMENTS
from pyopt.support.text import decimal, quote

_SPECIAL: dict[Attribute, str] = {
    llvm.UndefAttr(): "undef",
    llvm.PoisonAttr(): "poison",
    llvm.ZeroAttr(): "zeroinitializer",
}
_BLANK = llvm.Undef, llvm.Poison, llvm.Zero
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
        number = nan if is_nan else F64.format.from_float(type.format.to_float(number))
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
        if (data := value.resource.data) is None:
            raise UntranslatableError("resource does not exist")
        if len(data) != value.type.element_count * element_size(value.type.element):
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
    def __init__(self, types: TypeWriter, functions: Mapping[str, llvm.Func]) -> None:
        self.types = types
        self._functions = functions
        self._labels: dict[str, dict[Attribute | Block, str]] = {}

    def labels(self, function_name: str) -> Mapping[Attribute | Block, str]:
        """By tag and by block, those of the blocks that have a tag. LLVM takes no address of a numbered block."""
        if function_name not in self._labels:
            labels = self._labels[function_name] = {}
            for op in self._functions[function_name].find_all(llvm.BlockTag):
                assert op.block
                labels[op.tag] = labels.setdefault(op.block, f"%tag{len(labels)}")
        return self._labels[function_name]

    def of_op(self, op: ConstantLike) -> str:
        if isinstance(op, llvm.LocalEquivalent):
            return f"dso_local_equivalent {global_name(op.function_name)}"
        if isinstance(op, llvm.BlockAddress):
            name = op.address.get("function").root
            return f"blockaddress({global_name(name)}, {self.labels(name)[op.address.get('tag')]})"
        return self.of_attribute(op.constant, op.results[0].type)

    def of_attribute(self, value: Attribute, type: Type) -> str:
        value = _dense_form(value)
        if value in _SPECIAL:
            return _SPECIAL[value]
        if isinstance(value, IntegerAttr):
            return number_text(value.value, type)
        if isinstance(value, FloatAttr) and isinstance(type, VectorType):
            return f"splat ({self.types(type.element)} {self.of_attribute(value, type.element)})"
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
        raise UntranslatableError(f"unsupported constant value: {value} cannot have type '{type}'")

    def _dense(self, value: DenseElementsAttr, type: Type) -> str:
        if not any(value.data):
            return "zeroinitializer"
        _check_length(value.type.element_count)
        numbers = cycle(value.stored_numbers) if value.is_splat else iter(value.numbers)

        def take(type: Type) -> str:
            if isinstance(type, VectorType) and value.splat:
                return f"splat ({self.types(type.element)} {number_text(value.stored_numbers[0], type.element)})"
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

    def of_initializer(self, block: Block, folded: Mapping[Value, str]) -> str:
        """The value that a global's region returns, given those of its `computed_parts`."""
        built: dict[Value, Partial] = {}

        def known(value: Value) -> Partial:
            if isinstance(value.op, ConstantLike):
                return self.of_op(value.op)
            if value in built or value in folded:
                return built[value] if value in built else folded[value]
            assert value.op
            raise value.op.plain_error(f"'{value.op.name}' cannot be part of a global's initializer in LLVM IR")

        for op in _filling(block):
            whole = known(op.container)
            if isinstance(whole, str):
                members: list[Partial] = [whole] * len(_member_types(op.result.type))
            else:
                members = whole if op.container.has_one_use else list(whole)
            members[op.position[0]], built[op.result] = known(op.value), members
        (result,) = block.terminator.operands
        return self._finish(known(result), result.type)


def _filling(block: Block) -> list[llvm.InsertValue]:
    """The insertions that only fill in an initializer's value. LLVM would take quadratic time to compute them."""
    filling: dict[Value, llvm.InsertValue] = {}
    for op in block:
        if isinstance(op, llvm.InsertValue) and (op.container in filling or isinstance(op.container.op, _BLANK)):
            filling[op.result] = op
    insertions = {block.terminator, *filling.values()}
    is_closed = all(user in insertions for value in filling for user in value.users)
    return list(filling.values()) if is_closed and all(len(op.position) == 1 for op in filling.values()) else []


def computed_parts(block: Block) -> list[Op]:
    """The ops of an initializer that are left to LLVM."""
    filling = set[Op](_filling(block))
    return [op for op in block if op not in filling]
