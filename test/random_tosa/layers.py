"""Each layer adds an op on `x` to a graph, and gives its result; or None if it has none for such a tensor."""

import math

import numpy as np

from . import reference
from .graph import Graph, bits_of
from .reference import saturate, wrap

NUMBERS = ("f32", "i8", "i16", "i32")
LAYERS = []


def layer(*elements, ranks=range(6)):
    def register(function):
        LAYERS.append((function, elements or (*NUMBERS, "i1"), ranks))
        return function

    return register


def _given(g, value, element):
    return g.constant(value, element) if g.random.random() < 0.6 else g.argument(value, element, True)


def _partner(g, x, element=None):
    """A tensor that stretches to the shape of `x`. Some are all zeros or ones, for the folds."""
    shape, element = [g.random.choice((1, size, size)) for size in x.shape], element or x.element
    value = g.draw(shape, element)
    if g.random.random() < 0.2:
        return g.constant(np.full_like(value, g.random.randrange(2)), element)
    return g.random.choice((g.constant, g.argument))(value, element)


def _zero_point(g, element):
    number = g.random.choice((0, g.random.randrange(-128, 128))) if element == "i8" else 0
    return g.scalar(number, element)


def _nan_mode(g):
    return g.random.choice(("PROPAGATE", "IGNORE"))


_FUNCTIONS = {
    "exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos, "tanh": np.tanh, "erf": np.vectorize(math.erf),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)), "rsqrt": lambda x: x**-0.5,
}  # fmt: skip


@layer("f32")
def function(g, x):
    name = g.random.choice([*_FUNCTIONS, "ceil", "floor", "abs"])
    if name not in _FUNCTIONS:
        return g.op(name, [x], getattr(np, name)(x.value))
    # The sign of a zero is not followed.
    return None if name == "rsqrt" and 0 in x.value else g.op(name, [x], _FUNCTIONS[name](x.value), is_exact=False)


@layer("f32", "i32")
def arithmetic(g, x):
    name, ufunc = g.random.choice([("add", np.add), ("sub", np.subtract), ("maximum", np.fmax), ("minimum", np.fmin)])
    lhs, rhs = g.random.sample([x, _partner(g, x)], 2)
    return g.op(name, [lhs, rhs], ufunc(lhs.value, rhs.value))


@layer(*NUMBERS)
def multiply(g, x):
    y, shift = _partner(g, x), g.random.choice((0, 1, 9, 33)) if x.element == "i32" else 0
    product = reference.apply_scale(x.value, y.value, shift) if shift else x.value * y.value
    return g.op("mul", [x, y, _given(g, [shift], "i8")], product, "f32" if x.element == "f32" else "i32")


@layer("i32")
def divide(g, x):
    y = _partner(g, x)
    return None if 0 in y.value else g.op("intdiv", [x, y], np.trunc(x.value / y.value))


@layer("i8", "i16", "i32")
def on_bits(g, x):
    bits, y = bits_of(x.element), _partner(g, x)
    name = g.random.choice(("bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not", "clz"))
    if name == "clz":
        return g.op(name, [x], bits - np.frexp(x.value % (1 << bits))[1])
    operands = [x] if name == "bitwise_not" else [x, y]
    return g.op(name, operands, getattr(np, name)(*[each.value for each in operands]))


@layer("i8", "i16", "i32")
def shift(g, x):
    bits, kind = bits_of(x.element), g.random.randrange(4)
    count = _given(g, g.numbers.integers(bits, size=x.shape), x.element)
    if kind == 0:
        return g.op("logical_left_shift", [x, count], wrap(x.value << count.value, bits))
    if kind == 1:
        return g.op("logical_right_shift", [x, count], wrap(x.value % (1 << bits) >> count.value, bits))
    shifted = reference.apply_scale(x.value, 1, count.value) if kind == 2 else x.value >> count.value
    return g.op("arithmetic_right_shift", [x, count], shifted, round=kind == 2)


