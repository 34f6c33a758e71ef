"""Rewrites that hold for any op whose regions pass control and values along edges."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.interfaces.control_flow import RegionBranch
from pyopt.ir.core import Op, OpT, Region, Use, Value, types_of
from pyopt.ir.types import Type
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


def replace_with_region(op: Op, region: Region, rewriter: Rewriter, arguments: Sequence[Value] = ()) -> None:
    """Replace `op` by the ops of one of its regions, and its results by what the region's one block yields."""
    if region.is_empty:
        rewriter.erase(op)
        return
    terminator = region.entry.terminator
    rewriter.inline_block(region.entry, op, arguments)
    rewriter.replace(op, terminator.operands)
    rewriter.erase(terminator)


def with_results(op: OpT, types: Sequence[Type], rewriter: Rewriter) -> OpT:
    """Insert an op like `op` but for its result types, which takes the regions over."""
    regions = [region.take() for region in op.regions]
    return rewriter.insert(op.create(op.operands, types, op.properties, op.attributes, regions, (), op.loc))


def _sources(op: RegionBranch) -> dict[Value, list[Use]]:
    """For each input of an edge, the operands that are passed to it."""
    sources: dict[Value, list[Use]] = {}
    # Most loops and branches pass nothing.
    if not (op.entry_operands or any(exit.operands for exit in op.exits())):
        return sources
    for edge in op.edges():
        for position, input in enumerate(edge.inputs, edge.first_operand):
            sources.setdefault(input, []).append((edge.source, position))
    return sources


def _only_origin(input: Value, sources: dict[Value, list[Use]]) -> Value | None:
    """The one value, other than inputs, that reaches `input` along edges."""
    origin, pending, seen = None, [input], {input}
    while pending:
        value = pending.pop()
        if value in sources:
            passed = {source.operands[position] for source, position in sources[value]} - seen
            pending += passed
            seen |= passed
        elif origin:
            return None
        else:
            origin = value
    return origin


def forward_invariant_inputs(op: RegionBranch, rewriter: Rewriter) -> bool:
    """A result or region argument that only one value from outside can reach is that value."""
    sources, changed = _sources(op), False
    for input in sources:
        origin = _only_origin(input, sources) if input.uses else None
        if origin and not any(region.defines(origin) for region in op.regions):
            rewriter.replace_uses(input, origin)
            changed = True
    return changed


def merge_duplicate_inputs(op: RegionBranch, rewriter: Rewriter) -> bool:
    """Of two results, or two arguments of a region, that get the same value along each edge, the first serves."""
    first_with: dict[tuple[object, ...], Value] = {}
    changed = False
    for input, sources in _sources(op).items():
        passed = [(source, source.operands[position]) for source, position in sources]
        first = first_with.setdefault((input.op or input.block, *passed), input)
        if first is not input and input.uses:
            rewriter.replace_uses(input, first)
            changed = True
    return changed


def drop_unused_inputs(op: RegionBranch, rewriter: Rewriter) -> bool:
    """Unused results and region arguments go, with the operands for them, unless a used one shares those."""
    sources = _sources(op)
    dead = {input for input in sources if not input.uses}
    while True:
        needed = {source for input in sources if input not in dead for source in sources[input]}
        tied = {input for input in dead if not needed.isdisjoint(sources[input])}
        if not tied:
            break
        dead -= tied
    if not dead:
        return False
    dropped = {source for input in dead for source in sources[input]}
    for user in (op, *op.exits()):
        kept = [value for position, value in enumerate(user.operands) if (user, position) not in dropped]
        if len(kept) < len(user.operands):
            with rewriter.modifying(user):
                user.set_operands(kept)
    with rewriter.modifying(op):
        for region in op.regions:
            if region.arguments:
                region.entry.set_arguments([argument for argument in region.arguments if argument not in dead])
    results = [result for result in op.results if result not in dead]
    if len(results) < len(op.results):
        for old, new in zip(results, with_results(op, types_of(results), rewriter).results, strict=True):
            rewriter.replace_uses(old, new)
        rewriter.erase(op)
    return True


def simplify_edges_of(*op_classes: type[RegionBranch]) -> None:
    """Make the three rewrites above canonical for these ops, whose operands must not be in segments."""
    for pattern in (forward_invariant_inputs, merge_duplicate_inputs, drop_unused_inputs):
        canonical(*op_classes)(pattern)
