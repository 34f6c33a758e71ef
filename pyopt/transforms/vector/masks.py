"""`--lower-vector-mask`: moves the mask of a `vector.mask` into the op that can take one as an operand."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.ir.core import Op
from pyopt.ir.types import I1
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

mask_lowerings = PatternSet()


@declare_pass("lower-vector-mask", title="LowerVectorMaskPass")
def lower_vector_mask(root: Op) -> None:
    """Give masked transfers and gathers their mask as an operand."""
    apply_greedily(root, mask_lowerings)


@mask_lowerings(vector.Mask)
def mask_as_operand(op: vector.Mask, b: Rewriter) -> bool:
    """mask m { read(...) }  ->  read(..., m)"""
    inner, values = op.masked, op.body.entry.terminator.operands
    if not isinstance(inner, vector.TransferRead | vector.TransferWrite | vector.Gather | None):
        return False
    if inner:
        inner.mask = b.emit(arith.AndI(inner.mask, op.mask)) if inner.mask else op.mask
        b.move(inner)
    if op.passthru and values[0].type.with_element(I1) is op.mask.type:
        values = (b.emit(arith.Select(op.mask, values[0], op.passthru)),)
    elif op.passthru:
        raise op.plain_error("cannot lower a passthru value for a transfer that permutes or broadcasts")
    b.replace(op, values)
    return True
