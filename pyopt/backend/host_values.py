"""Passes Python's numbers and arrays to compiled code, and takes its results back.

Each kind of value has a `format` for `struct`, which spreads its fields over the slots of `calling`.
"""

from __future__ import annotations

import ctypes
import math
import operator
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from pyopt.backend.calling import SLOT_SIZE
from pyopt.backend.foreign_arrays import as_numpy, dtype_named, dtype_names, numpy_module
from pyopt.backend.hosting.support import Buffer, free
from pyopt.backend.jit import LoadedModule
from pyopt.conversions.to_llvm.representations import NOT_ALLOCATED
from pyopt.dialects import llvm
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.attributes import to_unsigned, wrap
from pyopt.ir.shaped import DYNAMIC, MemRefType, ShapedType, UnrankedType, VectorType, compatible_sizes
from pyopt.ir.types import I1, FloatType, IntegerType, NumberType, Type

#: The allocated pointer of an argument. Python owns its memory, so a `memref.dealloc` of it has to do nothing.
_NOTHING_TO_FREE = 0
_WORD = f"q{SLOT_SIZE - 8}x"
_REMEMBERED_LAYOUTS = 64
# NumPy's C ABI has the address of the data right after the object's header. Asking for it takes ten times as long.
_DATA_FIELD = object.__basicsize__
_word_at = ctypes.c_int64.from_address

#: During a call, what keeps the memory at an address alive.
Owners = dict[int, object]


def is_supported(type: Type) -> bool:
    if isinstance(type, ShapedType | UnrankedType):
        return not isinstance(type, VectorType) and bool(dtype_names(type.element))
    return type is llvm.PTR or (isinstance(type, NumberType) and type.bits <= 8 * SLOT_SIZE)


class Passing:
    """How values of one argument or result cross. As it stands, it passes a pointer."""

    format = _WORD

    def fields_of(self, value: Any, arguments: Owners) -> Sequence[Any]:
        address = value.ctypes.data if hasattr(value, "__array_interface__") else operator.index(value)
        return (ctypes.c_int64(address).value,)

    def prepare_result(self) -> None:
        """Raise now what `value_of` would, when it would be too late."""

    def value_of(self, fields: Iterator[Any], arguments: Owners, results: Owners) -> Any:
        return to_unsigned(next(fields), 64)


def passing_of(type: Type, code: LoadedModule, *, is_kept: bool) -> Passing:
    """`is_kept` says that the module may hold the buffer after the call."""
    if isinstance(type, NumberType):
        return _Number(type)
    if isinstance(type, ShapedType):
        return _Array(type, code, is_kept)
    return _UnrankedArray(type, code, is_kept) if isinstance(type, UnrankedType) else Passing()


class _Number(Passing):
    format = f"{SLOT_SIZE}s"

    def __init__(self, type: NumberType) -> None:
        self._type = type

    def fields_of(self, value: Any, arguments: Owners) -> Sequence[Any]:
        return (to_unsigned(_as_bits(value, self._type), 8 * SLOT_SIZE).to_bytes(SLOT_SIZE, "little"),)

    def value_of(self, fields: Iterator[Any], arguments: Owners, results: Owners) -> Any:
        type = self._type
        bits = to_unsigned(int.from_bytes(next(fields), "little"), type.bits)
        if isinstance(type, FloatType):
            return type.format.to_float(bits)
        return bool(bits) if type is I1 else wrap(bits, type)


def _as_bits(value: Any, type: NumberType) -> int:
    if isinstance(type, FloatType):
        if isinstance(value, str | bytes):
            raise TypeError(f"expected a number, got {value.__class__.__name__}")
        return type.format.from_float(float(value))
    number = int(value) if value.__class__.__name__ in ("bool", "bool_") else operator.index(value)
    is_signless = not (isinstance(type, IntegerType) and type.signedness)
    if number != wrap(number, type) and not (is_signless and number == to_unsigned(number, type.bits)):
        raise ValueError(f"{number} does not fit in {type}")
    return number


