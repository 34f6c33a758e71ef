"""Ahead-of-time compilation."""

from __future__ import annotations

from pyopt.backend.linking import link
from pyopt.backend.llvm_ir import export_module
from pyopt.backend.lowering import Settings, lower
from pyopt.backend.native import Target, compile_module, parse_ir
from pyopt.dialects import llvm
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32
from pyopt.rewrite.builder import Builder
from pyopt.support.text import to_bytes


def llvm_ir(module: Op) -> str:
    """The LLVM dialect as LLVM itself prints it."""
    return str(parse_ir(export_module(module), module))


def spirv_binary(root: Op) -> bytes:
    from pyopt.backend.spirv_binary import serialize
    from pyopt.dialects import spirv

    modules = root.find_all(spirv.Module)
    if len(modules) != 1:
        error = error_at(root.loc, f"expected one 'spirv.module' to serialize, but found {len(modules)}")
        raise error.hint("--convert-linalg-to-spirv makes one for each kernel")
    return serialize(modules[0])


def emit_code(module: Op, form: str, settings: Settings, target: Target) -> bytes:
    """`form` is llvm, asm, obj, shared or exe."""
    machine = target.machine()
    lower(module, settings._replace(is_host=not (target.triple or target.cpu)))
    if form == "exe":
        _give_main_a_status(module)
    compiled = compile_module(module, machine, settings.opt_level)
    if form in ("llvm", "asm"):
        return to_bytes(str(compiled) if form == "llvm" else machine.emit_assembly(compiled))
    code: bytes = machine.emit_object(compiled)
    return code if form == "obj" else link(code, shared=form == "shared")


def _give_main_a_status(module: Op) -> None:
    """C takes the result of `main` for the exit status, so one that returns nothing must return zero."""
    main = SymbolTables().lookup(module, "main")
    if not isinstance(main, llvm.Func) or main.is_external:
        raise error_at(module.loc, "an executable needs a function called 'main'")
    if main.function_type.result is llvm.VOID:
        main.function_type = main.function_type.replace(result=I32)
        for exit in main.find_all(llvm.Return):
            exit.value = Builder.preceding(exit).emit(llvm.Constant(IntegerAttr(0, I32), I32))
