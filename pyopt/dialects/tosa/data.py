"""Constants, variables, and ops that TOSA leaves to a device."""

from __future__ import annotations

from pyopt.dialects.tosa.attributes import INDICES
from pyopt.dialects.tosa.base import TosaOp
from pyopt.dialects.tosa.control import verify_same_tensor
from pyopt.dialects.tosa.shape_ops import ConstShape
from pyopt.dialects.tosa.shapes import closed, opened, shape_of
from pyopt.dialects.tosa.types import ShapeType, Tensor, stored_type
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    Property,
    Result,
    Results,
    operand,
    operands,
    prop,
    result,
    results,
)
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, ELEMENTS, STRING, SYMBOL_NAME, TYPE
from pyopt.ir.declare.rules import Check
from pyopt.ir.dialect import is_tensor_element
from pyopt.ir.elements import DenseElementsAttr, ElementsAttr
from pyopt.ir.shaped import ShapedType, TensorType, UnrankedType
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.ir.types import Type
from pyopt.support.text import symbol
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class Const(TosaOp, ConstantLike, name="tosa.const"):
    values: Property[ElementsAttr] = prop(ELEMENTS)
    output: Result = result(Tensor)
    syntax = ""
    rules = (
        Check(
            "all of {values, output} have same shape", lambda op: op.values.type.shape == (shape_of(op.output) or ())
        ),
    )

    @staticmethod
    def of(values: ElementsAttr) -> Const:
        return Const(values, values.type)

    @property
    def constant(self) -> Attribute:
        return self.values

    def verify(self) -> None:
        given, type = self.values.type, self.output.type
        if not isinstance(given, TensorType):
            raise self.error("expected tensors for attr/result type")
        if given.element not in (type.scalar, stored_type(type)):
            raise self.error("expected same attr/result element types")


def materialize_constant(value: Attribute, type: Type) -> Op | None:
    if isinstance(type, ShapeType):
        return ConstShape(value, output=type) if isinstance(value, DenseElementsAttr) else None
    fits = isinstance(value, ElementsAttr) and isinstance(type, TensorType) and value.type.shape == type.shape
    return Const(value, type) if isinstance(value, ElementsAttr) and fits else None


class Custom(TosaOp, name="tosa.custom"):
    inputs: Operands = operands(Tensor)
    outputs: Results = results(Tensor)
    operator_name: Property[str] = prop(STRING)
    domain_name: Property[str] = prop(STRING)
    implementation_attrs: Property[str] = prop(STRING)
    pure = False


class Variable(TosaOp, Symbol, name="tosa.variable"):
    """A tensor that keeps its value from one run of a graph to the next."""

    sym_name: Property[str] = prop(SYMBOL_NAME)
    var_shape: Property[DenseElementsAttr] = prop(INDICES)
    element: Property[Type] = prop(TYPE, name="type")
    initial_value: Property[Attribute | None] = prop(ANY_ATTRIBUTE, default=None)
    pure = False

    @property
    def tensor_type(self) -> TensorType:
        return TensorType(opened(self.var_shape.numbers), self.element)

    def verify(self) -> None:
        if any(size < -1 for size in self.var_shape.numbers):
            raise self.error("has a negative size")
        if not is_tensor_element(self.element):
            raise self.error(f"cannot have elements of type '{self.element}'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name = p.symbol_name()
        p.attr_dict()
        value = p.attribute() if p.accept("=") else None
        type = p.colon_type() if value is None else value.value_type
        if not isinstance(type, ShapedType):
            expected = "ranked type" if isinstance(type, UnrankedType) else "shaped type" if type else "Typed attr"
            raise p.error(f"expected {expected}")
        return cls(name, ConstShape.of(closed(type.shape)).values, type.element, value)

    def print(self, p: Printer) -> None:
        p.write(f" {symbol(self.sym_name)}{p.attr_dict(self)}")
        value, type = self.initial_value, self.tensor_type
        if value is None or value.value_type is None:
            p.write(f" : {p.type(type)}")
        if value is not None:
            p.write(f" = {p.attribute(value)}")


class VariableAccess(TosaOp, SymbolUser):
    variable: Property[str] = prop(SYMBOL_NAME, name="name")
    pure = False

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        declaration = symbols.lookup(self, self.variable)
        if not isinstance(declaration, Variable):
            raise self.error(f"'{self.variable}' has not been declared by 'tosa.variable'")
        (value,), role = self.operands or self.results, "'input1'" if self.operands else "'output1'"
        verify_same_tensor(self, value.type, role, declaration.tensor_type, "the input tensor")


class VariableRead(VariableAccess, name="tosa.variable_read"):
    output: Result = result(Tensor)
    syntax = "$variable attr-dict `:` type($output)"


class VariableWrite(VariableAccess, name="tosa.variable_write"):
    input: Operand = operand(Tensor)
    syntax = "$variable attr-dict `,` $input `:` type($input)"
