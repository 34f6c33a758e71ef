"""Lets the threads of a block take turns on one processor.

A kernel is cut at each barrier. It becomes a function that takes a thread on from one such place to the next, and gives
that place's number. Values that live across a cut are kept in a buffer with an element for each thread.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, cf, func, gpu, memref, scf
from pyopt.dialects.cf.ops import case_values_attribute
from pyopt.interfaces.constants import ConstantLike
from pyopt.interfaces.control_flow import LoopRange
from pyopt.ir.core import Block, Region
from pyopt.ir.diagnostics import error_at
from pyopt.ir.dominance import Dominance
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import I32
from pyopt.ir.values import Value
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.gpu.collectives import AMONG_LANES
from pyopt.transforms.scf.loop_builder import LoopBuilder

#: Where a thread starts, and where one that has ended stands.
START, END = 0, (1 << 31) - 1


def place_number(b: Builder, number: int) -> Value:
    return b.emit(arith.Constant.of(number, I32))


def cut_at_barriers(function: func.Func, dispatch: Block, place: Value) -> list[gpu.Barrier]:
    """`dispatch` is to become the entry. Gives the barriers by their numbers from 1: those among lanes come first."""
    b, start = Rewriter(function.loc), function.body.entry
    barriers = sorted(function.find_all(gpu.Barrier), key=lambda barrier: AMONG_LANES not in barrier.attributes)
    for end in function.find_all(func.Return):
        end.values = [place_number(Builder.preceding(end), END)]
    continuations = []
    for number, barrier in enumerate(barriers, 1):
        if barrier.parent is not function or barrier.block is None:
            raise barrier.plain_error(
                f"cannot wait for other threads inside '{barrier.parent and barrier.parent.name}'"
            )
        b.at_end(barrier.block)
        continuations.append(b.split_block(barrier))
        b.insert(func.Return([place_number(b, number)]))
        barrier.erase()
    function.body.insert(dispatch, start)
    b.at_end(dispatch)
    cases = case_values_attribute(range(1, len(barriers) + 1), place)
    b.insert(cf.Switch(place, start, (), cases, continuations, [()] * len(barriers)))
    return barriers


def keep_across_cuts(function: func.Func, thread: Value) -> Sequence[Value]:
    """Gives the buffers that this takes, which become further arguments."""
    dominance, b, buffers = Dominance(), Rewriter(function.loc), []
    values = [
        value for block in function.body for value in (*block.arguments, *(each for op in block for each in op.results))
    ]
    far_uses = {value: [use for use in value.uses if not dominance.is_available(value, use[0])] for value in values}
    for value, uses in far_uses.items():
        if uses and not isinstance(value.op, ConstantLike):
            if not (value.type.is_memref_element or isinstance(value.type, MemRefType)):
                raise error_at(value.loc, f"a value of type '{value.type}' cannot be kept across a barrier")
            buffers.append(function.body.entry.add_argument(MemRefType((DYNAMIC,), value.type)))
            b.after_value(value)
            b.insert(memref.Store(value, buffers[-1], [thread]))
        for user, position in uses:
            b.before(user)
            again = value.op.clone() if isinstance(value.op, ConstantLike) else memref.Load(buffers[-1], [thread])
            user.set_operand(position, b.emit(again))
    return buffers


def _complaint(barrier: gpu.Barrier) -> str:
    """A program that is not guarded prints only this."""
    place = barrier.loc.resolve().file_location()
    return f"not all threads of the block reach {f'the barrier on line {place.line}' if place else 'a barrier'}"


def take_turns(
    b: LoopBuilder, count: Value, barriers: Sequence[gpu.Barrier], go_on: Callable[[Value, Value], Value]
) -> None:
    """Each round lets go the threads at the place with the least number. `go_on` takes a thread and its place."""
    places = b.emit(memref.Alloc(MemRefType((DYNAMIC,), I32), [count]))
    everyone, start = LoopRange(0, count, 1), place_number(b, START)
    b.loop(everyone, (), lambda thread, _: b.insert(memref.Store(start, places, [thread])).results)
    rounds = b.insert(scf.While([start], [I32], Region(Block([I32])), Region(Block([I32]))))
    b.insert(memref.Dealloc(places))
    (released,) = rounds.before.arguments

    def turn(thread: Value, extremes: Sequence[Value]) -> Sequence[Value]:
        place = b.emit(memref.Load(places, [thread]))
        (place,) = b.guarded(b.compare("eq", place, released), lambda: [go_on(thread, place)], [place])
        b.insert(memref.Store(place, places, [thread]))
        return b.apply(arith.MinSI, extremes[0], place), b.apply(arith.MaxSI, extremes[1], place)

    with b.at_end(rounds.before.entry):
        least, most = b.loop(everyone, [place_number(b, END), start], turn)
        together = b.compare("eq", least, most)
        for number, barrier in enumerate(barriers, 1):
            if AMONG_LANES not in barrier.attributes:
                is_fine = b.apply(arith.OrI, together, b.compare("ne", least, place_number(b, number)))
                b.insert(cf.Assert(is_fine, _complaint(barrier))).loc = barrier.loc
        b.insert(scf.Condition(b.compare("ne", least, place_number(b, END)), [least]))
    with b.at_end(rounds.after.entry):
        b.insert(scf.Yield(rounds.after.arguments))
