"""The options of `pyopt`, other than its passes."""

from __future__ import annotations

import click

from pyopt.bytecode import VERSION
from pyopt.cli.flags import Flags, choice, flag, switch
from pyopt.cli.shared_options import SharedOptions


class Transforming(Flags):
    passes: tuple[str, ...] = flag("", "--pass", multiple=True, hidden=True)
    pass_pipeline: str | None = flag(
        "Run e.g. 'builtin.module(func.func(cse))'.", "--pass-pipeline", "-p", metavar="PIPELINE"
    )
    irdl_file: str | None = flag("Register the dialects that this file defines.", metavar="FILE")
    no_implicit_module: bool = switch("Do not wrap the input in a module.")
    strict_syntax: bool = switch("Refuse the spellings of older MLIR, as mlir-opt 22 does.")
    keep_names: bool = switch("Keep the input's names of values and blocks.")
    show_dialects: bool = switch("List the dialects and exit.")
    list_passes: bool = switch("List the passes with their options and exit.")


class Writing(Flags):
    emit_bytecode: bool = switch("Write bytecode instead of text.")
    emit_bytecode_version: int | None = flag(f"Its version (default: {VERSION}).", type=int, metavar="N")
    elide_resource_data_from_bytecode: bool = switch("Leave the data of resources out of it.")

    @property
    def bytecode_version(self) -> int | None:
        if not self.emit_bytecode:
            return None
        return VERSION if self.emit_bytecode_version is None else self.emit_bytecode_version


class Checking(Flags):
    verify_each: bool = flag(
        "Verify the IR after each pass (the default).", "--verify-each/--no-verify-each", default=True
    )
    verify_roundtrip: bool = switch("Check that the input reads back the same once printed.")
    mlir_very_unsafe_disable_verifier_on_parsing: bool = switch("Do not verify the input.")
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


class Reproducing(Flags):
    mlir_pass_pipeline_crash_reproducer: str | None = flag(
        "If a pass fails, write the input and the pipeline here.", metavar="FILE"
    )
    mlir_pass_pipeline_local_reproducer: bool = switch("Write just the pass that failed there, with its own input.")
    mlir_generate_reproducer: str | None = flag("Write the result and the pipeline here.", metavar="FILE")
    run_reproducer: bool = switch("Run the pipeline that the input, a reproducer, holds.")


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
    mlir_pass_statistics: bool = switch("Report what each pass did.")
    mlir_pass_statistics_display: str = choice("Its layout.", "pipeline", "list")
    dump_pass_pipeline: bool = switch("Show the pipeline before running it.")


class Tracing(Flags):
    log_actions_to: str | None = flag("Log each pass, round of rewriting and pattern here.", metavar="FILE")
    log_mlir_actions_filter: tuple[str, ...] = flag(
        "Log only those on ops from these places.", multiple=True, metavar="FILE:LINE,..."
    )
    profile_actions_to: str | None = flag("Write their times here, as a Chrome trace.", metavar="FILE")
    mlir_debug_counter: tuple[str, ...] = flag(
        "Skip some of them, as in pass-execution-skip=1,pass-execution-count=2.", multiple=True, metavar="SETTING,..."
    )
    mlir_print_debug_counter: bool = switch("Show those counters.")
    mlir_enable_debugger_hook: bool = switch("No effect: it serves MLIR's scripts for native debuggers.")


class Remarks(Flags):
    """Like those of mlir-opt 22, pyopt's passes make no optimization remarks."""

    remark_format: str = choice(
        "No pass makes optimization remarks, so a file of them is empty.", "emitRemark", "yaml", "bitstream"
    )
    remarks_output_file: str | None = flag("That file (default: mlir-remarks.FORMAT).", metavar="FILE")
    remark_policy: str = choice("No effect.", "all", "final")
    remarks_filter: str | None = flag(
        "No effect.",
        *[f"--remarks-filter{kind}" for kind in ("", "-passed", "-missed", "-failed", "-analyse")],
        metavar="REGEX",
    )


class Options(Transforming, SharedOptions, Writing, Checking, Reproducing, Watching, Tracing, Remarks):
    pass
