"""Holds each pass, and the result, to the behaviour of the first form of a program that can be run."""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.passes.manager import Instrumentation
from pyopt.passes.pipeline import Pass
from pyopt.passes.steps import step_watcher
from pyopt.tools.checking.behaviour import Behaviour, advise


class Checker(Instrumentation):
    """As an instrumentation it checks each pass. `finish` checks the result against `reference`, if there is one."""

    def __init__(self, seconds: float, reference: Op | None) -> None:
        self._seconds, self._reference = seconds, reference
        self._root: Op | None = None
        self._behaviour: Behaviour | None = None
        #: Each part of the program that changed while it could not be run, with the first pass that changed it.
        self._unchecked_changes: dict[str, str] = {}

    def before_pass(self, step: Pass, op: Op) -> None:
        root = op.outermost()
        if root is not self._root:
            self._root, self._behaviour, self._unchecked_changes = root, None, {}
        # A program that cannot run yet, such as one in a plug-in's dialect, may once it has been lowered.
        if self._behaviour is None or not self._behaviour.expected:
            self._behaviour = Behaviour(root, self._seconds)
        if not self._behaviour.expected:
            advise("warning", f"pass '{step.info.name}' is not checked: its input cannot be run")
        step_watcher.set(self._after_step)

    def _after_step(self, step: Op) -> None:
        try:
            self._hold(f"'{step.name}'")
        except CompileError as error:
            raise error.note("the step of the script", step.loc) from None

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        self._hold(f"pass '{step.info.name}'")

    def _hold(self, culprit: str) -> None:
        assert self._root
        assert self._behaviour
        # What went by unchecked may be the true cause.
        doubt = " (or an unchecked one before it)" * self._behaviour.has_gaps
        for part in self._behaviour.hold(self._root, culprit + doubt, "before", "after"):
            self._unchecked_changes.setdefault(part, culprit)

    def finish(self, root: Op) -> None:
        step_watcher.set(None)
        if self._behaviour and self._root is root:
            self._behaviour.conclude(root, "checked the passes", self._unchecked_changes)
        if self._reference:
            behaviour = Behaviour(self._reference, self._seconds)
            changed = behaviour.hold(root, "the input", "reference", "input")
            behaviour.conclude(root, "checked against the reference", dict.fromkeys(changed, "the input"))
