"""Each Linalg op on buffers becomes a launch.

| The op | Its kernel |
|---|---|
| A contraction, such as a matmul | A block takes a tile of outputs, and stages its inputs in workgroup memory. |
| A long associative reduction to few outputs | Blocks reduce parts, and a second launch combines those. |
| Any other | A thread takes each output, and runs its terms in order. |
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from pyopt.analysis.aliases import Aliases
from pyopt.analysis.captures import captured_values
from pyopt.conversions.lower_affine import expand_all
from pyopt.conversions.to_spirv.expansions import can_compute
from pyopt.conversions.to_spirv.kernel import point_at
from pyopt.conversions.to_spirv.matching import Reduction, match_reduction, parallel_loops
from pyopt.conversions.to_spirv.plan import FEW_OUTPUTS, MOST_ITEMS, MOST_ITERATIONS
from pyopt.dialects import affine, arith, cf, gpu, linalg, memref, scf
from pyopt.dialects.arith.combiners import neutral_of
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.core import CloneMap, Op, Region
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import F16, F32, F64, I1, I8, I16, I32, I64, INDEX
from pyopt.ir.values import Value, types_of
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.scf.loop_builder import LoopBuilder

_THREADS = 64
#: The most blocks along an axis that every device allows.
_MOST_BLOCKS = 65535
#: A tile has `_SIDE` threads along each side, each with `_EACH` by `_EACH` outputs, and takes `_DEPTH` terms at a time.
_SIDE, _EACH, _DEPTH = 8, 4, 16
_TILE = _SIDE * _EACH
#: Of a long reduction: the terms for which a block is worth starting, and the most blocks for one output.
_PART, _MOST_PARTS = 32 * _THREADS, 2048
_SCALARS = (I1, I8, I16, I32, I64, INDEX, F16, F32, F64)
_CONTROL = linalg.Index | linalg.Yield | scf.If | scf.Yield | cf.Assert | memref.Load | memref.Dim | affine.Apply

#: The value of each loop of the op.
Point = dict[int, Value]


class _Nest(LoopBuilder):
    """Builds the launches for one op."""

    def __init__(self, op: linalg.StructuredOp) -> None:
        super().__init__(op.loc)
        self.before(op)
        self.op, self.parallel = op, parallel_loops(op)
        self.extents = [self.size(op.operands[position], dim) for position, dim in op.loop_sources()]
        self.reduced = [loop for loop in range(len(self.extents)) if loop not in self.parallel]

    def count(self, loops: Sequence[int]) -> Value:
        return reduce(self.mul, [self.extents[loop] for loop in loops], self.value(1)) if loops else self.value(1)

    def groups(self, count: Mixed, size: Mixed) -> Value:
        return self.apply(arith.DivUI, self.add(count, self.sub(size, 1)), size)

    def point(self, loops: Sequence[int], number: Value) -> Point:
        return point_at(self, self.extents, loops, number)

    def enter_launch(self, grid: Sequence[Mixed], block: Sequence[int]) -> gpu.Launch:
        launch = self.insert(gpu.Launch.build(self.values([*grid, 1, 1][:3]), self.values([*block, 1, 1][:3])))
        self.at_start(launch.body.entry)
        return launch

    def enter_if(self, condition: Value) -> None:
        self.at_start(self.insert(scf.If.build(condition)).then_region.entry)

    def enter_threads(self, count: Value) -> Value:
        """Launch `count` threads, go on in one, and give its number."""
        blocks = self.groups(count, _THREADS)
        launch = self.enter_launch([self.min(blocks, _MOST_BLOCKS), self.groups(blocks, _MOST_BLOCKS)], [_THREADS])
        block = self.add(self.mul(launch.block_ids[1], _MOST_BLOCKS), launch.block_ids[0])
        number = self.add(self.mul(block, _THREADS), launch.thread_ids[0])
        self.enter_if(self.compare("ult", number, count))
        return number

    def indices(self, position: int, point: Point) -> list[Value]:
        loops = [point.get(loop) or self.value(0) for loop in range(len(self.extents))]
        return expand_all(self, self.op.maps[position], loops)

    def load(self, position: int, point: Point) -> Value:
        operand = self.op.operands[position]
        return self.emit(memref.Load(operand, self.indices(position, point))) if is_buffer(operand.type) else operand

    def store(self, position: int, point: Point, value: Value) -> None:
        self.insert(memref.Store(value, self.op.operands[position], self.indices(position, point)))

    def run(self, point: Point, elements: Sequence[Value], skipped: Sequence[Op] = ()) -> CloneMap:
        """Copy the body, for these elements of the first operands."""
        copies: CloneMap = dict(zip(self.op.payload.arguments, elements, strict=False))
        for inner in self.op.payload.without_terminator():
            if isinstance(inner, linalg.Index):
                copies[inner.result] = point[inner.dim]
            elif inner not in skipped:
                for index in self.clone(inner, copies).find_all(linalg.Index):
                    self.replace(index, point[index.dim])
        return copies

    def updated(self, point: Point, elements: Sequence[Value]) -> list[Value]:
        copies = self.run(point, elements)
        return [copies.get(value, value) for value in self.op.yielded]

    def inputs(self, point: Point) -> list[Value]:
        return [self.load(position, point) for position in range(self.op.input_count)]


def _each_output(b: _Nest) -> None:
    op, terms = b.op, b.count(b.reduced)
    output = b.point(b.parallel, b.enter_threads(b.count(b.parallel)))
    stays = not any(
        AffineDim(loop) in index.walk() for map in op.destination_maps for index in map.results for loop in b.reduced
    )
    if b.reduced and not (stays and len({*op.operands[op.input_count :]} - {*op.input_values}) == len(op.destinations)):
        output |= b.point(b.reduced, b.enter_for(0, terms))
    values: Sequence[Value] = [b.load(position, output) for position in op.destination_positions]

    def step(number: Value, carried: Sequence[Value]) -> Sequence[Value]:
        point = output | b.point(b.reduced, number)
        return b.updated(point, [*b.inputs(point), *carried])

    is_whole = len(output) == len(b.extents)
    values = (
        b.updated(output, [*b.inputs(output), *values]) if is_whole else b.loop(LoopRange(0, terms, 1), values, step)
    )
    for position, value in zip(op.destination_positions, values, strict=True):
        b.store(position, output, value)


def _in_parts(b: _Nest, reduction: Reduction) -> None:
    op, outputs, terms, type = b.op, b.count(b.parallel), b.count(b.reduced), reduction.term.type
    assert reduction.kind
    parts = b.min(b.groups(terms, _PART), _MOST_PARTS)
    totals = b.emit(gpu.Alloc(MemRefType((DYNAMIC, DYNAMIC), type), [outputs, parts]))

    def combined(total: Value, term: Value) -> list[Value]:
        return list(b.clone(reduction.combiner[0], {reduction.accumulator: total, reduction.term: term}).results)

    launch = b.enter_launch([parts, outputs], [_THREADS])
    (part, number, _), thread = launch.block_ids, launch.thread_ids[0]
    output = b.point(b.parallel, number)

    def step(term: Value, carried: Sequence[Value]) -> Sequence[Value]:
        point = output | b.point(b.reduced, term)
        return combined(
            carried[0], b.run(point, b.inputs(point), reduction.combiner).get(reduction.term, reduction.term)
        )

    own = LoopRange(b.add(b.mul(part, _THREADS), thread), terms, b.mul(parts, _THREADS))
    (subtotal,) = b.loop(own, [b.emit(arith.Constant(neutral_of(reduction.kind, type)))], step)
    total = b.emit(gpu.AllReduce(subtotal, Region(), reduction.kind, True))
    b.enter_if(b.compare("eq", thread, 0))
    b.insert(memref.Store(total, totals, [number, part]))

    b.before(op)
    each = b.enter_threads(outputs)
    output = b.point(b.parallel, each)
    first = [b.load(op.input_count, output)]
    (total,) = b.loop(
        LoopRange(0, parts, 1),
        first,
        lambda part, so_far: combined(so_far[0], b.emit(memref.Load(totals, [each, part]))),
    )
    b.store(op.input_count, output, total)
    b.before(op)
    b.insert(gpu.Dealloc(totals))


class _Contraction(NamedTuple):
    """The parallel loops that only the first input follows, that only the second does, and the others."""

    rows: list[int]
    columns: list[int]
    batches: list[int]


def _as_contraction(b: _Nest) -> _Contraction | None:
    op = b.op
    if (
        not (len(op.operands) == 3 and op.input_count == 2 and b.reduced)
        or op.index_ops
        or op.destinations[0] in op.input_values
    ):
        return None
    first, second, output = (
        {part.position for index in map.results for part in index.walk() if isinstance(part, AffineDim)}
        for map in op.maps
    )
    rows, columns = (
        [loop for loop in b.parallel if loop in own - other] for own, other in ((first, second), (second, first))
    )
    batches = [loop for loop in b.parallel if loop not in rows + columns]
    counts = [known_integer(b.count(loops)) for loops in (rows, columns, batches)]
    fits = all(count is None or _SIDE <= count <= _MOST_BLOCKS * _TILE for count in counts[:2])
    return (
        _Contraction(rows, columns, batches)
        if fits and (counts[2] or 0) <= _MOST_BLOCKS and output <= {*b.parallel}
        else None
    )


def _in_tiles(b: _Nest, loops: _Contraction) -> None:
    """Reads beyond an edge are clamped, and their outputs not stored. Each output's terms keep their order."""
    sides = loops.rows, loops.columns
    lengths, terms = [b.count(side) for side in sides], b.count(b.reduced)
    grid = [b.groups(lengths[1], _TILE), b.groups(lengths[0], _TILE), b.count(loops.batches)]
    launch = b.enter_launch(grid, [_SIDE, _SIDE])
    tiles = [
        launch.add_workgroup_buffer(MemRefType((_DEPTH, _TILE), linalg.element_of(each), None, gpu.WORKGROUP))
        for each in b.op.input_values
    ]
    batch = b.point(loops.batches, launch.block_ids[2])
    corners, threads = [b.mul(launch.block_ids[axis], _TILE) for axis in (1, 0)], launch.thread_ids[1::-1]
    thread = b.add(b.mul(threads[0], _SIDE), threads[1])

    def along(side: int, place: Value) -> Point:
        return b.point(sides[side], b.min(b.add(corners[side], place), b.sub(lengths[side], 1)))

    places = [[b.add(threads[side], _SIDE * number) for number in range(_EACH)] for side in (0, 1)]
    lines = [[along(side, place) for place in places[side]] for side in (0, 1)]
    outputs = [batch | row | column for row, column in itertools.product(*lines)]

    def stage(first: Value, number: Value) -> Sequence[Value]:
        depth, place = b.apply(arith.DivUI, number, _TILE), b.apply(arith.RemUI, number, _TILE)
        term = b.point(b.reduced, b.min(b.add(first, depth), b.sub(terms, 1)))
        for side, tile in enumerate(tiles):
            b.insert(memref.Store(b.load(side, batch | term | along(side, place)), tile, [depth, place]))
        return ()

    def multiply(depth: Value, totals: Sequence[Value]) -> Sequence[Value]:
        factors = [
            [b.emit(memref.Load(tile, [depth, place])) for place in own]
            for tile, own in zip(tiles, places, strict=True)
        ]
        return [
            b.updated({}, [*pair, total])[0] for pair, total in zip(itertools.product(*factors), totals, strict=True)
        ]

    def slab(first: Value, totals: Sequence[Value]) -> Sequence[Value]:
        b.loop(LoopRange(0, _DEPTH * _TILE, _SIDE * _SIDE), (), lambda start, _: stage(first, b.add(start, thread)))
        b.insert(gpu.Barrier())
        totals = b.loop(LoopRange(0, b.min(b.sub(terms, first), _DEPTH), 1), totals, multiply)
        b.insert(gpu.Barrier())
        return totals

    totals = b.loop(LoopRange(0, terms, _DEPTH), [b.load(2, output) for output in outputs], slab)
    inside = [
        [b.compare("ult", b.add(corners[side], place), lengths[side]) for place in places[side]] for side in (0, 1)
    ]
    for output, total, pair in zip(outputs, totals, itertools.product(*inside), strict=True):
        with b.before(launch.body.entry.terminator):
            b.enter_if(b.emit(arith.AndI(*pair)))
            b.store(2, output, total)


