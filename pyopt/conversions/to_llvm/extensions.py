"""How the ops and types of a plug-in's dialect take part in the lowering to LLVM."""

from __future__ import annotations

from typing import Any

from pyopt.interfaces.attached import Interface, SubjectT, implementation_of
from pyopt.ir.core import Op
from pyopt.ir.types import Type
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.patterns import PatternSet


class LLVMLowering(Interface[SubjectT]):
    """An op that `--convert-to-llvm`, `--convert-std-to-llvm` and so `pyopt-run` can lower."""

    topic = "llvm"

    def lower(self, rewriter: ConversionRewriter[Any]) -> None:
        """Replace `subject` by ops of llvm, arith, math or func, on `rewriter.converted(operand)`."""
        raise NotImplementedError


class LLVMRepresentation(Interface[SubjectT]):
    """A type that those passes can lower."""

    topic = "llvm"

    def stands_for(self) -> Type:
        """The builtin or LLVM type as which a value of `subject` is held."""
        raise NotImplementedError


def patterns_of_self_lowering(root: Op) -> PatternSet | None:
    """A pattern for each class of op in `root` that has an `LLVMLowering`; None if none has."""
    samples = {type(op): op for op in root.walk()}
    classes = [op_class for op_class, op in samples.items() if implementation_of(LLVMLowering, op)]
    if not classes:
        return None
    patterns = PatternSet()
    patterns(*classes)(_lower)
    return patterns


def _lower(op: Op, rewriter: ConversionRewriter[Any]) -> bool:
    lowering = implementation_of(LLVMLowering, op)
    assert lowering
    lowering.lower(rewriter)
    return True
