"""The ranges of the ops that only move elements."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.interfaces.int_ranges import range_of
from pyopt.ir.core import Op
from pyopt.ir.shaped import VectorType
from pyopt.support.int_ranges import IntRange


@range_of(vector.Broadcast, vector.Extract, vector.ShapeCast, vector.Transpose)
def of_source(op: Op, source: IntRange, *position: IntRange) -> IntRange:
    return source


@range_of(vector.Insert)
def of_insert(op: vector.Insert, value: IntRange, destination: IntRange, *position: IntRange) -> IntRange:
    return value | destination


@range_of(vector.Step)
def of_step(op: vector.Step) -> IntRange | None:
    type = op.result.type
    assert isinstance(type, VectorType)
    return None if type.is_scalable else IntRange.between(64, 0, type.element_count - 1, False)