def _element_strides(array: Any, type: ShapedType | UnrankedType) -> list[int]:
    """A dimension of at most one element may have any stride, so it gets the one that the type wants."""
    if any(stride % array.itemsize for stride in array.strides) or not array.flags.aligned:
        raise ValueError("the array's elements are not aligned")
    strides = [stride // array.itemsize for stride in array.strides]
    if isinstance(type, MemRefType) and type.layout:
        wanted = list(type.strided.strides if type.strided else ())
    else:
        wanted = [math.prod(array.shape[dim + 1 :]) for dim in range(array.ndim)]
    for dim, (size, stride) in enumerate(zip(array.shape, wanted, strict=True)):
        if stride != DYNAMIC and (size <= 1 or not array.size):
            strides[dim] = stride
    if isinstance(type, MemRefType) and not compatible_sizes(strides, wanted):
        raise ValueError(f"the array's strides are {tuple(strides)} elements; pass a contiguous copy, or declare them")
    return strides


class _Array(Passing):
    """Its fields are those of a descriptor."""

    def __init__(self, type: ShapedType | UnrankedType, code: LoadedModule, is_kept: bool) -> None:
        self._type, self._code, self._is_kept = type, code, is_kept
        self._rank = type.rank if isinstance(type, ShapedType) else 0
        if isinstance(type, ShapedType):
            self.format = _WORD * (3 + 2 * type.rank)
        #: The class of arrays that need no converting, once NumPy has been imported.
        self._ndarray: object = None
        #: For arrays like those that have been accepted: the bytes of the offset; the offset, sizes and strides.
        self._layouts: dict[object, tuple[int, tuple[int, ...]]] = {}

    def fields_of(self, value: Any, arguments: Owners) -> Sequence[Any]:
        layout = None
        if type(value) is self._ndarray:
            layout = self._layouts.get((value.dtype, value.shape, value.strides, value.flags.num))
        if layout is None:
            value, layout = self._accept(value)
        skipped, extents = layout
        base = _word_at(id(value) + _DATA_FIELD).value - skipped
        arguments[base] = value
        if self._is_kept:
            self._code.loans.keep(value)
        return (_NOTHING_TO_FREE, base, *extents)

    def _accept(self, value: Any) -> tuple[Any, tuple[int, tuple[int, ...]]]:
        """The array to pass, and its layout."""
        array, dtype_name = as_numpy(value)
        key = dtype_name if dtype_name == "bfloat16" else array.dtype, array.shape, array.strides, array.flags.num
        if layout := self._layouts.get(key):
            return array, layout
        type, numpy = self._type, numpy_module()
        if dtype_name not in dtype_names(type.element) or not array.dtype.isnative:
            actual = dtype_name if array.dtype.isnative else array.dtype
            raise TypeError(f"expected dtype {dtype_names(type.element)[0]}, got {actual}")
        if isinstance(type, ShapedType) and not compatible_sizes(array.shape, type.shape):
            raise ValueError(f"the array's shape is {array.shape}")
        if not (is_tensor(type) or array.flags.writeable):
            raise ValueError("the array is read-only, and the function may write to a memref")
        passed = numpy.require(array, requirements="CA") if is_tensor(type) else array
        offset = type.strided.offset if isinstance(type, MemRefType) and type.strided else 0
        offset = 0 if offset == DYNAMIC else offset
        layout = offset * passed.itemsize, (offset, *passed.shape, *_element_strides(passed, type))
        if len(self._layouts) >= _REMEMBERED_LAYOUTS:
            self._layouts.clear()
        if passed is array:
            self._ndarray, self._layouts[key] = numpy.ndarray, layout
        return passed, layout

    @cached_property
    def _result_facts(self) -> tuple[Any, Any, str]:
        """NumPy, the dtype, and how the array interface spells that or, for bfloat16, its bits."""
        dtype = dtype_named(dtype_names(self._type.element)[0])
        return numpy_module(), dtype, f"u{dtype.itemsize}" if dtype.name == "bfloat16" else dtype.str

    def prepare_result(self) -> None:
        _ = self._result_facts

    def value_of(self, fields: Iterator[Any], arguments: Owners, results: Owners) -> Any:
        return self._array(fields, self._rank, arguments, results)

    def _array(self, descriptor: Iterator[int], rank: int, arguments: Owners, results: Owners) -> Any:
        numpy, dtype, spelling = self._result_facts
        allocated, aligned, offset, *extents = islice(descriptor, 3 + 2 * rank)
        shape, size, view = tuple(extents[:rank]), dtype.itemsize, _View()
        if allocated in (_NOTHING_TO_FREE, NOT_ALLOCATED):
            view.owner = arguments.get(aligned, self._code)
        elif self._is_kept:
            view.owner = self._code.loans.borrow(allocated, self._code)
        else:
            view.owner = results[allocated] = results.get(allocated) or Buffer(allocated, is_pythons=True)
        if 0 in shape:
            return numpy.empty(shape, dtype)
        view.__array_interface__ = {
            "version": 3,
            "shape": shape,
            "strides": tuple([stride * size for stride in extents[rank:]]),
            "typestr": spelling,
            # A global may be a constant, and writing to that would crash.
            "data": (aligned + offset * size, allocated == NOT_ALLOCATED),
        }
        array = numpy.asarray(view)
        return array if array.dtype is dtype else array.view(dtype)


class _UnrankedArray(_Array):
    """Its fields are the rank and the address of a descriptor."""

    format = _WORD * 2

    def fields_of(self, value: Any, arguments: Owners) -> Sequence[Any]:
        descriptor = super().fields_of(value, arguments)
        stored = (ctypes.c_int64 * len(descriptor))(*descriptor)
        arguments[ctypes.addressof(stored)] = stored
        return (len(descriptor) - 3) // 2, ctypes.addressof(stored)

    def value_of(self, fields: Iterator[Any], arguments: Owners, results: Owners) -> Any:
        rank, address = next(fields), next(fields)
        descriptor = (ctypes.c_int64 * (3 + 2 * rank)).from_address(address)[:]
        free(address)
        return self._array(iter(descriptor), rank, arguments, results)


class _View:
    """What an array keeps alive for its memory to last."""

    __slots__ = ("__array_interface__", "owner")
    __array_interface__: dict[str, object]
    owner: object
