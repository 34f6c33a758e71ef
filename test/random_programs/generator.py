"""Turns a seed into a program."""

from __future__ import annotations

import re
from random import Random

from . import affine, control, memory, numeric, scalars, tensors, vectors
from .program import Function, Program
from .writer import Writer

#: For each theme, the statements that it adds to those of arith: without bodies, and with.
THEMES = {
    "arith": ((), ()),
    "scf": ((), control.SCF),
    "cf": ((), (control.branches,)),
    "calls": ((control.call,) * 6, (control.conditional, *affine.NESTING)),
    "affine": (affine.FLAT * 3, affine.NESTING),
    "memref": (memory.FLAT * 3, memory.NESTING),
    "linalg": (memory.FLAT, (memory.linalg_on_buffers,)),
    "tensors": ((tensors.tensor_chain,) * 4, (memory.linalg_on_tensors,)),
    "models": ((tensors.model_chain,) * 4, ()),
    "vector": ((vectors.vector_chain,) * 6, ()),
    "math": (numeric.MATH * 2, ()),
    "llvm": (numeric.LLVM * 3, ()),
    "poison": (numeric.POISON * 2, ()),
}


def generate(seed: int, themes: tuple[str, ...]) -> Program:
    random = Random(seed)
    flat = [*scalars.FLAT, *[recipe for theme in themes for recipe in THEMES[theme][0]]]
    nesting = [recipe for theme in themes for recipe in THEMES[theme][1]]

    def function(name: str, size: int, callees: list[Function], visibility: str) -> Function:
        body = Writer(random, flat, nesting, callees).statements(size)
        # Whatever nothing else uses is returned, so that all of the program counts.
        mentions = re.findall(r"%\w+", str(Program(seed, [Function(name, body, [])])))
        results = [value for statement in body for value in statement.results if mentions.count(value.name) == 1]
        return Function(name, body, results, visibility)

    callees = [function(f"callee{seed}", 3, [], "private")] if "calls" in themes else []
    return Program(seed, [*callees, function(f"program{seed}", random.randint(3, 7), callees, "public")])
