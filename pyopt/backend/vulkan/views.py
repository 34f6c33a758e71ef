"""Where the memrefs of one call lie, in the host's memory and in the device's buffers."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from pyopt.backend.vulkan.device import device_error

#: Each element's place in a buffer is a multiple of its width.
_WIDEST = 8


class View(NamedTuple):
    #: Of the element whose indices are all 0.
    address: int
    #: Of an element, in bytes.
    width: int
    sizes: tuple[int, ...]
    #: In elements; 0 for a dimension that has only one.
    strides: tuple[int, ...]

    @property
    def is_empty(self) -> bool:
        return 0 in self.sizes

    @property
    def span(self) -> range:
        """The addresses from its lowest element to its highest."""
        reaches = [(size - 1) * stride * self.width for size, stride in zip(self.sizes, self.strides, strict=True)]
        lowest = self.address + sum(min(reach, 0) for reach in reaches)
        return range(lowest, lowest + sum(map(abs, reaches)) + self.width)

    def may_overlap(self, other: View) -> bool:
        return self.span.start < other.span.stop and other.span.start < self.span.stop

    @property
    def inner_to_outer(self) -> list[int]:
        """The dimensions that have several elements."""
        return sorted((dim for dim, size in enumerate(self.sizes) if size > 1), key=lambda dim: abs(self.strides[dim]))

    @property
    def may_revisit(self) -> bool:
        """Whether different indices may name one element."""
        reach = 0
        for dim in self.inner_to_outer:
            if abs(self.strides[dim]) <= reach:
                return True
            reach += abs(self.strides[dim]) * (self.sizes[dim] - 1)
        return False

    def moved(self, distance: int) -> View:
        return self._replace(address=self.address + distance)

    def without_gaps(self) -> View:
        """The same elements in the same order, from address 0."""
        strides, step = [0] * len(self.sizes), 1
        for dim in self.inner_to_outer:
            strides[dim] = step if self.strides[dim] > 0 else -step
            step *= self.sizes[dim]
        packed = self._replace(strides=tuple(strides))
        return packed.moved(-packed.span.start)


class Group:
    """Views that share a buffer on the device, where they overlap just as on the host."""

    def __init__(self, views: list[View]) -> None:
        self._span = range(min(view.span.start for view in views), max(view.span.stop for view in views))
        self._is_packed = len(views) == 1 and not views[0].may_revisit
        if not self._is_packed and any(view.address % view.width for view in views):
            raise device_error("the elements of memrefs that overlap must be aligned")
        self._start = self._span.start - self._span.start % _WIDEST
        #: Each view as it lies in the buffer, whose first byte has address 0.
        self.placed = {view: view.without_gaps() if self._is_packed else view.moved(-self._start) for view in views}
        self.size = max(view.span.stop for view in self.placed.values())

    def copy_to(self, address: int) -> None:
        if self._is_packed:
            ((view, placed),) = self.placed.items()
            _copy_elements(view, placed.moved(address))
        else:
            ctypes.memmove(address + self._span.start - self._start, self._span.start, len(self._span))

    def copy_back(self, address: int, view: View) -> None:
        """What lies between its elements stays untouched: another thread may be writing there."""
        _copy_elements(self.placed[view].moved(address), view)


def overlapping_groups(views: Iterable[View]) -> list[Group]:
    groups: list[list[View]] = []
    for view in sorted(set(views), key=lambda view: view.span.start):
        if not (groups and any(map(view.may_overlap, groups[-1]))):
            groups.append([])
        groups[-1].append(view)
    return [Group(group) for group in groups]


class _Axis(NamedTuple):
    size: int
    source_step: int
    destination_step: int


def _axes(source: View, destination: View) -> list[_Axis]:
    """From the lowest address upwards, with dimensions that follow on each other as one."""
    axes = [_Axis(1, 1, 1)]
    for dim in source.inner_to_outer:
        axis = _Axis(source.sizes[dim], abs(source.strides[dim]), abs(destination.strides[dim]))
        size, source_step, destination_step = axes[-1]
        if (axis.source_step, axis.destination_step) == (size * source_step, size * destination_step):
            axes[-1] = _Axis(size * axis.size, source_step, destination_step)
        elif axis.source_step:
            axes.append(axis)
    return axes


def _elements(view: View) -> memoryview:
    data = memoryview((ctypes.c_ubyte * len(view.span)).from_address(view.span.start)).cast("B")
    return data.cast("Q") if view.width == 8 else data.cast("I")


def _copy_elements(source: View, destination: View) -> None:
    """Their strides have the same signs and the same order. Each slice takes the longest axis."""
    *others, longest = sorted(_axes(source, destination))
    read, written = _elements(source), _elements(destination)
    size, source_step, destination_step = longest
    for indices in product(*[range(axis.size) for axis in others]):
        start = sum(index * axis.source_step for index, axis in zip(indices, others, strict=True))
        to = sum(index * axis.destination_step for index, axis in zip(indices, others, strict=True))
        row = read[start : start + size * source_step : source_step]
        written[to : to + size * destination_step : destination_step] = row
