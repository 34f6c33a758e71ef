"""Ops that only change a value's type."""

from __future__ import annotations

from pyopt.ir.core import Op
from pyopt.ir.types import Type


class CastLike(Op):
    """An op that gives its one operand another type. A cast to the same type folds away."""

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        raise NotImplementedError

    def verify_interface(self) -> None:
        source, target = self.operands[0].type, self.results[0].type
        if not self.can_cast(source, target):
            raise self.error(f"operand type '{source}' and result type '{target}' are cast incompatible")
