"""Makes a failing program small, in steps that keep it well defined."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from .program import Function, Program, Statement, statements_in


def shrink(program: Program, fails: Callable[[Program], bool]) -> Program:
    """No single statement or result can be taken from what this gives."""
    position, shrank = 0, False
    while True:
        candidates = list(_smaller(program))
        while position < len(candidates) and not fails(candidates[position]):
            position += 1
        if position < len(candidates):
            program, shrank = candidates[position], True
        elif shrank:
            position, shrank = 0, False
        else:
            return program


def _smaller(program: Program) -> Iterator[Program]:
    *callees, entry = program.functions
    for position in range(len(entry.results)):
        results = entry.results[:position] + entry.results[position + 1 :]
        yield Program(program.seed, [*callees, replace(entry, results=results)])
    for function in reversed(program.functions):
        for statement in statements_in(function.body):
            functions = [_without(each, statement) if each is function else each for each in program.functions]
            yield Program(program.seed, functions)
    if callees and "func.call" not in str(program):
        yield Program(program.seed, [entry])


def _without(function: Function, unwanted: Statement) -> Function:
    """The function's parameters stand in for the statement's results."""
    stand_ins = {value.name: f"%{value.type}" for value in unwanted.results}

    def rewrite(part):
        if isinstance(part, str):
            return re.sub(r"%\w+", lambda name: stand_ins.get(name[0], name[0]), part)
        return [Statement(list(map(rewrite, each.parts)), each.results) for each in part if each is not unwanted]

    results = [value._replace(name=rewrite(value.name)) for value in function.results]
    return replace(function, body=rewrite(function.body), results=results)
