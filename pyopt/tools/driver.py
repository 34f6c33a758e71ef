"""What `pyopt` does with one chunk of its input: read, verify, transform, print."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.limits import MAX_NESTING
from pyopt.ir.locations import Source, SourceOffset
from pyopt.ir.verifier import is_valid, verify
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import Pipeline
from pyopt.passes.reports import Timing
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import PrintOptions, print_file


class Driver(NamedTuple):
    pipeline: Pipeline
    manager: PassManager
    printing: PrintOptions
    timing: Timing
    allow_unregistered: bool = False
    implicit_module: bool = True
    verify_roundtrip: bool = False

    def process(self, source: Source) -> str:
        try:
            return self._process(source)
        except RecursionError:
            # The parser bounds what is written out; aliases and passes can still build something deeper.
            raise error_at(SourceOffset(source, 0), f"nesting is too deep: the limit is {MAX_NESTING} levels") from None

    def _process(self, source: Source) -> str:
        with self.timing.phase("Parser"):
            parser = Parser(source, allow_unregistered=self.allow_unregistered)
            root = parser.read_file(implicit_module=self.implicit_module)
            verify(root)
        if self.verify_roundtrip:
            self._check_roundtrip(root)
        self.manager.run(self.pipeline, root)
        with self.timing.phase("Output"):
            printing = self.printing
            if not self.manager.verify_each and not is_valid(root):
                printing = printing._replace(generic=True)
            return print_file(root, printing, parser.external_resources) + "\n"

    def _check_roundtrip(self, root: Op) -> None:
        whole = PrintOptions(generic=True, locations=True)
        expected = print_file(root, whole)
        for form, options in (("custom", PrintOptions(locations=True)), ("generic", whole)):
            parser = Parser(Source(print_file(root, options), "<roundtrip>"), allow_unregistered=True)
            if print_file(parser.read_file(implicit_module=self.implicit_module), whole) != expected:
                raise error_at(root.loc, f"roundtrip testing: the {form} form does not read back as the same IR")
