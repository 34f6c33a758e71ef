"""pyopt --load-pass-plugin=shifts.py --multiply-by-shifting=largest=1024 input.mlir"""

from pyopt.dialects import arith
from pyopt.plugin import Op, Rewriter, constant_integer, register_pass


@register_pass("multiply-by-shifting", largest="Leave greater factors alone")
def multiply_by_shifting(root: Op, largest: int = 256) -> None:
    """Turn multiplications by a power of two into shifts."""
    for op in root.find_all(arith.MulI):
        factor = constant_integer(op.rhs)
        if factor and 0 < factor <= largest and factor.bit_count() == 1:
            rewriter = Rewriter.preceding(op)
            amount = rewriter.emit(arith.Constant.of(factor.bit_length() - 1, op.result.type))
            rewriter.replace_with(op, arith.ShLI(op.lhs, amount))
