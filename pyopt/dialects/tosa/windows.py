"""Convolutions and pooling. The axes are the batch, those that the window slides along, and the channels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from pyopt.dialects.tosa.attributes import ACCUMULATOR, I48, integers
from pyopt.dialects.tosa.base import ComparesFloats, TosaOp, verify_same_element, verify_zero_points
from pyopt.dialects.tosa.shapes import (
    Shape,
    Sizes,
    are_known,
    conflict,
    first_known,
    listed,
    quotient,
    shape_of,
    sizes_of,
)
from pyopt.dialects.tosa.types import F8E4M3, F8E5M2, Tensor1D, Tensor4D, Tensor5D, ZeroPoint, stored_type
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Operand, Property, Result, operand, prop, result
from pyopt.ir.declare.kinds import BOOL
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import BF16, F16, F32, I32, FloatType, IntegerType, Type


class _AxisNames(NamedTuple):
    """What errors call a size, its axis, and the padding at its two ends."""

    size: str
    axis: str
    before: str
    after: str


_AXES = (
    _AxisNames("depth", "d", "front", "back"),
    _AxisNames("height", "y", "top", "bottom"),
    _AxisNames("width", "x", "left", "right"),
)


class Slide(NamedTuple):
    """How a window moves along one axis."""

    size: int
    kernel: int
    before: int
    after: int
    stride: int
    dilation: int

    @property
    def travel(self) -> int:
        """How far its first element can go."""
        return self.size - 1 + self.before + self.after - (self.kernel - 1) * self.dilation

    @property
    def steps(self) -> int:
        """The size of the result."""
        return quotient(self.travel, self.stride) + 1 if are_known(self.size, self.kernel) else DYNAMIC


def _verify_at_least(op: Op, least: int, **lists: Sizes) -> None:
    for name, numbers in lists.items():
        if min(numbers) < least:
            raise op.error(f"expect all {name} values to be >= {least}, got {listed(numbers)}")


#: For elements of a type: its name in errors, and what they may be summed in.
_FLOAT_SUMS: dict[Type, tuple[str, tuple[Type, ...]]] = {
    F16: ("f16", (F16, F32)),
    BF16: ("bf16", (F32,)),
    F32: ("f32", (F32,)),
}
_PRODUCT_SUMS = _FLOAT_SUMS | {
    IntegerType(8): ("i8", (I32,)),
    IntegerType(16): ("i16", (I48,)),
    FloatType("f8E4M3"): ("f8", (F16,)),
    F8E5M2: ("f8", (F16,)),
}


def _verify_accumulator(op: Op, accumulator: Type, rule: tuple[str, tuple[Type, ...]] | None) -> None:
    if rule and accumulator not in rule[1]:
        raise op.error(f"accumulator type for {rule[0]} tensor is not {'/'.join(map(str, rule[1]))}")


class Windowed(TosaOp):
    input: Operand = operand(Tensor4D)
    output: Result = result(Tensor4D, kw_only=True)
    pad: Property[Sizes] = prop(integers(4), kw_only=True)
    stride: Property[Sizes] = prop(integers(2), kw_only=True)

    @property
    def rank(self) -> int:
        return len(self.stride) + 2

    @property
    def window(self) -> Sizes:
        raise NotImplementedError

    @property
    def dilations(self) -> Sizes:
        return (1,) * len(self.stride)

    @property
    def channels(self) -> int:
        """Those of the result."""
        return sizes_of(self.input, self.rank)[-1]

    @property
    def slides(self) -> list[Slide]:
        sizes, pad = sizes_of(self.input, self.rank)[1:-1], self.pad
        return list(map(Slide, sizes, self.window, pad[::2], pad[1::2], self.stride, self.dilations))

    def infer_shapes(self) -> Sequence[Shape]:
        return [(sizes_of(self.input, self.rank)[0], *[slide.steps for slide in self.slides], self.channels)]

    def uneven(self, slide: Slide, names: _AxisNames) -> str:
        """The error for a window that does not end at the edge."""
        raise NotImplementedError

    def verify_slides(self) -> None:
        shape = shape_of(self.output)
        if shape is None:
            return
        for slide, names, size in zip(self.slides, _AXES[-len(self.stride) :], shape[1:-1], strict=True):
            if not are_known(slide.size, slide.kernel):
                continue
            if slide.travel % slide.stride:
                raise self.error(self.uneven(slide, names))
            if conflict(size, slide.steps):
                sizes = f"calculated={slide.steps}, expected={size}"
                raise self.error(f"calculated output {names.size} did not match expected: {sizes}")


class Pooling(Windowed):
    kernel: Property[Sizes] = prop(integers(2), kw_only=True)

    @property
    def window(self) -> Sizes:
        return self.kernel

    def uneven(self, slide: Slide, names: _AxisNames) -> str:
        return (
            f"expected input_{names.size} + pad_{names.before} + pad_{names.after} - kernel_{names.axis} to be wholly "
            f"divisible by stride_{names.axis}, got ({slide.size} + {slide.before} + {slide.after} - {slide.kernel}) "
            f"/ {slide.stride}"
        )

    def verify(self) -> None:
        _verify_at_least(self, 1, kernel=self.kernel, stride=self.stride)
        _verify_at_least(self, 0, padding=self.pad)
        for slide, (size, axis, before, after) in zip(reversed(self.slides), reversed(_AXES), strict=False):
            if max(slide.before, slide.after) >= slide.kernel:
                raise self.error(
                    f"expected {before}/{after} padding to be less than the {size} of the kernel, got "
                    f"pad_{before}={slide.before}, pad_{after}={slide.after}, kernel_{axis}={slide.kernel}"
                )
        self.verify_slides()


class MaxPool2D(Pooling, ComparesFloats, name="tosa.max_pool2d"):
    def verify(self) -> None:
        verify_same_element(self, self.input, self.output)
        super().verify()


class AvgPool2D(Pooling, name="tosa.avg_pool2d"):
    """Padding does not count towards an average."""

    input_zp: Operand = operand(ZeroPoint)
    output_zp: Operand = operand(ZeroPoint)
    acc_type: Property[Type] = prop(ACCUMULATOR, kw_only=True)

    def verify(self) -> None:
        super().verify()
        element = stored_type(self.input.type)
        rule = ("integer", (I32,)) if isinstance(element, IntegerType) else _FLOAT_SUMS.get(element)
        _verify_accumulator(self, self.acc_type, rule)
        verify_zero_points(self, input=(self.input, self.input_zp), output=(self.output, self.output_zp))


class Weighted(TosaOp):
    """What convolutions share with their transpose."""

    input: Operand = operand(Tensor4D)
    weight: Operand = operand(Tensor4D)
    bias: Operand = operand(Tensor1D)
    input_zp: Operand = operand(ZeroPoint)
    weight_zp: Operand = operand(ZeroPoint)
    output: Result = result(Tensor4D, kw_only=True)
    acc_type: Property[Type] = prop(ACCUMULATOR, kw_only=True)
    local_bound: Property[bool] = prop(BOOL, default=False, stored=False, kw_only=True)

    def or_from_bias(self, channels: int) -> int:
        """A bias of one element stretches, and so tells nothing."""
        (count,) = sizes_of(self.bias, 1)
        return channels if count == 1 else first_known(channels, count)

    def verify_elements(self) -> None:
        for names, first, second in self._mismatches():
            raise self.error(f"expect both {names}, got '{first}' and '{second}'")
        verify_zero_points(self, input=(self.input, self.input_zp), weight=(self.weight, self.weight_zp))
        element = stored_type(self.input.type)
        signless = IntegerType(element.width) if isinstance(element, IntegerType) else element
        _verify_accumulator(self, self.acc_type, _PRODUCT_SUMS.get(signless))

    def _mismatches(self) -> Iterator[tuple[str, Type, Type]]:
        input, weight, bias, output = (stored_type(each.type) for each in (*self.operands[:3], self.output))
        if isinstance(bias, FloatType) and isinstance(output, FloatType) and bias is not output:
            yield "bias and result to have same element type", bias, output
        if {input, weight} & {F8E4M3, F8E5M2} and input is not weight:
            yield "input and weight to have same element type", input, weight
        if isinstance(input, FloatType) != isinstance(weight, FloatType):
            yield "input and weight to be float or not together", input, weight

    def verify_bias(self) -> None:
        (count,), shape = sizes_of(self.bias, 1), shape_of(self.output)
        if shape and count != 1 and conflict(count, shape[-1]):
            raise self.error(f"bias channels expected to be equal to output channels ({shape[-1]}) or 1, got {count}")


class Convolution(Weighted, Windowed):
    dilation: Property[Sizes] = prop(integers(2), kw_only=True)
    #: The first axis of the weights that belongs to the window.
    window_axis: ClassVar[int] = 1

    @property
    def window(self) -> Sizes:
        return sizes_of(self.weight, self.rank)[self.window_axis :][: self.rank - 2]

    @property
    def dilations(self) -> Sizes:
        return self.dilation

    @property
    def channels(self) -> int:
        return self.or_from_bias(sizes_of(self.weight, self.rank)[0])

    def uneven(self, slide: Slide, names: _AxisNames) -> str:
        return (
            f"expected input_{names.size} - 1 + pad_{names.before} + pad_{names.after} - (kernel_{names.size} - 1) * "
            f"dilation_{names.axis} to be wholly divisible by stride_{names.axis}, got ({slide.size} - 1 + "
            f"{slide.before} + {slide.after} - ({slide.kernel} - 1) * {slide.dilation}) / {slide.stride}"
        )

    def verify(self) -> None:
        self.verify_elements()
        _verify_at_least(self, 0, padding=self.pad)
        _verify_at_least(self, 1, stride=self.stride, dilation=self.dilation)
        self.verify_slides()
        self.verify_bias()


class Conv2D(Convolution, name="tosa.conv2d"):
    """Its weights are filters, height, width, channels."""


class Conv3D(Convolution, name="tosa.conv3d"):
    input: Operand = operand(Tensor5D)
    weight: Operand = operand(Tensor5D)
    output: Result = result(Tensor5D, kw_only=True)
    pad: Property[Sizes] = prop(integers(6), kw_only=True)
    stride: Property[Sizes] = prop(integers(3), kw_only=True)
    dilation: Property[Sizes] = prop(integers(3), kw_only=True)


class DepthwiseConv2D(Convolution, name="tosa.depthwise_conv2d"):
    """Its weights are height, width, channels, and the filters of each channel."""

    window_axis = 0

    @property
    def channels(self) -> int:
        *_, channels, filters = sizes_of(self.weight, 4)
        channels = first_known(sizes_of(self.input, 4)[-1], channels)
        return self.or_from_bias(channels * filters if are_known(channels, filters) else DYNAMIC)


class TransposeConv2D(Weighted, name="tosa.transpose_conv2d"):
    """Each element of the input adds a multiple of the weights to a window of the result."""

    out_pad: Property[Sizes] = prop(integers(4), kw_only=True)
    stride: Property[Sizes] = prop(integers(2), kw_only=True)

    @property
    def slides(self) -> list[Slide]:
        sizes, window, pad = sizes_of(self.input, 4)[1:3], sizes_of(self.weight, 4)[1:3], self.out_pad
        return list(map(Slide, sizes, window, pad[::2], pad[1::2], self.stride, (1, 1)))

    @staticmethod
    def _spread(slide: Slide) -> int:
        if not are_known(slide.size, slide.kernel):
            return DYNAMIC
        return (slide.size - 1) * slide.stride + slide.before + slide.after + slide.kernel

    def infer_shapes(self) -> Sequence[Shape]:
        channels = self.or_from_bias(sizes_of(self.weight, 4)[0])
        return [(sizes_of(self.input, 4)[0], *map(self._spread, self.slides), channels)]

    def verify(self) -> None:
        self.verify_elements()
        if min(self.stride) < 1:
            raise self.error(f"expect all stride values to be >= 1, got [{listed(self.stride)}]")
        axes = list(zip(self.slides, _AXES[1:], "HW", sizes_of(self.output, 4)[1:3], strict=True))
        for slide, names, letter, _ in axes:
            for end, pad in ((names.before, slide.before), (names.after, slide.after)):
                if are_known(slide.kernel) and pad <= -slide.kernel:
                    given = f"out_pad_{end}={pad} and K{letter}={slide.kernel}"
                    raise self.error(f"expected out_pad_{end} > -K{letter}, but got: {given}")
        for slide, names, letter, size in axes:
            if conflict(size, self._spread(slide)):
                raise self.error(
                    f"dimension mismatch: expected O{letter} == (I{letter} - 1) * stride_{names.axis} + "
                    f"out_pad_{names.before} + out_pad_{names.after} + K{letter}, but got {size} != ({slide.size} - 1) "
                    f"* {slide.stride} + {slide.before} + {slide.after} + {slide.kernel}"
                )
        self.verify_bias()
