"""Asks the op that makes a tensor for its sizes: to answer `dim` ops, or to make its type more static."""

from __future__ import annotations

from pyopt.dialects import memref, scf, tensor
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.results import reified_sizes
from pyopt.dialects.tensor.sizes import replace_with_casts, size_of
from pyopt.interfaces.attached import implementation_of
from pyopt.interfaces.mixed import static_part
from pyopt.interfaces.shape_queries import DimLike
from pyopt.interfaces.shapes import ResultSizes
from pyopt.interfaces.slices import fold_constants
from pyopt.ir.core import Op, OpResult, Value
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

#: Up to this many ops that pass a size on are asked one by one, as in MLIR, which shows in the order of constants.
_SHORT_CHAIN = 8
_FAIL_AT_LIMIT = "Fail if the rewrites do not come to rest"


def size_patterns() -> PatternSet:
    """For one run of a driver."""
    patterns = PatternSet()
    patterns(tensor.Dim)(_Chains().skip)
    patterns(DimLike)(dim_of_result)
    patterns(tensor.Dim)(dim_of_shared_output)
    return patterns


class _Chains:
    """Remembers where a size first came from, so that each `dim` need not go all the way back."""

    def __init__(self) -> None:
        #: For a dimension of a tensor: an earlier one of the same size, and how many ops lie between.
        self._origins: dict[tuple[Value, int], tuple[tuple[Value, int], int]] = {}

    def _earlier(self, value: Value, dim: int) -> tuple[tuple[Value, int], int] | None:
        known = self._origins.get((value, dim))
        if known and known[0][0].block:
            return known
        if not isinstance(value, OpResult) or tensor.type_of(value).shape[dim] != DYNAMIC:
            return None
        sizes = implementation_of(ResultSizes, value.op)
        source = sizes and sizes.copied_from(value, dim)
        return (source, 1) if source and isinstance(source[0].type, TensorType) else None

    def skip(self, op: tensor.Dim, rewriter: Rewriter) -> bool:
        """dim(op(op(...(x))), i)  ->  dim(x, j)"""
        if (dim := op.known_dim) is None:
            return False
        place, distance, passed = (op.source, dim), 0, []
        while step := self._earlier(*place):
            passed.append((place, distance))
            place, distance = step[0], distance + step[1]
        self._origins.update({each: (place, distance - covered) for each, covered in passed})
        if distance <= _SHORT_CHAIN:
            return False
        rewriter.replace(op, index_value(rewriter, size_of(rewriter, *place)))
        return True


def dim_of_result(op: DimLike, rewriter: Rewriter) -> bool:
    """dim(op(x), i)  ->  the size that op derives from x"""
    if (dim := op.known_dim) is None:
        return False
    if assumption := op.source.defined_by(memref.AssumeAlignment):
        size = size_of(rewriter, assumption.view_source, dim)
    elif sizes := reified_sizes(rewriter, op.source):
        size = sizes[dim]
    else:
        return False
    rewriter.replace(op, index_value(rewriter, size))
    return True


def dim_of_shared_output(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(out, i)  ->  dim(x, i),  inside  forall shared_outs(out = x)"""
    block = op.source.block
    loop = block.parent if block and op.source.op is None else None
    if not isinstance(loop, scf.Forall):
        return False
    with rewriter.modifying(op):
        op.source = loop.inits[loop.iter_args.index(op.source)]
    return True


def _resolve(root: Op, must_converge: bool) -> None:
    if not apply_greedily(root, size_patterns()) and must_converge:
        raise root.error("dim operation resolution hit pattern iteration limit")


@declare_pass("resolve-shaped-type-result-dims", title="ResolveShapedTypeResultDimsPass")
def resolve_dims(root: Op, *, error_on_pattern_iteration_limit: bool = option(True, _FAIL_AT_LIMIT)) -> None:
    """Compute the dim of a result from the operands of its op."""
    _resolve(root, error_on_pattern_iteration_limit)


@declare_pass("resolve-ranked-shaped-type-result-dims", title="ResolveRankedShapeTypeResultDimsPass")
def resolve_ranked_dims(root: Op, *, error_on_pattern_iteration_limit: bool = option(True, _FAIL_AT_LIMIT)) -> None:
    """Compute the dim of a ranked result from the operands of its op."""
    _resolve(root, error_on_pattern_iteration_limit)


def refine_result_type(op: Op, rewriter: Rewriter) -> Op | Declined:
    """Give the one result of `op` each size that comes to a constant. The ops that compute the sizes stay."""
    (result,) = op.results
    if (sizes := reified_sizes(rewriter, result)) is None:
        return Declined("it does not tell the sizes of its result")
    type = tensor.type_of(result).with_shape(static_part(fold_constants(sizes)))
    if type is result.type:
        return Declined("its type has every size that is known")
    refined = rewriter.clone(op)
    refined.results[0].type = type
    replace_with_casts(rewriter, op, refined)
    return refined


@declare_pass("reify-result-shapes", title="ReifyResultShapesPass")
def reify_result_shapes(root: Op) -> None:
    """Put the sizes that come to constants in the types of tensor.pad and tensor.concat."""
    for op in root.walk(post_order=True):
        if isinstance(op, tensor.Pad | tensor.Concat):
            refine_result_type(op, Rewriter.preceding(op))
