"""Winograd's minimal filtering, after Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks".

A tile of the result is `A' ((G g G') * (B' d B)) A`, for a filter `g` and a tile `d` of the input. A filter of one
row or one column is transformed on one side only.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from pyopt.dialects import affine, arith, linalg, scf, tensor
from pyopt.dialects.affine.compose import D0
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.aggregates import winograd_sizes
from pyopt.interfaces.mixed import static_part
from pyopt.interfaces.reassociation import groups_of_lengths
from pyopt.interfaces.slices import Slice
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import FloatAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import FloatType
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.decompose import build_generic
from pyopt.transforms.linalg.padding import pad_high


class _Matrices(NamedTuple):
    """Rows are parted by semicolons."""

    filter: str
    input: str
    output: str
    #: The input's and the output's are scaled down to keep their sums small, and this undoes it for one side.
    scale: int


_MATRICES = {
    "F_2_3": _Matrices(
        "-1 0 0; 1/2 -1/2 1/2; 1/2 1/2 1/2; 0 0 1", "-1 0 1 0; 0 -1 1 0; 0 1 1 0; 0 -1 0 1", "1 1 1 0; 0 -1 1 1", 1
    ),
    "F_4_3": _Matrices(
        "1 0 0; -1/3 1/3 -1/3; -1/3 -1/3 -1/3; 1/12 -1/6 1/3; 1/12 1/6 1/3; 0 0 1",
        """1/4 0 -5/16 0 1/16 0; 0 1/4 -1/4 -1/16 1/16 0; 0 -1/4 -1/4 1/16 1/16 0;
        0 1/4 -1/8 -1/4 1/8 0; 0 -1/4 -1/8 1/4 1/8 0; 0 1/4 0 -5/16 0 1/16""",
        "1/8 1/4 1/4 1/8 1/8 0; 0 -1/4 1/4 -1/4 1/4 0; 0 1/4 1/4 1/2 1/2 0; 0 -1/4 1/4 -1 1 1/2",
        32,
    ),
    "F_2_5": _Matrices(
        """1 0 0 0 0; 1/6 -1/6 1/6 -1/6 1/6; -1/6 -1/6 -1/6 -1/6 -1/6;
        -4/15 2/15 -1/15 1/30 -1/60; 1/60 1/30 1/15 2/15 4/15; 0 0 0 0 1""",
        """1/8 3/16 -1/4 -3/16 1/8 0; 0 1/8 1/16 -5/16 1/8 0; 0 -1/8 -5/16 -1/16 1/8 0;
        0 1/4 -1/8 -1/4 1/8 0; 0 -1/8 -1/4 1/8 1/4 0; 0 1/8 3/16 -1/4 -3/16 1/8""",
        "1/2 1 1 2 1 0; 0 -1 1 -1 2 1/2",
        16,
    ),
}


def _zeros(b: Builder, shape: Sequence[int], zero: Value) -> Value:
    return b.emit(linalg.Fill.build([zero], b.emit(tensor.Empty.build(shape, zero.type)), loc=b.loc))


def _grown(b: Builder, value: Value, height: int, width: int) -> Value:
    """An image with at least these sizes."""
    _, rows, columns, _ = linalg.shape_of(value)
    if rows >= height and columns >= width:
        return value
    zero = b.emit(arith.Constant.of(0, value.type.scalar))
    return pad_high(b, value, [None, max(rows, height), max(columns, width), None], zero).result


def _cropped(b: Builder, value: Value, shape: Sequence[int]) -> Value:
    return value if linalg.shape_of(value) == shape else b.emit(tensor.ExtractSlice.build(value, Slice.whole(shape)))


def winograd_convolution(op: linalg.Conv2DNhwcFhwc, b: Rewriter, fmr: str) -> Op | Declined:
    """Three transforms around a batch of matrix products. Gives the op that makes the result."""
    image, weights, output = op.operands
    if not op.is_on_tensors or DYNAMIC in [size for value in op.operands for size in linalg.shape_of(value)]:
        return Declined("it must work on tensors of static shapes")
    if {*op.steps("strides"), *op.steps("dilations")} != {1} or not all(
        isinstance(value.type.scalar, FloatType) for value in op.operands
    ):
        return Declined("it must work on floats, without strides or dilations")
    (m, r), (filters, *window, channels) = winograd_sizes(fmr), linalg.shape_of(weights)
    if window not in ([r, r], [r, 1], [1, r]):
        return Declined(f"{fmr} needs a filter of {r}x{r}, {r}x1 or 1x{r}")
    b.before(op)
    batch, *extents, _ = linalg.shape_of(output)
    steps = [m if size == r else 1 for size in window]
    spans = [step + size - 1 for step, size in zip(steps, window, strict=True)]
    tiles = [-(-extent // step) for extent, step in zip(extents, steps, strict=True)]
    covered = [count * step for count, step in zip(tiles, steps, strict=True)]

    def transformed(kind: type[linalg.Winograd], source: Value, shape: Sequence[int]) -> Value:
        empty = b.emit(tensor.Empty.build(shape, source.type.scalar))
        return b.emit(kind(source, empty, fmr, empty.type))

    weights = transformed(linalg.WinogradFilterTransform, weights, (*spans, channels, filters))
    height, width = covered[0] + window[0] - 1, covered[1] + window[1] - 1
    image = _cropped(b, _grown(b, image, height, width), (batch, height, width, channels))
    image = transformed(linalg.WinogradInputTransform, image, (*spans, *tiles, batch, channels))
    weights = b.emit(tensor.CollapseShape.build(weights, groups_of_lengths((2, 1, 1))))
    image = b.emit(tensor.CollapseShape.build(image, groups := groups_of_lengths((2, 3, 1))))
    empty = b.emit(tensor.Empty.build((*linalg.shape_of(image)[:2], filters), output.type.scalar))
    zeros = b.emit(linalg.Fill.build([b.emit(arith.Constant.of(0, output.type.scalar))], empty, loc=op.loc))
    products = b.emit(linalg.BatchMatmul.build([image, weights], zeros, loc=op.loc))
    products = b.emit(tensor.ExpandShape.build(products, groups, (*spans, *tiles, batch, filters)))
    room = _grown(b, output, *covered)
    result = _cropped(
        b, b.emit(linalg.WinogradOutputTransform(products, room, fmr, room.type)), linalg.shape_of(output)
    )
    b.replace(op, result)
    assert result.op
    return result.op


def _nest(b: Builder, counts: Sequence[int], init: Value, body: Callable[[Sequence[Value], Value], Value]) -> Value:
    """`body` takes the variables and the carried tensor."""
    zero, *ends, one = (index_value(b, number) for number in (0, *counts, 1))
    loops: list[scf.For] = []
    for end in ends:
        loops.append(b.insert(scf.For.build(zero, end, one, [loops[-1].iter_args[0] if loops else init])))
        b.at_start(loops[-1].body.entry)
    result = body([loop.induction_variable for loop in loops], loops[-1].iter_args[0])
    for loop in reversed(loops):
        b.at_end(loop.body.entry)
        b.insert(scf.Yield([result]))
        result = loop.results[0]
    return result


def _sandwiched(b: Builder, matrix: str, tile: Value, zero: Value, total: Value | None = None) -> Value:
    """matrix * tile * matrix', on each side on which the tile is longer than 1, added to `total`."""
    rows = [[float(Fraction(entry)) for entry in row.split()] for row in matrix.split(";")]
    element = zero.type
    assert isinstance(element, FloatType)
    sides = [side for side, size in enumerate(linalg.shape_of(tile)) if size != 1]
    for side in sides:
        shape = [len(rows) if dim == side else size for dim, size in enumerate(linalg.shape_of(tile))]
        init = total if total and side == sides[-1] else _zeros(b, shape, zero)
        entries = list(zip(*rows, strict=True)) if side else rows
        numbers = [FloatAttr.of(entry, element) for row in entries for entry in row]
        constant = b.emit(
            arith.Constant(DenseElementsAttr.of(TensorType((len(entries), len(entries[0])), zero.type), numbers))
        )
        tile = b.emit(linalg.Matmul.build([tile, constant] if side else [constant, tile], init, loc=b.loc))
    return tile


