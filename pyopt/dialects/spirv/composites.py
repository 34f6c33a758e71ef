"""Ops that build vectors, arrays and structs, and take them apart."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.spirv.arithmetic import Specializable
from pyopt.dialects.spirv.constraints import AnySPIRV, Composite, Follows, Integer, Scalar, Vector
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.types import CooperativeMatrixType, RuntimeArrayType, member_count, member_type
from pyopt.ir.attributes import ArrayAttr, IntegerAttr, to_unsigned
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, inferred, operand, operands, prop, result
from pyopt.ir.declare.kinds import INT32_ARRAY
from pyopt.ir.declare.rules import AllTypesMatch, Check, TypesMatch, element_type
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import NumberType, Type
from pyopt.ir.values import types_of
from pyopt.syntax.parser import Parser


def _type_at(op: CompositeExtract | CompositeInsert) -> Type:
    if not op.indices:
        raise op.plain_error("expected at least one index for spirv.CompositeExtract")
    type = op.composite.type
    for index in op.indices:
        if not Composite.accepts(type):
            raise op.plain_error(f"cannot extract from non-composite type '{type}' with index {index}")
        is_unsized = isinstance(type, RuntimeArrayType | CooperativeMatrixType)
        if not (is_unsized or 0 <= index < member_count(type)) or (member := member_type(type, index)) is None:
            raise op.plain_error(f"index {index} out of bounds for '{type}'")
        type = member
    return type


class CompositeExtract(Specializable, name="spirv.CompositeExtract", opcode=81):
    composite: Operand = operand(Composite)
    indices: Property[tuple[int, ...]] = prop(INT32_ARRAY)
    result: Result = inferred(AnySPIRV)
    syntax = "$composite `` $indices attr-dict `:` type($composite)"
    pure = True

    def infer_result_types(self) -> Sequence[Type]:
        return [_type_at(self)]

    def verify(self) -> None:
        if (expected := _type_at(self)) is not self.result.type:
            raise self.error(f"invalid result type: expected '{expected}' but provided '{self.result.type}'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref, start, indices = p.operand(), p.position, p.attribute()
        p.attr_dict()
        composite = p.resolve(ref, p.colon_type())
        if not isinstance(indices, ArrayAttr):
            raise p.error("expected a 32-bit integer array attribute for 'indices'", start)
        if wrong := [each for each in indices.elements if not isinstance(each, IntegerAttr)]:
            raise p.error(f"expected an 32-bit integer for index, but found '{wrong[0]}'", start)
        op = cls.create([composite], [], {"indices": indices})
        try:
            op.set_result_types(op.infer_result_types())
        except CompileError as error:
            raise p.error(error.diagnostics[0].message, start) from None
        return op


class CompositeInsert(Specializable, name="spirv.CompositeInsert", opcode=82):
    part: Operand = operand(AnySPIRV)
    composite: Operand = operand(Composite)
    indices: Property[tuple[int, ...]] = prop(INT32_ARRAY)
    result: Result = inferred(Composite)
    syntax = "$part `,` $composite `` $indices attr-dict `:` type($part) `into` type($composite)"
    rules = (Follows("", "composite", "result"),)
    pure = True

    def verify(self) -> None:
        if (expected := _type_at(self)) is not self.part.type:
            raise self.error(f"object operand type should be '{expected}', but found '{self.part.type}'")
        if self.composite.type is not self.result.type:
            types = f"'{self.composite.type}' vs '{self.result.type}'"
            raise self.error(f"result type should be the same as the composite type, but found {types}")


class CompositeConstruct(Instruction, name="spirv.CompositeConstruct", opcode=80):
    parts: Operands = operands(AnySPIRV)
    result: Result = result(Composite)
    syntax = "$parts attr-dict `:` functional-type($parts, $result)"
    pure = True

    def verify(self) -> None:
        whole, given = self.result.type, types_of(self.parts)
        count = 1 if isinstance(whole, CooperativeMatrixType) else member_count(whole)
        if len(given) == count:
            for index, type in enumerate(given):
                if type is not (expected := member_type(whole, index)):
                    raise self.error(
                        f"operand type mismatch: expected operand type '{expected}', but provided '{type}'"
                    )
            return
        if isinstance(whole, VectorType):
            self._verify_concatenation(whole)
        elif isinstance(whole, CooperativeMatrixType):
            raise self.error(f"has incorrect number of operands: expected 1, but provided {len(given)}")
        else:
            raise self.error(
                "expected to return a vector or cooperative matrix when the number of constituents is less than what "
                "the result needs"
            )

    def _verify_concatenation(self, whole: VectorType) -> None:
        for type in types_of(self.parts):
            if not isinstance(type, VectorType | NumberType):
                expected = "expected operand to have a scalar or vector type"
                raise self.error(f"operand type mismatch: {expected}, but provided '{type}'")
            if type.scalar is not whole.element:
                types = f"'{whole.element}', but provided '{type.scalar}'"
                raise self.error(f"operand element type mismatch: expected to be {types}")
        if (total := sum(max(member_count(part.type), 1) for part in self.parts)) != whole.element_count:
            raise self.error(f"has incorrect number of operands: expected {whole.element_count}, but provided {total}")


class VectorExtractDynamic(Instruction, name="spirv.VectorExtractDynamic", opcode=77):
    vector: Operand = operand(Vector)
    index: Operand = operand(Integer)
    result: Result = inferred(Scalar)
    syntax = "$vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)"
    rules = (TypesMatch("type of 'result' matches element type of 'vector'", "vector", "result", element_type),)
    pure = True


class VectorInsertDynamic(Instruction, name="spirv.VectorInsertDynamic", opcode=78):
    vector: Operand = operand(Vector)
    component: Operand = operand(Scalar)
    index: Operand = operand(Integer)
    result: Result = inferred(Vector)
    syntax = "$component `,` $vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)"
    rules = (
        TypesMatch("type of 'component' matches element type of 'vector'", "vector", "component", element_type),
        AllTypesMatch("vector", "result"),
    )
    pure = True


def same_element(summary: str, *fields: str) -> Check:
    """`summary` lists the fields by their names in MLIR."""
    return Check(
        f"all of {{{summary}}} have same element type",
        lambda op: len({getattr(op, field).type.scalar for field in fields}) == 1,
    )


class VectorShuffle(Instruction, name="spirv.VectorShuffle", opcode=79):
    """A component of -1 is undefined."""

    first: Operand = operand(Vector)
    second: Operand = operand(Vector)
    components: Property[tuple[int, ...]] = prop(INT32_ARRAY)
    result: Result = result(Vector)
    syntax = "attr-dict $components $first `,` $second `:` type($first) `,` type($second) `->` type($result)"
    rules = (same_element("vector1, vector2, result", "first", "second", "result"),)
    pure = True

    def verify(self) -> None:
        if (count := member_count(self.result.type)) != len(self.components):
            selectors = f"the number of component selectors ({len(self.components)})"
            raise self.error(f"result type element count ({count}) mismatch with {selectors}")
        total = member_count(self.first.type) + member_count(self.second.type)
        for component in self.components:
            if not -1 <= component < total:
                expected = f"expected to be in [0, {total}) or 0xffffffff"
                raise self.error(f"component selector {to_unsigned(component, 32)} out of range: {expected}")
