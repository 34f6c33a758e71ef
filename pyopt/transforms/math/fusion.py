"""Joins two ops into one math op that does the work of both."""

from __future__ import annotations

from pyopt.dialects import arith, math
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

multiply_add = PatternSet()
sine_cosine = PatternSet()


@declare_pass("math-uplift-to-fma", title="MathUpliftToFMA")
def uplift_to_fma(root: Op) -> None:
    """Fuse a product and a sum that both allow contraction."""
    apply_greedily(root, multiply_add)


@declare_pass("math-sincos-fusion", title="MathSincosFusionPass")
def fuse_sincos(root: Op) -> None:
    """Compute the sine and cosine of one value together."""
    apply_greedily(root, sine_cosine)


@multiply_add(arith.AddF)
def fuse_product(op: arith.AddF, b: Rewriter) -> bool:
    """a * b + c  ->  fma(a, b, c)"""
    product, addend = op.lhs.defined_by(arith.MulF), op.rhs
    if product is None:
        product, addend = op.rhs.defined_by(arith.MulF), op.lhs
    if product is None or "contract" not in (flags := op.fastmath & product.fastmath):
        return False
    b.replace_with(op, math.Fma(product.lhs, product.rhs, addend, flags))
    return True


@sine_cosine(math.Sin)
def fuse_cosine(op: math.Sin, b: Rewriter) -> bool:
    """sin(x), cos(x)  ->  sincos(x)"""
    users = (user for user, _ in reversed(op.operand.uses) if isinstance(user, math.Cos) and user.block is op.block)
    cosine = next((user for user in users if user.fastmath == op.fastmath), None)
    if cosine is None:
        return False
    b.before(op if op.is_before(cosine) else cosine)
    both = b.insert(math.Sincos(op.operand, op.fastmath))
    b.replace(op, both.results[0])
    b.replace(cosine, both.results[1])
    return True
