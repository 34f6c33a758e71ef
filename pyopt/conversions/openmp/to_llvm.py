"""The omp ops stay, and take LLVM's types; what is in and around them is lowered."""

from __future__ import annotations

from pyopt.conversions.to_llvm.passes import patterns_of
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options
from pyopt.dialects import llvm, omp
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op
from pyopt.ir.types import Type
from pyopt.ir.values import types_of
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget

patterns = PatternSet()


def _types_in(op: Op) -> list[Type]:
    arguments = [argument for region in op.regions for block in region for argument in block.arguments]
    return list(types_of((*op.operands, *arguments)))


@patterns(omp.Parallel, omp.WorkshareLoop, omp.LoopNest, omp.Yield, omp.DeclareReduction)
def retype(op: Op, b: LLVMRewriter) -> bool:
    with b.modifying(op):
        op.set_operands(b.converted_all(op.operands))
    return all(b.convert_block_types(block) for region in op.regions for block in region)


@declare_pass("convert-openmp-to-llvm", title="ConvertOpenMPToLLVMPass", anchor="builtin.module")
def convert_openmp_to_llvm(root: Op) -> None:
    """Give omp ops LLVM's types, and lower arith, cf, func and memref with them."""
    target = ConversionTarget(
        legal=["llvm", UnrealizedCast], dynamic={"omp": lambda op: all(map(llvm.is_compatible, _types_in(op))) or None}
    )
    LLVMRewriter(Options()).convert(root, PatternSet(patterns, patterns_of(["arith", "cf", "memref", "func"])), target)
