"""Sequences, calls, loops and alternatives."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from pyopt.dialects.transform import control
from pyopt.dialects.transform.base import Step
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.schedules.failures import Outputs, Payload, SilenceableError, silenceable
from pyopt.schedules.interpreter import Interpreter, runs
from pyopt.support.text import quote


def _bindings(step: control.TopLevel, run: Interpreter) -> Outputs:
    if step.operands:
        return [run.handles[handle] for handle in step.operands]
    return run.top_level_bindings(step, step.regions[0])


@runs(control.Sequential)
def sequence(step: control.Sequential, run: Interpreter) -> Outputs:
    return run.run_block(step.body.entry, _bindings(step, run), suppressing=step.failure_propagation_mode == "suppress")


@runs(control.Include)
def include(step: control.Include, run: Interpreter) -> Outputs:
    callee = control.sequence_named(step, step.target)
    if callee is None or callee.is_external:
        raise step.plain_error("unresolved external named sequence")
    bindings = [run.handles[handle] for handle in step.arguments]
    return run.run_block(callee.body.entry, bindings, suppressing=step.failure_propagation_mode == "suppress")


@runs(control.Alternatives)
def alternatives(step: control.Alternatives, run: Interpreter) -> Outputs:
    originals = run.ops(step.scope) if step.scope else [run.root]
    for original in originals:
        if original.contains(step):
            raise step.plain_error("scope must not contain the transforms being applied").note("scope", original.loc)
        if not original.isolated:
            raise step.plain_error("only isolated-from-above ops can be alternative scopes").note("scope", original.loc)
    for alternative in step.alternatives:
        # Each copy takes its original's place for the attempt, where it finds the symbols around it.
        copies = [original.clone() for original in originals]
        _exchange(originals, copies)
        try:
            outputs = run.run_block(alternative.entry, [copies])
        except SilenceableError:
            _exchange(copies, originals)
            for copy in copies:
                copy.erase()
            continue
        for original, copy in zip(originals, copies, strict=True):
            for old, new in zip(original.results, copy.results, strict=True):
                old.replace_all_uses_with(new)
            original.erase()
        return outputs
    raise silenceable(step, "all alternatives failed")


def _exchange(present: Sequence[Op], absent: Sequence[Op]) -> None:
    for old, new in zip(present, absent, strict=True):
        assert old.block
        old.block.insert(new, old)
        old.detach()


@runs(control.Choice)
def selected_alternative(step: control.Choice, run: Interpreter) -> Outputs:
    selected: Attribute | None = step.selected_region_attr
    if step.selected_region_param:
        params = run.params(step.selected_region_param)
        if len(params) != 1 or not isinstance(params[0], IntegerAttr):
            raise step.plain_error(
                f"param should hold exactly one integer attribute, got: {', '.join(map(str, params))}"
            )
        selected = params[0]
    if not isinstance(selected, IntegerAttr):
        unresolved = "is only resolved through providing a `selected_region` attr/param"
        raise step.plain_error(f"non-deterministic choice {quote(step.knob)} {unresolved}")
    if not 0 <= selected.value < len(step.alternatives):
        raise step.plain_error(
            f"'selected_region' attribute/param specifies region at index {selected.value} "
            f"while op has only {len(step.alternatives)} regions"
        )
    return run.run_block(step.alternatives[selected.value].entry, [])


@runs(control.Foreach)
def foreach(step: control.Foreach, run: Interpreter) -> Outputs:
    payloads = [run.handles[handle] for handle in step.targets]
    for handle, payload in zip(step.targets, payloads, strict=True):
        if len(payload) != len(payloads[0]) and not step.with_zip_shortest:
            sizes = f"({len(payloads[0])}) differs from payload size ({len(payload)})"
            raise silenceable(step, f"prior targets' payload size {sizes} of target {_text_of(handle)}")
    outputs: list[list[Payload]] = [[] for _ in step.results]
    for entries in zip(*payloads, strict=False):
        for output, yielded in zip(outputs, run.run_block(step.body.entry, [[each] for each in entries]), strict=True):
            output += yielded
    return outputs


def _text_of(handle: Value) -> str:
    return str(handle.op) if handle.op else f"<block argument> of type '{handle.type}'"


def _match(matcher: control.NamedSequence, bindings: Outputs, run: Interpreter) -> Outputs | None:
    """What the matcher yields, if it accepts its arguments."""
    for step in matcher.body.entry.without_terminator():
        if not (isinstance(step, Step) and step.matches):
            raise step.plain_error("expected operations in the match part to implement MatchOpInterface")
    try:
        return run.run_block(matcher.body.entry, bindings)
    except SilenceableError:
        return None


@runs(control.CollectMatching)
def collect_matching(step: control.CollectMatching, run: Interpreter) -> Outputs:
    matcher = run.sequence(step, step.matcher)
    outputs: list[list[Payload]] = [[] for _ in step.results]
    for op in [op for root in run.ops(step.root) for op in root.walk(post_order=True)]:
        for position, yielded in enumerate(_match(matcher, [[op]], run) or ()):
            if len(yielded) != 1:
                raise silenceable(
                    step, f"result #{position}, associated with {len(yielded)} payload objects, expected 1"
                )
            outputs[position] += yielded
    return outputs


@runs(control.ForeachMatch)
def foreach_match(step: control.ForeachMatch, run: Interpreter) -> Outputs:
    pairs = [
        (run.sequence(step, matcher), run.sequence(step, action))
        for matcher, action in zip(step.matchers, step.actions, strict=True)
    ]
    roots, forwarded = run.ops(step.root), [run.handles[handle] for handle in step.forwarded_inputs]
    outputs: list[list[Payload]] = [[] for _ in step.forwarded_outputs]
    failure = None
    for root in roots:
        for op in root.walk(post_order=True)[: None if step.restrict_root else -1]:
            if op.block is None and op is not root:
                continue
            attempts = ((action, _match(matcher, [[op], *forwarded], run)) for matcher, action in pairs)
            for action, matched in itertools.islice(
                ((each, found) for each, found in attempts if found is not None), 1
            ):
                try:
                    _collect(step, action, run.run_block(action.body.entry, matched), outputs)
                except SilenceableError as error:
                    failure = failure or silenceable(step, "actions failed")
                    failure.note(f"failed action: {error.diagnostics[0].message}", action.loc)
                    failure.note("when applied to this matching payload", op.loc)
    if failure:
        failure.outputs = [roots, *outputs]
        raise failure
    return [roots, *outputs]


def _collect(
    step: control.ForeachMatch, action: control.NamedSequence, made: Outputs, outputs: list[list[Payload]]
) -> None:
    for output, yielded in zip(outputs, made, strict=True):
        if len(yielded) != 1 and not step.flatten_results:
            several = "has results associated with multiple payload entities, but flattening was not requested"
            raise step.plain_error(f"action @{action.sym_name} {several}")
        output += yielded
