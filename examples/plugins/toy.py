"""pyopt --load-dialect-plugin=toy.py --canonicalize --lower-toy input.mlir"""

from pyopt.dialects import arith
from pyopt.plugin import (
    Constants,
    Dialect,
    Folded,
    Op,
    Operand,
    PatternSet,
    Result,
    Rewriter,
    apply_greedily,
    constraints,
    folds,
    inferred,
    operand,
    register_pass,
    rules,
)

Dialect("toy")


class Flip(Op, name="toy.flip"):
    """Inverts every bit."""

    input: Operand = operand(constraints.SignlessInteger)
    output: Result = inferred(constraints.SignlessInteger)
    syntax = "$input attr-dict `:` type($input)"
    rules = (rules.SameOperandsAndResultType,)
    pure = True


@folds(Flip)
def flip_twice(op: Flip, constants: Constants) -> Folded:
    """flip(flip(x))  ->  x"""
    inner = op.input.defined_by(Flip)
    return inner.input if inner else None


lowerings = PatternSet()


@lowerings(Flip)
def lower_flip(op: Flip, rewriter: Rewriter) -> bool:
    """flip(x)  ->  x ^ -1"""
    ones = rewriter.emit(arith.Constant.of(-1, op.output.type))
    rewriter.replace_with(op, arith.XorI(op.input, ones))
    return True


@register_pass("lower-toy")
def lower_toy(root: Op) -> None:
    """Rewrite the toy dialect as arith."""
    apply_greedily(root, lowerings)
