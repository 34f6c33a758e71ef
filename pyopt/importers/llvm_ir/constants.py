"""Imports constants: as attributes where they are plain numbers, and else as the ops that compute them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from pyopt.dialects import llvm
from pyopt.importers.llvm_ir.actions import signed_decimal
from pyopt.importers.llvm_ir.context import Context
from pyopt.importers.llvm_ir.parts import Operand, Operation
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.diagnostics import error_at
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.shaped import ShapedType, TensorType, VectorType
from pyopt.ir.types import BF16, F16, F32, F64, I8, I16, I32, I64, FloatType, IntegerType, Type
from pyopt.support.text import to_bytes

#: LLVM holds an array or vector of these as plain data, whose elements are no constants of their own.
_DATA_ELEMENTS = (I8, I16, I32, I64, F16, BF16, F32, F64)
_NAMED: dict[str, Callable[[Type], Op]] = {
    "null": llvm.Zero,
    "zeroinitializer": llvm.Zero,
    "undef": llvm.Undef,
    "poison": llvm.Poison,
    "none": llvm.NoneToken,
}


def _float_bits(text: str, type: FloatType) -> int:
    if type not in (F32, F64) and text.startswith("0x"):
        bits = int(text[3:], 16)
        return bits >> 64 | bits % (1 << 64) << 64 if type.name == "f128" else bits
    # A float is written as the double of the same value.
    bits = int(text, 16) if text.startswith("0x") else F64.format.from_float(float(text))
    if type is F32 and F64.format.is_nan(bits):
        return bits >> 63 << 31 | 0xFF << 23 | bits >> 29 & 0x7FFFFF
    return bits if type is F64 else type.format.convert(bits, F64.format)


def _bits(constant: Operand) -> int | None:
    """The integer, or the bits of the float."""
    type, kind, text = constant
    if kind == "number" and isinstance(type, FloatType):
        return _float_bits(text, type)
    if kind == "number" and isinstance(type, IntegerType):
        return signed_decimal(text)
    return constant.integer if kind == "word" else None


def number_attribute(constant: Operand) -> IntegerAttr | FloatAttr | None:
    if (bits := _bits(constant)) is None or not isinstance(type := constant.type, IntegerType | FloatType):
        return None
    return FloatAttr(bits, type) if isinstance(type, FloatType) else IntegerAttr(bits, type)


def _shaped(type: Type) -> ShapedType | None:
    """The type of the dense attribute for nested arrays of numbers, or of vectors."""
    shape = []
    while isinstance(type, llvm.ArrayType):
        shape.append(type.count)
        type = type.element
    if not isinstance(type.scalar, IntegerType | FloatType):
        return None
    if isinstance(type, VectorType):
        return None if type.is_scalable or 0 in shape else VectorType((*shape, *type.shape), type.element)
    return TensorType(tuple(shape), type) if shape else None


def _numbers(constant: Operand) -> Iterator[int | None]:
    """None stands for anything but a number."""
    type, kind, data = constant
    if kind == "aggregate":
        for member in data:
            yield from _numbers(member)
    elif kind == "splat" and isinstance(type, VectorType):
        yield from [_bits(data)] * type.element_count
    else:
        yield from to_bytes(data) if kind == "bytes" else [_bits(constant)]


def constant_attribute(constant: Operand) -> Attribute | None:
    if constant.kind == "bytes":
        return StringAttr(constant.data)
    if (shaped := _shaped(constant.type)) is None:
        return number_attribute(constant)
    if constant.data == "zeroinitializer":
        return DenseElementsAttr.of_numbers(shaped, [0])
    given = [_bits(constant.data)] if constant.kind == "splat" else list(_numbers(constant))
    numbers = [number for number in given if number is not None]
    return DenseElementsAttr.of_numbers(shaped, numbers) if numbers and len(numbers) == len(given) else None


def _zero(type: Type) -> Operand:
    if isinstance(type, IntegerType | FloatType):
        return Operand(type, "number", "0")
    return Operand(type, "word", "null" if isinstance(type, llvm.PointerType) else "zeroinitializer")


def _members(constant: Operand) -> Sequence[Operand]:
    """The constants from which it is made."""
    type, kind, data = constant
    if kind == "expression":
        return tuple(data.operands)
    if data == "zeroinitializer" and kind == "word":
        inner = type.parts if isinstance(type, llvm.AggregateType) and type.member_count else ()
        return [_zero(each) for each in ((type.element,) if isinstance(type, VectorType) else inner)]
    if kind == "equivalent":
        return (Operand(type, "symbol", data),)
    members = data if kind == "aggregate" else ()
    if kind == "splat" and isinstance(type, VectorType):
        members = (data,) * type.shape[0]
    is_data = all(each.kind == "number" and each.type in _DATA_ELEMENTS for each in members)
    return () if is_data and not isinstance(type, llvm.StructType) else members


def _as_llvm_holds_it(constant: Operand) -> Operand:
    """A scalable splat is an expression, although it is not printed as one."""
    type, kind, data = constant
    if not (kind == "splat" and isinstance(type, VectorType) and type.is_scalable):
        return constant
    poison = Operand(type, "word", "poison")
    first = Operation("insertelement", operands=(poison, data, Operand(I64, "number", "0")))
    mask = Operand(type.with_element(I32), "word", "zeroinitializer")
    return Operand(
        type, "expression", Operation("shufflevector", operands=(Operand(type, "expression", first), poison, mask))
    )


class Constants:
    """Those of one function or initializer, which stand at the start of `block`. `compute` makes an expression's op."""

    def __init__(self, block: Block, context: Context, compute: Callable[[Operation], Op]) -> None:
        self._block = block
        self._context = context
        self._compute = compute
        self._values: dict[Operand | Attribute, Value] = {}
        self._last: Op | None = None

    def value_of(self, constant: Operand) -> Value:
        if constant not in self._values:
            held = _as_llvm_holds_it(constant)
            members = _members(held)
            is_shuffle = held.kind == "expression" and held.data.opcode == "shufflevector"
            for member in reversed(members[:2] if is_shuffle else members):
                self.value_of(member)
            # A zero that was made for an aggregate has no spelling of LLVM's.
            key = number_attribute(constant) or constant
            self._values[key] = self._values[constant] = self._values.get(key) or self._convert(held, members)
        return self._values[constant]

    def _emit(self, op: Op) -> Value:
        self._last = self._block.insert(op, self._last.next if self._last else self._block.first)
        return op.results[0]

    def _convert(self, constant: Operand, members: Sequence[Operand]) -> Value:
        type, kind, data = constant
        if attribute := constant_attribute(constant):
            return self._emit(llvm.Constant(attribute, type))
        if kind == "word":
            return self._emit(_NAMED[data](type))
        if kind in ("symbol", "equivalent"):
            op_class = llvm.AddressOf if kind == "symbol" else llvm.LocalEquivalent
            return self._emit(op_class(self._context.symbol_name(data), type))
        if kind == "expression":
            return self._emit(self._compute(data))
        if kind == "block address":
            function = SymbolRefAttr(self._context.symbol_name(data[0]))
            tag = llvm.BlockTagAttr.of(id=self._context.block_number(*data))
            return self._emit(llvm.BlockAddress(llvm.BlockAddressAttr.of(function=function, tag=tag), type))
        if kind not in ("aggregate", "splat"):
            text = data if kind == "unsupported" else f"{type} {data}"
            raise error_at(UNKNOWN_LOCATION, f"unhandled constant: {text}")
        whole = self._emit(llvm.Undef(type))
        for index, member in enumerate(members):
            if isinstance(type, VectorType):
                lane = self._emit(llvm.Constant(IntegerAttr(index, I32), I32))
                whole = self._emit(llvm.InsertElement(whole, self._values[member], lane))
            else:
                whole = self._emit(llvm.InsertValue(whole, self._values[member], (index,)))
        return whole
