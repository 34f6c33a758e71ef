"""The one named op that computes from its position."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.linalg.regular.rows import RowOp
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.linalg.structured import Index
from pyopt.ir.core import Value
from pyopt.ir.types import F64, I32, I64


class FillRng2D(RowOp, name="linalg.fill_rng_2d"):
    row = "mn: ., ., . -> mn"

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        """Two steps of a linear congruential generator, scaled to [low, high]."""
        low, high, seed, output = arguments

        def step(state: Value) -> Value:
            scaled = b.apply("mul", state, b.convert(b.number(1103515245, I64), I32))
            return b.apply("add", scaled, b.convert(b.number(12345, I64), I32))

        offset = b.convert(b.number(2147483647, I64), F64)
        column, row = (b.convert(b.emit(Index(loop)), I32) for loop in (1, 0))
        state = step(b.apply("add", column, step(b.apply("add", row, seed))))
        sample = b.apply("add", offset, b.convert(state, F64))
        scale = b.apply("mul", b.apply("sub", high, low), b.number(2.3283064e-10, F64))
        return b.convert(b.apply("add", b.apply("mul", sample, scale), low), output.type)
