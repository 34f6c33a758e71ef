"""The C text of values: a variable's name, or the expression that is written in its place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.backend.cpp.spelling import attribute_text, name_text, type_text
from pyopt.dialects import emitc, func
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.types import INDEX

_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "three_way": "<=>"}
#: C's binary operators, from those that bind most loosely.
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<=>", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_CONDITIONAL, _PREFIX, _ATOM = 0, len(_LEVELS) + 1, len(_LEVELS) + 2

#: Ops that name something. They get no variable, and are written at each use.
_NAMING = (
    *(emitc.Literal, emitc.GetGlobal, emitc.GetField),
    *(emitc.Member, emitc.MemberOfPointer, emitc.Subscript, emitc.Dereference),
)


class Term(NamedTuple):
    text: str
    precedence: int = _ATOM

    def under(self, precedence: int) -> str:
        """As the operand of an operator of that precedence."""
        return f"({self.text})" if self.precedence <= precedence else self.text


def is_written_at_use(op: Op) -> bool:
    return isinstance(op, _NAMING) or (isinstance(op, emitc.Expression) and _is_inlined(op))


def _is_inlined(op: emitc.Expression) -> bool:
    if op.do_not_inline or not op.result.has_one_use:
        return False
    (user,) = op.result.users
    if isinstance(user, (*_NAMING, emitc.Expression, emitc.CExpression)):
        return False
    if not op.has_side_effects:
        return True
    # Its effects must keep their order, and C leaves that of an assignment's two sides open.
    if isinstance(user, emitc.Assign):
        return user is op.next and isinstance(user.place.op, emitc.Variable)
    return user is op.next and isinstance(user, emitc.If | emitc.Switch | emitc.Return)


class Terms:
    """The values of one function."""

    def __init__(self) -> None:
        self._names: dict[Value, str] = {}
        self._count = 0

    def new_name(self, letter: str = "v") -> str:
        self._count += 1
        return f"{letter}{self._count}"

    def name(self, value: Value, letter: str = "v") -> str:
        if value not in self._names:
            self._names[value] = self.new_name(letter)
        return self._names[value]

    def text(self, value: Value) -> str:
        return self.term(value).text

    def enclosed(self, value: Value) -> str:
        """Its text, in parentheses if it is an expression."""
        is_expression = isinstance(value.op, emitc.Expression) and is_written_at_use(value.op)
        return f"({self.text(value)})" if is_expression else self.text(value)

    def term(self, value: Value) -> Term:
        if value.op and is_written_at_use(value.op):
            return self.computation(value.op)
        return Term(self.name(value))

    def computation(self, op: Op) -> Term:
        """What computes the results of `op`."""
        operands = [self.term(value) for value in op.operands]
        if not isinstance(op, emitc.Expression):
            return _applied(op, operands)
        terms: dict[Value, Term] = dict(zip(op.body.arguments, operands, strict=True))
        for inner in op.body.entry.without_terminator():
            terms[inner.results[0]] = _applied(inner, [terms[value] for value in inner.operands])
        return terms[op.root.results[0]]


def _applied(op: Op, operands: Sequence[Term]) -> Term:
    match op:
        case emitc.Operator() if len(operands) == 2:
            sign = _COMPARISONS[op.predicate] if isinstance(op, emitc.Cmp) else op.sign
            return Term(f" {sign} ".join(term.under(_PRECEDENCE[sign]) for term in operands), _PRECEDENCE[sign])
        case emitc.Operator():
            return _prefixed(op.sign, operands[0])
        case emitc.Apply():
            return _prefixed(op.operator, operands[0])
        case emitc.AddressOf():
            return _prefixed("&", operands[0])
        case emitc.Dereference():
            return _prefixed("*", operands[0])
        case emitc.Cast():
            return _prefixed(f"({type_text(op, op.result.type)}) ", operands[0])
        case emitc.Conditional():
            return Term("{} ? {} : {}".format(*[term.under(_CONDITIONAL) for term in operands]), _CONDITIONAL)
        case emitc.Load():
            return operands[0]
        case emitc.Constant() | emitc.Variable():
            return Term(attribute_text(op, op.value))
        case emitc.Literal():
            return Term(op.value)
        case emitc.GetGlobal():
            return Term(name_text(op, op.symbol))
        case emitc.GetField():
            return Term(name_text(op, op.field_name))
        case emitc.Member() | emitc.MemberOfPointer():
            return Term(f"{operands[0].under(_PREFIX)}{'.' if isinstance(op, emitc.Member) else '->'}{op.member}")
        case emitc.Subscript():
            return Term(operands[0].under(_PREFIX) + "".join(f"[{index.text}]" for index in operands[1:]))
        case emitc.Call() | func.Call():
            return Term(f"{name_text(op, op.callee)}({', '.join(term.text for term in operands)})")
        case emitc.CallOpaque():
            return _opaque_call(op, [term.text for term in operands])
    raise op.error("unable to find printer for op")


def _prefixed(sign: str, operand: Term) -> Term:
    text = operand.under(_PREFIX)
    # Two minus signs in a row would be a decrement.
    return Term(f"{sign}({text})" if sign in ("-", "+") and text.startswith(sign) else sign + text, _PREFIX)


def _opaque_call(op: emitc.CallOpaque, operands: list[str]) -> Term:
    if op.args is not None:
        operands = [
            operands[each.value] if isinstance(each, IntegerAttr) and each.type is INDEX else attribute_text(op, each)
            for each in op.args
        ]
    callee = op.callee
    if op.template_args is not None:
        callee += f"<{', '.join(attribute_text(op, each) for each in op.template_args)}>"
    return Term(f"{callee}({', '.join(operands)})")
