"""Arithmetic that takes a vector as a whole."""

from __future__ import annotations

from pyopt.dialects.spirv.arithmetic import GL, Binary, OnFloats, Unary
from pyopt.dialects.spirv.types import Floats, member_count
from pyopt.ir.declare.fields import Operand, Result, operand, result
from pyopt.ir.declare.rules import SameTypeOperands


class Measure(OnFloats):
    lhs: Operand = operand()
    result: Result = result(Floats)

    def verify(self) -> None:
        if self.result.type is not self.lhs.type.scalar:
            raise self.error("result type must match operand element type")


class GLLength(Measure, GL, name="spirv.GL.Length", opcode=66):
    syntax = "$lhs attr-dict `:` type($lhs) `->` type($result)"


class GLDistance(Measure, GL, name="spirv.GL.Distance", opcode=67):
    rhs: Operand = operand()
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"
    rules = (SameTypeOperands,)


class Dot(Measure, name="spirv.Dot", opcode=148):
    rhs: Operand = operand()
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"
    rules = (SameTypeOperands,)

    def verify(self) -> None:
        if not member_count(self.lhs.type):
            raise self.error(f"operand #0 must be a vector, but got '{self.lhs.type}'")
        super().verify()


class GLCross(Binary, OnFloats, GL, name="spirv.GL.Cross", opcode=68): ...


class GLNormalize(Unary, OnFloats, GL, name="spirv.GL.Normalize", opcode=69): ...


class GLReflect(Binary, OnFloats, GL, name="spirv.GL.Reflect", opcode=71): ...
