"""Builds affine expressions, maps and integer sets."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.affine.expr import AffineConstant, AffineDim, AffineExpr, AffineSymbol
from pyopt.ir.affine.map import AffineFunction, AffineMap, IntegerSet
from pyopt.support.limits import MAX_NESTING
from pyopt.syntax.scanner import Scanner, integer_value
from pyopt.syntax.scopes import ValueRef

Constraint = tuple[AffineExpr, bool]
Name = tuple[str, int]

_LEAST_MAGNITUDE = AffineConstant(1 << 63)


class AffineOperands:
    """The values named in expressions such as `%i + symbol(%n)`. Each becomes one dimension or symbol."""

    def __init__(self) -> None:
        self.dims: list[ValueRef] = []
        self.symbols: list[ValueRef] = []
        self._inputs: dict[str, AffineExpr] = {}

    def input_for(self, value: ValueRef, is_symbol: bool) -> AffineExpr:
        if value.name not in self._inputs:
            group = self.symbols if is_symbol else self.dims
            self._inputs[value.name] = (AffineSymbol if is_symbol else AffineDim)(len(group))
            group.append(value)
        return self._inputs[value.name]


class AffineActions:
    def __init__(self, scanner: Scanner) -> None:
        self.p = scanner
        #: Set while an op reads expressions over values.
        self.operands: AffineOperands | None = None
        self._inputs: dict[str, AffineExpr] = {}
        self._awaiting_negation: int | None = None

    def affine_name(self, name: str) -> Name:
        return name, self.p.start_of(0)

    def declare_inputs(self, dims: list[Name], symbols: list[Name] | None = None) -> tuple[int, int]:
        self._inputs = {}
        for kind, names in ((AffineDim, dims), (AffineSymbol, symbols or [])):
            for index, (name, position) in enumerate(names):
                if name in self._inputs:
                    raise self.p.syntax_error(f"redefinition of identifier '{name}'", position)
                self._inputs[name] = kind(index)
        return len(dims), len(symbols or [])

    def map_of(self, counts: tuple[int, int], results: list[AffineExpr]) -> AffineMap:
        self.check_constants(results)
        return AffineMap(*counts, tuple(results))

    def set_of(self, counts: tuple[int, int], constraints: list[Constraint]) -> IntegerSet:
        exprs, equalities = zip(*constraints or [(AffineConstant(0), True)], strict=True)
        self.check_constants(exprs)
        return IntegerSet(*counts, exprs, equalities)

    def affine_map(self, function: AffineFunction) -> AffineFunction:
        if not isinstance(function, AffineMap):
            raise self.p.syntax_error("expected AffineMap, but got IntegerSet", self.p.start_of(2))
        return function

    def affine_set(self, function: AffineFunction) -> AffineFunction:
        if not isinstance(function, IntegerSet):
            raise self.p.syntax_error("expected IntegerSet, but got AffineMap", self.p.start_of(2))
        return function

    def at_least(self, lhs: AffineExpr, rhs: AffineExpr) -> Constraint:
        return lhs - rhs, False

    def at_most(self, lhs: AffineExpr, rhs: AffineExpr) -> Constraint:
        return rhs - lhs, False

    def equal(self, lhs: AffineExpr, rhs: AffineExpr) -> Constraint:
        return lhs - rhs, True

    def affine_constant(self, text: str) -> AffineExpr:
        if (value := integer_value(text)) > _LEAST_MAGNITUDE.value:
            raise self.p.syntax_error("constant too large for index", self.p.start_of(0))
        if value == _LEAST_MAGNITUDE.value:
            self._awaiting_negation = self.p.start_of(0)
        return AffineConstant(value)

    def check_constants(self, exprs: Sequence[AffineExpr]) -> None:
        """The least index is printed as a minus and a number that is itself too large."""
        position, self._awaiting_negation = self._awaiting_negation, None
        if position is not None and any(_LEAST_MAGNITUDE in expr.walk() for expr in exprs):
            raise self.p.syntax_error("constant too large for index", position)

    def affine_input(self, name: str) -> AffineExpr:
        if self.operands or name not in self._inputs:
            raise self.p.syntax_error("use of undeclared identifier", self.p.start_of(0))
        return self._inputs[name]

    def dimension_value(self, value: ValueRef) -> AffineExpr:
        return self._value_input(value, is_symbol=False)

    def symbol_value(self, keyword: str, value: ValueRef) -> AffineExpr:
        return self._value_input(value, is_symbol=True)

    def _value_input(self, value: ValueRef, is_symbol: bool) -> AffineExpr:
        if self.operands is None:
            raise self.p.syntax_error("unexpected ssa identifier", value.position)
        return self.operands.input_for(value, is_symbol)

    def add(self, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        return self._bounded(lhs + rhs)

    def subtract(self, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        return self._bounded(lhs - rhs)

    def negate(self, operand: AffineExpr) -> AffineExpr:
        return self._bounded(-operand)

    def multiply(self, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        if not lhs.is_symbolic:
            self._require_symbolic(rhs, "at least one of the multiply operands")
        return self._bounded(lhs * rhs)

    def floordiv(self, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        return self._bounded(lhs // self._require_symbolic(rhs, "right operand of floordiv"))

    def ceildiv(self, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        return self._bounded(lhs.ceildiv(self._require_symbolic(rhs, "right operand of ceildiv")))

    def mod(self, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        return self._bounded(lhs % self._require_symbolic(rhs, "right operand of mod"))

    def _require_symbolic(self, expr: AffineExpr, role: str) -> AffineExpr:
        if not expr.is_symbolic:
            message = f"non-affine expression: {role} has to be either a constant or symbolic"
            raise self.p.syntax_error(message, self.p.start_of(1))
        return expr

    def _bounded(self, expr: AffineExpr) -> AffineExpr:
        if expr.depth - 1 > MAX_NESTING:  # A lone operand is one deep, and nests nothing.
            raise self.p.syntax_error(f"affine expression is too deep: pyopt reads up to {MAX_NESTING} levels")
        return expr
