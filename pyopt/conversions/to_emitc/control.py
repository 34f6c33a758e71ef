"""Scf as C statements. What a region yields goes through variables."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.to_emitc.rewriter import CRewriter, with_sign
from pyopt.dialects import emitc, scf
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.types import I1, Type
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()


def _move_contents(source: Region, arguments: Sequence[Value], b: CRewriter) -> Op:
    """Move all but the terminator, which it gives, to the end of the block that `b` fills."""
    for old, new in zip(source.arguments, arguments, strict=True):
        b.replace_value(old, [new])
    for op in source.entry.without_terminator():
        b.current_block.insert(op)
    return source.entry.terminator


def _branch(source: Region, arguments: Sequence[Value], variables: Sequence[Value], b: CRewriter) -> Region:
    """A region that does what `source` does, and assigns what that yields."""
    if source.is_empty:
        return Region()
    region = Region(Block())
    with b.at_end(region.entry):
        b.assign_all(variables, _move_contents(source, arguments, b).operands)
        b.insert(emitc.Yield())
    return region


def _counter_type(op: scf.For, type: Type) -> Type:
    """An index is counted in size_t, unless a bound shows that it needs its sign."""
    is_negative = any((constant_integer(bound) or 0) < 0 for bound in (op.lower_bound, op.upper_bound))
    return with_sign(type, unsigned=op.unsigned) if op.unsigned or is_negative else type


@patterns(scf.For)
def counted_loop(op: scf.For, b: CRewriter) -> bool:
    if (types := b.types.assignable(types_of(op.results))) is None:
        return False
    variables = b.variables(types)
    b.assign_all(variables, op.inits)
    index_type = b.converted(op.step).type
    body = Block([_counter_type(op, index_type)], op.loc)
    lower, upper, step = b.operands_as([op.lower_bound, op.upper_bound, op.step], body.arguments[0].type)
    b.insert(emitc.For(lower, upper, step, Region(body)))
    with b.at_end(body):
        arguments = [b.cast(body.arguments[0], index_type), *b.load_all(variables)]
        b.assign_all(variables, _move_contents(op.body, arguments, b).operands)
        b.insert(emitc.Yield())
    b.replace(op, b.load_all(variables))
    return True


@patterns(scf.If)
def conditional(op: scf.If, b: CRewriter) -> bool:
    if (types := b.types.assignable(types_of(op.results))) is None:
        return False
    variables = b.variables(types)
    then_region, else_region = [_branch(region, (), variables, b) for region in op.regions]
    b.insert(emitc.If(b.converted(op.condition), then_region, else_region))
    b.replace(op, b.load_all(variables))
    return True


@patterns(scf.IndexSwitch)
def switch(op: scf.IndexSwitch, b: CRewriter) -> bool:
    if (types := b.types.assignable(types_of(op.results))) is None:
        return False
    variables = b.variables(types)
    cases = [_branch(region, (), variables, b) for region in op.case_regions]
    b.insert(emitc.Switch(b.converted(op.selector), op.cases, _branch(op.default_region, (), variables, b), cases))
    b.replace(op, b.load_all(variables))
    return True


@patterns(scf.While)
def while_loop(op: scf.While, b: CRewriter) -> bool:
    """do { before; if (goes_on) { after } } while (goes_on)"""
    result_types, carried_types = b.types.assignable(types_of(op.results)), b.types.assignable(types_of(op.inits))
    if result_types is None or carried_types is None:
        return False
    results, carried = b.variables(result_types), list[Value]()
    for type, initial in zip(carried_types, op.inits, strict=True):
        carried += b.variables([type])
        b.assign_all(carried[-1:], [initial])
    (goes_on,) = b.variables([I1])
    loop = b.insert(emitc.Do(Region(Block()), Region(Block())))
    with b.at_end(loop.body.entry):
        condition, *forwarded = _move_contents(op.before, b.load_all(carried), b).operands
        b.assign_all([*results, goes_on], [*forwarded, condition])
        b.insert(emitc.If(b.converted(condition), _branch(op.after, forwarded, carried, b), Region()))
    with b.at_end(loop.condition.entry):
        test = Block([goes_on.type], op.loc)
        b.insert(emitc.Yield(b.emit(emitc.Expression([goes_on], I1, Region(test)))))
        b.at_end(test)
        b.insert(emitc.Yield(b.emit(emitc.Load(test.arguments[0]))))
    b.replace(op, b.load_all(results))
    return True
