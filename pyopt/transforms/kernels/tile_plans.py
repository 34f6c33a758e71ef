"""Decides how a reduction is cut into register tiles, from its indexing maps and a model of the processor.

Call the loop along the output's rows the *column* loop. An input that depends on it is read in vectors; any other is
read in scalars, which are broadcast. A tile of a few steps of a *row* loop, each a few vectors wide, stays in registers
through the reduction. A *panel* is a vector input that all the rows of a tile share, such as a layer's weights.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from pyopt.dialects import arith, linalg, memref
from pyopt.dialects.linalg.dependences import accumulations_of, iterators_by_maps
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC, size_product
from pyopt.ir.symbols import SymbolTables
from pyopt.transforms.kernels.accesses import Access, accesses_of, can_vectorize, uses_loop
from pyopt.transforms.kernels.constant_data import bytes_of

# With fewer steps than this, tiles gain less than they take to compile.
_LEAST_STEPS = 1 << 12
# Stands in for a dynamic trip count. Most tile sizes divide it.
_ASSUMED_TRIPS = 192
# Two pipes with a latency of four cycles are busy only with this many independent sums.
_SUMS_IN_FLIGHT = 8
# More rows than this run out of address registers, and of ways in the first-level cache.
_MOST_ROWS = 8
# A strided window is read whole and thinned out, up to this stride.
_LONGEST_STEP = 4
#: The bytes of a panel that stay in the second-level cache while rows stream past it.
CACHE_BYTES = 640 << 10


class Processor(NamedTuple):
    vector_bits: int
    registers: int


class Plan(NamedTuple):
    inputs: list[Access]
    output: Access
    #: None if the output is one row.
    row: int | None
    column: int
    #: Outermost first.
    reductions: list[int]
    #: The inputs that are copied into the order in which tiles read them.
    packed: list[Access]
    #: A tile's size in elements.
    rows: int
    columns: int
    #: The elements of one vector.
    lanes: int


def constant_bytes(buffer: Value, symbols: SymbolTables) -> bytes | None:
    """The contents of a buffer that is a constant global, in any shape."""
    while isinstance(buffer.op, memref.CollapseShape | memref.ExpandShape):
        buffer = buffer.op.source
    reference = buffer.defined_by(memref.GetGlobal)
    holder = symbols.lookup(reference, reference.symbol) if reference else None
    is_plain = isinstance(holder, memref.Global) and holder.constant and holder.type.layout is None
    return bytes_of(holder.initial_value) if is_plain and isinstance(holder, memref.Global) else None


def plan_tiles(op: linalg.StructuredOp, processor: Processor, symbols: SymbolTables) -> Plan | None:
    """None if the op is no reduction, or if plain loops serve it better."""
    if len(op.destinations) != 1 or op.destinations[0] in op.input_values:
        return None
    *inputs, output = accesses_of(op)
    inputs = [access for position, access in enumerate(inputs) if op.reads(position)]
    loops, trips = [loop for loop in output.map.dim_positions if loop is not None], op.static_trip_counts()
    reductions = [loop for loop, iterator in enumerate(iterators_by_maps(op)) if iterator != linalg.PARALLEL]
    if not (reductions and loops and output.map.is_projected_permutation(allow_zeros=True)) or set(reductions) & set(
        loops
    ):
        return None
    *outer, column = sorted(loops, key=lambda loop: trips[loop] != 1)
    if DYNAMIC != size_product(trips) < _LEAST_STEPS or trips[column] == 1:
        return None
    if not (output.is_contiguous_along(column) and can_vectorize(op)):
        return None
    vectors = [access for access in inputs if access.uses(column)]
    # The loop along which most is shared, and of those the innermost.
    candidates = [loop for loop in reversed(outer) if trips[loop] != 1]
    row = min(candidates, key=lambda loop: sum(access.uses(loop) for access in vectors), default=None)
    packed = []
    for access in dict.fromkeys(vectors):
        # Packing what a sliding window reads would copy each element many times.
        can_pack = access.map.is_projected_permutation(allow_zeros=True) and not access.uses(row)
        reuse = math.prod(_likely(trips[loop]) for loop in outer if not access.uses(loop))
        is_direct = access.is_contiguous_along(column)
        if can_pack and (constant_bytes(access.value, symbols) or reuse > (2 * _MOST_ROWS if is_direct else 1)):
            packed.append(access)
        elif access.step_along(column) not in range(1, _LONGEST_STEP + 1):
            return None
    if accumulations_of(op, fast_math=False):
        reductions = _in_memory_order(reductions, [access for access in inputs if access not in packed])
    plan = Plan(inputs, output, row, column, reductions, packed, 1, 1, 1)
    return _with_best_tile(plan, trips, processor)


def _likely(trips: int) -> int:
    return _ASSUMED_TRIPS if trips == DYNAMIC else trips


def _in_memory_order(loops: list[int], accesses: list[Access]) -> list[int]:
    """The order in which the first of the operands lies in memory."""
    indices = accesses[0].map.results if accesses else ()
    return sorted(loops, key=lambda loop: max((d for d, at in enumerate(indices) if uses_loop(at, loop)), default=-1))


def _with_best_tile(plan: Plan, trips: list[int], processor: Processor) -> Plan:
    bits = arith.element_bits(plan.output.value.type)
    lanes = max(processor.vector_bits // bits, 1)
    row_count, column_count = 1 if plan.row is None else _likely(trips[plan.row]), _likely(trips[plan.column])
    depth = math.prod(_likely(trips[loop]) for loop in plan.reductions)

    def cost(shape: tuple[int, int]) -> float:
        """In issue slots, for one step of the reduction over the whole output."""
        rows, vectors = shape
        whole, rest = divmod(row_count, rows)
        # Code for the remaining rows has to be compiled, too.
        slots = whole * step_cost(rows, vectors) + (step_cost(rest, vectors) + rows * vectors / 2 if rest else 0)
        spills = depth * vectors * lanes * bits // 8 > CACHE_BYTES
        return slots * -(-column_count // (vectors * lanes)) * (1.25 if spills else 1)

    def step_cost(rows: int, vectors: int) -> float:
        loads = sum(
            (rows if access.uses(plan.row) else 1) * (vectors if access.uses(plan.column) else 1)
            for access in plan.inputs
        )
        return max(rows * vectors, loads, _SUMS_IN_FLIGHT) + loads / 4

    # The panel's vectors, a broadcast and a product need registers too.
    shapes = [
        (rows, vectors)
        for rows in range(1, min(row_count, _MOST_ROWS) + 1)
        for vectors in range(1, _SUMS_IN_FLIGHT + 1)
        if (rows + 1) * vectors + 2 <= processor.registers
    ]
    rows, vectors = min(shapes, key=cost)
    return plan._replace(rows=rows, columns=vectors * lanes, lanes=lanes)
