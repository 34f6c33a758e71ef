"""Passes Python numbers and NumPy arrays to compiled code, and takes its results back."""

from __future__ import annotations

import ctypes
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

from pyopt.backend.calling import SLOT_SIZE
from pyopt.backend.hosting.support import Buffer, free
from pyopt.backend.jit import LoadedModule
from pyopt.conversions.to_llvm.representations import NOT_ALLOCATED
from pyopt.dialects import llvm
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.attributes import to_signed, to_unsigned, wrap
from pyopt.ir.shaped import DYNAMIC, MemRefType, ShapedType, UnrankedType, VectorType, compatible_sizes
from pyopt.ir.types import F32, F64, I1, ComplexType, FloatType, IntegerType, NumberType, Type

#: The allocated pointer of an argument. NumPy owns its memory, so a `memref.dealloc` of it has to do nothing.
_NOTHING_TO_FREE = 0
_COMPLEX_DTYPES: dict[Type, list[str]] = {F32: ["complex64"], F64: ["complex128"]}


def _numpy() -> Any:
    try:
        import numpy
    except ImportError:
        raise ImportError("passing arrays needs NumPy: pip install numpy") from None
    return numpy


def _dtype_names(element: Type) -> list[str]:
    """The dtypes that an array of `element` may have; a result has the first."""
    if isinstance(element, ComplexType):
        return _COMPLEX_DTYPES.get(element.element, [])
    if isinstance(element, FloatType):
        return [f"float{element.bits}"] if element.name in ("f16", "f32", "f64") else []
    if not isinstance(element, NumberType) or element.bits not in (8, 16, 32, 64):
        return ["bool"] if element is I1 else []
    signedness = element.signedness if isinstance(element, IntegerType) else ""
    return [f"{prefix}int{element.bits}" for prefix in {"": ("", "u"), "s": ("",), "u": ("u",)}[signedness]]


def is_supported(type: Type) -> bool:
    if isinstance(type, ShapedType | UnrankedType):
        return not isinstance(type, VectorType) and bool(_dtype_names(type.element))
    return type is llvm.PTR or (isinstance(type, NumberType) and type.bits <= 8 * SLOT_SIZE)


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


class Call:
    """One call: it keeps alive what the arguments point to, and knows which array owns which memory."""

    def __init__(self, code: LoadedModule) -> None:
        self._code = code
        self._temporaries: list[object] = []
        #: The arguments by their aligned pointers, and the results by their allocated ones.
        self._arguments: dict[int, object] = {}
        self._results: dict[int, Buffer] = {}

    def words_of(self, value: Any, type: Type, *, is_kept: bool) -> list[int]:
        """The scalars in which the lowered function takes this argument, which the module may go on using."""
        if isinstance(type, NumberType):
            return [_as_bits(value, type)]
        if type is llvm.PTR:
            return [value.ctypes.data if hasattr(value, "__array_interface__") else operator.index(value)]
        assert isinstance(type, ShapedType | UnrankedType)
        numpy = _numpy()
        if not isinstance(value, numpy.ndarray):
            raise TypeError(f"expected a NumPy array, got {value.__class__.__name__}")
        if value.dtype.name not in _dtype_names(type.element) or not value.dtype.isnative:
            raise TypeError(f"expected dtype {_dtype_names(type.element)[0]}, got {value.dtype}")
        if isinstance(type, ShapedType) and not compatible_sizes(value.shape, type.shape):
            raise ValueError(f"the array's shape is {value.shape}")
        if is_tensor(type):
            value = numpy.require(value, requirements="CA")
        elif not value.flags.writeable:
            raise ValueError("the array is read-only, and the function may write to a memref")
        offset = type.strided.offset if isinstance(type, MemRefType) and type.strided else 0
        offset = 0 if offset == DYNAMIC else offset
        base = value.ctypes.data - offset * value.itemsize
        descriptor = [_NOTHING_TO_FREE, base, offset, *value.shape, *_element_strides(value, type)]
        self._arguments[base] = value
        self._temporaries.append(value)
        if is_kept:
            self._code.loans.keep(value)
        if isinstance(type, ShapedType):
            return descriptor
        self._temporaries.append(stored := (ctypes.c_int64 * len(descriptor))(*descriptor))
        return [value.ndim, ctypes.addressof(stored)]

    def value_of(self, words: Iterator[int], type: Type, *, is_kept: bool) -> Any:
        """A result, from its scalars. The module may still hold its buffer."""
        if isinstance(type, NumberType):
            bits = to_unsigned(next(words), type.bits)
            if isinstance(type, FloatType):
                return type.format.to_float(bits)
            return bool(bits) if type is I1 else wrap(bits, type)
        if type is llvm.PTR:
            return next(words)
        if isinstance(type, ShapedType):
            descriptor = [to_signed(next(words), 64) for _ in range(3 + 2 * type.rank)]
        else:
            rank, address = next(words), next(words)
            descriptor = (ctypes.c_int64 * (3 + 2 * rank)).from_address(address)[:]
            free(address)
        return self._array(descriptor, type.scalar, is_kept)

    def _owner(self, allocated: int, aligned: int, is_kept: bool) -> object:
        """What an array has to keep alive for its memory to last."""
        if allocated in (_NOTHING_TO_FREE, NOT_ALLOCATED):
            return self._arguments.get(aligned, self._code)
        if is_kept:
            return self._code.loans.borrow(allocated, self._code)
        if allocated not in self._results:
            self._results[allocated] = Buffer(allocated)
            self._results[allocated].adopt()
        return self._results[allocated]

    def _array(self, descriptor: Sequence[int], element: Type, is_kept: bool) -> Any:
        numpy = _numpy()
        allocated, aligned, offset, *extents = descriptor
        dtype, rank = numpy.dtype(_dtype_names(element)[0]), len(extents) // 2
        owner = self._owner(allocated, aligned, is_kept)
        if 0 in extents[:rank]:
            return numpy.empty(extents[:rank], dtype)
        interface = {
            "version": 3,
            "shape": tuple(extents[:rank]),
            "strides": tuple(stride * dtype.itemsize for stride in extents[rank:]),
            "typestr": dtype.str,
            # A global may be a constant, and writing to that would crash.
            "data": (aligned + offset * dtype.itemsize, allocated == NOT_ALLOCATED),
        }
        return numpy.asarray(_View(interface, owner))


class _View:
    def __init__(self, interface: dict[str, object], owner: object) -> None:
        self.__array_interface__ = interface
        self.owner = owner
