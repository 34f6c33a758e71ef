"""Puts a random function through each affine pass, and compares what it then computes."""

import random
from contextlib import contextmanager
from unittest.mock import patch

import pyopt
from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.touches import Memory
from pyopt.ir.diagnostics import reporting_to
from pyopt.transforms.affine.schedule import driver, locality, work
from pyopt.transforms.affine.unroll_jam import can_jam, dependence_against_jamming, unroll_and_jam

from .generator import LIMIT, SIZE, generate
from .interpreter import Buffer, Interpreter

#: Each pass, with the ways to run it.
PASSES = {
    "affine-data-copy-generate": ["", "fast-mem-capacity=0", "generate-dma", "skip-non-unit-stride-loops"],
    "affine-loop-coalescing": [""],
    "affine-loop-fusion": ["", "maximal", "mode=producer maximal", "mode=sibling maximal", "compute-tolerance=9"],
    "affine-loop-invariant-code-motion": [""],
    "affine-loop-normalize": ["", "promote-single-iter"],
    "affine-loop-tile": ["tile-size=2", "tile-sizes=3,2 separate", "tile-sizes=1,4"],
    "affine-loop-unroll": ["unroll-factor=2", "unroll-factor=3"],
    "affine-loop-unroll-jam": ["unroll-jam-factor=2", "unroll-jam-factor=3"],
    "affine-parallelize": ["", "parallel-reductions"],
    "affine-pipeline-data-transfer": [""],
    "affine-scalrep": [""],
    "affine-schedule-nests": ["", "parallel"],
    "affine-simplify-structures": [""],
    "affine-super-vectorize": ["virtual-vector-size=4 vectorize-reductions", "virtual-vector-size=2,4"],
}
#: What gives a pass something to do.
PREPARATIONS = {
    "affine-pipeline-data-transfer": "affine-data-copy-generate{generate-dma fast-mem-capacity=0},",
}
#: What the interpreter needs afterwards.
FOLLOW_UPS = {"affine-schedule-nests": ",convert-linalg-to-affine-loops"}


def outcomes(module):
    """The result and every cell of the arguments, for some values of the bounds."""
    found = []
    for bounds in ((LIMIT, 3), (-1, -2)):
        numbers = random.Random(0)
        buffers = [Buffer(shape) for shape in ((SIZE, SIZE), (SIZE, SIZE), (SIZE,), (SIZE,))]
        for buffer in buffers:
            buffer.cells = [numbers.getrandbits(30) for _ in buffer.cells]
        found += Interpreter(module.op).call("f", [*buffers, *bounds])
        found += [cell for buffer in buffers for cell in buffer.cells]
    return found


def transformed(original, name, options):
    module = pyopt.Module(original.op.clone())
    if name == "affine-loop-unroll-jam":
        return jammed(module, options)
    with reporting_to(str), _any_nest_is_long():
        pipeline = f"{PREPARATIONS.get(name, '')}{name}{{{options}}}"
        return pyopt.run_pipeline(module, pipeline + FOLLOW_UPS.get(name, ""))


@contextmanager
def _any_nest_is_long():
    small = patch.multiple(driver, MIN_ITERATIONS=0, _TILE_SIZE=2, _SUMS=2)
    with small, patch.object(work, "MIN_ITERATIONS", 0), patch.object(locality, "_MIN_INNERMOST", 1):
        yield


def jammed(module, options):
    """Each outermost loop, where the pass takes only one with which the function starts."""
    factor = int(options.partition("=")[2])
    for loop in [op for op in module.op.find_all(affine.For) if op.parent.isolated]:
        if can_jam(loop, factor) and not dependence_against_jamming(loop, factor, Memory()):
            unroll_and_jam(loop, factor)
    module.verify()
    return module


def check(seed, names=PASSES):
    """For each pass: its name, whether it changed the function, and what went wrong, if anything did."""
    text = generate(seed)
    original = pyopt.parse(text)
    expected, printed = outcomes(original), str(original)
    for name in names:
        options = random.Random(seed).choice(PASSES[name])
        try:
            module = transformed(original, name, options)
            is_changed = str(module) != printed
            pairs = zip(expected, outcomes(module), strict=True) if is_changed else ()
            problem = "the result changed" if any(old not in (None, new) for old, new in pairs) else None
        except (pyopt.CompileError, IndexError) as error:
            is_changed, problem = True, str(error)
        yield name, is_changed, problem and f"seed {seed}, --{name}='{options}': {problem}"
