"""Barriers and atomic updates."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects.spirv.constraints import Float, Integer, Numerical, Pointer, pointee_of
from pyopt.dialects.spirv.enums import SCOPE, SEMANTICS
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.types import bit_count
from pyopt.ir.declare.enums import Flags
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop
from pyopt.ir.declare.rules import Rule, TypesMatch
from pyopt.ir.types import IntegerType

_SPLIT_BARRIER = "SPV_INTEL_split_barrier SplitBarrierINTEL"


def _verify_ordering(op: Instruction, semantics: Flags) -> None:
    if len(semantics & {"Acquire", "Release", "AcquireRelease", "SequentiallyConsistent"}) > 1:
        orderings = "`Acquire`, `Release`,`AcquireRelease` or `SequentiallyConsistent`"
        raise op.plain_error(f"expected at most one of these four memory constraints to be set: {orderings}")


class MemoryBarrier(Instruction, name="spirv.MemoryBarrier", opcode=225):
    memory_scope: Property[str] = prop(SCOPE)
    memory_semantics: Property[Flags] = prop(SEMANTICS)
    syntax = "$memory_scope `,` $memory_semantics attr-dict"

    def verify(self) -> None:
        _verify_ordering(self, self.memory_semantics)


class Rendezvous(Instruction):
    execution_scope: Property[str] = prop(SCOPE)
    memory_scope: Property[str] = prop(SCOPE)
    memory_semantics: Property[Flags] = prop(SEMANTICS)
    syntax = "$execution_scope $memory_scope $memory_semantics attr-dict"


class ControlBarrier(Rendezvous, name="spirv.ControlBarrier", opcode=224):
    syntax = "$execution_scope `,` $memory_scope `,` $memory_semantics attr-dict"

    def verify(self) -> None:
        _verify_ordering(self, self.memory_semantics)


def _matches_pointee(field: str) -> TypesMatch:
    return TypesMatch(f"`{field}` type matches pointee type of `pointer`", "pointer", field, pointee_of)


class Atomic(Instruction):
    memory_scope: Property[str] = prop(SCOPE)
    semantics: Property[Flags] = prop(SEMANTICS)
    pointer: Operand = operand(Pointer)
    result: Result = inferred(Integer)
    syntax = "$memory_scope $semantics operands attr-dict `:` type($pointer)"
    rules: ClassVar[tuple[Rule, ...]] = (_matches_pointee("result"),)
    encoding = "pointer memory_scope semantics"

    def demands(self) -> list[str]:
        type = self.result.type
        return super().demands() + ["Int64Atomics"] * (isinstance(type, IntegerType) and type.width == 64)

    def verify(self) -> None:
        _verify_ordering(self, self.semantics)


class AtomicUpdate(Atomic):
    value: Operand = operand(Integer)
    rules = (_matches_pointee("value"), *Atomic.rules)
    encoding = f"{Atomic.encoding} value"


class AtomicFAdd(AtomicUpdate, name="spirv.EXT.AtomicFAdd", opcode=6035, needs="SPV_EXT_shader_atomic_float_add"):
    value: Operand = operand(Float)
    result: Result = inferred(Float)
    rules = AtomicUpdate.rules[::-1]

    def demands(self) -> list[str]:
        return [*super().demands(), f"AtomicFloat{bit_count(self.result.type)}AddEXT"]


class AtomicExchange(AtomicUpdate, name="spirv.AtomicExchange", opcode=229):
    value: Operand = operand(Numerical)
    result: Result = inferred(Numerical)


class ComparingExchange(AtomicUpdate):
    semantics: Property[Flags] = prop(SEMANTICS, name="equal_semantics")
    unequal_semantics: Property[Flags] = prop(SEMANTICS)
    comparator: Operand = operand(Integer)
    syntax = "$memory_scope $semantics $unequal_semantics operands attr-dict `:` type($pointer)"
    rules = (*AtomicUpdate.rules[::-1], _matches_pointee("comparator"))
    encoding = f"{Atomic.encoding} unequal_semantics value comparator"


class AtomicCompareExchangeWeak(ComparingExchange, name="spirv.AtomicCompareExchangeWeak", opcode=231):
    needs = "until_v1.3 Kernel"


# fmt: off
class ControlBarrierArrive(Rendezvous, name="spirv.INTEL.ControlBarrierArrive", opcode=6142, needs=_SPLIT_BARRIER): ...
class ControlBarrierWait(Rendezvous, name="spirv.INTEL.ControlBarrierWait", opcode=6143, needs=_SPLIT_BARRIER): ...

class AtomicCompareExchange(ComparingExchange, name="spirv.AtomicCompareExchange", opcode=230): ...
class AtomicIIncrement(Atomic, name="spirv.AtomicIIncrement", opcode=232): ...
class AtomicIDecrement(Atomic, name="spirv.AtomicIDecrement", opcode=233): ...

class AtomicIAdd(AtomicUpdate, name="spirv.AtomicIAdd", opcode=234): ...
class AtomicISub(AtomicUpdate, name="spirv.AtomicISub", opcode=235): ...
class AtomicSMin(AtomicUpdate, name="spirv.AtomicSMin", opcode=236): ...
class AtomicUMin(AtomicUpdate, name="spirv.AtomicUMin", opcode=237): ...
class AtomicSMax(AtomicUpdate, name="spirv.AtomicSMax", opcode=238): ...
class AtomicUMax(AtomicUpdate, name="spirv.AtomicUMax", opcode=239): ...
class AtomicAnd(AtomicUpdate, name="spirv.AtomicAnd", opcode=240): ...
class AtomicOr(AtomicUpdate, name="spirv.AtomicOr", opcode=241): ...
class AtomicXor(AtomicUpdate, name="spirv.AtomicXor", opcode=242): ...
# fmt: on
