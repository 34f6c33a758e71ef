"""`--allow-fast-math`: lets float sums and products be regrouped, and a multiply be fused with an add."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass


@declare_pass("allow-fast-math", title="AllowFastMath")
def allow_fast_math(root: Op) -> None:
    """Let float sums and products be regrouped and fused.

    NaNs, infinities and signed zeros keep their meaning.
    """
    for op in root.walk():
        if isinstance(op, arith.AddF | arith.SubF | arith.MulF | vector.Reduction):
            op.fastmath |= {"reassoc", "contract"}
