"""`pyopt-run`: compiles a program for this machine and runs it."""

from __future__ import annotations

import ctypes
import os
import signal
import sys

import click

from pyopt import __version__
from pyopt.cli.command import LLVMCommand
from pyopt.cli.native_options import code_generation_options, program_in

_LINE_BUFFERED = 1
_SIGNAL_ON_PARENT_DEATH = 1


@click.command("pyopt-run", cls=LLVMCommand, context_settings={"help_option_names": ["--help", "-h"]})
@click.argument("file", default="-")
@click.option("-e", "entry", default="main", metavar="FUNCTION", help="The function to call (default: main).")
@click.option(
    "--entry-point-result",
    type=click.Choice(["void", "i32", "i64", "f32", "f64"]),
    help="The type of its result, which is printed (default: inferred).",
)
@click.option("--shared-libs", multiple=True, metavar="FILE,...", help="Libraries that define what it calls.")
@click.option("--target", type=click.Choice(["cpu", "vulkan"]), default="cpu", help="Where kernels run.")
@click.option("--checked", is_flag=True, help="Stop, and say where, at a bad access, size, division or allocation.")
@code_generation_options
@click.version_option(__version__, message="%(prog)s %(version)s")
def command(
    file: str,
    entry: str,
    entry_point_result: str | None,
    shared_libs: tuple[str, ...],
    target: str,
    checked: bool,
    opt_level: int | None,
    threads: int | None,
    fast_math: bool,
) -> int:
    """Lower the MLIR in FILE or standard input, compile it for this machine, and run it.

    MLIR's runner functions (printMemrefF32, printI64, ...) are built in. Flags take one dash or two.
    """
    # The child does all the work: neither LLVM nor a Vulkan driver survives a fork.
    if (status := _wait_for_child()) is not None:
        return status
    from pyopt.backend.entry import run_entry
    from pyopt.backend.hosting.symbols import load_libraries
    from pyopt.backend.lowering import Settings, processor_count

    with program_in(file) as module:
        libraries = load_libraries([path for paths in shared_libs for path in paths.split(",") if path])
        level = 3 if opt_level is None else opt_level
        settings = Settings(level, threads or processor_count(), fast_math, guarded=checked, checked=checked)
        with run_entry(module, entry, entry_point_result, settings, target, libraries) as result:
            click.echo(result, nl=False)
    return 0


def _wait_for_child() -> int | None:
    """Fork, so that a crash leaves someone to report it. The parent gets the exit status, and the child None."""
    child = os.fork()
    if not child:
        _prepare_child()
        return None
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status >= 0:
        return status
    if -status not in (signal.SIGPIPE, signal.SIGINT):
        click.echo(f"pyopt-run: error: the program crashed: {signal.strsignal(-status)}", err=True)
    return 128 - status


def _prepare_child() -> None:
    for number in (signal.SIGPIPE, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc.prctl(_SIGNAL_ON_PARENT_DEATH, signal.SIGKILL)
        # What was printed before a crash is the best clue to it, so it must not wait in a buffer.
        libc.setvbuf(ctypes.c_void_p.in_dll(libc, "stdout"), None, _LINE_BUFFERED, 0)


def main() -> None:
    command.run()
