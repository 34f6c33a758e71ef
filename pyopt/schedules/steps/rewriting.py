"""Applying patterns, conversions and passes."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.transform import rewriting
from pyopt.dialects.transform.base import children_of
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.effects import is_trivially_dead
from pyopt.ir.attributes import UNIT, ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.dominance import Dominance
from pyopt.ir.types import I1
from pyopt.passes.catalog import find_pass
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import ANY_OP, Pipeline, make_pass
from pyopt.rewrite.greedy import apply_greedily, apply_to_ops
from pyopt.rewrite.listeners import NOBODY, Broadcast, Listener
from pyopt.rewrite.patterns import PatternSet
from pyopt.schedules.failures import Outputs, joined, silenceable
from pyopt.schedules.interpreter import Interpreter, runs, runs_on_each
from pyopt.schedules.pattern_sets import patterns_of
from pyopt.transforms.generic.cse import eliminate
from pyopt.transforms.generic.licm import hoist_invariants

#: Patterns that undo each other would go on for ever.
MAX_ROUNDS, BASE_REWRITES, REWRITES_PER_OP = 50, 100_000, 100


class _Allowance(Listener):
    """Ends a step that keeps rewriting."""

    def __init__(self, step: Op, target: Op) -> None:
        self._step, self._left = step, BASE_REWRITES + REWRITES_PER_OP * len(target.walk())

    def erased(self, op: Op) -> None:
        self._left -= 1
        if self._left < 0:
            raise self._step.plain_error("greedy pattern application failed").hint("some patterns undo each other")

    changed = erased


def rewrite_inside(
    step: Op, target: Op, run: Interpreter, patterns: PatternSet, rounds: int = 10, rewrites: int = -1
) -> bool:
    """Tells whether it came to rest."""
    listener = Broadcast(run.handles, _Allowance(step, target))
    if target.isolated:
        return apply_greedily(target, patterns, max_iterations=rounds, max_rewrites=rewrites, listener=listener)
    apply_to_ops(target.walk(post_order=True)[:-1], patterns, listener=listener)
    return True


@runs_on_each(rewriting.ApplyPatterns)
def apply_patterns(step: rewriting.ApplyPatterns, target: Op, run: Interpreter) -> None:
    run.require_apart(step, target)
    patterns = PatternSet(*[patterns_of(named, target) for named in children_of(step.patterns)])
    rounds = MAX_ROUNDS if step.max_iterations < 0 else step.max_iterations
    for _ in range(MAX_ROUNDS):
        if not rewrite_inside(step, target, run, patterns, rounds, max(step.max_num_rewrites, -1)):
            raise silenceable(target, "greedy pattern application failed")
        if not step.apply_cse or not any(eliminate(target, Dominance(), run.handles)):
            return
    raise step.plain_error("fixpoint iteration did not converge")


@runs_on_each(rewriting.ApplyCse)
def apply_cse(step: rewriting.ApplyCse, target: Op, run: Interpreter) -> None:
    run.require_apart(step, target)
    eliminate(target, Dominance(), run.handles)


@runs_on_each(rewriting.ApplyDce)
def apply_dce(step: rewriting.ApplyDce, target: Op, run: Interpreter) -> None:
    run.require_apart(step, target)
    pending = target.walk(post_order=True)[:-1]
    while pending:
        op = pending.pop()
        if op.block and is_trivially_dead(op):
            feeding = [value.op for inner in op.walk() for value in inner.operands if value.op]
            pending += [each for each in feeding if each is not target and target.contains(each)]
            run.rewriter.erase(op)


@runs_on_each(rewriting.ApplyLicm, LoopLike)
def apply_licm(step: rewriting.ApplyLicm, target: LoopLike, run: Interpreter) -> None:
    hoist_invariants(target)


def _option_text(value: Attribute, params: Sequence[Sequence[Attribute]]) -> str:
    if isinstance(value, ArrayAttr | rewriting.ParamOperand):
        entries = value.elements if isinstance(value, ArrayAttr) else params[value.index.value]
        return ",".join(_option_text(entry, params) for entry in entries)
    if isinstance(value, IntegerAttr | FloatAttr) and value.type is not I1:
        return str(value.value)
    return value.value if isinstance(value, StringAttr) else "true" if value is UNIT else str(value)


@runs(rewriting.ApplyPass)
def apply_pass(step: rewriting.ApplyPass, run: Interpreter) -> Outputs:
    params = [run.params(handle) for handle in step.dynamic_options]
    if any(isinstance(param, rewriting.ParamOperand) for each in params for param in each):
        raise step.plain_error("a parameter cannot stand for another one")
    options = " ".join(f"{name}={_option_text(value, params)}" for name, value in step.options.entries)
    try:
        chosen = make_pass(step.pass_name, options)
    except CompileError as error:
        cause = error.diagnostics[0].message
        if find_pass(step.pass_name) is None:
            raise step.plain_error(f"unknown pass or pass pipeline: {step.pass_name}").hint(cause) from None
        failure = step.plain_error(f"failed to add pass or pass pipeline to pipeline: {step.pass_name}")
        raise step.plain_error(cause).followed_by(failure) from None
    for target in (targets := run.ops(step.target)):
        run.require_apart(step, target)
        try:
            PassManager().run(Pipeline(ANY_OP, [chosen]), target)
        except CompileError as error:
            raise joined([error, silenceable(step, "pass pipeline failed").note("target op", target.loc)]) from None
    return [targets]


@runs_on_each(rewriting.ApplyConversion)
def apply_conversion(step: rewriting.ApplyConversion, target: Op, run: Interpreter) -> None:
    from pyopt.schedules.conversions import convert

    named = children_of(step.patterns)
    if named and not step.converters:
        error = step.plain_error(
            "pattern descriptor does not specify type converter and apply_conversion_patterns op "
            "has no default type converter"
        )
        raise error.note("pattern descriptor op", named[0].loc)
    run.require_apart(step, target)
    run.handles.keeps_names = False
    try:
        convert(step, target, run.handles if step.preserve_handles else NOBODY)
    except CompileError as error:
        raise joined([error, silenceable(step, "dialect conversion failed").note("target op", target.loc)]) from None
    finally:
        run.handles.keeps_names = True
