"""Writes arithmetic as formulas: each operator of a `Term` emits an op, in Python's order of evaluation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pyopt.dialects import arith, math
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.types import F16, F32, F64, FloatType, IntegerType, Type
from pyopt.rewrite.builder import Builder

_FLOATS = {16: F16, 32: F32, 64: F64}


class Formula:
    """Where terms emit their ops, and the fast-math `flags` that those get."""

    def __init__(self, b: Builder, flags: Flags = NO_FLAGS) -> None:
        self.b = b
        self.flags = flags

    def term(self, value: Value) -> Term:
        return Term(self, value)

    def emit(self, op: Op) -> Term:
        return Term(self, self.b.emit(op))

    def constant(self, number: float, type: Type) -> Term:
        return self.emit(arith.Constant.of(number, type))

    @contextmanager
    def using(self, flags: Flags) -> Iterator[None]:
        earlier, self.flags = self.flags, flags
        yield
        self.flags = earlier


def _operator(
    on_integers: type[arith.IntBinary], on_floats: type[arith.FloatBinary] | None = None, *, reflected: bool = False
) -> Callable[[Term, Term | float], Term]:
    def apply(self: Term, other: Term | float) -> Term:
        lhs, rhs = (self.like(other), self) if reflected else (self, other)
        return lhs.apply(on_floats if on_floats and self.is_float else on_integers, rhs)

    return apply


def _comparison(on_integers: str, on_floats: str) -> Callable[[Term, Term | float], Term]:
    return lambda self, other: self.compare(on_floats if self.is_float else on_integers, other)


class Term:
    """An integer or float in the IR. A number beside it becomes a constant of its type.

    Integers compare as signed, but divide and shift as unsigned. No comparison operator holds of a NaN.
    """

    def __init__(self, formula: Formula, value: Value) -> None:
        self.formula = formula
        self.value = value

    @property
    def type(self) -> Type:
        return self.value.type

    @property
    def is_float(self) -> bool:
        return isinstance(self.type.scalar, FloatType)

    def like(self, other: Term | float) -> Term:
        return other if isinstance(other, Term) else self.formula.constant(other, self.type)

    def apply(self, op_class: Callable[..., Op], *others: Term | float) -> Term:
        operands = [self.value, *[self.like(other).value for other in others]]
        flags = [self.formula.flags] if self.is_float and self.formula.flags else []
        return self.formula.emit(op_class(*operands, *flags))

    def cast(self, op_class: Callable[[Value, Type], Op], element: Type) -> Term:
        return self.formula.emit(op_class(self.value, self.type.with_element(element)))

    def compare(self, predicate: str, other: Term | float) -> Term:
        rhs = self.like(other).value
        if self.is_float:
            return self.formula.emit(arith.CmpF(predicate, self.value, rhs, self.formula.flags))
        return self.formula.emit(arith.CmpI(predicate, self.value, rhs))

    def test(self, predicate: str, other: Term | float) -> Term:
        """A comparison without fast-math flags."""
        with self.formula.using(NO_FLAGS):
            return self.compare(predicate, other)

    def select(self, if_true: Term, if_false: Term) -> Term:
        return self.formula.emit(arith.Select(self.value, if_true.value, if_false.value))

    def unless(self, condition: Term, other: Term | float) -> Term:
        return condition.select(self.like(other), self)

    def reinterpreted(self) -> Term:
        """A float's bits, or the float with these bits."""
        width = arith.element_bits(self.type)
        return self.cast(arith.Bitcast, IntegerType(width) if self.is_float else _FLOATS[width])

    def polynomial(self, coefficients: Sequence[float]) -> Term:
        """The constant term comes first."""
        total = self.like(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = total * self + coefficient
        return total

    def __neg__(self) -> Term:
        return self.apply(arith.NegF) if self.is_float else 0 - self

    def __abs__(self) -> Term:
        return self.apply(math.AbsF)

    __add__ = __radd__ = _operator(arith.AddI, arith.AddF)
    __mul__ = __rmul__ = _operator(arith.MulI, arith.MulF)
    __sub__ = _operator(arith.SubI, arith.SubF)
    __rsub__ = _operator(arith.SubI, arith.SubF, reflected=True)
    __truediv__ = _operator(arith.DivUI, arith.DivF)
    __rtruediv__ = _operator(arith.DivUI, arith.DivF, reflected=True)
    __mod__ = _operator(arith.RemUI)
    __and__ = _operator(arith.AndI)
    __or__ = _operator(arith.OrI)
    __xor__ = _operator(arith.XorI)
    __lshift__ = _operator(arith.ShLI)
    __rshift__ = _operator(arith.ShRUI)
    __lt__ = _comparison("slt", "olt")
    __le__ = _comparison("sle", "ole")
    __gt__ = _comparison("sgt", "ogt")
    __ge__ = _comparison("sge", "oge")
    equals = _comparison("eq", "oeq")
