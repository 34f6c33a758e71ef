"""Native code for the commonest calls from Python: with plain numbers, and contiguous NumPy arrays of the very dtype.

A shortcut takes a frame, the facts of its function and the tuple of arguments. It gives `NotImplemented` if one of them
needs a closer look. Otherwise it makes the call, and gives the result, or `...` if that has to be read from the frame.
"""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from pyopt.backend.calling import SLOT_SIZE, trampoline_name
from pyopt.backend.foreign_arrays import dtype_named, dtype_names, numpy_module
from pyopt.backend.hosting.support import ENTER, FIRST_SLOT, CallRecord
from pyopt.backend.llvm_ir.types import global_name
from pyopt.backend.ownership import Holdings
from pyopt.conversions.to_llvm.representations import NOT_ALLOCATED
from pyopt.ir.elements import element_size
from pyopt.ir.shaped import DYNAMIC, MemRefType, ShapedType, TensorType
from pyopt.ir.types import F32, F64, I32, I64, INDEX, Type

Shortcut = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.py_object)

# A result of up to this many elements is copied into an array of NumPy's own, which is sooner made than a view.
_MOST_COPIED = 2048
# The places in `facts`; a dtype for each argument and result follows.
_DECLINED, _UNFINISHED, _NONE, _FLOAT, _INT, _NDARRAY, _EMPTY, _DTYPES = range(8)
# NumPy's flags.
_CONTIGUOUS_AND_ALIGNED, _WRITEABLE = 0x101, 0x400

# An object's header ends in its class. The rest is from NumPy's C ABI: data, rank, shape, strides, base, dtype, flags.
_PRELUDE = f"""
%Array = type {{ [{object.__basicsize__ - 8} x i8], ptr, ptr, i32, ptr, ptr, ptr, ptr, i32 }}
declare ptr @PyTuple_GetItem(ptr, i64)
declare ptr @PySequence_GetItem(ptr, i64)
declare ptr @PyObject_CallFunction(ptr, ptr, ...)
declare double @PyFloat_AsDouble(ptr)
declare i64 @PyLong_AsLongLongAndOverflow(ptr, ptr)
declare ptr @PyEval_SaveThread()
declare void @PyEval_RestoreThread(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @free(ptr)
"""
_CLASS, _DATA, _RANK, _SHAPE, _DTYPE, _FLAGS = 1, 2, 3, 4, 7, 8


class Signature(NamedTuple):
    inputs: Sequence[Type]
    results: Sequence[Type]
    holdings: Holdings


def shortcut_name(function: str) -> str:
    return f"pyopt.shortcut.{function}"


def _is_plain_array(type: Type) -> bool:
    is_contiguous = isinstance(type, TensorType) or (isinstance(type, MemRefType) and type.layout is None)
    return is_contiguous and dtype_names(type.scalar) != ["bfloat16"]


def has_shortcut(signature: Signature) -> bool:
    arrays = [type for type in signature.inputs if type not in (F32, F64, I32, I64, INDEX)]
    return bool(arrays) and all(map(_is_plain_array, arrays)) and not signature.holdings.kept_arguments


def facts_of(signature: Signature) -> tuple[object, ...]:
    numpy, types = numpy_module(), (*signature.inputs, *signature.results)
    dtypes = [dtype_named(dtype_names(type.scalar)[0]) if _is_plain_array(type) else None for type in types]
    return NotImplemented, ..., None, float, int, numpy.ndarray, numpy.empty, *dtypes


def shortcuts_for(signatures: Mapping[str, Signature]) -> str:
    """LLVM IR to append to `support.CALLS`."""
    return _PRELUDE + "".join(_Writer(name, each).text() for name, each in signatures.items()) if signatures else ""


