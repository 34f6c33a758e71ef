"""What must hold of a batch of programs under a pipeline. Each check gives a complaint, or None."""

from __future__ import annotations

import difflib
import gc
import signal
import subprocess
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from itertools import starmap
from random import Random
from unittest.mock import patch

import numpy

import pyopt
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import reporting_to
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import parse_pipeline
from pyopt.pipelines import lower_to_llvm
from pyopt.rewrite import folding
from pyopt.support.hosting import working

from .machine import Machine
from .program import SCALARS, SIDE, WIDTHS, Program
from .semantics import POISON, UndefinedError, signed
from .writer import random_number

Check = Callable[[Sequence[Program], str], str | None]
#: The results and then the buffer, or why there are none.
Outcome = list[str | None] | UndefinedError

MLIR_OPT = "mlir-opt-22"
#: A program with long loops gets fewer runs.
_RUNS_PER_PROGRAM, _BLOCKS_PER_PROGRAM = 8, 200
#: A batch with a seed that this divides is also compiled, which checks the back end and the interpreter on each other.
_NATIVE_INTERVAL = 100
_SECONDS_PER_CHECK = 120
_CONTENTS = numpy.arange(SIDE * SIDE, dtype="<i4").reshape(SIDE, SIDE)


def same_results(programs: Sequence[Program], pipeline: str) -> str | None:
    """Where a program is defined, it stays so, and its results change only where they were poison."""
    module = pyopt.parse("".join(map(str, programs)))
    # Lowering folds and bufferizes too, and would repeat a mistake in the results that it is judged by.
    cautious = lower_to_llvm.BUFFERIZE.replace("{", "{copy-before-write ")
    with patch.object(folding, "_fold_of", lambda op_class: None), patch.object(lower_to_llvm, "BUFFERIZE", cautious):
        before = _interpreted(module.op.clone())
    pyopt.run_pipeline(module, pipeline)
    is_native = any(program.seed % _NATIVE_INTERVAL == 0 for program in programs)
    native = pyopt.compile(module, opt_level=0, threads=1) if is_native else None
    after = _interpreted(module.op)
    return next(filter(None, (_change_in(each, before, after, native) for each in programs)), None)


def _change_in(program: Program, before: Machine, after: Machine, native: pyopt.CompiledModule | None) -> str | None:
    random, enough = Random(program.seed), before.work + _BLOCKS_PER_PROGRAM
    for _ in range(_RUNS_PER_PROGRAM):
        scalars = [random.randint(-6, 12) if type == "index" else random_number(random, type) for type in SCALARS]
        expected = _outcome(before, program, scalars)
        if isinstance(expected, UndefinedError):
            continue
        actual = _outcome(after, program, scalars)
        if native and _refines(actual, expected):
            actual = _native_outcome(native[program.entry], program, scalars)
        if not _refines(actual, expected):
            shown = [str(each).replace("None", "poison") for each in (expected, actual)]
            return f"the result changed\narguments: {scalars}\nbefore: {shown[0]}\nafter:  {shown[1]}"
        if before.work > enough:
            break
    return None


@working()
def _interpreted(root: Op) -> Machine:
    PassManager(verify_each=False).run(parse_pipeline("builtin.module(lower-to-llvm)"), root)
    return Machine(root)


def _refines(actual: Outcome, expected: list[str | None]) -> bool:
    return isinstance(actual, list) and all(old in (POISON, new) for new, old in zip(actual, expected, strict=True))


def _text_of(number: float | None, type: str) -> str | None:
    """In text, NaNs are alike and the two zeros are not."""
    if number is POISON:
        return POISON
    return str(signed(number % (1 << WIDTHS[type]), WIDTHS[type]) if type in WIDTHS else float(number))


@lru_cache(maxsize=64)
def _elements_of(data: tuple[int | None, ...]) -> list[str | None]:
    words = [data[start : start + 4] for start in range(0, len(data), 4)]
    return [POISON if POISON in word else _text_of(int.from_bytes(word, "little"), "i32") for word in words]


def _shown(program: Program, returned: object, buffer: Sequence[int | None]) -> list[str | None]:
    types = [value.type for value in program.functions[-1].results]
    results = [returned] if len(types) == 1 else returned or ()
    return [*starmap(_text_of, zip(results, types, strict=True)), *_elements_of(tuple(buffer))]


def _outcome(machine: Machine, program: Program, scalars: Sequence[float]) -> Outcome:
    address = machine.memory.allocate(_CONTENTS.nbytes)
    machine.memory.contents(address)[:] = _CONTENTS.tobytes()
    descriptor = address, address, 0, SIDE, SIDE, SIDE, 1
    with numpy.errstate(all="ignore"):
        arguments = [
            number % (1 << WIDTHS[type]) if type in WIDTHS else numpy.dtype(f"float{type[1:]}").type(number)
            for number, type in zip(scalars, SCALARS, strict=True)
        ]
        try:
            returned = machine.run(program.entry, [*arguments, *descriptor])
            return _shown(program, returned, machine.memory.contents(address))
        except UndefinedError as undefined:
            return undefined


def _native_outcome(function: Callable[..., object], program: Program, scalars: Sequence[float]) -> Outcome:
    buffer = _CONTENTS.copy()
    return _shown(program, function(*scalars, buffer), buffer.tobytes())


def same_text(programs: Sequence[Program], pipeline: str) -> str | None:
    text = "".join(map(str, programs))
    command = [MLIR_OPT, "--mlir-disable-threading", f"--pass-pipeline=builtin.module({pipeline})"]
    reference = subprocess.run(command, input=text, capture_output=True, text=True)
    if reference.returncode:
        return f"{MLIR_OPT} failed\n{reference.stderr[:500]}"
    ours = str(pyopt.run_pipeline(pyopt.parse(text), pipeline))
    lines = [each.strip().splitlines() for each in (reference.stdout, ours)]
    difference = "\n".join(difflib.unified_diff(*lines, MLIR_OPT, "pyopt", lineterm=""))
    return f"the text differs\n{difference}" if difference else None


class Worker:
    """Runs checks in another process, since a miscompiled program may crash or never end."""

    def __init__(self) -> None:
        self._pool = ProcessPoolExecutor(1)

    def __call__(self, check: Check, programs: Sequence[Program], pipeline: str) -> str | None:
        try:
            return self._pool.submit(_run_check, check, programs, pipeline).result()
        except BrokenProcessPool:
            self._pool = ProcessPoolExecutor(1)
            return "the process crashed or ran out of time"

    def close(self) -> None:
        self._pool.shutdown()


def _run_check(check: Check, programs: Sequence[Program], pipeline: str) -> str | None:
    signal.alarm(_SECONDS_PER_CHECK)
    gc.set_threshold(100_000)
    try:
        # A pass may rightly warn that it leaves something alone.
        with reporting_to(lambda warning: None):
            return check(programs, pipeline)
    except pyopt.CompileError as error:
        return f"pyopt reported an error\n{error}"
    except Exception:
        return f"pyopt raised an exception\n{traceback.format_exc()}"
    finally:
        signal.alarm(0)
