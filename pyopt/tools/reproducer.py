"""A reproducer is a file that holds both some IR and a pipeline to run on it, in MLIR's format."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, Diagnostic, report
from pyopt.ir.symbols import symbol_name
from pyopt.passes.manager import Instrumentation
from pyopt.passes.pipeline import Pass, Pipeline, parse_pipeline
from pyopt.support.text import quote
from pyopt.syntax.printer import PrintOptions, print_file
from pyopt.syntax.scanner import unquote
from pyopt.upgrade import File

_OWNER = "mlir_reproducer"


class Recording(NamedTuple):
    """What a reproducer says of how to run it."""

    pipeline: Pipeline
    verify_each: bool
    disable_threading: bool = False


def reproducer_text(file: File, recording: Recording, printing: PrintOptions, separator: str = ",") -> str:
    """`separator` stands between the outermost steps."""
    steps = separator.join([re.sub(r"\n *", "", str(step)) for step in recording.pipeline.steps])
    settings = {
        "pipeline": quote(f"{recording.pipeline.anchor}({steps})"),
        "disable_threading": str(recording.disable_threading).lower(),
        "verify_each": str(recording.verify_each).lower(),
    }
    # Each of these options would leave the pipeline out.
    whole = printing._replace(local_scope=False, elide_resources_above=None)
    return print_file(file.root, whole, {**file.external_resources, _OWNER: settings})


def take_recording(file: File, verify_each: bool) -> Recording | None:
    """That of a reproducer, which is then no longer among its resources. `verify_each` holds if it does not say."""
    settings = file.external_resources.pop(_OWNER, {})
    text = settings.get("pipeline", "")
    if not text.startswith('"'):
        message = f"this is no reproducer: it has no '{_OWNER}' resource with a pipeline"
        report(Diagnostic("warning", file.root.loc, message, advisory=True))
        return None
    if "verify_each" in settings:
        verify_each = settings["verify_each"] == "true"
    return Recording(parse_pipeline(unquote(text)), verify_each)


class CrashReproducer(Instrumentation):
    """Holds the input of the whole pipeline or, if `is_local`, that of the first pass to fail."""

    def __init__(self, file: File, recording: Recording, printing: PrintOptions, *, is_local: bool) -> None:
        self._file, self._recording, self._printing = file, recording, printing
        self._is_local = is_local
        self._text = reproducer_text(file, recording, printing, ", ")
        self._running = ""
        self._has_failed = False

    def before_pass(self, step: Pass, op: Op) -> None:
        if self._has_failed:
            return
        name = symbol_name(op)
        self._running = f"`{step.info.title}` on '{op.name}' operation{f': @{name}' if name else ''}"
        if self._is_local:
            pipeline = Pipeline(op.name, [step])
            for outer in op.ancestors():
                pipeline = Pipeline(outer.name, [pipeline])
            self._text = reproducer_text(self._file, self._recording._replace(pipeline=pipeline), self._printing)

    def after_failure(self, step: Pass, op: Op) -> None:
        self._has_failed = True

    @contextmanager
    def saving_on_failure(self, path: str, save: Callable[[str, str], None]) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            save(path, self._text)
            saved = f"reproducer generated at `{path}`"
            if not isinstance(error, CompileError):
                error.add_note(f"{saved}; run it with --run-reproducer")
                raise
            running = self._running if self._has_failed else ""
            culprit = running if self._is_local else f"[{running}]"
            headline = "Failures have been detected while processing an MLIR pass pipeline"
            summary = Diagnostic("error", self._file.root.loc, headline)
            summary.note(f"Pipeline failed while executing {culprit}: {saved}")
            raise CompileError(*error.diagnostics, summary) from None
