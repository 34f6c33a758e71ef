"""Runs a pipeline."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from pyopt.ir.core import Op
from pyopt.ir.cycles import op_on_a_cycle
from pyopt.ir.diagnostics import CompileError, Diagnostic
from pyopt.ir.elements import SplatSizeError
from pyopt.ir.verifier import verify
from pyopt.passes.pipeline import ANY_OP, Pass, Pipeline, parse_steps
from pyopt.passes.timers import timed
from pyopt.rewrite.actions import Action, perform

#: MLIR's name for the step that runs nested pipelines.
_ADAPTOR = "mlir::detail::OpToOpPassAdaptor"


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
    def __init__(
        self, *, verify_each: bool = True, instrumentations: Sequence[Instrumentation] = (), starts_valid: bool = True
    ) -> None:
        self.verify_each = verify_each
        self.instrumentations = instrumentations
        self.starts_valid = starts_valid
        self._had_cycle = False

    def run(self, pipeline: Pipeline, op: Op) -> None:
        if pipeline.anchor not in (ANY_OP, op.name):
            raise op.plain_error(f"can't run '{pipeline.anchor}' pass manager on '{op.name}' op")
        self._had_cycle = bool(pipeline.steps and op_on_a_cycle(op))
        self._run_steps(pipeline, op)

    def _run_steps(self, pipeline: Pipeline, op: Op) -> None:
        for position, stage in enumerate(_stages(pipeline)):
            if isinstance(stage, Pass):
                self._run_pass(stage, op, position)
                continue
            with timed(f"Pipeline Collection : {sorted(stage)}", position, hidden=len(stage) == 1):
                perform(_execution(_ADAPTOR, op), partial(self._run_nested, stage, op), if_skipped=None)
            if self.verify_each:
                verify(op)

    def _run_nested(self, pipelines: Mapping[str, Pipeline], parent: Op) -> None:
        failures: list[Diagnostic] = []
        for op in [op for region in parent.regions for block in region for op in block]:
            pipeline = pipelines.get(op.name) or pipelines.get(ANY_OP)
            if pipeline and _selects(pipeline, op):
                try:
                    with timed(f"'{pipeline.anchor}' Pipeline"):
                        self._run_steps(pipeline, op)
                except CompileError as error:
                    failures += error.diagnostics
        if failures:
            raise CompileError(*failures)

    def _run_pass(self, step: Pass, op: Op, position: int) -> None:
        if not op.registered:
            raise op.error("trying to schedule a pass on an unregistered operation")
        if not op.isolated:
            raise op.error("trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'")
        if step.info.anchor not in ("", op.name):
            raise op.error(f"trying to schedule pass '{step.info.name}' on an unsupported operation")
        if self._had_cycle and step.info.takes_cycles != "anywhere":
            _refuse_cycles(step, op)
        if step.info.is_plan:
            with timed(step.info.title, position):
                self._run_plan(step, str(step.run(op)), op)
            return
        for instrumentation in self.instrumentations:
            instrumentation.before_pass(step, op)
        try:
            with timed(step.info.title, position):
                statistics = perform(_execution(step.info.title, op), partial(step.run, op), if_skipped=None)
                if self.verify_each:
                    self._verify_after(step, op)
        except CompileError as error:
            for instrumentation in reversed(self.instrumentations):
                instrumentation.after_failure(step, op)
            if isinstance(error, SplatSizeError):
                raise error.at(op) from None
            raise
        except Exception as error:
            error.add_note(f"while running pass '{step.info.name}' on '{op.name}'")
            raise
        for instrumentation in reversed(self.instrumentations):
            instrumentation.after_pass(step, op, statistics if isinstance(statistics, Mapping) else {})

    def _run_plan(self, step: Pass, text: str, op: Op) -> None:
        plan = Pipeline.of(op.name, parse_steps(text))
        for instrumentation in self.instrumentations:
            instrumentation.on_plan(step, plan)
        self._run_steps(plan, op)

    def _verify_after(self, step: Pass, op: Op) -> None:
        try:
            verify(op)
        except CompileError as error:
            if self.starts_valid:
                error.hint(f"the IR was valid before pass '{step.info.name}'")
            raise


def _execution(title: str, op: Op) -> Action:
    return Action("pass-execution", f"`pass-execution` running `{title}` on Operation `{op.name}`", op)


def _stages(pipeline: Pipeline) -> list[Pass | dict[str, Pipeline]]:
    """Its steps, where nested pipelines that follow each other share one walk, and are joined by their anchors."""
    stages: list[Pass | dict[str, Pipeline]] = []
    for step in pipeline.steps:
        last = stages[-1] if stages else None
        if isinstance(step, Pass):
            stages.append(step)
        elif isinstance(last, dict) and ANY_OP not in (step.anchor, *last):
            earlier = last[step.anchor].steps if step.anchor in last else []
            last[step.anchor] = Pipeline(step.anchor, earlier + step.steps)
        else:
            stages.append({step.anchor: step})
    return stages


def _refuse_cycles(step: Pass, op: Op) -> None:
    """A rewrite that follows operands back to their source would never end."""
    if culprit := op_on_a_cycle(op, only_reachable=step.info.takes_cycles == "unreachable"):
        error = culprit.error(f"depends on its own result, which pass '{step.info.name}' cannot handle")
        raise error.hint("if its block cannot be reached, --canonicalize removes it")


def _selects(pipeline: Pipeline, op: Op) -> bool:
    if pipeline.anchor != ANY_OP:
        return op.name == pipeline.anchor
    return op.isolated and all(step.info.anchor in ("", op.name) for step in pipeline.steps if isinstance(step, Pass))
