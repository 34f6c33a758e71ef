"""What `pyopt-run` and `pyopt-translate` have in common: reading a program and lowering it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from pyopt import upgrade
from pyopt.cli.files import read_source
from pyopt.cli.reporting import Reporter
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, reporting_to

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def code_generation_options(function: FunctionT) -> FunctionT:
    """Gives the command `opt_level`, `threads` and `fast_math`."""
    options = [
        click.option(f"--O{level}", "opt_level", flag_value=level, type=int, help=help)
        for level, help in enumerate(
            ("Do not optimize.", "Optimize a little.", "Optimize.", "Optimize fully (default).")
        )
    ]
    options += [
        click.option("--threads", type=click.IntRange(1, 1024), help="Most threads to use (default: one a processor)."),
        click.option("--fast-math", is_flag=True, help="Let floats be summed in any order, and fused."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


@contextmanager
def program_in(path: str) -> Iterator[Op]:
    """The verified module of a file. Diagnostics meanwhile are shown with its text, and an error ends the command."""
    source = read_source(path)
    reporter = Reporter(source, show_op=False)
    try:
        with reporting_to(reporter.report):
            yield upgrade.read(source).root
    except CompileError as error:
        reporter.report_all(error.diagnostics)
        raise click.exceptions.Exit(1) from None
