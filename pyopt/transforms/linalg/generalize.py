"""`--linalg-generalize-named-ops`: spells out the maps and body of each named op."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

_patterns = PatternSet()


@_patterns(linalg.StructuredOp)
def generalize(op: linalg.StructuredOp, rewriter: Rewriter) -> bool:
    """named(ins, outs)  ->  generic(ins, outs) with its maps, iterators and body"""
    if isinstance(op, linalg.Generic):
        return False
    rewriter.replace_with(op, linalg.Generic.spelling_out(op))
    return True


@declare_pass("linalg-generalize-named-ops", title="LinalgGeneralizeNamedOpsPass")
def generalize_named_ops(root: Op) -> None:
    """Rewrite named linalg ops as linalg.generic."""
    apply_greedily(root, _patterns)
