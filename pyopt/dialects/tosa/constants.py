"""Makes constant tensors and shapes, and rearranges the elements of constants."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product

from pyopt.dialects.arith.constants import number_of
from pyopt.dialects.tosa.data import Const
from pyopt.dialects.tosa.shape_ops import ConstShape
from pyopt.dialects.tosa.shapes import closed, permuted
from pyopt.dialects.tosa.types import stored_type
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr, ElementsAttr, element_size
from pyopt.ir.shaped import TensorType, contiguous_strides
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder


def shape_constant(b: Builder, sizes: Sequence[int]) -> Value:
    return b.emit(ConstShape.of(closed(sizes)))


def filled(b: Builder, number: int, element: Type, shape: Sequence[int] = (1,)) -> Value:
    """A constant whose elements are all `number`."""
    values = number_of(number, TensorType(tuple(shape), stored_type(element)))
    assert isinstance(values, ElementsAttr)
    return b.emit(Const(values, TensorType(tuple(shape), element)))


def transposed(constant: DenseElementsAttr, permutation: Sequence[int]) -> DenseElementsAttr:
    type = constant.type.with_shape(permuted(constant.type.shape, permutation))
    if constant.is_splat:
        return DenseElementsAttr(type, constant.data)
    # The bytes of an element are one more axis. Copying along the longest at once keeps Python's share small.
    size = element_size(type.element)
    shape = (*type.shape, size)
    source_steps = permuted(contiguous_strides((*constant.type.shape, size)), (*permutation, type.rank))
    target_steps = contiguous_strides(shape)
    longest = shape.index(max(shape))
    count, source_step, target_step = shape[longest], source_steps[longest], target_steps[longest]
    source, target = constant.data, bytearray(len(constant.data))
    for index in product(*[range(1 if axis == longest else length) for axis, length in enumerate(shape)]):
        start, place = (sum(map(math.prod, zip(index, steps, strict=True))) for steps in (source_steps, target_steps))
        row = source[start : start + count * source_step : source_step]
        target[place : place + count * target_step : target_step] = row
    return DenseElementsAttr(type, bytes(target))
