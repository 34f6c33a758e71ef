"""The sizes up to which a vector op is unrolled."""

from __future__ import annotations

import math

from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.locations import Location
from pyopt.ir.shaped import VectorType

#: Vectors are unrolled, so there are limits to their size,
MAX_LANES, MAX_ROWS, MAX_RANK = 1 << 16, 1 << 10, 32
#: to the number of ops on single rows and elements that one op may become,
MAX_PIECES = 1 << 14
#: and to the elements that its shuffles move in all.
MAX_SHUFFLED = 1 << 21


def _too_large(loc: Location, reason: str) -> CompileError:
    return error_at(loc, f"cannot lower this vector op: {reason}").hint("loop over the data in smaller tiles")


def _vector_types(op: Op) -> list[VectorType]:
    return [value.type for value in (*op.operands, *op.results) if isinstance(value.type, VectorType)]


def check_vectors(op: Op) -> None:
    """It is an error if a vector of `op` is too large."""
    for type in _vector_types(op):
        for count, limit, noun in (
            (type.rank, MAX_RANK, "dimensions"),
            (type.element_count, MAX_LANES, "elements"),
            (math.prod(type.shape[:-1]), MAX_ROWS, "rows"),
        ):
            if count > limit:
                raise _too_large(op.loc, f"'{type}' has {count} {noun}, and the limit is {limit}")


def can_unroll(op: Op) -> bool:
    """Whether each vector of `op` has a length known now. One that is too large is an error."""
    check_vectors(op)
    return not any(type.is_scalable for type in _vector_types(op))


def check_size(op: Op, parts: int, *, shuffled_length: int = 0) -> None:
    """Refuse to unroll `op` into so many parts, each of which is taken out and put back.

    A part that goes into a row by a shuffle takes a mask of `shuffled_length` numbers.
    """
    check_vectors(op)
    if 2 * parts > MAX_PIECES:
        raise _too_large(op.loc, f"it takes more than {MAX_PIECES} ops on single rows and elements")
    if parts * shuffled_length > MAX_SHUFFLED:
        raise _too_large(op.loc, f"its shuffles would move more than {MAX_SHUFFLED} elements")
