"""Starts the commands of RUN lines in lit's stead: in the resident process where no test could tell the difference."""

from __future__ import annotations

import os
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import IO, Any

import lit.TestRunner

from pyopt.lit import protocol

#: Plug-ins change what is registered for good, and a response file may name one.
_NEEDS_NEW_PROCESS = re.compile(r"@|--?(load-(pass|dialect)-plugin|irdl-file)")
#: lit sets this for each test, and no program of pyopt's reads it.
_TEST_NAME = "LIT_CURRENT_TESTCASE"


@contextmanager
def starting_commands_with(start: Callable[..., Any]) -> Iterator[None]:
    """Inside, lit's shell calls `start` as it would `subprocess.Popen`. Pipes, redirections and logs stay its own."""
    earlier = lit.TestRunner.subprocess
    lit.TestRunner.subprocess = SimpleNamespace(**{**vars(subprocess), "Popen": start})
    try:
        yield
    finally:
        lit.TestRunner.subprocess = earlier


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def _without_test_name(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name != _TEST_NAME}


class Resident:
    """The worker's end of a resident process, which is started on first use and again after it has died."""

    def __init__(self, environment: Mapping[str, str], programs: Mapping[str, str]) -> None:
        """`programs` has the name of each program that it can run, by the path at which lit finds it."""
        self._environment = _without_test_name(environment)
        self._programs = programs
        self._umask = _umask()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._last: _Command | None = None

    def start_command(self, words: list[str], **settings: Any) -> subprocess.Popen[Any] | _Command:
        # A pipe to this command is whole, and the resident process free, only once the command before has ended.
        if self._last:
            self._last.wait()
        program = self._programs.get(settings["executable"])
        is_as_usual = _without_test_name(settings["env"]) == self._environment and _umask() == self._umask
        if program is None or not is_as_usual or any(map(_NEEDS_NEW_PROCESS.match, words[1:])):
            return subprocess.Popen(words, **settings)
        request = protocol.Request(program, [str(word) for word in words[1:]], settings["cwd"])
        self._last = _Command(self, request, settings["stdin"], settings["stdout"], settings["stderr"])
        return self._last

    def submit(self, request: protocol.Request, streams: list[int]) -> int:
        """Start a command, and give the id of the process that runs it."""
        if self._running and self._running[0].poll() is not None:
            self.stop()
        self._running = self._running or self._start()
        process, connection = self._running
        protocol.send(connection, request, streams)
        return process.pid

    def _start(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", "-m", "pyopt.lit.resident", str(theirs.fileno())]
            streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout"), subprocess.DEVNULL)
            return subprocess.Popen(command, env=self._environment, pass_fds=[theirs.fileno()], **streams), ours

    def wait(self) -> int:
        """The exit status of the command submitted last."""
        assert self._running
        process, connection = self._running
        status = protocol.receive_status(connection)
        return process.wait() if status is None else status

    def stop(self) -> None:
        if self._running:
            process, connection = self._running
            self._running = None
            connection.close()
            process.kill()
            process.wait()


class _Command:
    """What lit's shell uses of a `Popen`.

    The resident process runs one command at a time, so each pipe is a temporary file, read after the command's end.
    """

    def __init__(self, runner: Resident, request: protocol.Request, stdin: Any, stdout: Any, stderr: Any) -> None:
        self._runner = runner
        self._status: int | None = None
        #: lit closes this at once where the command has no input.
        self.stdin = _pipe() if stdin == subprocess.PIPE else None
        self._stdout = _pipe() if stdout == subprocess.PIPE else None
        self._stderr = _pipe() if stderr == subprocess.PIPE else None
        output = self._stdout or stdout
        errors = output if stderr == subprocess.STDOUT else self._stderr or stderr
        self.pid = runner.submit(request, [stream.fileno() for stream in (self.stdin or stdin, output, errors)])

    def wait(self) -> int:
        if self._status is None:
            self._status = self._runner.wait()
            for pipe in filter(None, (self._stdout, self._stderr)):
                pipe.seek(0)
        return self._status

    @property
    def stdout(self) -> IO[str] | None:
        self.wait()
        return self._stdout

    @property
    def stderr(self) -> IO[str] | None:
        self.wait()
        return self._stderr

    def communicate(self) -> tuple[str | None, ...]:
        return tuple([pipe.read() if pipe else None for pipe in (self.stdout, self.stderr)])


def _pipe() -> IO[str]:
    # Appending, since a command may open /dev/stdout again and write through both.
    return tempfile.TemporaryFile("a+", errors="replace")
