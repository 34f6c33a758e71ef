"""The options of `pyopt`, other than its passes."""

from __future__ import annotations

import click

from pyopt.cli.flags import Flags, flag, optional_value, switch
from pyopt.syntax.printer import PrintOptions

SPLIT_MARKER = "// -----"


class Reading(Flags):
    output: str = flag("Write here, if all goes well.", "-o", default="-", metavar="FILE")
    passes: tuple[str, ...] = flag("", "--pass", multiple=True, hidden=True)
    pass_pipeline: str | None = flag(
        "Run e.g. 'builtin.module(func.func(cse))'.", "--pass-pipeline", "-p", metavar="PIPELINE"
    )
    allow_unregistered_dialect: bool = switch("Keep ops, types and attributes of unknown dialects.")
    strict_syntax: bool = switch("Refuse the spellings of older MLIR, as mlir-opt 22 does.")
    no_implicit_module: bool = switch("Do not wrap the input in a module.")
    split_input_file: str | None = optional_value(
        f"Treat each chunk between markers ('{SPLIT_MARKER}') as a file.", SPLIT_MARKER, metavar="[=MARKER]"
    )
    output_split_marker: str = flag("Write this between chunks.", default=SPLIT_MARKER, metavar="MARKER")
    load_pass_plugin: tuple[str, ...] = flag("Load passes from a file or module.", multiple=True, metavar="FILE.py")
    load_dialect_plugin: tuple[str, ...] = flag(
        "Load dialects from a file or module.", multiple=True, metavar="FILE.py"
    )


class Checking(Flags):
    verify_diagnostics: str | None = optional_value(
        "Check diagnostics against the expected-* comments.",
        "all",
        type=click.Choice(["all", "only-expected"]),
        metavar="[=only-expected]",
    )
    verify_each: bool = flag(
        "Verify the IR after each pass (the default).", "--verify-each/--no-verify-each", default=True
    )
    verify_roundtrip: bool = switch("Check that the input reads back the same once printed.")
    check_passes: bool = switch("Run the program after each pass, and stop at the first that changes its behaviour.")
    check_against: str | None = flag("Check that the result behaves as this program does.", metavar="FILE")
    check_timeout: float = flag(
        "The time for each call in those checks (default: 2).",
        type=click.FloatRange(0, 1e6, min_open=True),
        default=2.0,
        metavar="SECONDS",
    )
    golden: str | None = flag("Compare the output with this file, but for names and layout.", metavar="FILE")
    update_golden: bool = switch("Write the output to that file instead.")
    mlir_pass_pipeline_crash_reproducer: str | None = flag(
        "If a pass fails, write its input and the pipeline here.", metavar="FILE"
    )
    run_reproducer: bool = switch("Run the pipeline that the input, a reproducer, holds.")


class Printing(Flags):
    keep_names: bool = switch("Keep the input's names of values and blocks.")
    mlir_print_op_generic: bool = switch("Print ops in generic form.")
    mlir_print_debuginfo: bool = switch("Print locations.")
    mlir_print_local_scope: bool = switch("Print without aliases.")
    mlir_elide_elementsattrs_if_larger: int | None = flag("Omit larger constants.", type=click.IntRange(0), metavar="N")
    mlir_print_elementsattrs_with_hex_if_larger: int = flag(
        "Print larger constants in hex (default: 100; -1: never).", default=100, metavar="N"
    )

    @property
    def printing(self) -> PrintOptions:
        hex_above = self.mlir_print_elementsattrs_with_hex_if_larger
        return PrintOptions(
            generic=self.mlir_print_op_generic,
            locations=self.mlir_print_debuginfo,
            local_scope=self.mlir_print_local_scope,
            elide_above=self.mlir_elide_elementsattrs_if_larger,
            hex_above=hex_above if hex_above >= 0 else None,
        )


class Watching(Flags):
    print_ir_diff: bool = switch("Show what each pass changed.")
    mlir_print_ir_before: tuple[str, ...] = flag("Dump the IR before these passes.", multiple=True, metavar="PASS,...")
    mlir_print_ir_after: tuple[str, ...] = flag("Dump the IR after these passes.", multiple=True, metavar="PASS,...")
    mlir_print_ir_before_all: bool = switch("Dump the IR before each pass.")
    mlir_print_ir_after_all: bool = switch("Dump the IR after each pass.")
    mlir_print_ir_after_change: bool = switch("Dump after a pass only if it changed the IR.")
    mlir_print_ir_after_failure: bool = switch("Dump after a pass only if it failed.")
    mlir_print_ir_module_scope: bool = switch("Dump the whole module, not just the op that the pass runs on.")
    mlir_print_ir_tree_dir: str | None = flag("Write each dump to a file under this folder.", metavar="FOLDER")
    mlir_print_op_on_diagnostic: bool = flag(
        "Show the op with its error.", "--mlir-print-op-on-diagnostic/--no-mlir-print-op-on-diagnostic", default=True
    )
    mlir_timing: bool = switch("Report the time of each pass.")
    mlir_timing_display: str = flag("Its layout.", type=click.Choice(["tree", "list"]), default="tree")
    mlir_pass_statistics: bool = switch("Report what each pass did.")
    mlir_pass_statistics_display: str | None = flag("Its layout.", type=click.Choice(["pipeline", "list"]))
    dump_pass_pipeline: bool = switch("Show the pipeline before running it.")
    mlir_disable_threading: bool = switch("Accepted for mlir-opt's sake; passes always run on one thread.")
    color: bool | None = flag("Colour diagnostics (default: on a terminal).", "--color/--no-color", default=None)
    show_dialects: bool = switch("List the dialects and exit.")
    list_passes: bool = switch("List the passes with their options and exit.")


class Options(Reading, Checking, Printing, Watching):
    file: str
