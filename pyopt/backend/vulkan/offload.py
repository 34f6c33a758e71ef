"""Lets the host's code call kernels: each kernel's body becomes a call back into Python, which dispatches it."""

from __future__ import annotations

import ctypes
import math
import struct
from collections.abc import Sequence
from functools import cache
from typing import Any

from pyopt.backend.spirv_binary import serialize
from pyopt.backend.vulkan.device import Device, Kernel
from pyopt.conversions.to_llvm.wrappers import C_PREFIX, request_c_wrappers
from pyopt.conversions.to_spirv.linalg import WORKGROUP_COUNT, convert_linalg_to_spirv
from pyopt.conversions.to_spirv.matching import structured_ops
from pyopt.dialects import arith, func, linalg, spirv
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import BlockArgument, Op, Region
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import F32, F64, I32, I64, INDEX, Type
from pyopt.rewrite.builder import Builder

# How each scalar comes from the host, and its `struct` format in a kernel, where an index has 32 bits.
_SCALARS: dict[Type, tuple[Any, str]] = {
    I32: (ctypes.c_int32, "i"),
    I64: (ctypes.c_int64, "q"),
    INDEX: (ctypes.c_int64, "i"),
    F32: (ctypes.c_float, "f"),
    F64: (ctypes.c_double, "d"),
}

_device = cache(Device)


class Offload:
    """Changes `module` so that its kernels run on the device. Without marked kernels, all that can be are."""

    def __init__(self, module: Op) -> None:
        functions = module.find_all(func.Func)
        kernels = [function for function in functions if spirv.ENTRY_POINT_ABI in function.attributes]
        kernels = kernels or [function for function in functions if _can_be_kernel(function)]
        if not kernels:
            error = module.plain_error("there is no kernel to run on Vulkan")
            raise error.hint("mark a function of Linalg ops on memrefs with spirv.entry_point_abi")
        #: The address of each function that the host's code needs.
        self.imports: dict[str, int] = {}
        self._callbacks: list[object] = []
        self._failures: list[Exception] = []
        before = [(kernel, kernel.visibility, _written_arguments(kernel)) for kernel in kernels]
        convert_linalg_to_spirv(module, kernels=[kernel.sym_name for kernel in kernels])
        for function, visibility, written in before:
            self._connect(function, written)
            function.set_visibility(visibility)

    def raise_failure(self) -> None:
        """An exception cannot pass through native code, so it waits until that has returned."""
        if self._failures:
            first, self._failures = self._failures[0], []
            raise first

    def _connect(self, function: func.Func, written: list[int]) -> None:
        module, count = function.previous, function.attributes[WORKGROUP_COUNT]
        assert isinstance(module, spirv.Module) and isinstance(count, IntegerAttr)
        types, binary, device = function.argument_types, serialize(module), _device()
        assert module.requires
        if missing := next(filter(device.lacks, module.requires.capabilities), None):
            raise function.plain_error(f"the Vulkan device lacks the capability {missing}, which this kernel needs")
        module.erase()
        size_count = sum(type.dynamic_count for type in types if isinstance(type, MemRefType))
        kernel = Kernel(device, binary, function.sym_name, len(types) + size_count)

        def dispatch(*arguments: Any) -> None:
            try:
                kernel.run(_buffers(arguments, types), written, count.value)
            except (CompileError, struct.error) as failure:
                self._failures.append(failure)

        signature = [_SCALARS[type][0] if type in _SCALARS else ctypes.POINTER(ctypes.c_int64) for type in types]
        self._callbacks.append(callback := ctypes.CFUNCTYPE(None, *signature)(dispatch))
        name, b = f"pyopt.dispatch.{function.sym_name}", Builder.preceding(function)
        self.imports[C_PREFIX + name] = ctypes.cast(callback, ctypes.c_void_p).value or 0
        request_c_wrappers(b.insert(func.Func(name, function.function_type, Region(), "private")))
        b.insert(func.Call(name, b.add_block(function.body, types).arguments, []))
        b.insert(func.Return())


def _can_be_kernel(function: func.Func) -> bool:
    try:
        return bool(structured_ops(function))
    except CompileError:
        return False


def _written_arguments(function: func.Func) -> list[int]:
    outputs = [value for op in function.find_all(linalg.StructuredOp) for value in op.destinations]
    return [value.index for value in outputs if isinstance(value, BlockArgument)]


def _buffers(arguments: Sequence[Any], types: Sequence[Type]) -> list[memoryview]:
    """The memory of each memref, a copy of each scalar, and then of each dynamic size."""
    buffers, sizes = [], []
    for argument, type in zip(arguments, types, strict=True):
        if not isinstance(type, MemRefType):
            buffers.append(memoryview(struct.pack(_SCALARS[type][1], argument)))
            continue
        _, data, _, *shape = argument[: 3 + type.rank]
        byte_count = math.prod(shape) * arith.element_bits(type) // 8
        elements = (ctypes.c_ubyte * byte_count).from_address(data)
        buffers.append(memoryview(elements).cast("B") if byte_count else memoryview(bytearray()))
        sizes += [size for size, declared in zip(shape, type.shape, strict=True) if declared == DYNAMIC]
    return buffers + [memoryview(struct.pack("i", size)) for size in sizes]
