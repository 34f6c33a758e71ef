"""Where the memrefs of a launch lie on the device."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import NamedTuple

from pyopt.backend.vulkan.device import Device, current_device, device_error
from pyopt.backend.vulkan.jobs import Buffer, Job


class Span(NamedTuple):
    """Addresses of the host, from `start` up to but not including `end`."""

    start: int
    end: int


class Memory:
    """The buffers that outlast a launch: those of `gpu.alloc`, which the host reaches directly, and constants."""

    def __init__(self) -> None:
        self._allocated: dict[int, tuple[Buffer, ExitStack]] = {}
        self._constants: dict[tuple[Device, Span], Buffer] = {}
        self._cleanup = ExitStack()
        weakref.finalize(self, _release, self._cleanup, self._allocated).atexit = False

    def allocate(self, size: int) -> int:
        device = current_device()
        with device.in_use(), ExitStack() as cleanup:
            buffer = Job(device, cleanup).host_buffer(padded(size), near_device=True)
            self._allocated[buffer.address] = buffer, cleanup.pop_all()
        return buffer.address

    def free(self, address: int) -> None:
        with current_device().in_use():
            if address not in self._allocated:
                raise device_error("this buffer has been freed already")
            self._allocated.pop(address)[1].close()

    def holding(self, address: int) -> Buffer | None:
        """By a memref's base."""
        if address in self._allocated:
            return self._allocated[address][0]
        inside = (buffer for buffer, _ in self._allocated.values() if 0 <= address - buffer.address < buffer.size)
        return next(inside, None)

    def constant(self, job: Job, span: Span) -> Buffer:
        """It is uploaded on first use."""
        device = current_device()
        if (device, span) not in self._constants:
            staged = staged_copy(job, span)
            resident = Job(device, self._cleanup).device_buffer(staged.size)
            job.copy({staged: resident})
            self._constants[device, span] = resident
        return self._constants[device, span]


def _release(cleanup: ExitStack, allocated: Mapping[int, tuple[Buffer, ExitStack]]) -> None:
    for _, own in allocated.values():
        own.close()
    cleanup.close()


def padded(size: int) -> int:
    """A device checks bounds by whole words, and has no empty buffer."""
    return max(-(-size // 8) * 8, 8)


def staged_copy(job: Job, span: Span) -> Buffer:
    buffer = job.host_buffer(padded(span.end - span.start))
    ctypes.memmove(buffer.address, span.start, span.end - span.start)
    return buffer


def merged(spans: Iterable[Span]) -> dict[Span, Span]:
    """For each, the least span that holds it and all that overlap it."""
    groups: list[list[Span]] = []
    for span in sorted(set(spans)):
        if groups and span.start < max(each.end for each in groups[-1]):
            groups[-1].append(span)
        else:
            groups.append([span])
    return {span: Span(group[0].start, max(each.end for each in group)) for group in groups for span in group}
