"""Compiles a module and makes calls. Each call has a process of its own, so that a crash or a hang ends only it."""

from __future__ import annotations

import ctypes
import os
import pickle
import re
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from pyopt.ir.attributes import to_signed
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, reporting_to
from pyopt.ir.elements import byte_size, pack, unpack
from pyopt.ir.shaped import MemRefType, ShapedType, contiguous_strides
from pyopt.ir.types import Type
from pyopt.tools.checking.trials import Numbers, Trial, number_type_of

if TYPE_CHECKING:
    from pyopt.backend.jit import LoadedModule
    from pyopt.dialects import llvm

T = TypeVar("T")

_COMPILE_SECONDS = 120
_OUTPUT_BYTES = 1 << 24
_M_PERTURB = -6


class Outcome(NamedTuple):
    #: The results, and then the contents of each argument that is a memref.
    values: tuple[Numbers, ...] = ()
    printed: str = ""
    #: How the call ended, if it did not return.
    failure: str = ""


class Unavailable(NamedTuple):
    """No call could be made."""

    reason: str


def observed_types(trial: Trial) -> list[Type]:
    """The types of `Outcome.values`."""
    return [*trial.outputs, *[type for type in trial.inputs if isinstance(type, MemRefType)]]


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
                pickle.dump(work(), channel)
                channel.flush()
                status = 0
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status < 0:
            return (
                f"ran for more than {seconds:g} s"
                if -status == signal.SIGALRM
                else f"crashed: {signal.strsignal(-status)}"
            )
        channel.seek(0)
        data = channel.read()
    result: T | str = pickle.loads(data) if data and not status else f"exited with status {status}"
    return result


def run_trials(module: Op, trials: Sequence[Trial], seconds: float, opt_level: int = 0) -> list[Outcome | Unavailable]:
    """`module` is left as it is."""
    outcomes = _isolated(lambda: _compile_and_call(module, trials, seconds, opt_level), _COMPILE_SECONDS)
    return [Unavailable(f"the compiler {outcomes}")] * len(trials) if isinstance(outcomes, str) else outcomes


def _compile_and_call(
    module: Op, trials: Sequence[Trial], seconds: float, opt_level: int
) -> list[Outcome | Unavailable]:
    from pyopt.backend.calling import can_be_called
    from pyopt.backend.jit import LoadedModule
    from pyopt.backend.lowering import Settings, lower
    from pyopt.dialects import llvm

    names = {trial.function for trial in trials}
    try:
        with reporting_to(lambda diagnostic: None):
            lower(module, Settings(0, threads=1, fast_math=False))
            functions = {
                op.sym_name: op for op in module.find_all(llvm.Func) if op.sym_name in names and can_be_called(op)
            }
            code = LoadedModule(module, list(functions.values()), opt_level)
    except CompileError as error:
        return [Unavailable(f"it does not compile: {error.diagnostics[0].message}")] * len(trials)
    signal.setitimer(signal.ITIMER_REAL, 0)
    # Uninitialized memory then differs between optimization levels, which gives away a program that reads it.
    if set_heap_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_heap_option(_M_PERTURB, 0x55 + opt_level)
    outcomes: list[Outcome | Unavailable] = []
    for trial in trials:
        function = functions.get(trial.function)
        outcomes.append(
            _observe(code, function, trial, seconds) if function else Unavailable("there is no such function")
        )
    return outcomes


def _observe(code: LoadedModule, function: llvm.Func, trial: Trial, seconds: float) -> Outcome | Unavailable:
    with tempfile.TemporaryFile() as output:

        def call() -> Outcome | Unavailable:
            import resource

            resource.setrlimit(resource.RLIMIT_FSIZE, (_OUTPUT_BYTES, _OUTPUT_BYTES))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            for descriptor in (1, 2):
                os.dup2(output.fileno(), descriptor)
            return _call(code, function, trial)

        outcome = _isolated(call, seconds)
        if not isinstance(outcome, Outcome):
            return Outcome(failure=outcome) if isinstance(outcome, str) else outcome
        output.seek(0)
        return outcome._replace(printed=re.sub(r"base@ = 0x\w+", "base@", output.read().decode(errors="replace")))


def _call(code: LoadedModule, function: llvm.Func, trial: Trial) -> Outcome | Unavailable:
    from pyopt.backend.calling import result_count

    words, buffers = [], []
    has_bare_pointers = len(function.argument_types) == len(trial.inputs)
    for numbers, type in zip(trial.arguments, trial.inputs, strict=True):
        if isinstance(type, ShapedType):
            buffers.append((buffer := ctypes.create_string_buffer(pack(numbers, number_type_of(type))), type))
            address = ctypes.addressof(buffer)
            words += (
                [address] if has_bare_pointers else [address, address, 0, *type.shape, *contiguous_strides(type.shape)]
            )
        else:
            words += numbers
    expected_results = sum(3 + 2 * type.rank if isinstance(type, ShapedType) else 1 for type in trial.outputs)
    if len(words) != len(function.argument_types) or expected_results != result_count(function):
        return Unavailable("its signature has changed")
    returned = iter(code.function(function)(words))
    values = [_read_result(returned, type) for type in trial.outputs]
    values += [
        unpack(buffer.raw[:-1], number_type_of(type)) for buffer, type in buffers if isinstance(type, MemRefType)
    ]
    return Outcome(tuple(values))


def _read_result(words: Iterator[int], type: Type) -> Numbers:
    element = number_type_of(type)
    if not isinstance(type, ShapedType):
        return unpack(pack([next(words)], element), element)
    _, address, offset, *extents = [to_signed(next(words), 64) for _ in range(3 + 2 * type.rank)]
    size, dimensions = byte_size(element), zip(extents[: type.rank], extents[type.rank :], strict=True)
    steps = [[index * stride for index in range(count)] for count, stride in dimensions]
    data = b"".join([ctypes.string_at(address + (offset + sum(parts)) * size, size) for parts in product(*steps)])
    return unpack(data, element)
