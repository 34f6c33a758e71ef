"""`pyopt`: reads MLIR, runs passes and prints the result."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from pyopt import __version__, upgrade
from pyopt.cli.chunks import Chunks
from pyopt.cli.files import read_source, refuse_terminal, write_output, write_text
from pyopt.cli.flags import listed
from pyopt.cli.mlir_command import MLIRCommand
from pyopt.cli.opt_options import Options
from pyopt.cli.shared_options import SPLIT_MARKER
from pyopt.ir import registry
from pyopt.ir.locations import Source
from pyopt.passes import catalog
from pyopt.passes.manager import Instrumentation
from pyopt.passes.options import spell_option
from pyopt.passes.pipeline import ANY_OP, Pipeline, make_pass, parse_pipeline
from pyopt.passes.progress import Progress
from pyopt.support.text import from_bytes
from pyopt.tools.driver import Driver, Reproducers

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from pyopt.tools.checking import Checker


class OptCommand(MLIRCommand):
    """Every pass is a flag too."""

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        names = [name for name in catalog.pass_names() if incomplete and f"--{name}".startswith(incomplete)]
        passes = [CompletionItem(f"--{name}", help=make_pass(name).info.summary) for name in names]
        return [*passes, *super().shell_complete(ctx, incomplete)]

    def other_flag(self, ctx: click.Context, name: str, value: str | None, rest: Iterator[str]) -> list[str]:
        if name in catalog.pass_names():
            return [f"--pass={name}={value or ''}"]
        if catalog.is_lacking(name):
            raise click.ClickException(f"'--{name}' is a pass of MLIR's that pyopt lacks. Try '--list-passes'.")
        return super().other_flag(ctx, name, value, rest)

    def flag_names(self, ctx: click.Context) -> list[str]:
        return super().flag_names(ctx) + catalog.pass_names()

    def help_rows(self, ctx: click.Context) -> list[tuple[str, str]]:
        return super().help_rows(ctx) + [(f"--{name}", make_pass(name).info.summary) for name in catalog.pass_names()]

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        describe_passes(formatter, with_options=False)
        formatter.write_paragraph()
        formatter.write_text("Give a pass options as --pass='a=1 b'. --list-passes shows them all.")
        super().format_epilog(ctx, formatter)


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
    overview="MLIR modular optimizer driver, in Python",
)
@click.argument("file", default="-", type=click.Path(readable=False))
@click.version_option(__version__, message="%(prog)s %(version)s (MLIR 22 syntax)")
def command(**flags: Any) -> int:
    """Read MLIR (text or bytecode) from FILE or standard input, run passes in the order typed, and print the result."""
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
    if options.emit_bytecode_version is not None and not options.emit_bytecode:
        raise click.ClickException("bytecode version while not emitting bytecode")
    if options.emit_bytecode and options.golden:
        raise click.ClickException("--golden compares text, and cannot be used with --emit-bytecode")
    if options.emit_bytecode:
        refuse_terminal(options.output)
    if options.irdl_file:
        from pyopt.dialects.irdl.loading import load_dialects

        load_dialects(upgrade.read(read_source(options.irdl_file)).root)
    source = read_source(options.file)
    if options.remark_format != "emitRemark":
        write_text(options.remarks_output_file or f"mlir-remarks.{options.remark_format}", "")
    return _optimize(options, source)


def _optimize(options: Options, source: Source) -> int:
    chunks = Chunks(options, source)
    separator = SPLIT_MARKER if options.output_split_marker is None else options.output_split_marker
    with ExitStack() as stack:
        driver = _driver(options, stack.enter_context(Progress()))
        if options.log_actions_to or options.profile_actions_to:
            from pyopt.cli.tracing import observing_actions

            stack.enter_context(observing_actions(options))
        pieces = []
        for piece in chunks.outputs(partial(_process, options, driver), separator):
            # What a script prints comes beside its own chunk. A golden file stands for standard output.
            if options.output == "-" and not options.golden:
                write_output("-", piece)
            else:
                pieces.append(piece)
    if options.golden and chunks.succeeded:
        _compare_with_golden(options, options.golden, from_bytes(b"".join(pieces)), separator)
    if options.output != "-" and chunks.succeeded:
        write_output(options.output, b"".join(pieces))
    return 0 if chunks.succeeded else 1


def _process(options: Options, driver: Driver, chunk: Source) -> bytes:
    if not (options.mlir_debug_counter or options.mlir_print_debug_counter):
        return driver.process(chunk)
    from pyopt.cli.tracing import counting_actions

    with counting_actions(options):
        return driver.process(chunk)


def _driver(options: Options, progress: Progress) -> Driver:
    pipeline = _pipeline(options)
    checker = _checker(options)
    watchers = [*_ir_printing(options), progress]
    return Driver(
        pipeline,
        options.printing,
        [checker, *watchers] if checker and options.check_passes else watchers,
        allow_unregistered=options.allow_unregistered_dialect,
        implicit_module=not options.no_implicit_module,
        verify_input=not options.mlir_very_unsafe_disable_verifier_on_parsing,
        verify_each=options.verify_each,
        verify_roundtrip=options.verify_roundtrip,
        strict=options.strict_syntax or bool(options.verify_diagnostics),
        keep_names=options.keep_names,
        dump_pipeline=options.dump_pass_pipeline,
        statistics=options.mlir_pass_statistics_display if options.mlir_pass_statistics else None,
        run_reproducer=options.run_reproducer,
        reproducers=_reproducers(options),
        inspect_result=checker.finish if checker else None,
        bytecode_version=options.bytecode_version,
        elide_resources=options.elide_resource_data_from_bytecode,
    )


def _reproducers(options: Options) -> Reproducers | None:
    if not (options.mlir_pass_pipeline_crash_reproducer or options.mlir_generate_reproducer):
        return None
    return Reproducers(
        write_text,
        after_failure=options.mlir_pass_pipeline_crash_reproducer,
        after_success=options.mlir_generate_reproducer,
        is_local=options.mlir_pass_pipeline_local_reproducer,
        disable_threading=options.mlir_disable_threading,
    )


def _compare_with_golden(options: Options, path: str, output: str, separator: str) -> None:
    from pyopt.tools.golden import golden_difference

    if options.update_golden:
        write_text(path, output)
        return
    if not os.path.exists(path):
        raise click.ClickException(f"there is no golden file '{path}'; --update-golden writes it")
    difference = golden_difference(read_source(path), output, separator, options.printing)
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


def _pipeline(options: Options) -> Pipeline:
    if options.pass_pipeline is not None:
        if options.passes:
            raise click.ClickException("'-pass-pipeline' option can't be used with individual pass options")
        return parse_pipeline(options.pass_pipeline)
    passes = [make_pass(*flag.split("=", 1)) for flag in options.passes]
    return Pipeline.of(ANY_OP if options.no_implicit_module else "builtin.module", passes)


def _ir_printing(options: Options) -> list[Instrumentation]:
    if not any(value for name, value in vars(options).items() if "print_ir_" in name):
        return []
    from pyopt.passes.ir_printing import IRDiffs, IRPrinting

    def selection(lists: tuple[str, ...], everything: bool) -> Callable[[str], bool]:
        names = {make_pass(name).info.name for name in listed(lists)}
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
