"""Ops that change the type of elements."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.tosa.attributes import BLOCK_SIZE, ROUNDING_MODE
from pyopt.dialects.tosa.base import BareEnum, constant_scalar
from pyopt.dialects.tosa.elementwise import Elementwise
from pyopt.dialects.tosa.shapes import Shape, are_known, conflict, shape_of, with_size
from pyopt.dialects.tosa.types import (
    Int8Like,
    IntegerLike,
    MicroScales,
    MicroTensor,
    Multipliers,
    Shifts,
    Tensor,
    TensorAtLeast1D,
    ZeroPoint,
    is_integer,
    stored_type,
)
from pyopt.ir.core import Value
from pyopt.ir.declare.fields import Operand, Property, Result, operand, prop, result
from pyopt.ir.declare.kinds import BOOL
from pyopt.ir.declare.rules import SameOperandsAndResultShape
from pyopt.ir.shaped import DYNAMIC, compatible_shapes, compatible_sizes
from pyopt.ir.types import IntegerType

#: The one zero point besides 0 that unsigned 16-bit integers may have.
_MIDDLE_OF_16_BITS = 1 << 15


class Cast(Elementwise, name="tosa.cast"):
    input: Operand = operand(Tensor)
    output: Result = result(Tensor)
    rules = (SameOperandsAndResultShape,)


class Rounding(BareEnum):
    rounding_mode: Property[str] = prop(ROUNDING_MODE, kw_only=True)
    enum = "rounding_mode", "rounding_mode"


class ApplyScale(Rounding, name="tosa.apply_scale"):
    """`value * multiplier >> shift`, rounded to the nearest."""

    value: Operand = operand(IntegerLike)
    multiplier: Operand = operand(IntegerLike)
    shift: Operand = operand(Int8Like)
    output: Result = result(IntegerLike)
    elementwise = True


class Rescale(Rounding, name="tosa.rescale"):
    """`apply_scale(input - input_zp) + output_zp`, clamped to the output's type."""

    input: Operand = operand(Tensor)
    multiplier: Operand = operand(Multipliers)
    shift: Operand = operand(Shifts)
    input_zp: Operand = operand(ZeroPoint)
    output_zp: Operand = operand(ZeroPoint)
    output: Result = result(Tensor)
    scale32: Property[bool] = prop(BOOL)
    per_channel: Property[bool] = prop(BOOL)
    input_unsigned: Property[bool] = prop(BOOL)
    output_unsigned: Property[bool] = prop(BOOL)

    def infer_shapes(self) -> Sequence[Shape]:
        return [shape_of(self.input)]

    def verify(self) -> None:
        sides = {"input": (self.input, self.input_zp), "output": (self.output, self.output_zp)}
        for name, (tensor, _) in sides.items():
            if not isinstance(element := stored_type(tensor.type), IntegerType):
                raise self.error(f"expect {name} to have integer element type, got '{element}'")
        for name, (tensor, zero_point) in sides.items():
            element, given = stored_type(tensor.type), stored_type(zero_point.type)
            if not isinstance(given, IntegerType) or not is_integer(element, given.width):
                rule = f"expected {name} and {name}_zp to both be integer of the same bitwidth"
                raise self.error(f"{rule}, but got '{element}' vs. '{given}'")
        self._verify_zero_point("input", self.input_zp, self.input_unsigned)
        self._verify_zero_point("output", self.output_zp, self.output_unsigned)
        width, element = 32 if self.scale32 else 16, self.multiplier.type.scalar
        if not is_integer(element, width):
            mode = f"scale32={str(self.scale32).lower()}"
            raise self.error(f"expect i{width} element type for multiplier for {mode}, got '{element}'")
        self._verify_channels()

    def _verify_zero_point(self, name: str, zero_point: Value, unsigned: bool) -> None:
        number, element = constant_scalar(zero_point, unsigned=unsigned), zero_point.type.scalar
        if not number or is_integer(element, 8):
            return
        if not (unsigned and is_integer(element, 16)):
            raise self.error(f"expect {name}_zp of 0, got {number}")
        if number != _MIDDLE_OF_16_BITS:
            raise self.error(f"expect {name}_zp of 0 or {_MIDDLE_OF_16_BITS} for unsigned int16 {name}, got {number}")

    def _verify_channels(self) -> None:
        shape = shape_of(self.input)
        if shape is None:
            return
        if self.per_channel and not shape:
            raise self.error("requires input to be at least rank 1 when per_channel is true, but got rank 0")
        channels = shape[-1] if self.per_channel else 1
        for name, value in (("multiplier", self.multiplier), ("shift", self.shift)):
            (count,) = shape_of(value) or ()
            if conflict(count, channels):
                raise self.error(f"expect shape of {{ {channels} }} for {name} input, got {{ {count} }}")


class BlockScaled(BareEnum):
    """An op on small numbers of which each block along the last axis shares one scale."""

    block_size: Property[str] = prop(BLOCK_SIZE, kw_only=True)
    enum = "block_size", "block_size"

    @property
    def block_length(self) -> int:
        return int(self.block_size.rpartition("_")[2])


class _BlockCast(BlockScaled):
    def verify_blocks(self, source: Value, target: Value, data: Value, scales: Value, side: str) -> None:
        """`data` and `scales` are on the `side` that is in blocks."""
        if not compatible_shapes(source.type, target.type):
            raise self.error(
                f"require compatible shapes for input_data ('{source.type}') and output_data ('{target.type}')"
            )
        source_shape, shape, counts = shape_of(source), shape_of(data), shape_of(scales)
        length = self.block_length
        if source_shape and are_known(source_shape[-1]) and source_shape[-1] % length:
            raise self.error(
                f"expect last dimension of input_data ({source_shape[-1]}) to be divisible by block_size ({length})"
            )
        if shape is None or counts is None:
            return
        if not compatible_sizes(shape[:-1], counts[:-1]):
            raise self.error(
                f"require compatible shapes for {side}_data ('{data.type}') and {side}_scale ('{scales.type}') "
                "except for the last dimension"
            )
        if are_known(shape[-1]) and conflict(counts[-1], shape[-1] // length):
            raise self.error(
                f"expect last dimension of {side}_scale ({counts[-1]}) to be equal to last dimension of "
                f"{side}_data / block_size ({shape[-1] // length})"
            )


class CastFromBlockScaled(_BlockCast, name="tosa.cast_from_block_scaled"):
    input_data: Operand = operand(MicroTensor)
    input_scale: Operand = operand(MicroScales)
    output_data: Result = result(TensorAtLeast1D)

    def infer_shapes(self) -> Sequence[Shape]:
        return [shape_of(self.input_data)]

    def verify(self) -> None:
        self.verify_blocks(self.input_data, self.output_data, self.input_data, self.input_scale, "input")


class CastToBlockScaled(_BlockCast, name="tosa.cast_to_block_scaled"):
    input_data: Operand = operand(TensorAtLeast1D)
    output_data: Result = result(MicroTensor)
    output_scale: Result = result(MicroScales)

    def infer_shapes(self) -> Sequence[Shape]:
        shape = shape_of(self.input_data)
        if shape is None:
            return [None, None]
        blocks = shape[-1] // self.block_length if are_known(shape[-1]) else DYNAMIC
        return [shape, with_size(shape, len(shape) - 1, blocks)]

    def verify(self) -> None:
        self.verify_blocks(self.input_data, self.output_data, self.output_data, self.output_scale, "output")
