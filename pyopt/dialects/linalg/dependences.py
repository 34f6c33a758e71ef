"""Which loops of a structured op on buffers may run their iterations in any order."""

from __future__ import annotations

from itertools import combinations, product
from typing import NamedTuple

from pyopt.analysis.aliases import Aliases
from pyopt.dialects import arith
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.structured import StructuredOp
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.effects import nested_effects
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value

_ALWAYS_ASSOCIATIVE = (
    arith.AddI,
    arith.MulI,
    arith.AndI,
    arith.OrI,
    arith.XorI,
    arith.IntExtremum,
    arith.FloatExtremum,
)


#: Says what a test at run time has found: true if the op has none of its `Hazards`, false if it may have.
INDEPENDENT = "pyopt.independent"


class Access(NamedTuple):
    buffer: Value
    #: None for what the body reads by itself.
    map: AffineMap | None


class Hazards(NamedTuple):
    """What might let an iteration touch another's output elements."""

    #: An output, and another access that may overlap it.
    pairs: list[tuple[Access, Access]]
    #: The outputs whose layout may give several elements one place.
    revisited: list[Value]


def hazards_of(op: StructuredOp, aliases: Aliases) -> Hazards | None:
    """None if the body does more than compute and read known buffers."""
    outputs = dict.fromkeys(map(Access, op.destinations, op.destination_maps))
    inputs = map(Access, op.input_values, op.input_maps)
    others = dict.fromkeys(each for each in inputs if is_buffer(each.buffer.type) and each not in outputs)
    for inner in op.payload:
        effects = nested_effects(inner)
        if effects is None or any(kind != "read" or not value for kind, value in effects):
            return None
        others |= dict.fromkeys(Access(value, None) for _, value in effects if value)
    written = [output for output in outputs if is_buffer(output.buffer.type)]
    pairs = [*combinations(written, 2), *product(written, others)]
    return Hazards(
        [(first, second) for first, second in pairs if aliases.may_alias(first.buffer, second.buffer)],
        [output.buffer for output in written if aliases.may_revisit(output.buffer)],
    )


def touches_only_its_elements(op: StructuredOp, aliases: Aliases | None = None) -> bool:
    """Whether an iteration has no effect but on its own output elements, and reads no other iteration's.

    Without `aliases`, the arguments of the op's function are taken not to overlap.
    """
    if isinstance(verdict := op.attributes.get(INDEPENDENT), IntegerAttr):
        return bool(verdict.value)
    hazards = hazards_of(op, aliases or Aliases(trusts_callers=True, is_local=True))
    return hazards is not None and not (hazards.pairs or hazards.revisited)


def independent_ops(root: Op) -> list[StructuredOp]:
    """The ops on buffers that touch only their elements, if callers outside the module pass buffers that are apart."""
    aliases = Aliases(trusts_callers=True)
    return [op for op in root.find_all(StructuredOp) if op.is_on_buffers and touches_only_its_elements(op, aliases)]


def iterators_by_maps(op: StructuredOp) -> tuple[str, ...]:
    """The op's iterators, with `REDUCTION` for each parallel one along which an output's map may revisit an element."""
    return tuple(
        iterator if all(loop in map.dim_positions for map in op.destination_maps) else REDUCTION
        for loop, iterator in enumerate(op.iterators)
    )


class Accumulation(NamedTuple):
    """The body yields `combiner(previous output, term)`."""

    combiner: arith.IntBinary | arith.FloatBinary
    term: Value


def accumulations_of(op: StructuredOp, fast_math: bool, *, allow_zeros: bool = False) -> list[Accumulation] | None:
    """One for each output, if the reduction loops may be regrouped at will, given that it touches only its elements."""
    kept = {loop for loop, iterator in enumerate(op.iterators) if iterator == PARALLEL}
    if op.is_all_parallel:
        return None
    maps = op.destination_maps
    if any(
        set(map.dim_positions) - {None} != kept or not map.is_projected_permutation(allow_zeros=allow_zeros)
        for map in maps
    ):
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
