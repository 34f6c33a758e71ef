"""Computing indices."""

from __future__ import annotations

from collections.abc import Sequence

import pyopt.syntax.index_lists  # noqa: F401 - defines `custom<ParenthesizedIndexList>`
from pyopt.dialects.affine.validity import IndexFunction, Scope, is_top_level
from pyopt.interfaces.mixed import Mixed, dynamic_part, mix, static_part
from pyopt.ir.affine.map import AffineFunction, AffineMap
from pyopt.ir.attributes import FALSE, TRUE, UNIT, Attribute
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import Index
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    Property,
    Result,
    Results,
    inferred,
    operand,
    operands,
    prop,
    results,
)
from pyopt.ir.declare.kinds import AFFINE_MAP, DENSE_I64S, Kind
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import INDEX
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


def parse_inputs(p: Parser) -> tuple[list[Value], list[Value]]:
    """`(%dims)[%symbols]`, where the square brackets are optional."""
    dims = p.operands("()")
    symbols = p.operands("[]") if p.at("[") else []
    return p.resolve_all(dims, INDEX), p.resolve_all(symbols, INDEX)


def inputs_text(p: Printer, function: AffineFunction, values: Sequence[Value]) -> str:
    dims, symbols = values[: function.dim_count], values[function.dim_count :]
    return f"{p.attribute(function)}({p.values(dims)}){f'[{p.values(symbols)}]' if symbols else ''}"


class MapApplication(Op):
    map: Property[AffineMap] = prop(AFFINE_MAP)
    inputs: Operands = operands(Index)
    result: Result = inferred(Index)
    pure = True

    def verify(self) -> None:
        if len(self.inputs) != self.map.input_count:
            raise self.error("operand count and affine map dimension and symbol count must match")

    def print(self, p: Printer) -> None:
        p.write(f" {inputs_text(p, self.map, self.inputs)}{p.attr_dict(self)}")


class Apply(MapApplication, IndexFunction, name="affine.apply"):
    def verify(self) -> None:
        super().verify()
        if len(self.map.results) != 1:
            raise self.error("mapping must produce one value")
        for value in self.inputs[self.map.dim_count :]:
            if not is_top_level(value) and not (scope := Scope(self)).is_symbol(value) and scope.is_dim(value):
                raise self.plain_error("dimensional operand cannot be used as a symbol")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        map, (dims, symbols) = p.attribute_of(AffineMap), parse_inputs(p)
        p.attr_dict()
        if (len(dims), len(symbols)) != (map.dim_count, map.symbol_count):
            raise p.error("dimension or symbol index mismatch", p.op_start)
        return cls(map, dims + symbols)


class Extremum(MapApplication):
    def verify(self) -> None:
        super().verify()
        if not self.map.results:
            raise self.error("affine map expect at least one result")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        map, (dims, symbols) = p.attribute_of(AffineMap), parse_inputs(p)
        p.attr_dict()
        return cls(map, dims + symbols)


class Min(Extremum, name="affine.min"): ...


class Max(Extremum, name="affine.max"): ...


class WithBasis(IndexFunction):
    """Converts between one index and the digits of it in a mixed radix, whose outermost size may be left out."""

    dynamic_basis: Operands = operands(Index)
    static_basis: Property[tuple[int, ...]] = prop(DENSE_I64S)

    @property
    def digit_count(self) -> int:
        raise NotImplementedError

    @property
    def basis(self) -> list[Mixed]:
        return mix(self.static_basis, self.dynamic_basis)

    @property
    def has_outer_bound(self) -> bool:
        return len(self.static_basis) == self.digit_count

    @property
    def inner_basis(self) -> list[Mixed]:
        """The size of each digit but the first."""
        return self.basis[self.has_outer_bound :]

    @property
    def padded_basis(self) -> list[Mixed | None]:
        """The size of each digit, with None for the first if it has none."""
        return [*self.basis] if self.has_outer_bound else [None, *self.basis]

    def verify_basis(self, count_error: str) -> None:
        if not self.digit_count or self.digit_count - len(self.static_basis) not in (0, 1):
            raise self.error(count_error)
        if self.static_basis.count(DYNAMIC) != len(self.dynamic_basis):
            raise self.error(
                "mismatch between dynamic and static basis (kDynamic marker but no corresponding dynamic basis entry) "
                "-- this can only happen due to an incorrect fold/rewrite"
            )


class _OfLinearIndex(Op):
    linear_index: Operand = operand(Index)


class DelinearizeIndex(WithBasis, _OfLinearIndex, name="affine.delinearize_index"):
    digits: Results = results(Index)
    syntax = """$linear_index `into` custom<ParenthesizedIndexList>($dynamic_basis, $static_basis)
                attr-dict `:` type($digits)"""

    @staticmethod
    def build(linear_index: Value, padded_basis: Sequence[Mixed | None]) -> DelinearizeIndex:
        basis = [size for size in padded_basis if size is not None]
        return DelinearizeIndex(linear_index, dynamic_part(basis), static_part(basis), [INDEX] * len(padded_basis))

    @property
    def digit_count(self) -> int:
        return len(self.results)

    def verify(self) -> None:
        self.verify_basis("should return an index for each basis element and up to one extra index")
        if any(DYNAMIC != size <= 0 for size in self.static_basis):
            raise self.error("no basis element may be statically non-positive")


class _ExplicitFlag(Kind[bool]):
    """A flag that the generic form shows as `false` when it is not set."""

    def is_well_formed(self, attribute: Attribute) -> bool:
        return attribute in (UNIT, TRUE, FALSE)

    def decode(self, attribute: Attribute) -> bool:
        return attribute is not FALSE

    def encode(self, value: bool) -> Attribute:
        return UNIT if value else FALSE


DIRECTIVES["Disjoint"] = Directive(
    lambda p: (bool(p.accept_keyword("disjoint")),), lambda p, disjoint: p.write("disjoint " * disjoint)
)


class _OfDigits(Op):
    digits: Operands = operands(Index)


class LinearizeIndex(WithBasis, _OfDigits, name="affine.linearize_index"):
    #: Whether each digit is known to lie within its size.
    disjoint: Property[bool] = prop(_ExplicitFlag("unit attribute", Attribute), default=False)
    result: Result = inferred(Index)
    syntax = """custom<Disjoint>($disjoint) `[` $digits `]` `by`
                custom<ParenthesizedIndexList>($dynamic_basis, $static_basis) attr-dict `:` type($result)"""

    @staticmethod
    def build(digits: Sequence[Value], padded_basis: Sequence[Mixed | None], disjoint: bool = False) -> LinearizeIndex:
        basis = [size for size in padded_basis if size is not None]
        return LinearizeIndex(digits, dynamic_part(basis), static_part(basis), disjoint)

    @property
    def digit_count(self) -> int:
        return len(self.digits)

    def verify(self) -> None:
        self.verify_basis("should be passed a basis element for each index except possibly the first")
