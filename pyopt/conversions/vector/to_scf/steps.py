"""One step along the first dimension of a transfer: its indices, its guard, and the transfer of that part."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pyopt.dialects import arith, memref, scf, tensor, vector
from pyopt.dialects.affine.compose import composed_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.vector.common import dimensions, vector_with
from pyopt.dialects.vector.rewrites.queries import shape_of
from pyopt.dialects.vector.transfers import Transfer
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Region, Value, types_of
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.listeners import NOBODY

Values = Sequence[Value]


def part_type(type: Type) -> VectorType:
    return vector_with(dimensions(type)[1:], type.scalar)


def first_dim(op: Transfer) -> int | None:
    """That of the base along which the vector's first one runs; None if that is broadcast."""
    return op.permutation_map.dim_positions[0]


def scaled(b: Builder, length: Value) -> Value:
    return b.emit(arith.MulI(length, b.emit(vector.VScale())))


def _moved(b: Builder, index: Value, step: Value) -> Value:
    return composed_apply(b, AffineDim(0) + AffineDim(1), [index, step])


def indices_at(b: Builder, op: Transfer, step: Value) -> list[Value]:
    return [_moved(b, index, step) if dim == first_dim(op) else index for dim, index in enumerate(op.indices)]


@contextmanager
def _unannounced(b: Builder) -> Iterator[None]:
    """As in MLIR, the driver meets the ops of a new region only in its next round, which shows in their order."""
    listener, b.listener = b.listener, NOBODY
    try:
        yield
    finally:
        b.listener = listener


def loop(b: Builder, bounds: Sequence[Mixed], inits: Values, body: Callable[[Value, Values], Values]) -> Values:
    lower, upper, step = (index_value(b, bound) for bound in bounds)
    op = b.insert(scf.For.build(lower, upper, step, inits))
    with b.at_start(op.body.entry), _unannounced(b):
        yielded = body(op.body.arguments[0], op.body.arguments[1:])
        if inits:
            b.insert(scf.Yield(yielded))
    return op.outputs


def if_inside(
    b: Builder, op: Transfer, step: Value, like: Values, inside: Callable[[], Values], outside: Callable[[], Values]
) -> Values:
    """The values of `inside` where the step is in bounds and a mask of one dimension allows it."""
    dim, condition = first_dim(op), None
    if dim is not None and not op.in_bounds[0]:
        size = b.fold((memref.Dim if is_buffer(op.base.type) else tensor.Dim)(op.base, index_value(b, dim)))
        condition = b.emit(arith.CmpI("sgt", size, _moved(b, op.indices[dim], step)))
    if op.mask and not mask_goes_on(op):
        lane = b.emit(vector.Extract.build(op.mask, [0 if dim is None else step]))
        condition = b.emit(arith.AndI(condition, lane)) if condition else lane
    if condition is None:
        return inside()
    guard = b.insert(scf.If(condition, types_of(like), Region(), Region()))
    with b.after(guard), _unannounced(b):
        for region, compute in zip(guard.regions, (inside, outside), strict=True):
            b.add_block(region)
            b.insert(scf.Yield(compute()))
    return guard.outputs


def mask_goes_on(op: Transfer) -> bool:
    """Whether the transfers of the parts need a mask too."""
    if op.mask is None or len(op.in_bounds) == 1:
        return False
    return first_dim(op) is None or len(shape_of(op.mask)) > 1


def transfer_of_part(op: Transfer, indices: Values, mask: Value | None, value: Value | None, base: Value) -> Op:
    """With a `value`, a write of it."""
    whole = op.permutation_map
    map, in_bounds = AffineMap(whole.dim_count, 0, whole.results[1:]), op.in_bounds[1:]
    if isinstance(op, vector.TransferRead):
        return vector.TransferRead(base, indices, op.padding, map, in_bounds, part_type(op.result.type), mask)
    assert value
    return vector.TransferWrite(value, base, indices, map, in_bounds, op.result.type if op.result else None, mask)
