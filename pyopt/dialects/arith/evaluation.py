"""Computes on constants, element by element where they are dense. Poison in gives poison out."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from pyopt.dialects.ub import POISON
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr, to_signed, to_unsigned
from pyopt.ir.elements import DenseElementsAttr, number_attr
from pyopt.ir.shaped import ShapedType
from pyopt.ir.types import FloatType, NumberType, Type
from pyopt.support.floats import FloatFormat

#: From two numbers and their width to a number, or None where the result is undefined. The arguments are
#: signed, and the result is wrapped afterwards.
IntegerFunction = Callable[[int, int, int], int | None]


def evaluate(
    constants: Sequence[Attribute | None], type: Type, function: Callable[..., int | None]
) -> Attribute | None:
    """A constant of `type`, from `function` of signed integers and float bits; None if it ever gives None."""
    if POISON in constants:
        return POISON
    if not all(constants):
        return None
    columns = [_numbers(constant) for constant in constants]
    element = type.scalar
    if None in columns or not isinstance(element, NumberType):
        return None
    count = max(len(column or ()) for column in columns)
    rows = zip(*[column * (count if len(column) == 1 else 1) for column in columns if column is not None], strict=False)
    results = []
    for row in rows:
        if (result := function(*row)) is None:
            return None
        results.append(result)
    if element is type:
        return number_attr(results[0], element)
    return DenseElementsAttr.of_numbers(type, results) if isinstance(type, ShapedType) and type.is_static else None


def _numbers(constant: Attribute | None) -> tuple[int, ...] | None:
    if isinstance(constant, IntegerAttr):
        return (constant.signed,)
    if isinstance(constant, FloatAttr):
        return (constant.bits,)
    if not isinstance(constant, DenseElementsAttr):
        return None
    numbers = constant.stored_numbers
    # `true` is stored as 1, but as a signed number it is -1.
    return tuple([-number for number in numbers]) if constant.number_type.bits == 1 else numbers


def _scalar_of(constant: Attribute | None) -> Attribute | None:
    """A scalar constant itself, or the element of a splat."""
    return constant.splat if isinstance(constant, DenseElementsAttr) else constant


def is_integer(constant: Attribute | None, value: int) -> bool:
    """Whether `constant` is `value` modulo its width, or a splat of that."""
    scalar = _scalar_of(constant)
    return isinstance(scalar, IntegerAttr) and scalar is IntegerAttr(value, scalar.type)


def is_float(constant: Attribute | None, value: float) -> bool:
    """Whether `constant` is exactly `value`, in the sign of a zero too, or a splat of that."""
    scalar = _scalar_of(constant)
    return isinstance(scalar, FloatAttr) and scalar.value == value and scalar is FloatAttr.of(value, scalar.type)


def is_nan(constant: Attribute | None) -> bool:
    scalar = _scalar_of(constant)
    return isinstance(scalar, FloatAttr) and scalar.type.format.is_nan(scalar.bits)


def format_of(type: Type) -> FloatFormat:
    element = type.scalar
    assert isinstance(element, FloatType)
    return element.format


def signed(function: Callable[[int, int], int]) -> IntegerFunction:
    return lambda a, b, width: function(a, b)


def unsigned(function: Callable[[int, int], int]) -> IntegerFunction:
    return lambda a, b, width: function(to_unsigned(a, width), to_unsigned(b, width))


def _dividing(function: IntegerFunction) -> IntegerFunction:
    return lambda a, b, width: function(a, b, width) if b else None


def _signed_division(divide: Callable[[int, int], int]) -> IntegerFunction:
    def checked(a: int, b: int, width: int) -> int | None:
        quotient = divide(a, b)
        return quotient if to_signed(quotient, width) == quotient else None

    return _dividing(checked)


def _shift(function: IntegerFunction) -> IntegerFunction:
    def checked(a: int, b: int, width: int) -> int | None:
        amount = to_unsigned(b, width)
        return function(a, amount, width) if amount < width else None

    return checked


def _truncated(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _ceiled(a: int, b: int) -> int:
    return -(-a // b)


#: By arith's mnemonic.
INTEGER_FUNCTIONS: dict[str, IntegerFunction] = {
    "addi": signed(operator.add),
    "subi": signed(operator.sub),
    "muli": signed(operator.mul),
    "divsi": _signed_division(_truncated),
    "ceildivsi": _signed_division(_ceiled),
    "floordivsi": _signed_division(operator.floordiv),
    "remsi": _dividing(signed(lambda a, b: a - _truncated(a, b) * b)),
    "divui": _dividing(unsigned(operator.floordiv)),
    "ceildivui": _dividing(unsigned(_ceiled)),
    "remui": _dividing(unsigned(operator.mod)),
    "andi": signed(operator.and_),
    "ori": signed(operator.or_),
    "xori": signed(operator.xor),
    "shli": _shift(signed(operator.lshift)),
    "shrsi": _shift(signed(operator.rshift)),
    "shrui": _shift(unsigned(operator.rshift)),
    "maxsi": signed(max),
    "minsi": signed(min),
    "maxui": unsigned(max),
    "minui": unsigned(min),
}

_RELATIONS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
#: By predicate.
INTEGER_COMPARISONS: dict[str, IntegerFunction] = {
    "eq": signed(operator.eq),
    "ne": signed(operator.ne),
    **{f"s{name}": signed(relation) for name, relation in _RELATIONS.items()},
    **{f"u{name}": unsigned(relation) for name, relation in _RELATIONS.items()},
}


def holds(predicate: str, order: int | None) -> bool:
    """Whether a float predicate holds of two floats that compare as `order`."""
    if predicate in ("true", "false", "ord", "uno"):
        return predicate in ("true", "uno" if order is None else "ord")
    if order is None:
        return predicate[0] == "u"
    return bool((_RELATIONS | {"eq": operator.eq, "ne": operator.ne})[predicate[1:]](order, 0))


def swapped(predicate: str) -> str:
    """The integer predicate for the operands in the other order."""
    return predicate.translate(str.maketrans("lg", "gl"))


def inverted(predicate: str) -> str:
    """The integer predicate that holds exactly when this one does not."""
    return {"eq": "ne", "ne": "eq"}.get(predicate) or predicate.translate(str.maketrans("lgte", "glet"))
