"""Products of matrices, and Fourier transforms."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.quant.types import Uniform
from pyopt.dialects.tosa.base import TosaOp, verify_same_element, verify_zero_points
from pyopt.dialects.tosa.casts import BlockScaled
from pyopt.dialects.tosa.shapes import Shape, are_known, conflict, first_known, shape_of, sizes_of, spelled
from pyopt.dialects.tosa.types import MicroScales3D, MicroTensor3D, Tensor3D, ZeroPoint
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Operand, Property, Result, operand, prop, result
from pyopt.ir.declare.kinds import BOOL
from pyopt.ir.declare.rules import Rule, SameOperandsAndResultElementType, SameOperandsAndResultShape
from pyopt.ir.shaped import DYNAMIC, compatible_shapes, compatible_sizes
from pyopt.ir.types import FloatType


class MatMul(TosaOp, name="tosa.matmul"):
    """A batch of products."""

    a: Operand = operand(Tensor3D)
    b: Operand = operand(Tensor3D)
    a_zp: Operand = operand(ZeroPoint)
    b_zp: Operand = operand(ZeroPoint)
    output: Result = result(Tensor3D)

    def infer_shapes(self) -> Sequence[Shape]:
        a, b = sizes_of(self.a, 3), sizes_of(self.b, 3)
        return [(first_known(a[0], b[0]), a[1], b[2])]

    def verify(self) -> None:
        a, b = self.a.type.scalar, self.b.type.scalar
        if isinstance(a, Uniform) != isinstance(b, Uniform):
            raise self.error(f"expect operands to be both quantized or both not quantized, got '{a}' and '{b}'")
        if isinstance(a, Uniform) and isinstance(b, Uniform) and a.storage.type is not b.storage.type:
            widths = f"{a.storage.type.width} and {b.storage.type.width}"
            raise self.error(f"expect quantized operands to have same widths, got {widths}")
        verify_zero_points(self, a=(self.a, self.a_zp), b=(self.b, self.b_zp))


class MatMulTBlockScaled(BlockScaled, name="tosa.matmul_t_block_scaled"):
    """`a` times the transpose of `b`, whose batch may stretch."""

    a_data: Operand = operand(MicroTensor3D)
    a_scale: Operand = operand(MicroScales3D)
    b_data: Operand = operand(MicroTensor3D)
    b_scale: Operand = operand(MicroScales3D)
    output_data: Result = result(Tensor3D)

    def infer_shapes(self) -> Sequence[Shape]:
        a, a_scale, b, b_scale = (sizes_of(value, 3) for value in self.operands)
        batch = first_known(a[0], a_scale[0], *[size for size in (b[0], b_scale[0]) if size != 1])
        return [(batch, first_known(a[1], a_scale[1]), first_known(b[1], b_scale[1]))]

    def _agreed(self, known: int, size: int, name: str, owner: str) -> int:
        if conflict(known, size):
            raise self.error(f"expected {name} of {owner} to match size {known}, got {size}")
        return first_known(known, size)

    def verify(self) -> None:
        verify_same_element(self, self.a_data, self.b_data, "A_data and B_data")
        a, a_scale, b, b_scale = (sizes_of(value, 3) for value in self.operands)
        batch = self._agreed(a[0], a_scale[0], "batch", "a_scale")
        height = self._agreed(a[1], a_scale[1], "height", "a_scale")
        channels = self._agreed(a[2], b[2], "channels", "b_data")
        b_batch = self._agreed(b[0], b_scale[0], "batch", "b_scale")
        width = self._agreed(b[1], b_scale[1], "width", "b_scale")
        blocks, length = self._agreed(a_scale[2], b_scale[2], "C/block_size", "b_scale"), self.block_length
        if conflict(batch, b_batch) and b_batch != 1:
            raise self.error(
                f"expect B matrix batch size to be broadcast compatible with A, got D={b_batch} vs N={batch}"
            )
        if are_known(channels) and channels % length:
            raise self.error(f"expect C to be a multiple of block size, got C={channels}, block_size={length}")
        if are_known(channels) and conflict(blocks, channels // length):
            raise self.error(
                f"expect scale operands dimension 2 to equal C/block_size ({channels}/{length}), got {blocks}"
            )
        expected, actual = (first_known(batch, b_batch), height, width), shape_of(self.output_data)
        if actual is not None and not compatible_sizes(expected, actual):
            shapes = spelled(actual, ", "), spelled(expected, ", ")
            raise self.error("expected output shape {} to be compatible with expected output shape {}".format(*shapes))


class _GivesFloats(Rule):
    def verify(self, op: Op) -> None:
        if not isinstance(op.results[0].type.scalar, FloatType):
            raise op.error("requires a floating point type")


class Fourier(TosaOp):
    """A batch of two-dimensional transforms."""

    input_real: Operand = operand(Tensor3D)
    output_real: Result = result(Tensor3D, kw_only=True)
    output_imag: Result = result(Tensor3D, kw_only=True)
    local_bound: Property[bool] = prop(BOOL, default=False, stored=False, kw_only=True)

    def verify(self) -> None:
        shapes = [shape_of(value) for value in self.operands]
        if None in shapes:
            return
        for axis, name in ((1, "height"), (2, "width")):
            size = first_known(*[shape[axis] for shape in shapes if shape])
            if are_known(size) and size.bit_count() != 1:
                raise self.error(f"expected {name} to be a power of two, got {size}")


class FFT2D(Fourier, name="tosa.fft2d"):
    input_imag: Operand = operand(Tensor3D)
    inverse: Property[bool] = prop(BOOL)
    rules = (SameOperandsAndResultElementType, SameOperandsAndResultShape, _GivesFloats())

    def infer_shapes(self) -> Sequence[Shape]:
        return [shape_of(self.input_real), shape_of(self.input_imag)]


class RFFT2D(Fourier, name="tosa.rfft2d"):
    """Of real numbers. It leaves out the columns that follow by symmetry."""

    rules = (SameOperandsAndResultElementType, _GivesFloats())

    def infer_shapes(self) -> Sequence[Shape] | None:
        shape = shape_of(self.input_real)
        return [(*shape[:2], shape[2] // 2 + 1 if are_known(shape[2]) else DYNAMIC)] * 2 if shape else None

    def verify(self) -> None:
        real, imaginary = self.output_real.type, self.output_imag.type
        if not compatible_shapes(real, imaginary):
            raise self.error(f"expected output shapes to match, got '{real}', '{imaginary}'")
        super().verify()
        input, output = shape_of(self.input_real), shape_of(self.output_real)
        if input is None or output is None:
            return
        if not compatible_sizes(input[:2], output[:2]):
            types = f"input='{self.input_real.type}' output='{real}'"
            raise self.error(f"expected batch and height dimensions of input/output to match, got {types}")
        if are_known(input[2]) and conflict(output[2], input[2] // 2 + 1):
            raise self.error(f"expected output width to be equal to input_width / 2 + 1, got {output[2]}")
