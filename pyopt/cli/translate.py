"""`pyopt-translate`: turns MLIR into LLVM IR, C, assembly, an object, a library or an executable, and LLVM IR back."""

from __future__ import annotations

import os
from functools import partial
from typing import Any

import click

from pyopt import __version__, upgrade
from pyopt.bytecode import Bytecode
from pyopt.cli.chunks import Chunks
from pyopt.cli.files import read_binary, read_llvm_ir, read_source, refuse_terminal, write_output
from pyopt.cli.flags import flag, switch
from pyopt.cli.mlir_command import MLIRCommand
from pyopt.cli.native_options import CodeGeneration
from pyopt.cli.shared_options import SharedOptions
from pyopt.cli.spirv_options import SPIRVOptions
from pyopt.ir.core import Op
from pyopt.ir.locations import Source
from pyopt.passes.timers import timed
from pyopt.support.text import to_bytes
from pyopt.syntax.printer import print_file

_BINARY = ("obj", "shared", "exe")
_LACKING = (
    "spirv-save-validation-files-with-prefix test-spirv-roundtrip-debug "
    "export-smtlib smtlibexport-inline-single-use-values import-wasm irdl-to-cpp"
)


class Options(SPIRVOptions, CodeGeneration, SharedOptions):
    mlir_to_llvmir: bool = switch("Write the LLVM dialect as LLVM IR, as it is.")
    import_llvm: bool = switch("Read LLVM IR or bitcode, and write the LLVM dialect.")
    emit_expensive_warnings: bool = switch("In that, warn of all metadata that is left out.")
    drop_di_composite_type_elements: bool = switch("In that, leave out the members of types in debug information.")
    import_structs_as_literals: bool = switch("In that, give structs no names.")
    prefer_unregistered_intrinsics: bool = switch("In that, make every intrinsic an llvm.call_intrinsic.")
    convert_debug_rec_to_intrinsics: bool = switch("In that, also keep the debug records before intrinsics.")
    mlir_to_cpp: bool = switch("Write the emitc dialect as C or C++.")
    declare_variables_at_top: bool = switch("In C, declare a function's variables before its first statement.")
    file_id: str | None = flag("In C, write the emitc.file ops that have this id.", metavar="ID")
    emit: str | None = flag("Lower, optimize and write this.", type=click.Choice(["llvm", "asm", *_BINARY]))
    target: str | None = flag("The system to compile for (default: this one).", metavar="TRIPLE")
    cpu: str | None = flag("The processor to compile for (default: this one, or the target's base).", metavar="NAME")
    no_implicit_module: bool = switch("For LLVM IR and SPIR-V, do not wrap the input in a module.")
    error_diagnostics_only: bool = switch("Show no warnings or remarks.")


@click.command(
    "pyopt-translate",
    cls=MLIRCommand,
    params=Options.parameters(),
    overview="MLIR Translation Testing Tool, in Python",
    lacking=_LACKING,
)
@click.argument("file", default="-")
@click.version_option(__version__, message="%(prog)s %(version)s")
def command(**flags: Any) -> int:
    """Translate the MLIR, or LLVM IR, in FILE or standard input."""
    options = Options(**flags)
    actions = options.import_llvm + options.mlir_to_llvmir + options.mlir_to_cpp + bool(options.emit)
    if actions + options.spirv_actions != 1:
        raise click.ClickException(
            "choose one of --import-llvm, --mlir-to-llvmir, --mlir-to-cpp, --serialize-spirv, --deserialize-spirv "
            "and --emit"
        )
    if options.serialize_spirv or options.emit in _BINARY:
        refuse_terminal(options.output)
    if options.split_input_file and options.emit in _BINARY:
        raise click.ClickException(f"--emit={options.emit} writes one file, and cannot be used with --split-input-file")
    if options.error_diagnostics_only:
        options.mlir_diagnostic_verbosity_level = "errors"
    chunks = Chunks(options, _read(options))
    action = _import if options.import_llvm else _translate
    data = b"".join(chunks.outputs(partial(action, options), options.output_split_marker or ""))
    if chunks.succeeded or options.output == "-":
        write_output(options.output, data)
    if chunks.succeeded and options.emit in ("shared", "exe") and os.path.isfile(options.output):
        mode = os.stat(options.output).st_mode
        os.chmod(options.output, mode | (mode & 0o444) >> 2)
    return 0 if chunks.succeeded else 1


def _read(options: Options) -> Source:
    if options.import_llvm:
        return read_llvm_ir(options.file)
    return read_binary(options.file) if options.deserialize_spirv else read_source(options.file)


def _import(options: Options, chunk: Source) -> bytes:
    from pyopt.importers.llvm_ir import ImportOptions, import_module

    settings = ImportOptions(
        all_warnings=options.emit_expensive_warnings,
        drop_composite_elements=options.drop_di_composite_type_elements,
        literal_structs=options.import_structs_as_literals,
        all_records=options.convert_debug_rec_to_intrinsics,
        named_intrinsics=options.prefer_unregistered_intrinsics,
    )
    with timed("Translate LLVMIR to MLIR"):
        return to_bytes(print_file(import_module(chunk, settings), options.printing))


def _translate(options: Options, chunk: Source) -> bytes:
    from pyopt.backend.codegen.compiler import llvm_ir
    from pyopt.backend.codegen.targets import machine_for
    from pyopt.backend.emission import emit_code
    from pyopt.backend.lowering import Settings

    with timed(_title(options)):
        if isinstance(chunk, Bytecode) and options.deserialize_spirv:
            return options.spirv_text(chunk.data)
        strict = bool(options.verify_diagnostics)
        module = upgrade.read(
            chunk,
            allow_unregistered=options.allow_unregistered_dialect,
            implicit_module=not (options.no_implicit_module and (options.mlir_to_llvmir or options.spirv_actions)),
            strict=strict,
        ).root
        if options.mlir_to_cpp:
            return _cpp(options, module)
        if options.emit:
            settings = Settings(options.level, options.threads or 0, options.fast_math, debug_info=options.debug_info)
            return emit_code(module, options.emit, settings, machine_for(options.target, options.cpu))
        if options.spirv_actions:
            return options.spirv_output(module, bare=options.no_implicit_module)
        return to_bytes(llvm_ir(module))


def _cpp(options: Options, module: Op) -> bytes:
    from pyopt.backend.cpp.statements import cpp_source

    return to_bytes(
        cpp_source(module, variables_at_top=options.declare_variables_at_top, file_id=options.file_id or "")
    )


def _title(options: Options) -> str:
    if options.mlir_to_cpp:
        return "translate from mlir to cpp"
    if options.emit:
        return f"Emit {options.emit}"
    return "serialize SPIR-V dialect" if options.serialize_spirv else "Translate MLIR to LLVMIR"


def main() -> None:
    command.run()
