"""`pyopt-run`: compiles a program for this machine and runs it."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from functools import partial
from typing import Any

import click

from pyopt import __version__, upgrade
from pyopt.cli.files import read_source, write_output
from pyopt.cli.flags import choice, flag, listed, switch
from pyopt.cli.mlir_command import MLIRCommand
from pyopt.cli.native_options import CodeGeneration
from pyopt.cli.reporting import Reporter
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, reporting_to

_LINE_BUFFERED = 1
_SIGNAL_ON_PARENT_DEATH = 1


class Options(CodeGeneration):
    file: str
    entry: str = flag("The function to call (default: main).", "-e", default="main", metavar="FUNCTION")
    entry_point_result: str | None = flag(
        "The type of its result, which is printed (default: inferred).",
        type=click.Choice(["void", "i32", "i64", "f32", "f64"]),
    )
    shared_libs: tuple[str, ...] = flag("Libraries that define what it calls.", multiple=True, metavar="FILE,...")
    target: str = choice("Where kernels run.", "cpu", "vulkan")
    checked: bool = switch("Stop, and say where, at a bad access, size, division or allocation.")
    profile: bool = switch("Afterwards, print to standard error how long each op of the source took.")
    march: str | None = flag("The architecture, which must be this machine's.", metavar="NAME")
    mattr: tuple[str, ...] = flag("Turn features of the processor on or off.", multiple=True, metavar="+A,-B,...")
    dump_object_file: bool = switch("Also write the compiled code as an object file.")
    object_filename: str | None = flag("That file (default: the input's name and .o).", metavar="FILE")
    no_implicit_module: bool = switch("No effect: ops that stand in no module get one.")
    host_supports_jit: bool = switch("Say whether LLVM can compile for this machine, and exit.")


@click.command(
    "pyopt-run",
    cls=MLIRCommand,
    params=Options.parameters(),
    overview="MLIR CPU execution driver, in Python",
    lacking="link-nested-modules",
)
@click.argument("file", default="-")
@click.version_option(__version__, message="%(prog)s %(version)s")
def command(**flags: Any) -> int:
    """Lower the MLIR in FILE or standard input, compile it for this machine, and run it.

    MLIR's runner functions (printMemrefF32, printI64, ...) are built in.
    """
    options = Options(**flags)
    # The child does all the work: neither LLVM nor a Vulkan driver survives a fork. A debugger would not follow it.
    if not options.debug_info and (status := _wait_for_child()) is not None:
        return status
    if options.host_supports_jit:
        from pyopt.backend.codegen.targets import can_compile_for_host

        click.echo(str(can_compile_for_host()).lower())
        return 0
    source = read_source(options.file)
    reporter = Reporter(source, show_op=False)
    try:
        with reporting_to(reporter.report):
            _run(upgrade.read(source).root, options)
    except CompileError as error:
        reporter.report_all(error.diagnostics)
        return 1
    return 0


def _run(module: Op, options: Options) -> None:
    from pyopt.backend.codegen.targets import adjusted_host
    from pyopt.backend.entry import run_entry
    from pyopt.backend.hosting.symbols import load_libraries
    from pyopt.backend.lowering import Settings, processor_count
    from pyopt.backend.profiling import Profile

    machine = adjusted_host(options.march, listed(options.mattr))
    libraries = load_libraries(listed(options.shared_libs))
    threads = options.threads or processor_count()
    settings = Settings(options.level, threads, options.fast_math, options.checked, options.checked, options.debug_info)
    object_path = options.object_filename or f"{options.file}.o"
    profile = Profile(module) if options.profile else None
    with run_entry(
        module,
        options.entry,
        options.entry_point_result,
        settings,
        options.target,
        libraries,
        machine=machine,
        on_compiled=partial(write_output, object_path) if options.dump_object_file else None,
        profile=profile,
    ) as result:
        click.echo(result, nl=False)
    for line in profile.report() if profile else ():
        click.echo(line, err=True)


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
