"""Affine expressions. The operators simplify as they build, with the rules that show in MLIR's text."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar

from pyopt.support.interning import Interned, Speller

_INT64_MIN, _INT64_MAX = -(1 << 63), (1 << 63) - 1

#: Names a dimension or symbol; ops that print their operands in place supply their own.
Namer = Callable[["AffineDim | AffineSymbol"], str]


class AffineExpr(Interned):
    """`+`, `-`, `*`, `//` (floordiv), `%` and `ceildiv` take another expression or an int."""

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_affine(other)
        return _simplify_add(self, other) or AffineAdd(*_commuted(self, other))

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_affine(other)
        return _simplify_mul(self, other) or AffineMul(*_commuted(self, other))

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_affine(other)
        return _simplify_division(AffineFloorDiv, self, other) or AffineFloorDiv(self, other)

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        other = as_affine(other)
        return _simplify_division(AffineCeilDiv, self, other) or AffineCeilDiv(self, other)

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_affine(other)
        return _simplify_mod(self, other) or AffineMod(self, other)

    def __neg__(self) -> AffineExpr:
        return self * -1

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + -as_affine(other)

    @property
    def constant(self) -> int | None:
        return None

    @property
    def is_symbolic(self) -> bool:
        """Whether no dimension occurs in it."""
        return True

    @property
    def is_pure_affine(self) -> bool:
        """Whether it multiplies and divides by constants only."""
        return True

    @property
    def known_divisor(self) -> int:
        """The largest number known to divide its every value."""
        return 1

    @property
    def depth(self) -> int:
        return 1

    def walk(self) -> Iterator[AffineExpr]:
        """Every subexpression, operands before their operator."""
        order, pending = [], [self]
        while pending:
            order.append(expr := pending.pop())
            if isinstance(expr, AffineBinary):
                pending += (expr.lhs, expr.rhs)
        return reversed(order)

    def rewrite(self, change: Callable[[AffineExpr], AffineExpr | None]) -> AffineExpr:
        """Replace each outermost subexpression for which `change` gives an expression."""
        return change(self) or self

    def substitute(self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr] = ()) -> AffineExpr:
        """Replace dimensions and symbols by position. Those past the end of their list stay."""

        def replacement(expr: AffineExpr) -> AffineExpr | None:
            if not isinstance(expr, AffineDim | AffineSymbol):
                return None
            choices = dims if isinstance(expr, AffineDim) else symbols
            return choices[expr.position] if expr.position < len(choices) else None

        return self.rewrite(replacement)

    def format(self, name: Namer = str, tight: bool = False) -> str:
        """The text; `tight` asks for parentheses around any operator."""
        raise NotImplementedError

    def spell(self, s: Speller) -> str:
        return self.format()


class AffineConstant(AffineExpr):
    value: int

    @property
    def constant(self) -> int:
        return self.value

    @property
    def known_divisor(self) -> int:
        return abs(self.value)

    def format(self, name: Namer = str, tight: bool = False) -> str:
        return str(self.value)


class AffineDim(AffineExpr):
    """`d0`. With `+`, `-`, `*`, `//` and `%` it gives the results of a map."""

    position: int

    @property
    def is_symbolic(self) -> bool:
        return False

    def format(self, name: Namer = str, tight: bool = False) -> str:
        return name(self)

    def __str__(self) -> str:
        return f"d{self.position}"


class AffineSymbol(AffineExpr):
    position: int

    def format(self, name: Namer = str, tight: bool = False) -> str:
        return name(self)

    def __str__(self) -> str:
        return f"s{self.position}"


class AffineBinary(AffineExpr):
    """Calling a subclass builds exactly that node; `build` simplifies."""

    lhs: AffineExpr
    rhs: AffineExpr
    operator: ClassVar[str]

    @classmethod
    def build(cls, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        return _BUILDERS[cls](lhs, rhs)

    @cached_property
    def is_symbolic(self) -> bool:
        return self.lhs.is_symbolic and self.rhs.is_symbolic

    @cached_property
    def depth(self) -> int:
        return 1 + max(self.lhs.depth, self.rhs.depth)

    @property
    def is_pure_affine(self) -> bool:
        return self.lhs.is_pure_affine and self.rhs.constant is not None

    def rewrite(self, change: Callable[[AffineExpr], AffineExpr | None]) -> AffineExpr:
        if replacement := change(self):
            return replacement
        lhs, rhs = self.lhs.rewrite(change), self.rhs.rewrite(change)
        return self if lhs is self.lhs and rhs is self.rhs else self.build(lhs, rhs)

    def format(self, name: Namer = str, tight: bool = False) -> str:
        text = self._format_bare(name)
        return f"({text})" if tight else text

    def _format_bare(self, name: Namer) -> str:
        return f"{self.lhs.format(name, True)} {self.operator} {self.rhs.format(name, True)}"


class AffineAdd(AffineBinary):
    operator = "+"

    @property
    def is_pure_affine(self) -> bool:
        return self.lhs.is_pure_affine and self.rhs.is_pure_affine

    @property
    def known_divisor(self) -> int:
        return math.gcd(self.lhs.known_divisor, self.rhs.known_divisor)

    def _format_bare(self, name: Namer) -> str:
        left = self.lhs.format(name)
        term, factor = _term_and_factor(self.rhs)
        if factor == -1:
            return f"{left} - {term.format(name, isinstance(term, AffineAdd))}"
        if factor < -1:
            return f"{left} - {term.format(name, True)} * {-factor}"
        if self.rhs.constant is not None and self.rhs.constant < 0:
            return f"{left} - {-self.rhs.constant}"
        return f"{left} + {self.rhs.format(name)}"


class AffineMul(AffineBinary):
    operator = "*"

    @property
    def is_pure_affine(self) -> bool:
        scaled = self.lhs.constant is not None or self.rhs.constant is not None
        return scaled and self.lhs.is_pure_affine and self.rhs.is_pure_affine

    @property
    def known_divisor(self) -> int:
        return self.lhs.known_divisor * self.rhs.known_divisor

    def _format_bare(self, name: Namer) -> str:
        return f"-{self.lhs.format(name, True)}" if self.rhs.constant == -1 else super()._format_bare(name)


class AffineMod(AffineBinary):
    operator = "mod"

    @property
    def known_divisor(self) -> int:
        return math.gcd(self.lhs.known_divisor, self.rhs.known_divisor)


class AffineDivision(AffineBinary):
    @property
    def known_divisor(self) -> int:
        divisor, known = self.rhs.constant, self.lhs.known_divisor
        return abs(known // divisor) if divisor and known % divisor == 0 else 1


class AffineFloorDiv(AffineDivision):
    operator = "floordiv"


class AffineCeilDiv(AffineDivision):
    operator = "ceildiv"


_BUILDERS: dict[type[AffineBinary], Callable[[AffineExpr, AffineExpr], AffineExpr]] = {
    AffineAdd: AffineExpr.__add__,
    AffineMul: AffineExpr.__mul__,
    AffineMod: AffineExpr.__mod__,
    AffineFloorDiv: AffineExpr.__floordiv__,
    AffineCeilDiv: AffineExpr.ceildiv,
}


def as_affine(value: AffineExpr | int) -> AffineExpr:
    return AffineConstant(value) if isinstance(value, int) else value


def _checked(value: int) -> AffineExpr | None:
    return AffineConstant(value) if _INT64_MIN <= value <= _INT64_MAX else None


def _commuted(lhs: AffineExpr, rhs: AffineExpr) -> tuple[AffineExpr, AffineExpr]:
    """Dimensions before symbols, and each by position."""
    if isinstance(lhs, AffineDim | AffineSymbol) and isinstance(rhs, AffineDim | AffineSymbol):
        in_order = (lhs.is_symbolic, lhs.position) <= (rhs.is_symbolic, rhs.position)
        return (lhs, rhs) if in_order else (rhs, lhs)
    return lhs, rhs


def _term_and_factor(expr: AffineExpr) -> tuple[AffineExpr, int]:
    if isinstance(expr, AffineMul) and expr.rhs.constant is not None:
        return expr.lhs, expr.rhs.constant
    return expr, 1


def _simplify_add(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if lhs.constant is not None and rhs.constant is not None:
        return _checked(lhs.constant + rhs.constant)
    if lhs.constant is not None or (lhs.is_symbolic and not rhs.is_symbolic):
        return rhs + lhs
    if rhs.constant == 0:
        return lhs
    offset = lhs.rhs.constant if isinstance(lhs, AffineAdd) else None
    if isinstance(lhs, AffineAdd) and offset is not None and rhs.constant is not None:
        total = _checked(offset + rhs.constant)
        return total and lhs.lhs + total
    (left_term, left_factor), (right_term, right_factor) = _term_and_factor(lhs), _term_and_factor(rhs)
    if left_term is right_term:
        factor = _checked(left_factor + right_factor)
        return factor and left_term * factor
    if isinstance(lhs, AffineAdd) and offset is not None:
        return lhs.lhs + rhs + offset
    return _recognize_mod(lhs, rhs)


def _recognize_mod(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    """e - (e floordiv q) * q  ->  e mod q"""
    if not isinstance(rhs, AffineMul):
        return None
    inner = rhs.lhs
    if rhs.rhs.constant == -1 and isinstance(inner, AffineMul):
        return lhs % inner.rhs if inner.lhs is AffineFloorDiv(lhs, inner.rhs) else None
    if not isinstance(inner, AffineFloorDiv):
        return None
    if (inner.rhs.constant or 0) > 0 and inner.lhs is lhs and inner.rhs is -rhs.rhs:
        return lhs % inner.rhs
    if isinstance(lhs, AffineAdd) and (simplified := _simplify_add(lhs.rhs, rhs)):
        return lhs.lhs + simplified
    return None


def _simplify_mul(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if lhs.constant is not None and rhs.constant is not None:
        return _checked(lhs.constant * rhs.constant)
    if not lhs.is_symbolic and not rhs.is_symbolic:
        return None
    if not rhs.is_symbolic or lhs.constant is not None:
        return rhs * lhs
    if rhs.constant == 1:
        return lhs
    if rhs.constant == 0:
        return rhs
    term, factor = _term_and_factor(lhs)
    if term is lhs:
        return None
    if rhs.constant is None:
        return term * rhs * factor
    product = _checked(factor * rhs.constant)
    return product and term * product


def _simplify_division(kind: type[AffineDivision], lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    divisor = rhs.constant
    if not divisor:
        return None
    if lhs.constant is not None:
        return _checked(lhs.constant // divisor if kind is AffineFloorDiv else -(-lhs.constant // divisor))
    if divisor == 1:
        return lhs
    term, factor = _term_and_factor(lhs)
    if term is not lhs and factor % divisor == 0:
        quotient = _checked(factor // divisor)
        return quotient and term * quotient
    if kind is not AffineFloorDiv or not isinstance(lhs, AffineAdd):
        return None
    splits = lhs.lhs.known_divisor % divisor == 0 or lhs.rhs.known_divisor % divisor == 0
    return lhs.lhs // divisor + lhs.rhs // divisor if splits else None


def _simplify_mod(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    modulus = rhs.constant
    if modulus is None or modulus < 1:
        return None
    if lhs.constant is not None:
        return AffineConstant(lhs.constant % modulus)
    if lhs.known_divisor % modulus == 0:
        return AffineConstant(0)
    if isinstance(lhs, AffineAdd):
        if lhs.lhs.known_divisor % modulus == 0:
            return lhs.rhs % modulus
        if lhs.rhs.known_divisor % modulus == 0:
            return lhs.lhs % modulus
    if isinstance(lhs, AffineMod) and (inner := lhs.rhs.constant or 0) >= 1 and inner % modulus == 0:
        return lhs.lhs % modulus
    return None
