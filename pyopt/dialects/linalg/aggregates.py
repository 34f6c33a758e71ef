"""Ops that stand for several structured ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.dialects.linalg.structured import shape_of
from pyopt.interfaces.destination import DestinationStyle, is_buffer
from pyopt.ir.declare.constraints import AnyRankedTensor, AnyShaped, AnyTensor, of_rank
from pyopt.ir.declare.enums import IntegerEnum
from pyopt.ir.declare.fields import Operand, Property, Result, Results, operand, prop, result, results
from pyopt.ir.declare.kinds import INT64
from pyopt.ir.declare.rules import Check, operands_share_element_type
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import DYNAMIC, compatible_sizes
from pyopt.ir.types import I32


class _Aggregate(DestinationStyle):
    @property
    def destination_positions(self) -> range:
        return range(1, 2)

    def verify_interface(self) -> None:
        self.verify_destinations()


class Softmax(_Aggregate, name="linalg.softmax"):
    input: Operand = operand(AnyShaped)
    output: Operand = operand(AnyShaped)
    dimension: Property[int] = prop(INT64)
    result_tensors: Results = results(AnyRankedTensor)
    syntax = """attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
                `outs` `(` $output `:` type($output) `)` (`->` type($result_tensors)^)?"""
    rules = (Check("input and output have same element type", operands_share_element_type),)

    def verify(self) -> None:
        if not compatible_sizes(shape_of(self.input), shape_of(self.output)):
            raise self.error("incompatible output shape")
        if not 0 <= self.dimension < len(shape_of(self.input)):
            raise self.error("incorrect dimension specified")

    def effects(self) -> Sequence[Effect]:
        reads = [Effect("read", value) for value in self.operands if is_buffer(value.type)]
        return reads + [Effect("write", self.output)] * is_buffer(self.output.type)


def winograd_sizes(fmr: str) -> tuple[int, int]:
    """The m and r of `F_m_r`."""
    _, m, r = fmr.split("_")
    return int(m), int(r)


class Winograd(_Aggregate):
    """One of the three transforms of the algorithm F(m, r): output tiles of size m, from filters of size r."""

    source: Operand = operand(of_rank(AnyTensor, 4))
    output: Operand = operand(of_rank(AnyTensor, 4))
    fmr: Property[str] = prop(IntegerEnum(("F_2_3", "F_4_3", "F_2_5"), type=I32))
    result: Result = result(of_rank(AnyTensor, 4))
    syntax = """attr-dict `fmr` `(` $fmr `)` `ins` `(` $source `:` type($source) `)`
                `outs` `(` $output `:` type($output) `)` `->` type($result)"""
    source_name: ClassVar[str]

    @property
    def sizes(self) -> tuple[int, int]:
        return winograd_sizes(self.fmr)

    def expected_shape(self, m: int, r: int) -> list[int]:
        raise NotImplementedError

    def verify(self) -> None:
        if not operands_share_element_type(self):
            raise self.error(f"failed to verify that all of {{{self.source_name}, output}} have same element type")
        if not compatible_sizes(self.expected_shape(*self.sizes), shape_of(self.output)):
            raise self.error("the output shape is not expected")


class WinogradFilterTransform(Winograd, name="linalg.winograd_filter_transform"):
    source_name = "filter"

    def expected_shape(self, m: int, r: int) -> list[int]:
        filters, height, width, channels = shape_of(self.source)
        for noun, size in (("height", height), ("width", width)):
            if size not in (r, 1):
                raise self.error(f"expect filter {noun} either equals to r or 1")
        if height == width == 1:
            raise self.error("expect either filter height or width equals to r")
        return [*(m + r - 1 if size == r else 1 for size in (height, width)), channels, filters]


class WinogradInputTransform(Winograd, name="linalg.winograd_input_transform"):
    output: Operand = operand(of_rank(AnyTensor, 6))
    result: Result = result(of_rank(AnyTensor, 6))
    source_name = "input"

    def expected_shape(self, m: int, r: int) -> list[int]:
        batch, *sizes, channels = shape_of(self.source)
        extents, tiles = [], []
        for size, extent in zip(sizes, shape_of(self.output), strict=False):
            extents.append(m + r - 1 if extent != 1 or size == DYNAMIC else 1)
            tiles.append((size - r + 1) // m if extent != 1 and size != DYNAMIC else size)
        return [*extents, *tiles, batch, channels]


class WinogradOutputTransform(Winograd, name="linalg.winograd_output_transform"):
    source: Operand = operand(of_rank(AnyTensor, 6))
    source_name = "value"

    def expected_shape(self, m: int, r: int) -> list[int]:
        height, width, rows, columns, batch, filters = shape_of(self.source)
        sizes = []
        for noun, extent, tiles in (("height", height, rows), ("width", width, columns)):
            if DYNAMIC not in (extent, tiles) and extent not in (1, m + r - 1):
                raise self.error(f"expect input {noun} equals to input tile size")
            sizes.append(DYNAMIC if DYNAMIC in (extent, tiles) else tiles * (1 if extent == 1 else m))
        return [batch, *sizes, filters]