class _Writer:
    def __init__(self, name: str, signature: Signature) -> None:
        self.name, self.signature = name, signature
        self.lines: list[str] = []
        self.numbers, self.offsets = count(), count(FIRST_SLOT, SLOT_SIZE)

    def text(self) -> str:
        inputs, results, holdings = self.signature
        overflow, trampoline = self.emit("alloca i32"), global_name(trampoline_name(self.name))
        for position, type in enumerate(inputs):
            value = self.emit(f"call ptr @PyTuple_GetItem(ptr %arguments, i64 {position})")
            if isinstance(type, ShapedType):
                self.pass_array(value, type, _DTYPES + position)
            else:
                self.pass_number(value, type, overflow)
        self.lines.append(f"store ptr {trampoline}, ptr {self.in_frame(CallRecord.function.offset)}")
        thread, status = self.emit("call ptr @PyEval_SaveThread()"), self.emit(f"call i32 @{ENTER}(ptr %frame)")
        self.lines.append(f"call void @PyEval_RestoreThread(ptr {thread})")
        self.require(f"icmp eq i32 {status}, 0", _UNFINISHED)
        only = results[0] if len(results) == 1 and not holdings.kept_results else None
        if isinstance(only, TensorType) and _is_plain_array(only):
            self.return_copy(only, _DTYPES + len(inputs))
        else:
            self.lines.append(f"br label %give{_UNFINISHED if results else _NONE}")
        for fact in (_DECLINED, _UNFINISHED, _NONE):
            self.lines.append(f"give{fact}:")
            self.lines.append(f"ret ptr {self.emit(f'call ptr @PySequence_GetItem(ptr %facts, i64 {fact})')}")
        head = f"define ptr {global_name(shortcut_name(self.name))}(ptr %frame, ptr %facts, ptr %arguments) {{"
        shape_format = f"({'n' * only.rank})O" if isinstance(only, TensorType) else ""
        constant = f'{self.format_name} = private constant [{len(shape_format) + 1} x i8] c"{shape_format}\\00"'
        return "\n".join([constant, f"declare void {trampoline}(ptr)", head, *self.lines, "}\n"])

    @property
    def format_name(self) -> str:
        return global_name(f"pyopt.format.{self.name}")

    def emit(self, instruction: str) -> str:
        self.lines.append(f"{(name := f'%v{next(self.numbers)}')} = {instruction}")
        return name

    def require(self, comparison: str, otherwise: int = _DECLINED) -> None:
        holds, label = self.emit(comparison), f"b{next(self.numbers)}"
        self.lines += [f"br i1 {holds}, label %{label}, label %give{otherwise}", f"{label}:"]

    def fact(self, position: int) -> str:
        return self.emit(f"call ptr @PyTuple_GetItem(ptr %facts, i64 {position})")

    def field(self, array: str, number: int, type: str = "ptr") -> str:
        return self.emit(f"load {type}, ptr {self.emit(f'getelementptr %Array, ptr {array}, i32 0, i32 {number}')}")

    def in_frame(self, offset: int) -> str:
        return self.emit(f"getelementptr i8, ptr %frame, i64 {offset}")

    def put(self, *typed_values: str) -> None:
        for each in typed_values:
            self.lines.append(f"store {each}, ptr {self.in_frame(next(self.offsets))}")

    def take(self, type: str) -> str:
        return self.emit(f"load {type}, ptr {self.in_frame(next(self.offsets))}")

    def suffix_products(self, sizes: Sequence[str]) -> list[str]:
        """The number of elements, then the strides."""
        products = ["1"]
        for size in reversed(sizes):
            products.insert(0, self.emit(f"mul i64 {products[0]}, {size}"))
        return products

    def pass_number(self, value: str, type: Type, overflow: str) -> None:
        self.require(f"icmp eq ptr {self.field(value, _CLASS)}, {self.fact(_FLOAT if type in (F32, F64) else _INT)}")
        if type in (F32, F64):
            wide = self.emit(f"call double @PyFloat_AsDouble(ptr {value})")
            self.put(f"double {wide}" if type is F64 else f"float {self.emit(f'fptrunc double {wide} to float')}")
            return
        number = self.emit(f"call i64 @PyLong_AsLongLongAndOverflow(ptr {value}, ptr {overflow})")
        self.require(f"icmp eq i32 {self.emit(f'load i32, ptr {overflow}')}, 0")
        if type is I32:
            self.require(f"icmp ult i64 {self.emit(f'add i64 {number}, {1 << 31}')}, {1 << 32}")
        self.put(f"i64 {number}")

    def pass_array(self, array: str, type: ShapedType, dtype: int) -> None:
        flags = _CONTIGUOUS_AND_ALIGNED | _WRITEABLE * isinstance(type, MemRefType)
        self.require(f"icmp eq ptr {self.field(array, _CLASS)}, {self.fact(_NDARRAY)}")
        self.require(f"icmp eq ptr {self.field(array, _DTYPE)}, {self.fact(dtype)}")
        self.require(f"icmp eq i32 {self.field(array, _RANK, 'i32')}, {type.rank}")
        present = self.emit(f"and i32 {self.field(array, _FLAGS, 'i32')}, {flags}")
        self.require(f"icmp eq i32 {present}, {flags}")
        shape = self.field(array, _SHAPE)
        places = [self.emit(f"getelementptr i64, ptr {shape}, i64 {dim}") for dim in range(type.rank)]
        sizes = [self.emit(f"load i64, ptr {place}") for place in places]
        for size, wanted in zip(sizes, type.shape, strict=True):
            if wanted != DYNAMIC:
                self.require(f"icmp eq i64 {size}, {wanted}")
        extents = "0", *sizes, *self.suffix_products(sizes)[1:]
        self.put("ptr null", f"ptr {self.field(array, _DATA)}", *[f"i64 {each}" for each in extents])

    def return_copy(self, type: TensorType, dtype: int) -> None:
        allocated, aligned, offset = self.take("ptr"), self.take("ptr"), self.take("i64")
        sizes, strides = ([self.take("i64") for _ in type.shape] for _ in range(2))
        elements, *contiguous = self.suffix_products(sizes)
        for absent in ("null", f"inttoptr (i64 {NOT_ALLOCATED} to ptr)"):
            self.require(f"icmp ne ptr {allocated}, {absent}", _UNFINISHED)
        for actual, wanted in zip((offset, *strides), ("0", *contiguous), strict=True):
            self.require(f"icmp eq i64 {actual}, {wanted}", _UNFINISHED)
        self.require(f"icmp ule i64 {elements}, {_MOST_COPIED}", _UNFINISHED)
        operands = f"ptr {self.fact(_EMPTY)}", f"ptr {self.format_name}", *[f"i64 {size}" for size in sizes]
        array = self.emit(
            f"call ptr (ptr, ptr, ...) @PyObject_CallFunction({', '.join(operands)}, ptr {self.fact(dtype)})"
        )
        # If that has raised, ctypes passes the exception on.
        self.require(f"icmp ne ptr {array}, null", _UNFINISHED)
        size = self.emit(f"mul i64 {elements}, {element_size(type.element)}")
        self.lines.append(
            f"call void @llvm.memcpy.p0.p0.i64(ptr {self.field(array, _DATA)}, ptr {aligned}, i64 {size}, i1 0)"
        )
        self.lines += [f"call void @free(ptr {allocated})", f"ret ptr {array}"]
