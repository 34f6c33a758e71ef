"""Runs affine programs on integers. None stands for a value that was never written; a wrong subscript raises."""

import math
import operator
from itertools import product

from pyopt.ir.affine.simplify import evaluate
from pyopt.ir.elements import DenseElementsAttr

BINARY = {
    "arith.addi": operator.add,
    "arith.muli": operator.mul,
    "arith.ori": operator.or_,
    "arith.andi": operator.and_,
}


class Buffer:
    def __init__(self, shape, cells=None, offset=0, strides=None):
        self.strides = strides or [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]
        self.shape, self.offset = shape, offset
        self.cells = [None] * math.prod(shape) if cells is None else cells

    def holds(self, indices):
        return all(0 <= index < size for index, size in zip(indices, self.shape, strict=True))

    def position(self, indices):
        if not self.holds(indices):
            raise IndexError(f"{indices} is outside {self.shape}")
        return self.offset + sum(map(operator.mul, indices, self.strides))


def combined(function, first, second):
    if isinstance(first, list):
        return [combined(function, *pair) for pair in zip(first, second, strict=True)]
    return None if first is None or second is None else function(first, second) % 2**64


class Interpreter:
    """A vector is a flat list of its elements."""

    def __init__(self, module):
        self.functions = {op.sym_name: op for op in module.regions[0].entry}
        self.values = {}

    def call(self, name, arguments):
        return self.run(self.functions[name].body, arguments)

    def run(self, region, arguments=()):
        if region.is_empty:
            return []
        self.values.update(zip(region.arguments, arguments, strict=True))
        for op in region.entry:
            operands = self.get(op.operands)
            if op.terminator:
                return operands
            if op.name in BINARY:
                results = [combined(BINARY[op.name], *operands)]
            else:
                results = getattr(self, op.name.replace(".", "_"))(op, *operands)
            self.values.update(zip(op.results, results or (), strict=True))
        raise AssertionError

    def get(self, values):
        return [self.values[value] for value in values]

    def applied(self, map, inputs):
        numbers = self.get(inputs)
        return [evaluate(each, numbers[: map.dim_count], numbers[map.dim_count :]) for each in map.results]

    def iterations(self, lower, upper, step):
        return range(max(self.applied(*lower)), min(self.applied(*upper)), step)

    def affine_for(self, op, *_):
        carried = self.get(op.inits)
        for index in self.iterations(op.lower_bound, op.upper_bound, op.step):
            carried = self.run(op.body, [index, *carried])
        return carried

    def affine_parallel(self, op, *_):
        """Backwards, since any order must do. Its reductions are sums."""
        totals = [0] * len(op.results)
        for point in reversed(list(product(*map(self.iterations, op.lower_bounds, op.upper_bounds, op.steps)))):
            totals = combined(operator.add, totals, self.run(op.body, point))
        return totals

    def affine_if(self, op, *_):
        numbers = zip(self.applied(op.condition, op.inputs), op.condition.equalities, strict=True)
        holds = all(number == 0 if is_equality else number >= 0 for number, is_equality in numbers)
        return self.run(op.then_region if holds else op.else_region)

    def affine_apply(self, op, *_):
        return self.applied(op.map, op.inputs)

    def affine_min(self, op, *_):
        return [min(self.applied(op.map, op.inputs))]

    def affine_max(self, op, *_):
        return [max(self.applied(op.map, op.inputs))]

    def affine_load(self, op, buffer, *_):
        """Where a program reads what nobody wrote, fusion may have left no cell at all."""
        indices = self.applied(op.map, op.inputs)
        return [None if op.memref.op and not buffer.holds(indices) else buffer.cells[buffer.position(indices)]]

    def affine_store(self, op, value, buffer, *_):
        buffer.cells[buffer.position(self.applied(op.map, op.inputs))] = value

    def affine_dma_start(self, op, *_):
        (source, target, _), rest = op.parts()
        count, *stride = self.get(rest)
        distance, run = stride or (count, count)
        ends = []
        for place in (source, target):
            buffer = self.values[place.memref]
            start = buffer.position(self.applied(place.map, place.inputs))
            gap = run if place.memref.type.memory_space else distance
            ends.append([(buffer.cells, start + each // run * gap + each % run) for each in range(count)])
        for (read, at), (written, to) in zip(*ends, strict=True):
            written[to] = read[at]

    def affine_dma_wait(self, op, *_):
        pass

    def arith_constant(self, op):
        is_vector = isinstance(op.value, DenseElementsAttr)
        return [list(op.value.numbers) if is_vector else op.value.value]

    def arith_cmpi(self, op, first, second):
        assert op.predicate == "ule"
        return [first <= second]

    def arith_maxsi(self, op, first, second):
        return [max(first, second)]

    def scf_if(self, op, condition):
        return self.run(op.regions[not condition])

    def memref_extract_aligned_pointer_as_index(self, op, buffer):
        return [id(buffer.cells) << 12]

    def arith_index_cast(self, op, value):
        return [value]

    def arith_select(self, op, mask, first, second):
        return [[one if is_set else other for is_set, one, other in zip(mask, first, second, strict=True)]]

    def func_call(self, op, *arguments):
        return self.call(op.callee, arguments)

    def memref_alloc(self, op):
        return [Buffer(op.memref.type.shape)]

    def memref_dealloc(self, op, buffer):
        buffer.cells.clear()

    def memref_subview(self, op, source):
        sizes = [each if isinstance(each, int) else self.values[each] for each in op.result_sizes]
        return [Buffer(sizes, source.cells, source.position(op.static_offsets), source.strides[-len(sizes) :])]

    def memref_dim(self, op, buffer, dim):
        return [buffer.shape[dim]]

    def ub_poison(self, op):
        return [None]

    def vector_broadcast(self, op, value):
        return [[value] * math.prod(op.result.type.shape)]

    def vector_create_mask(self, op, *sizes):
        return [[all(map(operator.lt, lane, sizes)) for lane in product(*map(range, op.result.type.shape))]]

    def vector_reduction(self, op, lanes):
        return [None if None in lanes else sum(lanes) % 2**64]

    def lanes(self, op, vector):
        """The position of each element that a transfer moves; None where it is masked or outside."""
        buffer, start, dims = self.values[op.base], self.get(op.indices), op.permutation_map.dim_positions
        for lane in product(*map(range, vector.type.shape)):
            offsets = dict(zip(dims, lane, strict=True))
            indices = [index + offsets.get(dim, 0) for dim, index in enumerate(start)]
            is_on = True
            if op.mask:
                in_mask = Buffer(op.mask.type.shape).position([offsets[dim] for dim in sorted(dims)])
                is_on = self.values[op.mask][in_mask]
            yield buffer.position(indices) if is_on and buffer.holds(indices) else None

    def vector_transfer_read(self, op, buffer, *_):
        return [[None if position is None else buffer.cells[position] for position in self.lanes(op, op.result)]]

    def vector_transfer_write(self, op, elements, buffer, *_):
        for element, position in zip(elements, self.lanes(op, op.value), strict=True):
            if position is not None:
                buffer.cells[position] = element
