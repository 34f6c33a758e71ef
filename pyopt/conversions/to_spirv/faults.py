"""A kernel tells the host of what would trap there, and of a loop that the device has ended early."""

from __future__ import annotations

from pyopt.conversions.to_spirv.kernel import KernelBuilder
from pyopt.conversions.to_spirv.plan import FAULT, Fault
from pyopt.dialects import arith, scf, spirv
from pyopt.interfaces.mixed import known_integer
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32, INDEX
from pyopt.transforms.arith.terms import Formula

_SIGNED_DIVISIONS = (arith.DivSI, arith.RemSI, arith.CeilDivSI, arith.FloorDivSI)
_DIVISIONS = (*_SIGNED_DIVISIONS, arith.DivUI, arith.RemUI, arith.CeilDivUI)


class ReportingBuilder(KernelBuilder):
    #: A buffer of words, in which the one at `FAULT` is for the report.
    parameters: Value

    def word(self, position: int) -> Value:
        return self.emit(spirv.Load(self.element(self.parameters, position)))

    def check_divisions(self, root: Op) -> None:
        for division in root.walk():
            if isinstance(division, _DIVISIONS) and known_integer(division.rhs) in (None, 0, -1):
                with self.before(division):
                    self._check_division(division)

    def _check_division(self, op: arith.IntBinary) -> None:
        if isinstance(op.rhs.type, VectorType):
            return
        dividend, divisor = Formula(self).term(op.lhs), Formula(self).term(op.rhs)
        self.report(Fault.DIVISION_BY_ZERO, divisor.equals(0).value)
        if isinstance(op, _SIGNED_DIVISIONS):
            is_least = (dividend < 0) & dividend.equals(-dividend)
            self.report(Fault.DIVISION_OVERFLOW, (is_least & divisor.equals(-1)).value)

    def report(self, fault: int, condition: Value) -> None:
        word = self.element(self.parameters, FAULT)
        self.guarded(condition, lambda: self.insert(spirv.Store(word, self.value(int(fault)))).results)

    def watch_loops(self) -> None:
        """Count the iterations that each loop owes, and tell the host if any are left."""
        entry = self.function.body.entry
        loops = self.function.find_all(scf.For)
        self.at_start(entry)
        owed = self.emit(spirv.Variable(spirv.PointerType(I32, "Function")))
        self.insert(spirv.Store(owed, self.value(0)))
        for loop in loops:
            self.before(loop)
            self.insert(spirv.Store(owed, self.add(self.emit(spirv.Load(owed)), self._trip_count(loop))))
            self.at_start(loop.body.entry)
            self.insert(spirv.Store(owed, self.sub(self.emit(spirv.Load(owed)), 1)))
        for open_loop in self.function.find_all(scf.While):
            self.before(open_loop)
            self.insert(spirv.Store(owed, self.add(self.emit(spirv.Load(owed)), 1)))
            self.before(test := open_loop.before.entry.terminator)
            ended = self.emit(arith.Select(test.operands[0], self.value(0), self.value(1)))
            self.insert(spirv.Store(owed, self.sub(self.emit(spirv.Load(owed)), ended)))
        self.before(entry.terminator)
        self.report(Fault.CUT_SHORT, self.compare("ne", self.emit(spirv.Load(owed)), 0))

    def _trip_count(self, loop: scf.For) -> Value:
        trips = self.apply(arith.CeilDivUI, self.sub(loop.upper_bound, loop.lower_bound), loop.step)
        if trips.type not in (I32, INDEX):
            trips = self.emit(arith.IndexCastUI(trips, INDEX))
        if trips.type is INDEX:
            trips = self.emit(arith.IndexCast(trips, I32))
        runs = self.compare("ult" if loop.unsigned else "slt", loop.lower_bound, loop.upper_bound)
        return self.emit(arith.Select(runs, trips, self.value(0)))
