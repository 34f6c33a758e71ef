"""A line on the terminal that says what a long run is doing."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Mapping
from time import monotonic
from typing import Self

from pyopt.ir.core import Op
from pyopt.passes.manager import Instrumentation
from pyopt.passes.pipeline import Pass

_DELAY, _INTERVAL = 2.0, 0.5
_ERASE_LINE = "\r\x1b[K"


class Progress(Instrumentation):
    """Inside a `with`, it shows once the run has taken two seconds, if standard error is a terminal."""

    def __init__(self) -> None:
        self._activity, self._started = "reading", monotonic()
        self._is_running = self._is_shown = False

    def __enter__(self) -> Self:
        if sys.stderr.isatty() and hasattr(signal, "setitimer") and os.environ.get("TERM") != "dumb":
            signal.signal(signal.SIGALRM, self._show)
            signal.setitimer(signal.ITIMER_REAL, _DELAY, _INTERVAL)
            self._is_running = True
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._is_running:
            signal.setitimer(signal.ITIMER_REAL, 0)
            self._is_running = False
        self._erase()

    def before_pass(self, step: Pass, op: Op) -> None:
        self._activity = f"running {step.info.name}"

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        self._activity = f"finishing after {step.info.name}"
        self._erase()

    def after_failure(self, step: Pass, op: Op) -> None:
        self._erase()

    def _show(self, *signal_arguments: object) -> None:
        # Straight to the descriptor, since the handler may have interrupted a write to the stream.
        os.write(2, f"{_ERASE_LINE}pyopt: {self._activity} ({monotonic() - self._started:.0f} s)\r".encode())
        self._is_shown = True

    def _erase(self) -> None:
        if self._is_shown:
            os.write(2, _ERASE_LINE.encode())
            self._is_shown = False
