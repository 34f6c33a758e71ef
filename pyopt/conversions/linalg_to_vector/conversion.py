"""Chooses how an op is vectorized, or says why it cannot be."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, get_args

from pyopt.conversions.linalg_to_vector import bodies, moves, windows
from pyopt.conversions.linalg_to_vector.lanes import Lanes
from pyopt.conversions.linalg_to_vector.transfers import fixed, why_not_covered
from pyopt.dialects import linalg, memref, tensor
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.contractions import is_contraction
from pyopt.dialects.linalg.roles import convolution_loops
from pyopt.dialects.tensor.sizes import cast_to
from pyopt.dialects.vector.common import Dimension
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.outcomes import Declined, as_pattern
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

Vectorizable = linalg.StructuredOp | tensor.Pad | linalg.Pack | linalg.Unpack | tensor.InsertSlice


class Choices(NamedTuple):
    #: The size of the vector along each loop, and whether that is scalable. By default, the static trip counts.
    dims: Sequence[Dimension] = ()
    #: Whether a `tensor.extract` may have several indices, and so perhaps become a gather.
    nd_extract: bool = False
    flattens_depthwise: bool = False
    #: Whether dynamic sizes are promised to be the vector's, and need no masks.
    assumes_fit: bool = False
    #: Whether a named contraction becomes `vector.contract`, and not a product and a reduction.
    keeps_contraction: bool = False


def vectorize(op: Vectorizable, b: Rewriter, how: Choices) -> Sequence[Value] | Declined:
    """Replace `op`. Gives what stands for its results."""
    is_scalable = any(scalable for _, scalable in how.dims)
    b.before(op)
    if isinstance(op, linalg.StructuredOp):
        made = _vectorize_structured(op, b, how)
    elif not op.results[0].type.scalar.is_vector_element:
        return Declined("a vector cannot hold its elements")
    elif isinstance(op, linalg.Unpack):
        made = moves.vectorize_unpack(op, b, how.dims)
    elif is_scalable:
        return Declined("it cannot have scalable sizes")
    elif isinstance(op, linalg.Pack):
        made = moves.vectorize_pack(op, b, how.dims)
    else:
        made = (
            moves.vectorize_pad(op, b, how.dims)
            if isinstance(op, tensor.Pad)
            else moves.vectorize_insertion(op, b, how.dims)
        )
    if not isinstance(made, Declined):
        b.replace(op, [cast_to(b, new, old.type) for old, new in zip(op.results, made, strict=True)])
    return made


def _vectorize_structured(op: linalg.StructuredOp, b: Rewriter, how: Choices) -> Sequence[Value] | Declined:
    counts = op.static_trip_counts()
    if any(0 in linalg.shape_of(value) for value in op.operands):
        return Declined("an operand is empty")
    if not how.dims and DYNAMIC in counts:
        return Declined("it needs vector sizes, or static shapes")
    dims = how.dims or fixed(counts)
    if refusal := why_not_covered(counts, dims) or _why_not_scalable(op, dims):
        return refusal
    roles = convolution_loops(op)
    if roles and roles.window and all(value.type.scalar.is_vector_element for value in op.operands):
        if isinstance(window := windows.window_of(op), Declined):
            return window
        if refusal := windows.why_not_slid(op, window, flattens=how.flattens_depthwise):
            return refusal
        Lanes(op, b, dims, assumes_fit=how.assumes_fit)  # MLIR's text has its trip counts.
        return windows.vectorize_window(op, b, window, dims, flattens=how.flattens_depthwise)
    if refusal := bodies.why_not_lanewise(op, nd_extract=how.nd_extract):
        return refusal
    keeps_contraction = how.keeps_contraction and is_contraction(op) and not isinstance(op, linalg.Generic)
    if keeps_contraction and not bodies.is_plain_contraction(op):
        return Declined("vector.contract cannot broadcast a factor, or convert it in that way")
    lanes = Lanes(op, b, dims, assumes_fit=how.assumes_fit)
    return (bodies.vectorize_contraction if keeps_contraction else bodies.vectorize_body)(op, b, lanes)


def _why_not_scalable(op: linalg.StructuredOp, dims: Sequence[Dimension]) -> Declined | None:
    """Only these arrangements have a lowering."""
    scalable = [loop for loop, (_, is_scalable) in enumerate(dims) if is_scalable]
    if not scalable:
        return None
    last = scalable[-1]
    if op.iterators[last] == REDUCTION:
        is_fine = scalable == [len(dims) - 1] and not isinstance(op, linalg.Matmul)
    else:
        is_innermost = all(
            kind == REDUCTION or dims[loop][0] == 1 for loop, kind in enumerate(op.iterators) if loop > last
        )
        is_fine = is_innermost and (
            len(scalable) == 1 or (scalable == [last - 1, last] and op.iterators[last - 1] == PARALLEL)
        )
    return (
        None
        if is_fine
        else Declined("only the innermost one or two parallel loops, or a last reduction, can be scalable")
    )


def vectorizing_patterns(how: Choices) -> PatternSet:
    def vectorized(op: Vectorizable, b: Rewriter) -> object:
        return vectorize(op, b, how)

    patterns = PatternSet()
    patterns(*get_args(Vectorizable))(as_pattern(vectorized))
    patterns(memref.Copy)(moves.vectorize_copy)
    return patterns
