"""A process that runs one command after another for a worker of lit, and keeps its imports and tables between them.

It is not the worker itself, so that a crash, or lit's way of enforcing `--timeout`, costs one test and not the run.
"""

from __future__ import annotations

import gc
import marshal
import os
import socket
import sys
from collections.abc import Sequence
from contextvars import Context
from importlib import import_module
from typing import NamedTuple

from pyopt.cli.plugins import any_installed
from pyopt.lit.programs import OPT, PROGRAMS, Program
from pyopt.support.hosting import working

#: Imported before the first fork, or else each child would import them again.
_NATIVE_MODULES = ("pyopt.backend.entry", "pyopt.conversions.to_llvm.passes")
_STANDARD_STREAMS = (0, 1, 2)


class Request(NamedTuple):
    program: str
    arguments: list[str]
    folder: str


def send(connection: socket.socket, request: Request, streams: Sequence[int]) -> None:
    data = marshal.dumps(tuple(request))
    socket.send_fds(connection, [len(data).to_bytes(8)], streams)
    connection.sendall(data)


def receive_status(connection: socket.socket) -> int | None:
    """None if the process has died."""
    try:
        data = connection.recv(2, socket.MSG_WAITALL)
    except ConnectionError:
        return None
    return int.from_bytes(data, signed=True) if data else None


def _serve(connection: socket.socket) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    has_plugins = any_installed()
    while True:
        size, streams, _, _ = socket.recv_fds(connection, 8, len(_STANDARD_STREAMS))
        if not size:
            return
        request = Request(*marshal.loads(connection.recv(int.from_bytes(size), socket.MSG_WAITALL)))
        os.chdir(request.folder)
        _adopt(streams)
        program = PROGRAMS[request.program]
        checks_by_running = program is OPT and any("-check-" in word for word in request.arguments)
        runs_foreign_code = checks_by_running or (has_plugins and program.module.startswith("pyopt.cli."))
        run = _run_in_child if program.spoils_process or runs_foreign_code else _run_here
        status = run(program, request.arguments)
        # Whoever reads a pipe waits until every writer has closed it.
        for stream in _STANDARD_STREAMS:
            os.dup2(nowhere, stream)
        connection.sendall(status.to_bytes(2, signed=True))


def _adopt(streams: Sequence[int]) -> None:
    for standard, stream in zip(_STANDARD_STREAMS, streams, strict=True):
        os.dup2(stream, standard)
        os.close(stream)
    # New objects, since the old ones remember an end of file or a position.
    for number, name in zip(_STANDARD_STREAMS, ("stdin", "stdout", "stderr"), strict=True):
        old = getattr(sys, name)
        settings = {"encoding": old.encoding, "errors": old.errors, "buffering": 1 if name == "stderr" else -1}
        setattr(sys, name, os.fdopen(number, old.mode, closefd=False, **settings))


def _run_here(program: Program, arguments: list[str]) -> int:
    with working():
        return Context().run(program.load().status_of_run, arguments)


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
