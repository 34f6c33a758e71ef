"""Products and transposes of matrices as LLVM's intrinsics, which take each matrix as one row."""

from __future__ import annotations

from math import prod

from pyopt.conversions.vector.limits import can_unroll
from pyopt.dialects import llvm, vector
from pyopt.dialects.vector.masking import accumulated
from pyopt.dialects.vector.rewrites.queries import replace, shape_of
from pyopt.ir.core import Value
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

products, transposes = PatternSet(), PatternSet()


def _flat(b: Rewriter, matrix: Value) -> Value:
    return b.emit(vector.ShapeCast(matrix, VectorType((prod(shape_of(matrix)),), matrix.type.scalar)))


def _in_order(b: Rewriter, matrix: Value, is_transposed: bool) -> Value:
    return b.emit(vector.Transpose.build(matrix, (1, 0))) if is_transposed else matrix


@products(vector.Contract)
def matrix_product(op: vector.Contract, b: Rewriter) -> bool:
    lhs, rhs, result = (map.dim_positions for map in op.indexing_maps)
    element = op.result.type.scalar
    if op.iterator_types != ("parallel", "parallel", "reduction") or [*map(set, (lhs, rhs, result))] != [
        {0, 2},
        {1, 2},
        {0, 1},
    ]:
        return False
    if (
        op.kind != "add"
        or op.lhs.type.scalar is not element
        or isinstance(op.parent, vector.Mask)
        or not can_unroll(op)
    ):
        return False
    factors = _in_order(b, op.lhs, lhs == (2, 0)), _in_order(b, op.rhs, rhs == (1, 2))
    (rows, inner), (_, columns) = map(shape_of, factors)
    flat = VectorType((rows * columns,), element)
    total = b.emit(llvm.MatrixMultiply(_flat(b, factors[0]), _flat(b, factors[1]), flat, rows, inner, columns))
    total = b.emit(vector.ShapeCast(total, flat.with_shape((rows, columns))))
    return replace(op, accumulated(b, "add", op.acc, _in_order(b, total, result == (1, 0)), None), b)


@transposes(vector.Transpose)
def matrix_transpose(op: vector.Transpose, b: Rewriter) -> bool:
    if op.permutation != (1, 0) or not can_unroll(op):
        return False
    flat, (rows, columns) = _flat(b, op.source), shape_of(op.result)
    transposed = b.emit(llvm.MatrixTranspose(flat, flat.type, rows=rows, columns=columns))
    return replace(op, vector.ShapeCast(transposed, op.result.type), b)
