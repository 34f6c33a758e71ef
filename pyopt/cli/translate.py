"""`pyopt-translate`: turns MLIR into LLVM IR, assembly, an object, a library or an executable."""

from __future__ import annotations

import os
import sys

import click

from pyopt import __version__
from pyopt.cli.command import LLVMCommand
from pyopt.cli.files import write_output
from pyopt.cli.native_options import code_generation_options, program_in
from pyopt.support.text import to_bytes

_BINARY = ("obj", "shared", "exe")


@click.command("pyopt-translate", cls=LLVMCommand, context_settings={"help_option_names": ["--help", "-h"]})
@click.argument("file", default="-")
@click.option("-o", "output", default="-", metavar="FILE", help="Write here, if all goes well.")
@click.option("--mlir-to-llvmir", is_flag=True, help="Write the LLVM dialect as LLVM IR, as it is.")
@click.option("--serialize-spirv", is_flag=True, help="Write the file's one spirv.module as a SPIR-V binary.")
@click.option("--no-implicit-module", is_flag=True, expose_value=False, help="Accepted for mlir-translate's sake.")
@click.option("--emit", type=click.Choice(["llvm", "asm", *_BINARY]), help="Lower, optimize and write this.")
@click.option("--target", metavar="TRIPLE", help="The system to compile for (default: this one).")
@click.option("--cpu", metavar="NAME", help="The processor to compile for (default: this one, or the target's base).")
@code_generation_options
@click.version_option(__version__, message="%(prog)s %(version)s")
def command(
    file: str,
    output: str,
    mlir_to_llvmir: bool,
    serialize_spirv: bool,
    emit: str | None,
    target: str | None,
    cpu: str | None,
    opt_level: int | None,
    threads: int | None,
    fast_math: bool,
) -> None:
    """Translate the MLIR in FILE or standard input. Flags take one dash or two."""
    if mlir_to_llvmir + serialize_spirv + bool(emit) != 1:
        raise click.ClickException("choose one of --mlir-to-llvmir, --serialize-spirv and --emit")
    if (serialize_spirv or emit in _BINARY) and output == "-" and sys.stdout.isatty():
        raise click.ClickException("refusing to write binary output to a terminal; use -o")
    from pyopt.backend.codegen.compiler import llvm_ir
    from pyopt.backend.codegen.targets import machine_for
    from pyopt.backend.emission import emit_code, spirv_binary
    from pyopt.backend.lowering import Settings

    settings = Settings(3 if opt_level is None else opt_level, threads or 0, fast_math)
    with program_in(file) as module:
        if emit:
            data = emit_code(module, emit, settings, machine_for(target, cpu))
        else:
            data = spirv_binary(module) if serialize_spirv else to_bytes(llvm_ir(module))
    write_output(output, data)
    if emit in ("shared", "exe") and os.path.isfile(output):
        mode = os.stat(output).st_mode
        os.chmod(output, mode | (mode & 0o444) >> 2)


def main() -> None:
    command.run()
