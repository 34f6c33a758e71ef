"""Writes the module of a kernel, for one size of block.

Binding 0 holds 32-bit words: how many have been printed, a one, two spare, and the fault; then each argument; then
what is printed. A scalar takes two words, and a memref its origin, offset, sizes and strides. The Nth memref is at
binding N + 1.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import prod
from typing import NamedTuple

from pyopt.conversions.to_spirv.expansions import expand_inexact_ops
from pyopt.conversions.to_spirv.identities import hide_identities
from pyopt.conversions.to_spirv.launched.buffers import Array, BufferBuilder, stored_type
from pyopt.conversions.to_spirv.matching import iterations_of
from pyopt.conversions.to_spirv.patterns import finish_kernel
from pyopt.conversions.to_spirv.plan import FAULT, MOST_ITERATIONS, Fault
from pyopt.conversions.vector.complete import break_into_rows
from pyopt.dialects import arith, cf, func, gpu, memref, scf, spirv
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.declare.enums import NO_FLAGS
from pyopt.ir.shaped import DYNAMIC, MemRefType, VectorType
from pyopt.ir.types import BF16, I1, I32, I64, INDEX, FloatType, FunctionType, IntegerType, Type
from pyopt.ir.values import Value, types_of
from pyopt.rewrite.regions import erase_unreachable_blocks
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.gpu.collectives import (
    Peek,
    Subgroups,
    ThreadBuilder,
    expand_all_reduce,
    first_divergent,
    lanes_needed,
)
from pyopt.transforms.gpu.standalone import SHARED, inline_calls, run_passes, shared_buffer, standalone
from pyopt.transforms.kernels.copies import copy_by_linalg
from pyopt.transforms.scf.loop_forms import parallel_to_fors

ENTRY = "main"
PRINTED, NEVER_ZERO = 0, 1
#: The fault of the kernel's first assertion.
FIRST_ASSERTION = len(Fault) + 1
#: The words that one launch may print.
PRINT_ROOM = 1 << 20
_ALL_MEMORY = frozenset(["AcquireRelease", "UniformMemory", "WorkgroupMemory"])
_NATIVE_REDUCTIONS: Mapping[str, tuple[type[spirv.GroupReduction], ...]] = {
    "add": (spirv.GroupNonUniformIAdd, spirv.GroupNonUniformFAdd),
    "mul": (spirv.GroupNonUniformIMul, spirv.GroupNonUniformFMul),
}


class Shape(NamedTuple):
    """What a launch says that is fixed in its module."""

    block: tuple[int, ...]
    shared_bytes: int


class Launchable(NamedTuple):
    module: spirv.Module
    assertions: Sequence[cf.Assert]
    #: A record of what was printed is a position in this, and two words for each argument.
    prints: Sequence[tuple[str, tuple[Type, ...]]]


class _DeviceSubgroups(Subgroups):
    """The device's own, which need no memory and no barrier."""

    def lane(self, b: ThreadBuilder) -> Value:
        return b.emit(gpu.LaneId())

    def coordinate(self, b: ThreadBuilder, op: Op) -> Value | None:
        return None

    @contextmanager
    def exchange(self, b: ThreadBuilder, value: Value) -> Iterator[Peek]:
        true = b.emit(arith.Constant.of(1, I1))
        ballot = b.emit(spirv.GroupNonUniformBallot("Subgroup", true))

        def peek(lane: Value) -> tuple[Value, Value]:
            number, thirty_two = b.emit(arith.IndexCast(lane, I32)), b.emit(arith.Constant.of(32, I32))
            word = b.emit(spirv.VectorExtractDynamic(ballot, b.emit(arith.DivUI(number, thirty_two))))
            bits = b.emit(arith.ShRUI(word, b.emit(arith.RemUI(number, thirty_two))))
            return b.emit(spirv.GroupNonUniformShuffle("Subgroup", value, number)), b.emit(arith.TruncI(bits, I1))

        yield peek

    def results_of(self, b: ThreadBuilder, op: Op) -> Sequence[Value]:
        if (
            isinstance(op, gpu.SubgroupReduce)
            and op.kind in _NATIVE_REDUCTIONS
            and not op.cluster_size
            and op.value.type.scalar is not I1
        ):
            instruction = _NATIVE_REDUCTIONS[op.kind][isinstance(op.value.type.scalar, FloatType)]
            return b.insert(instruction("Subgroup", "Reduce", op.value)).results
        return super().results_of(b, op)


