"""Spells out the ops that a vendor's lowering lacks: global ids, wide shuffles, and reductions over a block."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, cf, gpu, memref
from pyopt.dialects.arith.combiners import combiner_for
from pyopt.ir.core import Block, CloneMap, Region, Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import F64, I32, I64, INDEX
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

patterns = PatternSet()
_LANES = 32


@patterns(gpu.GlobalId)
def global_id(op: gpu.GlobalId, b: Rewriter) -> bool:
    """thread + block * size"""
    axis = gpu.AXES[op.axis]
    first = b.emit(arith.MulI(b.emit(gpu.BlockId(axis)), b.emit(gpu.BlockDim(axis))))
    b.replace_with(op, arith.AddI(b.emit(gpu.ThreadId(axis)), first))
    return True


@patterns(gpu.Shuffle)
def wide_shuffle(op: gpu.Shuffle, b: Rewriter) -> bool:
    """One of 64 bits is two of 32."""
    if op.value.type not in (I64, F64):
        return False
    bits = b.fold(arith.Bitcast(op.value, I64))
    low, half = b.emit(arith.TruncI(bits, I32)), b.emit(arith.Constant.of(32, I64))
    high = b.emit(arith.TruncI(b.emit(arith.ShRUI(bits, half)), I32))
    shuffles = [b.insert(gpu.Shuffle(each, op.offset, op.width, op.mode)) for each in (low, high)]
    low, high = (b.emit(arith.ExtUI(each.result, I64)) for each in shuffles)
    value = b.fold(arith.Bitcast(b.emit(arith.OrI(b.emit(arith.ShLI(high, half)), low)), op.value.type))
    b.replace(op, [value, b.emit(arith.AndI(shuffles[0].valid, shuffles[1].valid))])
    return True


class _Reduction:
    """Each subgroup reduces by shuffles into workgroup memory, and then the first reduces those totals."""

    def __init__(self, op: gpu.AllReduce, b: Rewriter) -> None:
        self.op, self.b = op, b
        b.before(op)
        b.loc = op.loc

    def word(self, number: int) -> Value:
        return self.b.emit(arith.Constant.of(number, I32))

    def split(self) -> tuple[Block, Block]:
        """What has been built, and the rest."""
        head, following = self.b.current_block, self.b.following
        rest = self.b.split_block(following) if following else self.b.add_block(self.region, before=head.next)
        return head, rest

    @property
    def region(self) -> Region:
        assert self.op.block and self.op.block.region
        return self.op.block.region

    def choose(self, condition: Value, *arms: Callable[[], Sequence[Value]]) -> Sequence[Value]:
        """Branch to one of two arms, and go on with what it gives."""
        b, (head, rest) = self.b, self.split()
        starts = [b.add_block(self.region, before=rest) for _ in arms]
        b.at_end(head)
        b.insert(cf.CondBr(condition, starts[0], (), starts[1], ()))
        for start, arm in zip(starts, arms, strict=True):
            b.at_end(start)
            given = arm()
            b.insert(cf.Br(rest, given))
        b.at_start(rest)
        return [rest.add_argument(value.type, b.loc) for value in given]

    def combine(self, lhs: Value, rhs: Value) -> Value:
        b, body = self.b, self.op.regions[0]
        if self.op.kind:
            return b.emit(combiner_for(self.op.kind, lhs.type)(lhs, rhs))
        head, rest = self.split()
        copies: CloneMap = dict(zip(body.arguments, (lhs, rhs), strict=True))
        b.clone_region(body, self.region, rest, copies)
        b.at_end(head)
        b.insert(cf.Br(copies[body.entry], ()))
        for block in body:
            if isinstance(end := copies[block].terminator, gpu.Yield):
                b.before(end)
                b.replace_with(end, cf.Br(rest, end.values))
        b.at_start(rest)
        return rest.add_argument(lhs.type, b.loc)

    def among_lanes(self, value: Value, width: Value) -> Value:
        """Of the first `width` lanes, or all. Only the first lane is sure to have it."""
        b, full = self.b, self.word(_LANES)

        def butterfly(lanes: Value) -> Sequence[Value]:
            total = value
            for level in range(_LANES.bit_length() - 1):
                total = step(total, b.insert(gpu.Shuffle(total, self.word(1 << level), lanes, "xor")))
            return [total]

        def step(total: Value, other: gpu.Shuffle) -> Value:
            if other.width is full:
                return self.combine(total, other.result)
            return self.choose(other.valid, lambda: [self.combine(total, other.result)], lambda: [total])[0]

        return self.choose(b.emit(arith.CmpI("slt", width, full)), lambda: butterfly(width), lambda: butterfly(full))[0]

    def expand(self, totals: Value) -> None:
        b = self.b

        def coordinates(kind: type[gpu.AxisCoordinate]) -> list[Value]:
            return [b.emit(arith.IndexCast(b.emit(kind(axis)), I32)) for axis in gpu.AXES]

        def index(number: Value) -> Value:
            return b.emit(arith.IndexCast(number, INDEX))

        (width, height, depth), (x, y, z) = coordinates(gpu.BlockDim), coordinates(gpu.ThreadId)
        row_start = b.emit(arith.MulI(b.emit(arith.AddI(b.emit(arith.MulI(z, height)), y)), width))
        area = b.emit(arith.MulI(width, height))
        thread, count = b.emit(arith.AddI(row_start, x)), b.emit(arith.MulI(area, depth))
        last_lane = self.word(_LANES - 1)
        lane = b.emit(arith.AndI(thread, last_lane))
        is_first = b.emit(arith.CmpI("eq", lane, self.word(0)))
        own = self.among_lanes(self.op.value, b.emit(arith.SubI(count, b.emit(arith.SubI(thread, lane)))))

        def publish() -> Sequence[Value]:
            subgroup = b.emit(arith.DivSI(thread, self.word(_LANES)))
            return b.insert(memref.Store(own, totals, [index(subgroup)])).results

        self.choose(is_first, publish, tuple)
        b.insert(gpu.Barrier())
        subgroups = b.emit(arith.DivSI(b.emit(arith.AddI(count, last_lane)), self.word(_LANES)))
        has_total = b.emit(arith.CmpI("slt", thread, subgroups))
        zero = b.emit(arith.Constant.index(0))

        def finish() -> Sequence[Value]:
            total = self.among_lanes(b.emit(memref.Load(totals, [index(thread)])), subgroups)
            return b.insert(memref.Store(total, totals, [zero])).results

        self.choose(has_total, finish, tuple)
        b.insert(gpu.Barrier())
        b.replace_with(self.op, memref.Load(totals, [zero]))


@patterns(gpu.Func)
def reductions_over_block(function: gpu.Func, b: Rewriter) -> bool:
    """They become branches, so none may stand inside another op."""
    reductions = function.find_all(gpu.AllReduce)
    if not reductions or not all(op.uniform and op.parent is function for op in reductions):
        return False
    for op in reductions:
        with b.modifying(function):
            totals = function.add_workgroup_buffer(MemRefType((_LANES,), op.value.type, None, gpu.WORKGROUP))
        _Reduction(op, b).expand(totals)
    return True
