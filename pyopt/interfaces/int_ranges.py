"""What an op says about the bounds of its integer results."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from pyopt.interfaces.attached import Interface, SubjectT, implements
from pyopt.ir.core import Op
from pyopt.ir.types import IndexType, IntegerType, Type
from pyopt.ir.values import Value
from pyopt.support.int_ranges import IntRange

RuleT = TypeVar("RuleT", bound=Callable[..., IntRange | None])


class ResultRange(Interface[SubjectT]):
    """Of an op with one result. The range of a vector or tensor covers all its elements."""

    topic = "ranges"

    def result_range(self, operands: Sequence[IntRange]) -> IntRange | None:
        """None if nothing is known."""
        raise NotImplementedError


class ArgumentRange(Interface[SubjectT]):
    """Of an op that bounds the arguments of its region."""

    topic = "ranges"

    def argument_range(self, argument: Value, operands: Mapping[Value, IntRange]) -> IntRange | None:
        """None if nothing is known."""
        raise NotImplementedError


def range_of(*op_classes: type[Op]) -> Callable[[RuleT], RuleT]:
    """Make the decorated function, of an op and the range of each operand, the `ResultRange` of these classes."""

    def attach(rule: RuleT) -> RuleT:
        @implements(*op_classes)
        class ByRule(ResultRange[Any]):
            def result_range(self, operands: Sequence[IntRange]) -> IntRange | None:
                return rule(self.subject, *operands)

        return rule

    return attach


def range_width(type: Type) -> int:
    """That of an integer or its elements; 0 for any other type."""
    element = type.scalar
    return element.bits if isinstance(element, IntegerType | IndexType) else 0
