"""Passes that set how a module of the llvm dialect is laid out and linked."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.target import DATA_LAYOUT, verify_module_attribute
from pyopt.dialects.llvm.functions import GlobalValue
from pyopt.ir.attributes import StringAttr, SymbolRefAttr
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.symbols import SymbolTables
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder

_COMDAT = "__llvm_comdat"


@declare_pass("set-llvm-module-datalayout", title="SetLLVMModuleDataLayoutPass", anchor="builtin.module")
def set_data_layout(root: Op, *, data_layout: str = option("", "The layout, in LLVM's notation")) -> None:
    """Give the module a data layout."""
    verify_module_attribute(root, DATA_LAYOUT, StringAttr(data_layout))
    root.set_attribute(DATA_LAYOUT, StringAttr(data_layout))


@declare_pass("llvm-add-comdats", title="LLVMAddComdats", anchor="builtin.module")
def add_comdats(root: Op) -> None:
    """Put each linkonce function in a comdat, as Windows needs."""
    body, b = root.regions[0].entry, Builder(root.loc)
    functions = [op for op in body if isinstance(op, llvm.Func) and op.linkage.startswith("linkonce") and not op.comdat]
    if not functions:
        return
    symbols = SymbolTables()
    b.at_start(body)
    comdat = symbols.symbols_in(root).get(_COMDAT) or b.insert(llvm.Comdat(_COMDAT, Region(Block())))
    if not isinstance(comdat, llvm.Comdat):
        raise comdat.error(f"has the name '{_COMDAT}', which the comdats need")
    for function in functions:
        if function.sym_name not in symbols.symbols_in(comdat):
            b.at_start(comdat.body.entry)
            b.insert(llvm.ComdatSelector(function.sym_name, "any"))
        function.comdat = SymbolRefAttr(_COMDAT, (function.sym_name,))


@declare_pass("llvm-use-default-visibility", title="LLVMUseDefaultVisibilityPass", anchor="builtin.module")
def use_default_visibility(
    root: Op, *, visibility: str = option("default", "The one to give", choices=("default", "hidden", "protected"))
) -> None:
    """Give a visibility to the functions and globals that state none."""
    for op in root.find_all(GlobalValue):
        if not op.llvm_visibility and visibility != "default":
            op.llvm_visibility = visibility