def _subgroups(kernel: func.Func, device_size: int) -> Subgroups:
    if (needed := lanes_needed(kernel)) <= device_size:
        return _DeviceSubgroups(device_size)
    if op := first_divergent(kernel):
        limit = f"the Vulkan device's limit is {device_size} (subgroupSize)"
        error = op.plain_error(f"this kernel needs subgroups of {needed} lanes, but {limit}")
        raise error.hint("wider ones are emulated only where all threads of a block reach each subgroup op together")
    return Subgroups(needed)


def _prepare(kernel: func.Func, shape: Shape, subgroup_size: int) -> None:
    """Leave only structured control flow, scalar arithmetic, barriers, and views with explicit strides."""
    assert kernel.parent
    erase_unreachable_blocks(kernel.parent.regions[0])
    run_passes(kernel.parent, "lift-cf-to-scf")
    inline_calls(kernel, lambda _: True)
    for copy in kernel.find_all(memref.Copy):
        copy_by_linalg(copy)
    break_into_rows(kernel)
    run_passes(kernel, "convert-linalg-to-loops,scf-forall-to-for,convert-complex-to-standard")
    run_passes(kernel, "lower-affine,expand-strided-metadata,lower-affine")
    for loop in kernel.find_all(scf.Parallel):
        parallel_to_fors(loop)
    subgroups = _subgroups(kernel, subgroup_size)
    for reduction in kernel.find_all(gpu.AllReduce):
        expand_all_reduce(reduction)
    subgroups.expand(kernel)
    for size in kernel.find_all(gpu.BlockDim):
        Rewriter.preceding(size).replace_with(size, arith.Constant.index(shape.block[size.axis]))
    # Canonicalization makes sizes static with new ops, which would lose their marks.
    for buffer in kernel.find_all(memref.Alloc):
        if SHARED in buffer.attributes and buffer.type.shape == (DYNAMIC,) and buffer.type.memory_space is None:
            b = Rewriter.preceding(buffer)
            b.replace_with(
                buffer, memref.Cast(shared_buffer(b, buffer.type.with_shape([prod(shape.block)])), buffer.type)
            )
    run_passes(kernel, "canonicalize,cse")


class _Builder(BufferBuilder):
    def take_arguments(self, kernel: func.Func) -> int:
        """Gives the position of the first word after them."""
        position = FAULT + 1
        for argument in kernel.body.arguments:
            if isinstance(type := argument.type, MemRefType):
                self._take_memref(argument, type, position)
                position += 2 + 2 * type.rank
            else:
                argument.replace_all_uses_with(self._scalar(type, position))
                position += 2
        return position

    def _take_memref(self, argument: Value, type: MemRefType, position: int) -> None:
        binding = len(self.bindings) + 1
        pointer = self.storage_buffer(binding, stored_type(type.element, "StorageBuffer"))
        self.bindings[pointer] = binding
        assert type.strided
        known = DYNAMIC, type.strided.offset, *type.shape, *type.strided.strides
        origin, offset, *extents = (
            self.word(position + at) if number == DYNAMIC else self.value(number) for at, number in enumerate(known)
        )
        self.arrays[argument] = Array(pointer, origin, offset, extents[: type.rank], extents[type.rank :])

    def _scalar(self, type: Type, position: int) -> Value:
        width = self.index.width if type is INDEX else arith.element_bits(type)
        bits = self.word(position)
        if width == 64:
            pair = self.emit(spirv.CompositeConstruct([bits, self.word(position + 1)], VectorType((2,), I32)))
            bits = self.emit(spirv.Bitcast(pair, I64))
        elif width < 32:
            bits = self.emit(arith.TruncI(bits, IntegerType(width)))
        return self.fold((arith.IndexCast if type is INDEX else arith.Bitcast)(bits, type))

    def _words_of(self, value: Value) -> list[Value]:
        if isinstance(value.type, FloatType):
            value = self.emit(arith.Bitcast(value, IntegerType(value.type.bits)))
        if value.type is INDEX:
            value = self.emit(arith.IndexCast(value, self.index))
        if value.type is not I64:
            return [value if value.type is I32 else self.emit(arith.ExtUI(value, I32)), self.value(0)]
        pair = self.emit(spirv.Bitcast(value, VectorType((2,), I32)))
        return [self.emit(spirv.CompositeExtract(pair, (half,))) for half in (0, 1)]

    def record(self, op: gpu.Printf, number: int, first_word: int) -> None:
        """The count goes on growing when there is no room, which tells the host."""
        self.before(op)
        words = [self.value(number), *(word for value in op.arguments for word in self._words_of(value))]
        start = self.emit(
            spirv.AtomicIAdd("Device", NO_FLAGS, self.element(self.parameters, PRINTED), self.value(len(words)))
        )
        self.at_start(self.insert(scf.If.build(self.compare("ule", start, PRINT_ROOM - len(words)))).then_region.entry)
        for offset, word in enumerate(words, first_word):
            self.insert(spirv.Store(self.element(self.parameters, self.add(start, offset)), word))
        op.erase()


