"""`--view-op-graph`: draws the ops for Graphviz."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from pyopt.ir.attributes import ArrayAttr, Attribute
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.elements import ElementsAttr
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.support.interning import Speller
from pyopt.syntax.printer import Printer, PrintOptions, driver_options
from pyopt.transforms.generic.inspection import write_report

#: Longer arrays and constants are left out, unless the driver's flags give another limit.
_MOST_ELEMENTS = 16


@dataclass(kw_only=True)
class GraphOptions:
    max_label_len: int = option(20, "Cut longer types and attributes short", minimum=0)
    print_attrs: bool = option(True, "Show attributes")
    print_control_flow_edges: bool = option(False, "Draw the order of the ops in each block")
    print_data_flow_edges: bool = option(True, "Draw an edge from each value to its uses")
    print_result_types: bool = option(True, "Show the types of results")


@declare_pass("view-op-graph", title="ViewOpGraph", takes_cycles="anywhere", record=GraphOptions)
def view_op_graph(root: Op, options: GraphOptions) -> None:
    """Draw the ops for Graphviz, on standard error."""
    write_report(_Graph(root, options).text())


class _Node(NamedTuple):
    number: int
    #: The cluster for which it stands, since an edge can only end at a node.
    cluster: int | None = None


def _escaped(text: str) -> str:
    return re.sub(r'[{|<}>"]', r"\\\g<0>", text).replace("\n", "\\n")


def _escaped_name(name: str) -> str:
    return _escaped(name.replace("\\", "\\\\"))


class _Graph:
    """A record for each op and block argument, and a cluster for each block and each op with regions."""

    def __init__(self, root: Op, options: GraphOptions) -> None:
        self._root, self._options = root, options
        self._name_of = Printer(root, PrintOptions(), Speller()).value
        kinds = dict.fromkeys(op.name for op in root.walk(post_order=True))
        self._hues = {name: number / len(kinds) for number, name in enumerate(kinds)}
        self._lines: list[str] = []
        self._edges: list[str] = []
        self._uses: list[tuple[Value, _Node]] = []
        self._nodes: dict[Value, _Node] = {}
        self._count, self._depth = 0, 1

    def text(self) -> str:
        self._write("compound = true;")
        self._draw_op(self._root)
        for value, user in self._uses:
            if value in self._nodes:
                self._connect(self._nodes[value], user, "solid", self._port(value))
        return "digraph G {\n" + "".join(self._lines) + "".join(f"  {edge};\n" for edge in self._edges) + "}\n"

    def _write(self, line: str) -> None:
        self._lines.append(f"{'  ' * self._depth}{line}\n")

    def _node(self, label: str, shape: str = "Mrecord", hue: float | None = None) -> _Node:
        self._count += 1
        settings = f'label = "{label}", shape = {shape}'
        if hue is not None:
            settings = f'fillcolor = "{hue:f} 0.3 0.95", {settings}, style = filled'
        self._write(f"v{self._count} [{settings}];")
        return _Node(self._count)

    @contextmanager
    def _cluster(self, label: str) -> Iterator[_Node]:
        self._count += 1
        number = self._count
        self._write(f"subgraph cluster_{number} {{")
        self._depth += 1
        anchor = self._node(" ", "plain")
        self._write(f'label = "{label}";')
        yield anchor._replace(cluster=number)
        self._depth -= 1
        self._write("}")

    def _connect(self, start: _Node, end: _Node, style: str, port: str = "") -> None:
        tail = f"v{start.number}" + (f":res{port}:s" if port and not start.cluster else "")
        head = f"v{end.number}" + (f":arg{port}:n" if port and not end.cluster else "")
        clusters = [
            f"{side} = cluster_{node.cluster}" for side, node in (("lhead", end), ("ltail", start)) if node.cluster
        ]
        self._edges.append(f"{tail} -> {head}[{', '.join([*clusters, f'style = {style}'])}]")

    def _draw_op(self, op: Op) -> _Node:
        if op.regions:
            with self._cluster(self._cluster_label(op)) as node:
                for block in [block for region in op.regions for block in region]:
                    self._draw_block(block)
        else:
            node = self._node(self._record_label(op), hue=self._hues[op.name])
        if self._options.print_data_flow_edges:
            self._uses += [(value, node) for value in op.operands]
        self._nodes.update(dict.fromkeys(op.results, node))
        return node

    def _draw_block(self, block: Block) -> None:
        with self._cluster(""):
            for argument in block.arguments:
                self._nodes[argument] = self._node(self._definition(argument))
            previous = None
            for op in block:
                node = self._draw_op(op)
                if previous and self._options.print_control_flow_edges:
                    self._connect(previous, node, "dashed")
                previous = node

    def _port(self, value: Value) -> str:
        return re.sub(r"\W", "_", self._name_of(value))

    def _short(self, text: str) -> str:
        limit = self._options.max_label_len
        return text if len(text) <= limit else f"{text[:limit]}..."

    def _definition(self, value: Value) -> str:
        type = f" {self._short(_escaped(str(value.type)))}" if self._options.print_result_types else ""
        return f"<res{self._port(value)}> {self._name_of(value)}{type}"

    def _cluster_label(self, op: Op) -> str:
        types = _escaped(self._short(", ".join(str(result.type) for result in op.results)))
        title = _escaped_name(op.name) + (f" : ({types})" if self._options.print_result_types else "")
        return f"{title}\\l{self._attribute_rows(op)}" if self._options.print_attrs else title

    def _record_label(self, op: Op) -> str:
        operands = "|".join(f"<arg{self._port(value)}> {self._name_of(value)}" for value in op.operands)
        results = "|".join(map(self._definition, op.results))
        rows = self._attribute_rows(op) if self._options.print_attrs else ""
        middle = f"{_escaped_name(op.name)}\\l" + (rows and f"\\l{rows}")
        return (
            "{" + "|".join(filter(None, [operands and f"{{{operands}}}", middle, results and f"{{{results}}}"])) + "}"
        )

    def _attribute_rows(self, op: Op) -> str:
        entries = sorted({**op.properties, **op.attributes}.items())
        return "".join(f"{_escaped_name(name)}: {_escaped(self._attribute(value))}\\l" for name, value in entries)

    def _attribute(self, value: Attribute) -> str:
        limit = driver_options.get().elide_above
        limit = _MOST_ELEMENTS if limit is None else limit
        if isinstance(value, ElementsAttr) and value.is_splat:
            return str(value)
        if isinstance(value, ElementsAttr) and value.type.element_count > limit:
            return f"{'[' * value.type.rank}...{']' * value.type.rank} : {value.type}"
        return "[...]" if isinstance(value, ArrayAttr) and len(value.elements) > limit else self._short(str(value))
