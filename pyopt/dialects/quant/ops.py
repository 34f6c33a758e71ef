"""Casts between quantized values, the real numbers that they stand for, and the integers that hold them."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects.quant.types import PerAxis, QuantizedType, SubChannel
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import AnyFloat, Constraint, SignlessInteger, instance_of, tensor_of
from pyopt.ir.declare.fields import Operand, Result, operand, result
from pyopt.ir.declare.rules import Check, Rule
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import Type


def _scalar_or_tensor(element: Constraint) -> Constraint:
    return (element | tensor_of(element)).named(f"scalar or tensor of {element.summary}")


_QUANTIZED = instance_of(QuantizedType, "quantized type")
Reals = _scalar_or_tensor(AnyFloat)
Quantized = _scalar_or_tensor(_QUANTIZED)
IntegersOrQuantized = _scalar_or_tensor(SignlessInteger | _QUANTIZED)


def _keeps_container(op: Cast) -> bool:
    source, target = op.input.type, op.result.type
    if isinstance(source, TensorType) and isinstance(target, TensorType):
        return source.shape == target.shape
    return source.with_element(target.scalar) is target


class Cast(Op):
    input: Operand = operand()
    result: Result = result()
    syntax = "$input attr-dict `:` type($input) `to` type($result)"
    rules: ClassVar[tuple[Rule, ...]] = (
        Check("input and result are both scalars or both tensors with matching shape", _keeps_container),
    )
    pure = True

    @property
    def quantized_type(self) -> QuantizedType:
        elements = self.input.type.scalar, self.result.type.scalar
        return next(type for type in elements if isinstance(type, QuantizedType))

    @property
    def plain_type(self) -> Type:
        """The type of the elements on the other side."""
        source = self.input.type.scalar
        return self.result.type.scalar if source is self.quantized_type else source

    def mismatch(self) -> str | None:
        if self.quantized_type.expressed_type is not self.plain_type:
            return "expressed type in quantized type expected to match float type"
        return None

    def verify(self) -> None:
        type, problem = self.quantized_type, self.mismatch()
        if isinstance(type, PerAxis):
            problem = problem or _axis_problem(type, self.input.type)
        elif isinstance(type, SubChannel):
            problem = problem or _blocks_problem(type, self.input.type)
        if problem:
            error = self.plain_error(problem)
            raise error.hint(f"the scales are a '{type.scales.type}'") if isinstance(type, SubChannel) else error


def _axis_problem(type: PerAxis, container: Type) -> str | None:
    if container.scalar is container:
        return "scalar types may not use per-axis quantization"
    if not isinstance(container, TensorType):
        return None
    if type.axis >= container.rank:
        return "quantized dimension must be less than tensor rank"
    if container.shape[type.axis] not in (DYNAMIC, len(type.scales)):
        return "quantized dimension size does not match number of scales"
    return None


def _blocks_problem(type: SubChannel, container: Type) -> str | None:
    if container.scalar is container:
        return "scalar types may not use sub-channel quantization"
    if not isinstance(container, TensorType):
        return "tensor containing the sub-channel quantized type must be ranked"
    counts = [1] * container.rank
    for axis, block in type.blocks:
        if axis >= container.rank:
            return f"quantized dimension {axis} must be less than tensor rank {container.rank}"
        size = container.shape[axis]
        if size != DYNAMIC and size % block:
            return (
                f"tensor dimension size {size} at axis {axis} must be divisible by the corresponding block size {block}"
            )
        counts[axis] = DYNAMIC if size == DYNAMIC else size // block
    if 0 in container.shape:
        return "tensor dimension size of zero is not allowed with sub-channel quantization"
    given = type.scales.type.shape
    if len(given) != container.rank:
        return f"Rank of scales {len(given)} must match the rank of the tensor {container.rank}"
    for axis, (size, count) in enumerate(zip(given, counts, strict=True)):
        if count not in (DYNAMIC, size):
            # MLIR's message has the rank where it means the size.
            return (
                f"dimension size {len(given)} of scales tensor at axis {axis} should match "
                f"(tensor dimension at axis / block sizes at axis) = {count}"
            )
    return None


class Quantize(Cast, name="quant.qcast"):
    input: Operand = operand(Reals)
    result: Result = result(Quantized)


class Dequantize(Cast, name="quant.dcast"):
    input: Operand = operand(Quantized)
    result: Result = result(Reals)


class StorageCast(Cast, name="quant.scast"):
    """The same bits, as integers or as quantized values."""

    input: Operand = operand(IntegersOrQuantized)
    result: Result = result(IntegersOrQuantized)
    rules = (
        *Cast.rules,
        Check(
            "input must be integer and result must be quantized, or vice versa",
            lambda op: Quantized.accepts(op.input.type) != Quantized.accepts(op.result.type),
        ),
    )

    def mismatch(self) -> str | None:
        storage = self.quantized_type.storage
        if storage is None or storage.type is not self.plain_type:
            return "storage type in quantized type expected to match integer type"
        return None
