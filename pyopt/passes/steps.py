"""Lets whoever watches a pass hear of the steps inside it, such as those of a transform script."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

from pyopt.ir.core import Op

#: Called with an op of a script, once that has changed the program.
step_watcher: ContextVar[Callable[[Op], None] | None] = ContextVar("step_watcher", default=None)


def announce_step(step: Op) -> None:
    if watcher := step_watcher.get():
        watcher(step)
