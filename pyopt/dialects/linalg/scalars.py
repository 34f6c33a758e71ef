"""The scalar functions and conversions from which the bodies of named ops are built."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.ir import registry
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.types import I1, INDEX, ComplexType, FloatType, IntegerType, Type
from pyopt.rewrite.builder import Builder

# Ops stand here by name, so that math and complex are loaded only for a body that needs them.
_UNARY = {"abs": "math.absf", "negf": "arith.negf"}
#: For each function, its op on complex numbers, floats, integers and `i1`.
_BINARY: dict[str, tuple[str, str, str, str]] = {
    "add": ("complex.add", "arith.addf", "arith.addi", "arith.ori"),
    "sub": ("complex.sub", "arith.subf", "arith.subi", ""),
    "mul": ("complex.mul", "arith.mulf", "arith.muli", "arith.andi"),
    "div": ("complex.div", "arith.divf", "arith.divsi", ""),
    "div_unsigned": ("", "", "arith.divui", ""),
    "max_signed": ("", "arith.maximumf", "arith.maxsi", "arith.maxsi"),
    "min_signed": ("", "arith.minimumf", "arith.minsi", "arith.minsi"),
    "max_unsigned": ("", "", "arith.maxui", ""),
    "min_unsigned": ("", "", "arith.minui", ""),
    "powf": ("", "math.powf", "", ""),
}


class UnsupportedTypeError(Exception):
    """A scalar function was applied to a type on which it is not defined."""


class ScalarBuilder(Builder):
    """`unsigned` says how `convert` reads integers."""

    unsigned = False

    def _named(self, name: str, type: Type, *operands: Value) -> Value:
        op_class = registry.find_op(name)
        assert op_class
        return self.emit(op_class.create(operands, [type]))

    def apply(self, function: str, *operands: Value) -> Value:
        """`function` is a case of `#linalg.elementwise_kind`."""
        if len(operands) == 1:
            return self._unary(function, *operands)
        if len(operands) == 2:
            return self._binary(function, *operands)
        return self.emit(arith.Select(*operands))

    def _unary(self, function: str, value: Value) -> Value:
        if not isinstance(value.type, FloatType):
            raise UnsupportedTypeError("unsupported non numeric type")
        if function == "reciprocal":
            return self.emit(arith.DivF(self.number(1, value.type), value))
        if function == "square":
            return self.emit(arith.MulF(value, value))
        return self._named(_UNARY.get(function, f"math.{function}"), value.type, value)

    def _binary(self, function: str, lhs: Value, rhs: Value) -> Value:
        kinds = (ComplexType, FloatType, IntegerType)
        shared = [isinstance(lhs.type, kind) and isinstance(rhs.type, kind) for kind in kinds]
        if not any(shared):
            raise UnsupportedTypeError(
                "Cannot build binary Linalg operation: expects allComplex, allFloatingPoint, or allInteger, "
                f"got '{lhs.type}' and '{rhs.type}'"
            )
        on_bools = lhs.type is I1 and rhs.type is I1
        if name := _BINARY[function][-1 if on_bools else shared.index(True)]:
            return self._named(name, lhs.type, lhs, rhs)
        stem, _, signedness = function.partition("_")
        if signedness == "unsigned":
            raise UnsupportedTypeError(f"unsupported operation: unsigned {stem} not on uint")
        raise UnsupportedTypeError(f"unsupported operation: {stem} with {'bools' if on_bools else lhs.type}")

    def number(self, value: float, type: Type) -> Value:
        return self.emit(arith.Constant.of(value, type))

    def convert(self, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        if isinstance(type, ComplexType):
            return self._convert_to_complex(value, type)
        if conversion := self._conversion(value, type):
            return self.emit(conversion)
        report(Diagnostic("warning", self.loc, f"could not cast operand of type '{value.type}' to '{type}'"))
        return value

    def _conversion(self, value: Value, target: Type) -> Op | None:
        source = value.type
        if isinstance(target, IntegerType):
            if source is INDEX:
                return arith.IndexCast(value, target)
            if isinstance(source, FloatType):
                return (arith.FPToUI if self.unsigned else arith.FPToSI)(value, target)
            if isinstance(source, IntegerType) and source.bits > target.bits:
                return arith.TruncI(value, target)
            if isinstance(source, IntegerType) and source.bits < target.bits:
                return (arith.ExtUI if self.unsigned else arith.ExtSI)(value, target)
        elif isinstance(target, FloatType):
            if isinstance(source, IntegerType):
                return (arith.UIToFP if self.unsigned else arith.SIToFP)(value, target)
            if isinstance(source, FloatType) and source.bits != target.bits:
                return (arith.ExtF if source.bits < target.bits else arith.TruncF)(value, target)
        return None

    def _convert_to_complex(self, value: Value, type: ComplexType) -> Value:
        if isinstance(value.type, ComplexType):
            parts = [self._named(name, value.type.element, value) for name in ("complex.re", "complex.im")]
            real, imaginary = (self.convert(part, type.element) for part in parts)
        else:
            real, imaginary = self.convert(value, type.element), self.number(0, type.element)
        return self._named("complex.create", type, real, imaginary)
