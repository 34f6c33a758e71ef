"""The canonical forms of branches and assertions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyopt.dialects import arith, ub
from pyopt.dialects.cf.ops import Assert, Br, CondBr, Switch, case_values_attribute
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import TRUE, bool_attr
from pyopt.ir.core import Block, Op, Value
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


class _Edge(NamedTuple):
    block: Block
    arguments: Sequence[Value]

    def shortcut(self) -> _Edge:
        """The edge to the next block, if this one's block does nothing but branch there."""
        block, jump = self.block, self.block.first
        if not isinstance(jump, Br) or any(user is not jump for value in block.arguments for user, _ in value.uses):
            return self
        seen = {block}
        while isinstance(block.last, Br):
            if (block := block.last.destination) in seen:
                return self
            seen.add(block)
        passed: dict[Value, Value] = dict(zip(self.block.arguments, self.arguments, strict=True))
        return _Edge(jump.destination, tuple([passed.get(value, value) for value in jump.arguments]))


def _edges(op: Branch) -> list[_Edge]:
    if isinstance(op, Switch):
        return list(map(_Edge, op.successors, (op.default_arguments, *op.case_arguments)))
    return [_Edge(block, op.successor_operands(index)) for index, block in enumerate(op.successors)]


def _jump(op: Op, edge: _Edge, rewriter: Rewriter) -> bool:
    rewriter.replace_with(op, Br(*edge))
    return True


def _only_entry(block: Block | None) -> tuple[Op, int] | None:
    """The branch and the index of its successor, if that is the one edge into `block`."""
    return next(iter(block.uses)) if block and len(block.uses) == 1 else None


@canonical(Assert)
def true_assertion(op: Assert, rewriter: Rewriter) -> bool:
    """assert true  ->  nothing"""
    if constant_of(op.condition) is not TRUE:
        return False
    rewriter.erase(op)
    return True


@canonical(Br)
def join_blocks(op: Br, rewriter: Rewriter) -> bool:
    """A block that is entered only by one jump joins the block of that jump."""
    source, block, arguments = op.block, op.destination, op.arguments
    if source is None or block is source or len(block.uses) != 1 or any(value.block is block for value in arguments):
        return False
    rewriter.erase(op)
    rewriter.merge_blocks(block, source, arguments)
    return True


@canonical(Br)
def jump_to_jump(op: Br, rewriter: Rewriter) -> bool:
    """br ^a, where ^a: br ^b  ->  br ^b"""
    (edge,) = _edges(op)
    shorter = edge.shortcut()
    return shorter is not edge and _jump(op, shorter, rewriter)


@canonical(CondBr)
def constant_condition(op: CondBr, rewriter: Rewriter) -> bool:
    """cond_br true, ^a, ^b  ->  br ^a"""
    known = arith.splat_integer(op.condition)
    return known is not None and _jump(op, _edges(op)[not known.value], rewriter)


@canonical(CondBr)
def branch_to_jumps(op: CondBr, rewriter: Rewriter) -> bool:
    """cond_br c, ^a, ^b, where ^a: br ^c  ->  cond_br c, ^c, ^b"""
    then, otherwise = shorter = [edge.shortcut() for edge in _edges(op)]
    if shorter == _edges(op):
        return False
    rewriter.replace_with(op, CondBr(op.condition, *then, *otherwise, op.branch_weights))
    return True


@canonical(CondBr)
def one_destination(op: CondBr, rewriter: Rewriter) -> bool:
    """cond_br c, ^a(x), ^a(y)  ->  br ^a(select c, x, y)"""
    then, otherwise = _edges(op)
    if then.block is not otherwise.block or (then != otherwise and len(then.block.uses) > 2):
        return False
    pairs = zip(then.arguments, otherwise.arguments, strict=True)
    chosen = [x if x is y else rewriter.emit(arith.Select(op.condition, x, y)) for x, y in pairs]
    return _jump(op, _Edge(then.block, chosen), rewriter)


