"""`is_before` agrees with the order of the block, wherever ops are inserted between the questions."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from pyopt.ir.builtin import unregistered_op
from pyopt.ir.core import Block


# Many insertions at one place use up the numbers there.
@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 3), st.integers(1, 20)), max_size=8))
def test_order_after_insertions(steps):
    block, ops = Block(), []
    for place, at_once, times in steps:
        place = min(place, len(ops))
        for _ in range(times):
            for _ in range(at_once):
                following = ops[place] if place < len(ops) else None
                ops.insert(place, block.insert(unregistered_op("test.op").create(), following))
            assert all(first.is_before(second) and not second.is_before(first) for first, second in pairwise(ops))
