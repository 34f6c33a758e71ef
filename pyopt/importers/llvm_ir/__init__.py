"""Reads LLVM IR into the llvm dialect, with the ops and the order that mlir-translate gives it."""

from pyopt.importers.llvm_ir.context import ImportOptions
from pyopt.importers.llvm_ir.module import import_module

__all__ = ["ImportOptions", "import_module"]
