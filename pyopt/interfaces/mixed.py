"""Lists of offsets, sizes or strides in which each entry is a number or a value.

An op stores such a list as its numbers, with `DYNAMIC` in the place of each value, and the values apart.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC

Mixed = int | Value


def mix(static: Iterable[int], dynamic: Iterable[Value]) -> list[Mixed]:
    values = iter(dynamic)
    return [next(values) if number == DYNAMIC else number for number in static]


def static_part(entries: Iterable[Mixed]) -> tuple[int, ...]:
    return tuple([entry if isinstance(entry, int) else DYNAMIC for entry in entries])


def dynamic_part(entries: Iterable[Mixed]) -> tuple[Value, ...]:
    return tuple([entry for entry in entries if not isinstance(entry, int)])


def known_integer(entry: Mixed) -> int | None:
    """The number, or the value of a constant."""
    return entry if isinstance(entry, int) else constant_integer(entry)


def with_constants(entries: Sequence[Mixed]) -> list[Mixed]:
    """`entries` with each constant value as its number."""
    return [entry if (number := known_integer(entry)) in (None, DYNAMIC) else number or 0 for entry in entries]
