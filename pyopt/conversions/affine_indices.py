"""Expands `affine.delinearize_index` and `affine.linearize_index`, and leaves all other affine ops."""

from __future__ import annotations

from pyopt.conversions import lower_affine
from pyopt.dialects import affine
from pyopt.dialects.affine.compose import composed_apply, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.expr import AffineExpr
from pyopt.ir.affine.map import affine_dims, affine_symbols
from pyopt.ir.affine.simplify import ZERO
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

to_arith, to_applications = PatternSet(), PatternSet()
to_arith(affine.DelinearizeIndex)(lower_affine.delinearize)
to_arith(affine.LinearizeIndex)(lower_affine.linearize)
(_D0, _D1), (_S0, _S1) = affine_dims(2), affine_symbols(2)


@declare_pass("affine-expand-index-ops", title="AffineExpandIndexOps")
def expand_to_arith(root: Op) -> None:
    """Expand affine.delinearize_index and affine.linearize_index into arith ops."""
    apply_greedily(root, to_arith)


@declare_pass("affine-expand-index-ops-as-affine", title="AffineExpandIndexOpsAsAffine")
def expand_to_applications(root: Op) -> None:
    """Expand affine.delinearize_index and affine.linearize_index into affine.apply ops."""
    apply_greedily(root, to_applications)


@to_applications(affine.DelinearizeIndex)
def delinearize(op: affine.DelinearizeIndex, r: Rewriter) -> bool:
    strides: list[Mixed] = [1]
    for size in reversed(op.inner_basis):
        strides.append(folded_apply(r, _S0 * _S1, [size, strides[-1]]))
    digits: list[Value] = []
    rest = op.linear_index
    for stride in reversed(strides[1:]):
        divisor = index_value(r, stride)
        digits.append(composed_apply(r, _D0 // _D1, [rest, divisor]))
        rest = composed_apply(r, _D0 % _D1, [rest, divisor])
    r.replace(op, [*digits, rest])
    return True


@to_applications(affine.LinearizeIndex)
def linearize(op: affine.LinearizeIndex, r: Rewriter) -> bool:
    count = len(op.digits)
    sizes = affine_symbols(count)
    strides: list[Mixed] = []
    product: AffineExpr = ZERO + 1
    for position in reversed(range(count)):
        strides.insert(0, folded_apply(r, product, [1, *op.inner_basis]))
        product *= sizes[position]
    symbols = affine_symbols(2 * count + 1)
    total: AffineExpr = symbols[0]
    entries: list[Mixed] = [0]
    for position, (stride, digit) in enumerate(zip(strides, op.digits, strict=True)):
        total += symbols[2 * position + 1] * symbols[2 * position + 2]
        entries += [digit, stride]
    r.replace(op, index_value(r, folded_apply(r, total, entries)))
    return True
