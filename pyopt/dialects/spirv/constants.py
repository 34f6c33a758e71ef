"""Constants, and those that a host may specialize when it makes a pipeline."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, ub
from pyopt.dialects.spirv.constraints import AnySPIRV, Composite, Follows
from pyopt.dialects.spirv.instruction import InFunction, InModule, Instruction
from pyopt.dialects.spirv.types import (
    ArrayType,
    CooperativeMatrixType,
    TensorArmType,
    is_scalar,
    is_spirv_type,
    member_count,
    member_type,
)
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir import registry
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, FloatAttr, IntegerAttr
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.declare.fields import Body, Operand, Property, Result, inferred, operand, prop, region, result
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, FLAT_SYMBOL, SYMBOL_NAME, TYPE, TYPED_ATTRIBUTE, ArrayKind
from pyopt.ir.elements import DenseElementsAttr, SparseElementsAttr
from pyopt.ir.shaped import ShapedType, TensorType, VectorType
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.ir.types import I1, NONE, NumberType, Type
from pyopt.support.text import symbol
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

SPEC_ID = "spec_id"
_REPLICATED = "SPV_EXT_replicated_composites ReplicatedCompositesEXT"


def _constant_problem(value: Attribute, type: Type) -> str | None:
    given = value.value_type
    if isinstance(type, CooperativeMatrixType) and not (isinstance(value, DenseElementsAttr) and value.is_splat):
        return f"expected a splat dense attribute for cooperative matrix constant, but found {value}"
    if isinstance(value, IntegerAttr | FloatAttr):
        return None if given is type else f"result type ('{type}') does not match value type ('{given}')"
    if isinstance(value, DenseElementsAttr | SparseElementsAttr):
        return None if given is type else _array_problem(value.type, type)
    if not isinstance(value, ArrayAttr):
        return f"cannot have attribute: {value}"
    if not isinstance(type, ArrayType):
        return "must have spirv.array result type for array value"
    return next(filter(None, (_constant_problem(element, type.element) for element in value.elements)), None)


def _array_problem(given: ShapedType, type: Type) -> str | None:
    if not isinstance(type, ArrayType):
        return (
            f"result or element type ('{type}') does not match value type ('{given}'), must be the same or spirv.array"
        )
    count = 1
    while isinstance(type, ArrayType):
        count, type = count * type.count, type.element
    if not isinstance(type, NumberType):
        return "only support nested array result type"
    if type is not given.element:
        return f"result element type ('{type}') does not match value element type ('{given.element}')"
    counts = f"result number of elements ({count}) does not match value number of elements ({given.element_count})"
    return None if count == given.element_count else counts


class Constant(ConstantLike, name="spirv.Constant"):
    value: Property[Attribute] = prop(ANY_ATTRIBUTE)
    result: Result = inferred(AnySPIRV)
    rules = (Follows("", "value", "result"),)

    @staticmethod
    def typed(value: Attribute, type: Type) -> Constant:
        """For an array, whose type is not that of its attribute."""
        return Constant.create((), [type], {"value": value})

    @staticmethod
    def of(number: float, type: Type) -> Constant:
        """A scalar, or a splat."""
        return Constant(arith.number_of(number, type))

    def verify(self) -> None:
        if problem := _constant_problem(self.value, self.result.type):
            raise self.error(problem)

    def result_name(self, index: int) -> str:
        value, type = self.value, self.result.type
        if isinstance(value, IntegerAttr):
            return str(value) if type is I1 else f"cst{value.value}_{type}"
        if isinstance(type, VectorType):
            return f"cst_vec_{type.shape[0]}x{type.element}"
        return f"cst_{type}" if isinstance(type, NumberType) else "cst"

    @classmethod
    def parse(cls, p: Parser) -> Op:
        value = p.attribute()
        type = value.value_type
        if (
            type is None
            or type is NONE
            or isinstance(type, TensorType)
            or (isinstance(type, TensorArmType) and p.at(":"))
        ):
            type = p.colon_type()
        p.attr_dict()
        return cls.typed(value, type)

    def print(self, p: Printer) -> None:
        type = self.result.type
        p.write(f" {p.attribute(self.value)}{f' : {p.type(type)}' if isinstance(type, ArrayType) else ''}")
        p.write(p.attr_dict(self))


def materialize_constant(value: Attribute, type: Type) -> Op | None:
    if isinstance(value, ub.PoisonAttr):
        return ub.Poison(type, value)
    return Constant.typed(value, type) if is_spirv_type(type) and not _constant_problem(value, type) else None


class Undef(Instruction, name="spirv.Undef", opcode=1):
    result: Result = result(AnySPIRV)
    syntax = "attr-dict `:` type($result)"
    pure = True


def _type_of_value(value: Attribute) -> Type | None:
    if isinstance(value, ArrayAttr) and value.elements:
        element = _type_of_value(value.elements[0])
        return element and ArrayType(len(value.elements), element)
    return value.value_type


class ConstantCompositeReplicate(Instruction, name="spirv.EXT.ConstantCompositeReplicate", opcode=4461):
    value: Property[Attribute] = prop(ANY_ATTRIBUTE)
    result: Result = result(Composite)
    syntax = "` ` `[` $value `]` `:` type($result) attr-dict"
    needs = _REPLICATED
    pure = True

    def verify(self) -> None:
        if (given := _type_of_value(self.value)) is None:
            raise self.plain_error("unknown value attribute type")
        possible, type = [], member_type(self.result.type, 0)
        while type:
            possible.append(type)
            type = member_type(type, 0)
        if given not in possible:
            expected = " or ".join(f"'{each}'" for each in possible)
            raise self.plain_error(f"expected value attribute type {expected}, but got: '{given}'")


class Specialization(Symbol, InModule, Instruction):
    sym_name: Property[str] = prop(SYMBOL_NAME)

    @property
    def constant_type(self) -> Type:
        raise NotImplementedError

    @property
    def parts(self) -> Sequence[str]:
        """The specialization constants that it is made of."""
        return ()


class SpecConstant(Specialization, name="spirv.SpecConstant", opcode=50):
    default_value: Property[Attribute] = prop(TYPED_ATTRIBUTE)

    @property
    def constant_type(self) -> Type:
        return self.default_value.value_type or NONE

    def verify(self) -> None:
        if isinstance(id := self.attributes.get(SPEC_ID), IntegerAttr) and id.signed < 0:
            raise self.error("SpecId cannot be negative")
        if not isinstance(self.default_value, IntegerAttr | FloatAttr):
            raise self.error("default value can only be a bool, integer, or float scalar")
        if not is_scalar(self.constant_type):
            raise self.error("default value bitwidth disallowed")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name, attributes = p.symbol_name(), {}
        if p.accept_keyword(SPEC_ID):
            p.expect("(")
            attributes[SPEC_ID] = p.attribute_of(IntegerAttr)
            p.expect(")")
        p.expect("=")
        value = p.attribute()
        p.attr_dict()
        return cls(name, value).with_attributes(attributes)

    def print(self, p: Printer) -> None:
        others = dict(self.attributes)
        p.write(f" {symbol(self.sym_name)}")
        if isinstance(id := others.get(SPEC_ID), IntegerAttr):
            p.write(f" {SPEC_ID}({id.value})")
            del others[SPEC_ID]
        p.write(f" = {p.attribute(self.default_value)}{p.dictionary(sorted(others.items()))}")


class CompositeSpecialization(Specialization, SymbolUser):
    type: Property[Type] = prop(TYPE)

    @property
    def constant_type(self) -> Type:
        return self.type

    def verify(self) -> None:
        if not Composite.accepts(self.type):
            raise self.plain_error(f"result type must be a composite type, but provided '{self.type}'")


DIRECTIVES["SymbolList"] = Directive(
    lambda p: [tuple(p.separated(p.symbol_name))], lambda p, names: p.write(", ".join(map(symbol, names)))
)
SYMBOL_ARRAY = ArrayKind("symbol ref array attribute", FLAT_SYMBOL)


class SpecConstantComposite(CompositeSpecialization, name="spirv.SpecConstantComposite", opcode=51):
    constituents: Property[tuple[str, ...]] = prop(SYMBOL_ARRAY)
    syntax = "$sym_name ` ` `(` custom<SymbolList>($constituents) `)` `:` $type attr-dict"

    @property
    def parts(self) -> Sequence[str]:
        return self.constituents

    def verify(self) -> None:
        super().verify()
        if isinstance(self.type, CooperativeMatrixType):
            raise self.plain_error(f"unsupported composite type  '{self.type}'")
        if len(self.constituents) != (count := member_count(self.type)):
            counts = f"expected {count}, but provided {len(self.constituents)}"
            raise self.plain_error(f"has incorrect number of operands: {counts}")

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        for index, name in enumerate(self.constituents):
            if not isinstance(part := symbols.lookup(self, name), Specialization):
                raise self.plain_error(f"constituent {symbol(name)} is not a spec constant")
            if part.constant_type is not (expected := member_type(self.type, index)):
                types = f"expected '{expected}', but provided '{part.constant_type}'"
                raise self.plain_error(f"has incorrect types of operands: {types}")


class SpecConstantCompositeReplicate(
    CompositeSpecialization, name="spirv.EXT.SpecConstantCompositeReplicate", opcode=4462
):
    constituent: Property[str] = prop(FLAT_SYMBOL)
    syntax = "$sym_name ` ` `(` $constituent `)` `:` $type attr-dict"
    needs = _REPLICATED

    @property
    def parts(self) -> Sequence[str]:
        return (self.constituent,)

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        if (part := symbols.lookup(self, self.constituent)) is None:
            raise self.plain_error("splat spec constant reference defining constituent not found")
        if not isinstance(part, SpecConstant):
            raise self.plain_error("constituent is not a spec constant")
        if part.constant_type is not (expected := member_type(self.type, 0)):
            types = f"expected '{expected}', but provided '{part.constant_type}'"
            raise self.plain_error(f"constituent has incorrect type: {types}")


class ReferenceOf(SymbolUser, name="spirv.mlir.referenceof"):
    spec_const: Property[str] = prop(FLAT_SYMBOL)
    result: Result = result(AnySPIRV)
    syntax = "$spec_const attr-dict `:` type($result)"
    pure = True

    def verify(self) -> None:
        # Only a function that lacks its terminator never gets as far as the check of symbols.
        if not self.next:
            self.verify_symbol_uses(SymbolTables())

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        if not isinstance(constant := symbols.lookup(self, self.spec_const), Specialization):
            raise self.error("expected spirv.SpecConstant or spirv.SpecConstantComposite symbol")
        if constant.constant_type is not self.result.type:
            raise self.error("result type mismatch with the referenced specialization constant's type")


class Yield(Op, name="spirv.mlir.yield"):
    value: Operand = operand()
    syntax = "attr-dict $value `:` type($value)"
    pure = terminator = True
    parents = ("spirv.SpecConstantOperation",)


class SpecConstantOperation(InFunction, Instruction, name="spirv.SpecConstantOperation", opcode=52):
    result: Result = result()
    body: Body = region(blocks=1)
    pure = single_block = True
    implicit_terminator = "spirv.mlir.yield"

    @staticmethod
    def wrapping(op: Op) -> SpecConstantOperation:
        block = Block()
        block.insert(Yield(block.insert(op).results[0])).loc = op.loc
        return SpecConstantOperation(op.results[0].type, Region(block))

    @property
    def wrapped(self) -> Op:
        return next(iter(self.body.entry))

    def verify_regions(self) -> None:
        if len(list(self.body.entry)) != 2:
            raise self.error("expected exactly 2 nested ops")
        if not (isinstance(self.wrapped, Instruction) and self.wrapped.specializable):
            raise self.error("invalid enclosed op")
        if not all(
            isinstance(value.op, Constant | ReferenceOf | SpecConstantOperation) for value in self.wrapped.operands
        ):
            raise self.error("invalid operand, must be defined by a constant operation")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        p.expect_keyword("wraps")
        start, name, refs = p.position, p.string(), p.operands("()")
        properties = DictionaryAttr()
        if p.accept("<"):
            properties = p.dictionary()
            p.expect(">")
        attributes = p.dictionary()
        p.expect(":")
        type, op_class = p.function_type(), registry.find_op(name)
        if op_class is None or not type.results:
            raise p.error("expected a known op with a result", start)
        op = op_class.create(p.resolve_all(refs, type.inputs), type.results, loc=p.location(start))
        p.attr_dict()
        return cls.wrapping(op.with_attributes(properties.as_dict() | attributes.as_dict()))

    def print(self, p: Printer) -> None:
        op = self.wrapped
        properties = f" <{p.dictionary(sorted(op.properties.items())).lstrip()}>" if op.properties else ""
        p.write(f' wraps "{op.name}"({p.values(op.operands)}){properties}{p.attr_dict(op)}')
        p.write(f" : {p.functional_type(op.operands, op.results)}{p.attr_dict(self)}")
