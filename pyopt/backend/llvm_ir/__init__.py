"""Writes the LLVM dialect as LLVM IR text, which is far quicker than building it through llvmlite's classes."""

from pyopt.backend.llvm_ir.context import Purpose
from pyopt.backend.llvm_ir.module import export_module

__all__ = ["Purpose", "export_module"]