def check_arguments(kernel: FunctionLike) -> None:
    for position, type in enumerate(kernel.argument_types):
        element = type.element if isinstance(type, MemRefType) and type.strided else type
        is_signless = not (isinstance(element, IntegerType) and element.signedness)
        if not (element is INDEX or (spirv.is_scalar(element) and element is not BF16 and is_signless)):
            error = kernel.plain_error(f"argument {position} of a kernel on Vulkan cannot be '{type}'")
            raise error.hint("it must be a number of 1, 8, 16, 32 or 64 bits, or a strided memref of those")


def launchable(source: FunctionLike, shape: Shape, subgroup_size: int, index: IntegerType) -> Launchable:
    kernel = standalone(source)
    assert kernel.parent
    _prepare(kernel, shape, subgroup_size)
    if not kernel.body.has_one_block:
        raise kernel.plain_error("the branches of this kernel cannot be made structured")
    module = spirv.Module(Region(Block())).with_attributes({spirv.TARGET_ENV: spirv.TargetAttr(spirv.EVERYTHING)})
    function = module.body.entry.insert(spirv.Func(ENTRY, FunctionType((), ()), Region(Block())))
    function.loc = module.loc = kernel.loc
    function.set_attribute(spirv.ENTRY_POINT_ABI, spirv.EntryPointABIAttr(shape.block))
    b = _Builder(function, shape.block, shape.shared_bytes, index)
    b.constants = {op.sym_name: op.initial_value for op in kernel.parent.find_all(memref.Global) if op.constant}
    never_zero, first_printed = b.word(NEVER_ZERO), b.take_arguments(kernel)
    may_be_cut_short = iterations_of(kernel) >= MOST_ITERATIONS
    ops = kernel.body.walk()
    for op in kernel.body.entry.without_terminator():
        b.move(op)
    b.lower_buffers(ops)
    assertions, prints = function.find_all(cf.Assert), function.find_all(gpu.Printf)
    formats = [(op.format, types_of(op.arguments)) for op in prints]
    for number, each in enumerate(prints):
        b.record(each, number, first_printed)
    for number, assertion in enumerate(assertions, FIRST_ASSERTION):
        b.before(assertion)
        b.report(number, b.emit(arith.XorI(assertion.condition, b.emit(arith.Constant.of(1, I1)))))
        assertion.erase()
    for barrier in function.find_all(gpu.Barrier):
        Rewriter.preceding(barrier).replace_with(barrier, spirv.ControlBarrier("Workgroup", "Workgroup", _ALL_MEMORY))
    b.check_divisions(function)
    expand_inexact_ops(function)
    hide_identities(function, never_zero)
    if may_be_cut_short or function.find_all(scf.While):
        b.watch_loops()
    finish_kernel(function, index)
    return Launchable(module, assertions, formats)
