"""Runs the steps of a script, each by the function that `@runs` has declared for its class."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import zip_longest
from typing import Any, Self, TypeVar

from pyopt.dialects.transform.base import Step
from pyopt.dialects.transform.control import SILENCE_TRACKING, NamedSequence, sequence_named
from pyopt.ir.attributes import Attribute, SymbolRefAttr
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.symbols import SymbolTables
from pyopt.passes.steps import announce_step
from pyopt.rewrite.rewriter import Rewriter
from pyopt.schedules.failures import Outputs, Payload, SilenceableError, joined, silenceable
from pyopt.schedules.handles import Handles
from pyopt.transforms.growth import CopyBudget

#: Sequences may call each other only this deep. Matchers and actions are the one way to recurse.
MAX_DEPTH = 200
#: A script may take this many steps, and more for each op of its payload.
BASE_STEPS, STEPS_PER_OP = 200_000, 200

StepFunction = Callable[[Any, "Interpreter"], Outputs | None]
StepFunctionT = TypeVar("StepFunctionT", bound=StepFunction)
#: What a step made of one target: for each result an entry, several or none.
Made = Sequence[Payload | Sequence[Payload] | None] | None
EachFunctionT = TypeVar("EachFunctionT", bound=Callable[[Any, Any, "Interpreter"], Made])

_functions: dict[type, StepFunction] = {}


def runs(*step_classes: type[Op]) -> Callable[[StepFunctionT], StepFunctionT]:
    """Declare what these steps do. The function gives a list for each result."""

    def declare(function: StepFunctionT) -> StepFunctionT:
        _functions.update(dict.fromkeys(step_classes, function))
        return function

    return declare


def runs_on_each(step_class: type[Op], kind: Any = Op) -> Callable[[EachFunctionT], EachFunctionT]:
    """What a step does to each op of its first operand, which must be a `kind`. The rest go on if one fails."""

    def declare(function: EachFunctionT) -> EachFunctionT:
        _functions[step_class] = partial(_run_on_each, function, kind)
        return function

    return declare


def _run_on_each(function: Callable[[Any, Any, Interpreter], Made], kind: Any, step: Step, run: Interpreter) -> Outputs:
    targets = run.ops(step.operands[0])
    if 0 in step.consumed_positions and run.checks_aliases:
        _refuse_nested(step, targets)
    outputs: list[list[Payload]] = [[] for _ in step.results]
    errors = []
    for target in targets:
        try:
            if not isinstance(target, kind):
                wrong = silenceable(step, "transform applied to the wrong op kind")
                raise wrong.note("when applied to this op", target.loc)
            made = function(step, target, run.at(target)) or ()
        except SilenceableError as error:
            errors.append(error)
            continue
        if len(made) != len(outputs):
            counts = f"expected to produce {len(outputs)} results (actually produced {len(made)})."
            raise step.plain_error(f"application of {step.name} {counts}").note("when applied to this op", target.loc)
        for output, entry in zip(outputs, made, strict=True):
            output += entry if isinstance(entry, Sequence) else [entry] if entry else []
    if errors:
        failure = joined(errors)
        failure.outputs = outputs
        raise failure
    return outputs


def _refuse_nested(step: Op, targets: Sequence[Op]) -> None:
    earlier: set[Op] = set()
    for target in targets:
        if ancestor := next((op for op in (target, *target.ancestors()) if op in earlier), None):
            error = step.plain_error(
                "transform operation consumes a handle pointing to an ancestor payload operation before its descendant"
            )
            error.note(
                "the ancestor is likely erased or rewritten before the descendant is accessed, "
                "leading to undefined behavior"
            )
            raise error.note("ancestor payload op", ancestor.loc).note("descendant payload op", target.loc)
        earlier.add(target)


def _function_for(step: Op) -> StepFunction:
    package, _, module = type(step).__module__.rpartition(".")
    if type(step) not in _functions and package == Step.__module__.rpartition(".")[0]:
        import_module(f"{__package__}.steps.{module}")
    if type(step) not in _functions:
        raise step.error("is not a step that a transform script can run")
    return _functions[type(step)]


class Interpreter:
    def __init__(self, payload_root: Op, extra_bindings: Outputs = (), *, checks_aliases: bool = True) -> None:
        self.root = payload_root
        #: For the further arguments of the step at the top.
        self.extra_bindings = extra_bindings
        #: Whether consuming a handle invalidates the others into its payload.
        self.checks_aliases = checks_aliases
        self.handles = Handles(payload_root)
        self.rewriter = Rewriter(listener=self.handles)
        #: For all the steps that copy ops.
        self.budget = CopyBudget(payload_root, "choose smaller factors in the script")
        self._symbols = SymbolTables()
        self._steps_left = BASE_STEPS + STEPS_PER_OP * len(payload_root.walk())
        self._depth = 0

    # What a step asks of its operands.

    def ops(self, handle: Value) -> list[Op]:
        return [entry for entry in self.handles[handle] if isinstance(entry, Op)]

    def values(self, handle: Value) -> list[Value]:
        return [entry for entry in self.handles[handle] if isinstance(entry, Value)]

    def params(self, handle: Value) -> list[Attribute]:
        return [entry for entry in self.handles[handle] if isinstance(entry, Attribute)]

    def at(self, target: Op) -> Self:
        """Let the rewriter insert before `target`, with its location."""
        self.rewriter.before(target)
        self.rewriter.loc = target.loc
        return self

    def sequence(self, step: Op, name: SymbolRefAttr) -> NamedSequence:
        found = sequence_named(step, name, self._symbols)
        if found is None or found.is_external:
            raise step.plain_error(f"unresolved external symbol {name}")
        return found

    def require_apart(self, step: Op, target: Op) -> None:
        if target.contains(step):
            error = step.plain_error("cannot apply transform to itself (or one of its ancestors)")
            raise error.note("target payload op", target.loc)

    # Running.

    def run_step(self, step: Op) -> None:
        """Whatever happens, its results are bound afterwards: a failed step's are empty."""
        self._steps_left -= 1
        if self._steps_left < 0:
            raise step.plain_error("the script takes too many steps").hint(
                "do sequences include each other many times?"
            )
        function, handles = _function_for(step), self.handles
        assert isinstance(step, Step)
        handles.running.pop(step.region, None)
        handles.running[step.region] = step
        handles.check_use(step)
        doomed = handles.doomed_by(step, with_aliases=self.checks_aliases)
        failure = None
        try:
            handles.check_consumption(step)
            outputs = function(step, self) or ()
        except SilenceableError as error:
            failure, outputs = error, error.outputs
        handles.invalidate(doomed)
        for handle, payload in zip_longest(step.results, outputs, fillvalue=()):
            assert isinstance(handle, Value)
            handles.bind(handle, payload)
        lost, handles.lost = handles.lost, None
        if lost and not failure and _reports_lost_ops(step):
            failure = joined([lost])
        if step.changes_payload and not any(region.arguments for region in step.regions):
            announce_step(step)
        if failure:
            raise failure

    def run_block(self, block: Block, bindings: Outputs, *, suppressing: bool = False) -> Outputs:
        """Gives what its terminator yields. With `suppressing`, it goes on after a step that fails in silence."""
        with self.entering(block, bindings):
            for step in block.without_terminator():
                try:
                    self.run_step(step)
                except SilenceableError as error:
                    error.outputs = ()
                    if not suppressing:
                        raise
            self.handles.check_use(block.terminator)
            return [self.handles[handle] for handle in block.terminator.operands]

    @contextmanager
    def entering(self, block: Block, bindings: Outputs) -> Iterator[None]:
        assert block.parent
        if self._depth == MAX_DEPTH:
            raise block.parent.plain_error(f"sequences run each other more than {MAX_DEPTH} deep")
        self._depth += 1
        try:
            for argument, payload in zip(block.arguments, bindings, strict=True):
                self.handles.bind(argument, payload)
            yield
        finally:
            self._depth -= 1
            self.handles.running.pop(block.region, None)
            for handle in (*block.arguments, *[handle for step in block for handle in step.results]):
                self.handles.release(handle)

    def top_level_bindings(self, op: Op, body: Region) -> Outputs:
        expected, given = len(body.arguments) - 1, len(self.extra_bindings)
        if expected != given:
            counts = f"{expected} extra value bindings, but {given} were provided to the interpreter"
            raise op.plain_error(f"operation expects {counts}")
        return [[self.root], *self.extra_bindings]


def _reports_lost_ops(step: Op) -> bool:
    is_reporting = step.name.startswith(("transform.structured.", "transform.apply_"))
    return is_reporting and SILENCE_TRACKING not in step.attributes
