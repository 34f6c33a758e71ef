"""Named ops whose loops and index expressions are one row of text.

A row such as `"nwfxc: n(wx)c, xcf -> nwf"` lists the loops, outermost first, and then how they index each input
and the output. `(wx)` is a sliding window, `w * stride + x * dilation`, and `.` a scalar. The loops that the
output does not show are reductions.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, ClassVar

from pyopt.dialects.linalg.attributes import RECORDED_MAPS
from pyopt.dialects.linalg.contractions import iterators_for, multiply_add
from pyopt.dialects.linalg.named import NamedOp
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.interfaces.slices import without_dims
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr, Attribute
from pyopt.ir.core import Value
from pyopt.ir.declare.fields import Property, prop
from pyopt.ir.declare.kinds import AFFINE_MAP_ARRAY, INTEGER_ELEMENTS
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType, VectorType
from pyopt.ir.types import I64
from pyopt.support.interning import remembered


@remembered
def _maps_of(row: str, strides: tuple[int, ...], dilations: tuple[int, ...]) -> tuple[AffineMap, ...]:
    loops, _, operands = row.partition(":")
    steps = zip(strides, dilations, strict=True)

    def index(letters: str) -> AffineExpr:
        first, *rest = (AffineDim(loops.index(letter)) for letter in letters.strip("()"))
        if not rest:
            return first
        stride, dilation = next(steps)
        return first * stride + rest[0] * dilation

    indices = [re.findall(r"\(..\)|\w", operand) for operand in re.split(",|->", operands)]
    return tuple([AffineMap(len(loops), 0, tuple(map(index, each))) for each in indices])


class RowOp(NamedOp):
    row: ClassVar[str]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "row" in vars(cls):
            cls.arity = cls.row.count(",") + 2

    @classmethod
    def maps_for(cls, strides: Sequence[int] = (), dilations: Sequence[int] = ()) -> tuple[AffineMap, ...]:
        """By default, with steps of 1."""
        ones = (1,) * cls.row.count("(")
        return _maps_of(cls.row, tuple(strides) or ones, tuple(dilations) or ones)

    def steps(self, name: str) -> tuple[int, ...]:
        given = self.properties.get(name)
        return given.numbers if isinstance(given, DenseElementsAttr) else (1,) * self.row.count("(")

    def steps_like(self, without: Sequence[int] = ()) -> dict[str, Attribute]:
        """Its strides and dilations, for another op that lacks these dimensions."""
        made: dict[str, Attribute] = {}
        for name in ("strides", "dilations"):
            steps, given = without_dims(self.steps(name), without), self.properties.get(name)
            type = VectorType((len(steps),), I64) if without else TensorType((len(steps),), I64)
            made[name] = given if given and not without else DenseElementsAttr.of_numbers(type, steps)
        return made

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return _maps_of(self.row, self.steps("strides"), self.steps("dilations"))

    @property
    def iterators(self) -> tuple[str, ...]:
        return iterators_for(self.maps[-1])

    def verify_interface(self) -> None:
        if 0 in self.steps("strides"):
            raise self.plain_error("unexpected input index map for convolutions").hint("a stride is zero")
        if 0 in self.steps("dilations"):
            raise self.plain_error("unexpected loop dimension for convolution op").hint("a dilation is zero")
        maps = ArrayAttr(self.maps)
        recorded = self.attributes.get(RECORDED_MAPS)
        if recorded is None:
            self.set_attribute(RECORDED_MAPS, maps)
        elif recorded is not maps:
            claimed = AFFINE_MAP_ARRAY.decode(recorded) if isinstance(recorded, ArrayAttr) else ()
            raise self.plain_error(self._mismatch(claimed)).hint(f"'{RECORDED_MAPS}' should be {maps}, or left out")

    def _mismatch(self, claimed: Sequence[object]) -> str:
        if "(" not in self.row:
            return "unexpected indexing maps for a named op"
        if all(isinstance(map, AffineMap) and map.is_projected_permutation() for map in claimed[1:]):
            return "unexpected input index map for convolutions"
        return "expected output/filter indexing maps to be projected permutations"


class MultiplyAdd(RowOp):
    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        return multiply_add(b, *arguments)


class Quantized(RowOp):
    """Its last two inputs are the zero points of the first two."""

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        lhs, rhs, lhs_zero, rhs_zero, total = arguments
        factors = [
            b.apply("sub", b.convert(value, total.type), b.convert(zero, total.type))
            for value, zero in ((lhs, lhs_zero), (rhs, rhs_zero))
        ]
        return b.apply("add", total, b.apply("mul", *factors))


def _steps(count: int) -> Property[DenseElementsAttr | None]:
    kind = INTEGER_ELEMENTS.where(
        f"64-bit signless int elements attribute of shape [{count}]",
        lambda steps: steps.type.shape == (count,) and steps.type.element is I64,
    )
    return prop(kind, default=None)


class Windows1D(RowOp):
    strides: Property[DenseElementsAttr | None] = _steps(1)
    dilations: Property[DenseElementsAttr | None] = _steps(1)


class Windows2D(RowOp):
    strides: Property[DenseElementsAttr | None] = _steps(2)
    dilations: Property[DenseElementsAttr | None] = _steps(2)


class Windows3D(RowOp):
    strides: Property[DenseElementsAttr | None] = _steps(3)
    dilations: Property[DenseElementsAttr | None] = _steps(3)