def _plane(b: Builder, value: Value, place: Slice, first: int) -> Value:
    """The slice whose only two dimensions are `first` and the next."""
    return b.emit(
        tensor.ExtractSlice.build(
            value, place, tensor.type_of(value).with_shape(static_part(place.sizes[first : first + 2]))
        )
    )


def decompose_transform(op: linalg.Winograd, b: Rewriter) -> Op | Declined:
    """Loops over the tiles, around products with the constant matrices. Gives the outermost."""
    tiles = op.output if isinstance(op, linalg.WinogradInputTransform) else op.source
    if not isinstance(op.source.type.scalar, FloatType) or DYNAMIC in linalg.shape_of(tiles):
        return Declined("it must work on floats, and on a static number of tiles")
    b.before(op)
    if isinstance(op, linalg.WinogradFilterTransform):
        result = _transform_filters(op, b)
    else:
        result = (_transform_input if isinstance(op, linalg.WinogradInputTransform) else _transform_output)(op, b)
    b.replace(op, result)
    assert result.op
    return result.op


def _zero(b: Builder, op: linalg.Winograd) -> Value:
    return b.emit(arith.Constant.of(0, op.source.type.scalar))


def _transform_filters(op: linalg.Winograd, b: Builder) -> Value:
    filters, height, width, channels = linalg.shape_of(op.source)

    def body(variables: Sequence[Value], carried: Value) -> Value:
        (f, c), ones = variables, [1] * 4
        origin = f.block.parent.operands[0] if f.block and f.block.parent else 0
        tile = _plane(b, op.source, Slice([f, origin, origin, c], [1, height, width, 1], ones), 1)
        tile = _sandwiched(b, _MATRICES[op.fmr].filter, tile, _zero(b, op))
        place = Slice([origin, origin, c, f], [*linalg.shape_of(tile), 1, 1], ones)
        return b.emit(tensor.InsertSlice.build(tile, carried, place))

    return _nest(b, (filters, channels), op.output, body)


