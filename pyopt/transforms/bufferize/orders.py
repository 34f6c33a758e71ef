"""The order in which the analysis takes ops. Of two that conflict, the one that comes first stays in place."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from pyopt.interfaces.control_flow import leaves_region
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.core import Op
from pyopt.transforms.bufferize.model import operand_at
from pyopt.transforms.bufferize.queries import Queries


def in_analysis_order(ops: Sequence[Op], q: Queries) -> Sequence[Op]:
    """`ops` has each op after its contents."""
    match q.options.analysis_heuristic:
        case "top-down":
            return ops
        case "fuzzer":
            return _shuffled(ops, q.options.analysis_fuzzer_seed)
        case "bottom-up-from-terminators":
            return list(_feeding_terminators(ops, q) | dict.fromkeys(reversed(ops)))
    return ops[::-1]


def _feeding_terminators(ops: Sequence[Op], q: Queries) -> dict[Op, None]:
    """Each terminator, and then the ops through which the buffers that it yields have come."""
    found: dict[Op, None] = {}
    for terminator in filter(leaves_region, ops):
        found[terminator] = None
        pending = list(terminator.operands)
        while pending:
            value = pending.pop()
            if value.op and value.op not in found and is_tensor(value.type):
                found[value.op] = None
                if terminator.region and terminator.region.defines(value):
                    pending += [operand_at(alias.use) for alias in q.origins(value)]
    return found


def _shuffled(ops: Sequence[Op], seed: int) -> list[Op]:
    """As LLVM shuffles with `std::mt19937`, which is Python's generator but for its seeding."""
    state = [seed & 0xFFFFFFFF]
    for index in range(1, 624):
        state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + index) & 0xFFFFFFFF)
    random, order = Random(), list(ops)
    random.setstate((3, (*state, len(state)), None))
    for first in range(len(order) - 1):
        other = first + random.getrandbits(32) % (len(order) - first)
        order[first], order[other] = order[other], order[first]
    return order
