"""Passes that compute with whole constant tensors, or bring them into TOSA."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial, reduce

from pyopt.dialects import arith, tosa
from pyopt.dialects.tosa.base import as_dense
from pyopt.dialects.tosa.constants import transposed
from pyopt.dialects.tosa.folds import reciprocal
from pyopt.dialects.tosa.types import Tensor
from pyopt.interfaces.constants import constant_of
from pyopt.ir import registry
from pyopt.ir.attributes import FloatAttr
from pyopt.ir.core import Op
from pyopt.ir.elements import DenseElementsAttr, ElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import FloatType, IntegerType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.rewrite.rewriter import Rewriter

_whole_constants = PatternSet()


def _dense_input(op: tosa.Reciprocal | tosa.Reduction) -> DenseElementsAttr | None:
    constant = op.input.defined_by(tosa.Const)
    return constant.values if constant and isinstance(constant.values, DenseElementsAttr) else None


@_whole_constants(tosa.Reciprocal)
def invert_constant(op: tosa.Reciprocal, rewriter: Rewriter) -> bool:
    values, element = _dense_input(op), op.input.type.scalar
    if values is None or not isinstance(element, FloatType) or not (values.is_splat or op.input.has_one_use):
        return False
    if values.type is not op.output.type:
        return False
    inverses = [reciprocal(FloatAttr(bits, element)) for bits in values.stored_numbers]
    rewriter.replace_with(op, tosa.Const.of(DenseElementsAttr.of(values.type, inverses)))
    return True


@_whole_constants(tosa.Transpose)
def transpose_constant(op: tosa.Transpose, rewriter: Rewriter) -> bool:
    type = op.output.type
    if not (op.input.has_one_use and isinstance(type, TensorType) and type.is_static):
        return False
    values = as_dense(constant_of(op.input))
    if values is None or values.type.element is not type.element:
        return False
    rewriter.replace_with(op, tosa.Const(transposed(values, op.perms), type))
    return True


_COMBINERS: dict[type[Op], Callable[[int, int], int]] = {
    tosa.ReduceAll: operator.and_,
    tosa.ReduceAny: operator.or_,
    tosa.ReduceMax: max,
    tosa.ReduceMin: min,
    tosa.ReduceProduct: operator.mul,
    tosa.ReduceSum: operator.add,
}


def reduce_constant(op: tosa.Reduction, rewriter: Rewriter, *, even_if_shared: bool) -> bool:
    values, type = _dense_input(op), op.output.type
    if values is None or not (even_if_shared or op.input.has_one_use):
        return False
    if not (isinstance(type, TensorType) and type.is_static and isinstance(element := type.element, IntegerType)):
        return False
    shape, numbers, combine = values.type.shape, values.stored_numbers, _COMBINERS[op.__class__]
    length, step = shape[op.axis], math.prod(shape[op.axis + 1 :])
    if values.is_splat:
        powers = {operator.add: numbers[0] * length, operator.mul: pow(numbers[0], length, 1 << element.width)}
        totals = [powers.get(combine, numbers[0])]
    else:
        firsts = [block + offset for block in range(0, len(numbers), length * step) for offset in range(step)]
        totals = [reduce(combine, numbers[first : first + length * step : step]) for first in firsts]
    rewriter.replace_with(op, tosa.Const.of(DenseElementsAttr.of_numbers(type, totals)))
    return True


@declare_pass("tosa-layerwise-constant-fold", title="TosaLayerwiseConstantFoldPass", anchor="func.func")
def fold_constants(
    root: Op, *, aggressive_reduce_constant: bool = option(False, "Also reduce constants that have other uses")
) -> None:
    """Compute transposes, reciprocals and integer reductions of constants."""
    patterns = PatternSet(_whole_constants, canonical_patterns_of(*registry.ops_of("tosa")))
    patterns(tosa.Reduction)(partial(reduce_constant, even_if_shared=aggressive_reduce_constant))
    apply_greedily(root, patterns)


_from_arith = PatternSet()


@_from_arith(arith.Constant)
def constant_to_tosa(op: arith.Constant, rewriter: Rewriter) -> bool:
    if not (isinstance(op.value, ElementsAttr) and Tensor.accepts(op.result.type)):
        return False
    rewriter.replace_with(op, tosa.Const.of(op.value))
    return True


@declare_pass("tosa-arith-const-to-tosa-const", title="TosaArithConstantToTosaConstPass", anchor="func.func")
def convert_constants(root: Op) -> None:
    """Replace each arith.constant of a tensor that TOSA allows with a tosa.const."""
    apply_greedily(root, _from_arith)
