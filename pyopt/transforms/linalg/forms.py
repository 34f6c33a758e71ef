"""The passes between the forms of a Linalg op: named, in a category such as `linalg.elementwise`, and generic."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.dialects.linalg.regular.pointwise import Pointwise
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.outcomes import Declined, as_pattern
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.specialize import separate_rearrangements, specialize


def generalize(op: linalg.StructuredOp, rewriter: Rewriter) -> linalg.Generic | Declined:
    """named(ins, outs)  ->  generic(ins, outs) with its maps, iterators and body"""
    if isinstance(op, linalg.Generic):
        return Declined("it is generic already")
    return rewriter.replace_with(op, linalg.Generic.spelling_out(op))


def categorize(op: Pointwise, rewriter: Rewriter) -> linalg.Elementwise | Declined:
    """add(x, y)  ->  elementwise<add>(x, y)"""
    if isinstance(op, linalg.Max | linalg.Min):
        return Declined("MLIR leaves max and min")
    new = linalg.Elementwise.build(op.inputs, op.outputs[0], {"kind": linalg.ElementwiseKindAttr(op.function)}, op.loc)
    new.indexing_maps = op.maps
    return rewriter.replace_with(op, new)


_to_generic, _to_category, _to_named = PatternSet(), PatternSet(), PatternSet()
_to_generic(linalg.StructuredOp)(as_pattern(generalize))
_to_category(Pointwise)(as_pattern(categorize))
_to_named(linalg.Generic)(as_pattern(specialize))


@declare_pass("linalg-generalize-named-ops", title="LinalgGeneralizeNamedOpsPass")
def generalize_named_ops(root: Op) -> None:
    """Rewrite named linalg ops as linalg.generic."""
    apply_greedily(root, _to_generic)


@declare_pass("linalg-specialize-generic-ops", title="LinalgSpecializeGenericOpsPass")
def specialize_generic_ops(root: Op) -> None:
    """Rewrite linalg.generic as the named op that it spells out."""
    separating = PatternSet()
    separating(linalg.Generic)(as_pattern(separate_rearrangements))
    apply_greedily(root, PatternSet(_to_named, separating))


@declare_pass("linalg-morph-ops", title="LinalgMorphOpsPass")
def morph_ops(
    root: Op,
    *,
    category_to_generic: bool = option(False, "Rewrite linalg.elementwise, and all named ops, as linalg.generic"),
    generic_to_named: bool = option(False, "Rewrite linalg.generic as a named op"),
    named_to_category: bool = option(False, "Rewrite ops such as linalg.add as linalg.elementwise"),
    named_to_generic: bool = option(False, "Rewrite named ops, and linalg.elementwise, as linalg.generic"),
) -> None:
    """Convert Linalg ops between their named, category and generic forms."""
    to_generic = category_to_generic or named_to_generic
    if to_generic and generic_to_named:
        raise root.plain_error("Invalid option: 'generic-to-named' would undo the conversion to generic ops for ever")
    chosen = (_to_category, named_to_category), (_to_generic, to_generic), (_to_named, generic_to_named)
    apply_greedily(root, PatternSet(*[patterns for patterns, is_wanted in chosen if is_wanted]))
