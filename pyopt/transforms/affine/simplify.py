"""`--affine-simplify-structures`: the maps and sets in attributes take their simplest form."""

from __future__ import annotations

from pyopt.analysis.presburger.expressions import as_set, rows_of
from pyopt.analysis.presburger.rows import UndecidedError
from pyopt.analysis.presburger.system import System
from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.dependences import may_be_satisfied
from pyopt.ir.affine.map import AffineMap, IntegerSet
from pyopt.ir.affine.simplify import ONE, simplify_map
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_to_ops
from pyopt.rewrite.patterns import canonical_patterns_of


@declare_pass("affine-simplify-structures", title="SimplifyAffineStructures", anchor="func.func")
def simplify_structures(root: Op) -> None:
    """Simplify affine maps and sets, and the loops and conditions that hold them."""
    ops = root.walk(post_order=True)
    for op in ops:
        for name, attribute in (*op.properties.items(), *op.attributes.items()):
            if isinstance(attribute, AffineMap):
                op.set_attribute(name, simplify_map(attribute))
            elif isinstance(attribute, IntegerSet):
                op.set_attribute(name, simplified_set(attribute))
    kinds = (affine.For, affine.If, affine.Apply)
    apply_to_ops([op for op in ops if isinstance(op, kinds)], canonical_patterns_of(*kinds), reach="new")


def simplified_set(set: IntegerSet) -> IntegerSet:
    """`1 == 0` if it is empty; else without the rows that another plainly implies."""
    system = System(range(set.dim_count), range(set.dim_count, set.input_count))
    try:
        rows = rows_of(set, system.variables)
        for row, is_equality in zip(rows, set.equalities, strict=True):
            (system.equalities if is_equality else system.inequalities).append(row)
        for row in rows:
            system.declare(row)
        if not may_be_satisfied(system):
            return set.replace(results=(ONE,), equalities=(True,))
        return as_set(system) or set
    except UndecidedError:
        return set
