"""Ops that build vectors, arrays and structs, and take them apart."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.spirv.instruction import Instruction, Word
from pyopt.dialects.spirv.types import AnySPIRV, Composite, member_count, member_type
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, inferred, operand, operands, prop, result
from pyopt.ir.declare.kinds import INT32_ARRAY
from pyopt.ir.declare.rules import AllTypesMatch
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import Type


def _type_at(op: CompositeExtract | CompositeInsert) -> Type:
    if not op.indices:
        raise op.plain_error(f"expected at least one index for {op.name}")
    type = op.composite.type
    for index in op.indices:
        if not Composite.accepts(type):
            raise op.plain_error(f"cannot extract from non-composite type '{type}' with index {index}")
        if index >= member_count(type) or (member := member_type(type, index)) is None:
            raise op.plain_error(f"index {index} out of bounds for '{type}'")
        type = member
    return type


class CompositeExtract(Instruction, name="spirv.CompositeExtract", opcode=81):
    composite: Operand = operand(AnySPIRV)
    indices: Property[tuple[int, ...]] = prop(INT32_ARRAY)
    result: Result = inferred()
    syntax = "$composite `` $indices attr-dict `:` type($composite)"
    pure = True

    def infer_result_types(self) -> Sequence[Type]:
        return [_type_at(self)]

    @property
    def words(self) -> Sequence[Word]:
        return self.composite, *self.indices


class CompositeInsert(Instruction, name="spirv.CompositeInsert", opcode=82):
    part: Operand = operand(AnySPIRV)
    composite: Operand = operand(AnySPIRV)
    indices: Property[tuple[int, ...]] = prop(INT32_ARRAY)
    result: Result = inferred()
    syntax = "$part `,` $composite `` $indices attr-dict `:` type($part) `into` type($composite)"
    rules = (AllTypesMatch("composite", "result"),)
    pure = True

    def verify(self) -> None:
        if (expected := _type_at(self)) is not self.part.type:
            raise self.error(f"object operand type should be '{expected}', but found '{self.part.type}'")

    @property
    def words(self) -> Sequence[Word]:
        return *self.operands, *self.indices


class CompositeConstruct(Instruction, name="spirv.CompositeConstruct", opcode=80):
    parts: Operands = operands(AnySPIRV)
    result: Result = result(Composite)
    syntax = "$parts attr-dict `:` functional-type($parts, $result)"
    pure = True

    def verify(self) -> None:
        whole, given = self.result.type, [part.type for part in self.parts]
        if isinstance(whole, VectorType):
            given = [type.scalar for type in given for _ in range(max(member_count(type), 1))]
        if len(given) != (count := member_count(whole)):
            raise self.error(f"has incorrect number of operands: expected {count}, but provided {len(given)}")
        for index, type in enumerate(given):
            if type is not (expected := member_type(whole, index)):
                raise self.error(f"operand type mismatch: expected operand type '{expected}', but provided '{type}'")
