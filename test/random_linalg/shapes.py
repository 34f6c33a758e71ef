"""Random functions on tensors of many small shapes, with what NumPy makes of them.

Many sizes are 1, and in half of the programs the size 3 is dynamic.
"""

import random
from typing import NamedTuple

import numpy as np

_SIZES = (1, 1, 1, 2, 3, 3, 4)
_COMBINERS = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
#: Below this every product of two elements is exact.
_LARGEST = 1e6


class Tensor(NamedTuple):
    name: str
    type: str
    array: np.ndarray

    def __str__(self):
        return f"{self.name} : {self.type}"


def _typed(tensors):
    return f"{', '.join(each.name for each in tensors)} : {', '.join(each.type for each in tensors)}"


def _maps(subscripts, count):
    loops = ", ".join(f"d{loop}" for loop in range(count))
    return ", ".join(f"affine_map<({loops}) -> ({', '.join(f'd{loop}' for loop in each)})>" for each in subscripts)


def _over_loops(array, loops, count):
    """`array` with an axis for each loop."""
    missing = [loop for loop in range(count) if loop not in loops]
    return np.expand_dims(array.transpose(np.argsort(loops)), missing)


class ShapedProgram:
    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.hidden = 3 if seed % 2 else None
        self.arguments, self.tensors, self.lines = [], [], []
        kinds = [self.elementwise, self.reduction] * 2 + [self.named, self.matmul, self.convolution, self.transpose]
        kinds += [self.pad, self.extract, self.insert, self.concat, self.size, self.branch, self.transfer]
        for _ in range(self.random.randint(2, 6)):
            self.random.choice(kinds)()
        self.results = self.tensors[-3:]

    @property
    def text(self):
        parameters = ", ".join(["%three: index", *map(str, self.arguments)])
        header = f"func.func @f({parameters}) -> ({', '.join(each.type for each in self.results)}) {{"
        constants = ["%zero = arith.constant 0.0 : f64", *[f"%c{n} = arith.constant {n} : index" for n in range(5)]]
        return "\n".join([header, *constants, *self.lines, f"return {_typed(self.results)}", "}"])

    def run(self, function):
        results = function(3, *[each.array.copy() for each in self.arguments])
        return results if isinstance(results, tuple) else (results,)

    # Values

    def type_of(self, shape):
        return f"tensor<{''.join('?x' if size == self.hidden else f'{size}x' for size in shape)}f64>"

    def sizes(self, shape):
        return f"[{', '.join('%three' if size == self.hidden else str(size) for size in shape)}]"

    def shape(self, least=0):
        return tuple(self.random.choices(_SIZES, k=self.random.randint(least, 3)))

    def line(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def define(self, text, array):
        self.tensors.append(Tensor(self.line(text), self.type_of(array.shape), np.asarray(array)))
        return self.tensors[-1]

    def tensor(self, shape):
        """An earlier one of this shape, or a new argument."""
        known = [each for each in self.tensors if each.array.shape == tuple(shape)]
        known = [each for each in known if np.abs(each.array).max() < _LARGEST]
        if known and self.random.random() < 0.8:
            return self.random.choice(known)
        array = self.numbers.integers(-3, 4, shape).astype(np.float64)
        self.arguments.append(Tensor(f"%a{len(self.arguments)}", self.type_of(shape), np.asarray(array)))
        return self.arguments[-1]

    def any_tensor(self, least=0):
        shapes = [each.array.shape for each in self.tensors[-2:] if each.array.ndim >= least]
        return self.tensor(self.random.choice(shapes) if shapes else self.shape(least))

    def empty(self, shape):
        sizes = ", ".join(["%three"] * shape.count(self.hidden))
        return Tensor(self.line(f"tensor.empty({sizes}) : {self.type_of(shape)}"), self.type_of(shape), np.zeros(shape))

    def with_own_type(self, text, sizes, array):
        """For an op that ends with its result type, which must have these `sizes`."""
        type = f"tensor<{''.join(f'{size}x' for size in sizes)}f64>"
        self.define(f"tensor.cast {self.line(f'{text} {type}')} : {type} to {self.type_of(array.shape)}", array)

    # Ops

    def generic(self, operands, subscripts, count, body, array):
        iterators = ", ".join('"parallel"' if loop in subscripts[-1] else '"reduction"' for loop in range(count))
        arguments = ", ".join(f"%x{number}: f64" for number in range(len(operands)))
        text = f"linalg.generic {{indexing_maps = [{_maps(subscripts, count)}], iterator_types = [{iterators}]}}\n"
        text += f"ins({_typed(operands[:-1])}) outs({operands[-1]}) {{\n^bb0({arguments}):\n{body}\n}}"
        return self.define(f"{text} -> {operands[-1].type}", array)

    def some_loops(self, count):
        if self.random.random() < 0.4:
            return list(range(count))
        return self.random.sample(range(count), self.random.randint(0, count))

    def elementwise(self):
        shape, name = self.any_tensor().array.shape, self.random.choice(list(_COMBINERS))
        count = len(shape)
        subscripts = [self.some_loops(count), self.some_loops(count), range(count)]
        operands = [self.tensor([shape[loop] for loop in loops]) for loops in subscripts]
        terms = {f"%x{n}": _over_loops(operands[n].array, loops, count) for n, loops in enumerate(subscripts)}
        body = ""
        if count and self.random.random() < 0.3:
            loop = self.random.randrange(count)
            body = f"%i = linalg.index {loop} : index\n%n = arith.index_cast %i : index to i64\n"
            body += "%x = arith.sitofp %n : i64 to f64\n"
            terms["%x"] = np.indices(shape)[loop]
        left, right = self.random.sample(list(terms), 2)
        body += f"%r = arith.{name}f {left}, {right} : f64\nlinalg.yield %r : f64"
        array = np.zeros(shape) + _COMBINERS[name](terms[left], terms[right])
        self.generic(operands, subscripts, count, body, array)

    def reduction(self):
        x = self.any_tensor()
        count = x.array.ndim
        kept = sorted(self.some_loops(count))
        start = self.tensor([x.array.shape[loop] for loop in kept])
        array = start.array + x.array.sum(tuple(set(range(count)) - set(kept)))
        self.generic(
            [x, start], [range(count), kept], count, "%r = arith.addf %x1, %x0 : f64\nlinalg.yield %r : f64", array
        )

    def named(self, x=None):
        x, name = x or self.any_tensor(), self.random.choice(list(_COMBINERS))
        y, op = (
            self.tensor(x.array.shape),
            self.random.choice((name, f"elementwise kind=#linalg.elementwise_kind<{name}>")),
        )
        text = f"linalg.{op} ins({_typed([x, y])}) outs({self.empty(x.array.shape)}) -> {x.type}"
        self.define(text, _COMBINERS[name](x.array, y.array))

    def matmul(self):
        *batch, m, n, k = range(self.random.choice((3, 3, 4)))
        sizes = self.random.choices(_SIZES, k=k + 1)
        subscripts = [
            [*batch, *self.random.sample([m, k], 2)],
            [*batch, *self.random.sample([k, n], 2)],
            [*batch, m, n],
        ]
        a, b, c = (self.tensor([sizes[loop] for loop in loops]) for loops in subscripts)
        text = f"linalg.{'batch_' * len(batch)}matmul indexing_maps = [{_maps(subscripts, k + 1)}]"
        product = np.einsum(a.array, subscripts[0], b.array, subscripts[1], subscripts[2])
        self.define(f"{text} ins({_typed([a, b])}) outs({c}) -> {c.type}", c.array + product)

    def convolution(self):
        n, w, f, x, c = self.random.choices(_SIZES, k=5)
        stride, dilation = self.random.choices((1, 2), k=2)
        image = self.tensor((n, (w - 1) * stride + (x - 1) * dilation + 1, c))
        kernel, start = self.tensor((x, c, f)), self.tensor((n, w, f))
        windows = image.array[:, np.add.outer(np.arange(w) * stride, np.arange(x) * dilation)]
        steps = f"strides = dense<{stride}> : tensor<1xi64>, dilations = dense<{dilation}> : tensor<1xi64>"
        text = f"linalg.conv_1d_nwc_wcf {{{steps}}} ins({_typed([image, kernel])}) outs({start}) -> {start.type}"
        self.define(text, start.array + np.einsum("nwxc,xcf", windows, kernel.array).transpose(1, 2, 0))

    def transpose(self):
        x = self.any_tensor(1)
        order = self.random.sample(range(x.array.ndim), x.array.ndim)
        array = x.array.transpose(order)
        self.named(
            self.define(f"linalg.transpose ins({x}) outs({self.empty(array.shape)}) permutation = {order}", array)
        )

    def pad(self):
        x = self.any_tensor(1)
        low, high = (self.random.choices((0, 0, 1), k=x.array.ndim) for _ in range(2))
        array, indices = np.pad(x.array, list(zip(low, high, strict=True))), [f"%i{n}: index" for n in range(len(low))]
        text = f"tensor.pad {x.name} low{low} high{high} {{ ^bb0({', '.join(indices)}): tensor.yield %zero : f64 }}"
        sizes = ["?" if old == self.hidden else new for old, new in zip(x.array.shape, array.shape, strict=True)]
        self.with_own_type(f"{text} : {x.type} to", sizes, array)

    def part_of(self, x):
        """Its text, its place in the array, and its shape, which may lack the dimensions of size 1."""
        sizes = [self.random.randint(1, size) for size in x.array.shape]
        offsets = [self.random.randint(0, whole - size) for whole, size in zip(x.array.shape, sizes, strict=True)]
        place = tuple(slice(offset, offset + size) for offset, size in zip(offsets, sizes, strict=True))
        shape = tuple(size for size in sizes if size != 1) if self.random.random() < 0.3 else tuple(sizes)
        return f"{offsets} {self.sizes(sizes)} {[1] * len(sizes)}", place, shape

    def extract(self):
        text, place, shape = self.part_of(x := self.any_tensor(1))
        text = f"tensor.extract_slice {x.name}{text} : {x.type} to {self.type_of(shape)}"
        return self.define(text, x.array[place].reshape(shape))

    def insert(self):
        text, place, shape = self.part_of(x := self.any_tensor(1))
        part, array = self.tensor(shape), x.array.copy()
        if shape and self.random.random() < 0.5:
            whole = f"{[0] * len(shape)} {self.sizes(shape)} {[1] * len(shape)} : {part.type} into {part.type}"
            part = self.define(f"tensor.insert_slice {part.name} into {self.tensor(shape).name}{whole}", part.array)
        array[place] = part.array.reshape(array[place].shape)
        self.define(f"tensor.insert_slice {part.name} into {x.name}{text} : {part.type} into {x.type}", array)

    def concat(self):
        x = self.any_tensor(1)
        y, dim = self.tensor(x.array.shape), self.random.randrange(x.array.ndim)
        text = f"tensor.concat dim({dim}) {x.name}, {y.name} : ({x.type}, {y.type}) ->"
        self.with_own_type(text, "?" * x.array.ndim, np.concatenate([x.array, y.array], dim))

    def size(self):
        x = self.any_tensor(1)
        dim = self.random.randrange(x.array.ndim)
        size = self.line(f"arith.index_cast {self.line(f'tensor.dim {x.name}, %c{dim} : {x.type}')} : index to i64")
        number = self.line(f"arith.sitofp {size} : i64 to f64")
        self.define(f"tensor.from_elements {number} : tensor<f64>", np.float64(x.array.shape[dim]))

    def branch(self):
        x, y, label = self.tensor(()), self.tensor(()), f"b{len(self.lines)}"
        body = "%r = arith.subf %x0, %x1 : f64\nlinalg.yield %r : f64"
        difference = self.generic([x, y, self.empty(())], [(), (), ()], 0, body, x.array - y.array)
        test = self.line(
            f"arith.cmpf ogt, {self.line(f'tensor.extract {difference.name}[] : tensor<f64>')}, %zero : f64"
        )
        self.lines.append(f"cf.cond_br {test}, ^{label}({difference}), ^{label}({y})\n^{label}(%{label}: tensor<f64>):")
        self.tensors.append(Tensor(f"%{label}", "tensor<f64>", (difference if difference.array > 0 else y).array))

    def transfer(self):
        """Reads the first row of a slice, and writes it to the start of another tensor."""
        if not (part := self.extract()).array.ndim:
            return
        row = part.array[(0,) * (part.array.ndim - 1)]
        vector, origin, x = f"vector<{len(row)}xf64>", ", ".join(["%c0"] * part.array.ndim), self.tensor((2, len(row)))
        read = self.line(
            f"vector.transfer_read {part.name}[{origin}], %zero {{in_bounds = [true]}} : {part.type}, {vector}"
        )
        blank = self.empty(row.shape)
        written = self.line(
            f"vector.transfer_write {read}, {blank.name}[%c0] {{in_bounds = [true]}} : {vector}, {blank.type}"
        )
        place = f"[1, 0] {self.sizes((1, len(row)))} [1, 1] : {blank.type} into {x.type}"
        self.define(f"tensor.insert_slice {written} into {x.name}{place}", np.stack([x.array[0], row]))
