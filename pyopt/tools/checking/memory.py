"""The memory that a call can change: its arguments and the program's globals."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import llvm
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.elements import byte_size
from pyopt.ir.shaped import StridedLayout
from pyopt.ir.types import I64, NumberType
from pyopt.rewrite.builder import Builder
from pyopt.tools.checking.values import STORED_WIDTHS, Numbers

_MARGIN_BYTES, _ALIGNMENT = 4096, 64


def _rows(shape: Sequence[int], layout: StridedLayout) -> tuple[list[int], int]:
    """Where each run of adjacent elements starts, in row-major order, and the length of the runs."""
    dimensions, length = list(zip(shape, layout.strides, strict=True)), 1
    while dimensions and dimensions[-1][1] == length:
        length *= dimensions.pop()[0]
    starts = [layout.offset]
    for size, stride in dimensions:
        starts = [start + index * stride for start in starts for index in range(size)]
    return starts, length


def read_array(address: int, element: NumberType, shape: tuple[int, ...], layout: StridedLayout) -> Numbers:
    starts, length = _rows(shape, layout)
    size = byte_size(element)
    rows = [ctypes.string_at(address + start * size, length * size) for start in starts]
    return Numbers(element, shape, b"".join(rows))


class Buffer:
    """An argument in memory. What lies around and between its elements is `filler`, and must stay so."""

    def __init__(self, numbers: Numbers, layout: StridedLayout, filler: int) -> None:
        self._element, self._shape, self._layout = numbers.element, numbers.shape or (), layout
        starts, length = _rows(self._shape, layout)
        size = byte_size(self._element)
        self._row_bytes = length * size
        lowest, highest = min(starts, default=0) * size, max(starts, default=0) * size
        self._blank = bytes([filler]) * (highest + self._row_bytes - lowest + 2 * _MARGIN_BYTES)
        self._storage = ctypes.create_string_buffer(self._blank, len(self._blank))
        self.address = (ctypes.addressof(self._storage) + _MARGIN_BYTES - lowest) // _ALIGNMENT * _ALIGNMENT
        self._row_addresses = [self.address + start * size for start in starts]
        self._write(numbers.data)

    def _write(self, data: bytes) -> None:
        for number, address in enumerate(self._row_addresses):
            start = number * self._row_bytes
            ctypes.memmove(address, data[start : start + self._row_bytes], self._row_bytes)

    @property
    def descriptor(self) -> list[int]:
        return [self.address, self.address, self._layout.offset, *self._shape, *self._layout.strides]

    def read(self) -> Numbers:
        return read_array(self.address, self._element, self._shape, self._layout)

    def was_overrun(self) -> bool:
        """Whether anything but its elements was written. Afterwards they are lost."""
        self._write(self._blank[:1] * (self._row_bytes * len(self._row_addresses)))
        return self._storage.raw != self._blank


class Variable(NamedTuple):
    """A global of numbers, in a module of the LLVM dialect."""

    name: str
    element: NumberType
    shape: tuple[int, ...]
    is_public: bool
    is_constant: bool
    #: Gives its address.
    locator: llvm.Func

    def read(self, address: int) -> Numbers:
        data = ctypes.string_at(address, math.prod(self.shape) * byte_size(self.element))
        return Numbers(self.element, self.shape or None, data)


def expose_globals(module: Op) -> tuple[list[Variable], list[str]]:
    """Give a locator to each global that others see or that may change. Also names those that cannot be read."""
    variables, unreadable = [], []
    for op in module.find_all(llvm.Global):
        is_public = op.linkage not in ("private", "internal")
        is_defined = op.value is not None or not op.initializer.is_empty or not is_public
        if not is_defined or (op.constant and not is_public):
            continue
        element, shape = op.global_type, []
        while isinstance(element, llvm.ArrayType):
            shape.append(element.count)
            element = element.element
        if isinstance(element, NumberType) and element.bits in STORED_WIDTHS:
            variables.append(Variable(op.sym_name, element, tuple(shape), is_public, op.constant, _add_locator(op)))
        else:
            unreadable.append(op.sym_name)
    return variables, unreadable


def _add_locator(op: llvm.Global) -> llvm.Func:
    b, body = Builder.preceding(op), Block()
    locator = b.insert(llvm.Func(f"pyopt.locate.{op.sym_name}", llvm.FuncType(I64, ()), Region(body)))
    b.at_end(body)
    pointer = b.emit(llvm.AddressOf(op.sym_name, llvm.PointerType(op.address_space)))
    b.insert(llvm.Return(b.emit(llvm.PtrToInt(pointer, I64))))
    return locator
