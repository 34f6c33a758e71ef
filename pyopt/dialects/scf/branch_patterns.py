"""The canonical forms of `scf.if`, `scf.index_switch` and `scf.execute_region`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

from pyopt.dialects import arith, cf
from pyopt.dialects.scf.branches import ExecuteRegion, If, IndexSwitch, Yield, yield_of
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.ir.attributes import FALSE, TRUE, bool_attr
from pyopt.ir.core import Region, Use, Value, types_of
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.region_branches import replace_with_region, simplify_edges_of, with_results
from pyopt.rewrite.rewriter import Rewriter

# Above this many uses of a value, it is quicker to look through a region than through the uses.
_FEW_USES = 16


def _negated(condition: Value) -> Value | None:
    """c, for `xor c, true`"""
    negation = condition.defined_by(arith.XorI)
    return negation.lhs if negation and constant_of(negation.rhs) is TRUE else None


def only_yields(region: Region) -> bool:
    """Whether it is absent, or holds just its terminator."""
    return region.is_empty or region.entry.first is region.entry.last


def _yielded(region: Region) -> Sequence[Value]:
    return () if region.is_empty else yield_of(region).values


def _set_yielded(region: Region, values: Sequence[Value], rewriter: Rewriter) -> None:
    with rewriter.before(old := yield_of(region)):
        rewriter.replace_with(old, Yield(values))


def _uses_within(value: Value, regions: Sequence[Region]) -> list[Use]:
    """The uses of `value` inside `regions`, newest first."""
    if len(value.uses) > _FEW_USES and not _hold_more_than(regions, len(value.uses) // _FEW_USES + _FEW_USES):
        ops = [op for region in regions for op in region.walk()]
        return [(op, index) for op in reversed(ops) for index, operand in enumerate(op.operands) if operand is value]
    blocks = {user.block for user, _ in value.uses}
    inside = {block for block in blocks if block and any(region.contains(block.region) for region in regions)}
    return [use for use in reversed(value.uses) if use[0].block in inside] if inside else []


def _hold_more_than(regions: Sequence[Region], count: int) -> bool:
    pending = list(regions)
    while pending:
        for block in pending.pop():
            op = block.first
            while op:
                if (count := count - 1) < 0:
                    return True
                pending += op.regions
                op = op.next
    return False


def replace_within(region: Region, old: Value, new: Value, rewriter: Rewriter) -> None:
    for user, index in _uses_within(old, [region]):
        with rewriter.modifying(user):
            user.set_operand(index, new)


@folds(If)
def negated_condition(op: If, constants: Constants) -> Folded:
    """if !c { a } else { b }  ->  if c { b } else { a }"""
    if op.else_region.is_empty or (condition := _negated(op.condition)) is None:
        return None
    op.condition, op.then_region, op.else_region = condition, op.else_region, op.then_region
    return IN_PLACE


@canonical(If)
def consecutive_ifs(op: If, rewriter: Rewriter) -> bool:
    """if c { a } else { b }; if c { x } else { y }  ->  if c { a; x } else { b; y }"""
    if not isinstance(first := op.previous, If):
        return False
    if op.condition is first.condition:
        branches = op.regions
    elif _negated(op.condition) is first.condition or _negated(first.condition) is op.condition:
        branches = op.regions[::-1]
    else:
        return False
    for earlier, later in zip(first.regions, branches, strict=True):
        for result, value in zip(first.outputs, _yielded(earlier), strict=True):
            replace_within(later, result, value, rewriter)
    merged = If(
        first.condition, types_of(first.outputs + op.outputs), first.then_region.take(), first.else_region.take()
    )
    for region, later in zip(rewriter.insert(merged).regions, branches, strict=True):
        if region.is_empty or later.is_empty:
            rewriter.inline_region(later, region)
            continue
        values, middle = (*_yielded(region), *_yielded(later)), yield_of(region)
        rewriter.merge_blocks(later.entry, region.entry)
        _set_yielded(region, values, rewriter)
        rewriter.erase(middle)
    count = len(first.outputs)
    rewriter.replace(first, merged.outputs[:count])
    rewriter.replace(op, merged.outputs[count:])
    return True


@canonical(If)
def nested_ifs(op: If, rewriter: Rewriter) -> bool:
    """if a { if b { x } }  ->  if a & b { x }"""
    inner = op.then_region.entry.first
    if not isinstance(inner, If) or inner.next is not yield_of(op.then_region):
        return False
    if not (only_yields(op.else_region) and only_yields(inner.else_region)):
        return False
    outer_then, otherwise = _yielded(op.then_region), _yielded(op.else_region)
    inner_then, inner_else = (
        dict[Value, Value](zip(inner.outputs, _yielded(each), strict=True)) for each in inner.regions
    )
    if any(inner_else.get(value, other) is not other for value, other in zip(outer_then, otherwise, strict=True)):
        return False
    both = rewriter.emit(arith.AndI(op.condition, inner.condition))
    merged = rewriter.insert(If(both, types_of(op.outputs), Region(), Region()))
    rewriter.before(merged)
    # A value that does not come from the inner `if` depends on the outer condition alone.
    results = [
        result if value in inner_then else rewriter.emit(arith.Select(op.condition, value, other))
        for result, value, other in zip(merged.outputs, outer_then, otherwise, strict=True)
    ]
    rewriter.merge_blocks(inner.then_region.entry, rewriter.add_block(merged.then_region))
    _set_yielded(merged.then_region, [inner_then.get(value, value) for value in outer_then], rewriter)
    if otherwise:
        rewriter.add_block(merged.else_region)
        rewriter.insert(Yield(otherwise))
    rewriter.replace(op, results)
    return True


@canonical(If)
def known_condition(op: If, rewriter: Rewriter) -> bool:
    """Inside its branches, the condition is a constant."""
    if op.condition.has_one_use or constant_of(op.condition):
        return False
    known: dict[bool, Value] = {}
    for user, index in _uses_within(op.condition, op.regions):
        if (truth := op.then_region.contains(user.region)) not in known:
            known[truth] = rewriter.emit(arith.Constant(bool_attr(truth)))
        with rewriter.modifying(user):
            user.set_operand(index, known[truth])
    return bool(known)


@canonical(If)
def yield_of_outer_values(op: If, rewriter: Rewriter) -> bool:
    """if c { yield x } else { yield y }  ->  select c, x, y,  for x and y from outside"""
    pairs = list(zip(_yielded(op.then_region), _yielded(op.else_region), strict=True))
    stays = [x.block is op.then_region.first or y.block is op.else_region.first for x, y in pairs]
    if all(stays):
        return False
    kept = list(compress(pairs, stays))
    narrowed = If(op.condition, [x.type for x, _ in kept], op.then_region.take(), op.else_region.take())
    outputs = iter(rewriter.insert(narrowed).outputs)
    rewriter.before(narrowed)
    results = [
        next(outputs) if stay else x if x is y else rewriter.emit(arith.Select(op.condition, x, y))
        for stay, (x, y) in zip(stays, pairs, strict=True)
    ]
    for side, region in enumerate(narrowed.regions):
        _set_yielded(region, [pair[side] for pair in kept], rewriter)
    rewriter.replace(op, results)
    return True


@canonical(If)
def empty_else(op: If, rewriter: Rewriter) -> bool:
    """if c { a } else { }  ->  if c { a }"""
    if op.outputs or op.else_region.is_empty or not only_yields(op.else_region):
        return False
    rewriter.erase_block(op.else_region.entry)
    with_results(op, (), rewriter)
    rewriter.erase(op)
    return True


@canonical(If)
def constant_condition(op: If, rewriter: Rewriter) -> bool:
    """if true { a } else { b }  ->  a"""
    if (known := constant_integer(op.condition)) is None:
        return False
    replace_with_region(op, op.then_region if known else op.else_region, rewriter)
    return True


@canonical(If)
def yield_of_condition(op: If, rewriter: Rewriter) -> bool:
    """if c { yield true, false } else { yield false, true }  ->  c, !c"""
    changed = False
    for result, x, y in zip(op.outputs, _yielded(op.then_region), _yielded(op.else_region), strict=True):
        if result.uses and (truths := (constant_of(x), constant_of(y))) in ((TRUE, FALSE), (FALSE, TRUE)):
            value = op.condition
            if truths[0] is FALSE:
                value = rewriter.emit(arith.XorI(value, rewriter.emit(arith.Constant(TRUE))))
            rewriter.replace_uses(result, value)
            changed = True
    return changed


@canonical(IndexSwitch)
def constant_selector(op: IndexSwitch, rewriter: Rewriter) -> bool:
    """index_switch 1 case 1 { a } default { b }  ->  a"""
    if (known := constant_integer(op.selector)) is None:
        return False
    replace_with_region(op, op.region_for(known), rewriter)
    return True


@canonical(ExecuteRegion)
def inline_one_block(op: ExecuteRegion, rewriter: Rewriter) -> bool:
    """execute_region { a }  ->  a"""
    if op.no_inline or not op.body.has_one_block or not isinstance(op.body.entry.last, Yield):
        return False
    replace_with_region(op, op.body, rewriter)
    return True


@canonical(ExecuteRegion)
def inline_blocks(op: ExecuteRegion, rewriter: Rewriter) -> bool:
    """Where there may be several blocks, its blocks take its place, and branch to what followed it."""
    start, region = op.block, op.region
    if op.no_inline or not (start and region and isinstance(op.parent, FunctionLike | ExecuteRegion)):
        return False
    rest = rewriter.split_block(op)
    rewriter.at_end(start)
    rewriter.insert(cf.Br(op.body.entry))
    for last in op.exits():
        rewriter.before(last)
        rewriter.replace_with(last, cf.Br(rest, last.operands))
    rewriter.inline_region(op.body, region, rest)
    rewriter.replace(op, [rest.add_argument(result.type, result.loc) for result in op.outputs])
    return True


simplify_edges_of(If, IndexSwitch, ExecuteRegion)
