"""Named ops that apply one function to each element."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from pyopt.dialects.linalg.attributes import arity_of
from pyopt.dialects.linalg.named import NamedOp
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.ir.core import Value


class _Pointwise(NamedOp):
    #: What it applies, where that is not its own name.
    function: ClassVar[str]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.function = vars(cls).get("function") or cls.name.removeprefix("linalg.")
        cls.arity = arity_of(cls.function) + 1

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        return b.apply(self.function, *arguments[:-1])


class Exp(_Pointwise, name="linalg.exp"): ...


class Log(_Pointwise, name="linalg.log"): ...


class Abs(_Pointwise, name="linalg.abs"): ...


class Ceil(_Pointwise, name="linalg.ceil"): ...


class Floor(_Pointwise, name="linalg.floor"): ...


class Negf(_Pointwise, name="linalg.negf"): ...


class Reciprocal(_Pointwise, name="linalg.reciprocal"): ...


class Round(_Pointwise, name="linalg.round"): ...


class Sqrt(_Pointwise, name="linalg.sqrt"): ...


class Rsqrt(_Pointwise, name="linalg.rsqrt"): ...


class Square(_Pointwise, name="linalg.square"): ...


class Tanh(_Pointwise, name="linalg.tanh"): ...


class Erf(_Pointwise, name="linalg.erf"): ...


class Add(_Pointwise, name="linalg.add"): ...


class Sub(_Pointwise, name="linalg.sub"): ...


class Mul(_Pointwise, name="linalg.mul"): ...


class Div(_Pointwise, name="linalg.div"): ...


class DivUnsigned(_Pointwise, name="linalg.div_unsigned"): ...


class Powf(_Pointwise, name="linalg.powf"): ...


class Select(_Pointwise, name="linalg.select"): ...


class Max(_Pointwise, name="linalg.max"):
    function = "max_signed"


class Min(_Pointwise, name="linalg.min"):
    function = "min_signed"
