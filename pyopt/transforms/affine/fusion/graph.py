"""The dependences between the loop nests and other ops of one block."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

from pyopt.dialects import affine
from pyopt.dialects.affine.access import Access, Read, Write
from pyopt.dialects.affine.analysis.dependences import Dependence
from pyopt.dialects.affine.analysis.loops import induction_variables
from pyopt.dialects.affine.analysis.touches import Memory, Touch
from pyopt.interfaces.control_flow import RegionBranch
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.core import Block, Op, Value


class Node:
    def __init__(self, number: int, op: Op, memory: Memory) -> None:
        self.number, self.op = number, op
        self.incoming: list[Edge] = []
        self.outgoing: list[Edge] = []
        self.refresh(memory)

    def refresh(self, memory: Memory) -> None:
        self.touches = memory.touches_in(self.op)

    @property
    def loads(self) -> list[Read]:
        return [touch.op for touch in self.touches if isinstance(touch.op, Read)]

    @property
    def stores(self) -> list[Write]:
        return [touch.op for touch in self.touches if isinstance(touch.op, Write)]

    def touching(self, memref: Value) -> list[Touch]:
        return [touch for touch in self.touches if touch.memref is memref]

    def reads(self, memref: Value) -> bool:
        return any(not touch.is_write for touch in self.touching(memref))

    def writes(self, memref: Value) -> bool:
        return any(touch.is_write for touch in self.touching(memref))


class Edge(NamedTuple):
    """`sink` uses a value that `source` defines, or both touch a memref and one of them writes it."""

    source: Node
    sink: Node
    value: Value


class Graph:
    def __init__(self, block: Block, memory: Memory) -> None:
        self.block, self.memory = block, memory
        self.nodes: dict[Op, Node] = {}
        #: The edges on each memref that has ever had one.
        self.edge_counts: Counter[Value] = Counter()
        self._numbered = 0
        for op in block:
            if isinstance(op, affine.For | Access) or not op.is_unused or not is_effect_free(op):
                self.add_node(op)
        for node in self.nodes.values():
            self._connect_users(node)
        self._connect_conflicts()

    @staticmethod
    def can_describe(block: Block) -> bool:
        """Not if an op has regions of which nothing is known."""
        return not any(op.regions and op.is_unused and not isinstance(op, RegionBranch) for op in block)

    def add_node(self, op: Op) -> Node:
        self.nodes[op] = Node(self._numbered, op, self.memory)
        self._numbered += 1
        return self.nodes[op]

    def remove_node(self, node: Node) -> None:
        for edge in (*node.incoming, *node.outgoing):
            self.disconnect(edge)
        del self.nodes[node.op]

    def move_node(self, node: Node, op: Op) -> None:
        self.nodes[op] = self.nodes.pop(node.op)
        node.op = op

    def visiting_order(self) -> list[Node]:
        """The order decides what is fused first. MLIR's is that of a hash table of the nodes' numbers, backwards."""
        size = 64
        while size * 3 <= self._numbered * 4:
            size *= 2
        return sorted(self.nodes.values(), key=lambda node: node.number * 37 % size, reverse=True)

    def nest_around(self, op: Op) -> Node | None:
        outer = self.block.ancestor_of(op)
        return self.nodes[outer] if isinstance(outer, affine.For) and outer is not op else None

    def _connect_users(self, node: Node) -> None:
        for value in () if node.stores else node.op.results:
            for user in value.users:
                if nest := self.nest_around(user):
                    self.connect(node, nest, value)

    def _connect_conflicts(self) -> None:
        accessors: defaultdict[Value, dict[Node, None]] = defaultdict(dict)
        for node in self.nodes.values():
            for touch in node.touches:
                if touch.memref:
                    accessors[touch.memref][node] = None
        for memref, nodes in accessors.items():
            for first, second in combinations(nodes, 2):
                if self._may_depend(first, second, memref):
                    self.connect(first, second, memref)

    def _may_depend(self, first: Node, second: Node, memref: Value) -> bool:
        depth = len(induction_variables(first.op)) + 1
        are_nests = isinstance(first.op, affine.For) and isinstance(second.op, affine.For)
        return any(
            not are_nests or Dependence(source, sink, self.memory).at_depth(depth)
            for source in first.touching(memref)
            for sink in second.touching(memref)
            if source.is_write or sink.is_write
        )

    def connect(self, source: Node, sink: Node, value: Value) -> None:
        if (edge := Edge(source, sink, value)) not in source.outgoing:
            source.outgoing.append(edge)
            sink.incoming.append(edge)
            self.edge_counts[value] += is_buffer(value.type)

    def disconnect(self, edge: Edge) -> None:
        if edge in edge.source.outgoing:
            edge.source.outgoing.remove(edge)
            edge.sink.incoming.remove(edge)
            self.edge_counts[edge.value] -= is_buffer(edge.value.type)

    def has_path(self, source: Node, sink: Node) -> bool:
        reached = [source]
        for node in reached:
            reached += {edge.sink for edge in node.outgoing if not sink.op.is_before(edge.sink.op)}.difference(reached)
        return sink in reached

    def place_for_both(self, first: Node, second: Node) -> Op | None:
        """The op before which a nest that does the work of both may stand, if there is one."""
        definers = [edge.source for edge in second.incoming if not is_buffer(edge.value.type)]
        if any(self.has_path(first, node) for node in definers):
            return None
        after_first = {edge.sink.op for edge in first.outgoing}
        before_second = {edge.source.op for edge in second.incoming}
        place = None
        for op in ops_between(first.op, second.op):
            place = place or (op if op in after_first else None)
            if place and op in before_second:
                return None
        return place or second.op

    def merge_producer(self, producer: Node, consumer: Node, private: Collection[Value], *, is_removed: bool) -> None:
        for edge in list(producer.incoming):
            if edge.value not in private:
                self.connect(edge.source, consumer, edge.value)
        for edge in list(producer.outgoing):
            if edge.sink is not consumer and is_removed:
                self.connect(consumer, edge.sink, edge.value)
            if edge.sink is consumer or is_removed:
                self.disconnect(edge)
        for edge in [edge for edge in consumer.incoming if edge.value in private]:
            self.disconnect(edge)

    def merge_sibling(self, sibling: Node, node: Node) -> None:
        for edge in list(sibling.incoming):
            self.connect(edge.source, node, edge.value)
        for edge in list(sibling.outgoing):
            self.connect(node, edge.sink, edge.value)
        self.remove_node(sibling)


def ops_between(first: Op, last: Op) -> Iterator[Op]:
    op = first.next if first.is_before(last) else None
    while op and op is not last:
        yield op
        op = op.next


def has_earlier_writer(node: Node, memref: Value) -> bool:
    return any(edge.value is memref and edge.source.writes(memref) for edge in node.incoming)


def edges_out(node: Node, memref: Value) -> list[Edge]:
    return [edge for edge in node.outgoing if edge.value is memref]
