"""Ops whose elements come from computed places: gather, scatter and resize."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects.tosa.attributes import ResizeModeAttr
from pyopt.dialects.tosa.base import BareEnum, TosaOp, constant_numbers, verify_same_element
from pyopt.dialects.tosa.shapes import Shape, are_known, conflict, first_known, listed, quotient, shape_of, sizes_of
from pyopt.dialects.tosa.types import Indices2D, Tensor3D, Tensor4D, shape_of_rank
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.fields import Operand, Property, Result, operand, prop, result
from pyopt.ir.shaped import DYNAMIC


def _agreed_sizes(op: Op, **tensors: tuple[Value, str]) -> dict[str, int]:
    """Each keyword names a tensor, and gives it with a letter for each axis. Axes of one letter have one size."""
    sizes: dict[str, int] = {}
    for name, (tensor, letters) in tensors.items():
        for axis, (letter, size) in enumerate(zip(letters, sizes_of(tensor, len(letters)), strict=True)):
            known = sizes.get(letter, DYNAMIC)
            if conflict(known, size):
                raise op.error(f"requires {name} dimension {axis} to have size {known}, got {size}")
            sizes[letter] = first_known(known, size)
    return sizes


class Gather(TosaOp, name="tosa.gather"):
    """`output[n, w] = values[n, indices[n, w]]`"""

    values: Operand = operand(Tensor3D)
    indices: Operand = operand(Indices2D)
    output: Result = result(Tensor3D)

    def infer_shapes(self) -> Sequence[Shape]:
        values, indices = sizes_of(self.values, 3), sizes_of(self.indices, 2)
        return [(first_known(values[0], indices[0]), indices[1], values[2])]

    def verify(self) -> None:
        verify_same_element(self, self.values, self.output)
        _agreed_sizes(self, values=(self.values, "NKC"), indices=(self.indices, "NW"), output=(self.output, "NWC"))


class Scatter(TosaOp, name="tosa.scatter"):
    """`values`, but with `output[n, indices[n, w]] = input[n, w]`"""

    values: Operand = operand(Tensor3D)
    indices: Operand = operand(Indices2D)
    input: Operand = operand(Tensor3D)
    output: Result = result(Tensor3D)

    def infer_shapes(self) -> Sequence[Shape]:
        values, indices, input = sizes_of(self.values, 3), sizes_of(self.indices, 2), sizes_of(self.input, 3)
        return [(first_known(values[0], indices[0], input[0]), values[1], first_known(values[2], input[2]))]

    def verify(self) -> None:
        verify_same_element(self, self.values, self.output)
        verify_same_element(self, self.input, self.output)
        sizes = _agreed_sizes(
            self,
            values_in=(self.values, "NKC"),
            indices=(self.indices, "NW"),
            input=(self.input, "NWC"),
            values_out=(self.output, "NKC"),
        )
        if DYNAMIC < sizes["K"] < sizes["W"]:
            raise self.error(f"requires dimensions K >= W, got K={sizes['K']} and W={sizes['W']}")


class Scaling(NamedTuple):
    """Index `i` of a result lies at `(i * denominator + offset) / numerator` in the input."""

    numerator: int
    denominator: int
    offset: int
    border: int

    def span(self, size: int) -> int:
        return (size - 1) * self.numerator - self.offset + self.border

    def resized(self, size: int) -> int:
        return quotient(self.span(size), self.denominator) + 1


class Resize(BareEnum, name="tosa.resize"):
    input: Operand = operand(Tensor4D)
    scale: Operand = operand(shape_of_rank(4))
    offset: Operand = operand(shape_of_rank(2))
    border: Operand = operand(shape_of_rank(2))
    output: Result = result(Tensor4D)
    mode: Property[str] = prop(ResizeModeAttr.kind())
    enum = "mode", "resize mode"

    @property
    def scalings(self) -> list[Scaling] | None:
        """Those of height and width, if they are constant."""
        scale, offset, border = map(constant_numbers, (self.scale, self.offset, self.border))
        return list(map(Scaling, scale[::2], scale[1::2], offset, border)) if scale and offset and border else None

    def infer_shapes(self) -> Sequence[Shape] | None:
        (batch, *sizes, channels), scalings = sizes_of(self.input, 4), self.scalings
        if scalings is None or not are_known(*sizes):
            return None
        height, width = map(Scaling.resized, scalings, sizes)
        if min(height, width) < 0:
            rule = "calculated output height and width must be non-negative"
            raise self.plain_error(f"{rule}, got height = {height}, width = {width}")
        return [(batch, height, width, channels)]

    def verify(self) -> None:
        if self.scalings is None:
            return
        if min(scale := constant_numbers(self.scale) or ()) <= 0:
            raise self.error(f"expect all scale values to be > 0, got {listed(scale)}")
        # A single row or column may be stretched to any size.
        self.verify_sizes(exempt=(DYNAMIC, 1))

    def verify_sizes(self, exempt: Sequence[int]) -> None:
        """Check the result along each axis of the input whose size is not `exempt`."""
        input, output = shape_of(self.input), shape_of(self.output)
        if input is None or output is None:
            return
        for scaling, size, actual, name, axis in zip(
            self.scalings or (), input[1:], output[1:], ("height", "width"), "yx", strict=False
        ):
            if size in exempt:
                continue
            if scaling.span(size) % scaling.denominator:
                raise self.error(
                    f"expected (input_{name} - 1) * scale_{axis}_n - offset_{axis} + border_{axis} to be wholly "
                    f"divisible by scale_{axis}_d, got (({size} - 1) * {scaling.numerator} - {scaling.offset} + "
                    f"{scaling.border}) / {scaling.denominator}"
                )
            if conflict(actual, scaling.resized(size)):
                sizes = f"calculated={scaling.resized(size)}, expected={actual}"
                raise self.error(f"calculated output {name} did not match expected: {sizes}")
