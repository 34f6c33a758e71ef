"""Runs a converted function: copies its arguments to the device, dispatches it, and copies back what it wrote."""

from __future__ import annotations

import ctypes
import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import combinations

from pyopt.backend.vulkan.device import current_device, device_error
from pyopt.backend.vulkan.jobs import Buffer, Job
from pyopt.backend.vulkan.loading import load
from pyopt.backend.vulkan.schedule import TOTALS_BYTES, dispatches
from pyopt.backend.vulkan.views import Group, View, overlapping_groups
from pyopt.conversions.to_spirv.plan import FAULT, Fault, Step, Window
from pyopt.dialects import func, spirv
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import F32, F64, I32, I64, INDEX, Type

#: A memref, or a scalar's bits.
Argument = View | int

_SCALAR_FORMATS: dict[Type, str] = {I32: "i", F32: "i", I64: "q", F64: "q", INDEX: "i"}
FAULTS: dict[int, str] = {
    Fault.CUT_SHORT: "a loop in the kernel is too long for the Vulkan device, which ended it early",
    Fault.DIVISION_BY_ZERO: "division by zero",
    Fault.DIVISION_OVERFLOW: "dividing the least integer by -1 overflows",
}


class Kernel(ABC):
    def __init__(self, declaration: func.Func, module: spirv.Module, names: Sequence[str], binding_count: int) -> None:
        self._types = declaration.argument_types
        self._shader = load(module, names, declaration)
        self._entry_points = self._shader.entry_points
        for entry_point in self._entry_points.values():
            if beyond := [binding for binding in entry_point.bindings if binding not in range(binding_count)]:
                raise declaration.plain_error(f"the kernel takes binding {beyond[0]}, for which there is no argument")
        self._written = {binding for each in self._entry_points.values() for binding in each.written}

    @abstractmethod
    def run(self, arguments: Sequence[Argument]) -> None: ...

    @contextmanager
    def _on_device(self, views: dict[int, View], groups: dict[int, Group]) -> Iterator[Job]:
        """A job with each group at its bindings. If all goes well, the views that were written come back."""
        device = current_device()
        with device.in_use(), ExitStack() as cleanup:
            job = Job(device, cleanup)
            staged = {group: job.host_buffer(group.size) for group in dict.fromkeys(groups.values())}
            resident = {group: job.device_buffer(group.size) for group in staged}
            for group, buffer in staged.items():
                group.copy_to(buffer.address)
            job.copy({staged[group]: resident[group] for group in staged})
            # An empty memref is never accessed, but its binding needs a buffer.
            job.bound |= {binding: job.device_buffer(8) for binding in views if binding not in groups}
            job.bound |= {binding: resident[group] for binding, group in groups.items()}
            yield job
            written = {views[binding]: group for binding, group in groups.items() if binding in self._written}
            job.copy({resident[group]: staged[group] for group in written.values()})
            for view, group in written.items():
                group.copy_back(staged[group].address, view)

    def _scalar_bytes(self, position: int, bits: int) -> bytes:
        try:
            return struct.pack(_SCALAR_FORMATS[self._types[position]], bits)
        except struct.error:
            raise device_error(f"argument {position} is {bits}, but an index passed to a kernel has 32 bits") from None


