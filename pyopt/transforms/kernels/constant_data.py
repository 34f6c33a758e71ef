"""Rearranges the elements of constants as bytes, a whole run at a time, so that no weight becomes a Python number."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from pyopt.ir.attributes import Attribute
from pyopt.ir.elements import DenseElementsAttr, DenseResourceAttr, element_size, number_type

_WORD_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}


class Axis(NamedTuple):
    """One loop of a copy. The strides are in elements."""

    trips: int
    source_stride: int
    target_stride: int


def bytes_of(value: Attribute | None) -> bytes | None:
    """The data of a constant that stores each of its elements, if they are machine words."""
    if not isinstance(value, DenseElementsAttr | DenseResourceAttr) or not number_type(value.type.element):
        return None
    data = value.data if isinstance(value, DenseElementsAttr) else value.resource.data
    size = element_size(value.type.element)
    return data if data and size in _WORD_CODES and len(data) == size * value.type.element_count else None


def row_major_strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]


class Rearrangement:
    """Builds `count` elements of `size` bytes from those of `data`. What nothing is copied to is zero."""

    def __init__(self, data: bytes, size: int, count: int) -> None:
        self._source = array(_WORD_CODES[size], data)
        self._target = array(_WORD_CODES[size], bytes(size)) * count

    def copy(self, axes: Sequence[Axis], source_start: int = 0, target_start: int = 0) -> None:
        *outer, (count, source_step, target_step) = sorted([Axis(1, 1, 1), *axes])
        for point in product(*[range(axis.trips) for axis in outer]) if count else ():
            source, target = source_start, target_start
            for index, axis in zip(point, outer, strict=True):
                source += index * axis.source_stride
                target += index * axis.target_stride
            run = self._source[source : source + count * source_step : source_step]
            self._target[target : target + count * target_step : target_step] = run

    def result(self) -> bytes:
        return self._target.tobytes()
