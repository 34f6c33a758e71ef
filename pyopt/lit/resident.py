"""A process that runs one command after another for a worker of lit, and keeps its imports and tables between them.

It is not the worker itself, so that a crash, or lit's way of enforcing `--timeout`, costs one test and not the run.
"""

from __future__ import annotations

import gc
import os
import socket
import sys
from collections.abc import Sequence
from contextvars import Context
from importlib import import_module

from pyopt.cli.plugins import any_installed
from pyopt.lit.programs import OPT, PROGRAMS, Program
from pyopt.lit.protocol import STANDARD_STREAMS, Request, receive, send_status
from pyopt.support.hosting import working

#: Imported before the first fork, or else each child would import them again.
_NATIVE_MODULES = ("pyopt.backend.entry", "pyopt.conversions.to_llvm.passes")


def _serve(connection: socket.socket) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    while received := receive(connection):
        status = _run(*received)
        # Whoever reads a pipe waits until every writer has closed it.
        for stream in STANDARD_STREAMS:
            os.dup2(nowhere, stream)
        send_status(connection, status)


def _run(request: Request, streams: Sequence[int]) -> int:
    os.chdir(request.folder)
    _adopt(streams)
    program = PROGRAMS[request.program]
    checks_by_running = program is OPT and any("-check-" in word for word in request.arguments)
    runs_foreign_code = checks_by_running or (program.module.startswith("pyopt.cli.") and any_installed())
    if program.spoils_process or runs_foreign_code:
        return _run_in_child(program, request.arguments)
    with working():
        return Context().run(program.load().status_of_run, request.arguments)


def _adopt(streams: Sequence[int]) -> None:
    for standard, stream in zip(STANDARD_STREAMS, streams, strict=True):
        os.dup2(stream, standard)
        os.close(stream)
    # New objects, since the old ones remember an end of file or a position.
    for number, name in zip(STANDARD_STREAMS, ("stdin", "stdout", "stderr"), strict=True):
        old = getattr(sys, name)
        settings = {"encoding": old.encoding, "errors": old.errors, "buffering": 1 if name == "stderr" else -1}
        setattr(sys, name, os.fdopen(number, old.mode, closefd=False, **settings))


def _run_in_child(program: Program, arguments: list[str]) -> int:
    command = program.load()
    for module in _NATIVE_MODULES:
        import_module(module)
    child = os.fork()
    if not child:
        command.run(arguments)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    gc.freeze()
    with socket.socket(fileno=int(sys.argv[1])) as worker:
        worker.set_inheritable(False)
        _serve(worker)
    os._exit(0)
