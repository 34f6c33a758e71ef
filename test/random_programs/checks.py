"""What must hold of a batch of programs under a pipeline. Each check gives a complaint, or None."""

from __future__ import annotations

import difflib
import signal
import subprocess
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from random import Random
from unittest.mock import patch

import numpy

import pyopt
from pyopt.ir.diagnostics import reporting_to
from pyopt.rewrite import folding

from .program import SCALARS, SIDE, Program
from .writer import random_number

Check = Callable[[Sequence[Program], str], str | None]

MLIR_OPT = "mlir-opt-22"
_RUNS_PER_PROGRAM = 8
_SECONDS_PER_CHECK = 120


def same_results(programs: Sequence[Program], pipeline: str) -> str | None:
    module = pyopt.parse("".join(map(str, programs)))
    # Lowering folds too, and would repeat a wrong fold in the results that it is judged by.
    with patch.object(folding, "_fold_of", lambda op_class: None):
        before = pyopt.compile(module, opt_level=0, threads=1)
    after = pyopt.compile(pyopt.run_pipeline(module, pipeline), opt_level=0, threads=1)
    for program in programs:
        random = Random(program.seed)
        for _ in range(_RUNS_PER_PROGRAM):
            scalars = [random.randint(-6, 12) if type == "index" else random_number(random, type) for type in SCALARS]
            expected, actual = (_outcome(code[program.entry], scalars) for code in (before, after))
            if expected != actual:
                return f"the result changed\narguments: {scalars}\nbefore: {expected}\nafter:  {actual}"
    return None


def _outcome(function: Callable[..., object], scalars: Sequence[float]) -> str:
    """As text, in which NaNs are alike and the two zeros are not."""
    buffer = numpy.arange(SIDE * SIDE, dtype=numpy.int32).reshape(SIDE, SIDE)
    return f"{function(*scalars, buffer)}, buffer {buffer.tolist()}"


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
