"""`pyopt`: reads MLIR, runs passes and prints the result."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from pyopt import __version__, upgrade
from pyopt.cli import opt_options, plugins
from pyopt.cli.command import LLVMCommand
from pyopt.cli.files import read_source, write_output
from pyopt.cli.progress import Progress
from pyopt.cli.reporting import Reporter
from pyopt.ir import registry
from pyopt.ir.diagnostics import CompileError, Diagnostic, reporting_to
from pyopt.ir.locations import Source
from pyopt.passes import catalog
from pyopt.passes.manager import Instrumentation, PassManager
from pyopt.passes.options import spell_option
from pyopt.passes.pipeline import ANY_OP, Pipeline, make_pass, parse_pipeline
from pyopt.passes.reports import PlanDump, Statistics, Timing
from pyopt.support.text import to_bytes
from pyopt.syntax.printer import PrintOptions
from pyopt.tools.driver import Driver

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from pyopt.tools.checking import Checker


class OptCommand(LLVMCommand):
    """Every pass is a flag too."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        plugins.load_plugins(args)
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        names = [name for name in catalog.pass_names() if incomplete and f"--{name}".startswith(incomplete)]
        passes = [CompletionItem(f"--{name}", help=make_pass(name).info.summary) for name in names]
        return [*passes, *super().shell_complete(ctx, incomplete)]

    def _report_internal_error(self, error: Exception) -> None:
        if failure := plugins.describe_plugin_failure(error):
            click.echo(f"{self.name}: error: a plug-in failed\n{failure}", err=True, nl=False)
        else:
            super()._report_internal_error(error)

    def other_flag(self, name: str, value: str, known: list[str]) -> list[str]:
        passes = catalog.pass_names()
        return [f"--pass={name}={value}"] if name in passes else super().other_flag(name, value, [*known, *passes])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        describe_passes(formatter, with_options=False)
        formatter.write_paragraph()
        formatter.write_text("Give a pass options as --pass='a=1 b'. --list-passes shows them all.")


def describe_passes(formatter: click.HelpFormatter, *, with_options: bool) -> None:
    for family, passes in catalog.families().items():
        rows = []
        for info in passes:
            rows.append((", ".join(catalog.flags_of(info)), info.summary))
            for option in info.options if with_options else ():
                default = f" (default: {spell_option(option.default)})" if option.default not in ("", ()) else ""
                rows.append((f"    {option.name}={option.expected}", option.help + default))
        with formatter.section(family):
            formatter.write_dl(rows, col_max=40)


@click.command(
    "pyopt", cls=OptCommand, context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120}
)
@click.argument("file", default="-", type=click.Path(readable=False))
@opt_options.with_options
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
    if flags["update_golden"] and not flags["golden"]:
        raise click.ClickException("--update-golden needs --golden=FILE")
    source = read_source(flags["file"])
    with Progress() as progress:
        return _optimize(flags, source, progress)


def _optimize(flags: dict[str, Any], source: Source, progress: Progress) -> int:
    pipeline, printing, timing, statistics = _pipeline(flags), _print_options(flags), Timing(), Statistics()
    watchers = [*_ir_printing(flags, printing), statistics, timing, progress]
    checker = _checker(flags)
    if checker and flags["check_passes"]:
        watchers.insert(0, checker)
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
        keep_names=flags["keep_names"],
        run_reproducer=flags["run_reproducer"],
        save_reproducer=partial(_save, path) if (path := flags["mlir_pass_pipeline_crash_reproducer"]) else None,
        inspect_result=checker.finish if checker else None,
    )
    reporter = Reporter(source, show_op=flags["mlir_print_op_on_diagnostic"], colour=flags["color"])
    chunks = source.split(marker) if (marker := flags["split_input_file"]) else [source]
    outcomes = [_process(driver, chunk, reporter, flags["verify_diagnostics"]) for chunk in chunks]
    succeeded = all(success for _, success in outcomes)
    if flags["mlir_pass_statistics"]:
        sys.stderr.write(statistics.report(pipeline, flags["mlir_pass_statistics_display"] == "list"))
    if flags["mlir_timing"]:
        sys.stderr.write(timing.report(pipeline, flags["mlir_timing_display"] == "list"))
    progress.stop()
    output = f"{flags['output_split_marker']}\n".join(text for text, _ in outcomes)
    if flags["golden"] and succeeded:
        _compare_with_golden(flags, output)
    if (not flags["golden"]) if flags["output"] == "-" else succeeded:
        write_output(flags["output"], to_bytes(output))
    return 0 if succeeded else 1


def _save(path: str, text: str) -> str:
    write_output(path, to_bytes(text))
    return path


def _compare_with_golden(flags: dict[str, Any], output: str) -> None:
    from pyopt.tools.golden import golden_difference

    path = flags["golden"]
    if flags["update_golden"]:
        _save(path, output)
    elif not os.path.exists(path):
        raise click.ClickException(f"there is no golden file '{path}'; --update-golden writes it")
    elif diff := golden_difference(read_source(path), output, flags["output_split_marker"], _print_options(flags)):
        raise click.ClickException(
            f"the output differs from '{path}'; if that is right, pass --update-golden\n{diff.rstrip()}"
        )


def _checker(flags: dict[str, Any]) -> Checker | None:
    if not (flags["check_passes"] or flags["check_against"]):
        return None
    from pyopt.tools.checking import Checker

    reference = None
    if path := flags["check_against"]:
        reference = upgrade.read(read_source(path), allow_unregistered=flags["allow_unregistered_dialect"]).root
    return Checker(flags["check_timeout"], reference)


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
    if not any(value for name, value in flags.items() if "print_ir_" in name):
        return []
    from pyopt.passes.ir_printing import IRDiffs, IRPrinting

    def selection(lists: Sequence[str], everything: bool) -> Callable[[str], bool]:
        names = {make_pass(name).info.name for each in lists for name in each.split(",")}
        return lambda name: everything or name in names

    only_changes = flags["mlir_print_ir_after_change"]
    after_all = flags["mlir_print_ir_after_all"] or (only_changes and not flags["mlir_print_ir_after"])
    return [
        *[IRDiffs(printing)] * flags["print_ir_diff"],
        IRPrinting(
            printing,
            selection(flags["mlir_print_ir_before"], flags["mlir_print_ir_before_all"]),
            selection(flags["mlir_print_ir_after"], after_all),
            only_changes=only_changes,
            only_failures=flags["mlir_print_ir_after_failure"],
            module_scope=flags["mlir_print_ir_module_scope"],
            tree_dir=flags["mlir_print_ir_tree_dir"],
        ),
    ]


def main() -> None:
    command.run()
