"""Predicates on payload ops."""

from __future__ import annotations

import operator
from collections.abc import Iterable

from pyopt.dialects import linalg
from pyopt.dialects.linalg import roles
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.contractions import contraction_loops
from pyopt.dialects.transform import matching
from pyopt.dialects.transform.types import sort_of
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.types import I64, FloatType, IntegerType
from pyopt.schedules.failures import Outputs, Payload, SilenceableError, silenceable
from pyopt.schedules.interpreter import Interpreter, runs
from pyopt.schedules.positions import selected_positions

_COMPARISONS = {
    "eq": (operator.eq, "equal to"),
    "ne": (operator.ne, "not equal to"),
    "lt": (operator.lt, "less than"),
    "le": (operator.le, "less than or equal to"),
    "gt": (operator.gt, "greater than"),
    "ge": (operator.ge, "greater than or equal to"),
}


def _subject(step: matching.Predicate, run: Interpreter) -> Op:
    if len(ops := run.ops(step.subject)) != 1:
        raise step.plain_error("SingleOpMatchOpTrait requires the operand handle to point to a single payload op")
    return ops[0]


def _structured(step: matching.StructuredPredicate, run: Interpreter) -> linalg.StructuredOp:
    op = _subject(step, run)
    assert isinstance(op, linalg.StructuredOp)
    return op


def _numbers(numbers: Iterable[int]) -> list[Payload]:
    return [IntegerAttr(number, I64) for number in numbers]


@runs(matching.OperationEmpty)
def is_empty(step: matching.OperationEmpty, run: Interpreter) -> None:
    if len(ops := run.ops(step.subject)) > 1:
        raise step.plain_error(
            "AtMostOneOpMatcherOpTrait requires the operand handle to point to at most one payload op"
        )
    if ops:
        raise silenceable(step, "operation is not empty")


@runs(matching.OperationName)
def has_name(step: matching.OperationName, run: Interpreter) -> None:
    if _subject(step, run).name not in step.op_names:
        raise silenceable(step, "wrong operation name")


@runs(matching.CompareParams)
def compare(step: matching.CompareParams, run: Interpreter) -> None:
    params, references = run.params(step.param), run.params(step.reference)
    if len(params) != len(references):
        raise silenceable(step, f"parameters have different payload lengths ({len(params)} vs {len(references)})")
    holds, words = _COMPARISONS[step.predicate]
    for position, (param, reference) in enumerate(zip(params, references, strict=True)):
        if not (isinstance(param, IntegerAttr) and isinstance(reference, IntegerAttr)):
            raise step.plain_error("non-integer parameter value not expected")
        if param.type is not reference.type:
            raise step.plain_error(f"mismatching integer attribute types in parameter #{position}")
        if not holds(param.signed, reference.signed):
            error = silenceable(step, f"expected parameter to be {words} {reference.signed}, got {param.signed}")
            raise error.note(f"value # {position} associated with the parameter defined here", step.param.loc)


@runs(matching.Structured)
def structured(step: matching.Structured, run: Interpreter) -> Outputs | None:
    op, body, suppressing = _subject(step, run), step.body.entry, step.failure_propagation_mode == "suppress"
    if not isinstance(op, linalg.StructuredOp):
        if suppressing:
            return None
        raise silenceable(step, "expected a Linalg op")
    with run.entering(body, [[op]]):
        try:
            for predicate in body.without_terminator():
                run.run_step(predicate)
        except SilenceableError as error:
            error.outputs = ()
            if not suppressing:
                raise
        return [run.handles[handle] for handle in body.terminator.operands]


@runs(matching.HasBody)
def has_body(step: matching.HasBody, run: Interpreter) -> None:
    op, position = _structured(step, run), step.reduction_position
    if position is not None:
        chain = roles.combining_chain(op, position) if 0 <= position < len(op.destinations) else None
        problem = "could not match reduction" if not chain else chain[1:] and "reduction combiner is not a single op"
    elif step.passthrough:
        problem = "" if list(op.yielded) == op.payload.arguments[: op.input_count] else "not a passthrough"
    elif step.is_elementwise:
        problem = "" if roles.is_elementwise(op) else "not elementwise"
    elif step.contraction:
        problem = (unmet := _unlike_contraction(op.payload, *step.contraction)) and f"contraction: {unmet}"
    else:
        raise step.plain_error("unknown body condition")
    if problem:
        raise silenceable(step, str(problem))


def _before_casts(value: Value) -> Value:
    while value.op and len(value.op.operands) == 1 and is_effect_free(value.op):
        value = value.op.operands[0]
    return value


