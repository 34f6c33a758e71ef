"""The tree of timers behind `--mlir-timing`."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from time import perf_counter


class Timer:
    """Adds up the time spent inside `with`. The children of a `hidden` timer take its place in the tree."""

    def __init__(self, name: str, *, hidden: bool = False) -> None:
        self.name = name
        self.hidden = hidden
        self.seconds = 0.0
        self.children: dict[tuple[str, int], Timer] = {}

    def __enter__(self) -> None:
        self._outer = _running.set(self)
        self._started = perf_counter()

    def __exit__(self, *exception: object) -> None:
        self.seconds += perf_counter() - self._started
        _running.reset(self._outer)


_running: ContextVar[Timer | None] = ContextVar("running_timer", default=None)


def timed(name: str, position: int = 0, *, hidden: bool = False) -> AbstractContextManager[None]:
    """A timer under the one that is running, if any is. `position` tells apart siblings of the same name."""
    parent = _running.get()
    return parent.children.setdefault((name, position), Timer(name, hidden=hidden)) if parent else nullcontext()
