"""Schedules in Python. Each function gives what it made or, having changed nothing that matters, a `Declined`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.conversions.linalg_to_vector import conversion
from pyopt.conversions.linalg_to_vector.transfers import fixed
from pyopt.dialects import linalg, scf
from pyopt.ir.core import Op, Value
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.growth import CopyBudget
from pyopt.transforms.linalg import forms, packing, padding
from pyopt.transforms.scf import peeling, unrolling
from pyopt.transforms.tiling import fusion, nests
from pyopt.transforms.tiling.nests import Cuts

__all__ = [
    "Declined",
    "Nest",
    "fuse_consumer",
    "interchange",
    "pad",
    "peel",
    "tile",
    "tile_and_fuse",
    "unroll",
    "vectorize",
]

_NOT_STRUCTURED = Declined("it is no structured op of linalg")
_NOT_A_LOOP = Declined("it is no scf.for over signed indices")


class Nest(NamedTuple):
    """Loops, from the outermost, around the op that computes one tile and the producers that were fused with it."""

    op: Op
    loops: Sequence[Op]
    producers: Sequence[Op] = ()


def tile(op: Op, sizes: Sequence[int], *, order: Sequence[int] = (), parallel: bool = False) -> Nest | Declined:
    """A size of 0 leaves a loop whole. With `parallel` there is one `scf.forall`, else an `scf.for` for each size."""
    b = Rewriter(op.loc)
    b.after(op)
    nest = nests.tile(op, b, Cuts(sizes, order=order, is_parallel=parallel))
    return nest if isinstance(nest, Declined) else Nest(nest.tiled.ops[0], nest.loops)


def tile_and_fuse(
    op: Op, sizes: Sequence[int], *, order: Sequence[int] = (), parallel: bool = False
) -> Nest | Declined:
    """As `tile`; each tile also computes the parts that it needs of the tensors before it."""
    nest = fusion.tile_and_fuse(op, Rewriter(op.loc), Cuts(sizes, order=order, is_parallel=parallel))
    return nest if isinstance(nest, Declined) else Nest(nest.consumer, nest.loops, nest.producers)


def fuse_consumer(consumer: Op, loop: Op) -> Nest | Declined:
    """Let the `scf.forall` whose result `consumer` reads compute that op's tiles too."""
    if not isinstance(loop, scf.Forall):
        return Declined("the loop is no scf.forall")
    fused = fusion.fuse_consumer(consumer, Rewriter(consumer.loc), loop)
    return fused if isinstance(fused, Declined) else Nest(fused.ops[-1], [fused.container])


def interchange(op: Op, order: Sequence[int]) -> Op | Declined:
    """A `linalg.generic` whose loop `i` is the one that was at `order[i]`."""
    if not isinstance(op, linalg.StructuredOp):
        return _NOT_STRUCTURED
    if sorted(order) != list(range(len(op.iterators))):
        return Declined("the order is no permutation of its loops")
    b = Rewriter.preceding(op)
    generic = op if isinstance(op, linalg.Generic) else forms.generalize(op, b)
    return generic if isinstance(generic, Declined) else packing.interchange(generic, b, order)


def pad(op: Op, loops: Sequence[int]) -> Op | Declined:
    """Give these loops their greatest trip counts, by padding the operands with zeros, which the body must bear."""
    if not isinstance(op, linalg.StructuredOp):
        return _NOT_STRUCTURED
    if not set(loops) <= set(range(len(op.iterators))):
        return Declined("it has no such loop")
    padded = padding.pad(op, Rewriter(op.loc), padding.Padding(dict.fromkeys(loops, 1)))
    return padded if isinstance(padded, Declined) else padded.op


def vectorize(op: Op, sizes: Sequence[int] = ()) -> Sequence[Value] | Declined:
    """Gives what stands for its results. Where `sizes` may exceed the trip counts, the rest is masked."""
    if not isinstance(op, conversion.Vectorizable):
        return _NOT_STRUCTURED
    return conversion.vectorize(op, Rewriter(op.loc), conversion.Choices(fixed(sizes), nd_extract=True))


def peel(loop: Op) -> Op | Declined:
    """Let `loop` take only whole steps. Gives the loop for the rest."""
    if not isinstance(loop, scf.For) or not peeling.can_peel(loop):
        return _NOT_A_LOOP
    return peeling.peel_last(loop, Rewriter(loop.loc)) or Declined("all its steps are whole")


def unroll(loop: Op, factor: int) -> Declined | None:
    """Let one iteration do the work of `factor`. A loop that then runs once gives way to its body."""
    if not isinstance(loop, scf.For) or factor < 1:
        return Declined("it needs an scf.for, and a positive factor")
    return unrolling.unroll(loop, Rewriter(loop.loc), factor, CopyBudget(loop, "choose a smaller factor"))
