"""Reductions and shuffles, written with barriers and workgroup memory.

Values are combined in the order of their threads, so every target gives the same bits.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from pyopt.dialects import arith, func, gpu, math, memref, scf
from pyopt.dialects.arith.combiners import combiner_for
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.control_flow import LoopRange
from pyopt.ir.attributes import UNIT
from pyopt.ir.core import Op, Region
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import I1, I32, INDEX, Type
from pyopt.ir.values import Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.gpu.standalone import shared_buffer
from pyopt.transforms.scf.loop_builder import LoopBuilder

#: Marks a barrier for only the lanes of a subgroup that reach it.
AMONG_LANES = "pyopt.among_lanes"
SUBGROUP_OPS = gpu.Shuffle | gpu.Rotate | gpu.SubgroupReduce | gpu.SubgroupBroadcast
#: Gives a lane's value, and whether that lane takes part.
Peek = Callable[[Value], tuple[Value, Value]]


class ThreadBuilder(LoopBuilder):
    def thread_count(self) -> Value:
        x, y, z = (self.emit(gpu.BlockDim(axis)) for axis in gpu.AXES)
        return self.mul(self.mul(x, y), z)

    def thread(self) -> Value:
        """Its number in the block."""
        number = self.emit(gpu.ThreadId("z"))
        for axis in "yx":
            number = self.add(self.mul(number, self.emit(gpu.BlockDim(axis))), self.emit(gpu.ThreadId(axis)))
        return number

    def slots(self, type: Type) -> Value:
        """One for each thread, in workgroup memory."""
        return shared_buffer(self, MemRefType((DYNAMIC,), type), [self.thread_count()])

    def choose(self, condition: Value, chosen: Value, other: Value) -> Value:
        return self.emit(arith.Select(condition, chosen, other))

    def both(self, first: Value, second: Value) -> Value:
        return self.emit(arith.AndI(first, second))

    def combine(self, op: gpu.AllReduce | gpu.SubgroupReduce, lhs: Value, rhs: Value) -> Value:
        if op.kind:
            return self.emit(combiner_for(op.kind, lhs.type)(lhs, rhs))
        holder = self.insert(scf.ExecuteRegion([lhs.type], Region()))
        op.regions[0].clone_into(holder.body, dict(zip(op.regions[0].arguments, (lhs, rhs), strict=True)))
        for end in holder.find_all(gpu.Yield):
            Rewriter.preceding(end).replace_with(end, scf.Yield(end.values))
        return holder.outputs[0]


def expand_all_reduce(op: gpu.AllReduce) -> None:
    """In a tree: at each level, a thread takes in the total of the one that is 2 ** level further on."""
    b = ThreadBuilder.preceding(op)
    slots, thread, count = b.slots(op.value.type), b.thread(), b.thread_count()
    b.insert(memref.Store(op.value, slots, [thread]))
    b.insert(gpu.Barrier())
    unused_bits = b.emit(math.Ctlz(b.emit(arith.IndexCast(b.sub(count, 1), I32))))
    level = b.enter_for(0, b.sub(32, b.emit(arith.IndexCast(unused_bits, INDEX))))
    distance = b.apply(arith.ShLI, 1, level)
    other = b.add(thread, distance)
    is_leader = b.compare("eq", b.apply(arith.AndI, thread, b.sub(b.add(distance, distance), 1)), 0)

    def take_in() -> Sequence[Value]:
        pair = [b.emit(memref.Load(slots, [each])) for each in (thread, other)]
        return b.insert(memref.Store(b.combine(op, *pair), slots, [thread])).results

    b.guarded(b.both(is_leader, b.compare("ult", other, count)), take_in)
    b.insert(gpu.Barrier())
    b.before(op)
    total = b.emit(memref.Load(slots, [b.value(0)]))
    b.insert(gpu.Barrier())
    b.replace(op, total)


class Subgroups:
    """Subgroups of `size` consecutive threads, which exchange values through workgroup memory."""

    def __init__(self, size: int) -> None:
        self.size = size

    def lane(self, b: ThreadBuilder) -> Value:
        return b.apply(arith.RemUI, b.thread(), self.size)

    @contextmanager
    def exchange(self, b: ThreadBuilder, value: Value) -> Iterator[Peek]:
        slots, thread = b.slots(value.type), b.thread()
        first, last = b.sub(thread, self.lane(b)), b.sub(b.thread_count(), 1)

        def flag(is_present: bool) -> None:
            b.insert(memref.Store(b.emit(arith.Constant.of(is_present, I1)), flags, [b.thread()]))

        def peek(lane: Value) -> tuple[Value, Value]:
            other = b.add(first, lane)
            place = [b.min(other, last)]
            is_present = b.both(b.compare("ule", other, last), b.emit(memref.Load(flags, place)))
            return b.emit(memref.Load(slots, place)), is_present

        # A thread that never comes here must still say so.
        assert slots.op
        function = slots.op.enclosing(func.Func)
        assert function
        with b.at_start(function.body.entry):
            flags = b.slots(I1)
            flag(False)
        b.insert(memref.Store(value, slots, [thread]))
        flag(True)
        b.insert(gpu.Barrier()).set_attribute(AMONG_LANES, UNIT)
        yield peek
        b.insert(gpu.Barrier()).set_attribute(AMONG_LANES, UNIT)
        flag(False)

    def coordinate(self, b: ThreadBuilder, op: Op) -> Value | None:
        if isinstance(op, gpu.LaneId):
            return self.lane(b)
        if isinstance(op, gpu.SubgroupId):
            return b.apply(arith.DivUI, b.thread(), self.size)
        if isinstance(op, gpu.NumSubgroups):
            return b.apply(arith.DivUI, b.add(b.thread_count(), self.size - 1), self.size)
        return b.value(self.size) if isinstance(op, gpu.SubgroupSize) else None

    def expand(self, function: Op) -> None:
        for op in function.walk():
            if isinstance(op, SUBGROUP_OPS):
                b = ThreadBuilder.preceding(op)
                b.replace(op, self.results_of(b, op))
            elif isinstance(op, gpu.Coordinate) and (value := self.coordinate(b := ThreadBuilder.preceding(op), op)):
                b.replace(op, value)

    def results_of(self, b: ThreadBuilder, op: Op) -> Sequence[Value]:
        lane, value = self.lane(b), op.operands[0]
        with self.exchange(b, value) as peek:
            if isinstance(op, gpu.SubgroupReduce):
                return [self._fold(b, op, peek, lane, partial(b.combine, op))]
            if isinstance(op, gpu.SubgroupBroadcast) and op.lane is None:
                return [self._fold(b, op, peek, lane, lambda first, _: first)]
            source, is_valid = self._source(b, op, lane)
            is_inside = b.compare("ult", source, self.size)
            found, is_present = peek(b.choose(is_inside, source, lane))
            result = b.choose(b.both(is_valid, is_present), found, value)
            return [result, is_valid][: len(op.results)]

    def _source(self, b: ThreadBuilder, op: Op, lane: Value) -> tuple[Value, Value]:
        """The lane that this one reads, and whether that counts."""
        if isinstance(op, gpu.Rotate):
            within = b.apply(arith.RemUI, b.add(lane, op.offset), op.width)
            return b.add(b.apply(arith.AndI, lane, -op.width), within), b.compare("ult", lane, op.width)
        offset = b.emit(arith.IndexCast(op.operands[1], INDEX))
        if not isinstance(op, gpu.Shuffle):
            return offset, b.compare("ult", offset, self.size)
        step = {"xor": arith.XorI, "up": arith.SubI, "down": arith.AddI}.get(op.mode)
        source = b.apply(step, lane, offset) if step else offset
        return source, b.compare("ult", source, b.min(b.emit(arith.IndexCast(op.width, INDEX)), self.size))

    def _fold(
        self, b: ThreadBuilder, op: Op, peek: Peek, lane: Value, combine: Callable[[Value, Value], Value]
    ) -> Value:
        """Over the lanes of this one's cluster that take part."""
        count, stride = self.size, 1
        if isinstance(op, gpu.SubgroupReduce) and op.cluster_size:
            count, stride = op.cluster_size, op.cluster_stride
        first = b.apply(arith.AndI, lane, ~((count - 1) * stride))

        def step(member: Value, carried: Sequence[Value]) -> Sequence[Value]:
            (total, has_begun), (value, is_present) = carried, peek(b.add(first, b.mul(member, stride)))
            taken_in = b.choose(has_begun, combine(total, value), value)
            return b.choose(is_present, taken_in, total), b.emit(arith.OrI(has_begun, is_present))

        members = LoopRange(0, b.min(count, b.thread_count()), 1)
        return b.loop(members, [op.operands[0], b.emit(arith.Constant.of(0, I1))], step)[0]


