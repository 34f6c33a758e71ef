"""Ops that build a tensor from parts become insertions, or constants."""

from __future__ import annotations

from functools import partial
from itertools import product

from pyopt.dialects import arith, tensor
from pyopt.dialects.affine.compose import S0, S1, folded_apply
from pyopt.dialects.tensor.creation import padded_shape
from pyopt.dialects.tensor.shapes import type_of
from pyopt.dialects.tensor.sizes import cast_to, replace_with_casts, sizes_of
from pyopt.dialects.vector.rewrites.queries import linearized
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.mixed import Mixed, static_part, with_constants
from pyopt.interfaces.slices import Slice
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.elements import DenseElementsAttr
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

concat_patterns = PatternSet()
#: A padded constant of more elements stays as it is.
MAX_PADDED_ELEMENTS = 1 << 20


@concat_patterns(tensor.Concat)
def concat_by_insertions(op: tensor.Concat, b: Rewriter) -> bool:
    """concat(x, y)  ->  insert(y, insert(x, empty))"""
    shapes, starts = list[list[Mixed]](), list[Mixed]()
    end: Mixed = 0
    for value in op.inputs:
        shapes.append(sizes_of(b, value))
        starts.append(end)
        end = folded_apply(b, S0 + S1, [end, shapes[-1][op.dim]]) if shapes[1:] else shapes[0][op.dim]
    sizes = [end if dim == op.dim else size for dim, size in enumerate(shapes[0])]
    whole = b.emit(tensor.Empty.build(sizes, op.result.type.scalar))
    for value, shape, start in zip(op.inputs, shapes, starts, strict=True):
        offsets = [start if dim == op.dim else 0 for dim in range(len(shape))]
        whole = b.emit(tensor.InsertSlice.build(value, whole, Slice(offsets, shape, [1] * len(shape))))
    b.replace(op, cast_to(b, whole, op.result.type))
    return True


def constant_patterns(*, copies_shared: bool) -> PatternSet:
    """With `copies_shared`, a constant is padded even if the original must stay too."""
    patterns = PatternSet()
    patterns(tensor.Generate)(_generated_splat)
    patterns(tensor.Pad)(partial(_padded_constant, copies_shared=copies_shared))
    return patterns


def _generated_splat(op: tensor.Generate, b: Rewriter) -> bool:
    element, type = constant_of(op.element), type_of(op.result)
    if not type.is_static or not isinstance(element, IntegerAttr | FloatAttr):
        return False
    b.replace_with(op, arith.Constant(DenseElementsAttr.of(type, [element])))
    return True


def _padded_constant(op: tensor.Pad, b: Rewriter, copies_shared: bool) -> bool:
    source, padding = constant_of(op.source), constant_of(op.element)
    lows, highs = static_part(with_constants(op.low)), static_part(with_constants(op.high))
    if not (isinstance(source, DenseElementsAttr) and isinstance(padding, IntegerAttr | FloatAttr)) or op.nofold:
        return False
    if min((*lows, *highs), default=0) < 0 or not (copies_shared or op.source.has_one_use):
        return False
    type = source.type.with_shape(padded_shape(source.type.shape, lows, highs))
    if type.element_count > MAX_PADDED_ELEMENTS:
        return False
    elements = [padding] * type.element_count
    places = product(*[range(low, low + size) for low, size in zip(lows, source.type.shape, strict=True)])
    for place, element in zip(places, source.elements(), strict=True):
        elements[linearized(place, type.shape)] = element
    replace_with_casts(b, op, arith.Constant(DenseElementsAttr.of(type, elements)))
    return True
