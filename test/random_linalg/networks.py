"""Writes the network of a seed: layers on tensors, as model exporters write them, with NumPy's value of each.

All values are small whole numbers, so that sums are exact in any order.
"""

import itertools
import math
import random
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .scalars import DTYPES

_SIZES = (1, 1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 24, 33, 48, 64, 65, 100, 130)
_MOST_ELEMENTS, _MOST_POINTS = 150_000, 4_000_000
#: Larger values are wrapped before they are multiplied or summed.
_LARGEST = 64
_OPS = {
    "add": ("arith.addf", "arith.addi", np.add),
    "sub": ("arith.subf", "arith.subi", np.subtract),
    "mul": ("arith.mulf", "arith.muli", np.multiply),
    "max": ("arith.maximumf", "arith.maxsi", np.maximum),
    "min": ("arith.minimumf", "arith.minsi", np.minimum),
}


class Tensor(NamedTuple):
    name: str
    array: np.ndarray
    element: str

    @property
    def shape(self):
        return self.array.shape


class Network(NamedTuple):
    text: str
    arguments: list
    results: list

    def __str__(self):
        return self.text


def generate(seed):
    return _Generator(seed).write()


def _subscript(index):
    """An index is a loop, or a dictionary from loops to their factors."""
    return f"d{index}" if isinstance(index, int) else " + ".join(f"d{d} * {by}" for d, by in index.items()) or "0"


def _over_loops(array, indices, extents):
    strides = [0] * len(extents)
    for index, stride in zip(indices, array.strides, strict=True):
        for loop, factor in ({index: 1} if isinstance(index, int) else index).items():
            strides[loop] += factor * stride
    return as_strided(array, extents, strides)


