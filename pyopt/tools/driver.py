"""What `pyopt` does with one chunk of its input: read, verify, transform, print."""

from __future__ import annotations

from typing import NamedTuple

from pyopt import upgrade
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.limits import MAX_NESTING
from pyopt.ir.locations import Source, SourceOffset
from pyopt.ir.verifier import is_valid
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
    #: Refuse the spellings of older MLIR.
    strict: bool = False

    def process(self, source: Source) -> str:
        try:
            return self._process(source)
        except RecursionError:
            # The parser bounds what is written out; aliases and passes can still build something deeper.
            raise error_at(SourceOffset(source, 0), f"nesting is too deep: the limit is {MAX_NESTING} levels") from None

    def _process(self, source: Source) -> str:
        with self.timing.phase("Parser"):
            root, resources = upgrade.read(
                source,
                allow_unregistered=self.allow_unregistered,
                implicit_module=self.implicit_module,
                strict=self.strict,
            )
        if self.verify_roundtrip:
            self._check_roundtrip(root)
        self.manager.run(self.pipeline, root)
        with self.timing.phase("Output"):
            printing = self.printing
            if not self.manager.verify_each and not is_valid(root):
                printing = printing._replace(generic=True)
            return print_file(root, printing, resources) + "\n"

    def _check_roundtrip(self, root: Op) -> None:
        # Some custom forms have no place for the locations of their arguments and implicit terminators.
        for form, written in (("custom", PrintOptions()), ("generic", PrintOptions(generic=True, locations=True))):
            parser = Parser(Source(print_file(root, written), "<roundtrip>"), allow_unregistered=True)
            compared = written._replace(generic=True)
            if print_file(parser.read_file(implicit_module=self.implicit_module), compared) != print_file(
                root, compared
            ):
                raise error_at(root.loc, f"roundtrip testing: the {form} form does not read back as the same IR")
