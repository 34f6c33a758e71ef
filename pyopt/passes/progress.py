"""A line on the terminal that says what a long run is doing."""

from __future__ import annotations

import os
import sys
from _thread import allocate_lock, start_new_thread
from collections.abc import Mapping
from time import monotonic
from typing import Self

from pyopt.ir.core import Op
from pyopt.passes.manager import Instrumentation
from pyopt.passes.pipeline import Pass

_DELAY, _INTERVAL = 2.0, 0.5
_ERASE_LINE = "\r\x1b[K"


class Progress(Instrumentation):
    """Inside a `with`, it shows once the run has taken two seconds, if standard error is a terminal.

    A thread draws it, since the signals of a process that embeds pyopt are that process's own.
    """

    def __init__(self, *, is_compiling: bool = False) -> None:
        self._is_compiling = is_compiling
        self._activity, self._started = "reading", monotonic()
        self._is_shown = False
        #: One is held until it stops, and the other while the line changes.
        self._running, self._drawing = allocate_lock(), allocate_lock()

    def __enter__(self) -> Self:
        if sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            self._running.acquire()
            start_new_thread(self._keep_showing, ())
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._activity = ""
        if self._running.locked():
            self._running.release()
        self._erase()

    def before_pass(self, step: Pass, op: Op) -> None:
        self._activity = f"running {step.info.name}"

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        is_lowered = self._is_compiling and step.info.name == "convert-std-to-llvm"
        self._activity = "generating machine code" if is_lowered else f"finishing after {step.info.name}"
        self._erase()

    def after_failure(self, step: Pass, op: Op) -> None:
        self._erase()

    def _keep_showing(self) -> None:
        wait = _DELAY
        while not self._running.acquire(timeout=wait):
            wait = _INTERVAL
            with self._drawing:
                if self._activity:
                    # Straight to the descriptor, since another thread may be in a write to the stream.
                    os.write(
                        2, f"{_ERASE_LINE}pyopt: {self._activity} ({monotonic() - self._started:.0f} s)\r".encode()
                    )
                    self._is_shown = True

    def _erase(self) -> None:
        if self._is_shown or self._drawing.locked():
            with self._drawing:
                os.write(2, _ERASE_LINE.encode())
                self._is_shown = False
