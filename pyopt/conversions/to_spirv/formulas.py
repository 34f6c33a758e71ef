"""Python's operators on values of the IR, so that an expansion reads like its formula."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith
from pyopt.ir.core import Op, Value
from pyopt.ir.types import F16, F32, F64, FloatType, IntegerType, Type
from pyopt.transforms.scf.loop_builder import LoopBuilder

_FLOATS = {16: F16, 32: F32, 64: F64}


def _operator(
    on_integers: type[arith.IntBinary], on_floats: type[arith.FloatBinary] | None = None, *, reflected: bool = False
) -> Callable[[Number, Number | float], Number]:
    def apply(self: Number, other: Number | float) -> Number:
        lhs, rhs = (self.like(other), self) if reflected else (self, self.like(other))
        return lhs.apply(on_floats if on_floats and self.is_float else on_integers, rhs)

    return apply


def _comparison(relation: str) -> Callable[[Number, Number | float], Number]:
    def compare(self: Number, other: Number | float) -> Number:
        operands = self.value, self.like(other).value
        if self.is_float:
            return self.result_of(arith.CmpF(f"o{relation}", *operands))
        return self.result_of(arith.CmpI(relation if relation == "eq" else f"s{relation}", *operands))

    return compare


class Number:
    """Integers compare as signed, but divide and shift as unsigned. No comparison holds of a NaN."""

    def __init__(self, b: LoopBuilder, value: Value) -> None:
        self.b, self.value, self.type = b, value, value.type
        self.is_float = isinstance(value.type.scalar, FloatType)

    def result_of(self, op: Op) -> Number:
        return Number(self.b, self.b.emit(op))

    def like(self, other: Number | float) -> Number:
        """A Python number becomes a constant of this one's type."""
        return other if isinstance(other, Number) else self.result_of(arith.Constant(arith.number_of(other, self.type)))

    def apply(self, op_class: Callable[..., Op], *others: Number | float) -> Number:
        return self.result_of(op_class(self.value, *[self.like(other).value for other in others]))

    def cast(self, op_class: type[arith.Cast], element: Type) -> Number:
        return self.result_of(op_class(self.value, self.type.with_element(element)))

    def reinterpreted(self) -> Number:
        """A float's bits, or the float with these bits."""
        width = arith.element_bits(self.type)
        return self.cast(arith.Bitcast, IntegerType(width) if self.is_float else _FLOATS[width])

    def unless(self, condition: Number, other: Number | float) -> Number:
        """`other` where the condition holds."""
        return self.result_of(arith.Select(condition.value, self.like(other).value, self.value))

    def polynomial(self, coefficients: Sequence[float]) -> Number:
        """The constant term comes first."""
        total = self.like(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = total * self + coefficient
        return total

    def __neg__(self) -> Number:
        return self.apply(arith.NegF) if self.is_float else 0 - self

    __add__ = __radd__ = _operator(arith.AddI, arith.AddF)
    __mul__ = __rmul__ = _operator(arith.MulI, arith.MulF)
    __sub__ = _operator(arith.SubI, arith.SubF)
    __rsub__ = _operator(arith.SubI, arith.SubF, reflected=True)
    __truediv__ = _operator(arith.DivUI, arith.DivF)
    __rtruediv__ = _operator(arith.DivUI, arith.DivF, reflected=True)
    __mod__ = _operator(arith.RemUI)
    __and__ = _operator(arith.AndI)
    __or__ = _operator(arith.OrI)
    __xor__ = _operator(arith.XorI)
    __lshift__ = _operator(arith.ShLI)
    __rshift__ = _operator(arith.ShRUI)
    __lt__ = _comparison("lt")
    __le__ = _comparison("le")
    __gt__ = _comparison("gt")
    __ge__ = _comparison("ge")
    equals = _comparison("eq")
