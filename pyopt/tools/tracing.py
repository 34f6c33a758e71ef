"""Handlers of actions: `--log-actions-to`, `--profile-actions-to` and `--mlir-debug-counter`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from time import perf_counter_ns

from pyopt.ir.core import Op, Region
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import UNKNOWN_LOCATION, FileLocation, LocationAttr
from pyopt.rewrite.actions import Action
from pyopt.syntax.printer import PrintOptions, op_text

Work = Callable[[], None]


class ActionLog:
    """Given `places`, each `FILE[:LINE[:COLUMN]]`, it logs only the actions on ops from there."""

    def __init__(self, write: Callable[[str], None], places: Sequence[str], printing: PrintOptions) -> None:
        self._write = write
        self._places = places
        self._printing = printing._replace(skip_regions=True, local_scope=True)

    def __call__(self, action: Action, work: Work) -> None:
        subject = action.subject
        op = subject.op if isinstance(subject, Region) else subject
        if op is None or not self._selects(op):
            work()
            return
        text = op_text(op, self._printing)
        if isinstance(subject, Region):
            text = f"Region #{op.regions.index(subject)} for op {text}"
        self._write(f"[thread pyopt] begins (no breakpoint) Action {action.description} ({text})`\n")
        try:
            work()
        finally:
            self._write(f"[thread pyopt] completed `{action.tag}`\n")

    def _selects(self, op: Op) -> bool:
        return not self._places or any(place in self._places for place in _places_in(op.loc.resolve()))


def _places_in(location: LocationAttr) -> Iterator[str]:
    if isinstance(location, FileLocation):
        yield from (location.file, f"{location.file}:{location.line}")
        yield f"{location.file}:{location.line}:{location.column}"
    for child in location.children():
        if isinstance(child, LocationAttr):
            yield from _places_in(child)


class ActionProfile:
    """Collects events in Chrome's trace format."""

    def __init__(self) -> None:
        self._started = perf_counter_ns()
        self._events: list[str] = []

    def __call__(self, action: Action, work: Work) -> None:
        self._note(action, "B", args={"desc": action.description})
        try:
            work()
        finally:
            self._note(action, "E")

    def _note(self, action: Action, phase: str, **details: object) -> None:
        microseconds = (perf_counter_ns() - self._started) // 1000
        event = {"name": action.tag, "cat": "PERF", "ph": phase, "pid": 0, "tid": os.getpid(), "ts": microseconds}
        self._events.append(json.dumps(event | details))

    def __str__(self) -> str:
        return "[" + ",\n".join(self._events) + "]"


class _Counter:
    """Of the actions with its tag, the first `skip` are skipped, and then `count` run; all, if it is negative."""

    seen, skip, count = 0, 0, -1

    def admits_next(self) -> bool:
        self.seen += 1
        return self.skip < 0 or (self.seen > self.skip and (self.count < 0 or self.seen <= self.skip + self.count))


class DebugCounters:
    """`settings` are `TAG-skip=N` and `TAG-count=N`."""

    def __init__(self, settings: Sequence[str]) -> None:
        self._counters: dict[str, _Counter] = {}
        for setting in settings:
            match = re.fullmatch(r"(.*)-(skip|count)=(-?[0-9]{1,18})", setting)
            if match is None:
                message = f"expected a debug counter to be TAG-skip=N or TAG-count=N, but got `{setting}`"
                raise error_at(UNKNOWN_LOCATION, message)
            setattr(self._counters.setdefault(match[1], _Counter()), match[2], int(match[3]))

    def __call__(self, action: Action, work: Work) -> None:
        counter = self._counters.get(action.tag)
        if counter is None or counter.admits_next():
            work()

    def __str__(self) -> str:
        rows = [f"{tag:32}: {{{each.seen},{each.skip},{each.count}}}\n" for tag, each in sorted(self._counters.items())]
        return "DebugCounter counters:\n" + "".join(rows)
