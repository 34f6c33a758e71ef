"""TOSA's arithmetic in NumPy, after the specification. Integers are held in 64 bits, and floats as doubles."""

from itertools import product

import numpy as np


def saturate(x, bits, unsigned=False):
    least = 0 if unsigned else -(1 << bits - 1)
    return np.clip(x, least, least + (1 << bits) - 1)


def wrap(x, bits):
    half = 1 << bits - 1
    return (x + half) % (2 * half) - half


def apply_scale(x, multiplier, shift, rounds_twice=False):
    half = (1 << shift) >> 1
    if rounds_twice:
        half = half + np.where(shift > 31, np.where(x >= 0, 1 << 30, -1 << 30), 0)
    return (x * multiplier + half) >> shift


def windows(x, kernel, pad, stride, dilation, filler):
    """For each place in the window, the elements of `x` that it meets."""
    x = np.pad(x, [(0, 0), *zip(pad[::2], pad[1::2], strict=True), (0, 0)], constant_values=filler)
    for place in product(*map(range, kernel)):
        axes = zip(place, kernel, x.shape[1:-1], stride, dilation, strict=True)
        cuts = [slice(at * gap, size - (length - 1 - at) * gap, step) for at, length, size, step, gap in axes]
        yield place, x[:, *cuts]


def convolve(x, weight, pad, stride, dilation):
    return sum(part @ weight[:, *at].T for at, part in windows(x, weight.shape[1:-1], pad, stride, dilation, 0))


def convolve_each_channel(x, weight, pad, stride, dilation):
    sums = sum(part[..., None] * weight[at] for at, part in windows(x, weight.shape[:2], pad, stride, dilation, 0))
    return sums.reshape(*sums.shape[:3], -1)


def convolve_transposed(x, weight, out_pad, stride):
    (batch, rows, columns, _), (filters, height, width, _) = x.shape, weight.shape
    tall, wide = (rows - 1) * stride[0] + 1, (columns - 1) * stride[1] + 1
    sums = np.zeros((batch, tall + height - 1, wide + width - 1, filters), x.dtype)
    for y, z in product(range(height), range(width)):
        sums[:, y : y + tall : stride[0], z : z + wide : stride[1]] += x @ weight[:, y, z].T
    top, bottom, left, right = (max(-size, 0) for size in out_pad)
    sums = np.pad(sums, [(0, 0), *np.maximum(out_pad, 0).reshape(2, 2), (0, 0)])
    return sums[:, top : sums.shape[1] - bottom, left : sums.shape[2] - right]


def pool(combine, x, kernel, pad, stride, filler):
    return combine.reduce([part for _, part in windows(x, kernel, pad, stride, (1, 1), filler)])


def average(x, kernel, pad, stride):
    total, count = (pool(np.add, each, kernel, pad, stride, 0) for each in (x, np.ones_like(x)))
    if x.dtype.kind == "f":
        return total / count
    bits = np.ceil(np.log2(count)).astype(np.int64)
    return apply_scale(total, ((1 << 30) + 1 << bits) // count, 30 + bits)


def look_up(x, table):
    if len(table) == 256:
        return table[x + 128]
    entry, fraction = np.divmod(x + 32768, 128)
    return (table[entry] << 7) + (table[entry + 1] - table[entry]) * fraction


def resize(x, scale, offset, border, mode):
    for axis, numerator, denominator, first, last in zip((1, 2), scale[::2], scale[1::2], offset, border, strict=True):
        size = x.shape[axis]
        pixel, rest = np.divmod(np.arange(first, (size - 1) * numerator + last + 1, denominator), numerator)
        before, after = (x.take(np.clip(each, 0, size - 1), axis) for each in (pixel, pixel + 1))
        rest = rest.reshape(-1, *[1] * (3 - axis))
        if mode == "NEAREST_NEIGHBOR":
            x = np.where(2 * rest >= numerator, after, before)
        else:
            x = before * (numerator - rest) + after * rest
            x = x / numerator if x.dtype.kind == "f" else x
    return x
