"""Gives literals their meaning once their type is known: numbers, and nests of them."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr, wrap
from pyopt.ir.elements import (
    DenseAttr,
    DenseElementsAttr,
    DenseStringsAttr,
    SparseElementsAttr,
    byte_size,
    element_size,
    is_bit_packed,
    number_type,
    unpack_bits,
)
from pyopt.ir.shaped import ShapedType, TensorType
from pyopt.ir.types import F64, I64, INDEX, ComplexType, FloatType, IntegerType, NumberType, Type
from pyopt.support.limits import MAX_WIDE_ELEMENT_BYTES
from pyopt.syntax.scanner import Scanner, integer_value, unquote


class Scalar(NamedTuple):
    kind: Literal["integer", "float", "boolean", "string"]
    text: str
    position: int
    negative: bool = False


class Nest(NamedTuple):
    """Elements in row-major order. A complex one is two scalars; a lone one has no shape."""

    shape: tuple[int, ...]
    scalars: list[Scalar]


def _is_unsigned(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.signedness == "u"


def integer_in_range(scalar: Scalar, type: NumberType) -> int | None:
    magnitude, width = integer_value(scalar.text), type.bits
    if scalar.negative:
        return wrap(-magnitude, type) if magnitude and (magnitude - 1).bit_length() < width else None
    signed = type is INDEX or (isinstance(type, IntegerType) and type.signedness == "s" and width > 0)
    return wrap(magnitude, type) if magnitude.bit_length() <= width - signed else None


def float_bits(p: Scanner, scalar: Scalar, type: FloatType) -> int:
    if scalar.kind == "float":
        return type.format.from_text("-" * scalar.negative + scalar.text)
    if scalar.kind != "integer":
        raise p.syntax_error("expected floating point literal", scalar.position)
    if not scalar.text.startswith("0x"):
        error = p.syntax_error("unexpected decimal integer literal for a floating point value", scalar.position)
        raise error.note("add a trailing dot to make the literal a float")
    if scalar.negative:
        raise p.syntax_error("hexadecimal float literal should not have a leading minus", scalar.position)
    if (bits := int(scalar.text, 16)) >> type.bits:
        raise p.syntax_error("hexadecimal float constant out of range for type", scalar.position)
    return bits


def number_attribute(p: Scanner, scalar: Scalar, type: Type | None) -> Attribute:
    type = type or (F64 if scalar.kind == "float" else I64)
    if isinstance(type, FloatType):
        return FloatAttr(float_bits(p, scalar, type), type)
    if scalar.kind == "float":
        raise p.syntax_error("floating point value not valid for specified type")
    if not isinstance(type, NumberType):
        raise p.syntax_error("integer literal not valid for specified type", scalar.position)
    if scalar.negative and _is_unsigned(type):
        raise p.syntax_error("negative integer literal not valid for unsigned integer type", scalar.position)
    if (value := integer_in_range(scalar, type)) is None:
        raise p.syntax_error("integer constant out of range for attribute", scalar.position)
    return IntegerAttr(value, type)


def element_number(p: Scanner, scalar: Scalar, type: NumberType) -> int:
    """An element of a dense literal, as an integer or a float's bits."""
    if isinstance(type, FloatType):
        return float_bits(p, scalar, type)
    if scalar.negative and _is_unsigned(type):
        message = "expected unsigned integer elements, but parsed negative value"
    elif scalar.kind in ("float", "string"):
        message = f"expected integer elements, but parsed {'floating-point' if scalar.kind == 'float' else 'string'}"
    elif scalar.kind == "boolean":
        if type.bits == 1:
            return int(scalar.text == "true")
        message = "expected i1 type for 'true' or 'false' values"
    elif (value := integer_in_range(scalar, type)) is not None:
        return value
    else:
        message = "integer constant out of range for type"
    raise p.syntax_error(message, scalar.position)


def elements_type(p: Scanner, type: Type | None, position: int) -> ShapedType:
    if type is None:
        raise p.missing("expected ':'")
    if type.scalar is type:
        raise p.syntax_error("elements literal must be a shaped type", position)
    if not isinstance(type, ShapedType) or not type.is_static:
        raise p.syntax_error("elements literal type must have static shape", position)
    return type