def lanes_needed(function: Op) -> int:
    """The least size of subgroup with which its ops mean what they say."""
    widths = [constant_integer(op.width) or 1 for op in function.find_all(gpu.Shuffle)]
    widths += [op.width for op in function.find_all(gpu.Rotate)]
    widths += [(op.cluster_size or 1) * op.cluster_stride for op in function.find_all(gpu.SubgroupReduce)]
    return 1 << (max([1, *widths]) - 1).bit_length()


def first_divergent(function: Op) -> Op | None:
    """A subgroup op that may be reached by some threads of a block and not by others."""
    varying: set[Value] = set()
    known = -1
    while known < len(varying):
        known = len(varying)
        for op in function.walk()[1:]:
            is_private = isinstance(
                op, memref.Alloca | memref.AtomicRMW | gpu.ThreadId | gpu.GlobalId | gpu.LaneId | gpu.SubgroupId
            )
            if is_private or not varying.isdisjoint(op.operands):
                holder = op.parent if op.terminator and op.parent is not function else op
                varying.update(_defined_by(holder))
    for op in function.walk():
        if isinstance(op, SUBGROUP_OPS) and any(not varying.isdisjoint(_deciders(each)) for each in op.ancestors()):
            return op
    return None


def _defined_by(op: Op | None) -> list[Value]:
    assert op
    arguments = [argument for region in op.regions for argument in region.arguments]
    return [*op.results, *arguments[isinstance(op, scf.For) :]]


def _deciders(op: Op) -> Sequence[Value]:
    """The values that say whether, and how often, its regions run."""
    if isinstance(op, scf.While):
        return op.before.entry.terminator.operands[:1]
    return op.operands[:3] if isinstance(op, scf.For) else op.operands
