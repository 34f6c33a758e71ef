"""The reports of `--mlir-timing` and `--mlir-pass-statistics`."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from time import perf_counter

from pyopt.ir.core import Op
from pyopt.passes.manager import Instrumentation
from pyopt.passes.pipeline import Pass, Pipeline


def _banner(title: str) -> str:
    rule = f"==={'-' * 73}===\n"
    return f"{rule}{' ' * 25}... {title} ...\n{rule}"


class PlanDump(Instrumentation):
    """Shows the passes that a pass such as `--lower-to-llvm` chooses."""

    def on_plan(self, step: Pass, plan: Pipeline) -> None:
        sys.stderr.write(f"{step.info.name} chose {len(plan.steps)} passes:\n{plan}\n\n")


class _Report(Instrumentation):
    def __init__(self) -> None:
        self._plans: defaultdict[int, list[Pass | Pipeline]] = defaultdict(list)

    def on_plan(self, step: Pass, plan: Pipeline) -> None:
        self._plans[id(step)] += plan.steps

    def _outline(self, parent: Pass | Pipeline, indent: str = "") -> Iterator[tuple[str, Pass | Pipeline]]:
        for step in parent.steps if isinstance(parent, Pipeline) else self._plans.get(id(parent), ()):
            yield indent, step
            yield from self._outline(step, indent + "  ")

    def _passes(self, step: Pass | Pipeline) -> list[Pass]:
        return [each for _, each in (("", step), *self._outline(step)) if isinstance(each, Pass)]


def _title(step: Pass | Pipeline) -> str:
    return step.info.title if isinstance(step, Pass) else f"'{step.anchor}' Pipeline"


class Timing(_Report):
    def __init__(self) -> None:
        super().__init__()
        self._created = self._started = perf_counter()
        #: By the name of a phase, or by the identity of a pass.
        self._seconds: defaultdict[str | int, float] = defaultdict(float)

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        start = perf_counter()
        try:
            yield
        finally:
            self._seconds[name] += perf_counter() - start

    def before_pass(self, step: Pass, op: Op) -> None:
        self._started = perf_counter()

    def after_failure(self, step: Pass, op: Op) -> None:
        self._seconds[id(step)] += perf_counter() - self._started

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        self.after_failure(step, op)

    def report(self, pipeline: Pipeline, as_list: bool) -> str:
        total = perf_counter() - self._created
        rows = [("Parser", self._seconds["Parser"])]
        for indent, step in self._outline(pipeline):
            if not as_list or (isinstance(step, Pass) and not step.info.is_plan):
                rows.append((indent + _title(step), sum(self._seconds[id(each)] for each in self._passes(step))))
        rows.append(("Output", self._seconds["Output"]))
        if as_list:
            merged: defaultdict[str, float] = defaultdict(float)
            for name, seconds in rows:
                merged[name.strip()] += seconds
            rows = sorted(merged.items(), key=lambda row: -row[1])
        rows += [("Rest", total - sum(self._seconds.values())), ("Total", total)]
        lines = "".join(f"  {seconds:8.4f} ({100 * seconds / total:5.1f}%)  {name}\n" for name, seconds in rows)
        heading = f"  Total Execution Time: {total:.4f} seconds\n\n  ----Wall Time----  ----Name----\n"
        return _banner("Execution time report") + heading + lines


class Statistics(_Report):
    def __init__(self) -> None:
        super().__init__()
        self._counts: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        self._counts[id(step)].update(statistics)

    def report(self, pipeline: Pipeline, as_list: bool) -> str:
        if as_list:
            passes = self._passes(pipeline)
            titles = sorted({step.info.title for step in passes if step.info.statistics})
            entries = [self._entry("  ", [step for step in passes if step.info.title == title]) for title in titles]
        else:
            entries = [
                self._entry(indent, [step]) if isinstance(step, Pass) else f"{indent}{_title(step)}\n"
                for indent, step in self._outline(pipeline)
            ]
        return f"{_banner('Pass statistics report')}{''.join(entries)}\n"

    def _entry(self, indent: str, runs: list[Pass]) -> str:
        info = runs[0].info
        totals = {name: sum(self._counts[id(run)][name] for run in runs) for name in info.statistics}
        rows = [(str(totals[name]), name, text) for name, text in info.statistics.items()]
        widths = [max(len(row[column]) for row in rows) for column in (0, 1) if rows]
        lines = [
            f"{indent}  (S) {count:>{widths[0]}} {name:<{widths[1]}} - {text}\n"
            for count, name, text in sorted(rows, key=lambda row: row[1])
        ]
        return f"{indent}{info.title}\n{''.join(lines)}"
