"""Lowers the ub dialect."""

from __future__ import annotations

from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.dialects import llvm, ub
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()


@patterns(ub.Poison)
def poison(op: ub.Poison, b: LLVMRewriter) -> bool:
    if type := b.types.convert(op.result.type):
        b.replace(op, b.poison(type))
    return type is not None


@patterns(ub.Unreachable)
def unreachable(op: ub.Unreachable, b: LLVMRewriter) -> bool:
    b.replace_with(op, llvm.Unreachable())
    return True
