"""Remembers what a program does, and holds each later form of it to that."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import zip_longest

from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic, Severity, error_at, report
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.types import FloatType, NumberType
from pyopt.passes.ir_printing import text_diff
from pyopt.passes.manager import Instrumentation
from pyopt.passes.pipeline import Pass
from pyopt.syntax.printer import op_text
from pyopt.tools.checking.execution import Outcome, Unavailable, observed_types, run_trials
from pyopt.tools.checking.trials import Numbers, Trial, describe, number_type_of, plan_trials

_DIFF_LINES = 60
#: Folding and reordering may round differently; by a float's width, how much of a value that may be.
_TOLERANCES = {16: 1e-2, 32: 1e-5, 64: 1e-12}
#: A changed program gets this many times as long before it counts as hanging.
_PATIENCE = 3


def _is_same_number(first: int, second: int, type: NumberType) -> bool:
    if first == second or not isinstance(type, FloatType):
        return first == second
    old, new = type.format.to_float(first), type.format.to_float(second)
    if math.isnan(old) or math.isnan(new):
        return math.isnan(old) and math.isnan(new)
    # Equal values with different bits are the two zeros.
    return old != new and math.isclose(old, new, rel_tol=_TOLERANCES.get(type.bits, 0))


def _first_difference(old: Numbers, new: Numbers, type: NumberType) -> int | None:
    pairs = enumerate(zip(old, new, strict=False))
    beyond = None if len(old) == len(new) else min(len(old), len(new))
    return next((position for position, pair in pairs if not _is_same_number(*pair, type)), beyond)


def _difference(trial: Trial, old: Outcome, new: Outcome) -> tuple[str, str] | None:
    """What each did, if that is not the same."""
    if new.failure:
        return "it returned", f"it {new.failure}"
    for index, (before, after, type) in enumerate(zip(old.values, new.values, observed_types(trial), strict=True)):
        if (position := _first_difference(before, after, number_type_of(type))) is not None:
            outputs = len(trial.outputs)
            subject = f"result {index}" if index < outputs else f"memref argument {index - outputs}"
            subject += f", from element {position} on," if position else ""
            return (
                f"{subject} is {describe(before[position:], type)}",
                f"{subject} is {describe(after[position:], type)}",
            )
    if old.printed == new.printed:
        return None
    pairs = zip_longest(old.printed.split("\n"), new.printed.split("\n"))
    line, (first, second) = next((number, pair) for number, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    return f"line {line} of its output is {first!r}", f"line {line} of its output is {second!r}"


def _advise(severity: Severity, message: str) -> None:
    report(Diagnostic(severity, UNKNOWN_LOCATION, message, advisory=True))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


class _Behaviour:
    """The outcomes of the calls on which a program's behaviour seems to be defined."""

    def __init__(self, module: Op, seconds: float) -> None:
        self.text, self._seconds = op_text(module), seconds
        self.expected: dict[Trial, Outcome] = {}
        #: Whether the last form of the program could not be run in full.
        self.has_gaps = False
        trials, skipped = plan_trials(module)
        for trial, outcome in zip(trials, run_trials(module, trials, seconds) if trials else (), strict=True):
            if isinstance(outcome, Unavailable) or outcome.failure:
                skipped[trial.function] = (
                    outcome.reason if isinstance(outcome, Unavailable) else f"it {outcome.failure}"
                )
            else:
                self.expected[trial] = outcome
        self._drop_undefined(module, skipped)
        checked = {trial.function for trial in self.expected}
        for name, reason in skipped.items():
            if name not in checked:
                _advise("warning", f"@{name} is not checked: {reason}")

    def _drop_undefined(self, module: Op, skipped: dict[str, str]) -> None:
        """A call whose outcome changes with LLVM's optimization level has undefined behaviour."""
        trials = list(self.expected)
        for trial, outcome in zip(trials, run_trials(module, trials, self._seconds, 2) if trials else (), strict=True):
            if isinstance(outcome, Outcome) and _difference(trial, self.expected[trial], outcome):
                del self.expected[trial]
                skipped[trial.function] = "two runs disagree, as with uninitialized memory, overflow or a clock"

    def hold(self, module: Op, culprit: str, old_name: str, new_name: str) -> None:
        """Raise an error that names `culprit` unless `module` does the same."""
        if not self.expected or (text := op_text(module)) == self.text:
            return
        trials, missed = list(self.expected), {}
        for trial, outcome in zip(trials, run_trials(module, trials, self._seconds * _PATIENCE), strict=True):
            if isinstance(outcome, Unavailable):
                missed[trial.function] = outcome.reason
            elif difference := _difference(trial, self.expected[trial], outcome):
                error = error_at(UNKNOWN_LOCATION, f"{culprit} changes the behaviour of @{trial.function}")
                error.note(f"call: {trial}").note(f"{old_name}: {difference[0]}").note(f"{new_name}: {difference[1]}")
                raise error.note(f"the change:\n{text_diff(self.text, text, old_name, new_name, _DIFF_LINES).rstrip()}")
        for name, reason in missed.items():
            _advise("warning", f"@{name} is not checked after {culprit}: {reason}")
        self.has_gaps = bool(missed)
        if not missed:
            self.text = text

    def conclude(self, module: Op, subject: str) -> None:
        """Say what was checked. It is an error if the last form could not be."""
        if not self.expected:
            error = error_at(UNKNOWN_LOCATION, "nothing was checked: no function could be run")
            raise error.hint("give the program a main, or a public function of numbers and static memrefs or tensors")
        if op_text(module) != self.text:
            raise error_at(UNKNOWN_LOCATION, "the result could not be checked in full")
        functions = _counted(len({trial.function for trial in self.expected}), "function")
        _advise("remark", f"{subject}: the same behaviour in {_counted(len(self.expected), 'call')} of {functions}")


class Checker(Instrumentation):
    """As an instrumentation it checks each pass. `finish` checks the result against `reference`, if there is one."""

    def __init__(self, seconds: float, reference: Op | None) -> None:
        self._seconds, self._reference = seconds, reference
        self._watched: tuple[Op, _Behaviour] | None = None

    def before_pass(self, step: Pass, op: Op) -> None:
        root = op.outermost()
        # A program that cannot run yet, such as one in a plug-in's dialect, may once it has been lowered.
        if self._watched is None or self._watched[0] is not root or not self._watched[1].expected:
            self._watched = root, _Behaviour(root, self._seconds)
        if not self._watched[1].expected:
            _advise("warning", f"pass '{step.info.name}' is not checked: its input cannot be run")

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        assert self._watched
        root, behaviour = self._watched
        # What went by unchecked may be the true cause.
        doubt = " (or an unchecked one before it)" * behaviour.has_gaps
        behaviour.hold(root, f"pass '{step.info.name}'{doubt}", "before", "after")

    def finish(self, root: Op) -> None:
        if self._watched and self._watched[0] is root:
            self._watched[1].conclude(root, "checked the passes")
        if self._reference:
            behaviour = _Behaviour(self._reference, self._seconds)
            behaviour.hold(root, "the input", "reference", "input")
            behaviour.conclude(root, "checked against the reference")
