"""Remembers what a program does, and holds each later form of it to that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import zip_longest

from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, Diagnostic, Severity, error_at, report
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.symbols import Symbol, symbol_name, symbol_references
from pyopt.support.text import text_diff
from pyopt.syntax.printer import op_text
from pyopt.tools.checking.execution import Outcome, Unavailable, run_trials
from pyopt.tools.checking.signatures import keeps_signature
from pyopt.tools.checking.trials import Trial, obstacle_to_calling, plan_trials, signature_of
from pyopt.tools.checking.values import Difference, Numbers, difference_of

_DIFF_LINES = 60
#: A changed program gets this many times as long before it counts as hanging.
_PATIENCE = 3
#: Stands for the ops at the top of a module that hold code but have no name.
_UNNAMED = "the code outside the module's functions"


def advise(severity: Severity, message: str) -> None:
    report(Diagnostic(severity, UNKNOWN_LOCATION, message, advisory=True))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _difference_in(old: Mapping[str, Numbers], new: Mapping[str, Numbers], absent: str) -> Difference | None:
    for subject in {**old, **new}:
        if subject not in old or subject not in new:
            states = [side[subject].describe() if subject in side else absent for side in (old, new)]
            return Difference(*[f"{subject} is {state}" for state in states])
        if difference := difference_of(subject, old[subject], new[subject]):
            return difference
    return None


def _difference(old: Outcome, new: Outcome) -> Difference | None:
    if new.failure:
        return Difference("it returned", f"it {new.failure}")
    if difference := _difference_in(old.values, new.values, "not changed"):
        return difference
    for line, (first, second) in enumerate(zip_longest(old.printed.split("\n"), new.printed.split("\n")), 1):
        if first != second:
            return Difference(f"line {line} of its output is {first!r}", f"line {line} of its output is {second!r}")
    return None


def _is_script(op: Op) -> bool:
    return op.dialect == "transform" or (op.name == "builtin.module" and all(map(_is_script, op.regions[0].entry)))


class _Parts:
    """The ops at the top of a module, by the words that name them. A transform script is no part of the program."""

    def __init__(self, module: Op) -> None:
        self.ops: dict[str, list[Op]] = {}
        for op in (op for region in module.regions for block in region for op in block if not _is_script(op)):
            if (name := symbol_name(op)) is not None:
                self.ops[f"@{name}"] = [op]
            elif op.regions:
                self.ops.setdefault(_UNNAMED, []).append(op)

    def function(self, name: str) -> FunctionLike | None:
        (op,) = self.ops.get(f"@{name}", [None])
        return op if isinstance(op, FunctionLike) and not op.is_external else None

    def public_code(self) -> dict[str, Op]:
        """Passes may change what private symbols do."""
        firsts = {name: ops[0] for name, ops in self.ops.items()}
        return {
            name: op
            for name, op in firsts.items()
            if any(not region.is_empty for region in op.regions)
            and (not isinstance(op, Symbol) or op.visibility == "public")
        }

    def reached_from(self, names: Iterable[str]) -> dict[str, None]:
        reached = dict.fromkeys(names)
        pending = list(reached)
        for name in pending:
            inner = [op for top in self.ops.get(name, ()) for op in top.walk()]
            referred = [f"@{reference.root}" for op in inner for reference in symbol_references(op)]
            fresh = dict.fromkeys(each for each in referred if each not in reached)
            reached |= fresh
            pending += fresh
        return reached

    def text_of(self, name: str) -> list[str]:
        return [op_text(op.clone()) for op in self.ops.get(name, ())]


class Behaviour:
    """The outcomes of the calls on which a program's behaviour seems to be defined."""

    def __init__(self, module: Op, seconds: float) -> None:
        self._text, self._seconds = op_text(module), seconds
        self.expected: dict[Trial, Outcome] = {}
        self._globals: dict[str, Numbers] = {}
        #: Whether the last form of the program could not be run in full.
        self.has_gaps = False
        #: Why each public function, or some call of it, was left out.
        self._reasons: dict[str, str] = {}
        parts = _Parts(module)
        public = parts.public_code()
        trials: list[Trial] = []
        for name, op in public.items():
            if isinstance(op, FunctionLike):
                obstacle = obstacle_to_calling(op)
                self._reasons[name] = obstacle or "its arguments are too large"
                trials += [] if obstacle else plan_trials(op)
        if trials:
            self._record(module, trials)
        if self.expected:
            self._drop_undefined(module)
        covered = parts.reached_from(f"@{trial.function}" for trial in self.expected)
        missed = [name for name in public if name not in covered]
        for name in missed:
            advise("warning", f"{name} is not checked: {self._reasons.get(name, 'it is not a function')}")
        #: The text of what matters and is never run.
        self._unchecked = {name: parts.text_of(name) for name in parts.reached_from(missed) if name not in covered}

    def _record(self, module: Op, trials: list[Trial]) -> None:
        run = run_trials(module, trials, self._seconds)
        self._globals = run.public_globals or {}
        for name in run.unreadable_globals:
            advise("warning", f"global @{name} is not compared: it is neither a number nor an array of numbers")
        for trial, outcome in zip(trials, run.outcomes, strict=True):
            if isinstance(outcome, Unavailable):
                self._reasons[f"@{trial.function}"] = outcome.reason
            elif outcome.failure:
                self._reasons[f"@{trial.function}"] = f"it {outcome.failure}"
            else:
                self.expected[trial] = outcome

    def _drop_undefined(self, module: Op) -> None:
        """A call whose outcome changes with LLVM's optimization level has undefined behaviour."""
        trials = list(self.expected)
        for trial, outcome in zip(trials, run_trials(module, trials, self._seconds, 2).outcomes, strict=True):
            if isinstance(outcome, Outcome) and _difference(self.expected[trial], outcome):
                del self.expected[trial]
                reason = "two runs disagree, as with uninitialized memory, overflow or a clock"
                self._reasons[f"@{trial.function}"] = reason

    def hold(self, module: Op, culprit: str, old_name: str, new_name: str) -> list[str]:
        """Raise an error that names `culprit` unless `module` does the same. Gives what has changed but is not run."""
        text = op_text(module)
        if text == self._text:
            return []

        def changed(subject: str, difference: Difference, trial: Trial | None = None) -> CompileError:
            error = error_at(UNKNOWN_LOCATION, f"{culprit} changes {subject}")
            if trial:
                error.note(f"call: {trial}")
            error.note(f"{old_name}: {difference.old}").note(f"{new_name}: {difference.new}")
            return error.note(f"the change:\n{text_diff(self._text, text, old_name, new_name, _DIFF_LINES).rstrip()}")

        parts, trials, missed = _Parts(module), list(self.expected), {}
        for name, signature in {trial.function: trial.signature for trial in trials}.items():
            if (function := parts.function(name)) and not keeps_signature(function, signature):
                types = Difference(f"its type is {signature}", f"its type is {signature_of(function)}")
                raise changed(f"the behaviour of @{name}", types)
        if trials:
            run = run_trials(module, trials, self._seconds * _PATIENCE)
            held = self._globals if run.public_globals is None else run.public_globals
            if difference := _difference_in(self._globals, held, "missing"):
                raise changed("a public global", difference)
            for trial, outcome in zip(trials, run.outcomes, strict=True):
                if isinstance(outcome, Unavailable):
                    missed[trial.function] = outcome.reason
                elif difference := _difference(self.expected[trial], outcome):
                    raise changed(f"the behaviour of @{trial.function}", difference, trial)
        for name, reason in missed.items():
            advise("warning", f"@{name} is not checked after {culprit}: {reason}")
        self.has_gaps = bool(missed)
        if not missed:
            self._text = text
        earlier, self._unchecked = self._unchecked, {name: parts.text_of(name) for name in self._unchecked}
        return [name for name in earlier if earlier[name] != self._unchecked[name]]

    def conclude(self, module: Op, subject: str, unchecked_changes: Mapping[str, str]) -> None:
        """Say what was checked. It is an error if the last form, or any of the changes, could not be.

        `unchecked_changes` has the first culprit for each part that `hold` gave.
        """
        if not self.expected:
            error = error_at(UNKNOWN_LOCATION, "nothing was checked: no function could be run")
            raise error.hint("give the program a main, or a public function of numbers, memrefs or tensors")
        if op_text(module) != self._text:
            raise error_at(UNKNOWN_LOCATION, "the result could not be checked in full")
        for part, culprit in unchecked_changes.items():
            error = error_at(UNKNOWN_LOCATION, f"{culprit} changes {part}, and that could not be checked")
            raise error.hint("call it from a function that can be run, or check only the passes after which it can")
        functions = _counted(len({trial.function for trial in self.expected}), "function")
        advise("remark", f"{subject}: the same behaviour in {_counted(len(self.expected), 'call')} of {functions}")