@layer("f32", "i32")
def compare(g, x):
    name, y = g.random.choice(("equal", "greater", "greater_equal")), g.random.choice((x, _partner(g, x)))
    return g.op(name, [x, y], getattr(np, name)(x.value, y.value), "i1")


@layer("i1")
def logic(g, x):
    name = g.random.choice(("logical_and", "logical_or", "logical_xor", "logical_not"))
    operands = [x] if name == "logical_not" else [x, _partner(g, x)]
    return g.op(name, operands, getattr(np, name)(*[each.value for each in operands]))


@layer()
def select(g, x):
    condition, (first, second) = _partner(g, x, "i1"), g.random.sample([x, _partner(g, x)], 2)
    return g.op("select", [condition, first, second], np.where(condition.value, first.value, second.value), x.element)


@layer("f32", "i8", "i16")
def clamp(g, x):
    low, high = sorted(g.draw(2, x.element).tolist())
    bounds = {"min_val": f"{low} : {x.element}", "max_val": f"{high} : {x.element}"}
    return g.op("clamp", [x], np.clip(x.value, low, high), nan_mode=_nan_mode(g), **bounds)


@layer(*NUMBERS)
def negate(g, x):
    first, second = (_given(g, _zero_point(g, x.element).value, x.element) for _ in range(2))
    value = first.value[0] + second.value[0] - x.value
    return g.op("negate", [x, first, second], value if x.element == "f32" else saturate(value, bits_of(x.element)))


@layer()
def cast(g, x):
    target, value = g.random.choice((*NUMBERS, "i1")), x.value
    if target == "i1":
        value = value != 0
    elif target != "f32":
        value = saturate(np.rint(value), bits_of(target)) if x.element == "f32" else wrap(value, bits_of(target))
    return g.op("cast", [x], value, target)


def rescaled(g, x, target, multipliers, shifts, zeros=(0, 0), rounds_twice=False, unsigned=(False, False)):
    """One multiplier is for all channels. Those of 48-bit integers have 16 bits."""
    widths, scale32 = (bits_of(x.element), bits_of(target)), x.element != "i48"
    value = (x.value % (1 << widths[0]) if unsigned[0] else x.value) - zeros[0]
    value = reference.apply_scale(value, multipliers, shifts, rounds_twice).reshape(x.shape)
    operands = [
        x,
        _given(g, multipliers, "i32" if scale32 else "i16"),
        _given(g, shifts, "i8"),
        _given(g, [wrap(zeros[0], widths[0])], x.element) if scale32 else g.scalar(0, "i48"),
        _given(g, [wrap(zeros[1], widths[1])], target),
    ]
    return g.op(
        "rescale", operands, wrap(saturate(value + zeros[1], widths[1], unsigned[1]), widths[1]), target,
        scale32=scale32, rounding_mode="DOUBLE_ROUND" if rounds_twice else "SINGLE_ROUND", per_channel=len(shifts) > 1,
        input_unsigned=unsigned[0], output_unsigned=unsigned[1],
    )  # fmt: skip


@layer("i8", "i16", "i32", "i48")
def rescale(g, x):
    choice, is_wide = g.random.choice, x.element == "i48"
    elements, channels = (x.element, choice(("i8", "i8", "i16", "i32"))), choice((1, *x.shape[-1:]))
    may_be_unsigned = set(elements) <= {"i8", "i16"}
    unsigned = choice([(False, False), *[(True, False), (False, True)] * may_be_unsigned])
    zeros = [
        g.random.randrange(256) - 128 * (not lacks_sign) if element == "i8" else choice((0, 32768)) * lacks_sign
        for element, lacks_sign in zip(elements, unsigned, strict=True)
    ]
    bits, excess = 15 if is_wide else 31, max(int(abs(x.value).max()).bit_length() - 9, 0)
    multipliers, shifts = g.numbers.integers(1 << bits, size=channels), g.numbers.integers(-2, 5, channels)
    rounds_twice = choice((False, not is_wide))
    return rescaled(g, x, elements[1], multipliers, shifts + bits + excess, zeros, rounds_twice, unsigned)


