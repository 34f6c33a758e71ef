"""Folds: simplifications of one op that create no op other than constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, Final, Literal, TypeVar

from pyopt.interfaces.casts import CastLike
from pyopt.interfaces.constants import constant_of
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value, per_class
from pyopt.ir.types import IntegerType, Type
from pyopt.support.limits import MAX_FOLDED_WIDTH

#: The constant value of each operand, where it has one.
Constants = Sequence[Attribute | None]
#: What a fold returns: a replacement for each result (or for the only one), `IN_PLACE` if it changed the
#: op's own operands or properties, or None (or False) if it does not apply.
Folded = Value | Attribute | Sequence[Value | Attribute] | bool | None
IN_PLACE: Final = True

FoldT = TypeVar("FoldT", bound=Callable[[Any, Constants], Folded])

_folds: dict[type[Op], Callable[[Any, Constants], Folded]] = {}


def folds(*op_classes: type[Op]) -> Callable[[FoldT], FoldT]:
    """Make the decorated function the fold of these classes, and of their subclasses that have none."""

    def register(function: FoldT) -> FoldT:
        _folds.update(dict.fromkeys(op_classes, function))
        return function

    return register


def load_rewrites(op_class: type[Op]) -> None:
    """Import the folds and patterns of the op's dialect."""
    if op_class.registered and (dialect := registry.find_dialect(op_class.name.partition(".")[0])):
        for module in dialect.rewrites:
            import_module(module)


@per_class
def _fold_of(op_class: type[Op]) -> Callable[[Any, Constants], Folded] | None:
    load_rewrites(op_class)
    return next((_folds[base] for base in op_class.__mro__ if base in _folds), None)


def fold(op: Op, constants: Constants | None = None) -> Sequence[Value | Attribute] | Literal[True] | None:
    """A replacement for each result, `IN_PLACE`, or None. `constants` defaults to those of the operands."""
    own_fold = _fold_of(type(op))
    if not (own_fold or op.commutative or isinstance(op, CastLike)):
        return None
    if constants is None:
        constants = list(map(constant_of, op.operands))
    has_constants = any(constants)
    folded = own_fold(op, constants) if own_fold and not (has_constants and _is_too_wide(constants)) else None
    if folded is None and not has_constants and not isinstance(op, CastLike):
        return None
    replacements = (folded,) if isinstance(folded, (Value, Attribute)) else folded
    if replacements and replacements is not IN_PLACE and tuple(replacements) != op.results:
        return replacements
    if isinstance(op, CastLike) and len(op.operands) == 1 and op.operands[0].type is op.results[0].type:
        return op.operands
    moved = op.commutative and any(constants[:-1]) and _move_constants_right(op, constants)
    return IN_PLACE if moved or replacements else None


def _is_too_wide(constants: Constants) -> bool:
    for constant in constants:
        type = constant and constant.value_type
        if type and isinstance(number := type.scalar, IntegerType) and number.bits > MAX_FOLDED_WIDTH:
            return True
    return False


def _move_constants_right(op: Op, constants: Constants) -> bool:
    order = sorted(range(len(constants)), key=lambda index: constants[index] is not None)
    if order == sorted(order):
        return False
    op.set_operands([op.operands[index] for index in order])
    return True


def constant_op(origin: Op, value: Attribute, type: Type) -> Op | None:
    """A detached constant for a result of `origin`, from its dialect; None if that has no such constant."""
    dialect = registry.find_dialect(origin.dialect)
    constant = dialect.constant(value, type) if dialect and dialect.constant else None
    if constant:
        constant.loc = origin.loc
    return constant


def materialize(op: Op, replacements: Sequence[Value | Attribute]) -> tuple[list[Value], list[Op]] | None:
    """The replacements as values, and the detached constants among their definitions."""
    values: list[Value] = []
    constants: list[Op] = []
    for result, replacement in zip(op.results, replacements, strict=True):
        if isinstance(replacement, Value):
            values.append(replacement)
        elif constant := constant_op(op, replacement, result.type):
            constants.append(constant)
            values.append(constant.results[0])
        else:
            return None
    return values, constants


def fold_fully(op: Op) -> tuple[list[Value], list[Op]] | Literal[True] | None:
    """Fold in place for as long as that works, and then as `materialize` gives it if it can."""
    folded = first = fold(op)
    while folded is IN_PLACE:
        folded = fold(op)
    return (materialize(op, folded) if folded else None) or (IN_PLACE if first is IN_PLACE else None)
