"""What several rewrites ask of vectors, positions and masks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

from pyopt.dialects import arith, ub, vector
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_type
from pyopt.dialects.vector.elements import POISON_INDEX
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import Type
from pyopt.rewrite.rewriter import Rewriter
from pyopt.support.limits import MAX_FOLDED_ELEMENTS

#: A larger constant is not copied in order to change a part of it, unless nothing else uses it.
_MAX_COPIED_ELEMENTS = 256


def shape_of(value: Value) -> tuple[int, ...]:
    """Empty for a scalar."""
    return value.type.shape if isinstance(value.type, VectorType) else ()


def linearized(position: Sequence[int], shape: Sequence[int]) -> int:
    """The number of the first element at `position`, counting row by row."""
    return sum(index * math.prod(shape[dim + 1 :]) for dim, index in enumerate(position))


def delinearized(number: int, shape: Sequence[int]) -> tuple[int, ...]:
    return tuple([number // math.prod(shape[dim + 1 :]) % size for dim, size in enumerate(shape)])


def known_position(op: vector.Extract | vector.Insert) -> tuple[int, ...] | None:
    return None if any(index < 0 for index in op.static_position) else op.static_position


def set_position(op: vector.Extract | vector.Insert, position: Sequence[Mixed]) -> None:
    op.static_position, op.dynamic_position = tuple(static_part(position)), dynamic_part(position)


def absorb_constant_indices(op: vector.Extract | vector.Insert, whole: Value) -> bool:
    """Whether an index that is a constant within bounds has become a number."""

    def absorbed(index: Mixed, size: int) -> Mixed:
        number = None if isinstance(index, int) else constant_integer(index)
        return number if number is not None and POISON_INDEX <= number < size else index

    position = list(map(absorbed, op.position, shape_of(whole))) if op.dynamic_position else None
    if position is None or position == list(op.position):
        return False
    set_position(op, position)
    return True


def broadcast_source(value: Value) -> Value | None:
    """What `value` repeats, by a broadcast or by a cast that only puts dimensions of 1 in front."""
    if cast := value.defined_by(vector.ShapeCast):
        source = shape_of(cast.source)
        return cast.source if shape_of(value)[len(shape_of(value)) - len(source) :] == source else None
    return op.source if (op := value.defined_by(vector.Broadcast)) else None


def splat_source(value: Value) -> Value | None:
    """The scalar that `value` repeats."""
    source = broadcast_source(value)
    return None if source is None or isinstance(source.type, VectorType) else source


def can_broadcast(source: Type, target: Type) -> bool:
    own, wanted = dimensions(source), dimensions(target)
    if not isinstance(target, VectorType) or len(own) > len(wanted):
        return False
    return all(each in (other, UNIT_DIM) for each, other in zip(reversed(own), reversed(wanted), strict=False))


def dense(constant: Attribute | None) -> DenseElementsAttr | None:
    return constant if isinstance(constant, DenseElementsAttr) else None


def can_change_a_part(constant: Value) -> bool:
    """Whether a fold may write out all its elements, in order to change some."""
    type, limit = vector_type(constant), MAX_FOLDED_ELEMENTS if constant.has_one_use else _MAX_COPIED_ELEMENTS
    return not type.is_scalable and type.element_count <= limit


def uniform_as(constant: Attribute | None, type: Type) -> Attribute | None:
    """A splat or poison, at another shape."""
    if splat := isinstance(constant, DenseElementsAttr) and constant.splat:
        return DenseElementsAttr.of(type, [splat]) if isinstance(type, VectorType) else splat
    return constant if constant is ub.POISON else None


def mask_state(mask: Value) -> Literal["all", "none"] | None:
    """Which of its lanes are set, if that is plain."""
    if (constant := dense(constant_of(mask))) and constant.is_splat:
        return "all" if constant.stored_numbers[0] else "none"
    if made := mask.defined_by(vector.ConstantMask):
        is_full = all(count >= size for count, size in zip(made.sizes, shape_of(mask) or (1,), strict=True))
        return "all" if is_full else "none" if max(made.sizes) < 1 else None
    counts = map(constant_integer, mask.op.sizes) if isinstance(mask.op, vector.CreateMask) else ()
    return "none" if any(count is not None and count < 1 for count in counts) else None


def replace(op: Op, new: Op | Value, rewriter: Rewriter) -> bool:
    """The last step of a pattern."""
    rewriter.replace(op, new if isinstance(new, Value) else rewriter.insert(new).results)
    return True


def replace_by_broadcast(op: Op, source: Value | None, rewriter: Rewriter) -> bool:
    return source is not None and replace(op, vector.Broadcast(source, vector_type(op.results[0])), rewriter)


def no_lanes(type: Type) -> Op:
    return arith.Constant.of(0, type)
