"""Which values are the same constant whenever they are computed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.analysis.dataflow.sparse import SparseForward
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value
from pyopt.rewrite.folding import IN_PLACE, fold


class Constancy(NamedTuple):
    """A constant and the op whose dialect can make it again, or neither."""

    constant: Attribute | None
    origin: Op | None


VARYING = Constancy(None, None)


class ConstantPropagation(SparseForward[Constancy]):
    """Finds constants by folding. As the first analysis of `solve`, it rules out the branches not taken."""

    def unknown(self, value: Value) -> Constancy:
        return VARYING

    def join(self, known: Constancy, new: Constancy) -> Constancy:
        return known if known.constant == new.constant else VARYING

    def as_constant(self, fact: Constancy) -> Attribute | None:
        return fact.constant

    def transfer(self, op: Op, operands: Sequence[Constancy]) -> Sequence[Constancy | Value] | None:
        if isinstance(op, ConstantLike):
            return [Constancy(op.constant, op)]
        values, properties, attributes = op.operands, op.properties, op.attributes
        before, folded = op.previous, fold(op, [fact.constant for fact in operands])
        # A fold that knows only some results gives their users new constants, which must not look unreached.
        made = op.previous
        while made and made is not before:
            self.learn(made.results[0], VARYING)
            made = made.previous
        # The constants are only a guess, so a change in place must not last.
        if op.operands != values:
            op.set_operands(values)
        op.properties, op.attributes = properties, attributes
        if folded is None or folded is IN_PLACE:
            return None
        return [each if isinstance(each, Value) else Constancy(each, op) for each in folded]
