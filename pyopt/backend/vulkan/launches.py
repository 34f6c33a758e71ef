"""Runs `gpu.launch_func` on the device, while the host's code waits."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import partial, reduce
from typing import Any, NamedTuple

from pyopt.analysis.aliases import Aliases
from pyopt.backend.vulkan.device import DeviceError, current_device, device_error
from pyopt.backend.vulkan.jobs import Buffer, Job
from pyopt.backend.vulkan.kernel import FAULTS, packed_words
from pyopt.backend.vulkan.loading import check_workgroup, load
from pyopt.backend.vulkan.memory import Memory, Span, merged, staged_copy
from pyopt.backend.vulkan.tensors import SHORT_INDEX
from pyopt.conversions.gpu_to_cpu.host import finish_request, lower_host_ops, replace_launch
from pyopt.conversions.to_spirv.dialects.types import byte_count
from pyopt.conversions.to_spirv.launched.buffers import stored_type
from pyopt.conversions.to_spirv.launched.module import (
    ENTRY,
    FIRST_ASSERTION,
    NEVER_ZERO,
    PRINT_ROOM,
    PRINTED,
    Shape,
    check_arguments,
    launchable,
)
from pyopt.conversions.to_spirv.plan import FAULT
from pyopt.dialects import arith, cf, gpu, memref, spirv
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import mix
from pyopt.ir import registry
from pyopt.ir.attributes import FloatAttr, to_signed
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.diagnostics import CompileError, Diagnostic
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.symbols import SymbolTables, symbol_name
from pyopt.ir.types import I1, I8, I32, I64, INDEX, FloatType, IntegerType, Type
from pyopt.ir.values import Value, types_of
from pyopt.rewrite.builder import Builder
from pyopt.support.hosting import working
from pyopt.support.text import to_bytes
from pyopt.transforms.gpu.standalone import kernel_of, outline_launches
from pyopt.transforms.scf.loop_builder import LoopBuilder

#: Emits a call of a function that Python provides.
Caller = Callable[[Builder, Sequence[Value]], None]
#: Takes the op that will call, the types of the arguments, and the function.
Declare = Callable[[Op, Sequence[Type], Callable[[Sequence[Any]], None]], Caller]
_SIZE_COUNT = 10


def _width(type: Type) -> int:
    return byte_count(stored_type(type.scalar, "StorageBuffer"))


class _Passed(NamedTuple):
    """A memref argument."""

    base: int
    width: int
    #: Its offset, sizes and strides.
    numbers: Sequence[int]
    span: Span

    @staticmethod
    def of(descriptor: Any, type: MemRefType) -> _Passed:
        _, base, offset, *extents = descriptor[: 3 + 2 * type.rank]
        sizes, width = extents[: type.rank], _width(type)
        reaches = [(size - 1) * stride for size, stride in zip(sizes, extents[type.rank :], strict=True)]
        first, last = (offset + sum(extreme(reach, 0) for reach in reaches) for extreme in (min, max))
        span = Span(base + first * width, base + (last + 1) * width) if all(sizes) else Span(base, base)
        return _Passed(base, width, [offset, *extents], span)


class _Variant:
    def __init__(self, kernel: FunctionLike, shape: Shape, index: IntegerType) -> None:
        # Before the sizes are cut to the 32 bits of SPIR-V.
        check_workgroup(kernel, shape.block)
        module, assertions, self.prints = launchable(kernel, shape, current_device().limits.subgroup_size, index)
        self.failures = [(op.message, op.loc) for op in assertions]
        self.shader = load(module, [ENTRY], kernel)


class LaunchedKernel:
    """It is compiled for each size of block that it is launched with."""

    def __init__(self, kernel: FunctionLike, memory: Memory) -> None:
        check_arguments(kernel)
        assert kernel.parent
        self._kernel = kernel.parent.clone().regions[0].entry
        self._source = next(
            op for op in self._kernel if symbol_name(op) == symbol_name(kernel) and isinstance(op, FunctionLike)
        )
        self._types, self._memory = kernel.argument_types, memory
        is_narrow = SHORT_INDEX in kernel.parent.attributes or "Int64" not in current_device().capabilities
        self._index = I32 if is_narrow else I64
        #: The arguments that it takes apart, and may so reach beyond.
        self._reinterpreted = {
            argument.index
            for argument in kernel.function_body.arguments
            if any(isinstance(user, memref.ReinterpretCast) for user in argument.users)
        }
        self._variants: dict[Shape, _Variant] = {}

    def variant(self, shape: Shape) -> _Variant:
        if shape not in self._variants:
            with working():
                self._variants[shape] = _Variant(self._source, shape, self._index)
        return self._variants[shape]

    def run(self, constants: Collection[int], passed: Sequence[Any]) -> None:
        """`passed` has the sizes that `replace_launch` gives, and then the arguments, of which some are `constants`."""
        grid, block, arguments = passed[:3], tuple(passed[3:6]), passed[_SIZE_COUNT:]
        if min(*grid, *block) <= 0:
            return
        try:
            variant, device = self.variant(Shape(block, passed[_SIZE_COUNT - 1])), current_device()
        except CompileError as error:
            raise DeviceError(*error.diagnostics) from None
        for count, limit in zip(grid, device.limits.grid, strict=True):
            if count > limit:
                excess = f"the Vulkan device's limit is {limit} (maxComputeWorkGroupCount)"
                raise device_error(f"this launch needs {count} blocks along an axis, but {excess}")
        types = {position: type for position, type in enumerate(self._types) if isinstance(type, MemRefType)}
        memrefs = {position: _Passed.of(arguments[position], type) for position, type in types.items()}
        with device.in_use(), ExitStack() as cleanup:
            job = Job(device, cleanup)
            starts, staged = self._bind(job, memrefs, constants)
            words = self._parameters(arguments, memrefs, starts)
            parameters = job.bound[0] = job.host_buffer(len(words) + 4 * PRINT_ROOM * bool(variant.prints))
            ctypes.memmove(parameters.address, words, len(words))
            job.dispatch(variant.shader.pipeline(ENTRY), *grid)
            _report(variant, parameters, len(words))
            for binding, (position, each) in enumerate(memrefs.items(), 1):
                if position in staged and binding in variant.shader.entry_points[ENTRY].written:
                    start, end = each.span
                    ctypes.memmove(start, job.bound[binding].address + start - starts[position], end - start)

    def _bind(
        self, job: Job, memrefs: Mapping[int, _Passed], constants: Collection[int]
    ) -> tuple[dict[int, int], set[int]]:
        """Gives the address of the host for which each buffer's start stands, and the arguments that were copied."""
        resident = {position: self._memory.holding(each.base) for position, each in memrefs.items()}
        staged = {position for position in memrefs if not resident[position] and position not in constants}
        homes = merged(memrefs[position].span for position in staged)
        copies = {home: staged_copy(job, home) for home in set(homes.values())}
        starts = {}
        for binding, (position, each) in enumerate(memrefs.items(), 1):
            if buffer := resident[position]:
                job.bound[binding], starts[position] = buffer, buffer.address
            elif position in self._reinterpreted:
                raise device_error(f"the kernel reinterprets argument {position}, which must then be from gpu.alloc")
            elif position in staged:
                job.bound[binding], starts[position] = copies[homes[each.span]], homes[each.span].start
            else:
                job.bound[binding], starts[position] = self._memory.constant(job, each.span), each.span.start
        return starts, staged

    def _parameters(self, arguments: Sequence[Any], memrefs: Mapping[int, _Passed], starts: Mapping[int, int]) -> bytes:
        parts = [packed_words([int(word == NEVER_ZERO) for word in range(FAULT + 1)])]
        for position, argument in enumerate(arguments):
            if each := memrefs.get(position):
                origin, misalignment = divmod(each.base - starts[position], each.width)
                if misalignment:
                    raise device_error(f"argument {position} is not aligned with the memory that it overlaps")
                parts.append(packed_words([origin, *each.numbers]))
            elif self._types[position] is INDEX and self._index is I32:
                parts.append(packed_words([argument, 0]))
            else:
                parts.append(struct.pack("q", argument))
        return b"".join(parts)


