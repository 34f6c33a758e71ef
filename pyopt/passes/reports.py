"""The reports of `--mlir-timing` and `--mlir-pass-statistics`."""

from __future__ import annotations

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from pyopt.ir.core import Op
from pyopt.passes.manager import Instrumentation
from pyopt.passes.pipeline import Pass, Pipeline
from pyopt.passes.timers import Timer


def _banner(title: str) -> str:
    rule = f"==={'-' * 73}===\n"
    return f"{rule}{' ' * 25}... {title} ...\n{rule}"


class PlanDump(Instrumentation):
    """Shows the passes that a pass such as `--lower-to-llvm` chooses."""

    def on_plan(self, step: Pass, plan: Pipeline) -> None:
        sys.stderr.write(f"{step.info.name} chose {len(plan.steps)} passes:\n{plan}\n\n")


class Statistics(Instrumentation):
    def __init__(self) -> None:
        self._counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._plans: defaultdict[int, list[Pass | Pipeline]] = defaultdict(list)

    def on_plan(self, step: Pass, plan: Pipeline) -> None:
        self._plans[id(step)] += plan.steps

    def _outline(self, parent: Pass | Pipeline, indent: str = "") -> Iterator[tuple[str, Pass | Pipeline]]:
        for step in parent.steps if isinstance(parent, Pipeline) else self._plans.get(id(parent), ()):
            yield indent, step
            yield from self._outline(step, indent + "  ")

    def _passes(self, step: Pass | Pipeline) -> list[Pass]:
        return [each for _, each in (("", step), *self._outline(step)) if isinstance(each, Pass)]

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        self._counts[id(step)].update(statistics)

    def report(self, pipeline: Pipeline, as_list: bool) -> str:
        if as_list:
            passes = self._passes(pipeline)
            titles = sorted({step.info.title for step in passes if step.info.statistics})
            entries = [self._entry("  ", [step for step in passes if step.info.title == title]) for title in titles]
        else:
            entries = [
                self._entry(indent, [step]) if isinstance(step, Pass) else f"{indent}'{step.anchor}' Pipeline\n"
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


def timing_report(root: Timer, *, as_list: bool, as_json: bool) -> str:
    rows = _listed(root) if as_list else _shown_children(root)
    rest = root.seconds - sum(timer.seconds for timer in root.children.values())
    totals = [_reading("Rest", rest), _reading("Total", root.seconds)]
    if as_json:
        entries = [_json_entry(row, root, None if as_list else "") for row in rows]
        return "[\n" + ",\n".join(entries + [_json_entry(row, root, None) for row in totals]) + "\n]\n"
    heading = f"  Total Execution Time: {root.seconds:.4f} seconds\n\n  ----Wall Time----  ----Name----\n"
    return _banner("Execution time report") + heading + "".join([_lines(row, root, "") for row in rows + totals])


def _reading(name: str, seconds: float) -> Timer:
    timer = Timer(name)
    timer.seconds = seconds
    return timer


def _listed(root: Timer) -> list[Timer]:
    """One timer for each name, the slowest first."""
    seconds: defaultdict[str, float] = defaultdict(float)
    pending = [root]
    while pending:
        timer = pending.pop()
        seconds[timer.name] += timer.seconds
        pending += timer.children.values()
    return [_reading(*item) for item in sorted(seconds.items(), key=lambda item: -item[1])]


def _shown_children(timer: Timer) -> list[Timer]:
    return [each for child in timer.children.values() for each in (_shown_children(child) if child.hidden else [child])]


def _lines(timer: Timer, root: Timer, indent: str) -> str:
    line = f"  {timer.seconds:8.4f} ({100 * timer.seconds / root.seconds:5.1f}%)  {indent}{timer.name}\n"
    return line + "".join([_lines(child, root, indent + "  ") for child in _shown_children(timer)])


def _json_entry(timer: Timer, root: Timer, indent: str | None) -> str:
    """Only an entry of the tree has an `indent`."""
    wall = f'{{"duration": {timer.seconds:8.4f}, "percentage": {100 * timer.seconds / root.seconds:5.1f}}}'
    start = f'{{"wall": {wall}, "name": {json.dumps(timer.name)}'
    if indent is None:
        return start + "}"
    children = "".join([f"{_json_entry(child, root, indent + '  ')},\n" for child in _shown_children(timer)])
    return f'{indent}{start}, "passes": [\n{children}{indent}{{}}]}}'
