"""Writes arithmetic as formulas: each operator of a `Term` emits an op, in Python's order of evaluation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pyopt.dialects import arith, math
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.types import FloatType, Type
from pyopt.rewrite.builder import Builder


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


class Term:
    """An integer or float in the IR. A number beside it becomes a constant of its type, and `>>` shifts in zeros."""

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
        flags = [self.formula.flags] if self.is_float else []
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

    def __add__(self, other: Term | float) -> Term:
        return self.apply(arith.AddF if self.is_float else arith.AddI, other)

    def __sub__(self, other: Term | float) -> Term:
        return self.apply(arith.SubF if self.is_float else arith.SubI, other)

    def __mul__(self, other: Term | float) -> Term:
        return self.apply(arith.MulF if self.is_float else arith.MulI, other)

    def __truediv__(self, other: Term | float) -> Term:
        return self.apply(arith.DivF, other)

    def __and__(self, other: Term | int) -> Term:
        return self.apply(arith.AndI, other)

    def __or__(self, other: Term | int) -> Term:
        return self.apply(arith.OrI, other)

    def __xor__(self, other: Term | int) -> Term:
        return self.apply(arith.XorI, other)

    def __lshift__(self, other: Term | int) -> Term:
        return self.apply(arith.ShLI, other)

    def __rshift__(self, other: Term | int) -> Term:
        return self.apply(arith.ShRUI, other)

    def __neg__(self) -> Term:
        return self.apply(arith.NegF)

    def __abs__(self) -> Term:
        return self.apply(math.AbsF)
