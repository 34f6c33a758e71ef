"""NumPy's dtypes, and other libraries' arrays viewed as NumPy's through DLPack or the buffer protocol."""

from __future__ import annotations

import ctypes
from functools import lru_cache
from importlib import import_module
from typing import Any

from pyopt.ir.types import F32, F64, I1, ComplexType, FloatType, IntegerType, NumberType, Type

_COMPLEX_DTYPES: dict[Type, list[str]] = {F32: ["complex64"], F64: ["complex128"]}
_FLOAT_DTYPES = {"bf16": ["bfloat16"], "f16": ["float16"], "f32": ["float32"], "f64": ["float64"]}
_UNSIGNED, _BFLOAT = 1, 4
#: By the name of a DLPack capsule, where the code of the element type lies in what it points to.
_TYPE_CODE_OFFSETS = {b"dltensor": 20, b"dltensor_versioned": 52}
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def numpy_module() -> Any:
    try:
        import numpy
    except ImportError:
        raise ImportError("passing arrays needs NumPy: pip install numpy") from None
    return numpy


def dtype_names(element: Type) -> list[str]:
    """The dtypes that an array of `element` may have; a result has the first."""
    if isinstance(element, ComplexType):
        return _COMPLEX_DTYPES.get(element.element, [])
    if isinstance(element, FloatType):
        return _FLOAT_DTYPES.get(element.name, [])
    if not isinstance(element, NumberType) or element.bits not in (8, 16, 32, 64):
        return ["bool"] if element is I1 else []
    signedness = element.signedness if isinstance(element, IntegerType) else ""
    return [f"{prefix}int{element.bits}" for prefix in {"": ("", "u"), "s": ("",), "u": ("u",)}[signedness]]


def dtype_named(name: str) -> Any:
    try:
        scalar = import_module("ml_dtypes").bfloat16 if name == "bfloat16" else name
    except ImportError:
        raise ImportError("NumPy has no bfloat16 of its own for this result: pip install ml_dtypes") from None
    return numpy_module().dtype(scalar)


@lru_cache(64)
def _name_of(dtype: Any) -> str:
    name: str = dtype.name
    return name


def as_numpy(value: Any) -> tuple[Any, str]:
    """An array in the same memory, and the name of its elements' type. A bfloat16 may be held as its bits."""
    numpy = numpy_module()
    if isinstance(value, numpy.ndarray):
        return value, _name_of(value.dtype)
    if hasattr(value, "__dlpack__"):
        exporter = _Exporter(value)
        try:
            array = numpy.from_dlpack(exporter)
        except (BufferError, RuntimeError) as problem:
            raise ValueError(f"the processor cannot share its memory: {problem}") from None
        return array, "bfloat16" if exporter.is_bfloat else _name_of(array.dtype)
    try:
        array = numpy.asarray(memoryview(value))
    except TypeError:
        expected = "a NumPy array, or another with DLPack or the buffer protocol"
        raise TypeError(f"expected {expected}, got {type(value).__name__}") from None
    return array, _name_of(array.dtype)


class _Exporter:
    """Stands between an array and NumPy, which refuses bfloat16, and calls such elements unsigned integers."""

    def __init__(self, array: Any) -> None:
        self._array = array
        self.is_bfloat = False

    def __dlpack_device__(self) -> Any:
        return self._array.__dlpack_device__()

    def __dlpack__(self, **options: object) -> Any:
        capsule = self._array.__dlpack__(**options)
        name = _capsule_name(capsule)
        if name in _TYPE_CODE_OFFSETS:
            code = ctypes.c_uint8.from_address(_capsule_pointer(capsule, name) + _TYPE_CODE_OFFSETS[name])
            if code.value == _BFLOAT:
                code.value, self.is_bfloat = _UNSIGNED, True
        return capsule
