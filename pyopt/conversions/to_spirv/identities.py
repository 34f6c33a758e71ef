"""Keeps a driver from simplifying floats as if they were real numbers.

Whatever the decorations and execution modes say, Mesa takes `x * 0` and `x - x` for 0, `x + 0` for `x`, and a
constant -0 for 0. So it must not learn that an operand is zero, or that two are equal.
"""

from __future__ import annotations

from pyopt.dialects import arith, spirv
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import FloatAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.types import FloatType
from pyopt.transforms.arith.terms import Formula
from pyopt.transforms.scf.loop_builder import LoopBuilder

_NO_SPECIAL_NUMBERS = frozenset(("nnan", "ninf", "nsz"))
#: Any number that takes part in no identity.
_DECOY = 3


def hide_identities(kernel: spirv.Func, never_zero: Value) -> None:
    """`never_zero` is an integer that the kernel loads at its start."""
    b = LoopBuilder()
    from_memory: set[Value] = set()
    for op in kernel.walk():
        if isinstance(op, spirv.Load) or not from_memory.isdisjoint(op.operands):
            from_memory.update(op.results)
        for position, value in enumerate(op.operands) if _is_at_risk(op) else ():
            may_be_zero = value not in from_memory and not _is_other_constant(value)
            if isinstance(value.type, FloatType) and (may_be_zero or (position and _may_cancel(op))):
                b.before(op)
                b.loc = op.loc
                op.set_operand(
                    position, Formula(b).term(value).unless(Formula(b).term(never_zero).equals(0), _DECOY).value
                )


def _is_at_risk(op: Op) -> bool:
    if isinstance(op, arith.AddF | arith.SubF | arith.MulF | arith.DivF):
        return not op.fastmath >= _NO_SPECIAL_NUMBERS
    return isinstance(op, arith.Select)


def _is_other_constant(value: Value) -> bool:
    return isinstance(constant := constant_of(value), FloatAttr) and constant.value != 0


def _may_cancel(op: Op) -> bool:
    """A driver may find two values equal that are not the same here."""
    has_negation = isinstance(op, arith.AddF) and any(each.defined_by(arith.NegF) for each in op.operands)
    return (has_negation or isinstance(op, arith.SubF)) and all(constant_of(each) is None for each in op.operands)
