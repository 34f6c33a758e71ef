"""Finding ops and values, regrouping handles, and showing them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from pyopt.dialects import dlti, linalg
from pyopt.dialects.transform import handles
from pyopt.interfaces.attached import implementation_of
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.tiling import Tileable
from pyopt.ir.attributes import UNIT, Attribute, IntegerAttr, StringAttr, TypeAttr
from pyopt.ir.core import Op, types_of
from pyopt.ir.diagnostics import CompileError, Diagnostic, report
from pyopt.ir.types import I64, Type
from pyopt.ir.verifier import verify
from pyopt.schedules.failures import Outputs, joined, silenceable
from pyopt.schedules.handles import describe_place
from pyopt.schedules.interpreter import Interpreter, Made, runs, runs_on_each
from pyopt.schedules.positions import selected_positions
from pyopt.support.text import quote
from pyopt.syntax.printer import driver_options, op_text


@runs(handles.Annotate)
def annotate(step: handles.Annotate, run: Interpreter) -> None:
    targets = run.ops(step.target)
    values = run.params(step.param) if step.param else [UNIT]
    if len(values) not in (1, len(targets)):
        raise silenceable(
            step, f"parameter and target have different payload lengths ({len(values)} vs {len(targets)})"
        )
    for target, value in zip(targets, itertools.cycle(values)):
        target.set_attribute(step.key, value)


@runs(handles.Cast)
def cast(step: handles.Cast, run: Interpreter) -> Outputs:
    return [run.ops(step.input)]


@runs(handles.NumAssociations)
def count(step: handles.NumAssociations, run: Interpreter) -> Outputs:
    return [[IntegerAttr(len(run.handles[step.handle]), I64)]]


@runs(handles.GetConsumersOfResult)
def consumers(step: handles.GetConsumersOfResult, run: Interpreter) -> Outputs:
    if len(targets := run.ops(step.target)) > 1:
        raise step.plain_error("handle must be mapped to exactly one payload op")
    if any(not 0 <= step.result_number < len(target.results) for target in targets):
        raise step.plain_error("result number overflow")
    return [[user for target in targets for user in target.results[step.result_number].users]]


@runs(handles.GetProducerOfOperand)
def producers(step: handles.GetProducerOfOperand, run: Interpreter) -> Outputs:
    found, number = [], step.operand_number
    for target in run.ops(step.target):
        if not 0 <= number < len(target.operands) or not (producer := target.operands[number].op):
            error = silenceable(step, f"could not find a producer for operand number: {number} of {target}")
            raise error.note("target op", target.loc)
        found.append(producer)
    return [found]


@runs(handles.GetDefiningOp)
def definers(step: handles.GetDefiningOp, run: Interpreter) -> Outputs:
    found = []
    for value in run.values(step.target):
        if value.op is None:
            raise silenceable(step, "cannot get defining op of block argument").note("target value", value.loc)
        found.append(value.op)
    return [found]


@runs(handles.GetParentOp)
def parents(step: handles.GetParentOp, run: Interpreter) -> Outputs:
    found: list[Op] = []
    for target in run.ops(step.target):
        named = [op for op in target.ancestors() if step.op_name in (None, op.name)]
        fitting = [op for op in named if op.isolated or not step.isolated_from_above]
        if len(fitting) < step.nth_parent:
            if step.allow_empty_results:
                break
            error = silenceable(step, "could not find a parent op that matches all requirements")
            raise error.note("target op", target.loc)
        found.append(fitting[step.nth_parent - 1])
    return [list(dict.fromkeys(found)) if step.deduplicate else found]


@runs(handles.GetOperand, handles.GetResult)
def values_at(step: handles.GetValues, run: Interpreter) -> Outputs:
    found = []
    for target in run.ops(step.target):
        values = target.operands if isinstance(step, handles.GetOperand) else target.results
        found += [values[position] for position in selected_positions(step, len(values), target, "positions")]
    return [found]


@runs(handles.GetType)
def types(step: handles.GetType, run: Interpreter) -> Outputs:
    return [[TypeAttr(value.type.scalar if step.elemental else value.type) for value in run.values(step.value)]]


@runs(handles.Select)
def select(step: handles.Select, run: Interpreter) -> Outputs:
    return [[op for op in run.ops(step.target) if op.name == step.op_name]]


@runs(handles.Match)
def match(step: handles.Match, run: Interpreter) -> Outputs:
    if len(targets := run.ops(step.target)) != 1:
        raise step.plain_error("requires exactly one target handle")
    return [[op for op in targets[0].walk(post_order=True) if _is_match(step, op)]]


def _is_match(step: handles.Match, op: Op) -> bool:
    if step.ops is not None and op.name not in step.ops:
        return False
    if step.interface and not _implements(op, step.interface):
        return False
    wanted = step.op_attrs.entries if step.op_attrs else ()
    if any(op.get_attribute(name) is not value for name, value in wanted):
        return False
    if step.filter_result_type and types_of(op.results) != (step.filter_result_type,):
        return False
    if (operand_types := step.filter_operand_types) is None:
        return True
    if len(operand_types) not in (1, len(op.operands)):
        raise step.plain_error(
            "If filter_operand_types contains more than a type, then it must contain as much types "
            "as the number of operands in the target ops"
        )
    return all(value.type is type for value, type in zip(op.operands, itertools.cycle(operand_types)))


def _implements(op: Op, interface: str) -> bool:
    if interface == "LinalgOp":
        return isinstance(op, linalg.StructuredOp)
    return isinstance(op, LoopLike) if interface == "LoopLikeInterface" else bool(implementation_of(Tileable, op))


@runs(handles.CollectByConstraints)
def collect_by_constraints(step: handles.CollectByConstraints, run: Interpreter) -> Outputs:
    from pyopt.dialects.irdl.loading import definition_test

    meets = definition_test(step.body.entry.terminator)
    return [[op for root in run.ops(step.root) for op in root.walk(post_order=True) if meets(op)]]


@runs(handles.MergeHandles)
def merge(step: handles.MergeHandles, run: Interpreter) -> Outputs:
    merged = [entry for handle in step.handles for entry in run.handles[handle]]
    _limit_length(step, len(merged))
    return [list(dict.fromkeys(merged)) if step.deduplicate else merged]


@runs(handles.Replicate)
def replicate(step: handles.Replicate, run: Interpreter) -> Outputs:
    times, payloads = len(run.ops(step.pattern)), [run.handles[handle] for handle in step.handles]
    _limit_length(step, times * sum(map(len, payloads)))
    return [payload * times for payload in payloads]


#: Merging or replicating a handle with itself doubles or squares its length at each step.
MAX_HANDLE_LENGTH = 1 << 20


def _limit_length(step: Op, length: int) -> None:
    if length > MAX_HANDLE_LENGTH:
        raise step.plain_error(f"the handle would have {length} entries, but may have at most {MAX_HANDLE_LENGTH}")


@runs(handles.SplitHandle)
def split(step: handles.SplitHandle, run: Interpreter) -> Outputs:
    payload, wanted = run.handles[step.handle], len(step.parts)
    is_short = len(payload) < wanted and step.fail_on_payload_too_small
    is_long = len(payload) > wanted and step.overflow_result is None
    if is_long or (is_short and (payload or not step.pass_through_empty_handle)):
        counts = f"expected to contain {wanted} payloads but it contains {len(payload)} payloads"
        raise silenceable(step, f"{step.handle.op or 'the handle'} {counts}")
    parts = [payload[position : position + 1] for position in range(wanted)]
    if step.overflow_result is not None:
        parts[step.overflow_result] += payload[wanted:]
    return parts


@runs(handles.Constant)
def constant(step: handles.Constant, run: Interpreter) -> Outputs:
    return [[step.value]]


@runs(handles.Knob)
def knob(step: handles.Knob, run: Interpreter) -> Outputs:
    if step.selected is None:
        unresolved = "is only resolved through providing a `selected` attr"
        raise step.plain_error(f"non-deterministic choice {quote(step.knob)} {unresolved}")
    return [[step.selected]]


@runs_on_each(handles.QueryTarget)
def query_target(step: handles.QueryTarget, target: Op, run: Interpreter) -> Made:
    keys = [key.value for key in step.keys if isinstance(key, StringAttr | TypeAttr)]
    if len(keys) != len(step.keys):
        raise step.plain_error(f"'{step.name}' keys of wrong type: only StringAttr and TypeAttr are allowed")
    try:
        return [_look_up(target, keys)]
    except CompileError as error:
        raise joined([error, silenceable(step, f"'{step.name}' op failed to apply")]) from None


def _look_up(op: Op, keys: Sequence[Type | str]) -> Attribute:
    error = op.plain_error("target op of failed DLTI query")
    if not keys:
        raise error.note("no keys provided to attempt query with")
    attributes = [(each, value) for each in (op, *op.ancestors()) for _, value in sorted(each.attributes.items())]
    tables = [(each, value) for each, value in attributes if isinstance(value, dlti.Entries)]
    if not tables:
        raise error.note("no DLTI-queryable attrs on target op or any of its ancestors")
    found: Attribute
    holder, found = tables[0]
    texts = [quote(key) if isinstance(key, str) else str(key) for key in keys]
    for position, key in enumerate(keys):
        if not isinstance(found, dlti.Entries):
            path = ", ".join(texts[:position])
            raise error.note(f"got non-DLTI-queryable attribute upon looking up keys [{path}] at op", holder.loc)
        if (value := found.get(key)) is None:
            raise error.note(f"key {texts[position]} has no DLTI-mapping per attr: {found}", holder.loc)
        found = value
    return found


@runs(handles.Print)
def print_payload(step: handles.Print, run: Interpreter) -> None:
    options = driver_options.get()
    options = options._replace(
        assume_verified=step.assume_verified,
        local_scope=step.use_local_scope or options.local_scope,
        skip_regions=step.skip_regions or options.skip_regions,
    )
    title = "" if step.title is None else f"{step.title} "
    print(f"[[[ IR printer: {title}{'' if step.target else 'top-level '}]]]")
    for op in run.ops(step.target) if step.target else [run.root]:
        print(op_text(op, options))


@runs(handles.EmitRemarkAt)
def remark_at(step: handles.EmitRemarkAt, run: Interpreter) -> None:
    for op in run.ops(step.at):
        report(op.remark(step.message))
    for value in run.values(step.at):
        role = "an op result #{}" if value.op else "a block argument #{} in block #{} in region #{}"
        remark = Diagnostic("remark", value.loc, step.message)
        report(remark.note(f"value handle points to {role.format(*describe_place(value))}"))


@runs(handles.EmitParamAsRemark)
def remark_param(step: handles.EmitParamAsRemark, run: Interpreter) -> None:
    message = ("" if step.message is None else f"{step.message} ") + ", ".join(map(str, run.params(step.param)))
    for op in run.ops(step.anchor) if step.anchor else [step]:
        report(op.remark(message))


@runs_on_each(handles.Verify)
def verify_payload(step: handles.Verify, target: Op, run: Interpreter) -> None:
    try:
        verify(target)
    except CompileError as error:
        raise error.followed_by(
            step.plain_error("failed to verify payload op").note("payload op", target.loc)
        ) from None
