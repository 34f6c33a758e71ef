"""A reproducer is a file that holds both the IR on which a pipeline failed and that pipeline, in MLIR's format."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.passes.pipeline import Pipeline, parse_pipeline
from pyopt.support.text import quote
from pyopt.syntax.printer import PrintOptions, print_file
from pyopt.syntax.scanner import unquote
from pyopt.upgrade import File

_OWNER = "mlir_reproducer"


@contextmanager
def reproducer_on_failure(file: File, pipeline: Pipeline, save: Callable[[str], str]) -> Iterator[None]:
    """`save` writes the reproducer's text, and gives the path where it is."""
    settings = {"pipeline": quote(re.sub(r"\n *", "", str(pipeline))), "verify_each": "true"}
    text = print_file(file.root, PrintOptions(locations=True), {**file.external_resources, _OWNER: settings})
    try:
        yield
    except Exception as error:
        note = f"reproducer generated at `{save(text)}`; run it with --run-reproducer"
        if isinstance(error, CompileError):
            error.hint(note)
        else:
            error.add_note(note)
        raise


def take_recorded_pipeline(file: File) -> Pipeline:
    """The pipeline of a reproducer, which is then no longer among the file's resources."""
    text = file.external_resources.pop(_OWNER, {}).get("pipeline", "")
    if not text.startswith('"'):
        raise error_at(file.root.loc, f"this is no reproducer: it has no '{_OWNER}' resource with a pipeline")
    return parse_pipeline(unquote(text))
