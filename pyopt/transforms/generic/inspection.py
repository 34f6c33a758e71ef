"""`--print-op-stats` and `--view-op-graph`, which change nothing and report on standard error."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from json import dumps

from pyopt.ir.core import Block, Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.support.text import to_bytes


def _report(text: str) -> None:
    sys.stderr.flush()
    sys.stderr.buffer.write(to_bytes(text))


@declare_pass("print-op-stats", title="PrintOpStats", takes_cycles="anywhere")
def print_op_stats(root: Op, *, json: bool = option(False, "Print the counts as JSON")) -> None:
    """Count the ops of each kind, on standard error."""
    counts = sorted(Counter(op.name for op in root.walk()).items())
    if json:
        _report("{\n" + ",\n".join([f"  {dumps(name)} : {count}" for name, count in counts]) + "\n}\n")
        return
    rows = [(*name.partition("."), count) for name, count in counts]
    left, right = (max(len(str(row[column])) for row in rows) for column in (0, 2))
    lines = [f"{dialect:>{left + 2}}{dot or ' '}{name:<{right}} , {count}\n" for dialect, dot, name, count in rows]
    _report(f"Operations encountered:\n-----------------------\n{''.join(lines)}")


@declare_pass("view-op-graph", title="ViewOpGraph", takes_cycles="anywhere")
def view_op_graph(
    root: Op,
    *,
    max_label_len: int = option(20, "Cut longer types and attributes short", minimum=1),
    print_attrs: bool = option(True, "Show attributes"),
    print_control_flow_edges: bool = option(False, "Draw the order of ops, and branches"),
    print_data_flow_edges: bool = option(True, "Draw an edge from each value to its uses"),
    print_result_types: bool = option(True, "Show the types of results"),
) -> None:
    """Draw the ops for Graphviz, on standard error."""
    graph = _Graph(max_label_len, print_attrs, print_result_types)
    lines = list(graph.op_lines(root))
    for op in root.walk():
        if print_data_flow_edges:
            lines += [
                graph.edge(value.op or value, op, f"label = {position}") for position, value in enumerate(op.operands)
            ]
        if print_control_flow_edges:
            following = [op.next] * (op is not root) + [block.first for block in op.successors]
            lines += [graph.edge(op, target, "style = dashed") for target in following if target]
    _report("digraph G {\n" + "".join([f"  {line}\n" for line in lines]) + "}\n")


class _Graph:
    """A node for each op and block argument, and a cluster around each block and each op with regions."""

    def __init__(self, label_limit: int, with_attributes: bool, with_types: bool) -> None:
        self._limit, self._with_attributes, self._with_types = label_limit, with_attributes, with_types
        self._numbers: dict[Op | Value | Block, int] = {}

    def _node(self, item: Op | Value | Block) -> str:
        return f"v{self._numbers.setdefault(item, len(self._numbers))}"

    def _short(self, item: object) -> str:
        text = str(item)
        return text if len(text) <= self._limit else f"{text[: self._limit]}..."

    def _declaration(self, item: Op | Value, shape: str, *rows: str) -> str:
        label = "\\n".join([row.replace("\\", "\\\\").replace('"', '\\"') for row in rows])
        return f'{self._node(item)} [shape = {shape}, label = "{label}"];'

    def edge(self, source: Op | Value, target: Op, style: str) -> str:
        return f"{self._node(source)} -> {self._node(target)} [{style}];"

    def op_lines(self, op: Op) -> Iterator[str]:
        attributes = {**op.properties, **op.attributes} if self._with_attributes else {}
        rows = [op.name, *[f"{name} = {self._short(value)}" for name, value in sorted(attributes.items())]]
        rows += [f"-> {self._short(result.type)}" for result in op.results if self._with_types]
        if not op.regions:
            yield self._declaration(op, "box", *rows)
            return
        yield f"subgraph cluster_{self._node(op)} {{"
        yield f"  {self._declaration(op, 'box', *rows)}"
        for block in [block for region in op.regions for block in region]:
            yield f"  subgraph cluster_{self._node(block)} {{"
            for argument in block.arguments:
                node = self._declaration(argument, "ellipse", f"arg{argument.index}", self._short(argument.type))
                yield f"    {node}"
            yield from (f"    {line}" for inner in block for line in self.op_lines(inner))
            yield "  }"
        yield "}"
