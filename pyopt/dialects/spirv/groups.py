"""Ops through which invocations cooperate: barriers, atomics and subgroup operations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.dialects.spirv.enums import SCOPE, SEMANTICS, GroupOperationAttr
from pyopt.dialects.spirv.environment import target_of
from pyopt.dialects.spirv.instruction import Instruction, Word
from pyopt.dialects.spirv.types import Bools, Float, Floats, Integer, Integers, Numbers, Pointer
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.declare.constraints import Bool, Constraint, exactly
from pyopt.ir.declare.enums import Flags
from pyopt.ir.declare.fields import (
    Operand,
    OptionalOperand,
    Property,
    Result,
    inferred,
    operand,
    optional_operand,
    prop,
)
from pyopt.ir.declare.rules import AllTypesMatch, Check, Rule, TypesMatch
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32, FloatType, IntegerType


def _enumerants(op: Instruction) -> list[Word]:
    return [op.properties[name] for name in op.schema.properties]


def _verify_ordering(op: Instruction, semantics: Flags) -> None:
    if len(semantics & {"Acquire", "Release", "AcquireRelease", "SequentiallyConsistent"}) > 1:
        orderings = "`Acquire`, `Release`,`AcquireRelease` or `SequentiallyConsistent`"
        raise op.plain_error(f"expected at most one of these four memory constraints to be set: {orderings}")


class Barrier(Instruction):
    @property
    def words(self) -> Sequence[Word]:
        return _enumerants(self)


class MemoryBarrier(Barrier, name="spirv.MemoryBarrier", opcode=225):
    memory_scope: Property[str] = prop(SCOPE)
    memory_semantics: Property[Flags] = prop(SEMANTICS)
    syntax = "$memory_scope `,` $memory_semantics attr-dict"

    def verify(self) -> None:
        _verify_ordering(self, self.memory_semantics)


class ControlBarrier(Barrier, name="spirv.ControlBarrier", opcode=224):
    execution_scope: Property[str] = prop(SCOPE)
    memory_scope: Property[str] = prop(SCOPE)
    memory_semantics: Property[Flags] = prop(SEMANTICS)
    syntax = "$execution_scope `,` $memory_scope `,` $memory_semantics attr-dict"

    def verify(self) -> None:
        _verify_ordering(self, self.memory_semantics)


def _matches_pointee(field: str) -> TypesMatch:
    return TypesMatch(f"`{field}` type matches pointee type of `pointer`", "pointer", field, lambda type: type.pointee)


class Atomic(Instruction):
    memory_scope: Property[str] = prop(SCOPE)
    semantics: Property[Flags] = prop(SEMANTICS)
    pointer: Operand = operand(Pointer)
    result: Result = inferred(Integer)
    syntax = "$memory_scope $semantics $pointer attr-dict `:` type($pointer)"
    rules: ClassVar[tuple[Rule, ...]] = (_matches_pointee("result"),)

    @property
    def words(self) -> Sequence[Word]:
        return self.pointer, *_enumerants(self), *self.operands[1:]

    @property
    def capabilities(self) -> Sequence[str]:
        type = self.result.type
        return ["Int64Atomics"] if isinstance(type, IntegerType) and type.width == 64 else []

    def verify(self) -> None:
        _verify_ordering(self, self.semantics)


class AtomicUpdate(Atomic):
    value: Operand = operand(Integer)
    syntax = "$memory_scope $semantics $pointer `,` $value attr-dict `:` type($pointer)"
    rules = (*Atomic.rules, _matches_pointee("value"))


class AtomicFAdd(AtomicUpdate, name="spirv.EXT.AtomicFAdd", opcode=6035):
    value: Operand = operand(Float)
    result: Result = inferred(Float)

    @property
    def capabilities(self) -> Sequence[str]:
        assert isinstance(self.result.type, FloatType)
        return [f"AtomicFloat{self.result.type.bits}AddEXT"]


class AtomicExchange(AtomicUpdate, name="spirv.AtomicExchange", opcode=229):
    value: Operand = operand(Integer | Float)
    result: Result = inferred(Integer | Float)


class AtomicCompareExchange(AtomicUpdate, name="spirv.AtomicCompareExchange", opcode=230):
    semantics: Property[Flags] = prop(SEMANTICS, name="equal_semantics")
    unequal_semantics: Property[Flags] = prop(SEMANTICS)
    comparator: Operand = operand(Integer)
    syntax = """$memory_scope $semantics $unequal_semantics $pointer `,` $value `,` $comparator
                attr-dict `:` type($pointer)"""
    rules = (*AtomicUpdate.rules, _matches_pointee("comparator"))


class GroupOp(Instruction):
    execution_scope: Property[str] = prop(SCOPE)
    #: What follows `GroupNonUniform` in the name of its capability.
    family: ClassVar[str] = ""
    since = 3

    @property
    def words(self) -> Sequence[Word]:
        return *_enumerants(self), *self.operands

    @property
    def capabilities(self) -> Sequence[str]:
        return [f"GroupNonUniform{self.family}"]

    def verify_interface(self) -> None:
        if self.execution_scope not in ("Workgroup", "Subgroup"):
            raise self.error("execution scope must be 'Workgroup' or 'Subgroup'")


class GroupNonUniformElect(GroupOp, name="spirv.GroupNonUniformElect", opcode=333):
    result: Result = inferred(Bool)
    syntax = "$execution_scope attr-dict `:` type($result)"


class Poll(GroupOp):
    predicate: Operand = operand(Bool)
    syntax = "$execution_scope $predicate attr-dict `:` type($result)"


class Vote(Poll):
    result: Result = inferred(Bool)
    rules = (Check("execution_scope must be Scope of value Subgroup", lambda op: op.execution_scope == "Subgroup"),)
    family = "Vote"


class GroupNonUniformBallot(Poll, name="spirv.GroupNonUniformBallot", opcode=339):
    result: Result = inferred(exactly(VectorType((4,), I32), "vector of 32-bit signless integer values of length 4"))
    family = "Ballot"


class Exchange(GroupOp):
    value: Operand = operand(Numbers | Bools)
    lane: Operand = operand(Integer)
    result: Result = inferred()
    syntax = "$execution_scope $value `,` $lane attr-dict `:` type($value) `,` type($lane)"
    rules = (AllTypesMatch("value", "result"),)
    family = "Shuffle"

    def verify(self) -> None:
        if isinstance(self.lane.type, IntegerType) and self.lane.type.signedness == "s":
            raise self.error("second operand must be a singless/unsigned integer")


class RelativeExchange(Exchange):
    family = "ShuffleRelative"


class GroupNonUniformBroadcast(Exchange, name="spirv.GroupNonUniformBroadcast", opcode=337):
    family = "Ballot"

    def verify(self) -> None:
        target, source = target_of(self), self.lane.op
        is_constant = source is not None and source.name in ("spirv.Constant", "spirv.mlir.referenceof")
        if not (is_constant or (target and target.version.minor >= 5)):
            raise self.error("id must be the result of a constant op")


class GroupReduction(GroupOp):
    group_operation: Property[str] = prop(GroupOperationAttr.kind())
    value: Operand = operand()
    cluster_size: OptionalOperand = optional_operand(Integer, default=None)
    result: Result = inferred()
    syntax = """$execution_scope $group_operation $value (`cluster_size` `(` $cluster_size^ `)`)? attr-dict
                `:` type($value) (`,` type($cluster_size)^)? `->` type($result)"""
    rules = (AllTypesMatch("value", "result"),)
    domain: ClassVar[Constraint] = Integers

    @property
    def words(self) -> Sequence[Word]:
        return _enumerants(self)[0], GroupOperationAttr(self.group_operation).number, *self.operands

    @property
    def capabilities(self) -> Sequence[str]:
        return ["GroupNonUniformClustered" if self.cluster_size else "GroupNonUniformArithmetic"]

    def verify(self) -> None:
        if not self.domain.accepts(self.value.type):
            raise self.error(f"operand #0 must be {self.domain.summary}, but got '{self.value.type}'")
        if self.group_operation == "ClusteredReduce" and not self.cluster_size:
            raise self.error("cluster size operand must be provided for 'ClusteredReduce' group operation")
        if self.cluster_size is None:
            return
        if (size := constant_integer(self.cluster_size)) is None:
            raise self.error("cluster size operand must come from a constant op")
        if size < 0 or size.bit_count() != 1:
            raise self.error("cluster size operand must be a power of two")


class FloatGroupReduction(GroupReduction):
    domain = Floats


class LogicalGroupReduction(GroupReduction):
    domain = Bools


# fmt: off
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

class GroupNonUniformAll(Vote, name="spirv.GroupNonUniformAll", opcode=334): ...
class GroupNonUniformAny(Vote, name="spirv.GroupNonUniformAny", opcode=335): ...

class GroupNonUniformShuffle(Exchange, name="spirv.GroupNonUniformShuffle", opcode=345): ...
class GroupNonUniformShuffleXor(Exchange, name="spirv.GroupNonUniformShuffleXor", opcode=346): ...

class GroupNonUniformShuffleUp(RelativeExchange, name="spirv.GroupNonUniformShuffleUp", opcode=347): ...
class GroupNonUniformShuffleDown(RelativeExchange, name="spirv.GroupNonUniformShuffleDown", opcode=348): ...

class GroupNonUniformIAdd(GroupReduction, name="spirv.GroupNonUniformIAdd", opcode=349): ...
class GroupNonUniformIMul(GroupReduction, name="spirv.GroupNonUniformIMul", opcode=351): ...
class GroupNonUniformSMin(GroupReduction, name="spirv.GroupNonUniformSMin", opcode=353): ...
class GroupNonUniformUMin(GroupReduction, name="spirv.GroupNonUniformUMin", opcode=354): ...
class GroupNonUniformSMax(GroupReduction, name="spirv.GroupNonUniformSMax", opcode=356): ...
class GroupNonUniformUMax(GroupReduction, name="spirv.GroupNonUniformUMax", opcode=357): ...
class GroupNonUniformBitwiseAnd(GroupReduction, name="spirv.GroupNonUniformBitwiseAnd", opcode=359): ...
class GroupNonUniformBitwiseOr(GroupReduction, name="spirv.GroupNonUniformBitwiseOr", opcode=360): ...
class GroupNonUniformBitwiseXor(GroupReduction, name="spirv.GroupNonUniformBitwiseXor", opcode=361): ...

class GroupNonUniformFAdd(FloatGroupReduction, name="spirv.GroupNonUniformFAdd", opcode=350): ...
class GroupNonUniformFMul(FloatGroupReduction, name="spirv.GroupNonUniformFMul", opcode=352): ...
class GroupNonUniformFMin(FloatGroupReduction, name="spirv.GroupNonUniformFMin", opcode=355): ...
class GroupNonUniformFMax(FloatGroupReduction, name="spirv.GroupNonUniformFMax", opcode=358): ...

class GroupNonUniformLogicalAnd(LogicalGroupReduction, name="spirv.GroupNonUniformLogicalAnd", opcode=362): ...
class GroupNonUniformLogicalOr(LogicalGroupReduction, name="spirv.GroupNonUniformLogicalOr", opcode=363): ...
class GroupNonUniformLogicalXor(LogicalGroupReduction, name="spirv.GroupNonUniformLogicalXor", opcode=364): ...
# fmt: on