@canonical(CondBr)
def repeated_condition(op: CondBr, rewriter: Rewriter) -> bool:
    """A branch that is reached only by one side of a branch on the same condition goes the same way."""
    before, side = _only_entry(op.block) or (None, 0)
    return isinstance(before, CondBr) and before.condition is op.condition and _jump(op, _edges(op)[side], rewriter)


@canonical(CondBr)
def known_condition(op: CondBr, rewriter: Rewriter) -> bool:
    """In a block that only one side of the branch enters, the condition is a constant."""
    condition, changed = op.condition, False
    for block, truth in ((op.true_destination, True), (op.false_destination, False)):
        if len(block.uses) == 1 and (users := [user for user in reversed(block) if condition in user.operands]):
            known = rewriter.emit(arith.Constant(bool_attr(truth)))
            for user in users:
                with rewriter.modifying(user):
                    user.set_operands([known if value is condition else value for value in user.operands])
            changed = True
    return changed


@canonical(CondBr)
def unreachable_side(op: CondBr, rewriter: Rewriter) -> bool:
    """cond_br c, ^a, ^b, where ^a: unreachable  ->  br ^b"""
    then, otherwise = _edges(op)
    for dead, live in ((then, otherwise), (otherwise, then)):
        if isinstance(dead.block.first, ub.Unreachable):
            return _jump(op, live, rewriter)
    return False


def _cases(op: Switch) -> tuple[_Edge, list[tuple[int, _Edge]]]:
    default, *edges = _edges(op)
    return default, list(zip(op.cases, edges, strict=True))


def _switch_anew(op: Switch, default: _Edge, cases: Sequence[tuple[int, _Edge]], rewriter: Rewriter) -> bool:
    if (default, cases) == _cases(op):
        return False
    values = case_values_attribute([value for value, _ in cases], op.flag)
    blocks, arguments = [edge.block for _, edge in cases], [edge.arguments for _, edge in cases]
    rewriter.replace_with(op, Switch(op.flag, *default, values, blocks, arguments))
    return True


def _first_edges(cases: Sequence[tuple[int, _Edge]]) -> Mapping[int, _Edge]:
    return dict(reversed(cases))


def _jump_for(op: Switch, value: int, rewriter: Rewriter) -> bool:
    default, cases = _cases(op)
    return _jump(op, _first_edges(cases).get(value, default), rewriter)


@canonical(Switch)
def no_cases(op: Switch, rewriter: Rewriter) -> bool:
    """switch x, [default: ^a]  ->  br ^a"""
    return not op.case_destinations and _jump(op, _edges(op)[0], rewriter)


@canonical(Switch)
def cases_like_default(op: Switch, rewriter: Rewriter) -> bool:
    """switch x, [default: ^a, 1: ^a, 2: ^b]  ->  switch x, [default: ^a, 2: ^b]"""
    default, cases = _cases(op)
    taken = _first_edges(cases)
    return _switch_anew(op, default, [(value, edge) for value, edge in cases if taken[value] != default], rewriter)


@canonical(Switch)
def constant_flag(op: Switch, rewriter: Rewriter) -> bool:
    """switch 2, [default: ^a, 2: ^b]  ->  br ^b"""
    known = arith.splat_integer(op.flag)
    return known is not None and _jump_for(op, known.value, rewriter)


@canonical(Switch)
def switch_to_jumps(op: Switch, rewriter: Rewriter) -> bool:
    """switch x, [1: ^a], where ^a: br ^b  ->  switch x, [1: ^b]"""
    default, cases = _cases(op)
    return _switch_anew(op, default.shortcut(), [(value, edge.shortcut()) for value, edge in cases], rewriter)


@canonical(Switch)
def repeated_flag(op: Switch, rewriter: Rewriter) -> bool:
    """A switch that is reached only by one edge of a switch on the same value knows what that edge tells."""
    before, index = _only_entry(op.block) or (None, 0)
    if not isinstance(before, Switch) or before.flag is not op.flag:
        return False
    if index:
        return _jump_for(op, before.cases[index - 1], rewriter)
    (default, cases), excluded = _cases(op), set(before.cases)
    return _switch_anew(op, default, [(value, edge) for value, edge in cases if value not in excluded], rewriter)
