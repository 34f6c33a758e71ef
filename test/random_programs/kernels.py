"""Runs random programs as the threads of a launch, on the processor and on Vulkan, and compares with plain calls."""

import sys
from random import Random

import click
import numpy

import pyopt

from .generator import generate
from .program import BUFFER, SCALARS, SIDE
from .writer import random_number

_THREADS = 12
_DTYPES = dict(zip(SCALARS, ("bool", "int8", "int32", "int64", "int64", "float32", "float64"), strict=True))
_THEMES = ("arith", "scf", "cf", "calls", "affine", "memref", "linalg", "math")
#: What a device may refuse, by docs/gpu.md.
_KNOWN_LIMITS = ("has no heap", "lacks the capability", "may round 'math.fma'")


def _launch_of(program):
    """Each thread has its own arguments, and its results live across a barrier."""
    results, buffers = program.functions[-1].results, f"memref<{_THREADS}x{SIDE}x{SIDE}xi32>"
    own = f"memref<{SIDE}x{SIDE}xi32, strided<[{SIDE}, 1], offset: ?>>"
    rows = [(f"%in{at}", type) for at, type in enumerate(SCALARS)]
    outputs = [(f"%out{at}", each.type) for at, each in enumerate(results) if each.type in SCALARS]
    parameters = ", ".join(f"{name}: memref<{_THREADS}x{type}>" for name, type in rows + outputs)
    loads = [f"{name}_own = memref.load {name}[%tx] : memref<{_THREADS}x{type}>" for name, type in rows]
    stores = [f"memref.store %r#{name[4:]}, {name}[%tx] : memref<{_THREADS}x{type}>" for name, type in outputs]
    signature = f"({', '.join(SCALARS)}, {BUFFER}) -> ({', '.join(each.type for each in results)})"
    return f"""{program}func.func @launch({parameters}, %buffers: {buffers}) {{
      %c1 = arith.constant 1 : index
      %count = arith.constant {_THREADS} : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %count, %sy = %c1, %sz = %c1) {{
        {" ".join(loads)}
        %own = memref.subview %buffers[%tx, 0, 0] [1, {SIDE}, {SIDE}] [1, 1, 1] : {buffers} to {own}
        %copy = memref.alloca() : {BUFFER}
        memref.copy %own, %copy : {own} to {BUFFER}
        {f"%r:{len(results)} =" * bool(results)}
        func.call @{program.entry}({", ".join(f"{name}_own" for name, _ in rows)}, %copy) : {signature}
        gpu.barrier
        {" ".join(stores)}
        memref.copy %copy, %own : {BUFFER} to {own}
        gpu.terminator
      }}
      return
    }}"""


def differences(seed, targets=("cpu", "vulkan")):
    random = Random(seed)
    program = generate(seed, tuple(random.sample(_THEMES, 2)))
    text, types = _launch_of(program), [each.type for each in program.functions[-1].results]
    columns = [
        [random.randint(-6, 12) if type == "index" else random_number(random, type) for _ in range(_THREADS)]
        for type in SCALARS
    ]
    inputs = [numpy.array(column).astype(_DTYPES[type]) for column, type in zip(columns, SCALARS, strict=True)]
    start = numpy.arange(_THREADS * SIDE * SIDE, dtype=numpy.int32).reshape(_THREADS, SIDE, SIDE)
    plain, buffers = pyopt.compile(str(program), opt_level=0, threads=1)[program.entry], start.copy()
    rows = [plain(*[each[thread].item() for each in inputs], buffers[thread]) for thread in range(_THREADS)]
    rows = [row if isinstance(row, tuple) else (row,) for row in rows]
    kept = [(at, _DTYPES[type]) for at, type in enumerate(types) if type in SCALARS]
    expected = [*(numpy.array([row[at] for row in rows]).astype(dtype) for at, dtype in kept), buffers]
    for target in targets:
        found = [*(numpy.zeros(_THREADS, dtype) for _, dtype in kept), start.copy()]
        try:
            pyopt.compile(text, opt_level=0, threads=1, target=target).launch(*inputs, *found)
        except pyopt.CompileError as error:
            if not any(limit in str(error) for limit in _KNOWN_LIMITS):
                yield f"{target}: {error}"
            continue
        # As text, in which NaNs are alike and the two zeros are not.
        pairs = [(str(one.tolist()), str(other.tolist())) for one, other in zip(found, expected, strict=True)]
        yield from (f"{target} gives {one}, not {other}" for one, other in pairs if one != other)


@click.command(help=__doc__)
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of the first program.")
@click.option("--count", type=click.IntRange(1), default=1000, help="How many programs to try.")
def main(seed, count):
    failed = 0
    for number in range(seed, seed + count):
        found = list(differences(number))
        failed += bool(found)
        for line in found:
            click.echo(f"seed {number}: {line}")
    click.echo(f"{count} programs, {failed} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
