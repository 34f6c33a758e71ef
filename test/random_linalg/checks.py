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


def _with_fractions(argument, is_special):
    if np.asarray(argument).dtype.kind != "f":
        return argument
    fractions = argument * argument.dtype.type(0.37)
    if is_special:
        fractions.flat[:: max(argument.size // 3, 1)] = [-0.0, np.nan, -np.inf, np.inf]
    return fractions


def check_network(network, *, on_device=False):
    """Whole numbers give NumPy's results. Without fast-math, fractions give the bits that plain loops do."""
    choice = len(network.text)
    ways = {
        "-O0": {"opt_level": 0, "threads": 1},
        "-O3": {"threads": 3, "checked": choice % 5 == 0},
        "fast-math": {"threads": 1 + choice % 2, "fast_math": True},
    }
    ways = {"vulkan": WAYS["vulkan"]} if on_device else ways
    functions = {way: pyopt.compile(network.text, **options).f for way, options in ways.items()}

    def results(way, arguments):
        returned = functions[way](*arguments)
        return returned if isinstance(returned, tuple) else (returned,)

    differences = []
    # Twice, since a call may leave something behind for the next.
    for way in [*ways, *ways]:
        if not all(map(np.array_equal, results(way, network.arguments), network.results)):
            differences.append(f"{way} differs from NumPy")
    # Other numbers might index outside a table.
    for is_special in (False, True) if "fptosi" not in network.text and not on_device else ():
        arguments = [_with_fractions(each, is_special) for each in network.arguments]
        plain, tiled = ([each.ravel() for each in results(way, arguments)] for way in ("-O0", "-O3"))
        if difference := _difference(plain, tiled):
            differences.append(f"-O3 differs from -O0 in {difference}")
    return Outcome(differences, None)
