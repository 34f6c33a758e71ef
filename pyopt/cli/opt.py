"""`pyopt`: reads MLIR, runs passes and prints the result."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from pyopt import __version__, upgrade
from pyopt.cli import plugins
from pyopt.cli.command import LLVMCommand
from pyopt.cli.files import read_source, write_output
from pyopt.cli.opt_options import Options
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
    "pyopt",
    cls=OptCommand,
    params=Options.parameters(),
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120},
)
@click.argument("file", default="-", type=click.Path(readable=False))
@click.version_option(__version__, message="%(prog)s %(version)s (MLIR 22 syntax)")
def command(**flags: Any) -> int:
    """Read MLIR from FILE or standard input, run passes in the order typed, and print the result.

    Flags take one dash or two.
    """
    options = Options(**flags)
    if options.show_dialects:
        click.echo(f"Available Dialects: {','.join(registry.dialect_names())}")
        return 0
    if options.list_passes:
        formatter = click.HelpFormatter(max_width=120)
        describe_passes(formatter, with_options=True)
        click.echo(formatter.getvalue(), nl=False)
        return 0
    if options.update_golden and not options.golden:
        raise click.ClickException("--update-golden needs --golden=FILE")
    source = read_source(options.file)
    with Progress() as progress:
        return _optimize(options, source, progress)


def _optimize(options: Options, source: Source, progress: Progress) -> int:
    pipeline = _pipeline(options)
    timing = Timing()
    statistics = Statistics()
    driver = _driver(options, pipeline, timing, [*_ir_printing(options), statistics, timing, progress])
    reporter = Reporter(source, show_op=options.mlir_print_op_on_diagnostic, colour=options.color)
    chunks = source.split(options.split_input_file) if options.split_input_file else [source]
    outcomes = [_process(driver, chunk, reporter, options.verify_diagnostics) for chunk in chunks]
    succeeded = all(outcome.succeeded for outcome in outcomes)
    if options.mlir_pass_statistics:
        sys.stderr.write(statistics.report(pipeline, options.mlir_pass_statistics_display == "list"))
    if options.mlir_timing:
        sys.stderr.write(timing.report(pipeline, options.mlir_timing_display == "list"))
    progress.stop()
    output = f"{options.output_split_marker}\n".join(outcome.text for outcome in outcomes)
    if options.golden and succeeded:
        _compare_with_golden(options, options.golden, output)
    # A file is written only if all went well. Standard output gets what there is, unless a golden file stands for it.
    should_write = not options.golden if options.output == "-" else succeeded
    if should_write:
        write_output(options.output, to_bytes(output))
    return 0 if succeeded else 1


def _driver(options: Options, pipeline: Pipeline, timing: Timing, watchers: list[Instrumentation]) -> Driver:
    checker = _checker(options)
    if checker and options.check_passes:
        watchers = [checker, *watchers]
    if options.dump_pass_pipeline:
        click.echo(f"Pass Manager with {len(pipeline.steps)} passes:\n{pipeline}\n", err=True)
        watchers = [*watchers, PlanDump()]
    reproducer = options.mlir_pass_pipeline_crash_reproducer
    return Driver(
        pipeline,
        PassManager(verify_each=options.verify_each, instrumentations=watchers),
        options.printing,
        timing,
        allow_unregistered=options.allow_unregistered_dialect,
        implicit_module=not options.no_implicit_module,
        verify_roundtrip=options.verify_roundtrip,
        strict=options.strict_syntax or bool(options.verify_diagnostics),
        keep_names=options.keep_names,
        run_reproducer=options.run_reproducer,
        save_reproducer=partial(_save, reproducer) if reproducer else None,
        inspect_result=checker.finish if checker else None,
    )


def _save(path: str, text: str) -> str:
    write_output(path, to_bytes(text))
    return path


def _compare_with_golden(options: Options, path: str, output: str) -> None:
    from pyopt.tools.golden import golden_difference

    if options.update_golden:
        _save(path, output)
        return
    if not os.path.exists(path):
        raise click.ClickException(f"there is no golden file '{path}'; --update-golden writes it")
    difference = golden_difference(read_source(path), output, options.output_split_marker, options.printing)
    if difference:
        headline = f"the output differs from '{path}'; if that is right, pass --update-golden"
        raise click.ClickException(f"{headline}\n{difference.rstrip()}")


def _checker(options: Options) -> Checker | None:
    if not (options.check_passes or options.check_against):
        return None
    from pyopt.tools.checking import Checker

    reference = None
    if path := options.check_against:
        reference = upgrade.read(read_source(path), allow_unregistered=options.allow_unregistered_dialect).root
    return Checker(options.check_timeout, reference)


class _Outcome(NamedTuple):
    text: str
    succeeded: bool


def _process(driver: Driver, chunk: Source, reporter: Reporter, expecting: str | None) -> _Outcome:
    if not expecting:
        text = _output_or_errors(driver, chunk, reporter.report)
        return _Outcome(text, succeeded=bool(text))
    from pyopt.tools.expectations import Expectations

    try:
        expectations = Expectations(chunk, only_expected=expecting == "only-expected")
    except CompileError as error:
        reporter.report_all(error.diagnostics)
        return _Outcome("", succeeded=False)
    text = _output_or_errors(driver, chunk, expectations.check)
    mistakes = expectations.mistakes()
    reporter.report_all(mistakes)
    return _Outcome(text, succeeded=not mistakes)


def _output_or_errors(driver: Driver, chunk: Source, handler: Callable[[Diagnostic], None]) -> str:
    try:
        with reporting_to(handler):
            return driver.process(chunk)
    except CompileError as error:
        for diagnostic in error.diagnostics:
            handler(diagnostic)
        return ""


def _pipeline(options: Options) -> Pipeline:
    if options.pass_pipeline is not None:
        if options.passes:
            raise click.ClickException("'--pass-pipeline' option can't be used with individual pass options")
        return parse_pipeline(options.pass_pipeline)
    pipeline = Pipeline(ANY_OP if options.no_implicit_module else "builtin.module", [])
    for flag in options.passes:
        name, _, settings = flag.partition("=")
        pipeline.add(make_pass(name, settings))
    return pipeline


def _ir_printing(options: Options) -> list[Instrumentation]:
    if not any(value for name, value in vars(options).items() if "print_ir_" in name):
        return []
    from pyopt.passes.ir_printing import IRDiffs, IRPrinting

    def selection(lists: Sequence[str], everything: bool) -> Callable[[str], bool]:
        names = {make_pass(name).info.name for each in lists for name in each.split(",")}
        return lambda name: everything or name in names

    only_changes = options.mlir_print_ir_after_change
    after_all = options.mlir_print_ir_after_all or (only_changes and not options.mlir_print_ir_after)
    dumps = IRPrinting(
        options.printing,
        selection(options.mlir_print_ir_before, options.mlir_print_ir_before_all),
        selection(options.mlir_print_ir_after, after_all),
        only_changes=only_changes,
        only_failures=options.mlir_print_ir_after_failure,
        module_scope=options.mlir_print_ir_module_scope,
        tree_dir=options.mlir_print_ir_tree_dir,
    )
    return [IRDiffs(options.printing), dumps] if options.print_ir_diff else [dumps]


def main() -> None:
    command.run()
