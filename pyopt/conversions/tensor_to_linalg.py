"""`--convert-tensor-to-linalg`: `tensor.pad` as a fill and an insertion."""

from __future__ import annotations

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import padding_outside, size_of, sizes_of
from pyopt.interfaces.mixed import known_integer, with_constants
from pyopt.interfaces.slices import Slice
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.conversion import apply_conversion
from pyopt.rewrite.outcomes import Declined, as_pattern
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget


def _padded_size(op: tensor.Pad, dim: int, b: Rewriter) -> Value:
    size = index_value(b, size_of(b, op.source, dim))
    for amount in with_constants([op.low[dim], op.high[dim]]):
        size = b.fold(arith.AddI(size, index_value(b, amount)))
    return size


def decompose_pad(op: tensor.Pad, rewriter: Rewriter) -> tensor.InsertSlice | Declined:
    """pad(x, v)  ->  insert(x, fill(v)[low])"""
    if any((known_integer(amount) or 0) < 0 for amount in op.low + op.high):
        return Declined("it has negative padding")
    type = tensor.type_of(op.result)
    sizes = [_padded_size(op, dim, rewriter) for dim, size in enumerate(type.shape) if size == DYNAMIC]
    empty = rewriter.emit(tensor.Empty(type, sizes))
    if op.uniform_value:
        filled = rewriter.emit(linalg.Fill.build([padding_outside(rewriter, op)], empty, loc=op.loc))
    else:
        generate = rewriter.insert(tensor.Generate(result=type, dynamic_sizes=sizes, body=Region()))
        rewriter.clone_region(op.body, generate.body)
        filled = generate.result
    interior = Slice.whole(sizes_of(rewriter, op.source))._replace(offsets=with_constants(op.low))
    return rewriter.replace_with(op, tensor.InsertSlice.build(op.source, filled, interior))


pad_patterns = PatternSet()
pad_patterns(tensor.Pad)(as_pattern(decompose_pad))


@declare_pass("convert-tensor-to-linalg", title="ConvertTensorToLinalgPass", anchor="builtin.module")
def convert_tensor_to_linalg(root: Op) -> None:
    """Rewrite tensor.pad as linalg.fill and tensor.insert_slice."""
    apply_conversion(root, pad_patterns, ConversionTarget(legal=("arith", "linalg", "tensor"), illegal=[tensor.Pad]))
