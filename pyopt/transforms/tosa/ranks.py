"""`--tosa-make-broadcastable`: gives the operands of an elementwise op one rank."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tosa
from pyopt.dialects.tosa.constants import shape_constant
from pyopt.dialects.tosa.shapes import aligned, shape_of, tensor_type
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter


def reshaped(b: Builder, value: Value, shape: Sequence[int]) -> Value:
    return b.emit(tosa.Reshape(value, shape_constant(b, shape), tensor_type(shape, value.type.scalar)))


def of_one_rank(b: Builder, *values: Value) -> list[Value]:
    """Ranked tensors, with leading axes of size one added to those that have fewer than the others."""
    shapes = aligned([shape_of(value) or () for value in values])
    pairs = zip(values, shapes, strict=True)
    return [value if shape_of(value) == shape else reshaped(b, value, shape) for value, shape in pairs]


_patterns = PatternSet()


@_patterns(tosa.Binary, tosa.Mul, tosa.Select)
def align_ranks(op: tosa.Elementwise, rewriter: Rewriter) -> bool:
    shapes = [shape for shape in map(shape_of, op.inputs) if shape is not None]
    rank = max(map(len, shapes), default=0)
    short = [shape for shape in shapes if len(shape) < rank]
    if len(shapes) < len(op.inputs) or not short or any(shape.count(DYNAMIC) > 1 for shape in short):
        return False
    inputs = of_one_rank(rewriter, *op.inputs)
    with rewriter.modifying(op):
        op.set_operands([*inputs, *op.operands[len(inputs) :]])
    return True


@declare_pass("tosa-make-broadcastable", title="TosaMakeBroadcastablePass", anchor="func.func")
def make_broadcastable(root: Op) -> None:
    """Reshape the operands of elementwise ops to one rank."""
    apply_greedily(root, _patterns)
