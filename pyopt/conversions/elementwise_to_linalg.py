"""`--convert-elementwise-to-linalg`: an op that applies to each element becomes a loop nest around its scalar form."""

from __future__ import annotations

from pyopt.dialects import linalg, tensor
from pyopt.dialects.tensor.sizes import cast_to, sizes_of
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.folding import fold_fully
from pyopt.rewrite.rewriter import Rewriter


@declare_pass("convert-elementwise-to-linalg", title="ConvertElementwiseToLinalgPass")
def convert_to_linalg(root: Op) -> None:
    """Rewrite elementwise ops on tensors as linalg.generic."""
    for op in root.walk(post_order=True):
        if op.elementwise and op.results and all(isinstance(result.type, TensorType) for result in op.results):
            rewriter = Rewriter.preceding(op)
            if isinstance(folded := fold_fully(op), tuple):
                values, constants = folded
                for constant in constants:
                    rewriter.insert(constant)
                rewriter.replace(op, values)
            else:
                _convert(op, rewriter)


def _destination(type: Type, tensors: list[Value], rewriter: Rewriter) -> Value:
    """An operand of the right type, whose buffer the result may then reuse, or else a new tensor."""
    reusable = next((value for value in tensors if value.type is type), None)
    return reusable or rewriter.emit(tensor.Empty.build(sizes_of(rewriter, tensors[0]), type.scalar))


def _convert(op: Op, rewriter: Rewriter) -> None:
    tensors = [value for value in op.operands if isinstance(value.type, TensorType)]
    rank = tensor.type_of(tensors[0]).rank
    outputs = [_destination(result.type, tensors, rewriter) for result in op.results]
    whole, scalar = AffineMap.identity(rank), AffineMap(rank, 0, ())
    maps = [whole if isinstance(value.type, TensorType) else scalar for value in (*op.operands, *outputs)]
    generic = rewriter.insert(linalg.Generic.build(op.operands, outputs, maps, [linalg.PARALLEL] * rank))
    with rewriter.at_end(generic.payload):
        elements, types = generic.payload.arguments[: len(op.operands)], [result.type.scalar for result in op.results]
        inner = rewriter.insert(op.create(elements, types, op.properties, op.attributes))
        rewriter.insert(linalg.Yield(inner.results))
    rewriter.replace(
        op, [cast_to(rewriter, new, old.type) for new, old in zip(generic.results, op.results, strict=True)]
    )
