"""`pyopt`: reads MLIR, runs passes and prints the result."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from pyopt import __version__
from pyopt.cli.command import LLVMCommand
from pyopt.cli.files import read_source, write_output
from pyopt.cli.reporting import Reporter
from pyopt.ir import registry
from pyopt.ir.diagnostics import CompileError, Diagnostic, reporting_to
from pyopt.ir.locations import Source
from pyopt.ir.text import to_bytes
from pyopt.passes.catalog import FAMILIES, PASSES
from pyopt.passes.info import spell_option
from pyopt.passes.manager import Instrumentation, PassManager
from pyopt.passes.pipeline import ANY_OP, Pipeline, make_pass, parse_pipeline
from pyopt.passes.reports import PlanDump, Statistics, Timing
from pyopt.syntax.printer import PrintOptions
from pyopt.tools.driver import Driver

SPLIT_MARKER = "// -----"


class OptCommand(LLVMCommand):
    """Every pass is a flag too."""

    def other_flag(self, name: str, value: str, known: list[str]) -> list[str]:
        return [f"--pass={name}={value}"] if name in PASSES else super().other_flag(name, value, [*known, *PASSES])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        describe_passes(formatter, with_options=False)
        formatter.write_paragraph()
        formatter.write_text("Give a pass options as --pass='a=1 b'. --list-passes shows them all.")


def describe_passes(formatter: click.HelpFormatter, *, with_options: bool) -> None:
    for family, passes in FAMILIES.items():
        rows = []
        for info in passes:
            rows.append((", ".join(f"--{name}" for name in (info.name, *info.aliases)), info.summary))
            for option in info.options if with_options else ():
                default = f" (default: {spell_option(option.default)})" if option.default not in ("", ()) else ""
                rows.append((f"    {option.name}={option.expected}", option.help + default))
        if rows:
            with formatter.section(family):
                formatter.write_dl(rows, col_max=40)


def switch(name: str, help: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option(name, is_flag=True, help=help, **settings)


@click.command(
    "pyopt", cls=OptCommand, context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120}
)
@click.argument("file", default="-")
@click.option("-o", "output", default="-", metavar="FILE", help="Write here, if all goes well.")
@click.option("--pass", "passes", multiple=True, hidden=True)
@click.option("--pass-pipeline", "-p", metavar="PIPELINE", help="Run e.g. 'builtin.module(func.func(cse))'.")
@switch("--allow-unregistered-dialect", "Keep ops, types and attributes of unknown dialects.")
@switch("--strict-syntax", "Refuse the spellings of older MLIR, as mlir-opt 22 does.")
@switch("--no-implicit-module", "Do not wrap the input in a module.")
@click.option(
    "--split-input-file",
    is_flag=False,
    flag_value=SPLIT_MARKER,
    metavar="[=MARKER]",
    help=f"Treat each chunk between markers ('{SPLIT_MARKER}') as a file.",
)
@click.option("--output-split-marker", default=SPLIT_MARKER, metavar="MARKER", help="Write this between chunks.")
@click.option(
    "--verify-diagnostics",
    is_flag=False,
    flag_value="all",
    type=click.Choice(["all", "only-expected"]),
    metavar="[=only-expected]",
    help="Check diagnostics against the expected-* comments.",
)
@click.option("--verify-each/--no-verify-each", default=True, help="Verify the IR after each pass (the default).")
@switch("--verify-roundtrip", "Check that the input reads back the same once printed.")
@switch("--mlir-print-op-generic", "Print ops in generic form.")
@switch("--mlir-print-debuginfo", "Print locations.")
@switch("--mlir-print-local-scope", "Print without aliases.")
@click.option(
    "--mlir-elide-elementsattrs-if-larger", type=click.IntRange(0), metavar="N", help="Omit larger constants."
)
@click.option(
    "--mlir-print-elementsattrs-with-hex-if-larger",
    default=100,
    metavar="N",
    help="Print larger constants in hex (default: 100; -1: never).",
)
@click.option("--mlir-print-ir-before", multiple=True, metavar="PASS,...", help="Dump the IR before these passes.")
@click.option("--mlir-print-ir-after", multiple=True, metavar="PASS,...", help="Dump the IR after these passes.")
@switch("--mlir-print-ir-before-all", "Dump the IR before each pass.")
@switch("--mlir-print-ir-after-all", "Dump the IR after each pass.")
@switch("--mlir-print-ir-after-change", "Dump after a pass only if it changed the IR.")
@switch("--mlir-print-ir-after-failure", "Dump after a pass only if it failed.")
@switch("--mlir-print-ir-module-scope", "Dump the whole module, not just the op that the pass runs on.")
@click.option("--mlir-print-ir-tree-dir", metavar="FOLDER", help="Write each dump to a file under this folder.")
@click.option(
    "--mlir-print-op-on-diagnostic/--no-mlir-print-op-on-diagnostic", default=True, help="Show the op with its error."
)
@switch("--mlir-timing", "Report the time of each pass.")
@click.option("--mlir-timing-display", type=click.Choice(["tree", "list"]), default="tree", help="Its layout.")
@switch("--mlir-pass-statistics", "Report what each pass did.")
@click.option("--mlir-pass-statistics-display", type=click.Choice(["pipeline", "list"]), help="Its layout.")
@switch("--dump-pass-pipeline", "Show the pipeline before running it.")
@switch("--mlir-disable-threading", "Accepted for mlir-opt's sake; passes always run on one thread.")
@click.option("--color/--no-color", default=None, help="Colour diagnostics (default: on a terminal).")
@switch("--show-dialects", "List the dialects and exit.")
@switch("--list-passes", "List the passes with their options and exit.")
@click.version_option(__version__, message="%(prog)s %(version)s (MLIR 22 syntax)")
def command(**flags: Any) -> int:
    """Read MLIR from FILE or standard input, run passes in the order typed, and print the result.

    Flags take one dash or two.
    """
    if flags["show_dialects"]:
        click.echo(f"Available Dialects: {','.join(registry.dialect_names())}")
        return 0
    if flags["list_passes"]:
        formatter = click.HelpFormatter(max_width=120)
        describe_passes(formatter, with_options=True)
        click.echo(formatter.getvalue(), nl=False)
        return 0
    return _optimize(flags)


def _optimize(flags: dict[str, Any]) -> int:
    pipeline, printing, timing, statistics = _pipeline(flags), _print_options(flags), Timing(), Statistics()
    watchers = [*_ir_printing(flags, printing), statistics, timing]
    if flags["dump_pass_pipeline"]:
        click.echo(f"Pass Manager with {len(pipeline.steps)} passes:\n{pipeline}\n", err=True)
        watchers.append(PlanDump())
    driver = Driver(
        pipeline,
        PassManager(verify_each=flags["verify_each"], instrumentations=watchers),
        printing,
        timing,
        allow_unregistered=flags["allow_unregistered_dialect"],
        implicit_module=not flags["no_implicit_module"],
        verify_roundtrip=flags["verify_roundtrip"],
        strict=flags["strict_syntax"] or bool(flags["verify_diagnostics"]),
    )
    source = read_source(flags["file"])
    reporter = Reporter(source, show_op=flags["mlir_print_op_on_diagnostic"], colour=flags["color"])
    chunks = source.split(marker) if (marker := flags["split_input_file"]) else [source]
    outcomes = [_process(driver, chunk, reporter, flags["verify_diagnostics"]) for chunk in chunks]
    succeeded = all(success for _, success in outcomes)
    if flags["mlir_pass_statistics"]:
        sys.stderr.write(statistics.report(pipeline, flags["mlir_pass_statistics_display"] == "list"))
    if flags["mlir_timing"]:
        sys.stderr.write(timing.report(pipeline, flags["mlir_timing_display"] == "list"))
    if succeeded or flags["output"] == "-":
        write_output(flags["output"], to_bytes(f"{flags['output_split_marker']}\n".join(text for text, _ in outcomes)))
    return 0 if succeeded else 1


def _process(driver: Driver, chunk: Source, reporter: Reporter, expecting: str | None) -> tuple[str, bool]:
    """The output for a chunk, and whether all went as it should."""
    if not expecting:
        text = _output_or_errors(driver, chunk, reporter.report)
        return text, bool(text)
    from pyopt.tools.expectations import Expectations

    try:
        expectations = Expectations(chunk, only_expected=expecting == "only-expected")
    except CompileError as error:
        reporter.report_all(error.diagnostics)
        return "", False
    text = _output_or_errors(driver, chunk, expectations.check)
    reporter.report_all(mistakes := expectations.mistakes())
    return text, not mistakes


def _output_or_errors(driver: Driver, chunk: Source, handler: Callable[[Diagnostic], None]) -> str:
    try:
        with reporting_to(handler):
            return driver.process(chunk)
    except CompileError as error:
        for diagnostic in error.diagnostics:
            handler(diagnostic)
        return ""


def _pipeline(flags: dict[str, Any]) -> Pipeline:
    if flags["pass_pipeline"] is not None:
        if flags["passes"]:
            raise click.ClickException("'--pass-pipeline' option can't be used with individual pass options")
        return parse_pipeline(flags["pass_pipeline"])
    pipeline = Pipeline(ANY_OP if flags["no_implicit_module"] else "builtin.module", [])
    for flag in flags["passes"]:
        name, _, options = flag.partition("=")
        pipeline.add(make_pass(name, options))
    return pipeline


def _print_options(flags: dict[str, Any]) -> PrintOptions:
    hex_above = flags["mlir_print_elementsattrs_with_hex_if_larger"]
    return PrintOptions(
        generic=flags["mlir_print_op_generic"],
        locations=flags["mlir_print_debuginfo"],
        local_scope=flags["mlir_print_local_scope"],
        elide_above=flags["mlir_elide_elementsattrs_if_larger"],
        hex_above=hex_above if hex_above >= 0 else None,
    )


def _ir_printing(flags: dict[str, Any], printing: PrintOptions) -> list[Instrumentation]:
    if not any(value for name, value in flags.items() if name.startswith("mlir_print_ir_")):
        return []
    from pyopt.passes.ir_printing import IRPrinting

    def selection(lists: Sequence[str], everything: bool) -> Callable[[str], bool]:
        names = {make_pass(name).info.name for each in lists for name in each.split(",")}
        return lambda name: everything or name in names

    only_changes = flags["mlir_print_ir_after_change"]
    after_all = flags["mlir_print_ir_after_all"] or (only_changes and not flags["mlir_print_ir_after"])
    return [
        IRPrinting(
            printing,
            selection(flags["mlir_print_ir_before"], flags["mlir_print_ir_before_all"]),
            selection(flags["mlir_print_ir_after"], after_all),
            only_changes=only_changes,
            only_failures=flags["mlir_print_ir_after_failure"],
            module_scope=flags["mlir_print_ir_module_scope"],
            tree_dir=flags["mlir_print_ir_tree_dir"],
        )
    ]


def main() -> None:
    command.run()
