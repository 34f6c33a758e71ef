"""Compiles a module and makes calls. Each call has a process of its own, so that a crash or a hang ends only it."""

from __future__ import annotations

import ctypes
import os
import pickle
import re
import resource
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from pyopt.backend.calling import can_be_called
from pyopt.backend.images import build_image
from pyopt.backend.jit import LoadedModule
from pyopt.backend.lowering import Settings, lower
from pyopt.dialects import llvm
from pyopt.ir.attributes import to_signed
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, reporting_to
from pyopt.ir.elements import pack
from pyopt.ir.shaped import MemRefType, ShapedType, StridedLayout, contiguous_strides
from pyopt.ir.types import Type
from pyopt.tools.checking.memory import Buffer, expose_globals, read_array
from pyopt.tools.checking.trials import Trial, number_type_of
from pyopt.tools.checking.values import Numbers

T = TypeVar("T")

_COMPILE_SECONDS = 120
_OUTPUT_BYTES = 1 << 24
_M_PERTURB = -6
_HANG = "ran for more than"
#: After this many hangs of one function, its other calls are not made.
_MOST_HANGS = 4


class Outcome(NamedTuple):
    #: The results, the memref arguments and the globals that changed, each under the words that name it.
    values: dict[str, Numbers]
    printed: str = ""
    #: How the call ended, if it did not return.
    failure: str = ""


class Unavailable(NamedTuple):
    """No call could be made."""

    reason: str


class Run(NamedTuple):
    #: One for each trial.
    outcomes: list[Outcome | Unavailable]
    #: What the public globals hold before any call; None if the program could not be loaded.
    public_globals: dict[str, Numbers] | None = None
    unreadable_globals: Sequence[str] = ()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """A type must come out as the one instance that the other process has."""
        return (type(value), value.parameters) if isinstance(value, Type) else NotImplemented


def _isolated(work: Callable[[], T], seconds: float) -> T | str:
    """What `work` gives in a child process, or how that process ended instead."""
    sys.stdout.flush()
    sys.stderr.flush()
    with tempfile.TemporaryFile() as channel:
        if not (child := os.fork()):
            status = 1
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.setitimer(signal.ITIMER_REAL, seconds)
                _Pickler(channel).dump(work())
                channel.flush()
                status = 0
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status < 0:
            return f"{_HANG} {seconds:g} s" if -status == signal.SIGALRM else f"crashed: {signal.strsignal(-status)}"
        channel.seek(0)
        data = channel.read()
    result: T | str = pickle.loads(data) if data and not status else f"exited with status {status}"
    return result


def run_trials(module: Op, trials: Sequence[Trial], seconds: float, opt_level: int = 0) -> Run:
    """`module` is left as it is. Its functions have the signatures of the trials, or lowered forms of them."""
    run = _isolated(lambda: _compile_and_call(module, trials, seconds, opt_level), _COMPILE_SECONDS)
    return Run([Unavailable(f"the compiler {run}")] * len(trials)) if isinstance(run, str) else run


def _compile_and_call(module: Op, trials: Sequence[Trial], seconds: float, opt_level: int) -> Run:
    try:
        with reporting_to(lambda diagnostic: None):
            program = _Program(module, {trial.function for trial in trials}, opt_level)
    except CompileError as error:
        return Run([Unavailable(f"it does not compile: {error.diagnostics[0].message}")] * len(trials))
    signal.setitimer(signal.ITIMER_REAL, 0)
    if set_heap_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_heap_option(_M_PERTURB, program.filler)
    outcomes: list[Outcome | Unavailable] = []
    hangs: Counter[str] = Counter()
    for trial in trials:
        if trial.function not in program.functions:
            outcome: Outcome | Unavailable = Unavailable("there is no such function")
        elif hangs[trial.function] >= _MOST_HANGS:
            outcome = Unavailable(f"it {_HANG} {seconds:g} s")
        else:
            outcome = _observe(program, trial, seconds)
            hangs[trial.function] += outcome.failure.startswith(_HANG)
        outcomes.append(outcome)
    return Run(outcomes, program.public_globals, program.unreadable_globals)


