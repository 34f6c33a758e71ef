"""`--fold-tensor-subset-ops`: reads and writes of a slice become those of the whole tensor."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tensor, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.mixed import Mixed, with_constants
from pyopt.interfaces.slices import without_dims
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.memref.fold_aliases import through_slice

transfer_patterns = PatternSet()
subset_patterns = PatternSet(transfer_patterns)


@declare_pass("fold-tensor-subset-ops", title="FoldTensorSubsetOpsPass")
def fold_subset_ops(root: Op) -> None:
    """Fold slices into vector transfers, and insertions into each other."""
    apply_greedily(root, subset_patterns)


def _indices_in_whole(b: Builder, op: tensor.TensorSlice, indices: Sequence[Mixed]) -> list[Value]:
    return [index_value(b, entry) for entry in through_slice(b, op.slice, op.dropped_dims, indices)]


def _map_in_whole(op: tensor.TensorSlice, map: AffineMap) -> AffineMap:
    return map.compose(AffineMap.selecting(op.kept_dims, len(op.static_sizes)))


@transfer_patterns(vector.TransferRead)
def read_of_slice(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """transfer_read(x[s], i)  ->  transfer_read(x, s + i),  if it stays inside the slice"""
    extract = op.base.defined_by(tensor.ExtractSlice)
    if extract is None or op.mask or not all(op.in_bounds) or not extract.has_unit_strides:
        return False
    # A mask holds just one op.
    rewriter.before(op.parent if isinstance(op.parent, vector.Mask) else op)
    with rewriter.modifying(op):
        op.base, op.indices = extract.source, _indices_in_whole(rewriter, extract, op.indices)
        op.permutation_map = _map_in_whole(extract, op.permutation_map)
    return True


@transfer_patterns(tensor.InsertSlice)
def insertion_of_write(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    """insert(transfer_write(v, x), dest[s])  ->  transfer_write(v, dest, s),  if v covers all of x"""
    write = op.source.defined_by(vector.TransferWrite)
    if write is None or write.mask or not all(write.in_bounds) or not op.has_unit_strides:
        return False
    if vector.vector_type(write.value).shape != tensor.type_of(op.source).shape:
        return False
    indices = _indices_in_whole(rewriter, op, write.indices)
    new = rewriter.clone(write)
    new.base, new.indices, new.permutation_map = op.dest, indices, _map_in_whole(op, write.permutation_map)
    new.results[0].type = op.dest.type
    rewriter.replace(op, new.results)
    return True


@subset_patterns(tensor.SliceInsertion, benefit=0)
def insertion_of_insertion(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """insert(insert(x, y[all]), dest[s])  ->  insert(x, dest[s])"""
    inner = op.source.defined_by(tensor.InsertSlice)
    if inner is None or not (op.has_unit_strides and inner.has_unit_strides):
        return False
    if list(without_dims(op.sizes, op.dropped_dims)) != inner.sizes:
        return False
    # Only insertions may stand in the terminator of a parallel loop.
    with rewriter.before(op if op.results or op.parent is None else op.parent):
        indices = _indices_in_whole(rewriter, op, inner.offsets)
    rewriter.replace_with(op, op.build(inner.source, op.dest, op.slice._replace(offsets=with_constants(indices))))
    return True
