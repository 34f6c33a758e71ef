"""Ahead-of-time compilation."""

from __future__ import annotations

from pyopt.backend.codegen.compiler import compile_module
from pyopt.backend.codegen.job import Form, Machine
from pyopt.backend.codegen.linking import link
from pyopt.backend.codegen.targets import data_layout_of
from pyopt.backend.hosting.symbols import give_storage_to_private_globals
from pyopt.backend.lowering import Settings, lower
from pyopt.conversions.threads import system_of
from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.target import DATA_LAYOUT
from pyopt.ir.attributes import IntegerAttr, StringAttr
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32
from pyopt.rewrite.builder import Builder

# Whatever else is asked for begins as an object.
_TEXT_FORMS: dict[str, Form] = {"llvm": "llvm", "asm": "asm"}


def emit_code(module: Op, form: str, settings: Settings, machine: Machine) -> bytes:
    """`form` is llvm, asm, obj, shared or exe."""
    module.set_attribute(DATA_LAYOUT, StringAttr(data_layout_of(machine)))
    if not settings.threads and system_of(machine.triple) == "unknown":
        # It may have no POSIX threads to link with.
        settings = settings._replace(threads=1)
    lower(module, settings, machine)
    if form == "exe":
        _give_main_a_status(module)
        give_storage_to_private_globals(module)
    code = compile_module(module, machine, settings.opt_level, _TEXT_FORMS.get(form, "obj"))
    return link(code, shared=form == "shared") if form in ("shared", "exe") else code


def _give_main_a_status(module: Op) -> None:
    """C takes the result of `main` for the exit status, so one that returns nothing must return zero."""
    main = SymbolTables().lookup(module, "main")
    if not isinstance(main, llvm.Func) or main.is_external:
        raise error_at(module.loc, "an executable needs a function called 'main'")
    if main.function_type.result is llvm.VOID:
        main.function_type = main.function_type.replace(result=I32)
        for exit in main.find_all(llvm.Return):
            exit.value = Builder.preceding(exit).emit(llvm.Constant(IntegerAttr(0, I32), I32))
