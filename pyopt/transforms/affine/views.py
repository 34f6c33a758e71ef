"""`--affine-fold-memref-alias-ops`: an affine access to a view goes to the memref behind it."""

from __future__ import annotations

from pyopt.dialects import affine
from pyopt.dialects.affine.compose import folded_results
from pyopt.dialects.affine.validity import Scope
from pyopt.dialects.arith.indices import index_value
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op
from pyopt.ir.types import INDEX
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.memref.fold_aliases import View, source_indices
from pyopt.transforms.memref.views import resolve_views

foldings = PatternSet()


@declare_pass("affine-fold-memref-alias-ops", title="AffineFoldMemRefAliasOps")
def fold_views(root: Op) -> None:
    """Let affine loads and stores of a view access the memref behind it."""
    resolve_views(root, foldings)


@foldings(affine.Load, affine.Store)
def access(op: affine.Load | affine.Store, r: Rewriter) -> bool:
    """load(view(m), i)  ->  load(m, f(i))"""
    if not isinstance(view := op.memref.op, View):
        return False
    if not all(Scope(op).is_dim(value) for value in view.operands if value.type is INDEX):
        return False
    indices = source_indices(
        r, view, [index_value(r, each) for each in folded_results(r, op.map, op.inputs)], in_bounds=True
    )
    with r.modifying(op):
        op.memref, op.map, op.inputs = view.source, AffineMap.identity(len(indices)), indices
    return True