def _in_image(b: Builder, variables: Sequence[Value], spans: Sequence[int], step: int, sizes: Sequence[int]) -> Slice:
    *tile, batch, channel = variables
    starts = [
        b.emit(affine.Apply(AffineMap(1, 0, (D0 * (step if span != 1 else 1),)), [number]))
        for number, span in zip(tile, spans, strict=True)
    ]
    return Slice([batch, *starts, channel], [1, *sizes, 1], [1] * 4)


def _in_tiles(variables: Sequence[Value], spans: Sequence[int]) -> Slice:
    return Slice([0, 0, *variables], [*spans, 1, 1, 1, 1], [1] * 6)


def _transform_input(op: linalg.Winograd, b: Builder) -> Value:
    spans, counts = linalg.shape_of(op.output)[:2], linalg.shape_of(op.output)[2:]

    def body(variables: Sequence[Value], carried: Value) -> Value:
        tile = _plane(b, op.source, _in_image(b, variables, spans, op.sizes[0], spans), 1)
        tile = _sandwiched(b, _MATRICES[op.fmr].input, tile, _zero(b, op))
        return b.emit(tensor.InsertSlice.build(tile, carried, _in_tiles(variables, spans)))

    return _nest(b, counts, op.output, body)


def _transform_output(op: linalg.Winograd, b: Builder) -> Value:
    spans, counts = linalg.shape_of(op.source)[:2], linalg.shape_of(op.source)[2:]
    matrices, step = _MATRICES[op.fmr], op.sizes[0]
    scale = matrices.scale ** sum(span != 1 for span in spans)

    def body(variables: Sequence[Value], carried: Value) -> Value:
        tile, zero = _plane(b, op.source, _in_tiles(variables, spans), 0), _zero(b, op)
        place = _in_image(b, variables, spans, step, [1 if span == 1 else step for span in spans])
        total = _plane(b, carried, place, 1)
        tile = _sandwiched(b, matrices.output, tile, zero, total if scale == 1 else None)
        if scale != 1:
            factor, whole = b.emit(arith.Constant.of(scale, zero.type)), AffineMap.identity(2)
            operands = [(factor, AffineMap(2, 0, ())), (tile, whole), (total, whole)]
            tile = build_generic(
                b, operands, lambda inner, x, y, old: inner.apply("add", inner.apply("mul", x, y), old)
            )
        return b.emit(tensor.InsertSlice.build(tile, carried, place))

    return _nest(b, counts, op.output, body)