def _fits_a_kernel(op: linalg.StructuredOp, aliases: Aliases) -> bool:
    inside = op.regions[0].walk()
    if op.results or op.enclosing(gpu.Launch) or op.enclosing(gpu.Module):
        return False
    if not all(
        isinstance(each, _CONTROL) or (each.dialect in ("arith", "math") and can_compute(each)) for each in inside
    ):
        return False
    used = [*op.operands, *captured_values(op.regions[0])]
    for type in types_of([*used, *(result for each in inside for result in each.results)]):
        if isinstance(type, MemRefType) and not (type.strided and type.element_count <= MOST_ITEMS):
            return False
        if (type.element if isinstance(type, MemRefType) else type) not in _SCALARS:
            return False
    read = [value for value in used[len(op.operands) :] if is_buffer(value.type)]
    return not any(
        aliases.may_revisit(output)
        or output in read
        or any(other is not output and is_buffer(other.type) and aliases.may_alias(output, other) for other in used)
        for output in op.destinations
    )


def _launch(op: linalg.StructuredOp) -> None:
    """An op in which one thread would loop for too long stays."""
    b, reduction = _Nest(op), match_reduction(op)
    outputs, terms = known_integer(b.count(b.parallel)), known_integer(b.count(b.reduced))
    is_long = terms is not None and terms > MOST_ITERATIONS
    has_few = outputs is not None and outputs <= (_MOST_BLOCKS if is_long else FEW_OUTPUTS)
    if not is_long and (loops := _as_contraction(b)):
        _in_tiles(b, loops)
    elif (
        reduction
        and reduction.kind
        and has_few
        and (terms is None or terms > _PART)
        and reduction.term.type is not INDEX
    ):
        _in_parts(b, reduction)
    elif not is_long:
        _each_output(b)
    else:
        return
    op.erase()


@declare_pass("convert-linalg-to-gpu", title="ConvertLinalgToGPU")
def convert_linalg_to_gpu(
    root: Op, *, trust_callers: bool = option(False, "Assume that a function's arguments do not overlap")
) -> None:
    """Turn each Linalg op on buffers that do not overlap into a launch."""
    aliases = Aliases(trusts_callers=trust_callers)
    for op in [op for op in root.find_all(linalg.StructuredOp) if _fits_a_kernel(op, aliases)]:
        _launch(op)