class _Writer:
    """Emits single ops."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.element = self.random.choice(("f32", "f32", "f32", "f64", "i32"))
        self.dynamic = set(self.random.sample(range(1, 140), self.random.choice((0, 0, 0, 30, 139))))
        self.lines, self.resources, self.arguments = [], [], {}
        self.names = (f"%v{number}" for number in itertools.count())

    def chance(self, probability):
        return self.random.random() < probability

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def type(self, shape, element, dynamic=None):
        dynamic = [size in self.dynamic for size in shape] if dynamic is None else dynamic
        sizes = ["?" if is_dynamic else size for size, is_dynamic in zip(shape, dynamic, strict=True)]
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>"

    def type_of(self, tensor):
        return self.type(tensor.shape, tensor.element)

    def size(self, size):
        if size not in self.dynamic:
            return str(size)
        self.arguments[f"%n{size}: index"] = size
        return f"%n{size}"

    def emit(self, text):
        self.lines.append(f"{(name := next(self.names))} = {text}")
        return name

    def tensor(self, text, array, element, type=None):
        """`type` is what the op gives, if that is not the usual type of the array."""
        tensor = Tensor(self.emit(text), array.astype(np.int64, order="C"), element)
        if type in (None, self.type_of(tensor)):
            return tensor
        return self.tensor(f"tensor.cast {tensor.name} : {type} to {self.type_of(tensor)}", array, element)

    def scalar(self, number, element):
        return self.emit(f"arith.constant {float(number) if element[0] == 'f' else number} : {element}")

    def data(self, shape, element=None, constant=0.7):
        element = element or self.element
        array = self.numbers.integers(-3, 4, shape)
        stored = array.astype(DTYPES[element])
        if self.dynamic & set(shape) or not self.chance(constant):
            self.arguments[f"{(name := next(self.names))}: {self.type(shape, element)}"] = stored
            return Tensor(name, array, element)
        value = f'dense<"0x{stored.tobytes().hex()}">'
        if self.chance(0.5):
            value = f"dense_resource<w{len(self.resources)}>"
            self.resources.append(f'w{len(self.resources)}: "0x08000000{stored.tobytes().hex()}"')
        return self.tensor(f"arith.constant {value} : {self.type(shape, element)}", array, element)

    def empty(self, shape, element):
        sizes = ", ".join(self.size(size) for size in shape if size in self.dynamic)
        return self.tensor(f"tensor.empty({sizes}) : {self.type(shape, element)}", np.zeros(shape), element)

    def filled(self, shape, number):
        value, empty = self.scalar(number, self.element), self.empty(shape, self.element)
        text = f"linalg.fill ins({value} : {self.element}) outs({self.typed([empty])}) -> {self.type_of(empty)}"
        return self.tensor(text, np.full(shape, number), self.element)

    def typed(self, tensors):
        return f"{', '.join(each.name for each in tensors)} : {', '.join(map(self.type_of, tensors))}"

    def op(self, name):
        return _OPS[name][self.element[0] == "i"]

    def generic(self, extents, inputs, output, body, term, combiner=None):
        """Each operand is a tensor and its indices. `body` computes `%t` from `%x0`, `%x1`, ..., as `term` does."""
        (start, kept), operands = output, [*inputs, output]
        loops = ", ".join(f"d{loop}" for loop in range(len(extents)))
        maps = [f"affine_map<({loops}) -> ({', '.join(map(_subscript, indices))})>" for _, indices in operands]
        reduced = tuple(loop for loop in range(len(extents)) if loop not in kept)
        iterators = ['"reduction"' if loop in reduced else '"parallel"' for loop in range(len(extents))]
        arguments = ", ".join(f"%x{number}: {each.element}" for number, (each, _) in enumerate(operands))
        terms = term(*[_over_loops(each.array, indices, extents) for each, indices in inputs])
        terms, last = np.broadcast_to(terms, extents), "%t" if body else "%x0"
        order = [loop for loop in kept if isinstance(loop, int)]
        terms = terms.transpose(*reduced, *order).reshape(-1, *start.shape)
        if combiner:
            body, last = [*body, f"%r = {self.op(combiner)} %x{len(inputs)}, {last} : {start.element}"], "%r"
            terms = [_OPS[combiner][2](_OPS[combiner][2].reduce(terms), start.array)]
        text = f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{', '.join(iterators)}]}}\n"
        text += f"    ins({self.typed([each for each, _ in inputs])}) outs({self.typed([start])}) {{\n"
        text += "\n  ".join([f"^bb0({arguments}):", *body, f"linalg.yield {last} : {start.element}"])
        return self.tensor(f"{text}\n}} -> {self.type_of(start)}", np.asarray(terms[0]), start.element)

    def mapped(self, shape, inputs, body, term, element=None):
        return self.generic(shape, inputs, (self.empty(shape, element or self.element), range(len(shape))), body, term)

    def copied(self, x, indices, shape):
        return self.mapped(shape, [(x, indices)], [], lambda x: x, x.element)

    def binary(self, name, x, y, indices):
        body = [f"%t = {self.op(name)} %x0, %x1 : {self.element}"]
        return self.mapped(x.shape, [(x, range(len(x.shape))), (y, indices)], body, _OPS[name][2])

    def small(self, x):
        """Modulo 16, if it is large."""
        if np.abs(x.array).max() <= _LARGEST:
            return x
        type = self.element
        body = [f"%t = arith.andi %x0, {self.scalar(15, type)} : {type}"]
        if type[0] == "f":
            body = [f"%a = arith.mulf %x0, {self.scalar(1 / 16, type)} : {type}", f"%b = math.floor %a : {type}"]
            body += [f"%c = arith.mulf %b, {self.scalar(16, type)} : {type}", f"%t = arith.subf %x0, %c : {type}"]
        return self.mapped(x.shape, [(x, range(len(x.shape)))], body, lambda x: x % 16)

    def regrouped(self, x, shape, groups):
        """`groups` lists the dimensions of the one with more."""
        array, source = x.array.reshape(shape), self.type_of(x)
        if len(shape) < len(x.shape):
            type = self.type(shape, x.element, [any(x.shape[dim] in self.dynamic for dim in each) for each in groups])
            return self.tensor(
                f"tensor.collapse_shape {x.name} {groups} : {source} into {type}", array, x.element, type
            )
        joined = self.type(x.shape, x.element, [any(shape[dim] in self.dynamic for dim in each) for each in groups])
        name = self.emit(f"tensor.cast {x.name} : {source} to {joined}") if joined != source else x.name
        text = f"tensor.expand_shape {name} {groups} output_shape [{', '.join(map(self.size, shape))}]"
        return self.tensor(f"{text} : {joined} into {self.type(shape, x.element)}", array, x.element)


class _Generator(_Writer):
    """A layer gives None if it does not suit its input."""

    def write(self):
        shape = [_MOST_ELEMENTS + 1]
        while math.prod(shape) > _MOST_ELEMENTS // 3:
            shape = self.random.choices(_SIZES, k=self.random.choice((1, 2, 2, 3, 3, 4, 4, 5)))
        self.values = [self.data(tuple(shape), constant=0.1)]
        layers = [self.linear, self.window, self.elementwise] * 3 + [self.normalize, self.reshape] * 2
        layers += [self.transpose, self.pad, self.slice, self.reduce, self.attend, self.quantized, self.look_up]
        layers += [self.concatenate, self.differences]
        count = self.random.randint(2, 9)
        while len(self.values) < count:
            x = self.values[-1] if self.chance(0.9) else self.random.choice(self.values)
            if result := self.random.choice(layers)(self.small(x)):
                self.values.append(result)
        results = [each for each in self.values[1:-1] if self.chance(0.1)] + self.values[-1:]
        text = f"func.func @f({', '.join(self.arguments)}) -> ({', '.join(map(self.type_of, results))}) {{\n"
        text += "\n".join([*self.lines, f"return {self.typed(results)}", "}"])
        text += f"\n{{-# dialect_resources: {{builtin: {{{', '.join(self.resources)}}}}} #-}}"
        return Network(text, list(self.arguments.values()), [each.array for each in results])

    def weights(self, shape):
        """Sometimes computed from other weights."""
        if self.chance(0.7):
            return self.data(shape)
        order = self.shuffled(range(len(shape)))
        stored = self.copied(self.data(tuple(shape[dim] for dim in order)), order, shape)
        return self.binary("max", stored, self.data(shape[-1:]), [len(shape) - 1]) if self.chance(0.4) else stored

    def start(self, shape):
        """What a sum starts from."""
        if self.chance(0.6) or not shape:
            return self.filled(shape, self.random.choice((0, 0, 1)))
        dim = self.random.randrange(len(shape))
        return self.copied(self.data((shape[dim],)), [dim], shape) if self.chance(0.7) else self.data(shape)

    def contract(self, extents, x, indices, weight_loops, kept, weights=None):
        shape = tuple(extents[loop] for loop in kept)
        if math.prod(extents) > _MOST_POINTS or math.prod(shape) > _MOST_ELEMENTS:
            return None
        weights = weights or self.weights(tuple(extents[loop] for loop in weight_loops))
        inputs = self.shuffled([(x, indices), (weights, weight_loops)])
        body = [f"%t = {self.op('mul')} %x0, %x1 : {self.element}"]
        return self.generic(extents, inputs, (self.start(shape), kept), body, np.multiply, "add")

    def linear(self, x):
        rank = len(x.shape)
        depth = rank - 1 if self.chance(0.7) else self.random.randrange(rank)
        others = [loop for loop in range(rank) if loop != depth]
        weight_loops = others[: self.chance(0.3)] + self.shuffled([depth, rank])
        kept = [*others, rank] if self.chance(0.8) else self.shuffled([*others, rank])
        if others and self.chance(0.1):
            return self.contract(x.shape, x, range(rank), [depth], others)
        return self.contract((*x.shape, self.random.choice(_SIZES)), x, range(rank), weight_loops, kept)

    def attend(self, x):
        """The products of its own rows."""
        rank = len(x.shape)
        if rank < 2:
            return None
        other = [*range(rank - 2), rank, rank - 1]
        return self.contract((*x.shape, x.shape[-2]), x, range(rank), other, [*range(rank - 1), rank], x)

    def window(self, x):
        """A convolution, which may be grouped or depthwise, or a pooling, with the channels anywhere."""
        x = self.pad(x) if self.chance(0.4) else x
        rank = len(x.shape)
        dims = self.random.choice([list(range(rank)), [0, *range(2, rank), 1][:rank], self.shuffled(range(rank))])
        extents, indices, taps = list(x.shape), list(range(rank)), []
        *fixed, channel = dims
        for dim in fixed[-self.random.randint(1, 3) :]:
            stride, dilation = self.random.choice((1, 1, 2, 3)), self.random.choice((1, 1, 1, 2))
            width = min(self.random.choice((1, 2, 3, 3, 5)), (x.shape[dim] - 1) // dilation + 1)
            extents[dim] = (x.shape[dim] - (width - 1) * dilation - 1) // stride + 1
            indices[dim] = {dim: stride, len(extents): dilation}
            taps.append(len(extents))
            extents.append(width)
            fixed.remove(dim)
        if not taps or math.prod(extents) > _MOST_POINTS:
            return None
        kind = self.random.choice(("max", "add", "depthwise", "full", "full", "full"))
        if kind == "depthwise":
            return self.contract(extents, x, indices, self.shuffled([channel, *taps]), range(rank))
        if kind == "full":
            kept = [len(extents) if dim == channel else dim for dim in range(rank)]
            weight_loops = fixed[: self.chance(0.3)] + self.shuffled([len(extents), channel, *taps])
            return self.contract([*extents, self.random.choice(_SIZES)], x, indices, weight_loops, kept)
        inputs = [(x, indices), (self.empty(tuple(extents[rank:]), self.element), taps)]
        return self.generic(extents, inputs, (self.filled(extents[:rank], -9), range(rank)), [], lambda x, _: x, kind)

    def quantized(self, x):
        if self.element != "i32" or len(x.shape) != 2:
            return None
        narrow = self.mapped(x.shape, [(x, (0, 1))], ["%t = arith.trunci %x0 : i32 to i8"], lambda x: x, "i8")
        weights = self.data((x.shape[1], self.random.choice(_SIZES)), "i8")
        start, points = self.start((len(x.array), weights.shape[1])), self.random.choices((0, 3, -128, 127, 1000), k=2)
        names = ", ".join([narrow.name, weights.name, *[self.scalar(point, "i32") for point in points]])
        text = f"linalg.quantized_matmul ins({names} : {self.type_of(narrow)}, {self.type_of(weights)}, i32, i32)"
        product = start.array + (x.array - points[0]) @ (weights.array - points[1])
        text += f" outs({self.typed([start])}) -> {self.type_of(start)}"
        return self.tensor(text, product.astype(np.int32), "i32")

    def elementwise(self, x):
        """A bias, a scale, a threshold or a residual."""
        name, rank = self.random.choice(list(_OPS)), len(x.shape)
        alike = [each for each in self.values if each.shape == x.shape]
        if alike and self.chance(0.4):
            return self.binary(name, x, self.small(self.random.choice(alike)), range(rank))
        dims = self.random.sample(range(rank), self.random.choice((1, 1, rank)))
        return self.binary(name, x, self.weights(tuple(x.shape[dim] for dim in dims)), dims)

    def reduced(self, x, dims, keeps_dims):
        kept = [{} if dim in dims else dim for dim in range(len(x.shape)) if keeps_dims or dim not in dims]
        start = self.filled(tuple(1 if dim == {} else x.shape[dim] for dim in kept), 0)
        combiner = self.random.choice(("add", "add", "max", "min"))
        return self.generic(x.shape, [(x, range(len(x.shape)))], (start, kept), [], lambda x: x, combiner), kept

    def some_dims(self, x):
        rank = len(x.shape)
        return range(rank)[-self.random.choice((1, 1, 2)) :] if self.chance(0.8) else [self.random.randrange(rank)]

    def reduce(self, x):
        return self.reduced(x, self.some_dims(x), self.chance(0.5))[0] if len(x.shape) > 2 else None

    def normalize(self, x):
        """Shaped like a softmax: each row is reduced, and the result is combined with the row, once or twice."""
        dims, keeps_dims = self.some_dims(x), 1 not in self.dynamic and self.chance(0.5)
        for _ in range(self.random.randint(1, 2)):
            total, kept = self.reduced(x, dims, keeps_dims)
            x = self.small(self.binary("sub", x, total, kept))
        return x

    def differences(self, x):
        """The differences within the first row, which are then normalized."""
        if x.shape[-1] < 33 or 1 in self.dynamic:
            return None
        row, size = [{}] * (len(x.shape) - 1), x.shape[-1]
        inputs, body = (
            self.shuffled([(x, [*row, 0]), (x, [*row, 1])]),
            [f"%t = {self.op('sub')} %x0, %x1 : {self.element}"],
        )
        return self.normalize(self.mapped((size, size), inputs, body, np.subtract)) if size < 200 else None

    def look_up(self, x):
        """Each element picks one from a table."""
        table, type = self.data((2 * _LARGEST + 1,)), self.element
        body = [f"%a = arith.fptosi %x0 : {type} to i32"] if type[0] == "f" else []
        body += [f"%b = arith.addi {'%a' if body else '%x0'}, {self.scalar(_LARGEST, 'i32')} : i32"]
        body += [
            "%c = arith.index_cast %b : i32 to index",
            f"%t = tensor.extract {table.name}[%c] : {self.type_of(table)}",
        ]
        return self.mapped(x.shape, [(x, range(len(x.shape)))], body, lambda x: table.array[x + _LARGEST])

    def transpose(self, x):
        order = self.shuffled(range(len(x.shape)))
        return self.copied(x, [order.index(dim) for dim in range(len(order))], tuple(x.shape[dim] for dim in order))

    def reshape(self, x):
        rank, dim = len(x.shape), self.random.randrange(len(x.shape))
        before, size, after = x.shape[:dim], x.shape[dim], x.shape[dim + 1 :]
        groups = [*[[each] for each in range(dim)], [dim, dim + 1], *[[each] for each in range(dim + 2, rank + 1)]]
        if after and (rank > 4 or self.chance(0.5)):
            return self.regrouped(x, (*before, size * after[0], *after[1:]), groups[:-1])
        factor = self.random.choice([each for each in range(1, size + 1) if size % each == 0])
        return self.regrouped(x, (*before, factor, size // factor, *after), groups)

    def pad(self, x):
        widths = [self.random.choice(((0, 0), (0, 0), (1, 1), (0, 2))) for _ in x.shape]
        (low, high), number = map(list, zip(*widths, strict=True)), self.random.choice((0, -2))
        array = np.pad(x.array, widths, constant_values=number)
        type = self.type(array.shape, x.element, [size in self.dynamic for size in x.shape])
        text = (
            f"tensor.pad {x.name} low{low} high{high} {{\n^bb0({', '.join(f'%i{d}: index' for d in range(len(low)))}):"
        )
        text += f"\n  tensor.yield {self.scalar(number, x.element)} : {x.element}\n}} : {self.type_of(x)} to {type}"
        return self.tensor(text, array, x.element, type)

    def concatenate(self, x):
        dim, parts = self.random.randrange(len(x.shape)), self.shuffled([x, self.elementwise(x), self.elementwise(x)])
        array = np.concatenate([each.array for each in parts], dim)
        type = self.type(array.shape, x.element, [size in self.dynamic for size in x.shape])
        text = f"tensor.concat dim({dim}) {self.typed(parts).replace(': ', ': (')}) -> {type}"
        return self.tensor(text, array, x.element, type) if array.size <= _MOST_ELEMENTS else None

    def slice(self, x):
        starts = [self.random.randrange(size) * self.chance(0.4) for size in x.shape]
        steps = [self.random.choice((1, 1, 1, 2)) for _ in x.shape]
        array = x.array[tuple(slice(start, None, step) for start, step in zip(starts, steps, strict=True))]
        text = f"tensor.extract_slice {x.name}{starts} [{', '.join(map(self.size, array.shape))}] {steps}"
        return self.tensor(f"{text} : {self.type_of(x)} to {self.type(array.shape, x.element)}", array, x.element)
