"""The dominator tree, against the definition: removing a dominator makes a block unreachable."""

from hypothesis import given
from hypothesis import strategies as st

from pyopt.ir.builtin import unregistered_op
from pyopt.ir.core import Block, Region
from pyopt.ir.dominance import DominatorTree

SIZE = 9


def reachable(edges, without):
    seen = [0] * (without != 0)
    for node in seen:
        seen += {target for target in edges[node] if target != without and target not in seen}
    return seen


@given(st.lists(st.lists(st.integers(1, SIZE - 1), max_size=3), min_size=SIZE, max_size=SIZE))
def test_dominance_of_any_graph(edges):
    blocks = [Block() for _ in edges]
    for block, targets in zip(blocks, edges, strict=True):
        block.insert(unregistered_op("test.branch").create(successors=[blocks[target] for target in targets]))
    tree = DominatorTree(Region(*blocks))
    for first in range(SIZE):
        remaining = reachable(edges, without=first)
        assert [tree.dominates(blocks[first], block) for block in blocks] == [n not in remaining for n in range(SIZE)]