def _report(variant: _Variant, parameters: Buffer, first_printed: int) -> None:
    header = struct.unpack(f"{FAULT + 1}I", ctypes.string_at(parameters.address, 4 * (FAULT + 1)))
    if header[PRINTED] > PRINT_ROOM:
        raise device_error(f"this launch prints more than the {PRINT_ROOM} words that there is room for")
    print_records(ctypes.string_at(parameters.address + first_printed, 4 * header[PRINTED]), variant.prints)
    if (fault := header[FAULT]) >= FIRST_ASSERTION:
        message, loc = variant.failures[fault - FIRST_ASSERTION]
        raise DeviceError(Diagnostic("error", loc, message))
    if fault:
        raise device_error(FAULTS[fault])


def print_records(data: bytes, formats: Sequence[tuple[str, Sequence[Type]]]) -> None:
    """Through the C library, so that it keeps its place among what the host's code prints."""
    position = 0
    while position < len(data):
        format, types = formats[struct.unpack_from("I", data, position)[0]]
        values = map(_c_value, struct.unpack_from(f"{len(types)}Q", data[position + 4 :]), types)
        ctypes.CDLL(None).printf(to_bytes(format), *values)
        position += 4 + 8 * len(types)


def _c_value(bits: int, type: Type) -> Any:
    if isinstance(type, FloatType):
        return ctypes.c_double(FloatAttr(bits, type).value)
    width = arith.element_bits(type)
    return (ctypes.c_int64 if width > 32 else ctypes.c_int32)(bits if type is I1 else to_signed(bits, width))


