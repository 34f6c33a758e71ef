"""LLVM frees the stack only at a return, so a `memref.alloca` in a loop would take more of it in each iteration."""

from __future__ import annotations

from pyopt.analysis.repetition import Repetition
from pyopt.conversions.to_llvm.lifetimes import gives_buffer, only_accesses, uses_through_views
from pyopt.dialects import func, llvm, memref
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.control_flow import LoopLike
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.shaped import UnrankedMemRefType
from pyopt.rewrite.builder import Builder


def bound_stack_in_loops(function: FunctionLike) -> None:
    """A static buffer gets one slot for all iterations, and a dynamic one is freed at the end of each."""
    repetition, entry = Repetition(), function.function_body.entry
    bodies: dict[Block, LoopLike] = {}
    for alloca in function.find_all(memref.Alloca):
        loop = next(repetition.loops_around(alloca), None)
        if loop is None or alloca.enclosing(FunctionLike) is not function or not _ends_with(alloca.memref, loop):
            continue
        if isinstance(alloca.parent, memref.AllocaScope):
            continue
        if not alloca.operands:
            entry.insert(alloca, entry.first)
        elif isinstance(loop, LoopLike):
            bodies.update({region.entry: loop for region in loop.loop_regions if region.contains(alloca.region)})
    for body, loop in bodies.items():
        if body.next is None and not any(_keeps_stack(op, loop) for top in body for op in top.walk()):
            assert body.first
            saved = Builder.preceding(body.first).emit(llvm.StackSave())
            Builder.preceding(body.terminator).insert(llvm.StackRestore(saved))


def _keeps_stack(op: Op, loop: LoopLike) -> bool:
    """Whether it takes stack that may be needed after the iteration, as the descriptor of an unranked memref does."""
    if isinstance(op, llvm.Alloca):
        return True
    takers = [each for each in op.results if isinstance(op, memref.Alloca) or isinstance(each.type, UnrankedMemRefType)]
    return not all(_ends_with(buffer, loop) for buffer in takers)


def _ends_with(buffer: Value, loop: LoopLike | Block) -> bool:
    """Whether nothing can refer to it once the iteration has come to its terminator."""
    # A callee may keep it only as long as it lives, which in such a loop is for one iteration.
    may_lend = isinstance(loop, LoopLike) and loop.allocation_scope
    for user, position in uses_through_views(buffer):
        is_loan = may_lend and isinstance(user, func.Call) and not gives_buffer(user)
        if not (is_loan or only_accesses(user, position)) or any(op.terminator for op in user.ancestors()):
            return False
    return True
