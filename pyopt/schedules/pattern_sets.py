"""The patterns for which each op inside `transform.apply_patterns` stands. Their modules load with need."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from pyopt.dialects.transform import gpu, rewriting
from pyopt.ir.core import Op
from pyopt.rewrite.patterns import PatternSet

_VECTOR = "conversions.vector"
#: By the op's name. Each names a set, or a function that makes one.
_WITHOUT_OPTIONS = {
    "canonicalization": ["rewrite.patterns:canonical"],
    "gpu.eliminate_barriers": ["transforms.gpu.barriers:patterns"],
    "gpu.gpu_rewrite_patterns": ["transforms.gpu.expansions:patterns"],
    "linalg.decompose_pack_unpack": ["transforms.linalg.relayouts:one_tile_patterns"],
    "linalg.decompose_pad": ["conversions.tensor_to_linalg:pad_patterns"],
    "linalg.erase_unnecessary_inputs": ["transforms.linalg.operands:input_patterns"],
    "linalg.fold_add_into_dest": ["transforms.linalg.absorption:addition_patterns"],
    "linalg.pad_vectorization": ["conversions.linalg_to_vector.pads:patterns"],
    "linalg.tiling_canonicalization": ["transforms.tiling.nests:clean_up_patterns"],
    "memref.expand_ops": ["transforms.memref.expand:expansions"],
    "memref.expand_strided_metadata": ["transforms.memref.strided_metadata:expansions"],
    "memref.extract_address_computations": ["transforms.memref.addresses:patterns"],
    "memref.fold_memref_alias_ops": ["transforms.memref.fold_aliases:foldings"],
    "memref.resolve_ranked_shaped_type_result_dims": ["transforms.tensor.result_sizes:size_patterns"],
    "scf.for_loop_canonicalization": ["transforms.scf.extrema:patterns"],
    "tensor.bubble_up_extract_slice": ["transforms.tensor.slices:bubbling_patterns"],
    "tensor.decompose_concat": ["transforms.tensor.constructions:concat_patterns"],
    "tensor.drop_redundant_insert_slice_rank_expansion": ["transforms.tensor.slices:rank_patterns"],
    "tensor.fold_into_pack_and_unpack": ["transforms.linalg.relayout_folding:patterns"],
    "tensor.fold_tensor_subset_ops": ["transforms.tensor.subsets:subset_patterns"],
    "tensor.fold_tensor_subset_ops_into_vector_transfers": ["transforms.tensor.subsets:transfer_patterns"],
    "tensor.merge_consecutive_insert_extract_slice": ["transforms.tensor.slices:merging_patterns"],
    "tensor.reassociative_reshape_folding": ["transforms.tensor.slices:reshape_folding_patterns"],
    "vector.cast_away_vector_leading_one_dim": ["transforms.vector.leading_ones:patterns"],
    "vector.drop_inner_most_unit_dims_from_xfer_ops": ["transforms.vector.unit_dims:innermost"],
    "vector.drop_unit_dims_with_shape_cast": ["transforms.vector.unit_dims:by_shape_casts"],
    "vector.elementwise_to_vector": ["transforms.vector.contracts:forming_outer_products"],
    "vector.fold_arith_extension": ["transforms.vector.contracts:absorbing_extensions"],
    "vector.interleave_to_shuffle": [f"{_VECTOR}.unrolling:interleaves_to_shuffles"],
    "vector.lower_bitcast": [f"{_VECTOR}.unrolling:bitcasts"],
    "vector.lower_broadcast": [f"{_VECTOR}.unrolling:broadcasts"],
    "vector.lower_create_mask": [f"{_VECTOR}.masks:unrolling"],
    "vector.lower_gather": [f"{_VECTOR}.unrolling:gathers"],
    "vector.lower_interleave": [f"{_VECTOR}.unrolling:interleaves"],
    "vector.lower_masked_transfers": ["transforms.vector.masks:mask_lowerings"],
    "vector.lower_masks": [f"{_VECTOR}.masks:unrolling"],
    "vector.lower_outerproduct": [f"{_VECTOR}.contractions:outer_products"],
    "vector.lower_scan": [f"{_VECTOR}.unrolling:scans"],
    "vector.lower_shape_cast": [f"{_VECTOR}.reshaping:shape_casts"],
    "vector.materialize_masks": [f"{_VECTOR}.masks:materialization"],
    "vector.rank_reducing_subview_patterns": ["transforms.vector.unit_dims:by_subviews"],
    "vector.reduction_to_contract": [
        "transforms.vector.contracts:forming",
        "transforms.vector.sinking:past_elementwise",
    ],
    "vector.rewrite_narrow_types": ["transforms.vector.narrow_types:patterns"],
    "vector.sink_mem_ops": ["transforms.vector.sinking:past_memory"],
    "vector.sink_ops": ["transforms.vector.sinking:past_elementwise"],
    "vector.transfer_permutation_patterns": [f"{_VECTOR}.permutations:permutations"],
    "vector.unroll_from_elements": [f"{_VECTOR}.unrolling:packing"],
    "vector.unroll_to_elements": [f"{_VECTOR}.unrolling:unpacking"],
}


def _member(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(import_module(f"pyopt.{module}"), name)


def _set_at(path: str, **options: object) -> PatternSet:
    found = _member(path)
    patterns: PatternSet = found if isinstance(found, PatternSet) else found(**options)
    return patterns


def patterns_named(name: str) -> PatternSet:
    """Those of the op `transform.apply_patterns.NAME`, which takes no options."""
    if name.startswith("linalg.fold_unit_extent_dims_via_"):
        return _set_at("transforms.linalg.unit_dims:unit_dim_patterns", by_slices=name.endswith("slices"))
    return PatternSet(*map(_set_at, _WITHOUT_OPTIONS[name]))


def patterns_of(op: Op, target: Op) -> PatternSet:
    match op:
        case gpu.MatrixTiles():
            return _set_at("conversions.vector.tiles:matrix_patterns", m=op.m, n=op.n, k=op.k)
        case rewriting.AllocToAlloca():
            return _set_at("transforms.memref.lifetimes:stack_patterns", size_limit=op.size_limit)
        case rewriting.FoldTensorEmpty():
            return _set_at(f"transforms.tensor.empties:{'single_use' if op.fold_single_use_only else 'empty'}_patterns")
        case rewriting.FoldRelayoutOfEmpty():
            return _set_at("transforms.linalg.relayout_folding:empty_patterns")
        case rewriting.RewriteAsConstant():
            return _set_at("transforms.tensor.constructions:constant_patterns", copies_shared=op.aggressive)
        case rewriting.LowerContraction():
            return PatternSet(_member(f"{_VECTOR}.contractions:BY_STRATEGY")[op.lowering_strategy])
        case rewriting.LowerMultiReduction():
            reduces_rows = op.lowering_strategy == "innerreduction"
            _member("transforms.vector.multi_reductions:limit_unrolling")(target, reduces_rows=reduces_rows)
            return _set_at("transforms.vector.multi_reductions:multi_reduction_patterns", reduces_rows=reduces_rows)
        case rewriting.LowerTranspose():
            if op.avx2_lowering_strategy:
                raise op.error("needs the x86vector dialect for avx2_lowering_strategy, which pyopt lacks")
            by_strategy = _member(f"{_VECTOR}.reshaping:TRANSPOSES_BY_STRATEGY")
            return PatternSet(by_strategy[op.lowering_strategy.replace("_", "")])
        case rewriting.LowerTransfer():
            return _set_at(f"{_VECTOR}.transfers:to_loads_and_stores", max_rank=op.max_transfer_rank)
        case rewriting.TransferToScf():
            options = {"full_unroll": op.full_unroll, "target_rank": max(op.max_transfer_rank, 0)}
            return _set_at("conversions.vector.to_scf.conversion:loop_patterns", **options)
        case rewriting.SplitTransfer():
            return _set_at("transforms.vector.full_and_partial:splitting_patterns", strategy=op.split_transfer_strategy)
    return patterns_named(op.name.removeprefix(rewriting.PATTERNS_PREFIX))
