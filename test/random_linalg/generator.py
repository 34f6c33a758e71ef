"""Writes the program of a seed."""

import math
import random

import numpy as np

from .program import MOST_INTERPRETED, Argument, Nest, Program
from .scalars import BINARY, COMBINERS, DTYPES, UNARY, conversion

#: How many points the largest op may have, and how often.
_SCALES = {4: 15, 100: 25, 3000: 25, 100_000: 22, 2_000_000: 9, 10_000_000: 4}
#: Vulkan kernels do not take the narrow types.
_ELEMENTS = {"i8": 1, "i16": 1, "i32": 30, "i64": 20, "f32": 30, "f64": 18}
_SPECIAL_FLOATS = (0.0, -0.0, np.inf, -np.inf, np.nan, 1e10, -3e-9)


def generate(seed, most_points=10_000_000):
    with np.errstate(all="ignore"):
        return _Generator(seed, most_points).write()


def _typed(operands):
    return f"{', '.join(each.name for each, _ in operands)} : {', '.join(each.type for each, _ in operands)}"


def _map(loops, count):
    return f"affine_map<({', '.join(f'd{n}' for n in range(count))}) -> ({', '.join(f'd{n}' for n in loops)})>"


class _Generator:
    def __init__(self, seed, most_points):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.program, self.element = Program(), self.weighted(_ELEMENTS)
        self.sizes = self.split(min(self.weighted(_SCALES), most_points))
        self.is_static, self.has_whole_numbers = self.chance(0.4), self.chance(0.6)
        self.static_sizes = [size for size in self.sizes if self.is_static and self.chance(0.9)]
        self.aliasing, self.striding = self.random.choice((0, 0.15, 0.5)), self.random.choice((0, 0.3, 0.8))

    def chance(self, probability):
        return self.random.random() < probability

    def weighted(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def split(self, points):
        """Three sizes whose product is at most `points`."""
        points = points if self.chance(0.3) else self.random.randint(points // 4, points)
        first = int(points ** self.random.choice((0, 1, 1 / 2, 1 / 3, self.random.random()))) or 1
        is_square = first * first <= points and self.chance(0.5)
        second = first if is_square else int((points // first) ** self.random.choice((0, 1, self.random.random())))
        sizes = [first, second, points // first // max(second, 1)]
        if self.chance(0.06):
            sizes[self.random.randrange(3)] = 0
        return sizes

    def write(self):
        program, length = self.program, self.random.randint(1, 4)
        kinds = (self.fill, self.elementwise, self.elementwise, self.convert, self.transpose, self.broadcast)
        kinds += (self.reduce, self.reduce, self.contract, self.contract, self.convolve)
        while len(program.nests) < length and program.after is not None:
            argument_count, memory_count = len(program.arguments), len(program.before)
            nest = self.random.choice(kinds)()
            if self.run(nest):
                program.nests.append(nest)
            else:
                del program.arguments[argument_count:], program.before[memory_count:], program.after[memory_count:]
        return program

    def run(self, nest):
        if not nest.depends_on_order(self.program.after):
            return nest.run_at_once(self.program.after)
        if math.prod(nest.extents) <= MOST_INTERPRETED:
            nest.run_point_by_point(self.program.after)
        else:
            self.program.after = None
        return True

    # Arguments

    def extents(self, least=0):
        return tuple(self.random.sample(self.sizes, max(least, self.weighted({0: 1, 1: 6, 2: 8, 3: 6}))))

    def operand(self, extents, loops, element=None):
        """An argument that an earlier op uses, or a new one."""
        shape, element = tuple(_size(subscript, extents) for subscript in loops), element or self.element
        fitting = [each for each in self.program.arguments if (each.shape, each.element) == (shape, element)]
        is_reused = fitting and self.chance(0.5 if self.program.nests else 0.15)
        return self.random.choice(fitting) if is_reused else self.argument(shape, element, fitting), tuple(loops)

    def argument(self, shape, element, fitting):
        if fitting and self.chance(self.aliasing):
            twin = self.random.choice(fitting)
            memory, offset, strides = twin.memory, twin.offset, twin.strides
        else:
            strides = self.strides(shape) if self.chance(self.striding) else _row_major(shape)
            reaches = [stride * max(size - 1, 0) for size, stride in zip(shape, strides, strict=True)]
            span = sum(map(abs, reaches)) + 1
            memory = self.memory(element, span)
            slack = len(self.program.before[memory]) - span
            offset = self.random.randint(0, slack) - sum(reach for reach in reaches if reach < 0)
        name, type = f"%a{len(self.program.arguments)}", self.type(shape, strides, element)
        self.program.arguments.append(Argument(name, element, memory, offset, shape, strides, type))
        return self.program.arguments[-1]

    def strides(self, shape):
        """Dimensions in any order, with gaps, backwards, or all on one element."""
        strides, span = [0] * len(shape), self.random.choice((1, 1, 2))
        for dim in self.random.sample(range(len(shape)), len(shape)):
            strides[dim] = span * self.weighted({1: 16, -1: 3, 0: 1})
            span *= max(shape[dim], 1) + self.chance(0.3)
        return tuple(strides)

    def memory(self, element, span):
        before, dtype = self.program.before, DTYPES[element]
        fitting = [number for number, each in enumerate(before) if each.dtype == dtype and len(each) >= span]
        if fitting and self.chance(self.aliasing):
            return self.random.choice(fitting)
        before.append(self.contents(dtype, span + self.random.randrange(8)))
        self.program.after.append(before[-1].copy())
        return len(before) - 1

    def contents(self, dtype, count):
        if np.issubdtype(dtype, np.integer):
            return self.numbers.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, endpoint=True)
        if self.has_whole_numbers:
            return self.numbers.integers(-1, 3, count, np.int8).astype(dtype)
        values = self.numbers.standard_normal(count, dtype)
        if self.chance(0.3):
            values[self.numbers.integers(0, count, 6)] = self.numbers.choice(_SPECIAL_FLOATS, 6)
        return values

    def type(self, shape, strides, element):
        sizes = "".join(f"{size}x" if size in self.static_sizes else "?x" for size in shape)
        if strides == _row_major(shape) and self.chance(0.9):
            return f"memref<{sizes}{element}>"
        steps = ", ".join(str(stride) if stride and self.is_static else "?" for stride in strides)
        return f"memref<{sizes}{element}, strided<[{steps}], offset: ?>>"

    # Ops

    def fill(self):
        extents, element = self.extents(), self.element
        output = self.operand(extents, range(len(extents)))
        value, name = DTYPES[element](self.random.randint(-2, 2)), f"%c{len(self.program.nests)}"
        text = f"{name} = arith.constant {value} : {element}\n"
        text += f"linalg.fill ins({name} : {element}) outs({_typed([output])})"
        return Nest(text, extents, [], output, lambda: value)

    def generic(self, extents, inputs, output, body, term):
        operands, count = [*inputs, output], len(extents)
        maps = ", ".join(_map(loops, count) for _, loops in operands)
        iterators = ", ".join(['"parallel"'] * count)
        arguments = ", ".join(f"%x{n}: {each.element}" for n, (each, _) in enumerate(operands))
        text = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}\n"
        text += f"    ins({_typed(inputs)}) outs({_typed([output])}) {{\n^bb0({arguments}):\n"
        return Nest(f"{text}{body}\n  linalg.yield %r : {output[0].element}\n}}", extents, inputs, output, term)

    def elementwise(self):
        """`outer(inner(x0, x1), x0)`, or a function of one value around `inner`."""
        extents, element = self.extents(), self.element
        loops, unary, binary = range(len(extents)), UNARY[element[0]], BINARY[element[0]]
        some_loops = self.random.sample(loops, self.random.randint(0, len(loops))) if self.chance(0.3) else loops
        inputs = [self.operand(extents, loops), self.operand(extents, some_loops)]
        inner, outer = self.random.choice(list(binary)), self.random.choice([*unary, *binary])
        body = f"  %t = {inner} %x0, %x1 : {element}\n  %r = {outer} %t{', %x0' * (outer in binary)} : {element}"

        def term(x0, x1):
            t = np.asarray(binary[inner](x0, x1))
            return binary[outer](t, x0) if outer in binary else unary[outer](t)

        return self.generic(extents, inputs, self.operand(extents, loops), body, term)

    def convert(self):
        extents, target = self.extents(), self.element
        source = self.random.choice([each for each in ("i32", "i64", "f32", "f64") if conversion(each, target)])
        inputs, output = (
            [self.operand(extents, range(len(extents)), source)],
            self.operand(extents, range(len(extents))),
        )
        body = f"  %r = {conversion(source, target)} %x0 : {source} to {target}"
        return self.generic(extents, inputs, output, body, lambda x: x.astype(DTYPES[target]))

    def named(self, name, extents, input_loops, output_loops, suffix="", term=lambda x: x, combiner=None):
        inputs = [self.operand(extents, loops) for loops in input_loops]
        output = self.operand(extents, output_loops)
        text = f"linalg.{name} ins({_typed(inputs)}) outs({_typed([output])}) {suffix}"
        return Nest(text, extents, inputs, output, term, combiner)

    def transpose(self):
        extents = self.extents(least=1)
        loops = range(len(extents))
        order = self.random.sample(loops, len(loops))
        inverse = [order.index(loop) for loop in loops]
        return self.named("transpose", extents, [inverse], loops, f"permutation = {order}")

    def some_loops(self, extents):
        """At least one of the loops, and the others."""
        chosen = sorted(self.random.sample(range(len(extents)), self.random.randint(1, len(extents))))
        return chosen, [loop for loop in range(len(extents)) if loop not in chosen]

    def broadcast(self):
        added, kept = self.some_loops(extents := self.extents(least=1))
        return self.named("broadcast", extents, [kept], range(len(extents)), f"dimensions = {added}")

    def reduce(self):
        reduced, kept = self.some_loops(extents := self.extents(least=1))
        element, names = self.element, list(COMBINERS[self.element[0]])
        combiner = names[0] if self.chance(0.4) else self.random.choice(names)
        body = f"(%x: {element}, %acc: {element}) {{\n  %r = {combiner} %acc, %x : {element}\n"
        suffix = f"dimensions = {reduced} {body}  linalg.yield %r : {element}\n}}"
        return self.named("reduce", extents, [range(len(extents))], kept, suffix, combiner=combiner)

    def contract(self):
        name, count, input_loops, output_loops = self.random.choice(
            [("dot", 1, [(0,), (0,)], ()), ("matvec", 2, [(0, 1), (1,)], (0,))]
            + [("matmul", 3, [(0, 2), (2, 1)], (0, 1))] * 3
        )
        extents, add = tuple(self.random.sample(self.sizes, count)), f"arith.add{self.element[0]}"
        return self.named(name, extents, input_loops, output_loops, term=np.multiply, combiner=add)

    def convolve(self):
        rank, add = self.random.choice((1, 2)), f"arith.add{self.element[0]}"
        first, second, third = self.random.sample(self.sizes, 3)
        extents = (first, second) if rank == 1 else (first, second, min(third, 3), max(min(third // 3, 2), 1))
        places, window = range(rank), range(rank, 2 * rank)
        image = list(zip(places, window, strict=True))
        return self.named(f"conv_{rank}d", extents, [image, window], places, term=np.multiply, combiner=add)


def _size(subscript, extents):
    if isinstance(subscript, int):
        return extents[subscript]
    return max(1 + sum(extents[loop] - 1 for loop in subscript), 0)


def _row_major(shape):
    return tuple(math.prod(shape[dim + 1 :]) for dim in range(len(shape)))
