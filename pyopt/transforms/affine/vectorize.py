"""`--affine-super-vectorize`: parallel loops take a whole vector in each step, by `vector.transfer_*` ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyopt.dialects import affine, vector
from pyopt.dialects.affine.access import Access
from pyopt.dialects.affine.analysis.touches import Memory
from pyopt.dialects.memref.layouts import type_of
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import report
from pyopt.ir.types import NumberType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.affine.parallelize import is_parallel
from pyopt.transforms.affine.reductions import reductions_of
from pyopt.transforms.affine.widening import varying_dims, widen_nest

_MAX_RANK = 3


@declare_pass("affine-super-vectorize", title="AffineVectorize", anchor="func.func")
def vectorize_loops(
    root: Op,
    *,
    test_fastest_varying: Sequence[int] = option(
        (), "For each loop, the memref dimension along which it must run, counted from the last", item=int
    ),
    vectorize_reductions: bool = option(False, "Also loops that carry a sum, a product or the like"),
    virtual_vector_size: Sequence[int] = option((), "The shape of the vectors", item=int),
) -> None:
    """Vectorize nests of parallel affine loops, with vectors of any shape."""
    shape = tuple(virtual_vector_size)
    if not shape:
        raise root.plain_error("The 'virtual-vector-size' option must be specified.")
    if test_fastest_varying and len(test_fastest_varying) != len(shape):
        raise root.plain_error("Fastest varying pattern specified with different size than the vector size.")
    if vectorize_reductions and len(shape) != 1:
        raise root.plain_error("Vectorizing reductions is supported only for 1-D vectors.")
    if min(shape) < 1:
        raise root.plain_error("Vectorization factor must be greater than zero.")
    if len(shape) > _MAX_RANK:
        report(root.warning(f"nothing is vectorized: a vector may have at most {_MAX_RANK} dimensions"))
        return
    memory = Memory()
    dims = {
        loop: dim
        for loop in root.find_all(affine.For)
        if (not loop.inits or (vectorize_reductions and reductions_of(loop))) and is_parallel(loop, memory)
        if (dim := _contiguous_dim(loop)) is not None
    }
    done: set[Op] = set()
    for match in _matches(root, dims, test_fastest_varying or (-1,) * len(shape)):
        inside = match.loop.walk()
        if done.isdisjoint(inside) and done.isdisjoint(match.loop.ancestors()):
            around = list(match.loop.ancestors())
            if widen_nest(match.loop, dict(match.lanes(0)), shape):
                done.update(inside, [outer for outer in around if outer in dims])


class _Match(NamedTuple):
    """A loop for one dimension of the vectors, with those inside it for the next."""

    loop: affine.For
    inner: Sequence[_Match]

    def lanes(self, dim: int) -> Iterator[tuple[affine.For, int]]:
        for each in self.inner:
            yield from each.lanes(dim + 1)
        yield self.loop, dim


def _matches(root: Op, dims: dict[affine.For, int], wanted: Sequence[int]) -> list[_Match]:
    """The innermost first."""
    found = []
    for loop in root.walk(post_order=True)[:-1]:
        if isinstance(loop, affine.For) and loop in dims and (-1 in (dims[loop], wanted[0]) or dims[loop] == wanted[0]):
            inner = _matches(loop, dims, wanted[1:]) if wanted[1:] else []
            if inner or not wanted[1:]:
                found.append(_Match(loop, inner))
    return found


def _contiguous_dim(loop: affine.For) -> int | None:
    """The one memref dimension, counted from the last, along which its accesses move; -1 if they do not move.

    None if it cannot be vectorized.
    """
    dims: set[int] = set()
    for op in loop.walk():
        if (op.regions and not isinstance(op, affine.For)) or isinstance(
            op, vector.TransferRead | vector.TransferWrite
        ):
            return None
        scalars = [
            type_of(each).element if each in op.operands and is_buffer(each.type) else each.type
            for each in (*op.operands, *op.results)
        ]
        if not all(isinstance(each, NumberType) for each in scalars):
            return None
        if isinstance(op, Access):
            moving = varying_dims(op, loop.induction_variable)
            if type_of(op.memref).layout or len(moving) > 1:
                return None
            dims.update(len(op.map.results) - 1 - dim for dim in moving)
    return None if len(dims) > 1 else next(iter(dims), -1)
