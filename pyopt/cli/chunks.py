"""Works through the chunks of an input, and shows or checks the diagnostics and times of each."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator

from pyopt.cli.reporting import Reporter
from pyopt.cli.shared_options import SharedOptions
from pyopt.ir.diagnostics import CompileError, Diagnostic, noting_stacks, reporting_to
from pyopt.ir.locations import Source, SourceOffset
from pyopt.passes.timers import Timer
from pyopt.support.text import to_bytes

#: Gives the output of a chunk, or raises a `CompileError`.
Work = Callable[[Source], bytes]

_HIDDEN_SEVERITIES = {"remarks": (), "warnings": ("remark",), "errors": ("remark", "warning")}


class Chunks:
    """`succeeded` tells whether all have gone well so far."""

    def __init__(self, options: SharedOptions, source: Source) -> None:
        self.succeeded = True
        self._options, self._source = options, source
        self._reporter = Reporter(
            source,
            show_op=options.mlir_print_op_on_diagnostic,
            show_hints=not options.mlir_disable_diagnostic_notes,
            colour=options.color,
            printing=options.printing,
        )

    def outputs(self, work: Work, separator: str) -> Iterator[bytes]:
        """That of each chunk in turn, with a line of `separator` between them. A chunk that fails has none."""
        chunks = [self._source]
        if marker := self._options.split_input_file:
            self._warn_of_near_misses(marker)
            chunks = self._source.split(marker)
        for number, chunk in enumerate(chunks):
            if number:
                yield to_bytes(f"{separator}\n")
            earlier = noting_stacks.set(self._options.mlir_print_stacktrace_on_diagnostic)
            try:
                output = self._timed(work, chunk)
            finally:
                noting_stacks.reset(earlier)
            yield output

    def _warn_of_near_misses(self, marker: str) -> None:
        start, end = marker[:-2], marker[-2:]
        if start and self._source.text.count(start) > self._source.text.count(marker):
            for match in re.finditer(f"{re.escape(start)}({re.escape(end)})?", self._source.text):
                if not match[1]:
                    place = SourceOffset(self._source, match.end())
                    self._reporter.report(Diagnostic("warning", place, "near miss with file split marker"))

    def _timed(self, work: Work, chunk: Source) -> bytes:
        options = self._options
        process = self._checked if options.verify_diagnostics else self._shown
        if not options.mlir_timing:
            return process(work, chunk)
        from pyopt.passes.reports import timing_report

        root = Timer("root")
        with root:
            output = process(work, chunk)
        as_list, as_json = options.mlir_timing_display == "list", options.mlir_output_format == "json"
        sys.stderr.write(timing_report(root, as_list=as_list, as_json=as_json))
        return output

    def _shown(self, work: Work, chunk: Source) -> bytes:
        output = _attempt(work, chunk, self._show)
        self.succeeded &= output is not None
        return output or b""

    def _show(self, diagnostic: Diagnostic) -> None:
        if diagnostic.severity not in _HIDDEN_SEVERITIES[self._options.mlir_diagnostic_verbosity_level]:
            self._reporter.report(diagnostic)

    def _checked(self, work: Work, chunk: Source) -> bytes:
        from pyopt.tools.expectations import Expectations

        try:
            expectations = Expectations(chunk, only_expected=self._options.verify_diagnostics == "only-expected")
        except CompileError as error:
            output, mistakes = None, list(error.diagnostics)
        else:
            output = _attempt(work, chunk, expectations.check)
            mistakes = expectations.mistakes()
        self._reporter.report_all(mistakes)
        self.succeeded &= not mistakes
        return output or b""


def _attempt(work: Work, chunk: Source, handler: Callable[[Diagnostic], None]) -> bytes | None:
    try:
        with reporting_to(handler):
            return work(chunk)
    except CompileError as error:
        for diagnostic in error.diagnostics:
            handler(diagnostic)
        return None
