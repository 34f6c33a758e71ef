"""What `pyopt` does with one chunk of its input: read, verify, transform, print."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pyopt import upgrade
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import Source, SourceOffset
from pyopt.ir.verifier import is_valid
from pyopt.passes.manager import Instrumentation, PassManager
from pyopt.passes.pipeline import Pipeline
from pyopt.passes.timers import timed
from pyopt.support.limits import MAX_NESTING
from pyopt.support.text import to_bytes
from pyopt.syntax.naming import source_names
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import PrintOptions, driver_options, print_file
from pyopt.tools.advice import warn_of_remaining_casts, warn_of_unknown_anchors


class Reproducers(NamedTuple):
    #: Writes a text to a path.
    save: Callable[[str, str], None]
    #: Where one goes if a pass fails, and where if none does.
    after_failure: str | None
    after_success: str | None
    #: The former holds only the pass that failed.
    is_local: bool
    disable_threading: bool


class Driver(NamedTuple):
    pipeline: Pipeline
    printing: PrintOptions
    watchers: Sequence[Instrumentation] = ()
    allow_unregistered: bool = False
    implicit_module: bool = True
    verify_input: bool = True
    verify_each: bool = True
    verify_roundtrip: bool = False
    #: Refuse the spellings of older MLIR.
    strict: bool = False
    keep_names: bool = False
    dump_pipeline: bool = False
    #: The layout of the report of statistics, if there is to be one.
    statistics: str | None = None
    #: Run the pipeline that the input holds, before `pipeline`.
    run_reproducer: bool = False
    reproducers: Reproducers | None = None
    #: Shown the result of the passes.
    inspect_result: Callable[[Op], None] | None = None
    #: With one, the output is bytecode, and may leave out the data of resources.
    bytecode_version: int | None = None
    elide_resources: bool = False

    def process(self, source: Source) -> bytes:
        earlier_names = source_names.set({} if self.keep_names else None)
        earlier_options = driver_options.set(self.printing)
        try:
            return self._process(source)
        except RecursionError:
            # The parser bounds what is written out; aliases and passes can still build something deeper.
            raise error_at(SourceOffset(source, 0), f"nesting is too deep: the limit is {MAX_NESTING} levels") from None
        finally:
            source_names.reset(earlier_names)
            driver_options.reset(earlier_options)

    def _process(self, source: Source) -> bytes:
        with timed("Parser"):
            file = self._read(source)
        if self.verify_roundtrip:
            self._check_roundtrip(file.root)
        driver = self._as_recorded(file) if self.run_reproducer else self
        driver._run_passes(file)
        if self.inspect_result:
            self.inspect_result(file.root)
        with timed("Output"):
            return driver._output(file)

    def _read(self, source: Source) -> upgrade.File:
        if self.verify_input:
            return upgrade.read(
                source,
                allow_unregistered=self.allow_unregistered,
                implicit_module=self.implicit_module,
                strict=self.strict,
            )
        return upgrade.read_unverified(
            source, allow_unregistered=self.allow_unregistered, implicit_module=self.implicit_module
        )

    def _output(self, file: upgrade.File) -> bytes:
        if self.bytecode_version is None:
            return to_bytes(print_file(file.root, self._printing_for(file.root), file.external_resources) + "\n")
        from pyopt.bytecode.writer import write_bytecode

        return write_bytecode(*file, version=self.bytecode_version, elide_resources=self.elide_resources)

    def _printing_for(self, root: Op) -> PrintOptions:
        """Custom forms take a valid op for granted."""
        is_trusted = self.printing.assume_verified or (self.verify_input and self.verify_each)
        return self.printing if is_trusted or is_valid(root) else self.printing._replace(generic=True)

    def _as_recorded(self, file: upgrade.File) -> Driver:
        from pyopt.tools.reproducer import take_recording

        recording = take_recording(file, self.verify_each)
        if recording is None:
            return self
        pipeline = Pipeline(recording.pipeline.anchor, recording.pipeline.steps + self.pipeline.steps)
        return self._replace(pipeline=pipeline, verify_each=recording.verify_each)

    def _run_passes(self, file: upgrade.File) -> None:
        pipeline, watchers = self.pipeline, list(self.watchers)
        statistics = None
        if self.dump_pipeline or self.statistics:
            from pyopt.passes.reports import PlanDump, Statistics

            if self.dump_pipeline:
                sys.stderr.write(f"Pass Manager with {len(pipeline.steps)} passes:\n{pipeline}\n\n")
                watchers.append(PlanDump())
            if self.statistics:
                watchers.append(statistics := Statistics())
        warn_of_unknown_anchors(pipeline)
        try:
            if self.reproducers:
                self._run_with_reproducers(file, watchers, self.reproducers)
            else:
                self._run(file.root, watchers)
        finally:
            if statistics:
                sys.stderr.write(statistics.report(pipeline, as_list=self.statistics == "list"))
        warn_of_remaining_casts(pipeline, file.root)

    def _run(self, root: Op, watchers: list[Instrumentation]) -> None:
        manager = PassManager(verify_each=self.verify_each, instrumentations=watchers, starts_valid=self.verify_input)
        manager.run(self.pipeline, root)

    def _run_with_reproducers(self, file: upgrade.File, watchers: list[Instrumentation], wanted: Reproducers) -> None:
        from pyopt.tools.reproducer import CrashReproducer, Recording, reproducer_text

        recording = Recording(self.pipeline, self.verify_each, wanted.disable_threading)
        if wanted.after_failure:
            crash = CrashReproducer(file, recording, self._printing_for(file.root), is_local=wanted.is_local)
            with crash.saving_on_failure(wanted.after_failure, wanted.save):
                self._run(file.root, [*watchers, crash])
        else:
            self._run(file.root, watchers)
        if wanted.after_success:
            # mlir-opt records neither setting here.
            recording = Recording(self.pipeline, verify_each=False)
            wanted.save(wanted.after_success, reproducer_text(file, recording, self._printing_for(file.root)))

    def _check_roundtrip(self, root: Op) -> None:
        # Some custom forms have no place for the locations of their arguments and implicit terminators.
        for form, written in (("custom", PrintOptions()), ("generic", PrintOptions(generic=True, locations=True))):
            parser = Parser(Source(print_file(root, written), "<roundtrip>"), allow_unregistered=True)
            compared = written._replace(generic=True)
            read_back = parser.read_file(implicit_module=self.implicit_module)
            if print_file(read_back, compared) != print_file(root, compared):
                raise error_at(root.loc, f"roundtrip testing: the {form} form does not read back as the same IR")
