"""What a plug-in builds on. The names in `__all__` are kept stable; see `docs/api.md`."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from pyopt.analysis.aliases import Aliases
from pyopt.analysis.call_graph import CallGraph
from pyopt.analysis.dataflow.constants import ConstantPropagation
from pyopt.analysis.dataflow.solver import solve
from pyopt.analysis.dataflow.sparse import SparseForward
from pyopt.analysis.value_bounds import range_of
from pyopt.conversions.retyping import retyping, retyping_target
from pyopt.conversions.to_llvm.extensions import LLVMLowering, LLVMRepresentation
from pyopt.dialects.affine.analysis.dependences import dependences_in
from pyopt.dialects.func.ops import CallOp, FunctionOp, ReturnOp
from pyopt.interfaces.attached import implements
from pyopt.interfaces.constants import ConstantLike, constant_integer, constant_of
from pyopt.interfaces.inlining import InliningLimits
from pyopt.ir import types
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.declare import constraints, kinds, rules
from pyopt.ir.declare.fields import (
    Body,
    Operand,
    Operands,
    Property,
    Result,
    Results,
    inferred,
    operand,
    operands,
    prop,
    region,
    result,
    results,
)
from pyopt.ir.diagnostics import CompileError, report
from pyopt.ir.dialect import Dialect
from pyopt.ir.dominance import Dominance
from pyopt.ir.effects import Effect
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.registry import find_op
from pyopt.ir.shaped import DYNAMIC, MemRefType, TensorType, VectorType
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.passes.registration import folds, register_pass, register_pipeline
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.conversion import ConversionRewriter, apply_conversion
from pyopt.rewrite.folding import Constants, Folded
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet, canonical
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget, TypeConverter
from pyopt.syntax.format.declared import DeclaredAttribute, DeclaredType
from pyopt.syntax.format.notations import SHAPE
from pyopt.transforms.bufferize.on_buffers import OnBuffers

if TYPE_CHECKING:
    from pyopt.schedules import by_hand as schedule

__all__ = [
    "AffineDim", "AffineMap", "Aliases", "ArrayAttr", "Attribute", "Block", "Body", "Builder", "CallGraph", "CallOp",
    "CompileError", "ConstantLike", "ConstantPropagation", "Constants", "ConversionRewriter", "ConversionTarget",
    "DYNAMIC", "DeclaredAttribute", "DeclaredType", "DenseElementsAttr", "Dialect", "Dominance", "Effect", "FloatAttr",
    "Folded", "FunctionOp", "InliningLimits", "IntegerAttr", "LLVMLowering", "LLVMRepresentation", "MemRefType",
    "OnBuffers", "Op", "Operand", "Operands", "PatternSet", "Property", "Region", "Result", "Results", "ReturnOp",
    "Rewriter", "SHAPE", "SparseForward", "StringAttr", "Symbol", "SymbolTables", "SymbolUser", "TensorType",
    "TypeConverter", "Value", "VectorType", "apply_conversion", "apply_greedily", "canonical", "constant_integer",
    "constant_of", "constraints", "dependences_in", "find_op", "folds", "implements", "inferred", "kinds", "operand",
    "operands", "prop", "range_of", "region", "register_pass", "register_pipeline", "report", "result", "results",
    "retyping", "retyping_target", "rules", "schedule", "solve", "types",
]  # fmt: skip


def __getattr__(name: str) -> ModuleType:
    # It needs half of the dialects, which few plug-ins do.
    if name != "schedule":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return import_module("pyopt.schedules.by_hand")
