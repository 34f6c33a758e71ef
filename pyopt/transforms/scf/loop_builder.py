"""A builder for index arithmetic and the loops around it, for passes that write whole kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, memref, scf
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.ir.core import Block, Region, Value, types_of
from pyopt.rewrite.rewriter import Rewriter


class LoopBuilder(Rewriter):
    """Takes a Python int wherever it takes an index value, and folds as it goes."""

    def value(self, entry: Mixed) -> Value:
        return index_value(self, entry)

    def values(self, entries: Sequence[Mixed]) -> list[Value]:
        return [self.value(entry) for entry in entries]

    def apply(self, op_class: type[arith.IntBinary], lhs: Mixed, rhs: Mixed) -> Value:
        return self.fold(op_class(self.value(lhs), self.value(rhs)))

    def add(self, lhs: Mixed, rhs: Mixed) -> Value:
        return self.apply(arith.AddI, lhs, rhs)

    def sub(self, lhs: Mixed, rhs: Mixed) -> Value:
        return self.apply(arith.SubI, lhs, rhs)

    def mul(self, lhs: Mixed, rhs: Mixed) -> Value:
        return self.apply(arith.MulI, lhs, rhs)

    def min(self, lhs: Mixed, rhs: Mixed) -> Value:
        return self.apply(arith.MinSI, lhs, rhs)

    def compare(self, predicate: str, lhs: Mixed, rhs: Mixed) -> Value:
        return self.fold(arith.CmpI(predicate, self.value(lhs), self.value(rhs)))

    def size(self, buffer: Value, dim: int) -> Mixed:
        size = self.fold(memref.Dim(buffer, self.value(dim)))
        return size if (number := known_integer(size)) is None else number

    def trips(self, range: LoopRange) -> Value:
        return self.apply(arith.CeilDivUI, self.apply(arith.MaxSI, self.sub(range.upper, range.lower), 0), range.step)

    def enter_for(self, lower: Mixed, upper: Mixed, step: Mixed = 1) -> Value:
        """Go on inside a new `scf.for`, and give its variable."""
        loop = self.insert(scf.For.build(self.value(lower), self.value(upper), self.value(step)))
        self.at_start(loop.body.entry)
        return loop.body.arguments[0]

    def enter_parallel(self, ranges: Sequence[LoopRange]) -> Sequence[Value]:
        lower, upper, steps = (self.values(entries) for entries in zip(*ranges, strict=True))
        loop = self.insert(scf.Parallel.build(lower, upper, steps))
        self.at_start(loop.body.entry)
        return loop.body.arguments

    def loop(
        self, range: LoopRange, inits: Sequence[Value], body: Callable[[Value, Sequence[Value]], Sequence[Value]]
    ) -> Sequence[Value]:
        """An `scf.for` whose `body` takes the variable and the carried values, and gives the next ones."""
        lower, upper, step = self.values(range)
        loop = self.insert(scf.For.build(lower, upper, step, inits))
        with self.at_start(loop.body.entry):
            yielded = body(loop.body.arguments[0], loop.body.arguments[1:])
            if inits:
                self.insert(scf.Yield(yielded))
        return loop.outputs

    def guarded(
        self, condition: Value | None, compute: Callable[[], Sequence[Value]], otherwise: Sequence[Value] = ()
    ) -> Sequence[Value]:
        """The values of `compute` where the condition holds or there is none, and else `otherwise`."""
        if condition is None:
            return compute()
        guard = self.insert(scf.If(condition, types_of(otherwise), Region(), Region()))
        with self.at_end(guard.then_region.insert(Block())):
            self.insert(scf.Yield(compute()))
        if otherwise:
            guard.else_region.insert(Block()).insert(scf.Yield(otherwise)).loc = self.loc
        return guard.outputs
