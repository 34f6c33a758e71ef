"""What a structured op computes, as far as its maps and body show: elementwise, a reduction, a convolution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects.linalg.attributes import REDUCTION
from pyopt.dialects.linalg.structured import StructuredOp
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import linear_form
from pyopt.ir.core import Op, Value
from pyopt.ir.types import NumberType

#: Besides the elementwise ops, these treat each element alone.
_SCALAR_OPS = ("arith.constant", "func.constant", "tensor.extract", "linalg.yield", "linalg.index", "affine.apply")


def is_elementwise(op: StructuredOp) -> bool:
    if not op.is_all_parallel or not all(map.is_projected_permutation(allow_zeros=True) for map in op.maps):
        return False
    if not all(map.is_permutation for map in op.destination_maps):
        return False
    is_scalar = all(isinstance(value.type, NumberType) for inner in op.payload for value in inner.results)
    return is_scalar and all(inner.elementwise or inner.name in _SCALAR_OPS for inner in op.payload)


def combining_chain(op: StructuredOp, output: int) -> list[Op] | None:
    """The ops through which the previous element of an output goes to its next, if it has just that use."""
    carried = op.payload.arguments[op.input_count :]
    value: Value = carried[output]
    chain: list[Op] = []
    while value.has_one_use and (user := value.users[0]).block is op.payload:
        if user.terminator:
            return chain if chain and user.operands[output] is value else None
        if len(user.results) != 1 or not is_effect_free(user):
            return None
        if not chain and (len(user.operands) != 2 or _depends_on(reduced_by(user, value), carried)):
            return None
        chain.append(user)
        value = user.results[0]
    return None


def combiner_of(op: StructuredOp, output: int) -> Op | None:
    """The one op that folds a new term into an output."""
    chain = combining_chain(op, output)
    return chain[0] if chain and len(chain) == 1 else None


def reduced_by(combiner: Op, accumulator: Value) -> Value:
    return combiner.operands[combiner.operands[0] is accumulator]


def _depends_on(value: Value, carried: Sequence[Value]) -> bool:
    pending, seen = [value], {value}
    for each in pending:
        if each in carried:
            return True
        if each.op and each.block is carried[0].block:
            fresh = {operand for inner in each.op.walk() for operand in inner.operands} - seen
            seen |= fresh
            pending += fresh
    return False


class ConvolutionLoops(NamedTuple):
    """The loops of `O[batch, image, channel, depth] += I[batch, image + window, input, depth] * F[window, ...]`."""

    batch: tuple[int, ...]
    image: tuple[int, ...]
    output_channel: tuple[int, ...]
    window: tuple[int, ...]
    input_channel: tuple[int, ...]
    depth: tuple[int, ...]
    strides: tuple[int, ...]
    dilations: tuple[int, ...]


def convolution_loops(op: StructuredOp) -> ConvolutionLoops | None:
    if op.input_count != 2 or len(op.destinations) != 1:
        return None
    image_map, filter_map, output_map = op.maps
    plain, steps = _once_in(image_map), dict[int, int]()
    for index in image_map.results:
        terms = linear_form(index) or {}
        if len(terms) == 2 and all(isinstance(term, AffineDim) for term in terms):
            steps |= {term.position: factor for term, factor in terms.items() if isinstance(term, AffineDim)}
    sliding = {loop for loop in steps if _uses(image_map, loop) == 1}
    summed = {loop for loop, iterator in enumerate(op.iterators) if iterator == REDUCTION}
    filtered, written = _once_in(filter_map), _once_in(output_map) - summed
    image, window = sorted(sliding & written), sorted(sliding & filtered & summed)
    if not image:
        return None
    roles = (
        plain & written - filtered,
        image,
        filtered & written - plain,
        window,
        plain & filtered & summed,
        plain & filtered & written,
    )
    strides, dilations = (tuple([steps[loop] for loop in loops]) for loops in (image, window))
    return ConvolutionLoops._make([*[tuple(sorted(loops)) for loops in roles], strides, dilations])


def _uses(map: AffineMap, loop: int) -> int:
    return sum(AffineDim(loop) in index.walk() for index in map.results)


def _once_in(map: AffineMap) -> set[int]:
    """The loops that are an index of their own, and part of no other."""
    return {loop for loop in map.dim_positions if loop is not None and _uses(map, loop) == 1}
