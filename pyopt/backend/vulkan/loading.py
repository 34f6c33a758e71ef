"""Makes a kernel's `spirv.module` ready for a device, or says why the device cannot run it."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pyopt.backend.spirv.writer import serialize
from pyopt.backend.vulkan.device import SPIRV_MINOR, Device, Limits, current_device
from pyopt.backend.vulkan.jobs import Pipeline
from pyopt.dialects import spirv
from pyopt.dialects.spirv.requirements import least_requirements
from pyopt.dialects.spirv.types import member_count
from pyopt.ir.core import Op, Value
from pyopt.ir.symbols import SymbolTables, symbol_name
from pyopt.ir.types import Type
from pyopt.transforms.spirv.interface import addresses_reached, erase_unused_variables, make_entry_points

#: Vulkan names no limit, but a driver may crash on more, or take minutes to compile it.
_MOST_PRIVATE_BYTES = 1 << 15


class EntryPoint(NamedTuple):
    invocations: int
    bindings: list[int]
    #: The bindings that it may write to.
    written: set[int]


class Shader:
    def __init__(self, binary: bytes, entry_points: dict[str, EntryPoint]) -> None:
        self.binary, self.entry_points = binary, entry_points
        self._pipelines: dict[tuple[Device, str], Pipeline] = {}

    def pipeline(self, name: str) -> Pipeline:
        """It is compiled on first use, and again in a forked process."""
        device = current_device()
        if (device, name) not in self._pipelines:
            self._pipelines[device, name] = Pipeline(device, self.binary, name, self.entry_points[name].bindings)
        return self._pipelines[device, name]


def load(module: spirv.Module, names: Collection[str], kernel: Op) -> Shader:
    """Changes `module` to hold only these entry points. Errors are reported at `kernel`."""
    device = current_device()
    make_entry_points(module, spirv.EVERYTHING.replace(minor=SPIRV_MINOR))
    _keep_only(module, names)
    entry_points = {name: _describe(module, name, device.limits, kernel) for name in names}
    # Without these, a driver may assume that there are no NaNs, flush subnormal numbers, and round as it likes.
    for name in names:
        for mode, bits in device.float_controls:
            module.body.entry.insert(spirv.ExecutionMode(name, mode, (bits,)))
    needs = module.requires = least_requirements(module, spirv.EVERYTHING)
    if needs.minor > SPIRV_MINOR:
        raise kernel.plain_error(f"this kernel needs SPIR-V 1.{needs.minor}, but kernels run with 1.{SPIRV_MINOR}")
    for capability in needs.capabilities:
        if capability not in device.capabilities:
            raise kernel.plain_error(f"the Vulkan device lacks the capability {capability}, which this kernel needs")
    return Shader(serialize(module), entry_points)


def _keep_only(module: spirv.Module, names: Collection[str]) -> None:
    """The others might need what the device lacks."""
    others = {op.function for op in module.find_all(spirv.EntryPoint) if op.function not in names}
    for op in list(module.body.entry):
        if (op.function if isinstance(op, spirv.EntryPoint | spirv.ExecutionMode) else symbol_name(op)) in others:
            op.erase()
    erase_unused_variables(module)


def _describe(module: spirv.Module, name: str, limits: Limits, kernel: Op) -> EntryPoint:
    symbols = SymbolTables()
    function = symbols.lookup(module, name)
    sizes = [op.values for op in module.find_all(spirv.ExecutionMode) if (op.function, op.mode) == (name, "LocalSize")]
    if not (isinstance(function, spirv.Func) and sizes):
        raise kernel.plain_error(f"the kernel's module has no entry point '{name}' with a workgroup size")
    bindings, written, shared = set(), set(), {}
    for address in addresses_reached(function, symbols):
        variable = symbols.lookup(address, address.variable)
        assert isinstance(variable, spirv.GlobalVariable)
        if variable.type.storage == "Workgroup":
            shared[variable] = _byte_count(variable.type.pointee)
        elif variable.binding is not None:
            if variable.descriptor_set or variable.type.storage != "StorageBuffer":
                raise variable.plain_error("a kernel can take only storage buffers of descriptor set 0")
            bindings.add(variable.binding)
            written |= set() if _is_only_read(address.result) else {variable.binding}
    check_workgroup(kernel, sizes[0])
    shared_bytes = sum(shared.values())
    _require(kernel, shared_bytes, "bytes of workgroup memory", limits.workgroup_bytes, "maxComputeSharedMemorySize")
    _require(kernel, len(bindings), "buffers for one op", limits.buffers, "maxPerStageDescriptorStorageBuffers")
    private_bytes = sum(_byte_count(spirv.pointer_type(op.result).pointee) for op in function.find_all(spirv.Variable))
    if private_bytes > _MOST_PRIVATE_BYTES:
        excess = f"{private_bytes} bytes of private memory, but pyopt's limit on Vulkan is {_MOST_PRIVATE_BYTES}"
        raise kernel.plain_error(f"a thread of this kernel needs {excess}").hint("pass it a memref instead")
    return EntryPoint(math.prod(sizes[0]), sorted(bindings), written)


def check_workgroup(kernel: Op, size: Sequence[int]) -> None:
    limits = current_device().limits
    count, most = math.prod(size), limits.workgroup_invocations
    _require(kernel, count, "invocations in a workgroup", most, "maxComputeWorkGroupInvocations")
    for side, longest in zip(size, limits.workgroup_size, strict=False):
        _require(kernel, side, "invocations along a side of a workgroup", longest, "maxComputeWorkGroupSize")


def _require(kernel: Op, count: int, things: str, limit: int, name: str) -> None:
    if count > limit:
        excess = f"{count} {things}, but the Vulkan device's limit is {limit} ({name})"
        raise kernel.plain_error(f"this kernel needs {excess}")


def _is_only_read(pointer: Value) -> bool:
    return all(
        isinstance(user, spirv.Load) or (isinstance(user, spirv.AccessChain) and _is_only_read(user.result))
        for user in pointer.users
    )


def _byte_count(type: Type) -> int:
    if isinstance(type, spirv.ArrayType):
        return type.count * _byte_count(type.element)
    if isinstance(type, spirv.StructType):
        return sum(_byte_count(member) for member, _, _ in type.members)
    return (member_count(type) or 1) * max(spirv.bit_count(type.scalar) // 8, 4)
