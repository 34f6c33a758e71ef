"""In generic form, a named linalg op spells out its body, which need not be the one that its name stands for."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.dialects.linalg.scalars import UnsupportedTypeError
from pyopt.interfaces.constants import constant_of
from pyopt.ir.core import Block, Op, Value, types_of
from pyopt.ir.diagnostics import report
from pyopt.rewrite.rewriter import Rewriter


def generalize_misnamed_ops(root: Op) -> None:
    """The body wins, since the custom form and many patterns would go by the name alone."""
    for op in root.walk()[1:]:
        if isinstance(op, linalg.NamedOp | linalg.Rearrangement) and not _has_own_body(op):
            report(op.warning(f"the body is not that of '{op.name}', so the op is read as a 'linalg.generic'"))
            Rewriter.preceding(op).replace_with(op, linalg.Generic.spelling_out(op))


def _has_own_body(op: linalg.NamedOp | linalg.Rearrangement) -> bool:
    try:
        own = op.implied_body(op.loc)
    except UnsupportedTypeError:
        return False
    numbers: dict[object, int] = {}
    is_plain = all(inner.pure and not inner.regions for inner in op.payload)
    return is_plain and _expression(op.payload, numbers) == _expression(own.entry, numbers)


def _expression(body: Block, numbers: dict[object, int]) -> object:
    """Equal for bodies that yield the same, whatever their flags and wherever their constants stand."""
    known: dict[Value, object] = {argument: ("argument", argument.index) for argument in body.arguments}

    def number(value: Value) -> int:
        return numbers.setdefault(constant_of(value) or known.get(value, value), len(numbers))

    for op in body.without_terminator():
        operands = [number(value) for value in op.operands]
        loop = op.dim if isinstance(op, linalg.Index) else None
        key = type(op), loop, types_of(op.results), *(sorted(operands) if op.commutative else operands)
        known.update((result, (key, result.index)) for result in op.results)
    return list(map(number, body.terminator.operands))
