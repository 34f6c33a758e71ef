"""The affine ops that may divide by zero."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.dialects import affine
from pyopt.dialects.affine.indexing import MapApplication
from pyopt.interfaces.attached import implements
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import known_integer
from pyopt.interfaces.traps import Trapping
from pyopt.ir.affine.expr import AffineConstant, AffineDivision, AffineExpr, AffineMod, AffineSymbol
from pyopt.ir.affine.map import AffineMap, IntegerSet
from pyopt.ir.core import Value


def _may_divide_badly(map: AffineMap | IntegerSet, inputs: Iterable[Value]) -> bool:
    numbers = [constant_integer(value) for value in inputs][map.dim_count :]
    symbols: list[AffineExpr] = [
        AffineSymbol(position) if number is None else AffineConstant(number) for position, number in enumerate(numbers)
    ]
    divisors = [
        part.rhs for each in map.results for part in each.walk() if isinstance(part, AffineDivision | AffineMod)
    ]
    return any((divisor.substitute((), symbols).constant or 0) <= 0 for divisor in divisors)


@implements(MapApplication)
class _Map(Trapping[MapApplication]):
    def may_trap(self) -> bool:
        return _may_divide_badly(self.subject.map, self.subject.inputs)


@implements(affine.For)
class _Loop(Trapping[affine.For]):
    def may_trap(self) -> bool:
        return _may_divide_badly(*self.subject.lower_bound) or _may_divide_badly(*self.subject.upper_bound)


@implements(affine.If)
class _Condition(Trapping[affine.If]):
    def may_trap(self) -> bool:
        return _may_divide_badly(self.subject.condition, self.subject.inputs)


@implements(affine.DelinearizeIndex)
class _Digits(Trapping[affine.DelinearizeIndex]):
    def may_trap(self) -> bool:
        return any((known_integer(size) or 0) <= 0 for size in self.subject.inner_basis)
