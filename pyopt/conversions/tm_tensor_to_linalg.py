"""`--convert-tm-tensor-to-linalg`: attention becomes Linalg ops; scans, scatters and sorts become loops on buffers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf

from pyopt.dialects import arith, bufferization, cf, linalg, math, memref, tensor, tm_tensor
from pyopt.dialects.cf.ops import SIZE_CHECK
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer, static_part
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import UNIT
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.shaped import MemRefType, TensorType
from pyopt.ir.types import F32, I1, I64, INDEX, FloatType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.transforms.linalg.decompose import build_generic
from pyopt.transforms.scf.loop_builder import LoopBuilder

#: From a place along a row to its indices.
Row = Callable[[Mixed], list[Value]]


@declare_pass("convert-tm-tensor-to-linalg", title="ConvertTMTensorToLinalg")
def convert_tm_tensor_to_linalg(root: Op) -> None:
    """Lower torch-mlir's attention to Linalg ops, and its scan, scatter, sort and topk to loops."""
    for op in root.walk(post_order=True):
        if isinstance(op, tm_tensor.Attention):
            _lower_attention(op)
        elif isinstance(op, tm_tensor.WithBody):
            _Loops(op).lower()


def _lower_attention(op: tm_tensor.Attention) -> None:
    """Narrow floats are summed in f32. A row in which no key counts gives zeros, as in PyTorch."""
    b = LoopBuilder.preceding(op)
    query, key, value, *masks, output = (_as_tensor(b, each) for each in op.operands)
    *batch, rows, depth = sizes_of(b, query)
    keys, narrow, rank = sizes_of(b, key)[-2], query.type.scalar, len(batch) + 2
    assert isinstance(narrow, FloatType)
    wide = narrow if narrow.bits >= 32 else F32

    def over(count: int, *loops: int) -> AffineMap:
        """The batch, and these of `count` further loops."""
        return AffineMap.selecting([*range(len(batch)), *[len(batch) + loop for loop in loops]], len(batch) + count)

    def filled(number: float, *sizes: Mixed) -> Value:
        start, empty = b.emit(arith.Constant.of(number, wide)), b.emit(tensor.Empty.build([*batch, *sizes], wide))
        return b.emit(linalg.Fill.build([start], empty, loc=op.loc))

    def multiply_add(inner: ScalarBuilder, x: Value, y: Value, total: Value) -> Value:
        return inner.apply("add", total, inner.apply("mul", inner.convert(x, wide), inner.convert(y, wide)))

    size = b.fold(arith.SIToFP(b.fold(arith.IndexCast(b.value(depth), I64)), wide))
    scale = b.fold(arith.DivF(b.emit(arith.Constant.of(1, wide)), b.fold(math.Sqrt(size))))

    def score(inner: ScalarBuilder, product: Value, *rest: Value) -> Value:
        scaled = inner.apply("mul", product, scale)
        if masks and rest[0].type is I1:
            return inner.apply("select", rest[0], scaled, inner.number(-inf, wide))
        return inner.apply("add", scaled, inner.convert(rest[0], wide)) if masks else scaled

    def power(inner: ScalarBuilder, x: Value, peak: Value, _: Value) -> Value:
        is_empty = inner.emit(arith.CmpF("oeq", peak, inner.number(-inf, wide)))
        return inner.apply("exp", inner.apply("sub", x, inner.apply("select", is_empty, inner.number(0, wide), peak)))

    def mean(inner: ScalarBuilder, x: Value, total: Value, _: Value) -> Value:
        is_empty = inner.emit(arith.CmpF("oeq", total, inner.number(0, wide)))
        return inner.convert(inner.apply("select", is_empty, total, inner.apply("div", x, total)), narrow)

    whole, row, square = AffineMap.identity(rank), over(2, 0), filled(0, rows, keys)
    products = build_generic(b, [(query, over(3, 0, 2)), (key, over(3, 1, 2)), (square, over(3, 0, 1))], multiply_add)
    scores = build_generic(b, [(each, whole) for each in (products, *masks, square)], score)
    peaks = build_generic(
        b, [(scores, whole), (filled(-inf, rows), row)], lambda s, *both: s.apply("max_signed", *both)
    )
    powers = build_generic(b, [(scores, whole), (peaks, row), (square, whole)], power)
    totals = build_generic(b, [(powers, whole), (filled(0, rows), row)], lambda s, *both: s.apply("add", *both))
    zeros = filled(0, rows, sizes_of(b, value)[-1])
    mixed = build_generic(b, [(powers, over(3, 0, 2)), (value, over(3, 2, 1)), (zeros, over(3, 0, 1))], multiply_add)
    result = build_generic(b, [(mixed, whole), (totals, row), (output, whole)], mean)
    if not op.results:
        _store_tensor(b, result, op.outputs[0])
    b.replace(op, [result] * len(op.results))


