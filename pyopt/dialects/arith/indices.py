"""Index arithmetic on entries that are each a number or a value."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import reduce

from pyopt.dialects import arith
from pyopt.interfaces.mixed import Mixed, dynamic_part
from pyopt.interfaces.slices import fold_constants
from pyopt.ir.core import Value
from pyopt.rewrite.builder import Builder


def index_value(b: Builder, entry: Mixed) -> Value:
    """The value itself, or a new constant for a number."""
    return b.emit(arith.Constant.index(entry)) if isinstance(entry, int) else entry


def combine_all(b: Builder, combiner: type[arith.IntBinary], values: Iterable[Value]) -> Value:
    """(v0 op v1) op v2 ..., for at least one value."""
    return reduce(lambda total, value: b.emit(combiner(total, value)), values)


def product_of(b: Builder, sizes: Sequence[Mixed]) -> Mixed:
    sizes = fold_constants(sizes)
    number = math.prod(size for size in sizes if isinstance(size, int))
    if not (values := dynamic_part(sizes)):
        return number
    product = combine_all(b, arith.MulI, values)
    return product if number == 1 else b.emit(arith.MulI(product, index_value(b, number)))
