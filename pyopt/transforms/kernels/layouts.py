"""`--linalg-channels-last`: stores the tensors around convolutions and pooling so that vectors run along channels.

An op whose layout changes is followed by a transposition back. Later ops look through that, and fusion removes it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import linalg, tensor
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.mixed import mix
from pyopt.ir.affine.expr import AffineBinary
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.kernels.accesses import Access, accesses_of, is_pointwise, uses_loop
from pyopt.transforms.kernels.interchange import with_loop_order

# With fewer channels, vectors along the width are fuller.
_LEAST_CHANNELS = 8


class _Stored(NamedTuple):
    """A tensor in another layout, whose dimensions are these of the original."""

    value: Value
    order: list[int]


@declare_pass("linalg-channels-last", title="LinalgChannelsLast")
def channels_last(root: Op) -> None:
    """Make the channels of convolutions and pooling on tensors the last dimension, and keep them there in between."""
    stored: dict[Value, _Stored] = {}
    images: set[Value] = set()
    for op in root.walk():
        type = op.results[0].type if len(op.results) == 1 else None
        if not isinstance(type, TensorType) or type.encoding:
            continue
        b, result = Rewriter.preceding(op), None
        if isinstance(op, tensor.Pad):
            result = _pad_as_stored(b, op, stored)
        elif isinstance(op, linalg.Transpose) and op.input in images:
            # Exporters for devices with channels last put one after each convolution.
            stored[op.results[0]] = _Stored(op.input, [op.permutation.index(dim) for dim in range(type.rank)])
        elif isinstance(op, linalg.StructuredOp):
            if _windows_of(op) or (is_pointwise(op) and not images.isdisjoint(op.operands)):
                images.add(op.results[0])
            result = _follow_input(b, op, stored) if is_pointwise(op) else _move_channels(b, op)
        if result:
            original = _transposed(b, result.value, [result.order.index(dim) for dim in range(type.rank)])
            stored[original] = result
            b.replace(op, original)


def _transposed(b: Rewriter, value: Value, order: Sequence[int]) -> Value:
    rank = len(order)
    maps = AffineMap.selecting([order.index(dim) for dim in range(rank)], rank), AffineMap.identity(rank)
    operands = value, _empty_like(b, value, order)
    body = linalg.copying_payload(operands, b.loc)
    return b.emit(linalg.Generic.build(operands[:1], operands[1:], maps, [linalg.PARALLEL] * rank, body))


def _empty_like(b: Rewriter, value: Value, order: Sequence[int]) -> Value:
    sizes = sizes_of(b, value)
    return b.emit(tensor.Empty.build([sizes[dim] for dim in order], value.type.scalar))


def _permuted(map: AffineMap, order: Sequence[int]) -> AffineMap:
    return map.replace(results=tuple(map.results[dim] for dim in order))


def _with_last(rank: int, last: int) -> list[int]:
    return [*(dim for dim in range(rank) if dim != last), last]


def _windows_of(op: linalg.StructuredOp) -> list[AffineBinary]:
    return [index for map in op.maps[:-1] for index in map.results if isinstance(index, AffineBinary)]


def _move_channels(b: Rewriter, op: linalg.StructuredOp) -> _Stored | None:
    """The channels are the output's last dimension along which no window slides."""
    *inputs, output = accesses_of(op)
    windows = _windows_of(op)
    if op.is_all_parallel or not windows or not output.map.is_projected_permutation():
        return None
    loops = [loop for loop in output.map.dim_positions if loop is not None]
    fixed = [loop for loop in loops if not any(uses_loop(window, loop) for window in windows)]
    if not fixed or fixed[-1] == loops[-1]:
        return None
    channel, trips = fixed[-1], op.static_trip_counts()
    width = next((trips[loop] for loop in reversed(loops) if trips[loop] != 1), 1)
    if DYNAMIC != trips[channel] < (_LEAST_CHANNELS if width == DYNAMIC else min(width, _LEAST_CHANNELS)):
        return None

    def moved(access: Access) -> Access:
        order = _with_last(len(access.map.results), access.map.dim_positions.index(channel))
        return Access(_transposed(b, access.value, order), _permuted(access.map, order))

    # The others are packed anyway.
    slid_over = [each for each in inputs if channel in each.map.dim_positions and set(each.map.results) & set(windows)]
    values, maps = zip(*[moved(each) if each in slid_over else each for each in inputs], moved(output), strict=True)
    new = b.insert(linalg.Generic.build(values[:-1], values[-1:], maps, op.iterators, op.regions[0].take()))
    return _Stored(new.results[0], _with_last(len(loops), loops.index(channel)))


def _follow_input(b: Rewriter, op: linalg.StructuredOp, stored: dict[Value, _Stored]) -> _Stored | None:
    *inputs, output = accesses_of(op)
    order = next((stored[value].order for value, map in inputs if value in stored and map is output.map), None)
    if order is None:
        return None
    written = _permuted(output.map, order)
    destination = _empty_like(b, output.value, order)
    loops = [loop for loop in written.dim_positions if loop is not None]
    return _Stored(b.emit(with_loop_order(op, loops, [destination], [written])), order)


def _pad_as_stored(b: Rewriter, op: tensor.Pad, stored: dict[Value, _Stored]) -> _Stored | None:
    if op.source not in stored or any(index.uses for index in op.body.arguments):
        return None
    source, order = stored[op.source]
    low, high = mix(op.static_low, op.dynamic_low), mix(op.static_high, op.dynamic_high)
    shape = tensor.type_of(op.result).shape
    type = TensorType(tuple(shape[dim] for dim in order), source.type.scalar)
    padded = tensor.Pad.build(source, [low[dim] for dim in order], [high[dim] for dim in order], op.body.take(), type)
    return _Stored(b.emit(padded), order)
