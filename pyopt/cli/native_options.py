"""The options that `pyopt-run` and `pyopt-translate` have in common."""

from __future__ import annotations

import click

from pyopt.cli.flags import Flags, flag, switch

_LEVELS = ("Do not optimize.", "Optimize a little.", "Optimize.", "Optimize fully (default).")


class CodeGeneration(Flags):
    opt_level: int | None = None
    threads: int | None = flag("Most threads to use (default: one a processor).", type=click.IntRange(1, 1024))
    fast_math: bool = switch("Let floats be summed in any order, and fused.")
    debug_info: bool = switch("Give the code debug information: its own, or else its lines in the source.", "-g")

    @classmethod
    def parameters(cls) -> list[click.Parameter]:
        levels = [
            click.Option([f"--O{level}", "opt_level"], flag_value=level, type=int, help=help)
            for level, help in enumerate(_LEVELS)
        ]
        return [*levels, *super().parameters()]

    @property
    def level(self) -> int:
        return 3 if self.opt_level is None else self.opt_level
