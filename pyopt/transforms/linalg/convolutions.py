"""Simpler forms of a two-dimensional convolution: one of one dimension, or a matrix product of its windows."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects import linalg, tensor
from pyopt.dialects.linalg.attributes import RECORDED_MAPS
from pyopt.dialects.linalg.regular.rows import RowOp
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.reassociation import groups_of_lengths
from pyopt.interfaces.slices import Slice, without_dims
from pyopt.ir import registry
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap, affine_dims
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.decompose import build_generic
from pyopt.transforms.tiling.parts import permuted

#: The ops of two dimensions that have a twin of one.
_TWINS = {
    "conv_2d": "conv_1d",
    "conv_2d_nhwc_hwcf": "conv_1d_nwc_wcf",
    "conv_2d_nchw_fchw": "conv_1d_ncw_fcw",
    "depthwise_conv_2d_nhwc_hwc": "depthwise_conv_1d_nwc_wc",
    **{f"pooling_nhwc_{kind}": f"pooling_nwc_{kind}" for kind in ("sum", "max", "max_unsigned", "min", "min_unsigned")},
    **{f"pooling_nchw_{kind}": f"pooling_ncw_{kind}" for kind in ("sum", "max")},
}


def drop_unit_window(op: Op, b: Rewriter) -> Op | Declined:
    """conv_2d(x, w)  ->  conv_1d(x[0], w[0]),  where the window and the result have one row, or one column"""
    twin = registry.find_op(f"linalg.{_TWINS.get(op.name.removeprefix('linalg.'), '')}")
    if not (twin and issubclass(twin, RowOp) and isinstance(op, RowOp) and op.is_on_tensors):
        return Declined("it is no convolution or pooling of tensors in two dimensions")
    loops, counts = op.row.partition(":")[0], op.static_trip_counts()
    pairs = [[loops.index(letter) for letter in pair] for pair in ("hy", "wx")]
    axis = next((axis for axis, pair in enumerate(pairs) if all(counts[loop] == 1 for loop in pair)), None)
    if axis is None:
        return Declined("in neither dimension do the window and the result have the size 1")
    b.before(op)
    gone, parts = {AffineDim(loop) for loop in pairs[axis]}, []
    for value, map in zip(op.operands, op.maps, strict=True):
        dim = next(dim for dim, result in enumerate(map.results) if gone.intersection(result.walk()))
        sizes, type = sizes_of(b, value), tensor.type_of(value)
        sizes[dim] = 1
        narrow = type.with_shape(without_dims(type.shape, [dim]))
        parts.append(b.insert(tensor.ExtractSlice.build(value, Slice.whole(sizes), narrow)))
    values = [part.result for part in parts]
    new = b.insert(twin.build(values[:-1], values[-1], op.steps_like(without=[axis]), op.loc))
    b.replace_with(op, tensor.InsertSlice.build(new.results[0], op.outputs[0], Slice.whole(sizes_of(b, op.outputs[0]))))
    return new


def drop_unit_multiplier(op: RowOp, b: Rewriter) -> bool:
    """depthwise(x, w)  ->  expand(depthwise(x, collapse(w))),  where each channel gives just one"""
    twin = registry.find_op(op.name.replace("_hwcm", "_hwc")) if "conv_2d_nhwc_hwcm" in op.name else None
    if not (twin and issubclass(twin, RowOp) and op.is_on_tensors and tensor.type_of(op.inputs[1]).shape[-1] == 1):
        return False
    image, kernel, *zero_points = op.inputs
    groups = groups_of_lengths([1, 1, 1, 2])
    kernel = b.emit(tensor.CollapseShape.build(kernel, groups_of_lengths([1, 1, 2])))
    output = b.emit(tensor.CollapseShape.build(op.outputs[0], groups))
    new = b.insert(twin.build([image, kernel, *zero_points], output, op.steps_like() | dict(op.attributes), op.loc))
    new.set_attribute(RECORDED_MAPS, None)
    sizes = [*sizes_of(b, new.results[0]), 1]
    expanded = b.emit(tensor.ExpandShape.build(new.results[0], groups, sizes))
    type = op.results[0].type
    b.replace(op, expanded if expanded.type is type else b.emit(tensor.Cast(expanded, type)))
    return True


@declare_pass("simplify-depthwise-conv", title="SimplifyDepthwiseConvPass")
def simplify_depthwise(root: Op) -> None:
    """Drop the channel multiplier of a depthwise convolution where it is 1."""
    patterns = PatternSet()
    patterns(RowOp)(drop_unit_multiplier)
    apply_greedily(root, patterns)


def _digits(index: AffineExpr, sizes: Sequence[int]) -> list[AffineExpr]:
    digits = []
    for position in range(len(sizes)):
        weight = math.prod(sizes[position + 1 :])
        digits.append(index // weight)
        index %= weight
    return digits


def _gathered(b: Builder, source: Value, shape: Sequence[int], subscripts: Sequence[AffineExpr]) -> Value:
    """A new tensor, each of whose elements is that of `source` at these subscripts."""
    empty, rank = b.emit(tensor.Empty.build(shape, source.type.scalar)), len(shape)
    operands = [(source, AffineMap(rank, 0, tuple(subscripts))), (empty, AffineMap.identity(rank))]
    return build_generic(b, operands, lambda _, element, previous: element)


def _collapsed(b: Builder, value: Value, *lengths: int) -> Value:
    return b.emit(tensor.CollapseShape.build(value, groups_of_lengths(lengths)))


def _expanded(b: Builder, value: Value, shape: Sequence[int], *lengths: int) -> Value:
    return b.emit(tensor.ExpandShape.build(value, groups_of_lengths(lengths), shape))


def _multiply_add(b: ScalarBuilder, lhs: Value, rhs: Value, total: Value) -> Value:
    return b.apply("add", b.apply("mul", b.convert(lhs, total.type), b.convert(rhs, total.type)), total)


def image_to_columns(op: Op, b: Rewriter) -> tuple[Op | None, Op | None] | Declined:
    """conv(x, w)  ->  matmul(the windows of x, w).  Gives the ops that make the windows and the result."""
    dense = linalg.Conv2DNhwcHwcf | linalg.Conv2DNhwcFhwc | linalg.Conv2DNchwFchw
    if not isinstance(op, dense | linalg.DepthwiseConv2DNhwcHwc):
        return Declined("it is not one of the four convolutions that have this form")
    if not op.is_on_tensors or DYNAMIC in [size for value in op.operands for size in linalg.shape_of(value)]:
        return Declined("it must work on tensors of static shapes")
    if op.steps("dilations") != (1, 1):
        return Declined("it has dilations")
    b.before(op)
    columns, result = _dense_product(op, b) if isinstance(op, dense) else _depthwise_product(op, b)
    b.replace(op, result)
    return columns.op, result.op


def _dense_product(op: RowOp, b: Builder) -> tuple[Value, Value]:
    (image, weights, output), (down, across) = op.operands, op.steps("strides")
    loops = op.row.partition(":")[0]
    size = dict(zip(loops, op.static_trip_counts(), strict=True))
    pixels, window = size["h"] * size["w"], size["y"] * size["x"] * size["c"]
    batch, row, column, inner = affine_dims(4)
    has_channels_first = isinstance(op, linalg.Conv2DNchwFchw)
    weights = _collapsed(b, weights, *((3, 1) if isinstance(op, linalg.Conv2DNhwcHwcf) else (1, 3)))
    lengths = (1, 1, 2) if has_channels_first else (1, 2, 1)
    flat_output = _collapsed(b, output, *lengths)
    if has_channels_first:
        (c, y, x), (h, w) = _digits(row, [size[each] for each in "cyx"]), _digits(column, [size["h"], size["w"]])
        columns = _gathered(b, image, (size["n"], window, pixels), (batch, c, h * down + y, w * across + x))
        factors = [(weights, (row, inner)), (columns, (batch, inner, column))]
    else:
        (h, w), (y, x, c) = _digits(row, [size["h"], size["w"]]), _digits(column, [size[each] for each in "yxc"])
        columns = _gathered(b, image, (size["n"], pixels, window), (batch, h * down + y, w * across + x, c))
        weight_loops = (inner, column) if isinstance(op, linalg.Conv2DNhwcHwcf) else (column, inner)
        factors = [(columns, (batch, row, inner)), (weights, weight_loops)]
    operands = [(value, AffineMap(4, 0, results)) for value, results in (*factors, (flat_output, (batch, row, column)))]
    return columns, _expanded(b, build_generic(b, operands, _multiply_add), linalg.shape_of(output), *lengths)


def _depthwise_product(op: RowOp, b: Builder) -> tuple[Value, Value]:
    def transposed(value: Value, order: Sequence[int]) -> Value:
        subscripts = [AffineDim(place) for place in linalg.inverse(order)]
        return _gathered(b, value, permuted(linalg.shape_of(value), order), subscripts)

    image, weights = transposed(op.inputs[0], (0, 3, 1, 2)), transposed(op.inputs[1], (2, 0, 1))
    output, (down, across) = transposed(op.outputs[0], (0, 3, 1, 2)), op.steps("strides")
    shape, (n, c, h, w, y, x) = linalg.shape_of(output), affine_dims(6)
    columns = _gathered(b, image, (*shape, *linalg.shape_of(weights)[1:]), (n, c, h * down + y, w * across + x))
    if shape[0] != 1:
        weights = _gathered(b, weights, (shape[0], *linalg.shape_of(weights)), (c, h, w))
    inputs = [_collapsed(b, columns, 2, 2, 2), _collapsed(b, weights, 1 if shape[0] == 1 else 2, 2)]
    product = b.emit(linalg.BatchMatvec.build(inputs, _collapsed(b, output, 2, 2), loc=op.loc))
    return columns, transposed(_expanded(b, product, shape, 2, 2), (0, 2, 3, 1))
