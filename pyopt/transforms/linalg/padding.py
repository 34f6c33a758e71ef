"""Pads the operands of a Linalg op, and cuts its results back. The caller chooses values that the body bears."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from pyopt.analysis.value_bounds import Facts
from pyopt.dialects import affine, arith, bufferization, complex, linalg, tensor, ub
from pyopt.dialects.affine.compose import D0, S0, difference_of, folded_apply, folded_results
from pyopt.dialects.tensor.results import result_sizes
from pyopt.dialects.tensor.sizes import same_entry, size_of, sizes_of
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.destination import is_tensor
from pyopt.interfaces.mixed import Mixed, static_part
from pyopt.interfaces.slices import Slice
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap, affine_dims
from pyopt.ir.affine.simplify import simplify
from pyopt.ir.attributes import ArrayAttr, Attribute
from pyopt.ir.core import Op, OpResult, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import ComplexType, NumberType, Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.promotion import zero_of
from pyopt.transforms.tiling.models.structured import trip_counts_of
from pyopt.transforms.tiling.parts import copy_on


class Padded(NamedTuple):
    op: linalg.StructuredOp
    pads: Sequence[tensor.Pad]
    copies: Sequence[Op] = ()


class Padding(NamedTuple):
    #: The loops whose dimensions are padded: to their greatest size, rounded up to this multiple.
    multiples: Mapping[int, int]
    #: For the first operands; the others get zeros.
    values: Sequence[Attribute] = ()
    #: The positions of the operands that get a pad which never folds, even if it adds nothing.
    always: Collection[int] = ()
    #: Whether a dynamic size is only rounded up, and stays dynamic.
    keeps_dynamic: bool = False
    #: The op that brings each result back to its destination, if any.
    copier: type[linalg.Copy | bufferization.MaterializeInDestination] | None = None


def pad_high(
    b: Builder, source: Value, sizes: Sequence[Mixed | None], value: Value, *, nofold: bool = False
) -> tensor.Pad:
    """Up to these sizes; None leaves a dimension alone."""
    highs = [0 if size is None else difference_of(b, size, size_of(b, source, dim)) for dim, size in enumerate(sizes)]
    type = tensor.type_of(source)
    shape = static_part([old if new is None else new for old, new in zip(type.shape, sizes, strict=True)])
    pad = tensor.Pad.with_value(source, [0] * len(sizes), highs, value, type.with_shape(shape))
    pad.nofold = nofold
    return b.insert(pad)


def _padding_value(b: Builder, values: Sequence[Attribute], position: int, element: Type) -> Value:
    if position >= len(values):
        return zero_of(b, element)
    value = values[position]
    if isinstance(value, ub.PoisonAttr):
        return b.emit(ub.Poison(element))
    return b.emit(complex.Constant(value.elements, element) if isinstance(value, ArrayAttr) else arith.Constant(value))


def _why_not_padded(op: linalg.StructuredOp) -> Declined | None:
    if not op.is_on_tensors:
        return Declined("it does not work on tensors")
    if not all(isinstance(value.type.scalar, NumberType | ComplexType) for value in op.operands):
        return Declined("its elements must be numbers")
    return None


def _multiples_of_dims(map: AffineMap, multiples: Mapping[int, int]) -> dict[int, int]:
    pairs = (
        (dim, loop) for dim, result in enumerate(map.results) for loop in multiples if AffineDim(loop) in result.walk()
    )
    return {dim: multiples[loop] for dim, loop in pairs}


def _greatest_size(value: Value, dim: int) -> int | None:
    facts = Facts()
    return facts.range_of(facts.size(value, dim))[1]


def pad(op: linalg.StructuredOp, b: Rewriter, how: Padding) -> Padded | Declined:
    if refusal := _why_not_padded(op):
        return refusal
    chosen = [_multiples_of_dims(map, how.multiples) for map in op.maps]
    bounds = [
        {dim: _greatest_size(value, dim) for dim in dims} for value, dims in zip(op.operands, chosen, strict=True)
    ]
    if not how.keeps_dynamic and any(None in each.values() for each in bounds):
        return Declined("no constant bound is known for a size that is to be padded")
    b.before(op)
    shapes = [
        sizes_of(b, value) if how.keeps_dynamic and is_tensor(value.type) else linalg.shape_of(value)
        for value in op.operands
    ]
    b.after(op)
    operands = list(op.operands)
    for position, (value, multiples) in enumerate(zip(op.operands, chosen, strict=True)):
        shape = linalg.shape_of(value)
        is_fit = all(shape[dim] != DYNAMIC and shape[dim] % multiple == 0 for dim, multiple in multiples.items())
        if not is_tensor(value.type) or (is_fit and position not in how.always):
            continue
        sizes: list[Mixed | None] = [size if isinstance(size, Value) else None for size in shapes[position]]
        for dim, multiple in multiples.items():
            size = sizes[dim] or max(bounds[position][dim] or 0, 0)
            sizes[dim] = folded_apply(b, D0.ceildiv(multiple) * multiple, [size])
        filler = _padding_value(b, how.values, position, value.type.scalar)
        operands[position] = (
            _already_padded(op, position, sizes, filler)
            or pad_high(b, value, sizes, filler, nofold=position in how.always).result
        )
    return _run_padded(op, b, operands, how.copier)


def _already_padded(
    op: linalg.StructuredOp, position: int, sizes: Sequence[Mixed | None], filler: Value
) -> Value | None:
    """The padded result of which the operand is the slice, if what lies in its padding makes no difference."""
    part = op.operands[position].defined_by(tensor.ExtractSlice)
    if part is None or position < op.input_count or not part.starts_at_origin or part.dropped_dims:
        return None
    origin = part.source
    while isinstance(origin, OpResult) and isinstance(origin.op, linalg.StructuredOp):
        origin = origin.op.destination_of(origin)
    earlier = origin.defined_by(tensor.Pad)
    if not (earlier and earlier.uniform_value and constant_of(earlier.uniform_value) is constant_of(filler)):
        return None
    wanted = [old if new is None else new for old, new in zip(linalg.shape_of(part.result), sizes, strict=True)]
    return part.source if DYNAMIC not in wanted and tuple(wanted) == linalg.shape_of(part.source) else None


def _run_padded(op: linalg.StructuredOp, b: Rewriter, operands: Sequence[Value], copier: type[Op] | None) -> Padded:
    shapes = [result_sizes(b, result) for result in op.results]
    padded = copy_on(b, op, operands)
    parts = [
        b.emit(tensor.ExtractSlice.build(result, Slice.whole(sizes), old.type))
        for result, old, sizes in zip(padded.results, op.results, shapes, strict=True)
    ]
    copies: list[Op] = []
    for part, destination in zip(parts, op.destinations, strict=True):
        if copier is linalg.Copy:
            copies.append(b.insert(linalg.Copy.build([part], destination, loc=op.loc)))
        elif copier:
            copies.append(b.insert(bufferization.MaterializeInDestination(part, destination, destination.type)))
    b.replace(op, [copy.results[0] for copy in copies] or parts)
    return Padded(padded, [pad for value in operands if (pad := value.defined_by(tensor.Pad))], copies)


def pad_loops(
    op: linalg.StructuredOp, b: Rewriter, sizes: Sequence[Mixed], values: Sequence[Attribute], *, as_multiples: bool
) -> Padded | Declined:
    """Let each loop run so many times, or the next multiple of that. A size of 0 leaves it alone."""
    if refusal := _why_not_padded(op):
        return refusal
    known = zip(sizes, op.static_trip_counts(), strict=False)
    if len(sizes) > len(op.iterators) or any(
        isinstance(size, int) and not as_multiples and 0 < size < count for size, count in known
    ):
        return Declined("there must be at most one size for each loop, and none less than its trip count")
    b.after(op)
    counts = list(trip_counts_of(b, op))
    for loop, size in enumerate(sizes):
        if not same_entry(size, 0):
            is_enough = not as_multiples or _is_limited_to(counts[loop], size)
            counts[loop] = size if is_enough else folded_apply(b, D0.ceildiv(S0) * S0, [counts[loop], size])
    last_iteration = [dim - 1 for dim in affine_dims(len(counts))]
    operands = list(op.operands)
    for position, (value, map) in enumerate(zip(op.operands, op.maps, strict=True)):
        if is_tensor(value.type):
            filler = _padding_value(b, values, position, value.type.scalar)
            extents = map.replace(
                results=tuple([simplify(each.substitute(last_iteration) + 1) for each in map.results])
            )
            shape = [
                None if result.is_symbolic else size if isinstance(size, Value) else max(size, old)
                for result, size, old in zip(
                    map.results, folded_results(b, extents, counts), linalg.shape_of(value), strict=True
                )
            ]
            operands[position] = pad_high(b, value, shape, filler).result
    return _run_padded(op, b, operands, None)


def _is_limited_to(count: Mixed, size: Mixed) -> bool:
    least = count.defined_by(affine.Min) if isinstance(count, Value) else None
    return least is not None and size in [result.constant for result in least.map.results]
