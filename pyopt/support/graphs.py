"""Directed graphs, given as a dictionary from each node to those that it leads to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node")


def components(edges: Mapping[Node, Sequence[Node]]) -> Iterator[list[Node]]:
    """The strongly connected components, each after all that it leads to, by Tarjan's algorithm."""
    number: dict[Node, float] = {}
    lowest: dict[Node, float] = {}
    unassigned: list[Node] = []
    for start in edges:
        path = [] if start in number else [(start, iter(edges[start]))]
        while path:
            node, remaining = path[-1]
            if node not in number:
                number[node] = lowest[node] = len(number)
                unassigned.append(node)
            if (target := next((each for each in remaining if each not in number), None)) is not None:
                path.append((target, iter(edges[target])))
                continue
            path.pop()
            lowest[node] = min(lowest[each] for each in (node, *edges[node]))
            if lowest[node] == number[node]:
                component = [unassigned.pop()]
                while component[-1] is not node:
                    component.append(unassigned.pop())
                lowest.update(dict.fromkeys(component, float("inf")))
                yield component


def nodes_on_cycles(edges: Mapping[Node, Sequence[Node]]) -> set[Node]:
    return {node for component in components(edges) for node in component if component[1:] or node in edges[node]}