def _observe(program: _Program, trial: Trial, seconds: float) -> Outcome:
    with tempfile.TemporaryFile() as output:

        def call() -> Outcome:
            resource.setrlimit(resource.RLIMIT_FSIZE, (_OUTPUT_BYTES, _OUTPUT_BYTES))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            for descriptor in (1, 2):
                os.dup2(output.fileno(), descriptor)
            return program.call(trial)

        outcome = _isolated(call, seconds)
        if isinstance(outcome, str):
            return Outcome({}, failure=outcome)
        output.seek(0)
        return outcome._replace(printed=re.sub(r"base@ = 0x\w+", "base@", output.read().decode(errors="replace")))


class _Program:
    """A module that has been lowered, in place, and loaded."""

    def __init__(self, module: Op, called: set[str], opt_level: int) -> None:
        #: Fills uninitialized memory. It differs between levels, which gives away a program that reads it.
        self.filler = 0x55 + opt_level
        lower(module, Settings(0, threads=1, fast_math=False))
        self.functions = {
            op.sym_name: op for op in module.find_all(llvm.Func) if op.sym_name in called and can_be_called(op)
        }
        variables, self.unreadable_globals = expose_globals(module)
        locators = [variable.locator for variable in variables]
        self._code = LoadedModule(build_image(module, [*self.functions.values(), *locators], opt_level))
        self._addresses = {variable: self._locate(variable.locator) for variable in variables}
        self._initial = {variable: variable.read(address) for variable, address in self._addresses.items()}
        self.public_globals = {f"global @{each.name}": held for each, held in self._initial.items() if each.is_public}

    def _locate(self, locator: llvm.Func) -> int:
        (address,) = self._code.function(locator)([])
        return to_signed(address, 64)

    def call(self, trial: Trial) -> Outcome:
        function, signature = self.functions[trial.function], trial.signature
        has_descriptors = len(function.argument_types) > len(signature.inputs)
        words, buffers = [], {}
        for index, (numbers, layout) in enumerate(trial.arguments):
            if layout is None:
                words.append(int.from_bytes(numbers.data, "little"))
            else:
                buffer = buffers[index] = Buffer(numbers, layout, self.filler)
                words += buffer.descriptor if has_descriptors else [buffer.address]
        returned = self._code.function(function)(words)
        is_bare, remaining = len(returned) == len(signature.results), iter(returned)
        values = {f"result {at}": _read_result(remaining, type, is_bare) for at, type in enumerate(signature.results)}
        memrefs = [index for index in buffers if isinstance(signature.inputs[index], MemRefType)]
        values |= {f"memref argument {number}": buffers[index].read() for number, index in enumerate(memrefs)}
        for variable, address in self._addresses.items():
            if not variable.is_constant and (held := variable.read(address)) != self._initial[variable]:
                values[f"global @{variable.name}"] = held
        overrun = [index for index, buffer in buffers.items() if buffer.was_overrun()]
        return Outcome(values, failure=f"wrote outside argument {overrun[0]}" if overrun else "")


def _read_result(words: Iterator[int], type: Type, is_bare: bool) -> Numbers:
    element = number_type_of(type)
    if not isinstance(type, ShapedType):
        return Numbers(element, None, pack([next(words)], element))
    if is_bare:
        declared = type.strided if isinstance(type, MemRefType) and type.layout else None
        layout = declared or StridedLayout(contiguous_strides(type.shape))
        return read_array(to_signed(next(words), 64), element, type.shape, layout)
    _, address, offset, *extents = [to_signed(next(words), 64) for _ in range(3 + 2 * type.rank)]
    return read_array(address, element, tuple(extents[: type.rank]), StridedLayout(tuple(extents[type.rank :]), offset))
