"""The options of `pyopt`, other than its passes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

SPLIT_MARKER = "// -----"


def switch(name: str, help: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option(name, is_flag=True, help=help, **settings)


_READING = (
    click.option("-o", "output", default="-", metavar="FILE", help="Write here, if all goes well."),
    click.option("--pass", "passes", multiple=True, hidden=True),
    click.option("--pass-pipeline", "-p", metavar="PIPELINE", help="Run e.g. 'builtin.module(func.func(cse))'."),
    switch("--allow-unregistered-dialect", "Keep ops, types and attributes of unknown dialects."),
    switch("--strict-syntax", "Refuse the spellings of older MLIR, as mlir-opt 22 does."),
    switch("--no-implicit-module", "Do not wrap the input in a module."),
    click.option(
        "--split-input-file",
        is_flag=False,
        flag_value=SPLIT_MARKER,
        metavar="[=MARKER]",
        help=f"Treat each chunk between markers ('{SPLIT_MARKER}') as a file.",
    ),
    click.option("--output-split-marker", default=SPLIT_MARKER, metavar="MARKER", help="Write this between chunks."),
    click.option("--load-pass-plugin", multiple=True, metavar="FILE.py", help="Load passes from a file or module."),
    click.option(
        "--load-dialect-plugin", multiple=True, metavar="FILE.py", help="Load dialects from a file or module."
    ),
)

_CHECKING = (
    click.option(
        "--verify-diagnostics",
        is_flag=False,
        flag_value="all",
        type=click.Choice(["all", "only-expected"]),
        metavar="[=only-expected]",
        help="Check diagnostics against the expected-* comments.",
    ),
    click.option("--verify-each/--no-verify-each", default=True, help="Verify the IR after each pass (the default)."),
    switch("--verify-roundtrip", "Check that the input reads back the same once printed."),
    switch("--check-passes", "Run the program after each pass, and stop at the first that changes its behaviour."),
    click.option("--check-against", metavar="FILE", help="Check that the result behaves as this program does."),
    click.option(
        "--check-timeout",
        type=click.FloatRange(0, 1e6, min_open=True),
        default=2.0,
        metavar="SECONDS",
        help="The time for each call in those checks (default: 2).",
    ),
    click.option("--golden", metavar="FILE", help="Compare the output with this file, but for names and layout."),
    switch("--update-golden", "Write the output to that file instead."),
    click.option(
        "--mlir-pass-pipeline-crash-reproducer",
        metavar="FILE",
        help="If a pass fails, write its input and the pipeline here.",
    ),
    switch("--run-reproducer", "Run the pipeline that the input, a reproducer, holds."),
)

_PRINTING = (
    switch("--keep-names", "Keep the input's names of values and blocks."),
    switch("--mlir-print-op-generic", "Print ops in generic form."),
    switch("--mlir-print-debuginfo", "Print locations."),
    switch("--mlir-print-local-scope", "Print without aliases."),
    click.option(
        "--mlir-elide-elementsattrs-if-larger", type=click.IntRange(0), metavar="N", help="Omit larger constants."
    ),
    click.option(
        "--mlir-print-elementsattrs-with-hex-if-larger",
        default=100,
        metavar="N",
        help="Print larger constants in hex (default: 100; -1: never).",
    ),
)

_WATCHING = (
    switch("--print-ir-diff", "Show what each pass changed."),
    click.option("--mlir-print-ir-before", multiple=True, metavar="PASS,...", help="Dump the IR before these passes."),
    click.option("--mlir-print-ir-after", multiple=True, metavar="PASS,...", help="Dump the IR after these passes."),
    switch("--mlir-print-ir-before-all", "Dump the IR before each pass."),
    switch("--mlir-print-ir-after-all", "Dump the IR after each pass."),
    switch("--mlir-print-ir-after-change", "Dump after a pass only if it changed the IR."),
    switch("--mlir-print-ir-after-failure", "Dump after a pass only if it failed."),
    switch("--mlir-print-ir-module-scope", "Dump the whole module, not just the op that the pass runs on."),
    click.option("--mlir-print-ir-tree-dir", metavar="FOLDER", help="Write each dump to a file under this folder."),
    click.option(
        "--mlir-print-op-on-diagnostic/--no-mlir-print-op-on-diagnostic",
        default=True,
        help="Show the op with its error.",
    ),
    switch("--mlir-timing", "Report the time of each pass."),
    click.option("--mlir-timing-display", type=click.Choice(["tree", "list"]), default="tree", help="Its layout."),
    switch("--mlir-pass-statistics", "Report what each pass did."),
    click.option("--mlir-pass-statistics-display", type=click.Choice(["pipeline", "list"]), help="Its layout."),
    switch("--dump-pass-pipeline", "Show the pipeline before running it."),
    switch("--mlir-disable-threading", "Accepted for mlir-opt's sake; passes always run on one thread."),
    click.option("--color/--no-color", default=None, help="Colour diagnostics (default: on a terminal)."),
    switch("--show-dialects", "List the dialects and exit."),
    switch("--list-passes", "List the passes with their options and exit."),
)


def with_options(function: FunctionT) -> FunctionT:
    for option in reversed((*_READING, *_CHECKING, *_PRINTING, *_WATCHING)):
        function = option(function)
    return function
