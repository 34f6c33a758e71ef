"""The programs that RUN lines may name. `python -m pyopt.lit.programs NAME ...` is one of them."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pyopt.cli.command import LLVMCommand


class Program(NamedTuple):
    module: str
    attribute: str = "command"
    #: It runs native code or other programs, after which its process is of no further use.
    spoils_process: bool = False

    def load(self) -> LLVMCommand:
        command: LLVMCommand = getattr(import_module(self.module), self.attribute)
        return command


OPT = Program("pyopt.cli.opt")
_RUN = Program("pyopt.cli.run", spoils_process=True)
_TRANSLATE = Program("pyopt.cli.translate")

PROGRAMS = {
    "pyopt": OPT,
    "mlir-opt": OPT,
    "pyopt-run": _RUN,
    "mlir-runner": _RUN,
    "mlir-cpu-runner": _RUN,
    "pyopt-translate": _TRANSLATE,
    "mlir-translate": _TRANSLATE,
    "pyopt-update-checks": Program("pyopt.cli.update_checks", spoils_process=True),
    "filecheck": Program("pyopt.lit.checker", "lenient_command"),
    "FileCheck": Program("pyopt.lit.checker"),
    "count": Program("pyopt.lit.utilities", "count"),
    "split-file": Program("pyopt.lit.utilities", "split_file"),
    "not": Program("pyopt.lit.utilities", "negate", spoils_process=True),
}

if __name__ == "__main__":
    PROGRAMS[sys.argv[1]].load().run(sys.argv[2:])
