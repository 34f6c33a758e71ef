"""The binary forms of the builtin types and attributes. Affine maps, layouts and narrow float types are text."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Literal

from pyopt.bytecode.encodings import Encoding
from pyopt.bytecode.streams import MalformedError
from pyopt.bytecode.table_reader import EntryReader
from pyopt.bytecode.table_writer import EntryWriter
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    DistinctAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnitAttr,
    to_signed,
    to_unsigned,
)
from pyopt.ir.dialect import DialectValue, OpaqueAttr, OpaqueType, is_tensor_element
from pyopt.ir.elements import (
    DenseArrayAttr,
    DenseAttr,
    DenseElementsAttr,
    DenseResourceAttr,
    DenseStringsAttr,
    SparseElementsAttr,
    byte_size,
    element_size,
    is_bit_packed,
    number_type,
    pack,
    pack_bits,
    unpack,
    unpack_bits,
)
from pyopt.ir.locations import UNKNOWN_LOCATION, CallSiteLocation, FileLocation, FusedLocation, NameLocation
from pyopt.ir.shaped import (
    DYNAMIC,
    MemRefType,
    ShapedType,
    StridedLayout,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
)
from pyopt.ir.types import (
    I64,
    INDEX,
    MAX_INTEGER_WIDTH,
    NONE,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    NumberType,
    TupleType,
    Type,
)
from pyopt.support.interning import Interned


class AttributeCode(IntEnum):
    ARRAY, DICTIONARY, STRING, TYPED_STRING, FLAT_SYMBOL, SYMBOL, TYPE, UNIT, INTEGER, FLOAT = range(10)
    CALL_SITE, FILE_LOCATION, FUSED, FUSED_WITH_METADATA, NAME_LOCATION, UNKNOWN_LOCATION = range(10, 16)
    RESOURCE, DENSE_ARRAY, DENSE_NUMBERS, DENSE_STRINGS, SPARSE, DISTINCT, FILE_RANGE = range(16, 23)


class TypeCode(IntEnum):
    INTEGER, INDEX, FUNCTION, BF16, F16, F32, F64, F80, F128, COMPLEX, MEMREF, MEMREF_IN_SPACE, NONE = range(13)
    TENSOR, ENCODED_TENSOR, TUPLE, UNRANKED_MEMREF, UNRANKED_MEMREF_IN_SPACE, UNRANKED_TENSOR = range(13, 19)
    VECTOR, SCALABLE_VECTOR = range(19, 21)


_SIGNEDNESS: tuple[Literal["", "s", "u"], ...] = ("", "s", "u")
_PLAIN_TYPES: dict[Type, int] = {
    INDEX: TypeCode.INDEX,
    NONE: TypeCode.NONE,
    **{FloatType(name): TypeCode[name.upper()] for name in ("bf16", "f16", "f32", "f64", "f80", "f128")},
}


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise MalformedError(problem)


# Reading


def _read_bits(r: EntryReader, width: int) -> int:
    if width <= 64:
        return to_unsigned(r.byte() if width <= 8 else r.signed(), width)
    words = pack(r.listed(r.signed), I64)
    return to_unsigned(int.from_bytes(words, "little"), width)


def _read_integer(r: EntryReader) -> Attribute:
    type = r.type_of(NumberType)
    _require(not isinstance(type, FloatType), "expected integer or index type for IntegerAttr")
    return IntegerAttr(_read_bits(r, type.bits), type)


def _read_float(r: EntryReader) -> Attribute:
    type = r.type_of(FloatType)
    return FloatAttr(_read_bits(r, type.bits), type)


def _read_dictionary(r: EntryReader) -> Attribute:
    entries = r.listed(lambda: (r.name(), r.attribute(Attribute)))
    names = dict(entries)
    _require(len(names) == len(entries) and "" not in names, "a dictionary has an empty or a duplicate key")
    return DictionaryAttr(entries)


def _read_file_range(r: EntryReader) -> Attribute:
    file, numbers = r.name(), r.listed(r.number)
    _require(len(numbers) <= 4, "a range in a file has more than four numbers")
    line, column, *end = numbers + (0,) * (2 - len(numbers))
    return FileLocation(file, line, column, (end[0] if len(end) == 2 else line, end[-1]) if end else None)


def _read_dense_array(r: EntryReader) -> Attribute:
    element, count, data = r.type_of(NumberType), r.number(), r.blob()
    is_valid = element is not INDEX and (element.bits == 1 or not element.bits % 8)
    _require(is_valid and len(data) == count * byte_size(element), "a dense array does not fit its type")
    return DenseArrayAttr(unpack(data, element), element)


def _static_type(r: EntryReader) -> ShapedType:
    type = r.type_of(ShapedType)
    _require(type.is_static, "elements literal type must have static shape")
    return type


def _read_dense_numbers(r: EntryReader) -> Attribute:
    type, data = _static_type(r), r.blob()
    _require(number_type(type.element), "dense numbers have a type that holds none")
    count, size = type.element_count, element_size(type.element)
    if not is_bit_packed(type.element):
        _require(len(data) in (size, count * size), "the size of dense data is invalid for its type")
    elif data in (b"\0", b"\xff"):
        data = bytes([data[0] & 1])
    else:
        _require(len(data) == (count + 7) // 8, "the size of dense data is invalid for its type")
        data = unpack_bits(data, count)
    return DenseElementsAttr(type, data)


def _read_dense_strings(r: EntryReader) -> Attribute:
    type, is_splat = _static_type(r), r.number()
    _require(not number_type(type.element), "dense strings have a type that holds numbers")
    return DenseStringsAttr(
        type, tuple([r.string() for _ in range(r.plausible(1 if is_splat else type.element_count))])
    )


def _read_sparse(r: EntryReader) -> Attribute:
    type, indices, values = _static_type(r), r.attribute(DenseElementsAttr), r.attribute(DenseAttr)
    count = values.type.shape
    shapes = (*count, type.rank), count if type.rank == 1 else None
    fits = len(count) == 1 and indices.type.shape in shapes and values.type.element is type.element
    _require(fits and indices.type.element is I64, "the indices and values of a sparse constant do not fit its type")
    numbers = indices.stored_numbers * (type.rank if indices.is_splat else 1)
    is_inside = all(0 <= at < type.shape[place % type.rank] for place, at in enumerate(numbers if type.rank else ()))
    _require(is_inside, "a sparse index is not contained within the value shape")
    return SparseElementsAttr(type, indices, values)


_ATTRIBUTE_READERS: dict[int, Callable[[EntryReader], Attribute]] = {
    AttributeCode.ARRAY: lambda r: ArrayAttr(r.listed(lambda: r.attribute(Attribute))),
    AttributeCode.DICTIONARY: _read_dictionary,
    AttributeCode.STRING: lambda r: StringAttr(r.string()),
    AttributeCode.TYPED_STRING: lambda r: StringAttr(r.string(), r.type()),
    AttributeCode.FLAT_SYMBOL: lambda r: SymbolRefAttr(r.name()),
    AttributeCode.SYMBOL: lambda r: SymbolRefAttr(r.name(), r.listed(lambda: r.attribute(SymbolRefAttr).root)),
    AttributeCode.TYPE: lambda r: TypeAttr(r.type()),
    AttributeCode.UNIT: lambda r: UNIT,
    AttributeCode.INTEGER: _read_integer,
    AttributeCode.FLOAT: _read_float,
    AttributeCode.CALL_SITE: lambda r: CallSiteLocation(r.location(), r.location()),
    AttributeCode.FILE_LOCATION: lambda r: FileLocation(r.name(), r.number(), r.number(), None),
    AttributeCode.FUSED: lambda r: FusedLocation(r.listed(r.location)),
    AttributeCode.FUSED_WITH_METADATA: lambda r: FusedLocation(r.listed(r.location), r.attribute(Attribute)),
    AttributeCode.NAME_LOCATION: lambda r: NameLocation(r.name(), r.location()),
    AttributeCode.UNKNOWN_LOCATION: lambda r: UNKNOWN_LOCATION,
    AttributeCode.RESOURCE: lambda r: DenseResourceAttr(r.type_of(ShapedType), r.resource()),
    AttributeCode.DENSE_ARRAY: _read_dense_array,
    AttributeCode.DENSE_NUMBERS: _read_dense_numbers,
    AttributeCode.DENSE_STRINGS: _read_dense_strings,
    AttributeCode.SPARSE: _read_sparse,
    AttributeCode.DISTINCT: lambda r: r.distinct(),
    AttributeCode.FILE_RANGE: _read_file_range,
}


def _read_integer_type(r: EntryReader) -> Type:
    width, signedness = divmod(r.number(), 4)
    _require(width <= MAX_INTEGER_WIDTH and signedness < len(_SIGNEDNESS), "invalid integer type")
    return IntegerType(width, _SIGNEDNESS[signedness])


def _read_complex(r: EntryReader) -> Type:
    element = r.type()
    _require(isinstance(element, IntegerType | FloatType), "invalid element type for complex")
    return ComplexType(element)


def _read_shape(r: EntryReader) -> tuple[int, ...]:
    shape = r.listed(r.signed)
    _require(all(size >= 0 or size == DYNAMIC for size in shape), "invalid dimension")
    return shape


def _read_tensor_element(r: EntryReader) -> Type:
    element = r.type()
    _require(is_tensor_element(element), "invalid tensor element type")
    return element


def _read_tensor(r: EntryReader, encoding: Attribute | None = None) -> Type:
    return TensorType(_read_shape(r), _read_tensor_element(r), encoding)


def _read_memref_element(r: EntryReader) -> Type:
    element = r.type()
    _require(element.is_memref_element, "invalid memref element type")
    return element


def _read_memory_space(r: EntryReader) -> Attribute:
    space = r.attribute(Attribute)
    is_valid = isinstance(space, IntegerAttr | StringAttr | DictionaryAttr | DialectValue | OpaqueAttr)
    _require(is_valid, "unsupported memory space Attribute")
    return space


def _read_memref(r: EntryReader, space: Attribute | None = None) -> Type:
    shape, element, layout = _read_shape(r), _read_memref_element(r), r.attribute(Attribute)
    if not isinstance(layout, AffineMap | StridedLayout):
        raise MalformedError("a memref's layout is neither an affine map nor strides")
    rank = layout.dim_count if isinstance(layout, AffineMap) else len(layout.strides)
    _require(rank == len(shape), "memref layout mismatch with its rank")
    return MemRefType(shape, element, layout, space)


def _read_unranked_memref(r: EntryReader, space: Attribute | None = None) -> Type:
    return UnrankedMemRefType(_read_memref_element(r), space)


def _read_vector(r: EntryReader, scalable: tuple[bool, ...] = ()) -> Type:
    shape, element = r.listed(r.signed), r.type()
    _require(element.is_vector_element or isinstance(element, OpaqueType), "invalid vector element type")
    _require(min(shape, default=1) > 0 and len(scalable) in (0, len(shape)), "invalid vector shape")
    return VectorType(shape, element, scalable)


_TYPE_READERS: dict[int, Callable[[EntryReader], Type]] = {
    TypeCode.INTEGER: _read_integer_type,
    TypeCode.FUNCTION: lambda r: FunctionType(r.listed(r.type), r.listed(r.type)),
    TypeCode.COMPLEX: _read_complex,
    TypeCode.MEMREF: _read_memref,
    TypeCode.MEMREF_IN_SPACE: lambda r: _read_memref(r, _read_memory_space(r)),
    TypeCode.TENSOR: _read_tensor,
    TypeCode.ENCODED_TENSOR: lambda r: _read_tensor(r, r.attribute(Attribute)),
    TypeCode.TUPLE: lambda r: TupleType(r.listed(r.type)),
    TypeCode.UNRANKED_MEMREF: _read_unranked_memref,
    TypeCode.UNRANKED_MEMREF_IN_SPACE: lambda r: _read_unranked_memref(r, _read_memory_space(r)),
    TypeCode.UNRANKED_TENSOR: lambda r: UnrankedTensorType(_read_tensor_element(r)),
    TypeCode.VECTOR: _read_vector,
    TypeCode.SCALABLE_VECTOR: lambda r: _read_vector(r, r.listed(lambda: bool(r.byte()))),
}


# Writing


def _write_number(w: EntryWriter, code: int, bits: int, type: NumberType) -> None:
    w.number(code)
    w.type(type)
    if type.bits <= 8:
        w.byte(bits)
    elif type.bits <= 64:
        w.signed(to_signed(bits, 64))
    else:
        w.listed(w.signed, unpack(bits.to_bytes(8 * max((bits.bit_length() + 63) // 64, 1), "little"), I64))


def _write_location(w: EntryWriter, location: Interned) -> bool:
    match location:
        case FileLocation(file=file, line=line, column=column, end=end):
            is_range = end not in (None, (line, column))
            w.number(AttributeCode.FILE_RANGE if is_range else AttributeCode.FILE_LOCATION)
            w.name(file)
            for number in (4, line, column, *end) if end and is_range else (line, column):
                w.number(number)
        case CallSiteLocation():
            w.number(AttributeCode.CALL_SITE)
            w.attribute(location.callee)
            w.attribute(location.caller)
        case FusedLocation():
            w.number(AttributeCode.FUSED_WITH_METADATA if location.metadata else AttributeCode.FUSED)
            w.listed(w.attribute, location.locations)
            if location.metadata:
                w.attribute(location.metadata)
        case NameLocation():
            w.number(AttributeCode.NAME_LOCATION)
            w.name(location.name)
            w.attribute(location.child)
        case _ if location is UNKNOWN_LOCATION:
            w.number(AttributeCode.UNKNOWN_LOCATION)
        case _:
            return False
    return True


def _stored_data(dense: DenseElementsAttr) -> bytes:
    if not (is_bit_packed(dense.type.element) and dense.data):
        return dense.data
    return bytes([0xFF * dense.data[0]]) if dense.is_splat else pack_bits(dense.data)


def _write_elements(w: EntryWriter, elements: Interned) -> bool:
    match elements:
        case DenseArrayAttr():
            w.number(AttributeCode.DENSE_ARRAY)
            w.type(elements.element)
            w.number(len(elements.values))
            w.blob(pack(elements.values, elements.element))
        case DenseElementsAttr():
            w.number(AttributeCode.DENSE_NUMBERS)
            w.type(elements.type)
            w.blob(_stored_data(elements))
        case DenseStringsAttr():
            w.number(AttributeCode.DENSE_STRINGS)
            w.type(elements.type)
            w.number(elements.is_splat)
            for string in elements.strings:
                w.string(string)
        case SparseElementsAttr():
            w.number(AttributeCode.SPARSE)
            w.type(elements.type)
            w.attribute(elements.indices)
            w.attribute(elements.values)
        case DenseResourceAttr():
            w.number(AttributeCode.RESOURCE)
            w.type(elements.type)
            w.resource(elements.resource)
        case _:
            return False
    return True


def _write_attribute(w: EntryWriter, attribute: Interned) -> bool:
    match attribute:
        case IntegerAttr():
            _write_number(w, AttributeCode.INTEGER, attribute.unsigned, attribute.type)
        case FloatAttr():
            _write_number(w, AttributeCode.FLOAT, attribute.bits, attribute.type)
        case StringAttr():
            w.number(AttributeCode.STRING if attribute.type is NONE else AttributeCode.TYPED_STRING)
            w.string(attribute.value)
            if attribute.type is not NONE:
                w.type(attribute.type)
        case ArrayAttr():
            w.number(AttributeCode.ARRAY)
            w.listed(w.attribute, attribute.elements)
        case DictionaryAttr():
            w.number(AttributeCode.DICTIONARY)
            w.number(len(attribute.entries))
            for name, value in attribute.entries:
                w.name(name)
                w.attribute(value)
        case SymbolRefAttr():
            w.number(AttributeCode.SYMBOL if attribute.nested else AttributeCode.FLAT_SYMBOL)
            w.name(attribute.root)
            if attribute.nested:
                w.listed(w.attribute, [SymbolRefAttr(name) for name in attribute.nested])
        case TypeAttr():
            w.number(AttributeCode.TYPE)
            w.type(attribute.value)
        case UnitAttr():
            w.number(AttributeCode.UNIT)
        case DistinctAttr():
            w.number(AttributeCode.DISTINCT)
            w.attribute(attribute.referenced)
        case _:
            return False
    return True


def _write_container(w: EntryWriter, code: int, option: Attribute | None, type: Type) -> None:
    """With an `option`, the code is the next one."""
    w.number(code + (option is not None))
    if option:
        w.attribute(option)
    if isinstance(type, VectorType) and type.is_scalable:
        w.listed(w.byte, type.scalable)
    if isinstance(type, ShapedType):
        w.listed(w.signed, type.shape)
    w.type(type.scalar)


def _write_type(w: EntryWriter, type: Type) -> bool:
    match type:
        case IntegerType():
            w.number(TypeCode.INTEGER)
            w.number(type.width << 2 | _SIGNEDNESS.index(type.signedness))
        case FunctionType():
            w.number(TypeCode.FUNCTION)
            w.listed(w.type, type.inputs)
            w.listed(w.type, type.results)
        case ComplexType():
            w.number(TypeCode.COMPLEX)
            w.type(type.element)
        case TupleType():
            w.number(TypeCode.TUPLE)
            w.listed(w.type, type.elements)
        case MemRefType():
            _write_container(w, TypeCode.MEMREF, type.memory_space, type)
            w.attribute(type.layout or AffineMap.identity(type.rank))
        case TensorType():
            _write_container(w, TypeCode.TENSOR, type.encoding, type)
        case UnrankedMemRefType():
            _write_container(w, TypeCode.UNRANKED_MEMREF, type.memory_space, type)
        case UnrankedTensorType():
            _write_container(w, TypeCode.UNRANKED_TENSOR, None, type)
        case VectorType():
            _write_container(w, TypeCode.SCALABLE_VECTOR if type.is_scalable else TypeCode.VECTOR, None, type)
        case _ if type in _PLAIN_TYPES:
            w.number(_PLAIN_TYPES[type])
        case _:
            return False
    return True


class BuiltinEncoding(Encoding, dialect="builtin"):
    def read_attribute(self, code: int, r: EntryReader) -> Attribute:
        return _ATTRIBUTE_READERS[code](r) if code in _ATTRIBUTE_READERS else super().read_attribute(code, r)

    def read_type(self, code: int, r: EntryReader) -> Type:
        if code in _TYPE_READERS:
            return _TYPE_READERS[code](r)
        return next((type for type, own in _PLAIN_TYPES.items() if own == code), None) or super().read_type(code, r)

    def write(self, value: Interned, w: EntryWriter) -> bool:
        if isinstance(value, Type):
            return _write_type(w, value)
        return _write_location(w, value) or _write_attribute(w, value) or _write_elements(w, value)
