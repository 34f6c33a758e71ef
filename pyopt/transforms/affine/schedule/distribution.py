"""Splits a loop into several over the same range, each with a part of its body."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise

from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.dependences import conflicts
from pyopt.dialects.affine.analysis.loops import induction_variables
from pyopt.dialects.affine.analysis.touches import Memory
from pyopt.ir.core import Op
from pyopt.rewrite.rewriter import Rewriter


def distribute(loop: affine.For, alone: Collection[Op], memory: Memory) -> list[affine.For]:
    """Give each op of `alone` a copy of `loop` to itself, where that is legal. It gives the loops that result."""
    ops, cuts = loop.body.entry.without_terminator(), set[int]()
    for position in [ops.index(op) for op in alone] if not loop.inits else ():
        sides = {position, position + 1} - {0, len(ops)}
        if all(_can_cut(loop, ops[:cut], ops[cut:], memory) for cut in sides):
            cuts |= sides
    loops, r = [loop], Rewriter(loop.loc)
    for start, stop in pairwise([*sorted(cuts), len(ops)]):
        r.after(loops[-1])
        loops.append(new := r.insert(affine.For.build(loop.lower_bound, loop.upper_bound, loop.step)))
        r.at_start(new.body.entry)
        for op in ops[start:stop]:
            r.move(op)
        r.replace_uses(loop.induction_variable, new.induction_variable, lambda user, _: loops[-1].contains(user))
    return loops


def _can_cut(loop: affine.For, before: Sequence[Op], after: Sequence[Op], memory: Memory) -> bool:
    """Whether all iterations of `before` may run ahead of all of `after`."""
    if any(value.op in before for op in after for inner in op.walk() for value in inner.operands):
        return False
    depth = len(induction_variables(loop)) + 1
    backward = conflicts(memory.touches_in(*after), memory, memory.touches_in(*before))
    return not any(each.at_depth(depth) for each in backward)