def _unlike_contraction(body: Block, product_name: str, sum_name: str) -> str:
    if len(body.arguments) != 3:
        return "expected block with 3 arguments"
    if len(body.terminator.operands) != 1:
        return "expected terminator with 1 operand"
    total = _before_casts(body.terminator.operands[0]).op
    if total is None or len(total.operands) != 2:
        return "expected reduction op to be binary"
    terms = list(map(_before_casts, total.operands))
    if body.arguments[2] not in terms:
        return "expected reduction to take block argument #2 as one of the operands (modulo unary casts)"
    term = terms[terms[0] is body.arguments[2]].op
    if term is None or len(term.operands) != 2:
        return "expected elementwise op to be binary"
    if (term.name, total.name) != (product_name, sum_name):
        return "expected reduction/elementwise op kind not satisfied"
    if set(map(_before_casts, term.operands)) != set(body.arguments[:2]):
        return "expected elementwise op to apply to block arguments (modulo unary casts)"
    return ""


@runs(matching.ClassifyContraction)
def classify_contraction(step: matching.ClassifyContraction, run: Interpreter) -> Outputs:
    op = _structured(step, run)
    if op.input_count != 2 or len(op.destinations) != 1:
        raise silenceable(step, "could not infer contraction dimensions")
    return list(map(_numbers, contraction_loops(op)))


@runs(matching.ClassifyConvolution)
def classify_convolution(step: matching.ClassifyConvolution, run: Interpreter) -> Outputs:
    if (loops := roles.convolution_loops(_structured(step, run))) is None:
        raise silenceable(step, "could not infer convolution dimensions")
    return list(map(_numbers, loops))


@runs(matching.Dim)
def loops_at(step: matching.Dim, run: Interpreter) -> Outputs:
    op = _structured(step, run)
    loops = selected_positions(step, len(op.iterators), op, "dimensions")
    for is_wanted, iterator in ((step.parallel, PARALLEL), (step.reduction, REDUCTION)):
        for loop in loops:
            if is_wanted and op.iterators[loop] != iterator:
                raise silenceable(step, f"expects dimension #{loop} to be {iterator}")
    counts = op.static_trip_counts()
    return [_numbers(counts[loop] for loop in loops) for _ in step.found]


@runs(matching.Input, matching.Init)
def operands_at(step: matching.AtOperands, run: Interpreter) -> Outputs:
    op = _structured(step, run)
    if isinstance(step, matching.Input):
        noun, group, values, maps = "input", "DPS inputs", op.input_values, op.input_maps
    else:
        noun, group, values, maps = "output(init)", "DPS inits (outputs)", op.destinations, op.destination_maps
    found: list[Payload] = []
    for position in selected_positions(step, len(values), op, group):
        value, map = values[position], maps[position]
        if step.permutation and not map.is_permutation:
            raise silenceable(step, f"the indexing map for {noun} #{position} is not a permutation")
        if step.projected_permutation and not map.is_projected_permutation():
            raise silenceable(step, f"the indexing map for {noun} #{position} is not a projected permutation")
        for handle in step.found:
            entry = {"param": map, "value": value, "op": value.op}[sort_of(handle.type) or ""]
            if not isinstance(entry, Payload):
                raise silenceable(step, f"{noun} #{position} is not produced by an operation")
            found.append(entry)
    return [found for _ in step.found]


@runs(matching.NumInputs)
def input_count(step: matching.NumInputs, run: Interpreter) -> Outputs:
    return [_numbers([_structured(step, run).input_count])]


@runs(matching.NumInits)
def init_count(step: matching.NumInits, run: Interpreter) -> Outputs:
    return [_numbers([len(_structured(step, run).destinations)])]


@runs(matching.Rank)
def loop_count(step: matching.Rank, run: Interpreter) -> Outputs:
    return [_numbers([len(_structured(step, run).iterators)])]


@runs(matching.ElementalBitwidth)
def element_width(step: matching.ElementalBitwidth, run: Interpreter) -> Outputs:
    if len(values := run.values(step.subject)) != 1:
        raise step.plain_error("SingleValueMatchOpTrait requires the value handle to point to a single payload value")
    if not isinstance(element := values[0].type.scalar, IntegerType | FloatType):
        raise silenceable(step, f"unsupported type for bitwidth extraction: '{values[0].type}'")
    return [_numbers([element.bits])]


@runs(matching.AtResult)
def result_at(step: matching.AtResult, run: Interpreter) -> Outputs:
    op = _structured(step, run)
    if not -len(op.results) <= step.position < len(op.results):
        overflow = "overflows the number of results(ints) of the payload operation"
        raise silenceable(step, f"position {step.position} {overflow}")
    value = op.results[step.position]
    if sort_of(step.found.type) == "value":
        return [[value]]
    if not value.uses:
        raise silenceable(step, f"no users of the result #{step.position}")
    if step.single_user and not value.has_one_use:
        raise silenceable(step, "more than one result user with single user requested")
    return [value.users[:1]]
