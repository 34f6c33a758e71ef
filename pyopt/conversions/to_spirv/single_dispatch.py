"""A whole function in one dispatch, for hosts that follow the plain calling convention.

The kernel takes the function's arguments in order, then an i32 for each dynamic size of a memref. Argument N
has binding N of descriptor set 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.conversions.to_spirv.expansions import expand_inexact_ops
from pyopt.conversions.to_spirv.kernel import KernelBuilder, Nest, Point, buffer_type, unsized_array
from pyopt.conversions.to_spirv.matching import Reduction, loop_iterations, match_reduction, parallel_loops
from pyopt.dialects import arith, func, linalg, spirv
from pyopt.dialects.arith.combiners import neutral_of
from pyopt.dialects.spirv.requirements import supports
from pyopt.interfaces.calls import unless_all_empty
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.mixed import Mixed, mix
from pyopt.ir.attributes import DictionaryAttr
from pyopt.ir.core import Block, Region, Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import F32, F64, I32, I64, INDEX, FunctionType, Type

#: A kernel walks through its data in strides, so more workgroups than this would only add atomics.
_MOST_WORKGROUPS = 1024

#: Orders the accesses to storage buffers.
_BUFFER_MEMORY = frozenset(("AcquireRelease", "UniformMemory"))
_WORKGROUP_MEMORY = frozenset(("AcquireRelease", "WorkgroupMemory"))
_INTEGER_COMBINERS: dict[str | None, tuple[type[spirv.GroupReduction], type[spirv.AtomicUpdate]]] = {
    "add": (spirv.GroupNonUniformIAdd, spirv.AtomicIAdd),
    "minsi": (spirv.GroupNonUniformSMin, spirv.AtomicSMin),
    "minui": (spirv.GroupNonUniformUMin, spirv.AtomicUMin),
    "maxsi": (spirv.GroupNonUniformSMax, spirv.AtomicSMax),
    "maxui": (spirv.GroupNonUniformUMax, spirv.AtomicUMax),
    "and": (spirv.GroupNonUniformBitwiseAnd, spirv.AtomicAnd),
    "or": (spirv.GroupNonUniformBitwiseOr, spirv.AtomicOr),
    "xor": (spirv.GroupNonUniformBitwiseXor, spirv.AtomicXor),
}


class Dispatch(NamedTuple):
    workgroups: int
    #: Whether it needs no steps beside it: it has no loop, and it gives the host's bits.
    suffices: bool = False


def write_whole_function(module: spirv.Module, function: func.Func, abi: spirv.EntryPointABIAttr) -> Dispatch:
    kernel = module.body.entry.insert(_empty_kernel(function, abi))
    target = spirv.target_of(module)
    assert target and abi.workgroup_size
    b = KernelBuilder(kernel, abi.workgroup_size)
    sizes = iter(kernel.body.arguments[len(function.argument_types) :])
    for old, new in zip(function.body.arguments, kernel.body.arguments, strict=False):
        b.mapping[old] = b.as_index(new) if old.type is INDEX else new
        if isinstance(old.type, MemRefType):
            b.shapes[old] = mix(old.type.shape, sizes)
    b.copy_scalar_ops(function)
    dispatches: list[Dispatch] = []
    for op in function.find_all(linalg.StructuredOp):
        b.loc = op.loc
        if dispatches:
            _barrier(b, _BUFFER_MEMORY)
        dispatches.append(_OpLowering(b, op, target.version).emit())
    expand_inexact_ops(kernel)
    # Only the invocations of one workgroup can wait for each other between two ops.
    return dispatches[0] if len(dispatches) == 1 else Dispatch(1, suffices=not dispatches)


def _kernel_type(type: Type) -> Type:
    if not isinstance(type, MemRefType):
        return I32 if type is INDEX else type
    if type.is_static and type.element_count:
        return buffer_type(spirv.ArrayType(type.element_count, type.element, arith.element_bits(type) // 8))
    return buffer_type(unsized_array(type.element))


def _empty_kernel(function: func.Func, abi: spirv.EntryPointABIAttr) -> spirv.Func:
    types = [*map(_kernel_type, function.argument_types)]
    types += [I32] * sum(type.dynamic_count for type in function.argument_types if isinstance(type, MemRefType))
    places = [
        spirv.InterfaceVarABIAttr(0, binding, None if isinstance(type, spirv.PointerType) else "StorageBuffer")
        for binding, type in enumerate(types)
    ]
    attributes = unless_all_empty([DictionaryAttr.of({spirv.INTERFACE_VAR_ABI: place}) for place in places])
    kernel = spirv.Func(
        function.sym_name, FunctionType(tuple(types), ()), Region(Block(types, function.loc)), arg_attrs=attributes
    )
    kernel.loc = function.loc
    return kernel.with_attributes({spirv.ENTRY_POINT_ABI: abi})


def _barrier(b: KernelBuilder, memory: frozenset[str] = _WORKGROUP_MEMORY) -> None:
    b.insert(spirv.ControlBarrier("Workgroup", "Workgroup", memory))


class _OpLowering(Nest):
    """One Linalg op. Its code is right for any number of workgroups."""

    def __init__(self, b: KernelBuilder, op: linalg.StructuredOp, target: spirv.VersionAttr) -> None:
        super().__init__(b, op, parallel_loops(op))
        self.target = target

    def emit(self) -> Dispatch:
        reduction = match_reduction(self.op)
        walks_columns = any(map.dim_positions[-1:] == tuple(self.parallel[-1:]) for map in self.op.input_maps)
        if reduction is None or (walks_columns and isinstance(self.outputs, int) and self.outputs >= self.b.lanes):
            return self.emit_lane_for_each_output()
        ops = self.atomic_ops(reduction) if self.outputs == 1 else None
        return self.emit_atomic(reduction, *ops) if ops else self.emit_workgroup_for_each_output(reduction)

    def emit_lane_for_each_output(self) -> Dispatch:
        b = self.b
        with b.before(b.function.body.entry.terminator):
            self.run_in_order(b.enter_for(*b.share(self.outputs)), 0, self.terms)
        return Dispatch(_workgroups(self.outputs, b.lanes))

    def atomic_ops(self, reduction: Reduction) -> tuple[type[spirv.GroupReduction], type[spirv.AtomicUpdate]] | None:
        type, target = reduction.accumulator.type, self.target
        if type in (F32, F64):
            has_atomic = reduction.kind == "add" and supports(target, f"AtomicFloat{arith.element_bits(type)}AddEXT")
            return (spirv.GroupNonUniformFAdd, spirv.AtomicFAdd) if has_atomic else None
        return _INTEGER_COMBINERS.get(reduction.kind) if type is I32 or target.offers("Int64Atomics") else None

    def emit_atomic(
        self, reduction: Reduction, group_op: type[spirv.GroupReduction], atomic: type[spirv.AtomicUpdate]
    ) -> Dispatch:
        """All workgroups share the terms of the one output, and update it atomically."""
        b, output = self.b, self.point(self.parallel, 0)
        # Vulkan makes subgroup operations on 64-bit integers optional.
        has_subgroups = self.target.minor >= 3 and self.target.offers("GroupNonUniformArithmetic")
        has_subgroups &= reduction.term.type is not I64
        if self.terms == b.lanes:
            partial = self.term(reduction, output, b.lane())
        else:
            partial = self.accumulate(reduction, output, b.share(self.terms), self.neutral(reduction))
        if has_subgroups:
            total = b.emit(group_op("Subgroup", "Reduce", partial))
        else:
            total = self.tree(reduction, partial, b.lanes)
        address = self.address(self.op.input_count, output)
        is_leader = b.emit(spirv.GroupNonUniformElect("Subgroup")) if has_subgroups else b.compare("eq", b.lane(), 0)
        b.guarded(is_leader, lambda: b.insert(atomic("Device", _BUFFER_MEMORY, address, total)).results[:0])
        has_loops = self.terms != b.lanes or loop_iterations(self.op) > 1
        return Dispatch(_workgroups(self.terms, b.lanes), suffices=not has_loops and atomic is not spirv.AtomicFAdd)

    def emit_workgroup_for_each_output(self, reduction: Reduction) -> Dispatch:
        """The lanes of a workgroup share the terms of an output, and combine them through workgroup memory."""
        b = self.b
        with b.before(b.function.body.entry.terminator):
            number = b.enter_for(b.built_in("WorkgroupId"), self.outputs, b.built_in("NumWorkgroups"))
            output, lane = self.point(self.parallel, number), b.lane()
            if reduction.kind:
                used: Mixed = b.lanes
                share = LoopRange(lane, self.terms, b.lanes)
                partial = self.accumulate(reduction, output, share, self.neutral(reduction))
            else:
                partial, used = self.accumulate_in_order(reduction, output, lane)
            total, address = self.tree(reduction, partial, used), self.address(self.op.input_count, output)

            def update() -> Sequence[Value]:
                b.insert(spirv.Store(address, self.combine(reduction, b.emit(spirv.Load(address)), total)))
                return ()

            b.guarded(b.compare("slt", lane, b.min(used, 1)), update)
            _barrier(b)
        return Dispatch(_workgroups(self.outputs, 1))

    def neutral(self, reduction: Reduction) -> Value:
        assert reduction.kind
        return self.b.emit(arith.Constant(neutral_of(reduction.kind, reduction.accumulator.type)))

    def accumulate_in_order(self, reduction: Reduction, output: Point, lane: Value) -> tuple[Value, Value]:
        """A combiner that may not commute, and has no neutral element: the first lanes each take one run of terms."""
        b = self.b
        length = b.apply(arith.MaxSI, b.apply(arith.CeilDivUI, self.terms, b.lanes), 1)
        first = b.mul(lane, length)
        (partial,) = b.guarded(
            b.compare("slt", first, self.terms),
            lambda: [self.total_of_run(reduction, output, first, length)],
            [b.emit(arith.Constant.of(0, reduction.term.type))],
        )
        return partial, b.apply(arith.CeilDivUI, self.terms, length)

    def tree(self, reduction: Reduction, partial: Value, used: Mixed) -> Value:
        """Combine the values of the first `used` lanes, always neighbour with neighbour. Lane 0 gets the result."""
        b, lane = self.b, self.b.lane()
        type = spirv.PointerType(spirv.ArrayType(b.lanes, partial.type), "Workgroup")
        shared = b.address_of(spirv.GlobalVariable(f"__partials_{partial.type}__", type))
        own = b.emit(spirv.AccessChain.build(shared, lane))
        b.insert(spirv.Store(own, partial))
        for level in range((b.lanes - 1).bit_length()):
            _barrier(b)
            neighbour = b.add(lane, 1 << level)
            is_left = b.compare("eq", b.apply(arith.AndI, lane, (2 << level) - 1), 0)

            def merge(neighbour: Value = neighbour) -> Sequence[Value]:
                other = b.emit(spirv.AccessChain.build(shared, neighbour))
                b.insert(spirv.Store(own, self.combine(reduction, b.emit(spirv.Load(own)), b.emit(spirv.Load(other)))))
                return ()

            b.guarded(b.emit(arith.AndI(is_left, b.compare("slt", neighbour, used))), merge)
        return b.emit(spirv.Load(own))


def _workgroups(items: Mixed, per_workgroup: int) -> int:
    return min(max(-(-items // per_workgroup), 1), _MOST_WORKGROUPS) if isinstance(items, int) else _MOST_WORKGROUPS