def _as_tensor(b: LoopBuilder, value: Value) -> Value:
    """Of a buffer, a copy."""
    if not isinstance(value.type, MemRefType):
        return value
    type = TensorType(value.type.shape, value.type.element)
    return b.emit(bufferization.AllocTensor(type, copy=b.emit(bufferization.ToTensor(value, type, restrict=True))))


def _store_tensor(b: LoopBuilder, value: Value, buffer: Value) -> None:
    b.insert(bufferization.MaterializeInDestination(value, buffer, None, writable=True))


class _Loops:
    """Outputs that are tensors are worked on as copies in buffers."""

    def __init__(self, op: tm_tensor.WithBody) -> None:
        self.op, self.b = op, LoopBuilder.preceding(op)
        self.scratch: list[Value] = []

    def lower(self) -> None:
        op, b = self.op, self.b
        buffers = [each if is_buffer(each.type) else self.buffer_like(each) for each in op.outputs]
        for output, buffer in zip(op.outputs, buffers, strict=True) if op.results else ():
            _store_tensor(b, output, buffer)
        with b.before(op):
            if isinstance(op, tm_tensor.Scatter):
                self.scatter(op, *buffers)
            elif isinstance(op, tm_tensor.Scan):
                self.scan(op, *buffers)
            elif isinstance(op, tm_tensor.TopK):
                self.keep_best(op, *buffers)
            else:
                assert isinstance(op, tm_tensor.Sort)
                self.sort(op, buffers)
        results = [_as_tensor(b, buffer) for buffer in buffers] if op.results else []
        for buffer in self.scratch:
            b.insert(memref.Dealloc(buffer))
        b.replace(op, results)

    def buffer_like(self, value: Value) -> Value:
        sizes = sizes_of(self.b, value)
        type = MemRefType(static_part(sizes), value.type.scalar)
        self.scratch.append(self.b.emit(memref.Alloc(type, dynamic_part(sizes))))
        return self.scratch[-1]

    def read(self, array: Value, indices: Sequence[Value]) -> Value:
        return self.b.emit(memref.Load(array, indices) if is_buffer(array.type) else tensor.Extract(array, indices))

    def write(self, value: Value, buffer: Value, indices: Sequence[Value]) -> None:
        self.b.insert(memref.Store(value, buffer, indices))

    def choose(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.b.fold(arith.Select(condition, if_true, if_false))

    def run_body(self, *arguments: Value) -> Value:
        block = self.op.body.entry
        mapping: CloneMap = dict(zip(block.arguments, arguments, strict=True))
        for inner in block.without_terminator():
            self.b.clone(inner, mapping)
        (yielded,) = block.terminator.operands
        result: Value = mapping.get(yielded, yielded)
        return result

    def require_sizes(self, array: Value, wanted: Sequence[Mixed]) -> None:
        for actual, size in zip(sizes_of(self.b, array), wanted, strict=True):
            if not known_integer(agree := self.b.compare("eq", actual, size)):
                problem = f"the sizes of the operands of '{self.op.name}' differ"
                self.b.insert(cf.Assert(agree, problem).with_attributes({SIZE_CHECK: UNIT}))

    def enter_rows(self, op: tm_tensor.AlongRows) -> Row:
        b, dim = self.b, op.dimension
        ranges = [LoopRange(0, size, 1) for each, size in enumerate(sizes_of(b, op.operands[0])) if each != dim]
        # Buffers of the program's own may overlap, and a body with effects has an order.
        if ranges and op.results and all(inner.effects() == () for inner in op.body.entry):
            others = list(b.enter_parallel(ranges))
        else:
            others = [b.enter_for(*each) for each in ranges]
        return lambda place: [*others[:dim], b.value(place), *others[dim:]]

    def scan(self, op: tm_tensor.Scan, output: Value, last: Value) -> None:
        b, (source,), dim = self.b, op.inputs, op.dimension
        sizes = sizes_of(b, source)
        self.require_sizes(output, sizes)
        self.require_sizes(last, [*sizes[:dim], *sizes[dim + 1 :]])
        row = self.enter_rows(op)
        # It runs once, unless the row is empty.
        start = row(b.enter_for(0, b.min(sizes[dim], 1)))
        others = [*start[:dim], *start[dim + 1 :]]
        first = self.read(source, start) if op.inclusive else self.read(last, others)
        self.write(first, output, start)

        def step(place: Value, totals: Sequence[Value]) -> list[Value]:
            total = self.run_body(totals[0], self.read(source, row(place if op.inclusive else b.sub(place, 1))))
            self.write(total, output, row(place))
            return [total]

        (total,) = b.loop(LoopRange(1, sizes[dim], 1), [first], step)
        self.write(total, last, others)

    def scatter(self, op: tm_tensor.Scatter, output: Value) -> None:
        b, (updates, table) = self.b, op.inputs
        (count, *extents), limits = sizes_of(b, updates), sizes_of(b, output)
        self.require_sizes(table, [count, len(op.dimension_map)])
        number, starts = b.enter_for(0, count), [b.value(0)] * len(limits)
        for column, dim in enumerate(op.dimension_map):
            starts[dim] = self.resized(self.read(table, [number, b.value(column)]), INDEX)
        skipped = len(limits) - len(extents)
        for start, extent, limit in zip(starts, [*[1] * skipped, *extents], limits, strict=True):
            fits = b.apply(arith.AndI, b.compare("sge", start, 0), b.compare("sle", start, b.sub(limit, extent)))
            if not known_integer(fits):
                b.insert(cf.Assert(fits, "an index of the scatter is out of bounds"))
        within = [b.enter_for(0, extent) for extent in extents]
        place = [*starts[:skipped], *map(b.add, starts[skipped:], within)]
        self.write(self.run_body(self.read(updates, [number, *within]), self.read(output, place)), output, place)

    def resized(self, number: Value, type: Type) -> Value:
        return self.b.fold(arith.IndexCast(number, type))

    def keep_best(self, op: tm_tensor.TopK, values: Value, indices: Value) -> None:
        """Each element passes along the best, and changes places with any that it beats."""
        b, (source, *numbering), dim = self.b, op.inputs, op.dimension
        sizes, kept = sizes_of(b, source), sizes_of(b, values)[dim]
        for output in (values, indices):
            self.require_sizes(output, [*sizes[:dim], kept, *sizes[dim + 1 :]])
        for given in numbering:
            self.require_sizes(given, sizes)
        row = self.enter_rows(op)
        place = b.enter_for(0, sizes[dim])
        number = self.read(numbering[0], row(place)) if numbering else self.resized(place, indices.type.scalar)

        def step(rank: Value, passing: Sequence[Value]) -> list[Value]:
            held = [self.read(output, row(rank)) for output in (values, indices)]
            wins, loses = self.run_body(passing[0], held[0]), self.run_body(held[0], passing[0])
            is_earlier = b.apply(arith.AndI, b.compare("eq", wins, loses), b.compare("slt", passing[1], held[1]))
            swaps, going_on = (wins, b.apply(arith.OrI, wins, is_earlier)), []
            for output, swap, new, old in zip((values, indices), swaps, passing, held, strict=True):
                self.write(self.choose(swap, new, old), output, row(rank))
                going_on.append(self.choose(swap, old, new))
            return going_on

        b.loop(LoopRange(0, kept, 1), [self.read(source, row(place)), number], step)

    def sort(self, op: tm_tensor.Sort, arrays: Sequence[Value]) -> None:
        """A stable merge sort, from the bottom up."""
        b, sizes = self.b, sizes_of(self.b, arrays[0])
        for array in arrays[1:]:
            self.require_sizes(array, sizes)
        length, copies = sizes[op.dimension], [self.buffer_like(array) for array in arrays]
        largest = b.fold(arith.IndexCast(b.sub(b.apply(arith.MaxSI, length, 1), 1), I64))
        rounds = b.sub(64, self.resized(b.fold(math.Ctlz(largest)), INDEX))
        row = self.enter_rows(op)
        width = b.apply(arith.ShLI, 1, b.enter_for(0, rounds))
        with b.before(b.current_block.terminator):
            place = row(b.enter_for(0, length))
            for array, copy in zip(arrays, copies, strict=True):
                self.write(self.read(array, place), copy, place)
        start = b.enter_for(0, length, b.add(width, width))
        middle = b.min(b.add(start, width), length)
        end = b.min(b.add(middle, width), length)

        def merge(place: Value, heads: Sequence[Value]) -> list[Value]:
            left, right = heads
            pairs = [[self.read(copy, row(b.min(head, b.sub(end, 1)))) for head in heads] for copy in copies]
            in_order = self.run_body(*[each for pair in pairs for each in pair])
            in_reverse = self.run_body(*[each for pair in pairs for each in reversed(pair)])
            overtakes = b.apply(arith.AndI, b.compare("ugt", in_reverse, in_order), b.compare("slt", right, end))
            takes_right = b.apply(arith.OrI, overtakes, b.compare("eq", left, middle))
            for array, (first, second) in zip(arrays, pairs, strict=True):
                self.write(self.choose(takes_right, second, first), array, row(place))
            return [self.choose(takes_right, left, b.add(left, 1)), self.choose(takes_right, b.add(right, 1), right)]

        b.loop(LoopRange(start, end, 1), [start, middle], merge)
