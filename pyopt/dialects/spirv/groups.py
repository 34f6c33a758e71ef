"""Ops through which the invocations of a subgroup or workgroup exchange values."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects.spirv.constraints import (
    AnySPIRV,
    Boolean,
    Bools,
    Floats,
    Follows,
    Int32,
    Integer,
    Integers,
    Numbers,
    Scalar,
    Unsigned,
    UnsignedWord,
    Vector,
    vectors,
)
from pyopt.dialects.spirv.enums import SCOPE, GroupOperationAttr
from pyopt.dialects.spirv.environment import target_of
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.types import member_count
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.declare.fields import (
    Operand,
    OptionalOperand,
    Property,
    Result,
    inferred,
    operand,
    optional_operand,
    prop,
    result,
)
from pyopt.ir.declare.rules import AllTypesMatch, Check, Rule
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32
from pyopt.ir.values import Value

_Exchanged = Numbers | Bools
_Ballot = vectors(Unsigned, 4)
_VOTE, _BALLOT = "v1.3 GroupNonUniformVote", "v1.3 GroupNonUniformBallot"
_MULTIPLYING = "GroupUniformArithmeticKHR"
_IN_SUBGROUP = Check("execution_scope must be Scope of value Subgroup", lambda op: op.execution_scope == "Subgroup")


class GroupOp(Instruction):
    execution_scope: Property[str] = prop(SCOPE)

    def verify_interface(self) -> None:
        if self.execution_scope not in ("Workgroup", "Subgroup"):
            raise self.error("execution scope must be 'Workgroup' or 'Subgroup'")

    def verify_cluster_size(self, size: Value | None) -> None:
        if size is None:
            return
        if not (size.op and size.op.name == "spirv.Constant") or (number := constant_integer(size)) is None:
            raise self.error("cluster size operand must come from a constant op")
        if number < 0 or number.bit_count() != 1:
            raise self.error("cluster size operand must be a power of two")


class GroupNonUniformElect(GroupOp, name="spirv.GroupNonUniformElect", opcode=333, needs="v1.3 GroupNonUniform"):
    result: Result = inferred(Boolean)
    syntax = "$execution_scope attr-dict `:` type($result)"


class Poll(GroupOp):
    predicate: Operand = operand(Boolean)
    syntax = "$execution_scope $predicate attr-dict `:` type($result)"


class Vote(Poll, needs=_VOTE):
    result: Result = inferred(Boolean)
    rules = (_IN_SUBGROUP,)


class GroupNonUniformBallot(Poll, name="spirv.GroupNonUniformBallot", opcode=339, needs=_BALLOT):
    result: Result = inferred(_Ballot)
    rules = (Follows("", "predicate", "result", lambda _: VectorType((4,), I32)),)


class SubgroupBallot(Instruction, name="spirv.KHR.SubgroupBallot", opcode=4421):
    predicate: Operand = operand(Boolean)
    result: Result = result(vectors(Int32.named("32-bit integer"), 4))
    syntax = "$predicate attr-dict `:` type($result)"
    needs = "SPV_KHR_shader_ballot SubgroupBallotKHR"


class GroupNonUniformAllEqual(GroupOp, name="spirv.GroupNonUniformAllEqual", opcode=336, needs=_VOTE):
    value: Operand = operand(_Exchanged)
    result: Result = inferred(Boolean)
    syntax = "$execution_scope $value attr-dict `:` type($value) `,` type($result)"
    rules = (_IN_SUBGROUP,)


class BallotSearch(GroupOp, needs=_BALLOT):
    value: Operand = operand(_Ballot)
    result: Result = result(Unsigned)
    syntax = GroupNonUniformAllEqual.syntax


class GroupNonUniformBallotBitCount(GroupOp, name="spirv.GroupNonUniformBallotBitCount", opcode=342, needs=_BALLOT):
    group_operation: Property[str] = prop(GroupOperationAttr.kind())
    value: Operand = operand(vectors(UnsignedWord, 4))
    result: Result = result(Unsigned)
    syntax = "$execution_scope $group_operation $value attr-dict `:` type($value) `->` type($result)"
    rules = (_IN_SUBGROUP,)


class Exchange(GroupOp):
    value: Operand = operand(AnySPIRV)
    lane: Operand = operand(Integer)
    result: Result = inferred(AnySPIRV)
    syntax = "$execution_scope operands attr-dict `:` type($value) `,` type($lane)"
    rules: ClassVar[tuple[Rule, ...]] = (AllTypesMatch("value", "result"),)
    pure = True

    def is_speculatable(self) -> bool:
        """The lanes that take part depend on where it stands."""
        return False


class Shuffle(Exchange, needs="v1.3 GroupNonUniformShuffle"):
    value: Operand = operand(Scalar | Vector)

    def verify(self) -> None:
        if not Unsigned.accepts(self.lane.type):
            raise self.error("second operand must be a singless/unsigned integer")


class RelativeShuffle(Shuffle, needs="v1.3 GroupNonUniformShuffleRelative"): ...


class GroupNonUniformBroadcast(Exchange, name="spirv.GroupNonUniformBroadcast", opcode=337, needs=_BALLOT):
    def verify(self) -> None:
        target, source = target_of(self), self.lane.op
        is_constant = source is not None and source.name in ("spirv.Constant", "spirv.mlir.referenceof")
        if not (is_constant or (target and target.version.minor >= 5)):
            raise self.error("id must be the result of a constant op")


class GroupBroadcast(Exchange, name="spirv.GroupBroadcast", opcode=263, needs="Groups"):
    lane: Operand = operand(Integers)

    def verify(self) -> None:
        if (count := member_count(self.lane.type)) > 3:
            demand = "localid is a vector and can be with only  2 or 3 components"
            raise self.error(f"{demand}, actual number is {count}")


class GroupNonUniformQuadSwap(Exchange, name="spirv.GroupNonUniformQuadSwap", opcode=366):
    value: Operand = operand(_Exchanged)
    lane: Operand = operand(Unsigned)
    syntax = "$execution_scope $value $lane attr-dict `:` type($value) `,` type($lane)"
    rules = (_IN_SUBGROUP, *Exchange.rules)
    needs = "v1.3 GroupNonUniformQuad"
    pure = False


class GroupNonUniformRotateKHR(Exchange, name="spirv.GroupNonUniformRotateKHR", opcode=4431):
    value: Operand = operand(_Exchanged)
    lane: Operand = operand(Unsigned)
    cluster_size: OptionalOperand = optional_operand(Unsigned, default=None)
    syntax = """$execution_scope $value `,` $lane (`,` `cluster_size` `(` $cluster_size^ `)`)? attr-dict
                `:` type($value) `,` type($lane) (`,` type($cluster_size)^)? `->` type($result)"""
    needs = "v1.3 GroupNonUniformRotateKHR"

    def verify(self) -> None:
        self.verify_cluster_size(self.cluster_size)


class UniformReduction(GroupOp, needs="Groups"):
    group_operation: Property[str] = prop(GroupOperationAttr.kind())
    value: Operand = operand(Integers, name="x")
    result: Result = inferred()
    syntax = "$execution_scope $group_operation $value attr-dict `:` type($value)"
    rules = (AllTypesMatch("value", "result"),)
    pure = True

    def is_speculatable(self) -> bool:
        return False


class UniformFloatReduction(UniformReduction):
    value: Operand = operand(Floats, name="x")


class GroupReduction(GroupOp):
    group_operation: Property[str] = prop(GroupOperationAttr.kind())
    value: Operand = operand(Integers)
    cluster_size: OptionalOperand = optional_operand(Integer, default=None)
    result: Result = inferred()
    syntax = """$execution_scope $group_operation $value (`cluster_size` `(` $cluster_size^ `)`)? attr-dict
                `:` type($value) (`,` type($cluster_size)^)? `->` type($result)"""
    rules = (AllTypesMatch("value", "result"),)
    needs = "v1.3 GroupNonUniformArithmetic|GroupNonUniformClustered|GroupNonUniformPartitionedNV"

    def verify(self) -> None:
        if self.group_operation == "ClusteredReduce" and not self.cluster_size:
            raise self.error("cluster size operand must be provided for 'ClusteredReduce' group operation")
        self.verify_cluster_size(self.cluster_size)


class FloatGroupReduction(GroupReduction):
    value: Operand = operand(Floats)


class LogicalGroupReduction(GroupReduction):
    value: Operand = operand(Bools)


# fmt: off
class GroupNonUniformAll(Vote, name="spirv.GroupNonUniformAll", opcode=334): ...
class GroupNonUniformAny(Vote, name="spirv.GroupNonUniformAny", opcode=335): ...
class GroupNonUniformBallotFindLSB(BallotSearch, name="spirv.GroupNonUniformBallotFindLSB", opcode=343): ...
class GroupNonUniformBallotFindMSB(BallotSearch, name="spirv.GroupNonUniformBallotFindMSB", opcode=344): ...

class GroupNonUniformShuffle(Shuffle, name="spirv.GroupNonUniformShuffle", opcode=345): ...
class GroupNonUniformShuffleXor(Shuffle, name="spirv.GroupNonUniformShuffleXor", opcode=346): ...
class GroupNonUniformShuffleUp(RelativeShuffle, name="spirv.GroupNonUniformShuffleUp", opcode=347): ...
class GroupNonUniformShuffleDown(RelativeShuffle, name="spirv.GroupNonUniformShuffleDown", opcode=348): ...

class GroupIAdd(UniformReduction, name="spirv.GroupIAdd", opcode=264): ...
class GroupUMin(UniformReduction, name="spirv.GroupUMin", opcode=267): ...
class GroupSMin(UniformReduction, name="spirv.GroupSMin", opcode=268): ...
class GroupUMax(UniformReduction, name="spirv.GroupUMax", opcode=270): ...
class GroupSMax(UniformReduction, name="spirv.GroupSMax", opcode=271): ...
class GroupIMul(UniformReduction, name="spirv.KHR.GroupIMul", opcode=6401, needs=_MULTIPLYING): ...
class GroupFAdd(UniformFloatReduction, name="spirv.GroupFAdd", opcode=265): ...
class GroupFMin(UniformFloatReduction, name="spirv.GroupFMin", opcode=266): ...
class GroupFMax(UniformFloatReduction, name="spirv.GroupFMax", opcode=269): ...
class GroupFMul(UniformFloatReduction, name="spirv.KHR.GroupFMul", opcode=6402, needs=_MULTIPLYING): ...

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
