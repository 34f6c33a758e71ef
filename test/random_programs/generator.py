"""Turns a seed into a program."""

from __future__ import annotations

import re
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from . import affine, control, memory, numeric, scalars, tensors, vectors
from .program import Function, Program
from .writer import Recipe, Writer


class Theme(NamedTuple):
    """The statements that it adds to those of arith."""

    flat: Sequence[Recipe] = ()
    nesting: Sequence[Recipe] = ()
    #: How many statements a function may have; few, where each lowers to much code.
    size: int = 6


THEMES = {
    "arith": Theme(size=8),
    "scf": Theme((), control.SCF, 4),
    "cf": Theme((), (control.branches,), 3),
    "calls": Theme((control.call,), (control.conditional, affine.loop), 3),
    "affine": Theme(affine.FLAT, affine.NESTING, 4),
    "memref": Theme(memory.FLAT, memory.NESTING, 4),
    "linalg": Theme(memory.FLAT, (memory.linalg_on_buffers,), 2),
    "tensors": Theme((tensors.tensor_chain,), (memory.linalg_on_tensors,), 1),
    "models": Theme((tensors.model_chain,), (), 1),
    "vector": Theme((vectors.vector_chain,), (), 2),
    "math": Theme(numeric.MATH),
    "llvm": Theme(numeric.LLVM),
    "poison": Theme(numeric.POISON),
}


def generate(seed: int, themes: tuple[str, ...]) -> Program:
    """The first theme sets the size."""
    random = Random(seed)
    flat = [THEMES[theme].flat for theme in themes if THEMES[theme].flat]
    nesting = [THEMES[theme].nesting for theme in themes if THEMES[theme].nesting]

    def function(name: str, size: int, callees: list[Function], visibility: str) -> Function:
        body = Writer(random, scalars.FLAT, flat, nesting, callees).statements(size)
        # Whatever nothing else uses is returned, so that all of the program counts.
        mentions = re.findall(r"%\w+", str(Program(seed, [Function(name, body, [])])))
        results = [value for statement in body for value in statement.results if mentions.count(value.name) == 1]
        return Function(name, body, results, visibility)

    callees = [function(f"callee{seed}", 3, [], "private")] if "calls" in themes else []
    return Program(seed, [*callees, function(f"program{seed}", THEMES[themes[0]].size, callees, "public")])
