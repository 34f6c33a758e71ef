"""The limits of TOSA's level 8K. The only other level sets none."""

from __future__ import annotations

import math
from collections.abc import Iterator

from pyopt.dialects import tosa
from pyopt.dialects.tosa.shapes import sizes_of
from pyopt.dialects.tosa.types import ShapeType
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.builtin import Module
from pyopt.ir.core import Op
from pyopt.ir.shaped import TensorType, UnrankedTensorType
from pyopt.ir.types import NumberType, Type

_LIMITS = {"MAX_KERNEL": 8192, "MAX_STRIDE": 8192, "MAX_SCALE": 256}
_MAX_RANK = 6
_MAX_BYTES = (1 << 31) - 1
_MAX_NESTING = 6
_MAX_TENSOR_LIST_SIZE = 64

#: Their ranks are fixed, or those of tensors that other ops work on.
_ANY_RANK = (
    tosa.Windowed, tosa.Weighted, tosa.Fourier, tosa.MatMul, tosa.MatMulTBlockScaled, tosa.Gather, tosa.Scatter,
    tosa.Resize, tosa.Custom, tosa.While, tosa.ConstShape,
)  # fmt: skip


def excesses(op: Op, *, allows_dynamic: bool) -> Iterator[str]:
    """An error for each limit that `op` breaks. Each may take for granted that there was none before it."""
    typed = [("operand", value.type) for value in op.operands] + [("result", value.type) for value in op.results]
    if isinstance(op, tosa.Variable):
        typed = [("variable type", op.tensor_type)]
    if not isinstance(op, tosa.Yield | tosa.ApplyScale):
        yield from _rank_excesses(op, typed)
        for role, type in typed:
            yield from _size_excesses(role, type, allows_dynamic)
    for number, rule in _bounded_numbers(op):
        if number > _LIMITS[rule.rstrip(")").rpartition(" ")[2]]:
            yield f"failed level check: {rule}"
    for name, count in _list_sizes(op).items():
        if count > _MAX_TENSOR_LIST_SIZE:
            yield f"failed level check for MAX_TENSOR_LIST_SIZE: {name}"
    if isinstance(op, tosa.ControlFlow):
        depth = sum(not isinstance(outer, FunctionLike | Module) for outer in op.ancestors()) + 1
        if depth >= _MAX_NESTING:
            yield f"failed level check: {depth} >= MAX_NESTING"


def _rank_excesses(op: Op, typed: list[tuple[str, Type]]) -> Iterator[str]:
    for role, type in [] if isinstance(op, _ANY_RANK) else typed[:1] if isinstance(op, tosa.If) else typed:
        limit = _MAX_RANK - (isinstance(op, tosa.ArgMax) and role == "result")
        if isinstance(type, UnrankedTensorType):
            yield "failed level check: unranked tensor"
        elif isinstance(type, TensorType) and type.rank > limit:
            yield f"failed level check: {role} rank(shape) <= MAX_RANK"
        elif isinstance(type, ShapeType) and type.rank > limit * (2 if isinstance(op, tosa.Pad) else 1):
            yield f"failed shape type level check: '{type}' exceeds MAX_RANK"


def _size_excesses(role: str, type: Type, allows_dynamic: bool) -> Iterator[str]:
    if isinstance(type, UnrankedTensorType):
        yield "failed level check: unranked tensor"
    elif isinstance(type, TensorType) and type.is_static:
        bits = type.element.bits if isinstance(type.element, NumberType) else 8
        if max(1, bits // 8) * math.prod(type.shape) > _MAX_BYTES:
            yield f"failed level check: {role} tensor size (in bytes) <= (1 << MAX_LOG2_SIZE - 1)"
    elif isinstance(type, TensorType) and not allows_dynamic:
        yield (
            f"failed level check: {role} shape dimension cannot be dynamic when targeting TOSA specification version "
            "1.0 or below"
        )


def _bounded_numbers(op: Op) -> Iterator[tuple[int, str]]:
    """Each with the rule for it, whose last word names its limit."""
    lists: dict[str, tuple[int, ...]] = {}
    if isinstance(op, tosa.Pooling):
        lists = {"kernel": op.kernel, "stride": op.stride, "pad": op.pad}
    elif isinstance(op, tosa.Convolution):
        lists = {"dilation": op.dilation, "pad": op.pad, "stride": op.stride}
    elif isinstance(op, tosa.TransposeConv2D):
        rows, columns = op.slides
        lists = {"KH": (rows.kernel,), "KW": (columns.kernel,), "pad": op.out_pad, "stride": op.stride}
    elif isinstance(op, tosa.Fourier):
        _, height, width = sizes_of(op.input_real, 3)
        lists = {"H": (height,), "W": (width,)}
    for name, numbers in lists.items():
        yield max(numbers), f"{name} <= {'MAX_STRIDE' if name == 'stride' else 'MAX_KERNEL'}"
    if isinstance(op, tosa.Convolution):
        for slide, axis in zip(op.slides, ("d * KD", "y * KH", "x * KW")[-len(op.stride) :], strict=True):
            yield slide.dilation * slide.kernel, f"dilation_{axis} <= MAX_KERNEL)"
    elif isinstance(op, tosa.Resize):
        for scaling, axis in zip(op.scalings or (), "yx", strict=False):
            yield scaling.numerator // scaling.denominator, f"scale_{axis}_n/scale_{axis}_d <= MAX_SCALE"


def _list_sizes(op: Op) -> dict[str, int]:
    if isinstance(op, tosa.Concat | tosa.ConcatShape):
        return {"input1" if isinstance(op, tosa.Concat) else "input": len(op.inputs)}
    if isinstance(op, tosa.Custom):
        return {"input_list": len(op.inputs), "output_list": len(op.outputs)}
    if isinstance(op, tosa.If | tosa.While):
        return {"inputs": len(op.inputs), "outputs": len(op.outputs)}
    return {}
