"""Whatever only rearranges a `tensor.empty` is one too."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects.tensor.results import reified_sizes
from pyopt.dialects.tensor.sizes import replace_with_casts
from pyopt.ir.core import Op
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

empty_patterns, single_use_patterns = PatternSet(), PatternSet()

_REARRANGING = tensor.ExtractSlice, tensor.ExpandShape, tensor.CollapseShape, tensor.Concat


@empty_patterns(*_REARRANGING)
def rearranged_empty(op: Op, rewriter: Rewriter) -> bool:
    """empty[s]  ->  empty,  and likewise reshapes and concat"""
    sources = op.inputs if isinstance(op, tensor.Concat) else op.operands[:1]
    if not all(source.defined_by(tensor.Empty) for source in sources):
        return False
    type, sizes = tensor.type_of(op.results[0]), reified_sizes(rewriter, op.results[0])
    assert sizes is not None
    replace_with_casts(rewriter, op, tensor.Empty.build(sizes, type.element, type.encoding))
    return True


@single_use_patterns(*_REARRANGING)
def rearranged_unshared_empty(op: Op, rewriter: Rewriter) -> bool:
    return (isinstance(op, tensor.Concat) or op.operands[0].has_one_use) and rearranged_empty(op, rewriter)
