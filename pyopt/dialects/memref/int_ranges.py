"""The range of a size that is asked of a memref or, by the same rule, of a tensor."""

from __future__ import annotations

from pyopt.interfaces.int_ranges import range_of
from pyopt.interfaces.shape_queries import DimLike
from pyopt.ir.shaped import DYNAMIC, ShapedType
from pyopt.support import int_ranges
from pyopt.support.int_ranges import IntRange

_ANY_SIZE = IntRange.between(64, 0, int_ranges.limits(64, True)[1], True)


@range_of(DimLike)
def of_size(op: DimLike, source: IntRange, dim: IntRange) -> IntRange | None:
    type = op.source.type
    if not isinstance(type, ShapedType):
        return None
    sizes = [size for position, size in enumerate(type.shape) if dim.signed[0] <= position <= dim.signed[1]]
    ranges = [_ANY_SIZE if size == DYNAMIC else IntRange.exactly(64, size) for size in sizes]
    return int_ranges.union(ranges) if ranges else None
