"""Affine maps and integer sets. Both are attributes themselves."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.ir.affine.expr import AffineConstant, AffineDim, AffineExpr, AffineSymbol
from pyopt.ir.attributes import Attribute
from pyopt.support.interning import Speller


def affine_dims(count: int, first: int = 0) -> tuple[AffineDim, ...]:
    return tuple(AffineDim(first + offset) for offset in range(count))


def affine_symbols(count: int, first: int = 0) -> tuple[AffineSymbol, ...]:
    return tuple(AffineSymbol(first + offset) for offset in range(count))


class AffineFunction(Attribute):
    """Expressions over dimensions and symbols: what maps and sets have in common."""

    dim_count: int
    symbol_count: int
    results: tuple[AffineExpr, ...]

    @property
    def input_count(self) -> int:
        return self.dim_count + self.symbol_count

    def _spell_inputs(self) -> str:
        dims = ", ".join(map(str, affine_dims(self.dim_count)))
        symbols = ", ".join(map(str, affine_symbols(self.symbol_count)))
        return f"({dims})[{symbols}]" if symbols else f"({dims})"


class AffineMap(AffineFunction):
    """`(d0, d1)[s0] -> (d0 + s0, d1)`"""

    @staticmethod
    def identity(rank: int) -> AffineMap:
        """`(d0, d1) -> (d0, d1)`"""
        return AffineMap(rank, 0, affine_dims(rank))

    @staticmethod
    def of_constants(*values: int) -> AffineMap:
        return AffineMap(0, 0, tuple(map(AffineConstant, values)))

    @staticmethod
    def selecting(positions: Iterable[int], dim_count: int) -> AffineMap:
        """The map whose results are the dimensions at `positions`."""
        return AffineMap(dim_count, 0, tuple(map(AffineDim, positions)))

    @property
    def is_identity(self) -> bool:
        return len(self.results) == self.dim_count and self.results == affine_dims(self.dim_count)

    @property
    def single_constant(self) -> int | None:
        return self.results[0].constant if len(self.results) == 1 else None

    @property
    def dim_positions(self) -> tuple[int | None, ...]:
        """For each result, its position if it is a plain dimension."""
        return tuple(result.position if isinstance(result, AffineDim) else None for result in self.results)

    def is_projected_permutation(self, allow_zeros: bool = False) -> bool:
        """Whether its results are distinct dimensions (or, if allowed, zeros)."""
        if self.symbol_count or len(self.results) > self.dim_count:
            return False
        results = [result for result in self.results if not (allow_zeros and result.constant == 0)]
        return len(set(results)) == len(results) and all(isinstance(result, AffineDim) for result in results)

    @property
    def is_permutation(self) -> bool:
        return len(self.results) == self.dim_count and self.is_projected_permutation()

    def substitute(
        self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr], dim_count: int, symbol_count: int
    ) -> AffineMap:
        return AffineMap(dim_count, symbol_count, tuple(result.substitute(dims, symbols) for result in self.results))

    def compose(self, inner: AffineMap) -> AffineMap:
        """`self(inner(...))`, with this map's symbols before those of `inner`."""
        shifted = affine_symbols(inner.symbol_count, self.symbol_count)
        arguments = [result.substitute((), shifted) for result in inner.results]
        return self.substitute(arguments, (), inner.dim_count, self.symbol_count + inner.symbol_count)

    def inverse_permutation(self) -> AffineMap | None:
        """Maps results back to dimensions, by the first result that is each; None if one is missing."""
        positions = self.dim_positions
        if not all(dim in positions for dim in range(self.dim_count)):
            return None
        return AffineMap.selecting(map(positions.index, range(self.dim_count)), len(positions))

    def alias(self) -> str:
        return "map"

    def spell_bare(self) -> str:
        """The text without `affine_map<>`."""
        return f"{self._spell_inputs()} -> ({', '.join([result.format() for result in self.results])})"

    def spell(self, s: Speller) -> str:
        return f"affine_map<{self.spell_bare()}>"


class IntegerSet(AffineFunction):
    """The points where each of `results` is zero (if its flag in `equalities` is set) or at least zero."""

    equalities: tuple[bool, ...]

    def alias(self) -> str:
        return "set"

    def spell(self, s: Speller) -> str:
        pairs = zip(self.results, self.equalities, strict=True)
        constraints = ", ".join([f"{expr.format()} {'==' if equal else '>='} 0" for expr, equal in pairs])
        return f"affine_set<{self._spell_inputs()} : ({constraints})>"
