"""What `pyopt` does with one chunk of its input: read, verify, transform, print."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from pyopt import upgrade
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import Source, SourceOffset
from pyopt.ir.verifier import is_valid
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import Pipeline
from pyopt.passes.reports import Timing
from pyopt.support.limits import MAX_NESTING
from pyopt.syntax.naming import source_names
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import PrintOptions, print_file
from pyopt.tools.advice import warn_of_remaining_casts, warn_of_unknown_anchors


class Driver(NamedTuple):
    pipeline: Pipeline
    manager: PassManager
    printing: PrintOptions
    timing: Timing
    allow_unregistered: bool = False
    implicit_module: bool = True
    verify_roundtrip: bool = False
    #: Refuse the spellings of older MLIR.
    strict: bool = False
    keep_names: bool = False
    run_reproducer: bool = False
    #: Writes a reproducer, and gives its path.
    save_reproducer: Callable[[str], str] | None = None
    #: Shown the result of the passes.
    inspect_result: Callable[[Op], None] | None = None

    def process(self, source: Source) -> str:
        earlier_names = source_names.set({} if self.keep_names else None)
        try:
            return self._process(source)
        except RecursionError:
            # The parser bounds what is written out; aliases and passes can still build something deeper.
            raise error_at(SourceOffset(source, 0), f"nesting is too deep: the limit is {MAX_NESTING} levels") from None
        finally:
            source_names.reset(earlier_names)

    def _process(self, source: Source) -> str:
        with self.timing.phase("Parser"):
            file = upgrade.read(
                source,
                allow_unregistered=self.allow_unregistered,
                implicit_module=self.implicit_module,
                strict=self.strict,
            )
        root, resources = file
        if self.verify_roundtrip:
            self._check_roundtrip(root)
        self._run_passes(file)
        if self.inspect_result:
            self.inspect_result(root)
        with self.timing.phase("Output"):
            printing = self.printing
            if not self.manager.verify_each and not is_valid(root):
                printing = printing._replace(generic=True)
            return print_file(root, printing, resources) + "\n"

    def _run_passes(self, file: upgrade.File) -> None:
        pipeline, guard = self.pipeline, ExitStack()
        if self.run_reproducer or self.save_reproducer:
            from pyopt.tools.reproducer import reproducer_on_failure, take_recorded_pipeline

            pipeline = take_recorded_pipeline(file) if self.run_reproducer else pipeline
            if self.save_reproducer:
                guard.enter_context(reproducer_on_failure(file, pipeline, self.save_reproducer))
        with guard:
            warn_of_unknown_anchors(pipeline)
            self.manager.run(pipeline, file.root)
        warn_of_remaining_casts(pipeline, file.root)

    def _check_roundtrip(self, root: Op) -> None:
        # Some custom forms have no place for the locations of their arguments and implicit terminators.
        for form, written in (("custom", PrintOptions()), ("generic", PrintOptions(generic=True, locations=True))):
            parser = Parser(Source(print_file(root, written), "<roundtrip>"), allow_unregistered=True)
            compared = written._replace(generic=True)
            read_back = parser.read_file(implicit_module=self.implicit_module)
            if print_file(read_back, compared) != print_file(root, compared):
                raise error_at(root.loc, f"roundtrip testing: the {form} form does not read back as the same IR")