def _is_constant(buffer: Value, aliases: Aliases) -> bool:
    return all(
        isinstance(origin.source, memref.Global) and origin.source.constant for origin in aliases.origins(buffer)
    )


def _allocate_on_device(module: Op, memory: Memory, declare: Declare, aliases: Aliases) -> None:
    """A buffer that may be freed elsewhere, or outlive the call, stays with the host and is copied for each launch."""
    indirect = [op.memref for op in module.find_all(gpu.Dealloc) if not op.memref.defined_by(gpu.Alloc)]
    chosen = [
        op
        for op in module.find_all(gpu.Alloc)
        if any(isinstance(user, gpu.Dealloc) for user in op.memref.users)
        and memref.type_of(op.memref).layout is None
        and spirv.is_scalar(stored_type(memref.type_of(op.memref).element, "StorageBuffer"))
        and not any(aliases.may_alias(op.memref, other) for other in indirect)
    ]

    def allocate(passed: Sequence[Any]) -> None:
        descriptor, size = passed
        address = memory.allocate(size)
        # The slot's one element is itself the descriptor of a memref.
        slot = (ctypes.c_int64 * 5).from_address(descriptor[1])
        slot[:] = [address, address, 0, size, 1]

    for op in chosen:
        b, type = LoopBuilder.preceding(op), memref.type_of(op.memref)
        slot_type = MemRefType((), MemRefType((DYNAMIC,), I8, None, type.memory_space))
        size = reduce(b.mul, mix(type.shape, op.sizes), b.value(_width(type)))
        scope = b.insert(memref.AllocaScope([slot_type.element], Region()))
        with b.at_end(scope.body.insert(Block())):
            slot = b.emit(memref.Alloca(slot_type))
            declare(op, [slot_type, INDEX], allocate)(b, [slot, size])
            b.insert(memref.AllocaScopeReturn([b.emit(memref.Load(slot))]))
        buffer = b.emit(memref.View(scope.outputs[0], b.value(0), op.sizes, type))
        for user in op.memref.users:
            if isinstance(user, gpu.Dealloc):
                after = LoopBuilder.preceding(user)
                address = after.emit(memref.ExtractAlignedPointerAsIndex(buffer))
                declare(user, [INDEX], lambda passed: memory.free(passed[0]))(after, [address])
                finish_request(after, user)
        finish_request(b, op, buffer)


def connect_launches(module: Op, declare: Declare) -> None:
    """Replace the gpu dialect in `module` by calls that run it on the device."""
    launches, symbols, aliases, memory = outline_launches(module), SymbolTables(), Aliases(), Memory()
    kernels: dict[object, LaunchedKernel] = {}
    for launch in launches:
        source = kernel_of(launch, symbols)
        if launch.cluster_size:
            raise launch.plain_error("Vulkan has no clusters of blocks")
        key = _sameness(source)
        kernel = kernels[key] = kernels.get(key) or LaunchedKernel(source, memory)
        sizes = [constant_integer(size) if size else 0 for size in (*launch.block_size, launch.shared_memory_size)]
        if None not in sizes and all((size or 0) > 0 for size in sizes[:3]):
            kernel.variant(Shape(tuple(size or 0 for size in sizes[:3]), sizes[3] or 0))
        constants = {
            at for at, value in enumerate(launch.arguments) if is_buffer(value.type) and _is_constant(value, aliases)
        }
        call = declare(launch, [*[INDEX] * _SIZE_COUNT, *types_of(launch.arguments)], partial(kernel.run, constants))
        replace_launch(launch, partial(_call_with, call, launch.arguments))
    _allocate_on_device(module, memory, declare, aliases)
    lower_host_ops(module)


def _call_with(call: Caller, arguments: Sequence[Value], b: Builder, sizes: Sequence[Value]) -> None:
    call(b, [*sizes, *arguments])


def _sameness(kernel: FunctionLike) -> object:
    """A model's layers repeat their kernels. One with assertions keeps its own locations."""
    assert kernel.parent
    if kernel.previous or kernel.next or kernel.find_all(cf.Assert):
        return kernel
    return SHORT_INDEX in kernel.parent.attributes, registry.op_text(kernel).partition("(")[2]
