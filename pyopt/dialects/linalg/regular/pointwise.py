"""Named ops that apply one function to each element."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from pyopt.dialects.linalg.attributes import arity_of
from pyopt.dialects.linalg.named import NamedOp
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.ir.core import Value


class Pointwise(NamedOp):
    #: What it applies, where that is not its own name.
    function: ClassVar[str]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.function = vars(cls).get("function") or cls.name.removeprefix("linalg.")
        cls.arity = arity_of(cls.function) + 1

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        return b.apply(self.function, *arguments[:-1])


class Exp(Pointwise, name="linalg.exp"): ...


class Log(Pointwise, name="linalg.log"): ...


class Abs(Pointwise, name="linalg.abs"): ...


class Ceil(Pointwise, name="linalg.ceil"): ...


class Floor(Pointwise, name="linalg.floor"): ...


class Negf(Pointwise, name="linalg.negf"): ...


class Reciprocal(Pointwise, name="linalg.reciprocal"): ...


class Round(Pointwise, name="linalg.round"): ...


class Sqrt(Pointwise, name="linalg.sqrt"): ...


class Rsqrt(Pointwise, name="linalg.rsqrt"): ...


class Square(Pointwise, name="linalg.square"): ...


class Tanh(Pointwise, name="linalg.tanh"): ...


class Erf(Pointwise, name="linalg.erf"): ...


class Add(Pointwise, name="linalg.add"): ...


class Sub(Pointwise, name="linalg.sub"): ...


class Mul(Pointwise, name="linalg.mul"): ...


class Div(Pointwise, name="linalg.div"): ...


class DivUnsigned(Pointwise, name="linalg.div_unsigned"): ...


class Powf(Pointwise, name="linalg.powf"): ...


class Select(Pointwise, name="linalg.select"): ...


class Max(Pointwise, name="linalg.max"):
    function = "max_signed"


class Min(Pointwise, name="linalg.min"):
    function = "min_signed"
