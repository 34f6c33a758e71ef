"""Gives ops that make or move a tensor an explicit destination."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from pyopt.dialects import bufferization, linalg, tensor
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.attributes import PARALLEL
from pyopt.dialects.tensor.results import result_sizes
from pyopt.dialects.tensor.sizes import padding_outside, sizes_of
from pyopt.interfaces.mixed import dynamic_part, known_integer
from pyopt.interfaces.slices import Slice
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.decompose import updated


def compute_into(b: Rewriter, op: tensor.Computed, destination: Value) -> Value:
    """Fill a tensor or buffer with what the body of `op` yields for each place."""
    if isinstance(op, tensor.Pad) and op.uniform_value:
        return updated(b.insert(linalg.Fill.build([padding_outside(b, op)], destination, loc=op.loc)))
    rank = len(op.body.arguments)
    generic = b.insert(linalg.Generic.build([], [destination], [AffineMap.identity(rank)], [PARALLEL] * rank))
    with b.at_end(generic.payload):
        mapping: CloneMap = {argument: b.emit(linalg.Index(argument.index)) for argument in op.body.arguments}
        for inner in op.body.entry.without_terminator():
            b.clone(inner, mapping)
        b.insert(linalg.Yield([mapping.get(op.element, op.element)]))
    return updated(generic)


def interior_of(b: Builder, op: tensor.Pad) -> Slice:
    return Slice.whole(sizes_of(b, op.source))._replace(offsets=op.low)


def with_destination(op: tensor.FromElements | tensor.Generate | tensor.Pad, b: Rewriter) -> Op | Declined:
    """The same tensor, written into an empty one. Gives the last op that writes."""
    type = tensor.type_of(op.result)
    if isinstance(op, tensor.FromElements):
        written = b.emit(tensor.Empty(type))
        indices = [index_value(b, index) for index in range(max(type.shape, default=0))]
        for element, place in zip(op.elements, product(*[indices[:size] for size in type.shape]), strict=True):
            written = b.emit(tensor.Insert(element, written, place))
    elif isinstance(op, tensor.Generate):
        written = compute_into(b, op, b.emit(tensor.Empty(type, op.dynamic_sizes)))
    elif any((known_integer(amount) or 0) < 0 for amount in op.low + op.high):
        return Declined("it has negative padding")
    else:
        written = _padded_copy(op, b, dynamic_part(result_sizes(b, op.result)))
    b.replace(op, written)
    assert written.op
    return written.op


def pads_nothing(op: tensor.Pad) -> bool:
    return all(known_integer(amount) == 0 for amount in op.low + op.high)


def _padded_copy(op: tensor.Pad, b: Rewriter, sizes: Sequence[Value]) -> Value:
    if op.nofold and pads_nothing(op):
        return b.emit(
            linalg.Copy.build([op.source], b.emit(bufferization.AllocTensor(op.result.type, sizes)), loc=op.loc)
        )
    filled = compute_into(b, op, b.emit(tensor.Empty(op.result.type, sizes)))
    return b.emit(tensor.InsertSlice.build(op.source, filled, interior_of(b, op)))


def insert_by_copy(op: tensor.SliceInsertion, b: Rewriter) -> Op:
    """insert(x, y[s])  ->  insert(copy(x, y[s]), y[s]).  Gives the copy."""
    if copy := op.source.defined_by(linalg.Copy):
        return copy
    b.before(op.parent if isinstance(op, tensor.ParallelInsertSlice) and op.parent else op)
    part = b.emit(tensor.ExtractSlice.build(op.whole, op.slice, op.source.type))
    copy = b.insert(linalg.Copy.build([op.source], part, loc=op.loc))
    with b.modifying(op):
        op.source = copy.results[0]
    return copy
