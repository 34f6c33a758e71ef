"""Writes the loops of a kernel, in scf and arith on 32-bit indices, around SPIR-V's memory and group ops."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.conversions.to_spirv.matching import Reduction, match_reduction
from pyopt.dialects import arith, linalg, memref, spirv
from pyopt.dialects.arith.combiners import neutral_of
from pyopt.dialects.linalg.dependences import proven_iterators
from pyopt.dialects.spirv.requirements import supports
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.ir.affine.expr import AffineAdd, AffineBinary, AffineCeilDiv, AffineDim, AffineExpr, AffineMod, AffineMul
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import F32, F64, I32, I64, INDEX
from pyopt.transforms.scf.loop_builder import LoopBuilder

#: A kernel walks through its data in strides, so more workgroups than this would only add atomics.
MOST_WORKGROUPS = 1024

#: Orders the accesses to storage buffers.
BUFFER_MEMORY = frozenset(("AcquireRelease", "UniformMemory"))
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
_AFFINE_OPS: dict[type[AffineBinary], type[arith.IntBinary]] = {
    AffineAdd: arith.AddI,
    AffineMul: arith.MulI,
    AffineCeilDiv: arith.CeilDivSI,
}

#: The value of each loop of a Linalg op.
Point = dict[int, Mixed]


class KernelBuilder(LoopBuilder):
    """Builds inside one `spirv.func`. `mapping` takes the original function's values to the kernel's."""

    def __init__(self, function: spirv.Func, target: spirv.VersionAttr, workgroup_size: Sequence[int]) -> None:
        super().__init__(function.loc)
        self.function, self.target = function, target
        self.lanes = math.prod(workgroup_size)
        self.is_linear = self.lanes == workgroup_size[0]
        self.mapping: CloneMap = {}
        self.shapes: dict[Value, list[Mixed]] = {}
        self._globals: set[str] = set()
        self.before(function.body.entry.insert(spirv.Return()))

    def value(self, entry: Mixed) -> Value:
        return self.emit(arith.Constant(IntegerAttr(entry, I32))) if isinstance(entry, int) else entry

    def as_index(self, entry: Mixed) -> Value:
        return self.emit(arith.IndexCast(self.value(entry), INDEX))

    def variable(self, name: str, type: spirv.PointerType, built_in: str | None = None) -> Value:
        if name not in self._globals:
            self._globals.add(name)
            with self.before(self.function):
                self.insert(spirv.GlobalVariable(name, type, built_in=built_in))
        return self.emit(spirv.AddressOf(name, type))

    def built_in(self, name: str) -> Value:
        """A built-in number, or the first of three."""
        type = I32 if name.endswith("Index") else VectorType((3,), I32)
        loaded = self.emit(spirv.Load(self.variable(f"__builtin__{name}__", spirv.PointerType(type, "Input"), name)))
        return loaded if type is I32 else self.emit(spirv.CompositeExtract(loaded, (0,)))

    def lane(self) -> Value:
        return self.built_in("LocalInvocationId" if self.is_linear else "LocalInvocationIndex")

    def barrier(self, memory: frozenset[str] = _WORKGROUP_MEMORY) -> None:
        self.insert(spirv.ControlBarrier("Workgroup", "Workgroup", memory))

    def copy_scalar_op(self, op: Op) -> None:
        if isinstance(op, memref.Dim):
            self.mapping[op.results[0]] = self.as_index(self.shapes[op.source][known_integer(op.index) or 0])
        else:
            self.clone(op, self.mapping)


class OpLowering:
    """One Linalg op. Its kernel is right for any number of workgroups, except where `emit` asks for one."""

    def __init__(self, b: KernelBuilder, op: linalg.StructuredOp) -> None:
        self.b, self.op = b, op
        self.extents = [b.shapes[op.operands[position]][dim] for position, dim in op.loop_sources()]
        iterators = proven_iterators(op)
        self.parallel = [loop for loop, iterator in enumerate(iterators) if iterator == linalg.PARALLEL]
        self.reduced = [loop for loop, iterator in enumerate(iterators) if iterator != linalg.PARALLEL]
        self.outputs, self.terms = self.count(self.parallel), self.count(self.reduced)

    def emit(self) -> int:
        """Gives the number of workgroups to dispatch."""
        reduction = match_reduction(self.op) if self.reduced and self.writes_one_element() else None
        walks_columns = any(map.dim_positions[-1:] == tuple(self.parallel[-1:]) for map in self.op.input_maps)
        if reduction is None or (walks_columns and isinstance(self.outputs, int) and self.outputs >= self.b.lanes):
            return self.emit_lane_for_each_output()
        ops = self.atomic_ops(reduction) if self.outputs == 1 else None
        return self.emit_atomic(reduction, *ops) if ops else self.emit_workgroup_for_each_output(reduction)

    def writes_one_element(self) -> bool:
        """Whether the output's position depends on no reduction loop."""
        indices = [part for map in self.op.destination_maps for index in map.results for part in index.walk()]
        return not any(AffineDim(loop) in indices for loop in self.reduced)

    # Points and elements

    def count(self, loops: Sequence[int]) -> Mixed:
        total: Mixed = math.prod(size for loop in loops if isinstance(size := self.extents[loop], int))
        for loop in loops:
            if not isinstance(self.extents[loop], int):
                total = self.b.mul(self.extents[loop], total)
        return total

    def point(self, loops: Sequence[int], number: Mixed) -> Point:
        """The `number`th point of these loops, in row-major order."""
        point: Point = {}
        for loop in reversed(loops[1:]):
            point[loop] = self.b.apply(arith.RemUI, number, self.extents[loop])
            number = self.b.apply(arith.DivUI, number, self.extents[loop])
        return point | dict.fromkeys(loops[:1], number)

    def evaluate(self, index: AffineExpr, point: Point) -> Mixed:
        if not isinstance(index, AffineBinary):
            return point[index.position] if isinstance(index, AffineDim) else index.constant or 0
        lhs, rhs = self.evaluate(index.lhs, point), self.evaluate(index.rhs, point)
        result = self.b.apply(_AFFINE_OPS.get(type(index), arith.FloorDivSI), lhs, rhs)
        return self.b.sub(lhs, self.b.mul(result, rhs)) if isinstance(index, AffineMod) else result

    def address(self, position: int, point: Point) -> Value:
        b, buffer = self.b, self.op.operands[position]
        offset: Mixed = 0
        for size, index in zip(b.shapes[buffer], self.op.maps[position].results, strict=True):
            offset = b.add(b.mul(offset, size), self.evaluate(index, point))
        return b.emit(spirv.AccessChain.build(b.mapping[buffer], b.value(0), b.value(offset)))

    def run_body(self, point: Point, positions: range, skipped: Sequence[Op] = ()) -> CloneMap:
        """Load these operands' elements and copy the body."""
        b, mapping = self.b, dict(self.b.mapping)
        for position in positions:
            operand, argument = self.op.operands[position], self.op.payload.arguments[position]
            if argument.uses:
                is_buffer = operand in b.shapes
                mapping[argument] = b.emit(spirv.Load(self.address(position, point))) if is_buffer else mapping[operand]
        for inner in self.op.payload.without_terminator():
            for index in b.clone(inner, mapping).find_all(linalg.Index) if inner not in skipped else ():
                with b.before(index):
                    replacement = b.as_index(point[index.dim])
                mapping |= {result: replacement for result in inner.results if mapping[result] is index.result}
                b.replace(index, replacement)
        return mapping

    def term(self, reduction: Reduction, output: Point, number: Mixed) -> Value:
        point = output | self.point(self.reduced, number)
        term: Value = self.run_body(point, range(self.op.input_count), reduction.combiner)[reduction.term]
        return term

    def combine(self, reduction: Reduction, earlier: Value, later: Value) -> Value:
        mapping = self.b.mapping | {reduction.accumulator: earlier, reduction.term: later}
        for op in reduction.combiner:
            for value in op.operands:
                if value not in mapping and value.op:
                    self.b.clone(value.op, mapping)
            result = self.b.clone(op, mapping).results[0]
        return result

    def accumulate(self, reduction: Reduction, output: Point, terms: LoopRange, start: Value) -> Value:
        def step(number: Value, carried: Sequence[Value]) -> Sequence[Value]:
            return [self.combine(reduction, carried[0], self.term(reduction, output, number))]

        return self.b.loop(terms, [start], step)[0]

    def across_all_lanes(self, count: Mixed) -> tuple[LoopRange, int]:
        """This invocation's share of `count` items, and the workgroups that are of use."""
        b = self.b
        first = b.add(b.mul(b.built_in("WorkgroupId"), b.lanes), b.lane())
        return LoopRange(first, count, b.mul(b.built_in("NumWorkgroups"), b.lanes)), _workgroups(count, b.lanes)

    # The three kinds of kernel

    def emit_lane_for_each_output(self) -> int:
        """Each invocation runs all the reduction steps of its outputs in order, so any body is right."""
        b, op = self.b, self.op
        share, workgroups = self.across_all_lanes(self.outputs)
        with b.before(b.function.body.entry.terminator):
            point = self.point(self.parallel, b.enter_for(*share))
            point |= self.point(self.reduced, b.enter_for(0, self.terms)) if self.reduced else {}
            mapping = self.run_body(point, range(len(op.operands)))
            for position, value in zip(op.destination_positions, op.yielded, strict=True):
                b.insert(spirv.Store(self.address(position, point), mapping[value]))
        return workgroups

    def atomic_ops(self, reduction: Reduction) -> tuple[type[spirv.GroupReduction], type[spirv.AtomicUpdate]] | None:
        type, target = reduction.accumulator.type, self.b.target
        if type in (F32, F64):
            has_atomic = reduction.kind == "add" and supports(target, f"AtomicFloat{arith.element_bits(type)}AddEXT")
            return (spirv.GroupNonUniformFAdd, spirv.AtomicFAdd) if has_atomic else None
        return _INTEGER_COMBINERS.get(reduction.kind) if type is I32 or target.offers("Int64Atomics") else None

    def emit_atomic(
        self, reduction: Reduction, group_op: type[spirv.GroupReduction], atomic: type[spirv.AtomicUpdate]
    ) -> int:
        """All workgroups share the terms of the one output, and update it atomically."""
        b, output, workgroups = self.b, self.point(self.parallel, 0), 1
        # Vulkan makes subgroup operations on 64-bit integers optional.
        has_subgroups = b.target.minor >= 3 and b.target.offers("GroupNonUniformArithmetic")
        has_subgroups &= reduction.term.type is not I64
        if self.terms == b.lanes:
            partial = self.term(reduction, output, b.lane())
        else:
            share, workgroups = self.across_all_lanes(self.terms)
            partial = self.accumulate(reduction, output, share, self.neutral(reduction))
        if has_subgroups:
            total = b.emit(group_op("Subgroup", "Reduce", partial))
        else:
            total = self.tree(reduction, partial, b.lanes)
        address = self.address(self.op.input_count, output)
        is_leader = b.emit(spirv.GroupNonUniformElect("Subgroup")) if has_subgroups else b.compare("eq", b.lane(), 0)
        b.guarded(is_leader, lambda: b.insert(atomic("Device", BUFFER_MEMORY, address, total)).results[:0])
        return workgroups

    def emit_workgroup_for_each_output(self, reduction: Reduction) -> int:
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
            b.barrier()
        return _workgroups(self.outputs, 1)

    def neutral(self, reduction: Reduction) -> Value:
        assert reduction.kind
        return self.b.emit(arith.Constant(neutral_of(reduction.kind, reduction.accumulator.type)))

    def accumulate_in_order(self, reduction: Reduction, output: Point, lane: Value) -> tuple[Value, Value]:
        """A combiner that may not commute, and has no neutral element: the first lanes each take one run of terms."""
        b = self.b
        length = b.apply(arith.MaxSI, b.apply(arith.CeilDivUI, self.terms, b.lanes), 1)
        first = b.mul(lane, length)
        rest = LoopRange(b.add(first, 1), b.min(b.add(first, length), self.terms), 1)
        (partial,) = b.guarded(
            b.compare("slt", first, self.terms),
            lambda: [self.accumulate(reduction, output, rest, self.term(reduction, output, first))],
            [b.emit(arith.Constant.of(0, reduction.term.type))],
        )
        return partial, b.apply(arith.CeilDivUI, self.terms, length)

    def tree(self, reduction: Reduction, partial: Value, used: Mixed) -> Value:
        """Combine the values of the first `used` lanes, always neighbour with neighbour. Lane 0 gets the result."""
        b, lane = self.b, self.b.lane()
        type = spirv.PointerType(spirv.ArrayType(b.lanes, partial.type), "Workgroup")
        shared = b.variable(f"__partials_{partial.type}__", type)
        own = b.emit(spirv.AccessChain.build(shared, lane))
        b.insert(spirv.Store(own, partial))
        for level in range((b.lanes - 1).bit_length()):
            b.barrier()
            neighbour = b.add(lane, 1 << level)
            is_left = b.compare("eq", b.apply(arith.AndI, lane, (2 << level) - 1), 0)

            def merge(neighbour: Value = neighbour) -> Sequence[Value]:
                other = b.emit(spirv.AccessChain.build(shared, neighbour))
                b.insert(spirv.Store(own, self.combine(reduction, b.emit(spirv.Load(own)), b.emit(spirv.Load(other)))))
                return ()

            b.guarded(b.emit(arith.AndI(is_left, b.compare("slt", neighbour, used))), merge)
        return b.emit(spirv.Load(own))


def _workgroups(items: Mixed, per_workgroup: int) -> int:
    return min(max(-(-items // per_workgroup), 1), MOST_WORKGROUPS) if isinstance(items, int) else MOST_WORKGROUPS
