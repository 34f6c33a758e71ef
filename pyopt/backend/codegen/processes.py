"""Does LLVM's work in a short-lived process, since LLVM ends its process on an error and never frees all it takes.

A command forks itself. A host that embeds pyopt cannot: its other threads may hold locks, and libraries such as
OpenBLAS hang in a fork while they work. It asks a helper process, which runs this module and forks in its place.
"""

from __future__ import annotations

import atexit
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple

from pyopt.backend.codegen.job import InvalidIRError

#: A function without arguments that can be pickled, as can its result.
Work = Callable[[], Any]

_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Outcome(NamedTuple):
    #: None if the work failed.
    value: Any
    #: What LLVM printed, or else how the process ended.
    messages: str


Runner = Callable[[Work], Outcome]


def run_in_child(work: Work) -> Outcome:
    with tempfile.TemporaryFile() as answer, tempfile.TemporaryFile() as output:
        child = os.fork()
        if not child:
            try:
                _work_as_child(work, answer, output)
            finally:
                # Nothing can be raised across the end of this process.
                os.write(2, "".join(traceback.format_exception_only(sys.exception())).encode())
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        answer.seek(0)
        output.seek(0)
        messages = output.read().decode(errors="replace").strip()
        if status == 0:
            return Outcome(pickle.load(answer), messages)
    ending = f"it crashed: {signal.strsignal(-status)}" if status < 0 else f"it exited with status {status}"
    return Outcome(None, messages or ending)


def _work_as_child(work: Work, answer: IO[bytes], output: IO[bytes]) -> None:
    for descriptor in (1, 2):
        os.dup2(output.fileno(), descriptor)
    try:
        value = work()
    except InvalidIRError as problem:
        value = problem
    pickle.dump(value, answer)
    answer.flush()
    os._exit(0)


def serve() -> None:
    """A helper's life: it answers requests until its host has gone."""
    # A host that ignores this signal hands that down, and no child's status could be read.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(run_in_child(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


class _Helper:
    def __init__(self) -> None:
        command = [sys.executable, "-c", _SERVE, *map(str, sys.path)]
        # In a session of its own, it does not hear the terminal's interrupt.
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)

    def ask(self, work: Work) -> Outcome:
        assert self.process.stdin and self.process.stdout
        pickle.dump(work, self.process.stdin)
        self.process.stdin.flush()
        outcome: Outcome = pickle.load(self.process.stdout)
        return outcome

    def close(self) -> None:
        """In a fork of the host, `poll` finds no such child, so the helper lives on for the host."""
        with suppress(BrokenPipeError), self.process:
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGKILL)


# One helper serves one thread at a time. Appending to a list and popping from it are atomic.
_idle_helpers: list[_Helper] = []


def run_in_helper(work: Work) -> Outcome:
    helper = _take_helper()
    try:
        outcome = helper.ask(work)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        helper.close()
        return Outcome(None, f"its process, started with '{sys.executable}', has ended")
    except BaseException:
        # An interrupt leaves an answer on its way, which the next request must not get.
        helper.close()
        raise
    _idle_helpers.append(helper)
    return outcome


def _take_helper() -> _Helper:
    with suppress(IndexError):
        while (helper := _idle_helpers.pop()).process.poll() is not None:
            helper.close()
        return helper
    return _Helper()


@atexit.register
def _close_helpers() -> None:
    while _idle_helpers:
        _idle_helpers.pop().close()


os.register_at_fork(after_in_child=_close_helpers)
