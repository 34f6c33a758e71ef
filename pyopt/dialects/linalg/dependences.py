"""Which loops of a structured op on buffers may run their iterations in any order."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import arith
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.structured import StructuredOp
from pyopt.interfaces.effects import nested_effects
from pyopt.interfaces.views import behind_views
from pyopt.ir.core import Value

_ALWAYS_ASSOCIATIVE = (
    arith.AddI,
    arith.MulI,
    arith.AndI,
    arith.OrI,
    arith.XorI,
    arith.IntExtremum,
    arith.FloatExtremum,
)


def _memory_of(buffer: Value) -> object:
    """The same for any two views that are known to come from one allocation or global."""
    buffer = behind_views(buffer)
    is_global = buffer.op is not None and buffer.op.pure and not buffer.op.operands
    return tuple(buffer.op.properties.items()) if buffer.op and is_global else buffer


def touches_only_its_elements(op: StructuredOp) -> bool:
    """Whether an iteration has no effect but on its own output elements, and reads no other iteration's."""
    written = {_memory_of(value): (value, map) for value, map in zip(op.destinations, op.destination_maps, strict=True)}
    for access in zip(op.operands, op.maps, strict=True):
        if written.get(_memory_of(access[0]), access) != access:
            return False
    for inner in op.payload:
        effects = nested_effects(inner)
        if effects is None or any(
            kind != "read" or not value or _memory_of(value) in written for kind, value in effects
        ):
            return False
    return True


def proven_iterators(op: StructuredOp) -> tuple[str, ...]:
    """The op's iterators, with `REDUCTION` for each parallel one whose iterations might interfere."""
    isolated = touches_only_its_elements(op)
    return tuple(
        iterator if isolated and all(loop in map.dim_positions for map in op.destination_maps) else REDUCTION
        for loop, iterator in enumerate(op.iterators)
    )


class Accumulation(NamedTuple):
    """The body yields `combiner(previous output, term)`."""

    combiner: arith.IntBinary | arith.FloatBinary
    term: Value


def associative_reductions(op: StructuredOp, fast_math: bool) -> list[Accumulation] | None:
    """One for each output, if the op's reduction loops may be regrouped at will."""
    kept = {loop for loop, iterator in enumerate(op.iterators) if iterator == PARALLEL}
    if op.is_all_parallel or not touches_only_its_elements(op):
        return None
    if any(set(map.dim_positions) != kept or not map.is_projected_permutation() for map in op.destination_maps):
        return None
    if len(set(op.operands[op.input_count :])) < len(op.destinations) or set(op.input_values) & set(op.destinations):
        return None
    found = []
    for previous, total in zip(op.payload.arguments[op.input_count :], op.yielded, strict=True):
        combiner = total.op
        if not isinstance(combiner, arith.IntBinary | arith.FloatBinary):
            return None
        if previous.users != [combiner] or not total.has_one_use:
            return None
        may_round_otherwise = isinstance(combiner, arith.AddF | arith.MulF) and (
            fast_math or "reassoc" in combiner.fastmath
        )
        if not (may_round_otherwise or isinstance(combiner, _ALWAYS_ASSOCIATIVE)):
            return None
        found.append(Accumulation(combiner, combiner.rhs if combiner.lhs is previous else combiner.lhs))
    return found or None
