"""Moves an op into a function of its own, and rearranges the arguments and results of functions."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.captures import captured_values
from pyopt.dialects import arith, func, scf
from pyopt.interfaces.calls import FunctionLike, unless_all_empty
from pyopt.ir.core import Block, Op, Region, types_of
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import INDEX, FunctionType
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter


def outline(op: Op, b: Rewriter, name: str, symbols: SymbolTables) -> tuple[func.Func, func.Call] | Declined:
    """A call inside an `scf.execute_region` takes the place of `op`."""
    owner = op.enclosing(FunctionLike)
    table = owner.parent if owner else None
    if owner is None or table is None or len(op.regions) != 1:
        return Declined("it must have one region, and stand in a function")
    b.before(op)
    wrapper = b.insert(scf.ExecuteRegion(types_of(op.results), Region(Block())))
    b.at_end(wrapper.body.entry)
    copy = b.clone(op)
    b.replace(op, wrapper.results)
    captures = captured_values(wrapper.body)
    b.before(owner)
    type = FunctionType(types_of(captures), types_of(copy.results))
    function = b.insert(func.Func(symbols.unused_name(table, name), type, Region(Block(type.inputs, op.loc))))
    symbols.insert(table, function)
    body = function.body.entry
    b.at_end(body)
    b.move(copy)
    b.insert(func.Return(copy.results))
    for value, argument in zip(captures, body.arguments, strict=True):
        b.at_start(body)
        is_index_constant = value.type is INDEX and isinstance(value.op, arith.Constant)
        inside = b.clone(value.op).results[0] if value.op and is_index_constant else argument
        b.replace_uses(value, inside, lambda user, _: function.contains(user))
    b.at_end(wrapper.body.entry)
    call = b.insert(func.Call(function.sym_name, captures, type.results))
    b.insert(scf.Yield(call.results))
    return function, call


def calls_of(function: func.Func, module: Op) -> list[func.Call]:
    return [call for call in module.find_all(func.Call) if call.callee == function.sym_name]


def rearrange(
    function: func.Func, arguments: Sequence[int], results: Sequence[int], calls: Sequence[func.Call]
) -> None:
    """Keep the arguments and results at these positions, in this order. The other arguments must be unused."""
    argument_attributes, result_attributes = function.argument_attributes, function.result_attributes
    function.function_type = FunctionType(
        tuple([function.argument_types[position] for position in arguments]),
        tuple([function.result_types[position] for position in results]),
    )
    function.arg_attrs = unless_all_empty([argument_attributes[position] for position in arguments])
    function.res_attrs = unless_all_empty([result_attributes[position] for position in results])
    if not function.is_external:
        function.body.entry.set_arguments([function.body.arguments[position] for position in arguments])
    for block in function.body:
        if isinstance(last := block.terminator, func.Return):
            last.set_operands([last.values[position] for position in results])
    for call in calls:
        r = Rewriter.preceding(call)
        operands = [call.arguments[position] for position in arguments]
        new = r.insert(func.Call(call.callee, operands, function.result_types, no_inline=call.no_inline))
        new.with_attributes(call.attributes)
        r.replace(call, [new.results[results.index(position)] for position in range(len(results))])


def deduplicate_arguments(function: func.Func, module: Op) -> Declined | None:
    """f(x, x)  ->  f(x),  where that is its only call"""
    calls = calls_of(function, module)
    if len(calls) != 1 or function.is_external:
        return Declined("it must have a body and exactly one call")
    given = calls[0].arguments
    firsts = [given.index(value) for value in given]
    if len(set(firsts)) == len(given):
        return Declined("its call passes no value twice")
    for argument, first in zip(function.body.arguments, firsts, strict=True):
        if argument.index != first:
            argument.replace_all_uses_with(function.body.arguments[first])
    rearrange(function, sorted(set(firsts)), range(len(function.result_types)), calls)
    return None
