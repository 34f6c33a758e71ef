"""Functions of a few ops on tensors, with arguments and NumPy's result. Small whole numbers keep that exact."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

DTYPES = {"f32": np.float32, "i32": np.int32}


class Payload(NamedTuple):
    text: str
    arguments: list
    result: np.ndarray


class Tensor(NamedTuple):
    name: str
    type: str
    values: np.ndarray


def _typed(tensors):
    return f"{', '.join(each.name for each in tensors)} : {', '.join(each.type for each in tensors)}"


class Writer:
    def __init__(self, random):
        self.random, self.numbers = random, np.random.default_rng(random.getrandbits(32))
        self.element, self.is_static = random.choice(list(DTYPES)), random.random() < 0.7
        self.arguments, self.lines = [], []

    def write(self):
        kinds = (
            (self.product,) * 3 + (self.convolution,) * 3 + (self.reduction, self.pooling, self.relayout, self.padding)
        )
        last = self.random.choice((*kinds, lambda: self.argument(self.sizes(self.random.randint(1, 3)))))()
        for _ in range(self.random.randint(not self.lines, 2)):
            last = self.random.choice((self.rectified, self.transposed, self.indexed, self.looked_up))(last)
        signature = ", ".join(f"{each.name}: {each.type}" for each in self.arguments)
        body = "\n".join([*self.lines, f"return {last.name} : {last.type}"])
        text = f"func.func @f({signature}) -> {last.type} {{\n{body}\n}}"
        return Payload(text, [each.values for each in self.arguments], last.values)

    def sizes(self, count, most=7):
        return [self.random.randint(1, most) for _ in range(count)]

    def type_of(self, shape):
        return f"tensor<{''.join(f'{size}x' if self.is_static else '?x' for size in shape)}{self.element}>"

    def argument(self, shape):
        values = self.numbers.integers(-3, 4, shape).astype(DTYPES[self.element])
        self.arguments.append(Tensor(f"%a{len(self.arguments)}", self.type_of(shape), values))
        return self.arguments[-1]

    def emit(self, text, values):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return Tensor(f"%v{len(self.lines) - 1}", self.type_of(values.shape), values.astype(DTYPES[self.element]))

    def named(self, name, inputs, term, attributes="", combine=np.add):
        init = self.argument(term.shape)
        text = f"linalg.{name} {attributes} ins({_typed(inputs)}) outs({_typed([init])}) -> {init.type}"
        return self.emit(text, combine(init.values, term))

    def generic(self, inputs, init, subscripts, body, values):
        """`subscripts` are as for `einsum`, without the arrow. The body makes %r of %x0, %x1 and so on."""
        *_, output = parts = subscripts.split(",")
        loops = sorted(set("".join(parts)))
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(part)})>" for part in parts)
        kinds = ", ".join('"parallel"' if loop in output else '"reduction"' for loop in loops)
        arguments = ", ".join(f"%x{number}: {self.element}" for number in range(len(parts)))
        text = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({_typed(inputs)})"
        text += f" outs({_typed([init])}) {{\n^bb0({arguments}):\n{body}\n"
        text += f"linalg.yield %r : {self.element}\n}} -> {init.type}"
        return self.emit(text, values)

    def arithmetic(self, name):
        """The op for "add", "mul" or "max"."""
        return (
            f"arith.{'maximum' if name == 'max' else name}f"
            if self.element == "f32"
            else f"arith.{'maxs' if name == 'max' else name}i"
        )

    def product(self):
        name, subscripts = self.random.choice(
            [("matmul", "mk,kn->mn")] * 3 + [("batch_matmul", "bmk,bkn->bmn"), ("matvec", "mk,k->m"), ("dot", "k,k->")]
        )
        size = dict(zip("bmnk", self.sizes(4), strict=True))
        factors = [self.argument([size[loop] for loop in each]) for each in subscripts.split("->")[0].split(",")]
        return self.named(name, factors, np.einsum(subscripts, *[each.values for each in factors]))

    def windows(self, image, window, strides, dilations, axes):
        """The argument that a sliding op reads, its windows along the last axes, and the op's attributes."""
        spans = [(size - 1) * dilation + 1 for size, dilation in zip(window, dilations, strict=True)]
        for axis, span, stride in zip(axes, spans, strides, strict=True):
            image[axis] = (image[axis] - 1) * stride + span
        source = self.argument(image)
        steps = [dict(zip(axes, strides, strict=True)).get(axis, 1) for axis in range(len(image))]
        windows = sliding_window_view(source.values, spans, axes)[
            tuple(slice(None, None, by) for by in (*steps, *dilations))
        ]
        type = f"tensor<{len(axes)}xi64>"
        return source, windows, f"{{strides = dense<{strides}> : {type}, dilations = dense<{dilations}> : {type}}}"

    def sliding(self, layout):
        size = dict(zip("nhwcfyx", self.sizes(7, most=4), strict=True))
        axes = [layout.index(letter) for letter in "hw" if letter in layout]
        steps = [[self.random.choice((1, 1, 1, 2)) for _ in axes] for _ in range(2)]
        window = [size[letter] for letter in "yx"[-len(axes) :]]
        return size, *self.windows([size[letter] for letter in layout], window, *steps, axes)

    def convolution(self):
        name, image, weights, output = self.random.choice(
            (
                ("conv_1d_nwc_wcf", "nwc", "xcf", "nwf"),
                ("conv_1d_ncw_fcw", "ncw", "fcx", "nfw"),
                ("depthwise_conv_1d_nwc_wc", "nwc", "xc", "nwc"),
                ("conv_2d_nhwc_hwcf", "nhwc", "yxcf", "nhwf"),
                ("conv_2d_nhwc_fhwc", "nhwc", "fyxc", "nhwf"),
                ("conv_2d_nchw_fchw", "nchw", "fcyx", "nfhw"),
                ("depthwise_conv_2d_nhwc_hwc", "nhwc", "yxc", "nhwc"),
            )
        )
        size, source, windows, attributes = self.sliding(image)
        taps = self.argument([size[letter] for letter in weights])
        term = np.einsum(f"{image}{'yx' if 'h' in image else 'x'},{weights}->{output}", windows, taps.values)
        return self.named(name, [source, taps], term, attributes)

    def pooling(self):
        layout, kind = self.random.choice(("nwc", "ncw", "nhwc", "nchw")), self.random.choice(("sum", "max"))
        _, source, windows, attributes = self.sliding(layout)
        term = getattr(windows, kind)(axis=tuple(range(len(layout), windows.ndim)))
        inputs = [source, self.argument(windows.shape[len(layout) :])]
        return self.named(f"pooling_{layout}_{kind}", inputs, term, attributes, np.add if kind == "sum" else np.maximum)

    def reduction(self):
        source, kind = self.argument(self.sizes(3)), self.random.choice(("add", "max"))
        kept = self.random.sample(range(3), self.random.randint(0, 2))
        combine = np.add if kind == "add" else np.maximum
        term = combine.reduce(source.values, axis=tuple({0, 1, 2} - set(kept))).transpose(np.argsort(np.argsort(kept)))
        init, body = self.argument(term.shape), f"%r = {self.arithmetic(kind)} %x0, %x1 : {self.element}"
        return self.generic(
            [source], init, f"ijk,{''.join('ijk'[loop] for loop in kept)}", body, combine(init.values, term)
        )

    def number(self, value):
        return self.emit(f"arith.constant {DTYPES[self.element](value)} : {self.element}", np.zeros(())).name

    def relayout(self):
        (rows, columns), (height, width) = self.sizes(2), self.sizes(2, most=4)
        counts, order = (-(-rows // height), -(-columns // width)), self.random.choice(((0, 1), (1, 0)))
        layout = f"outer_dims_perm = {list(order)} inner_dims_pos = [1, 0] inner_tiles = [{width}, {height}]"
        self.is_static = True
        plain = self.argument((rows, columns))
        packed = self.argument((*[counts[dim] for dim in order], width, height))
        if self.random.random() < 0.5:
            whole = np.pad(plain.values, ((0, -rows % height), (0, -columns % width)), constant_values=2)
            values = whole.reshape(counts[0], height, counts[1], width).transpose(2 * order[0], 2 * order[1], 3, 1)
            operands = f"{plain.name} padding_value({self.number(2)} : {self.element}) {layout} into {packed.name}"
            return self.emit(f"linalg.pack {operands} : {plain.type} -> {packed.type}", values)
        whole = packed.values.transpose(order[0], 3, order[1], 2).reshape(counts[0] * height, -1)
        text = f"linalg.unpack {packed.name} {layout} into {plain.name} : {packed.type} -> {plain.type}"
        return self.emit(text, whole[:rows, :columns])

    def padding(self):
        source = self.argument(self.sizes(2))
        low, high = [self.random.choice((0, 0, 2)) for _ in range(2)], self.sizes(2, most=3)
        values = np.pad(source.values, list(zip(low, high, strict=True)), constant_values=1)
        body = f"{{\n^bb0(%i: index, %j: index):\ntensor.yield {self.number(1)} : {self.element}\n}}"
        return self.emit(
            f"tensor.pad {source.name} low{low} high{high} {body} : {source.type} to {self.type_of(values.shape)}",
            values,
        )

    def pointwise(self, source, body, values, extra=()):
        loops = "ijkl"[: values.ndim]
        subscripts = [loops, *[loops[-1:] for _ in extra], loops]
        return self.generic([source, *extra], self.argument(values.shape), ",".join(subscripts), body, values)

    def rectified(self, source):
        bias = self.argument(source.values.shape[-1:])
        body = f"%s = {self.arithmetic('add')} %x0, %x1 : {self.element}\n"
        body += f"%r = {self.arithmetic('max')} %s, {self.number(0)} : {self.element}"
        return self.pointwise(source, body, np.maximum(source.values + bias.values, 0), [bias])

    def transposed(self, source):
        if not source.values.ndim:
            return self.rectified(source)
        order = self.random.sample(range(source.values.ndim), source.values.ndim)
        init = self.argument((values := source.values.transpose(order)).shape)
        return self.emit(
            f"linalg.transpose ins({_typed([source])}) outs({_typed([init])}) permutation = {order}", values
        )

    def indexed(self, source):
        """Adds 60 divided by one more than an index, which traps in a lane that was wrongly left on."""
        if not source.values.ndim:
            return self.rectified(source)
        loop = self.random.randrange(source.values.ndim)
        body = f"%i = linalg.index {loop} : index\n%n = arith.index_cast %i : index to i32\n"
        body += "%one = arith.constant 1 : i32\n%top = arith.constant 60 : i32\n%d = arith.addi %n, %one : i32\n"
        body += "%q = arith.divsi %top, %d : i32\n"
        body += (
            "%t = arith.sitofp %q : i32 to f32\n%r = arith.addf %x0, %t : f32"
            if self.element == "f32"
            else "%r = arith.addi %x0, %q : i32"
        )
        return self.pointwise(source, body, source.values + 60 // (np.indices(source.values.shape)[loop] + 1))

    def looked_up(self, source):
        if not source.values.ndim:
            return self.rectified(source)
        loops = [self.random.randrange(source.values.ndim) for _ in range(2)]
        places = np.indices(source.values.shape)
        table = self.argument((source.values.shape[loops[0]], 2 * source.values.shape[loops[1]]))
        body = f"%i = linalg.index {loops[0]} : index\n%j = linalg.index {loops[1]} : index\n"
        is_doubled = self.random.random() < 0.4
        body += "%k = arith.addi %j, %j : index\n" * is_doubled
        body += f"%t = tensor.extract {table.name}[%i, {'%k' if is_doubled else '%j'}] : {table.type}\n"
        body += f"%r = {self.arithmetic('add')} %x0, %t : {self.element}"
        return self.pointwise(
            source, body, source.values + table.values[places[loops[0]], places[loops[1]] * (1 + is_doubled)]
        )
