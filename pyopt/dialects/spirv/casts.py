"""Conversions between numbers, and between pointers."""

from __future__ import annotations

from pyopt.dialects.spirv.arithmetic import Specializable
from pyopt.dialects.spirv.constraints import (
    ConvertibleFloats,
    HalfWords,
    Integer,
    IntegerValues,
    Pointer,
    Scalar,
    Singles,
    Vector,
)
from pyopt.dialects.spirv.enums import AddressingModelAttr
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.memory import pointer_type
from pyopt.dialects.spirv.types import PointerType, bit_count
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Operand, Result, operand, result
from pyopt.ir.declare.rules import SameOperandsAndResultShape
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import is_signless_integer
from pyopt.ir.values import Value

_SPECIFIC_STORAGE = ("Workgroup", "CrossWorkgroup", "Function")
_SPECIFIC = "must point to the Workgroup, CrossWorkgroup, or Function Storage Class"
_PHYSICAL = "Addresses|PhysicalStorageBufferAddresses"


class Cast(Instruction):
    source: Operand = operand()
    result: Result = result()
    syntax = "$source attr-dict `:` type($source) `to` type($result)"


class Conversion(Cast):
    rules = (SameOperandsAndResultShape,)
    pure = True

    def verify_interface(self) -> None:
        if isinstance(self.source.type, VectorType) != isinstance(self.result.type, VectorType):
            raise self.error("incompatible operand and result types")


class FromFloat(Conversion):
    source: Operand = operand(ConvertibleFloats)
    result: Result = result(IntegerValues)


class ToFloat(Conversion):
    source: Operand = operand(IntegerValues)
    result: Result = result(ConvertibleFloats)


class Resizing(Conversion, Specializable):
    source: Operand = operand(IntegerValues)
    result: Result = result(IntegerValues)

    def verify(self) -> None:
        source, target = self.source.type.scalar, self.result.type.scalar
        if bit_count(source) == bit_count(target):
            widths = "expected the different bit widths for operand type and result type"
            raise self.error(f"{widths}, but provided '{source}' and '{target}'")


class FConvert(Resizing, name="spirv.FConvert", opcode=115):
    source: Operand = operand(ConvertibleFloats)
    result: Result = result(ConvertibleFloats)


class Bitcast(Cast, name="spirv.Bitcast", opcode=124):
    source: Operand = operand(Scalar | Vector | Pointer)
    result: Result = result(Scalar | Vector | Pointer)
    pure = True

    def verify(self) -> None:
        source, target = self.source.type, self.result.type
        if source is target:
            raise self.plain_error("result type must be different from operand type")
        nouns = ["pointer" if isinstance(type, PointerType) else "non-pointer" for type in (source, target)]
        if nouns[0] != nouns[1]:
            raise self.plain_error(f"unhandled bit cast conversion from {nouns[0]} type to {nouns[1]} type")
        if bit_count(source) != bit_count(target):
            widths = f"{bit_count(target)} and operand type bitwidth {bit_count(source)}"
            raise self.error(f"mismatch in result type bitwidth {widths}")


def _verify_address(op: Op, number: Value, pointer: Value, role: str) -> None:
    if not is_signless_integer(number.type):
        raise op.plain_error("result must be a scalar type of unsigned integer")
    module = next((each for each in op.ancestors() if each.name == "spirv.module"), None)
    model = module and module.properties.get("addressing_model")
    if isinstance(model, AddressingModelAttr) and not (
        model.value in ("Physical32", "Physical64")
        or (model.value != "Logical" and pointer_type(pointer).storage == "PhysicalStorageBuffer")
    ):
        raise op.plain_error(f"{role} must be a physical pointer")


class ConvertPtrToU(Cast, name="spirv.ConvertPtrToU", opcode=117, needs=_PHYSICAL):
    source: Operand = operand(Pointer)
    result: Result = result(Integer)

    def verify(self) -> None:
        _verify_address(self, self.result, self.source, "operand")


class ConvertUToPtr(Cast, name="spirv.ConvertUToPtr", opcode=120, needs=_PHYSICAL):
    source: Operand = operand(Integer)
    result: Result = result(Pointer)

    def verify(self) -> None:
        _verify_address(self, self.source, self.result, "result")


class PointerCast(Cast, needs="Kernel"):
    """From the generic storage class, unless it says otherwise."""

    source: Operand = operand(Pointer)
    result: Result = result(Pointer)
    pure = True

    def verify_storage(self, source: str, target: str) -> None:
        if source != "Generic":
            raise self.plain_error("pointer type must be of storage class Generic")
        if target not in _SPECIFIC_STORAGE:
            raise self.plain_error(f"result {_SPECIFIC}")

    def verify(self) -> None:
        source, target = pointer_type(self.source), pointer_type(self.result)
        self.verify_storage(source.storage, target.storage)
        if source.pointee is not target.pointee:
            demand = "pointer operand's pointee type must have the same as the op result type"
            raise self.error(f"{demand}, but found '{source.pointee}' vs '{target.pointee}'")


class PtrCastToGeneric(PointerCast, name="spirv.PtrCastToGeneric", opcode=121):
    def verify_storage(self, source: str, target: str) -> None:
        if source not in _SPECIFIC_STORAGE:
            raise self.plain_error(f"pointer {_SPECIFIC}")
        if target != "Generic":
            raise self.plain_error("result type must be of storage class Generic")


class FromSingle(Cast, needs="SPV_INTEL_bfloat16_conversion Bfloat16ConversionINTEL"):
    source: Operand = operand(Singles)
    rules = (SameOperandsAndResultShape,)


class ConvertFToBF16(FromSingle, name="spirv.INTEL.ConvertFToBF16", opcode=6116):
    result: Result = result(HalfWords)


class ConvertBF16ToF(FromSingle, name="spirv.INTEL.ConvertBF16ToF", opcode=6117):
    source: Operand = operand(HalfWords)
    result: Result = result(Singles)


class RoundFToTF32(FromSingle, name="spirv.INTEL.RoundFToTF32", opcode=6426):
    result: Result = result(Singles)
    needs = "SPV_INTEL_tensor_float32_conversion TensorFloat32RoundingINTEL"


# fmt: off
class ConvertFToS(FromFloat, name="spirv.ConvertFToS", opcode=110): ...
class ConvertFToU(FromFloat, name="spirv.ConvertFToU", opcode=109): ...
class ConvertSToF(ToFloat, name="spirv.ConvertSToF", opcode=111): ...
class ConvertUToF(ToFloat, name="spirv.ConvertUToF", opcode=112): ...
class SConvert(Resizing, name="spirv.SConvert", opcode=114): ...
class UConvert(Resizing, name="spirv.UConvert", opcode=113): ...
class GenericCastToPtr(PointerCast, name="spirv.GenericCastToPtr", opcode=122): ...
class GenericCastToPtrExplicit(PointerCast, name="spirv.GenericCastToPtrExplicit", opcode=123): ...
# fmt: on
