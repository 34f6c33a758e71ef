"""Calling payload functions, and changing their signatures."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import func, tensor
from pyopt.dialects.tensor.shapes import is_at_least_as_static
from pyopt.dialects.tensor.sizes import cast_to
from pyopt.dialects.transform import functions
from pyopt.dialects.transform.base import children_of
from pyopt.dialects.transform.rewriting import CastShapes
from pyopt.ir.builtin import Module
from pyopt.ir.core import Op, Value
from pyopt.ir.dominance import Dominance
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder
from pyopt.schedules.failures import Outputs, silenceable, unless_declined
from pyopt.schedules.interpreter import Interpreter, runs
from pyopt.transforms.func import signatures


def _callee(step: functions.CastAndCall, run: Interpreter, place: Op) -> func.Func:
    if step.function_name:
        found = [SymbolTables().lookup(place, step.function_name)]
        if not isinstance(found[0], func.Func):
            raise step.plain_error(f"unresolved symbol {step.function_name}")
    else:
        assert step.function
        found = list(run.ops(step.function))
    if len(found) != 1:
        raise step.plain_error("requires a single function to call")
    if not isinstance(found[0], func.Func):
        raise step.plain_error("invalid non-function callee")
    return found[0]


def _require_room(step: functions.CastAndCall, place: Op, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
    dominance = Dominance()
    for user in (user for value in outputs for user in value.users):
        if not (dominance.properly_dominates(place, user) or (user is place and not step.insert_after)):
            raise step.plain_error("User is not dominated by insertion point").note("the user", user.loc)
    for value in inputs:
        if not (dominance.is_available(value, place) or (value.op is place and step.insert_after)):
            raise step.plain_error("input does not dominate insertion point").note("the input", value.loc)


def _converted(step: functions.CastAndCall, b: Builder, value: Value, type: Type, *, is_input: bool) -> Value:
    casts = [each for each in children_of(step.conversions) if isinstance(each, CastShapes)]
    # An input may gain static sizes, which nothing checks, only where the script says so.
    may_refine = not is_input or any(each.ignore_dynamic_info for each in casts)
    is_castable = casts and tensor.Cast.can_cast(value.type, type)
    if value.type is not type and not (is_castable and (may_refine or is_at_least_as_static(value.type, type))):
        raise step.plain_error(f"Failed to materialize conversion of '{value.type}' to type '{type}'")
    return cast_to(b, value, type)


@runs(functions.CastAndCall)
def cast_and_call(step: functions.CastAndCall, run: Interpreter) -> Outputs:
    inputs, outputs = (run.values(handle) if handle else [] for handle in (step.inputs, step.outputs))
    if len(set(outputs)) != len(outputs):
        raise silenceable(step, "cast and call output values must be unique")
    if len(places := run.ops(step.insertion_point)) != 1:
        raise silenceable(step, "Only one op can be specified as an insertion point")
    _require_room(step, places[0], inputs, outputs)
    callee, b = _callee(step, run, places[0]), run.at(places[0]).rewriter
    sides = ("arguments", callee.argument_types, "inputs", inputs), ("results", callee.result_types, "outputs", outputs)
    for noun, types, other_noun, values in sides:
        if len(types) != len(values):
            counts = f"{noun} {len(types)} and number of {other_noun} {len(values)}"
            raise silenceable(callee, f"mismatch between number of function {counts}")
    if step.insert_after:
        b.after(places[0])
    pairs = zip(inputs, callee.argument_types, strict=True)
    arguments = [_converted(step, b, value, type, is_input=True) for value, type in pairs]
    call = b.insert(func.Call(callee.sym_name, arguments, callee.result_types))
    feeding = {call, *[value.op for value in arguments if value not in inputs]}
    for old, result in zip(outputs, call.results, strict=True):
        new = _converted(step, b, result, old.type, is_input=False)
        b.replace_uses(old, new, lambda user, _: user not in feeding)
    return [[call]]


def _function_in_module(step: functions.OnFunction, run: Interpreter, missing: str) -> tuple[Op, func.Func]:
    if len(modules := run.ops(step.target)) != 1:
        raise step.plain_error("requires a single module to operate on")
    if not isinstance(modules[0], Module):
        raise silenceable(step, "target is expected to be module operation")
    function = SymbolTables().symbols_in(modules[0]).get(step.function_name.root)
    if not isinstance(function, func.Func):
        raise silenceable(step, f"function with name '{step.function_name}' {missing}")
    return modules[0], function


@runs(functions.ReorderSignature)
def reorder_signature(step: functions.ReorderSignature, run: Interpreter) -> Outputs:
    module, function = _function_in_module(step, run, "not found")
    named = f"function with name '{step.function_name}'"
    sides = (
        ("args", "arguments", step.args_interchange, len(function.argument_types)),
        ("results", "results", step.results_interchange, len(function.result_types)),
    )
    for short, noun, order, count in sides:
        if len(order) != count:
            raise silenceable(step, f"{named} has {count} {noun}, but {len(order)} {short} interchange were given")
    for short, noun, order, count in sides:
        if len(set(order)) != count:
            raise silenceable(step, f"{short} interchange must be unique")
        for index in sorted(set(order).difference(range(count))):
            raise silenceable(
                step, f"{short} interchange index {index} is out of bounds for {named} with {count} {noun}"
            )
    calls = signatures.calls_of(function, module) if step.adjust_func_calls else []
    signatures.rearrange(function, step.args_interchange, step.results_interchange, calls)
    return [[module], [function]]


@runs(functions.DeduplicateArguments)
def deduplicate_arguments(step: functions.DeduplicateArguments, run: Interpreter) -> Outputs:
    module, function = _function_in_module(step, run, "is not found")
    error = silenceable(step, f"failed to deduplicate function arguments of function {function.sym_name}")
    unless_declined(signatures.deduplicate_arguments(function, module), error)
    return [[module], [function]]