class SteppedKernel(Kernel):
    """One that has the entry points of `plan`."""

    def __init__(self, declaration: func.Func, module: spirv.Module, steps: Sequence[Step]) -> None:
        names = [name for step in steps for name in step.entry_points]
        super().__init__(declaration, module, names, len(declaration.argument_types) + 2)
        self._steps = steps

    def run(self, arguments: Sequence[Argument]) -> None:
        views = {position: each for position, each in enumerate(arguments) if isinstance(each, View)}
        used = {position for step in self._steps for position in step.arguments if not views[position].is_empty}
        homes = {view: group for group in overlapping_groups(views[each] for each in used) for view in group.placed}
        groups = {position: homes[views[position]] for position in sorted(used)}
        with self._on_device(views, groups) as job:
            parameters = job.bound[len(arguments)] = _filled(job, self._parameters(arguments, groups))
            if any(step.totals for step in self._steps):
                job.bound[len(arguments) + 1] = job.device_buffer(TOTALS_BYTES)
            words = (ctypes.c_int32 * (FAULT + 1)).from_address(parameters.address)
            for step in self._steps:
                lanes = self._entry_points[step.each_output].invocations
                operands = [views[position] for position in step.arguments]
                for name, window, items in dispatches(step, operands, lanes * current_device().limits.grid[0]):
                    words[:FAULT] = list(window)
                    job.dispatch(self._shader.pipeline(name), -(-items // lanes))
                    if words[FAULT]:
                        raise device_error(FAULTS.get(words[FAULT], "the kernel reported a fault"))

    def _parameters(self, arguments: Sequence[Argument], groups: dict[int, Group]) -> bytes:
        parts = [packed_words([*Window(0, 0, 0, 0), 0])]
        for position, argument in enumerate(arguments):
            if isinstance(argument, int):
                parts.append(self._scalar_bytes(position, argument))
            elif position in groups:
                placed = groups[position].placed[argument]
                parts.append(packed_words([placed.address // placed.width, *placed.sizes, *placed.strides]))
            else:
                parts.append(packed_words([0, *argument.sizes, *[0] * len(argument.sizes)]))
        return b"".join(parts)


class WholeKernel(Kernel):
    """One that takes a single dispatch, by the plain calling convention."""

    def __init__(self, declaration: func.Func, module: spirv.Module, workgroups: int) -> None:
        self._name, self._workgroups = declaration.sym_name, workgroups
        if module.find_all(spirv.Loop):
            error = declaration.plain_error("this kernel has loops, which a device may end early, and no steps")
            raise error.hint("convert its Linalg function again, or run that")
        if not 0 < workgroups <= (limit := current_device().limits.grid[0]):
            counts = f"1 to {limit} workgroups, not {workgroups} (maxComputeWorkGroupCount)"
            raise declaration.plain_error(f"the Vulkan device can dispatch {counts}")
        memrefs = [type for type in declaration.argument_types if isinstance(type, MemRefType)]
        if any(type.layout for type in memrefs):
            raise declaration.plain_error("a kernel without steps can take only contiguous memrefs")
        binding_count = len(declaration.argument_types) + sum(type.dynamic_count for type in memrefs)
        super().__init__(declaration, module, [self._name], binding_count)

    def run(self, arguments: Sequence[Argument]) -> None:
        views = {position: each for position, each in enumerate(arguments) if isinstance(each, View)}
        used = [each for each in self._entry_points[self._name].bindings if each in views and not views[each].is_empty]
        for first, second in combinations(used, 2):
            if self._written & {first, second} and views[first].may_overlap(views[second]):
                error = device_error(f"arguments {first} and {second} overlap, and this kernel has no steps for that")
                raise error.hint("run its Linalg function instead")
        with self._on_device(views, {position: Group([views[position]]) for position in used}) as job:
            sizes: list[int] = []
            for position, (argument, type) in enumerate(zip(arguments, self._types, strict=True)):
                if isinstance(argument, int):
                    job.bound[position] = _filled(job, self._scalar_bytes(position, argument))
                elif isinstance(type, MemRefType):
                    sizes += [size for size, known in zip(argument.sizes, type.shape, strict=True) if known == DYNAMIC]
            job.bound |= {
                binding: _filled(job, packed_words([size])) for binding, size in enumerate(sizes, len(arguments))
            }
            job.dispatch(self._shader.pipeline(self._name), self._workgroups)


def packed_words(numbers: Sequence[int]) -> bytes:
    try:
        return struct.pack(f"{len(numbers)}i", *numbers)
    except struct.error:
        raise device_error(
            f"a memref is too large for a kernel: {max(numbers, key=abs)} does not fit 32 bits"
        ) from None


def _filled(job: Job, data: bytes) -> Buffer:
    buffer = job.host_buffer(len(data))
    ctypes.memmove(buffer.address, data, len(data))
    return buffer