@layer("i8", "i16")
def table(g, x):
    if "?" in x.type:
        return None
    entries = _given(g, g.draw(256, "i8") if x.element == "i8" else g.draw(513, "i16") // 2, x.element)
    return g.op("table", [x, entries], reference.look_up(x.value, entries.value), x.element.replace("16", "32"))


@layer(ranks=range(1, 6))
def reduce(g, x):
    axis = g.random.randrange(len(x.shape))
    names = {"i1": ("all", "any"), "f32": ("sum", "max", "min", "product"), "i32": ("sum", "max", "min")}
    name = g.random.choice(names.get(x.element, ("max", "min")))
    value = getattr(np, name.removesuffix("uct"))(x.value, axis, keepdims=True)
    return g.op(f"reduce_{name}", [x], value, is_exact=name != "product", axis=axis)


@layer("f32", "i8", "i16", ranks=range(1, 6))
def argmax(g, x):
    axis = g.random.randrange(len(x.shape))
    return g.op("argmax", [x], x.value.argmax(axis), "i32", axis=axis, nan_mode=_nan_mode(g))


@layer("f32", ranks=range(1, 6))
def among_nans(g, x):
    y = g.argument(np.where(g.draw(x.shape, "i1"), np.nan, g.draw(x.shape, "f32")), "f32")
    axis, mode, kind = g.random.randrange(len(x.shape)), _nan_mode(g), g.random.randrange(4)
    greater, lesser = (np.fmax, np.fmin) if mode == "IGNORE" else (np.maximum, np.minimum)
    if kind == 0:
        return g.op("maximum", [x, y], greater(x.value, y.value), nan_mode=mode)
    if kind == 1:
        return g.op("reduce_min", [y], lesser.reduce(y.value, axis, keepdims=True), axis=axis, nan_mode=mode)
    if kind == 2:
        bounds = {"min_val": "-1.0 : f32", "max_val": "2.0 : f32"}
        return g.op("clamp", [y], lesser(greater(y.value, -1), 2), nan_mode=mode, **bounds)
    return g.op("argmax", [y], greater(y.value, -np.inf).argmax(axis), "i32", axis=axis, nan_mode=mode)


@layer()
def reshape(g, x):
    shape, rest = [], x.value.size
    for _ in range(g.random.randrange(5)):
        shape.append(g.random.choice([size for size in range(1, 9) if rest % size == 0]))
        rest //= shape[-1]
    shape += [g.random.choice((rest, -1))] * (rest > 1)
    return g.op("reshape", [x, g.sizes(shape)], x.value.reshape(shape))


@layer(ranks=range(1, 6))
def transpose(g, x):
    order = g.random.sample(range(len(x.shape)), len(x.shape))
    return g.op("transpose", [x], x.value.transpose(order), perms=f"array<i32: {str(order)[1:-1]}>")


@layer("f32", "i32", ranks=range(2, 6))
def between_transposes(g, x):
    order = list(range(len(x.shape)))[::-1]
    perms = f"array<i32: {str(order)[1:-1]}>"
    inner = arithmetic(g, g.op("transpose", [x], x.value.T, perms=perms))
    return g.op("transpose", [inner], inner.value.T, perms=perms)


@layer(ranks=range(1, 6))
def reverse(g, x):
    axis = g.random.randrange(len(x.shape))
    return g.op("reverse", [x], np.flip(x.value, axis), axis=axis)


@layer(ranks=range(1, 6))
def cut(g, x):
    starts = [g.random.choice((0, g.random.randrange(size))) for size in x.shape]
    sizes = [g.random.choice((-1, g.random.randint(1, size - at))) for size, at in zip(x.shape, starts, strict=True)]
    part = [slice(start, None if size < 0 else start + size) for start, size in zip(starts, sizes, strict=True)]
    return g.op("slice", [x, g.sizes(starts), g.sizes(sizes)], x.value[*part])


@layer(ranks=range(1, 6))
def pad(g, x):
    ends = g.numbers.choice([0, 0, 0, 1, 2], (len(x.shape), 2))
    if len(x.shape) == 4 and g.random.random() < 0.5:
        ends[[0, 3]] = 0
    filler = _given(g, g.draw(1, x.element) * g.random.randrange(2), x.element)
    return g.op("pad", [x, g.sizes(ends.flat), filler], np.pad(x.value, ends, constant_values=filler.value[0]))


@layer(ranks=range(1, 5))
def tile(g, x):
    counts = g.numbers.choice([1, 1, 2, 3], len(x.shape))
    return g.op("tile", [x, g.sizes(counts)], np.tile(x.value, counts))


@layer(ranks=range(1, 6))
def concat(g, x):
    axis = g.random.randrange(len(x.shape))
    other = g.argument(g.draw((*x.shape[:axis], g.random.randint(1, 3), *x.shape[axis + 1 :]), x.element), x.element)
    parts = g.random.sample([x, x, other], g.random.randint(1, 3))
    return g.op("concat", parts, np.concatenate([part.value for part in parts], axis), axis=axis)


@layer(*NUMBERS, ranks=[3])
def gather_or_scatter(g, x):
    (batch, rows, channels), count = x.shape, g.random.randint(1, x.shape[1])
    indices = _given(g, np.array([g.numbers.permutation(rows)[:count] for _ in range(batch)]), "i32")
    places, value = (np.arange(batch)[:, None], indices.value), x.value.copy()
    if g.random.random() < 0.5:
        return g.op("gather", [x, indices], value[places])
    update = g.argument(g.draw((batch, count, channels), x.element), x.element)
    value[places] = update.value
    return g.op("scatter", [x, indices, update], value)


_SUMS = {"f32": "f32", "i8": "i32", "i16": "i48"}


@layer(*_SUMS, ranks=[3])
def matmul(g, x):
    y = _given(g, g.draw((x.shape[0], x.shape[2], g.random.randint(1, 20)), x.element), x.element)
    first, second = _zero_point(g, x.element), _zero_point(g, x.element)
    return g.op("matmul", [x, y, first, second], (x.value - first.value) @ (y.value - second.value), _SUMS[x.element])


def _window(g, x, is_pooling=False):
    """A kernel, padding, strides and dilations that end at the edges of `x`."""
    axes = []
    for size in x.shape[1:-1]:
        travel = stride = before = after = kernel = -1
        while travel < 0 or travel % stride or (is_pooling and max(before, after) >= kernel):
            kernel, stride, dilation, before, after = map(g.random.choice, [(1, 1, 2, 3)] * 3 + [(0, 0, 1, 2)] * 2)
            dilation = 1 if is_pooling else dilation
            travel = size - 1 + before + after - (kernel - 1) * dilation
        axes.append((kernel, (before, after), stride, dilation))
    kernel, ends, stride, dilation = zip(*axes, strict=True)
    return kernel, sum(ends, ()), stride, dilation


def weighted(g, name, x, weight_shape, zeros, **window):
    """A convolution of any kind, with random weights and biases."""
    element, sums = x.element.replace("16", "8"), _SUMS[x.element]
    weight = _given(g, g.draw(weight_shape, element), element)
    convolve = {
        "depthwise_conv2d": reference.convolve_each_channel,
        "transpose_conv2d": reference.convolve_transposed,
    }.get(name, reference.convolve)
    value = convolve(x.value - zeros[0].value, weight.value - zeros[1].value, **window)
    bias = g.constant(g.draw(g.random.choice((1, value.shape[-1])), sums), sums)
    return g.op(name, [x, weight, bias, *zeros], value + bias.value, sums, acc_type=sums, **window)


@layer(*_SUMS, ranks=[4, 5])
def convolution(g, x):
    (kernel, pad, stride, dilation), channels = _window(g, x), x.shape[-1]
    zeros = _zero_point(g, x.element), _zero_point(g, x.element.replace("16", "8"))
    shape = g.random.choice((1, 3, 9, 17)), *kernel, channels
    name = "conv3d" if len(kernel) == 3 else g.random.choice(("conv2d", "depthwise_conv2d", "transpose_conv2d"))
    if name == "transpose_conv2d":
        out_pad = [g.random.randint(-((size - 1) // 2), 2) for size in kernel for _ in range(2)]
        return weighted(g, name, x, shape, zeros, out_pad=out_pad, stride=stride)
    if name == "depthwise_conv2d":
        shape = *kernel, channels, g.random.randint(1, 2)
    return weighted(g, name, x, shape, zeros, pad=pad, stride=stride, dilation=dilation)


def max_pooled(g, x, **window):
    return g.op("max_pool2d", [x], reference.pool(np.maximum, x.value, **window, filler=-(1 << 40)), **window)


def averaged(g, x, zeros, **window):
    is_float, value = x.element == "f32", reference.average(x.value - zeros[0].value, **window) + zeros[1].value
    value, sums = (value, "f32") if is_float else (saturate(value, bits_of(x.element)), "i32")
    return g.op("avg_pool2d", [x, *zeros], value, is_exact=not is_float, acc_type=sums, **window)


@layer(*_SUMS, ranks=[4])
def pooling(g, x):
    kernel, pad, stride, _ = _window(g, x, is_pooling=True)
    if g.random.random() < 0.5:
        return max_pooled(g, x, kernel=kernel, pad=pad, stride=stride)
    return averaged(g, x, [_zero_point(g, x.element) for _ in range(2)], kernel=kernel, pad=pad, stride=stride)


@layer(*_SUMS, ranks=[4])
def resize(g, x):
    scale, offset, border, mode = [], [], [], g.random.choice(("NEAREST_NEIGHBOR", "BILINEAR"))
    for size in x.shape[1:3]:
        span = denominator = -1
        while span < 0 or span % denominator:
            numerator, denominator = g.random.randint(1, 6), g.random.randint(1, 4)
            first, last = (g.random.randint(-numerator, numerator - 1) for _ in range(2))
            span = (size - 1) * numerator - first + last
        scale += numerator, denominator
        offset.append(first)
        border.append(last)
    value, blends = reference.resize(x.value, scale, offset, border, mode), mode == "BILINEAR"
    operands, element = [x, *map(g.sizes, (scale, offset, border))], _SUMS[x.element] if blends else x.element
    return g.op("resize", operands, value, element, is_exact=element != "f32" or not blends, mode=mode)


def _can_go_on(node):
    """Floats must stay exact in what follows, and tensors small."""
    value = node.value
    is_tame = node.element != "f32" or (node.is_exact and abs(value).max() <= 64 and not (value * 8 % 1).any())
    return bool(is_tame) and value.size <= 3000


def generate(seed, length=8):
    g = Graph(seed, vagueness=(0, 0, 0.25)[seed % 3])
    shape = [g.random.choice((1, 1, 2, 3, 4, 5, 9)) for _ in range(g.random.choice((0, 1, 2, 3, 3, 4, 4, 4, 4, 5)))]
    element = g.random.choice((*NUMBERS, "f32", "i8"))
    nodes = [g.random.choice((g.argument, g.argument, g.constant))(g.draw(shape, element), element)]
    while length or not g.results:
        x = g.random.choice([nodes[-1]] * 3 + [g.random.choice(nodes)])
        fitting = [each for each, elements, ranks in LAYERS if x.element in elements and len(x.shape) in ranks]
        # Few tensors fit those with windows.
        fitting += [each for each in fitting if each in (convolution, pooling, resize, matmul)] * 3
        written = len(g.lines)
        with np.errstate(all="ignore"):
            node = g.random.choice(fitting)(g, x)
        if node is None or (node.element == "i32" and abs(node.value).max() >= 1 << 31):
            del g.lines[written:]
            continue
        length = max(length - 1, 0)
        goes_on = _can_go_on(node)
        nodes += [node] * goes_on
        if node.element != "i48" and not (length and goes_on and g.random.random() < 0.7):
            g.results.append(node)
    return g
