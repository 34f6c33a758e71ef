"""Which nests run long enough for their order to matter."""

from __future__ import annotations

from pyopt.dialects import affine
from pyopt.ir.core import Op

MIN_ITERATIONS = 20_000
#: What a loop is taken to run, if its bounds are not numbers.
_ASSUMED_TRIPS = 200
#: The analysis looks at each pair of accesses, so it leaves a nest with more ops than this alone.
MAX_OPS = 400


def iterations_in(loop: affine.For) -> int:
    """Of its innermost loops, by estimate."""
    count = loop.constant_trip_count
    inner = sum(iterations_in(op) for op in loop.body.entry if isinstance(op, affine.For))
    return (_ASSUMED_TRIPS if count is None else count) * (inner or 1)


def is_worth_scheduling(op: Op) -> bool:
    """Whether it is an outermost affine loop with more inside it, and with much to do."""
    if not isinstance(op, affine.For) or op.enclosing(affine.For) or len(op.walk()) > MAX_OPS:
        return False
    return len(op.find_all(affine.For)) > 1 and iterations_in(op) >= MIN_ITERATIONS
