"""Lets one iteration of an affine or scf loop do the work of several. The caller adjusts the bounds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby

from pyopt.dialects.structured_control import CountedLoop
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.rewrite.builder import Builder

#: Emits what the induction variable is so many iterations later.
LaterVariable = Callable[[Builder, int], Value]


def repeat_body(loop: CountedLoop, factor: int, later_variable: LaterVariable) -> None:
    body = loop.regions[0].entry
    ops, yielded, is_used = body.without_terminator(), loop.yielded, bool(loop.induction_variable.uses)
    b = Builder.preceding(body.terminator)
    carried = yielded
    for copy in range(1, factor):
        mapping: CloneMap = dict(zip(loop.iter_args, carried, strict=True))
        if is_used:
            mapping[loop.induction_variable] = later_variable(b, copy)
        for op in ops:
            b.clone(op, mapping)
        carried = [mapping.get(value, value) for value in yielded]
    body.terminator.set_operands(carried)


def runs_in(loop: CountedLoop) -> list[list[Op]]:
    """The stretches of ops between the loops of a nest, in the order of the text."""
    runs: list[list[Op]] = []
    for is_loop, ops in groupby(loop.regions[0].entry.without_terminator(), lambda op: type(op) is type(loop)):
        if is_loop:
            runs += [run for inner in ops if isinstance(inner, CountedLoop) for run in runs_in(inner)]
        else:
            runs.append(list(ops))
    return runs


def jam_copies(loop: CountedLoop, factor: int, later_variable: LaterVariable) -> None:
    """Repeat each run where it stands. The loops of the nest carry their values once for each copy."""
    runs = runs_in(loop)
    in_runs = {op for run in runs for each in run for op in each.walk()}
    mappings: list[CloneMap] = [{} for _ in range(1, factor)]
    carrying = [each for each in loop.find_all(type(loop)) if each not in in_runs]
    for each in carrying:
        _carry_copies(each, mappings)
    b = Builder(loop.loc)
    for copy, mapping in reversed(list(enumerate(mappings, 1))):
        for run in runs:
            b.after(run[-1])
            if loop.induction_variable.uses:
                mapping[loop.induction_variable] = later_variable(b, copy)
            for op in run:
                b.clone(op, mapping)
    for each in carrying:
        count = len(each.results) // factor
        bounds = each.operands[: len(each.operands) - len(each.results)]
        each.set_operands([*bounds, *_with_copies(each.initial_values[:count], mappings)])
        each.regions[0].entry.terminator.set_operands(_with_copies(each.yielded[:count], mappings))


def _with_copies(values: Sequence[Value], mappings: Sequence[CloneMap]) -> list[Value]:
    return [*values, *[mapping.get(value, value) for mapping in mappings for value in values]]


def _carry_copies(loop: CountedLoop, mappings: Sequence[CloneMap]) -> None:
    carried = list(zip(loop.initial_values, loop.iter_args, loop.yielded, loop.results, strict=True))
    for mapping in mappings:
        for init, argument, yielded, result in carried:
            mapping[argument], mapping[result] = loop.carry_also(init, yielded)
