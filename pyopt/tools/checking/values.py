"""The numbers that go into and come out of a call, and how two of them differ."""

from __future__ import annotations

import math
from typing import NamedTuple

from pyopt.ir.elements import byte_size, number_attr, unpack
from pyopt.ir.types import FloatType, NumberType

#: The widths whose numbers lie in memory as `pack` lays them out.
STORED_WIDTHS = (1, 8, 16, 32, 64)
_SHOWN_ELEMENTS = 8
#: Folding and reordering may round differently; by a float's width, how much of a value that may be.
_TOLERANCES = {16: 1e-2, 32: 1e-5, 64: 1e-12}


class Difference(NamedTuple):
    """What the old and the new form of a program did, in words."""

    old: str
    new: str


class Numbers(NamedTuple):
    """One number, or the elements of an array in row-major order."""

    element: NumberType
    #: None for one number.
    shape: tuple[int, ...] | None
    data: bytes

    def describe(self, start: int = 0) -> str:
        size = byte_size(self.element)
        rest = self.data[start * size :]
        shown = unpack(rest[: _SHOWN_ELEMENTS * size], self.element)
        texts = [str(number_attr(bits, self.element)).partition(" : ")[0] for bits in shown]
        if len(rest) > _SHOWN_ELEMENTS * size:
            texts.append("...")
        return texts[0] if self.shape is None else f"[{', '.join(texts)}]"

    def describe_shape(self) -> str:
        return "x".join([*map(str, self.shape or ()), str(self.element)])


def _is_same_number(first: int, second: int, type: NumberType) -> bool:
    if first == second or not isinstance(type, FloatType):
        return first == second
    old, new = type.format.to_float(first), type.format.to_float(second)
    if math.isnan(old) or math.isnan(new):
        return math.isnan(old) and math.isnan(new)
    # Equal values with different bits are the two zeros.
    return old != new and math.isclose(old, new, rel_tol=_TOLERANCES.get(type.bits, 0))


def difference_of(subject: str, old: Numbers, new: Numbers) -> Difference | None:
    if old == new:
        return None
    if (old.element, old.shape) != (new.element, new.shape):
        return Difference(f"{subject} is a {old.describe_shape()}", f"{subject} is a {new.describe_shape()}")
    pairs = zip(unpack(old.data, old.element), unpack(new.data, new.element), strict=True)
    for position, (first, second) in enumerate(pairs):
        if not _is_same_number(first, second, old.element):
            part = f"{subject}, from element {position} on," if position else subject
            return Difference(f"{part} is {old.describe(position)}", f"{part} is {new.describe(position)}")
    return None
