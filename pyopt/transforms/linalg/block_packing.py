"""`--linalg-block-pack-matmul`: a matrix product as a product of matrices of small blocks."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from operator import mod

from pyopt.dialects import linalg
from pyopt.dialects.linalg.contractions import contraction_loops, is_contraction
from pyopt.ir.core import Op
from pyopt.ir.shaped import DYNAMIC
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.outcomes import Declined, as_pattern
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.packing import Packed, pack_product, transpose_packed

#: The loops of each operand in the generic ops that count as matrix products: plain, or with one input transposed.
_MATMUL_LAYOUTS = (((0, 2), (2, 1), (0, 1)), ((2, 0), (2, 1), (0, 1)), ((0, 2), (1, 2), (0, 1)))


@dataclass(frozen=True, kw_only=True)
class BlockOptions:
    allow_padding: bool = option(True, "Also pack where the blocks do not divide the sizes")
    block_factors: tuple[int, ...] = option((), "The sizes of a block in M, N and K", item=int, minimum=1)
    lhs_transpose_inner_blocks: bool = option(False, "Store each block of the left input as [kb][mb]")
    lhs_transpose_outer_blocks: bool = option(False, "Order the blocks of the left input as [KB][MB]")
    mnk_order: tuple[int, ...] = option((), "The places of M, N and K among the loops", item=int, minimum=0)
    mnk_padded_multiples: tuple[int, ...] = option(
        (), "Pad M, N and K to one block of a multiple of these", item=int, minimum=0
    )
    rhs_transpose_inner_blocks: bool = option(True, "Store each block of the right input as [nb][kb]")
    rhs_transpose_outer_blocks: bool = option(True, "Order the blocks of the right input as [NB][KB]")


@declare_pass("linalg-block-pack-matmul", title="LinalgBlockPackMatmul", record=BlockOptions)
def block_pack_matmuls(root: Op, options: BlockOptions) -> None:
    """Lay the operands of matrix products out in blocks."""
    for name in ("block-factors", "mnk-order", "mnk-padded-multiples"):
        if len(getattr(options, name.replace("-", "_"))) not in (0, 3):
            raise root.plain_error(f"Invalid option: '{name}' takes three numbers, for M, N and K")
    if not linalg.is_permutation(options.mnk_order):
        raise root.plain_error("Invalid option: 'mnk-order' must be a permutation of 0, 1 and 2")
    patterns = PatternSet()
    products = linalg.Generic, linalg.Matmul, linalg.BatchMatmul
    patterns(*products)(as_pattern(partial(block_pack, options=options)))
    apply_greedily(root, patterns)


def block_pack(op: linalg.StructuredOp, rewriter: Rewriter, options: BlockOptions) -> Packed | Declined:
    """C[M][N] += A[M][K] * B[K][N]  ->  C[MB][NB][mb][nb] += A[MB][KB][mb][kb] * B[NB][KB][nb][kb]"""
    layout = tuple([map.dim_positions for map in op.maps])
    if not is_contraction(op) or (isinstance(op, linalg.Generic) and layout not in _MATMUL_LAYOUTS):
        return Declined("it is no matrix product")
    roles = contraction_loops(op)
    if not (roles.m and roles.n and roles.k and options.block_factors):
        return Declined("it needs a loop and a block factor for each of M, N and K")
    loops = roles.m[-1], roles.n[-1], roles.k[-1]
    counts = [op.static_trip_counts()[loop] for loop in loops]
    may_be_ragged = DYNAMIC in counts or any(map(mod, counts, options.block_factors))
    if may_be_ragged and not options.allow_padding:
        return Declined("the blocks may not divide its sizes")
    rewriter.after(op)
    order = options.mnk_order or range(3)
    packed = pack_product(op, rewriter, options.block_factors, options.mnk_padded_multiples, order)
    if isinstance(packed, Declined):
        return packed
    roles = contraction_loops(packed.op)
    _arrange(packed, rewriter, 0, roles.m, options.lhs_transpose_outer_blocks, options.lhs_transpose_inner_blocks)
    _arrange(packed, rewriter, 1, roles.k, options.rhs_transpose_outer_blocks, options.rhs_transpose_inner_blocks)
    return packed


def _arrange(
    packed: Packed, rewriter: Rewriter, position: int, rows: tuple[int, ...], outer: bool, inner: bool
) -> None:
    """`rows` are the loops that come first, among blocks and within one, unless `outer` and `inner` transpose them."""
    *batch, first_outer, _, first_inner, _ = packed.op.maps[position].dim_positions
    outer_order = (1, 0) if (first_outer != rows[-2]) != outer else (0, 1)
    inner_order = (1, 0) if (first_inner != rows[-1]) != inner else (0, 1)
    order = [*range(len(batch)), *[len(batch) + dim for dim in outer_order]]
    new = transpose_packed(packed.op, rewriter, position, order, inner_order)
    assert isinstance(new, Packed)
    packed.packs[position] = new.packs[0]
