"""Ops that build vectors, arrays and structs, and take them apart."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.spirv.instruction import Instruction, Word
from pyopt.dialects.spirv.types import AnySPIRV, member_count, member_type
from pyopt.ir.fields import Operand, Operands, Property, Result, inferred, operand, operands, prop, result
from pyopt.ir.kinds import INT32_ARRAY
from pyopt.ir.rules import AllTypesMatch
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import Type


def _type_at(op: CompositeExtract | CompositeInsert) -> Type:
    type: Type | None = op.composite.type
    for index in op.indices:
        if not (type and 0 <= index < member_count(type)):
            raise op.plain_error(f"index {index} out of bounds for '{type}'")
        type = member_type(type, index)
    if type is None or not op.indices:
        raise op.plain_error(f"expected at least one index for {op.name}")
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
    result: Result = result(AnySPIRV)
    syntax = "$parts attr-dict `:` functional-type($parts, $result)"
    pure = True

    def verify(self) -> None:
        whole, given = self.result.type, [part.type for part in self.parts]
        if isinstance(whole, VectorType):
            given = [type.scalar for type in given for _ in range(max(member_count(type), 1))]
        if len(given) != member_count(whole) or any(
            type is not member_type(whole, at) for at, type in enumerate(given)
        ):
            raise self.error(f"has operands that do not make up a '{whole}'")
