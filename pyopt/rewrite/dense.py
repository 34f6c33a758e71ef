"""Reads single elements of dense constants, for the folds of ops that index them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.attributes import ArrayAttr, Attribute
from pyopt.ir.elements import DenseElementsAttr, element_size, number_attr, unpack


def row_major_position(indices: Sequence[int | None], shape: Sequence[int]) -> int | None:
    """None unless each index is known and within `shape`."""
    position = 0
    for index, size in zip(indices, shape, strict=True):
        if index is None or not 0 <= index < size:
            return None
        position = position * size + index
    return position


def element_at(constant: DenseElementsAttr, position: int) -> Attribute:
    """A number or, for a complex element, an array of two."""
    size, type = element_size(constant.type.element), constant.number_type
    start = 0 if constant.is_splat else position * size
    numbers = [number_attr(number, type) for number in unpack(constant.data[start : start + size], type)]
    return numbers[0] if len(numbers) == 1 else ArrayAttr(tuple(numbers))
