"""Runs a program in each way, and compares all memory afterwards."""

from typing import NamedTuple

import numpy as np

import pyopt

WAYS = {
    "-O0": {"opt_level": 0, "threads": 1},
    "-O3": {"opt_level": 3, "threads": 4},
    "vulkan": {"opt_level": 0, "target": "vulkan"},
}
#: Any other error is a failure.
_KNOWN_LIMITS = ("its elements must be i32, i64, f32 or f64", "bytes is over the Vulkan device's limit")


class Outcome(NamedTuple):
    differences: list
    #: The reason that Vulkan gave.
    refusal: str | None


def _difference(expected, actual):
    for number, (left, right) in enumerate(zip(expected, actual, strict=True)):
        bits = f"u{left.itemsize}"
        wrong = np.flatnonzero((left.view(bits) != right.view(bits)) & ~(np.isnan(left) & np.isnan(right)))
        if len(wrong):
            return f"{len(wrong)} elements of memory {number}; [{wrong[0]}] is {right[wrong[0]]}, not {left[wrong[0]]}"
    return None


def check(program, ways=WAYS):
    """Where NumPy has no result, that of the first way counts as right."""
    expected, source, differences, refusal = program.after, "NumPy", [], None
    for way in ways:
        try:
            memories = program.run(pyopt.compile(program.text, **WAYS[way]).f)
        except pyopt.CompileError as error:
            if way != "vulkan" or not any(reason in str(error) for reason in _KNOWN_LIMITS):
                raise
            refusal = str(error).replace("\n", " ")
            continue
        if expected is None:
            expected, source = memories, way
        if difference := _difference(expected, memories):
            differences.append(f"{way} differs from {source} in {difference}")
    return Outcome(differences, refusal)
