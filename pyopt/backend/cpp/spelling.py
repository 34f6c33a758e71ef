"""How C writes types, constants and names. Each function takes the op at which to report what C cannot write."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from pyopt.dialects import emitc
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr, SymbolRefAttr, TypeAttr
from pyopt.ir.core import Op
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import DYNAMIC, TensorType, UnrankedTensorType
from pyopt.ir.types import BF16, F16, F32, F64, INDEX, FloatType, IntegerType, TupleType, Type

_NAMED_TYPES: dict[Type, str] = {
    F16: "_Float16",
    BF16: "__bf16",
    F32: "float",
    F64: "double",
    INDEX: "size_t",
    emitc.SIZE_T: "size_t",
    emitc.SSIZE_T: "ssize_t",
    emitc.PTRDIFF_T: "ptrdiff_t",
}
_FLOAT_SUFFIXES = {F16: "f16", BF16: "bf16", F32: "f", F64: ""}
_NAME = re.compile(r"[\w$.:]+")


def name_text(op: Op, name: str) -> str:
    if not _NAME.fullmatch(name):
        raise op.error(f"cannot emit {name!r} as a name in C")
    return name


def type_text(op: Op, type: Type) -> str:
    if type in _NAMED_TYPES:
        return _NAMED_TYPES[type]
    match type:
        case IntegerType() if emitc.is_integer(type):
            return "bool" if type.width == 1 else f"{'u' * (type.signedness == 'u')}int{type.width}_t"
        case emitc.OpaqueType():
            return type.text
        case emitc.LValueType():
            return type_text(op, type.held)
        case emitc.ArrayType():
            return type_text(op, type.element) + _extents(type)
        case emitc.PointerType() if not isinstance(type.pointee, emitc.ArrayType):
            return f"{type_text(op, type.pointee)}*"
        case TensorType() if DYNAMIC not in type.shape and not isinstance(type.element, emitc.ArrayType):
            return f"Tensor<{', '.join([type_text(op, type.element), *map(str, type.shape)])}>"
        case TupleType():
            return _tuple_text(op, type.elements)
    raise op.plain_error(f"cannot emit {_description(type)}")


def _description(type: Type) -> str:
    match type:
        case IntegerType():
            return f"integer type '{type}'"
        case FloatType():
            return f"float type '{type}'"
        case emitc.PointerType():
            return f"pointer to array type '{type}'"
        case TensorType():
            return "tensor type with non static shape" if DYNAMIC in type.shape else f"tensor of array type '{type}'"
        case UnrankedTensorType():
            return "unranked tensor type"
    return f"type '{type}'"


def _extents(array: emitc.ArrayType) -> str:
    return "".join(f"[{size}]" for size in array.shape)


def _tuple_text(op: Op, types: Sequence[Type]) -> str:
    if any(isinstance(type, emitc.ArrayType) for type in types):
        raise op.plain_error("cannot emit tuple of array type")
    return f"std::tuple<{', '.join(type_text(op, type) for type in types)}>"


def result_text(op: Op, types: Sequence[Type]) -> str:
    """What a function with these results returns."""
    if len(types) > 1:
        return _tuple_text(op, types)
    return type_text(op, types[0]) if types else "void"


def declaration(op: Op, type: Type, name: str) -> str:
    if isinstance(type, emitc.ArrayType):
        return f"{type_text(op, type.element)} {name}{_extents(type)}"
    return f"{type_text(op, type)} {name}"


def attribute_text(op: Op, attribute: Attribute) -> str:
    match attribute:
        case IntegerAttr() if attribute.type.bits == 1:
            return "true" if attribute.value else "false"
        case IntegerAttr():
            return str(attribute.value)
        case FloatAttr():
            return _float_text(op, attribute)
        case DenseElementsAttr() if attribute.type.element is attribute.number_type:
            return f"{{{', '.join([attribute_text(op, element) for element in attribute.elements()])}}}"
        case emitc.OpaqueAttr():
            return attribute.text
        case SymbolRefAttr() if not attribute.nested:
            return name_text(op, attribute.root)
        case TypeAttr():
            return type_text(op, attribute.value)
    raise op.plain_error(f"cannot emit attribute: {attribute}")


def _float_text(op: Op, number: FloatAttr) -> str:
    if number.type not in _FLOAT_SUFFIXES:
        raise op.plain_error("expected floating point attribute to be f16, bf16, f32 or f64")
    if math.isnan(number.value):
        return "NAN"
    if math.isinf(number.value):
        return "-INFINITY" if number.value < 0 else "INFINITY"
    return number.type.format.to_scientific(number.bits) + _FLOAT_SUFFIXES[number.type]
