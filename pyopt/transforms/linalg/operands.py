"""Patterns that drop the operands and results that a `linalg.generic` does not need."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

operand_patterns, input_patterns = PatternSet(), PatternSet()


def has_one_use(op: Op) -> bool:
    return sum(len(result.uses) for result in op.results) == 1


def cover_all_loops(maps: Sequence[AffineMap], count: int) -> bool:
    """Whether operands with these maps give the size of each of `count` loops."""
    return {loop for map in maps for loop in map.dim_positions} >= set(range(count))


def rebuilt(op: linalg.Generic, kept: Sequence[int], rewriter: Rewriter) -> linalg.Generic:
    """Insert an op with the operands at these positions, which takes the body. The other arguments must be unused."""
    inputs = [op.operands[position] for position in kept if position < op.input_count]
    outputs = [op.operands[position] for position in kept[len(inputs) :]]
    yielded = [op.yielded[position - op.input_count] for position in kept[len(inputs) :]]
    new = linalg.Generic.build(inputs, outputs, [op.maps[position] for position in kept], op.iterators)
    rewriter.insert(new)
    with rewriter.before(op.payload.terminator):
        rewriter.replace_with(op.payload.terminator, linalg.Yield(yielded))
    op.payload.set_arguments([op.payload.arguments[position] for position in kept])
    rewriter.merge_blocks(op.payload, new.payload, new.payload.arguments)
    return new


def _is_dead(op: linalg.Generic, position: int) -> bool:
    argument = op.payload.arguments[position]
    if position < op.input_count:
        return not argument.uses
    slot = position - op.input_count
    return op.is_on_tensors and not op.results[slot].uses and argument.uses.keys() <= {(op.payload.terminator, slot)}


def _twin_key(op: linalg.Generic, position: int) -> object:
    """The same for two operands of which one can stand for the other."""
    key = op.operands[position], op.maps[position]
    if position < op.input_count:
        return key
    return (*key, op.yielded[position - op.input_count]) if op.is_on_tensors and not op.reads(position) else position


@operand_patterns(linalg.Generic)
def drop_spare_operands(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(x, x, unused)  ->  generic(x),  and likewise for outputs"""
    return _drop_spare(op, rewriter, len(op.operands))


@input_patterns(linalg.Generic)
def drop_spare_inputs(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(x, x, unused)  ->  generic(x)"""
    return _drop_spare(op, rewriter, op.input_count)


@input_patterns(linalg.Generic)
def read_output_for_input(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(ins x, outs x) { f(in) }  ->  generic(ins x, outs x) { f(out) },  if no loop is a reduction"""
    arguments, keys = op.payload.arguments, list(zip(op.operands, op.maps, strict=True))
    for position in range(op.input_count if op.is_all_parallel else 0):
        if arguments[position].uses and keys[position] in keys[op.input_count :]:
            with rewriter.modifying(op):
                rewriter.replace_uses(arguments[position], arguments[keys.index(keys[position], op.input_count)])
            return True
    return False


def _drop_spare(op: linalg.Generic, rewriter: Rewriter, count: int) -> bool:
    """Among the first `count` operands."""
    maps, remaining = op.maps, list(range(len(op.operands)))
    firsts: dict[object, int] = {}
    twins: dict[int, int] = {}
    for position in range(count):
        others = [maps[other] for other in remaining if other != position]
        if _is_dead(op, position) and cover_all_loops(others, len(op.iterators)):
            remaining.remove(position)
        elif (first := firsts.setdefault(_twin_key(op, position), position)) != position:
            twins[position] = first
            remaining.remove(position)
    if len(remaining) == len(op.operands):
        return False
    start = op.input_count
    for position, first in twins.items():
        rewriter.replace_uses(op.payload.arguments[position], op.payload.arguments[first])
    new = rebuilt(op, remaining, rewriter).with_attributes(op.attributes)
    new.doc, new.library_call = op.doc, op.library_call
    results = dict(zip([position for position in remaining if position >= start], new.results, strict=False))
    for position, result in enumerate(op.results, start):
        if result.uses:
            rewriter.replace_uses(result, results[twins.get(position, position)])
    rewriter.erase(op)
    return True


@operand_patterns(linalg.Generic)
def break_unused_cycle(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """yield f(out)  ->  yield out, if nothing else uses either, or the result"""
    changed = False
    for result, argument in zip(op.results, op.payload.arguments[op.input_count :], strict=False):
        update = op.yielded[result.index]
        if result.uses or not (update.op and update.has_one_use and argument.users == [update.op]):
            continue
        if len(update.op.results) == 1 and update.op.pure:
            rewriter.replace(update.op, argument)
            changed = True
    return changed
