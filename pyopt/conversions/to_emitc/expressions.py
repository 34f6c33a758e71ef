"""`--form-expressions`: operators whose results are used once join the expression that uses them."""

from __future__ import annotations

from collections import deque

from pyopt.dialects import emitc
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.types import IntegerType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder


@declare_pass("form-expressions", title="FormExpressionsPass")
def form_expressions(root: Op) -> None:
    """Gather C operators into expressions."""
    for op in reversed(root.walk()):
        if op is not root and op.block and _is_term(op) and not isinstance(op.parent, emitc.Expression):
            _gather(op)


def _is_term(op: Op) -> bool:
    return isinstance(op, emitc.CExpression | emitc.Expression) and len(op.results) == 1


def _can_join(value: Value) -> bool:
    op = value.op
    if not (isinstance(op, emitc.CExpression | emitc.Expression) and _is_term(op) and value.has_one_use):
        return False
    if isinstance(op, emitc.Expression):
        return not (op.has_side_effects or op.do_not_inline) and _keeps_its_type(op.root)
    return not op.has_side_effects and _keeps_its_type(op)


def _keeps_its_type(op: Op) -> bool:
    """Whether its text has the right value without a variable: C takes small literals and narrow sums as int."""
    type = op.results[0].type
    if isinstance(op, emitc.Constant):
        is_int = isinstance(type, IntegerType) and type.width + (type.signedness == "u") <= 32
        return is_int or emitc.is_float(type) or isinstance(op.value, emitc.OpaqueAttr)
    can_outgrow = isinstance(
        op, emitc.Add | emitc.Sub | emitc.Mul | emitc.LeftShift | emitc.BitwiseNot | emitc.UnaryMinus
    )
    return not (can_outgrow and isinstance(type, IntegerType) and type.width < 32)


def _gather(last: Op) -> None:
    """Replace `last`, and all that can join it, by one expression."""
    members, inputs, pending = [last], dict[Value, None](), deque(last.operands)
    while pending:
        value = pending.popleft()
        if value.op and _can_join(value):
            members.append(value.op)
            pending += value.op.operands
        else:
            inputs[value] = None
    if isinstance(last, emitc.Expression) and len(members) == 1:
        return
    body, (result,) = Block(types_of(inputs), last.loc), last.results
    do_not_inline = isinstance(last, emitc.Expression) and last.do_not_inline
    b = Builder.preceding(last)
    expression = b.emit(emitc.Expression(list(inputs), result.type, Region(body), do_not_inline))
    mapping: dict[Value, Value] = dict(zip(inputs, body.arguments, strict=True))
    b.at_end(body)
    for member in reversed(members):
        if isinstance(member, emitc.Expression):
            mapping.update(zip(member.body.arguments, [mapping[value] for value in member.inputs], strict=True))
            for inner in member.body.entry.without_terminator():
                b.clone(inner, mapping)
            mapping[member.result] = mapping[member.root.results[0]]
        else:
            b.clone(member, mapping)
    b.insert(emitc.Yield(mapping[result]))
    for constant in reversed([op for op in body if isinstance(op, emitc.Constant)]):
        body.insert(constant, body.first)
    result.replace_all_uses_with(expression)
    for member in members:
        member.erase()
