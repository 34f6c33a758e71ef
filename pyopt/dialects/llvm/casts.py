"""Conversions between types."""

from __future__ import annotations

from pyopt.dialects.llvm.arithmetic import HasOverflow
from pyopt.dialects.llvm.constraints import Floats, Integers, NonAggregate, Pointers
from pyopt.dialects.llvm.memory import DereferenceableResult
from pyopt.dialects.llvm.types import PointerType
from pyopt.interfaces.views import ViewLike
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Operand, Property, Result, operand, prop, result
from pyopt.ir.declare.kinds import FLAG
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import IntegerType

_TYPES = "attr-dict `:` type($input) `to` type($result)"


class Cast(Op):
    input: Operand = operand(NonAggregate)
    result: Result = result(NonAggregate)
    syntax = f"$input {_TYPES}"
    pure = True


class NonNegativeCast(Cast):
    non_negative: Property[bool] = prop(FLAG, default=False, name="nonNeg")
    syntax = f"(`nneg` $non_negative^)? $input {_TYPES}"


class IntToInt(Cast):
    input: Operand = operand(Integers)
    result: Result = result(Integers)


class IntToFloat(Cast):
    input: Operand = operand(Integers)
    result: Result = result(Floats)


class FloatToInt(Cast):
    input: Operand = operand(Floats)
    result: Result = result(Integers)


class FloatToFloat(Cast):
    input: Operand = operand(Floats)
    result: Result = result(Floats)


class Extension(IntToInt):
    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        if isinstance(source, VectorType) and not isinstance(target, VectorType):
            raise self.plain_error("input type is a vector but output type is an integer")
        if isinstance(target, VectorType) and not isinstance(source, VectorType):
            raise self.plain_error("input type is an integer but output type is a vector")
        if source.with_element(target.scalar) is not target:
            raise self.plain_error("input and output vectors are of incompatible shape")
        assert isinstance(source.scalar, IntegerType) and isinstance(target.scalar, IntegerType)
        if target.scalar.width <= source.scalar.width:
            raise self.plain_error(
                "integer width of the output type is smaller or equal to the integer width of the input type"
            )


class SExt(Extension, name="llvm.sext"): ...


class ZExt(Extension, NonNegativeCast, name="llvm.zext"): ...


class Trunc(IntToInt, HasOverflow, name="llvm.trunc"):
    syntax = f"$input ($overflow^)? {_TYPES}"


class SIToFP(IntToFloat, name="llvm.sitofp"): ...


class UIToFP(IntToFloat, NonNegativeCast, name="llvm.uitofp"): ...


class FPToSI(FloatToInt, name="llvm.fptosi"): ...


class FPToUI(FloatToInt, name="llvm.fptoui"): ...


class FPExt(FloatToFloat, name="llvm.fpext"): ...


class FPTrunc(FloatToFloat, name="llvm.fptrunc"): ...


class PtrToInt(Cast, name="llvm.ptrtoint"):
    input: Operand = operand(Pointers)
    result: Result = result(Integers)


class IntToPtr(Cast, DereferenceableResult, name="llvm.inttoptr"):
    input: Operand = operand(Integers)
    result: Result = result(Pointers)
    syntax = f"$input (`dereferenceable` `` $dereferenceable^)? {_TYPES}"


class AddrSpaceCast(Cast, ViewLike, name="llvm.addrspacecast"):
    input: Operand = operand(Pointers)
    result: Result = result(Pointers)


class Bitcast(Cast, name="llvm.bitcast"):
    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        if isinstance(source.scalar, PointerType) != isinstance(target.scalar, PointerType):
            raise self.error("can only cast pointers from and to pointers")
        if not isinstance(source.scalar, PointerType):
            return
        if isinstance(target, VectorType) and not isinstance(source, VectorType):
            raise self.error("cannot cast pointer to vector of pointers")
        if isinstance(source, VectorType) and not isinstance(target, VectorType):
            raise self.error("cannot cast vector of pointers to pointer")
        if source.scalar is not target.scalar:
            raise self.error("cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead")