def _listed(shape: tuple[int, ...]) -> str:
    return f"[{', '.join(map(str, shape))}]"


def dense_attribute(p: Scanner, nest: Nest, type: ShapedType, position: int) -> DenseAttr:
    number, scalars = number_type(type.element), nest.scalars
    if number and not nest.shape and len(scalars) == 1 and scalars[0].kind == "string":
        return _from_hex(p, scalars[0], type, position)
    if nest.shape and nest.shape != type.shape:
        shapes = f"({_listed(nest.shape)}) does not match type ({_listed(type.shape)})"
        raise p.syntax_error(f"inferred shape of elements literal {shapes}", position)
    if not scalars and type.element_count:
        raise p.syntax_error(f"parsed zero elements, but type ('{type}') expected at least 1", position)
    if number is None:
        if wrong := next((scalar for scalar in scalars if scalar.kind != "string"), None):
            raise p.syntax_error(f"expected string token, got {wrong.text}", wrong.position)
        return DenseStringsAttr(type, tuple([unquote(scalar.text) for scalar in scalars]))
    parts = 2 if isinstance(type.element, ComplexType) else 1
    if scalars and len(scalars) != parts * (type.element_count if nest.shape else 1):
        count = parts * type.element_count
        raise p.syntax_error(f"parsed {len(scalars)} elements, but type ('{type}') expected {count} elements", position)
    if len(scalars) * (byte_size(number) - 16) > MAX_WIDE_ELEMENT_BYTES:
        limit = f"{MAX_WIDE_ELEMENT_BYTES >> 20} MiB, the limit for such wide integers"
        raise p.syntax_error(f"the elements of '{type}' would take more than {limit}", position)
    return DenseElementsAttr.of_numbers(type, [element_number(p, scalar, number) for scalar in scalars])


def hex_bytes(literal: str) -> bytes | None:
    """The data of a string token of the form "0x..."."""
    try:
        data = bytes.fromhex(literal[3:-1])
    except ValueError:
        return None
    return data if literal.startswith('"0x') and 2 * len(data) == len(literal) - 4 else None


def _from_hex(p: Scanner, scalar: Scalar, type: ShapedType, position: int) -> DenseAttr:
    data, count = hex_bytes(scalar.text), type.element_count
    if data is None:
        raise p.syntax_error("expected string containing hex digits starting with `0x`", scalar.position)
    if not is_bit_packed(type.element):
        if len(data) in (element_size(type.element), count * element_size(type.element)):
            return DenseElementsAttr(type, data)
    elif data in (b"\0", b"\xff"):
        return DenseElementsAttr(type, bytes([data[0] & 1]))
    elif len(data) == (count + 7) // 8:
        return DenseElementsAttr(type, unpack_bits(data, count))
    raise p.syntax_error(f"elements hex data size is invalid for provided type: '{type}'", position)


def sparse_attribute(p: Scanner, indices: Nest, values: Nest, type: ShapedType, position: int) -> Attribute:
    # Indices that are all the same are printed as one number, however many values there are.
    count = values.shape[0] if values.shape and len(indices.scalars) == 1 else len(indices.scalars)
    index_shape = indices.shape or (count, type.rank)
    index_data = dense_attribute(p, indices, TensorType(index_shape, I64), position)
    value_data = dense_attribute(p, values, TensorType(values.shape or index_shape[:1], type.element), position)
    assert isinstance(index_data, DenseElementsAttr)
    value_shape = value_data.type.shape
    if len(value_shape) != 1:
        raise p.syntax_error("expected 1-d tensor for sparse element values", position)
    if index_shape not in ((*value_shape, type.rank), value_shape if type.rank == 1 else None):
        raise p.syntax_error(
            f"expected shape ({_listed(type.shape)}); inferred shape of indices literal ({_listed(index_shape)}); "
            f"inferred shape of values literal ({_listed(value_shape)})",
            position,
        )
    numbers = index_data.numbers
    for row in range(value_shape[0]):
        index = numbers[row * type.rank : (row + 1) * type.rank]
        if not all(0 <= at < size for at, size in zip(index, type.shape, strict=True)):
            where = f"with index={_listed(index)}, and type='{type}'"
            raise p.syntax_error(f"sparse index #{row} is not contained within the value shape, {where}", position)
    return SparseElementsAttr(type, index_data, value_data)
