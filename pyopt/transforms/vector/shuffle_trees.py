"""A vector made of the elements of some others becomes a balanced tree of shuffles."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.vector.common import vector_type
from pyopt.ir.core import Op, OpResult, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

shuffle_trees = PatternSet()

#: For each lane of the result that a vector has: its place in that vector.
_Places = dict[int, int]


@declare_pass("lower-vector-to-from-elements-to-shuffle-tree", title="LowerVectorToFromElementsToShuffleTree")
def make_shuffle_trees(root: Op) -> None:
    """Lower vector.to_elements and vector.from_elements to a tree of vector.shuffle."""
    apply_greedily(root, shuffle_trees)


@shuffle_trees(vector.FromElements)
def shuffle_tree(op: vector.FromElements, b: Rewriter) -> bool:
    """Each level joins its vectors in pairs, and keeps their elements as far apart as the result has them."""
    sources: dict[vector.ToElements, _Places] = {}
    for lane, element in enumerate(op.elements):
        if not (isinstance(element, OpResult) and isinstance(element.op, vector.ToElements)):
            return False
        sources.setdefault(element.op, {})[lane] = element.index
    types = {vector_type(each.source) for each in sources}
    if any(type.rank != 1 for type in (*types, vector_type(op.result))):
        return False
    level = [(each.source, places) for each, places in sources.items()]
    while len(level := _joined(level, b)) > 1:
        pass
    b.replace(op, level[0][0])
    return True


def _joined(level: list[tuple[Value, _Places]], b: Rewriter) -> list[tuple[Value, _Places]]:
    """One that is left over is paired with itself."""
    pairs = list(zip(level[::2], [*level[1::2], (level[-1][0], {})], strict=False))
    merged = [
        own | {lane: place + vector_type(first).shape[0] for lane, place in other.items()}
        for (first, own), (_, other) in pairs
    ]
    width = max(max(places) - min(places) + 1 for places in merged)
    joined = []
    for ((first, _), (second, _)), places in zip(pairs, merged, strict=True):
        start = min(places)
        mask = tuple([places.get(lane, -1) for lane in range(start, start + width)])
        joined.append((b.emit(vector.Shuffle(first, second, mask)), {lane: lane - start for lane in places}))
    return joined
