"""Runs a pipeline."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.ir.core import Op
from pyopt.ir.cycles import op_on_a_cycle
from pyopt.ir.diagnostics import CompileError, Diagnostic
from pyopt.ir.verifier import verify
from pyopt.passes.pipeline import ANY_OP, Pass, Pipeline, parse_steps


class Instrumentation:
    """Watches passes run."""

    def on_plan(self, step: Pass, plan: Pipeline) -> None:
        """`step` has chosen the passes that run in its place."""

    def before_pass(self, step: Pass, op: Op) -> None:
        pass

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        pass

    def after_failure(self, step: Pass, op: Op) -> None:
        pass


class PassManager:
    def __init__(self, *, verify_each: bool = True, instrumentations: Sequence[Instrumentation] = ()) -> None:
        self.verify_each = verify_each
        self.instrumentations = instrumentations
        self._had_cycle = False

    def run(self, pipeline: Pipeline, op: Op) -> None:
        if pipeline.anchor not in (ANY_OP, op.name):
            raise op.plain_error(f"can't run '{pipeline.anchor}' pass manager on '{op.name}' op")
        self._had_cycle = bool(pipeline.steps and op_on_a_cycle(op))
        self._run_steps(pipeline, op)

    def _run_steps(self, pipeline: Pipeline, op: Op) -> None:
        for step in pipeline.steps:
            if isinstance(step, Pipeline):
                self._run_nested(step, op)
            else:
                self._run_pass(step, op)

    def _run_nested(self, pipeline: Pipeline, parent: Op) -> None:
        failures: list[Diagnostic] = []
        for op in [op for region in parent.regions for block in region for op in block if _selects(pipeline, op)]:
            try:
                self._run_steps(pipeline, op)
            except CompileError as error:
                failures += error.diagnostics
        if failures:
            raise CompileError(*failures)
        if self.verify_each:
            verify(parent)

    def _run_pass(self, step: Pass, op: Op) -> None:
        if not op.registered:
            raise op.error("trying to schedule a pass on an unregistered operation")
        if not op.isolated:
            raise op.error("trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'")
        if step.info.anchor not in ("", op.name):
            raise op.error(f"trying to schedule pass '{step.info.name}' on an unsupported operation")
        if self._had_cycle and step.info.takes_cycles != "anywhere":
            _refuse_cycles(step, op)
        if step.info.is_plan:
            self._run_plan(step, str(step.run(op)), op)
            return
        for instrumentation in self.instrumentations:
            instrumentation.before_pass(step, op)
        try:
            statistics = step.run(op)
            if self.verify_each:
                _verify_after(step, op)
        except CompileError:
            for instrumentation in reversed(self.instrumentations):
                instrumentation.after_failure(step, op)
            raise
        except Exception as error:
            error.add_note(f"while running pass '{step.info.name}' on '{op.name}'")
            raise
        for instrumentation in reversed(self.instrumentations):
            instrumentation.after_pass(step, op, statistics if isinstance(statistics, Mapping) else {})

    def _run_plan(self, step: Pass, text: str, op: Op) -> None:
        plan = Pipeline(op.name, [])
        for chosen in parse_steps(text):
            assert isinstance(chosen, Pass)
            plan.add(chosen)
        for instrumentation in self.instrumentations:
            instrumentation.on_plan(step, plan)
        self._run_steps(plan, op)


def _refuse_cycles(step: Pass, op: Op) -> None:
    """A rewrite that follows operands back to their source would never end."""
    if culprit := op_on_a_cycle(op, only_reachable=step.info.takes_cycles == "unreachable"):
        error = culprit.error(f"depends on its own result, which pass '{step.info.name}' cannot handle")
        raise error.hint("if its block cannot be reached, --canonicalize removes it")


def _verify_after(step: Pass, op: Op) -> None:
    try:
        verify(op)
    except CompileError as error:
        raise error.hint(f"the IR was valid before pass '{step.info.name}'") from None


def _selects(pipeline: Pipeline, op: Op) -> bool:
    if pipeline.anchor != ANY_OP:
        return op.name == pipeline.anchor
    return op.isolated and all(step.info.anchor in ("", op.name) for step in pipeline.steps if isinstance(step, Pass))
