"""Fixed-point numbers: a type and ops that pyopt's own passes can optimize, bufferize and lower."""

from collections.abc import Sequence
from typing import Any

from pyopt.dialects import arith, memref, scf, tensor
from pyopt.plugin import (
    DYNAMIC,
    Builder,
    ConversionRewriter,
    DeclaredType,
    Dialect,
    LLVMLowering,
    LLVMRepresentation,
    OnBuffers,
    Op,
    Operand,
    Region,
    Result,
    TensorType,
    Value,
    constraints,
    implements,
    inferred,
    operand,
    result,
    rules,
    types,
)  # fmt: skip

Dialect("fixed")


class Number(DeclaredType, name="fixed.number"):
    """`!fixed.number<8>` has 32 bits, 8 of them after the point."""

    fraction: int


@implements(Number)
class HeldAsInteger(LLVMRepresentation[Number]):
    def stands_for(self) -> types.Type:
        return types.I32


Float = constraints.exactly(types.F32, "32-bit float")
AnyNumber = constraints.instance_of(Number, "fixed-point number")


class FromFloat(Op, name="fixed.from_float"):
    input: Operand = operand(Float)
    output: Result = result(AnyNumber)
    syntax = "$input attr-dict `:` qualified(type($output))"
    pure = True


class ToFloat(Op, name="fixed.to_float"):
    input: Operand = operand(AnyNumber)
    output: Result = inferred(Float)
    syntax = "$input attr-dict `:` qualified(type($input))"
    pure = True


def scale(number: Value) -> arith.Constant:
    assert isinstance(number.type, Number)
    return arith.Constant.of(2.0**number.type.fraction, types.F32)


@implements(FromFloat)
class LowerFromFloat(LLVMLowering[FromFloat]):
    def lower(self, rewriter: ConversionRewriter[Any]) -> None:
        op = self.subject
        scaled = rewriter.emit(arith.MulF(op.input, rewriter.emit(scale(op.output))))
        rewriter.replace_with(op, arith.FPToSI(scaled, types.I32))


@implements(ToFloat)
class LowerToFloat(LLVMLowering[ToFloat]):
    def lower(self, rewriter: ConversionRewriter[Any]) -> None:
        op = self.subject
        scaled = rewriter.emit(arith.SIToFP(rewriter.converted(op.input), types.F32))
        rewriter.replace_with(op, arith.DivF(scaled, rewriter.emit(scale(op.input))))


class Quantize(Op, name="fixed.quantize"):
    """Cuts each element of a vector to two binary places."""

    input: Operand = operand(constraints.of_rank(constraints.ranked_tensor_of(Float), 1))
    output: Result = inferred()
    syntax = "$input attr-dict `:` type($input)"
    rules = (rules.SameOperandsAndResultType,)
    pure = True


@implements(Quantize)
class QuantizeBuffers(OnBuffers[Quantize]):
    def dynamic_sizes(self, b: Builder, result: Value) -> Sequence[Value]:
        assert isinstance(result.type, TensorType)
        if DYNAMIC not in result.type.shape:
            return []
        return [b.emit(tensor.Dim(self.subject.input, b.emit(arith.Constant.of(0, types.INDEX))))]

    def compute(self, b: Builder, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
        zero, one = (b.emit(arith.Constant.of(each, types.INDEX)) for each in (0, 1))
        loop = b.insert(scf.For(zero, b.emit(memref.Dim(inputs[0], zero)), one, [], [], Region()))
        position = b.add_block(loop.body, [types.INDEX]).arguments
        number = b.emit(FromFloat(b.emit(memref.Load(inputs[0], position)), Number(2)))
        b.insert(memref.Store(b.emit(ToFloat(number)), outputs[0], position))
        b.insert(scf.Yield([]))
