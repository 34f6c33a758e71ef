"""`--affine-loop-fusion`: each nest in turn takes in its producers, and the siblings that read what it reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from pyopt.dialects import affine, memref
from pyopt.dialects.affine.access import Access, Dma
from pyopt.dialects.affine.analysis.dependences import conflicts, dependence_against_order
from pyopt.dialects.affine.analysis.loops import common_loops, enclosing_loops, induction_variables, perfect_nest
from pyopt.dialects.affine.analysis.regions import element_bytes
from pyopt.dialects.affine.analysis.touches import Memory, Touch, without_repeats
from pyopt.dialects.memref.layouts import type_of
from pyopt.ir.core import Block, Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.affine.fusion.costs import added_work, most_profitable
from pyopt.transforms.affine.fusion.graph import Graph, Node, edges_out, has_earlier_writer, ops_between
from pyopt.transforms.affine.fusion.legality import Checker, Plan
from pyopt.transforms.affine.fusion.rewriting import FastMemory, insert_slice, privatize
from pyopt.transforms.affine.fusion.slices import Slice, slice_for
from pyopt.transforms.affine.loops import can_reorder, reorder, warn_of_hazard


@dataclass(frozen=True, kw_only=True)
class Options:
    compute_tolerance: float = option(0.3, "The fraction by which a fusion may add to the work")
    fast_mem_space: int = option(0, "The memory space for small private buffers", minimum=0)
    local_buf_threshold: int = option(0, "The KiB up to which a private buffer is small", minimum=0)
    maximal: bool = option(False, "Fuse as deep as is legal, whatever it costs")
    mode: str = option("greedy", "Which nests to fuse", choices=("greedy", "producer", "sibling"))


@declare_pass("affine-loop-fusion", title="AffineLoopFusion", record=Options)
def fuse_loops(root: Op, options: Options) -> None:
    """Fuse affine loop nests."""
    for op in root.walk(post_order=True):
        for block in [block for region in op.regions for block in region]:
            if sum(isinstance(each, affine.For) for each in block) > 1 and Graph.can_describe(block):
                _Fuser(block, options).run()


class _Fuser:
    def __init__(self, block: Block, options: Options) -> None:
        self.options, self.memory = options, Memory()
        self.graph = Graph(block, self.memory)
        self.outer_count = len(enclosing_loops(block.terminator))
        self._warned: set[tuple[Op, Op]] = set()

    def run(self) -> None:
        mode = self.options.mode
        if mode == "greedy":
            for node in self._nests():
                self._take_producers(node, only_private=True)
        if mode != "producer":
            for node in self._nests():
                self._take_siblings(node)
        if mode != "sibling":
            for node in self._nests():
                self._take_producers(node, only_private=False)
        for value, count in self.graph.edge_counts.items():
            if not (count or value.uses) and isinstance(value.op, memref.Alloc):
                value.op.erase()

    def _nests(self) -> Iterator[Node]:
        for node in self.graph.visiting_order():
            if isinstance(node.op, affine.For) and self.graph.nodes.get(node.op) is node:
                yield node

    # Producers

    def _take_producers(self, node: Node, *, only_private: bool) -> None:
        if node.op.results:
            return
        self._sink_sequential_loops(node)
        has_changed = True
        while has_changed:
            has_changed = False
            read = {load.memref for load in node.loads}
            sources = {edge.source for edge in node.incoming if isinstance(edge.source.op, affine.For)}
            for producer in sorted(sources, key=lambda source: -source.number):
                if not producer.op.results and any(store.memref in read for store in producer.stores):
                    has_changed |= self._take_producer(producer, node, only_private=only_private)

    def _sink_sequential_loops(self, node: Node) -> None:
        """The loops along which no dependence runs go outside, where a slice can follow them."""
        nest = perfect_nest(_loop(node))
        if len(nest) < 2:
            return
        variables, sequential = [loop.induction_variable for loop in nest], set()
        for each in conflicts(without_repeats(_affine(node.touches)), self.memory):
            for pairs in filter(None, map(each.at_depth, range(1, len(nest) + 1))):
                for position, variable in enumerate(each.common[: len(nest)]):
                    if position not in sequential and any(each.may_go(pairs, variable, way) for way in ("<", ">")):
                        sequential.add(position)
        order = sorted(range(len(variables)), key=sequential.__contains__)
        if (
            order != sorted(order)
            and can_reorder(nest, order)
            and not dependence_against_order(nest, self.memory, order)
        ):
            self.graph.move_node(node, reorder(nest, order))
            node.refresh(self.memory)

    def _take_producer(self, producer: Node, node: Node, *, only_private: bool) -> bool:
        read = {load.memref for load in node.loads}
        stores = [store for store in producer.stores if store.memref in read]
        passed = list(dict.fromkeys([store.memref for store in stores]))
        if not passed or (only_private and any(len(edges_out(producer, each)) > 1 for each in passed)):
            return False
        if (place := self.graph.place_for_both(producer, node)) is None:
            return False
        consumers = [touch for touch in _affine(node.touches) if touch.memref in passed]
        writes = [touch for touch in _affine(producer.touches) if touch.is_write]
        slices = self._slices(producer, node, writes, self._depth_free_of_dependences(consumers))
        if (slice := self._choose(producer, stores, node, slices)) is None:
            return False
        escaping = {store.memref for store in producer.stores if _escapes(store.memref, self.graph.block)}
        others = [edge.sink.op for edge in producer.outgoing if edge.sink is not node]
        is_removed = not any(op.is_before(place) for op in others) and (not (others or escaping) or slice.is_maximal)

        def can_be_private(shared: Value) -> bool:
            if element_bytes(type_of(shared).element) is None:
                return False
            if shared in escaping and (is_removed or node.writes(shared)):
                return False
            has_other_readers = any(edge.sink is not node for edge in edges_out(producer, shared))
            return not (
                has_earlier_writer(producer, shared) or edges_out(node, shared) or (is_removed and has_other_readers)
            )

        plan = Plan(_loop(producer), _loop(node), slice, place, is_removed, list(filter(can_be_private, passed)))
        if not self._is_safe(plan):
            return False
        insert_slice(plan, self.memory)
        self.graph.merge_producer(producer, node, plan.private, is_removed=is_removed)
        for shared in plan.private:
            if (private := privatize(shared, plan.host, slice.hosts[-1].body.entry, self._fast_memory)) and private.op:
                self.graph.connect(self.graph.add_node(private.op), node, private)
        node.refresh(self.memory)
        if is_removed:
            self.graph.remove_node(producer)
            producer.op.erase()
        return True

    @property
    def _fast_memory(self) -> FastMemory | None:
        space = self.options.fast_mem_space
        return FastMemory(space, self.options.local_buf_threshold * 1024) if space else None

    def _depth_free_of_dependences(self, touches: Sequence[Touch]) -> int:
        """How many loops are around all `touches` and carry no dependence between them."""
        depth = len(common_loops([touch.op for touch in touches]))
        for each in conflicts(without_repeats(touches), self.memory):
            depth = next((carrier - 1 for carrier in range(1, depth + 1) if each.at_depth(carrier)), depth)
        return depth

    # Siblings

    def _take_siblings(self, node: Node) -> None:
        tried = {node}
        while found := next((each for each in self._siblings(node) if each[0] not in tried), None):
            sibling, shared = found
            tried.add(sibling)
            pair = (sibling, node) if sibling.op.is_before(node.op) else (node, sibling)
            if (place := self.graph.place_for_both(*pair)) is None:
                continue
            loads = [touch for touch in _affine(sibling.touching(shared)) if not touch.is_write]
            depth = len(common_loops([load for load in node.loads if load.memref is shared]))
            accesses = [load for load in sibling.loads if load.memref is shared]
            slice = self._choose(sibling, accesses, node, self._slices(sibling, node, loads, depth))
            if not (slice and slice.is_maximal):
                continue
            if self._is_safe(plan := Plan(_loop(sibling), _loop(node), slice, place, is_source_removed=True)):
                fused = insert_slice(plan, self.memory, joins_reductions=len(slice.hosts) == depth)
                self.graph.move_node(node, fused)
                self.graph.merge_sibling(sibling, node)
                sibling.op.erase()
                node.refresh(self.memory)

    def _siblings(self, node: Node) -> Iterator[tuple[Node, Value]]:
        """The nests that read a memref which `node` reads, with that memref."""
        read = {load.memref for load in node.loads}
        candidates: list[tuple[Node, Value]] = [
            (nest, argument)
            for argument in self.graph.block.arguments
            if argument in read
            for user in argument.users
            if isinstance(user, affine.Load | affine.VectorLoad) and (nest := self.graph.nest_around(user))
        ]
        for source, _, shared in node.incoming:
            if shared in read and (source.writes(shared) or shared.op):
                candidates += [(edge.sink, shared) for edge in edges_out(source, shared)]
        return (each for each in candidates if self._can_be_sibling(*each, node))

    def _can_be_sibling(self, other: Node, shared: Value, node: Node) -> bool:
        if not isinstance(other.op, affine.For) or not other.op.is_unused:
            return False
        if sum(load.memref is shared for load in other.loads) != 1:
            return False
        stored = {store.memref for store in other.stores}
        if len(stored) > 1 or any(other.reads(each) and has_earlier_writer(other, each) for each in stored):
            return False
        return not (self.graph.has_path(other, node) or self.graph.has_path(node, other))

    # Both

    def _slices(self, source: Node, node: Node, touches: Sequence[Touch], deepest: int) -> list[Slice]:
        """Those that exist, the deepest first."""
        if any(each.op.find_all(affine.If) for each in (source, node)):
            return []
        # As in MLIR, the union of two equal slices may fail where one would do.
        sinks, depths = without_repeats(_affine(node.touches), keeping=2), range(deepest, self.outer_count, -1)
        return [each for depth in depths if (each := slice_for(touches, sinks, self.outer_count, depth, self.memory))]

    def _choose(self, source: Node, accesses: Sequence[Access], node: Node, slices: Sequence[Slice]) -> Slice | None:
        if not slices:
            return None
        can_repeat = not self._has_cycle(source)
        if not self.options.maximal:
            tolerance = self.options.compute_tolerance if can_repeat else 0
            return most_profitable(_loop(source), accesses, _loop(node), slices, tolerance)
        work = 0 if can_repeat else added_work(_loop(source), _loop(node), slices[0])
        return slices[0] if work is not None and work <= 0 else None

    def _has_cycle(self, node: Node) -> bool:
        """Whether some of its accesses depend on each other, so that running them again would change their results."""
        sorter: TopologicalSorter[Op] = TopologicalSorter()
        for each in conflicts(_affine(node.touches), self.memory):
            if any(each.ordered(len(induction_variables(node.op)))):
                sorter.add(each.sink.op, each.source.op)
        try:
            sorter.prepare()
        except CycleError:
            return True
        return False

    def _is_safe(self, plan: Plan) -> bool:
        first, last = (plan.source, plan.host) if plan.source.is_before(plan.host) else (plan.host, plan.source)
        if not _keeps_definitions_first(first, last, plan.place):
            return False
        hazard = Checker(plan, self.memory).hazard()
        if hazard and (plan.source, plan.host) not in self._warned:
            self._warned.add((plan.source, plan.host))
            warn_of_hazard(plan.source, "fused", *hazard)
        return hazard is None


def _loop(node: Node) -> affine.For:
    assert isinstance(node.op, affine.For)
    return node.op


def _affine(touches: Sequence[Touch]) -> list[Touch]:
    return [touch for touch in touches if isinstance(touch.op, Access)]


def _keeps_definitions_first(first: Op, last: Op, place: Op) -> bool:
    """Whether, with both before `place`, each value is still defined before it is used."""
    between = list(ops_between(first, last))
    split = between.index(place) if place in between else len(between)
    passed, overtaken = between[:split], {first, *between[split:]}
    if any(value.op is first for op in passed for inner in op.walk() for value in inner.operands):
        return False
    return not any(value.op in overtaken for inner in last.walk() for value in inner.operands)


def _escapes(buffer: Value, block: Block) -> bool:
    """Whether more than the affine accesses of `block` may see its contents."""
    if not (buffer.op and list(buffer.op.effects() or ()) == [("allocate", buffer)]):
        return True
    assert block.region
    inside = [user for user in buffer.users if block.ancestor_of(user)]
    return not all(isinstance(user, Access | Dma | affine.Prefetch) for user in inside) or not all(
        any(each.ancestor_of(user) for each in block.region) for user in buffer.users
    )
