"""Giving a Linalg op another form, and making vector ops of it."""

from __future__ import annotations

from pyopt.conversions.linalg_to_vector import conversion, pads
from pyopt.conversions.vector.unrolling import steps_as_constants
from pyopt.dialects import func, linalg, memref, tensor, vector
from pyopt.dialects.linalg.roles import is_elementwise
from pyopt.dialects.transform import structured
from pyopt.dialects.transform.base import children_of
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.core import Op, types_of
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.schedules.failures import Outputs, applied, silenceable, surely_applied, unless_declined
from pyopt.schedules.interpreter import Interpreter, Made, runs, runs_on_each
from pyopt.schedules.pattern_sets import patterns_named
from pyopt.schedules.sizes import constant_sizes
from pyopt.schedules.steps.rewriting import rewrite_inside
from pyopt.transforms.linalg import convolutions, destinations, forms, packing, reshaping, winograd
from pyopt.transforms.linalg.decompose import softmax_by_rows
from pyopt.transforms.linalg.specialize import specialize
from pyopt.transforms.vector import hoisting


@runs_on_each(structured.Generalize, linalg.StructuredOp)
def generalize(step: Op, target: linalg.StructuredOp, run: Interpreter) -> Made:
    return [
        target if isinstance(target, linalg.Generic) else applied(forms.generalize(target, run.rewriter), step, target)
    ]


@runs_on_each(structured.Specialize, linalg.StructuredOp)
def specialize_generic(step: Op, target: linalg.StructuredOp, run: Interpreter) -> Made:
    return [applied(specialize(target, run.rewriter), step, target) if isinstance(target, linalg.Generic) else target]


@runs_on_each(structured.Interchange, linalg.Generic)
def interchange(step: structured.Interchange, target: linalg.Generic, run: Interpreter) -> Made:
    order, count = step.iterator_interchange, len(target.iterators)
    if order and len(order) != count:
        difference = f"different from the number of loops in the target operation ({count})"
        raise silenceable(step, f'"iterator_interchange" has length ({len(order)}) {difference}')
    return [surely_applied(packing.interchange(target, run.rewriter, order), step, target) if order else target]


@runs_on_each(structured.Decompose, linalg.StructuredOp)
def decompose(step: Op, target: Op, run: Interpreter) -> Made:
    return [applied(convolutions.drop_unit_window(target, run.rewriter), step, target)]


@runs_on_each(structured.DecomposeAggregate)
def decompose_aggregate(step: Op, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, linalg.Softmax):
        raise silenceable(target, "payload is not a decomposable op")
    return [applied(softmax_by_rows(target, run.rewriter), step, target)]


@runs_on_each(structured.WinogradConv2D, linalg.StructuredOp)
def winograd_conv2d(step: structured.WinogradConv2D, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, linalg.Conv2DNhwcFhwc):
        raise silenceable(step, "this operation is not supported to convert to Winograd Conv2D")
    made = winograd.winograd_convolution(target, run.rewriter, step.fmr)
    return [unless_declined(made, silenceable(step, "apply Winograd Conv2D failed"))]


@runs_on_each(structured.DecomposeWinograd)
def decompose_winograd(step: Op, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, linalg.Winograd):
        problem = "this operation is not supported to decompose into other operations"
        raise silenceable(step, problem).note("target op", target.loc)
    error = silenceable(step, "decompose Winograd operations failed").note("target op", target.loc)
    return [unless_declined(winograd.decompose_transform(target, run.rewriter), error)]


@runs_on_each(structured.ImageToColumns, linalg.StructuredOp)
def image_to_columns(step: Op, target: Op, run: Interpreter) -> Made:
    return applied(convolutions.image_to_columns(target, run.rewriter), step, target)


@runs_on_each(structured.TransposeConv2D, linalg.StructuredOp)
def transpose_conv2d(step: Op, target: Op, run: Interpreter) -> Made:
    return [applied(reshaping.transpose_filter(target, run.rewriter), step, target)]


@runs_on_each(structured.TransposeMatmul, linalg.StructuredOp)
def transpose_matmul(step: structured.TransposeMatmul, target: Op, run: Interpreter) -> Made:
    made = reshaping.transpose_factor(target, run.rewriter, position=int(step.side == "rhs"))
    return [unless_declined(made, silenceable(target, "not supported"))]


@runs_on_each(structured.FlattenElementwise, linalg.StructuredOp)
def flatten_elementwise(step: Op, target: linalg.StructuredOp, run: Interpreter) -> Made:
    if not is_elementwise(target):
        raise silenceable(target, "only elementwise flattening is supported")
    error = silenceable(target, "attempted to flatten, but failed")
    return [unless_declined(reshaping.flatten(target, run.rewriter), error)]


@runs_on_each(structured.CopyToMemref)
def copy_to_memref(step: Op, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, linalg.Copy):
        problem = "only linalg.copy target ops are supported"
    elif not target.is_on_buffers:
        problem = "cannot transform a linalg.copy on tensors into a memref.copy"
    elif not is_buffer(target.operands[0].type):
        problem = "cannot transform a linalg.copy which input has no shape"
    elif target.operands[0].type.scalar is not target.operands[1].type.scalar:
        problem = "cannot transform a linalg.copy with different source and destination element types "
    else:
        return [run.rewriter.replace_with(target, memref.Copy(*target.operands))]
    raise silenceable(step, problem).note("target op", target.loc)


@runs_on_each(structured.InsertSliceToCopy)
def insert_slice_to_copy(step: Op, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, tensor.SliceInsertion):
        problem = "only InsertSliceOp and ParallelInsertSliceOp ops are supported"
        raise silenceable(step, problem).note("target op", target.loc)
    return [destinations.insert_by_copy(target, run.rewriter)]


@runs_on_each(structured.ToDestinationStyle)
def to_destination_style(step: Op, target: Op, run: Interpreter) -> Made:
    made: Op | Declined = Declined("it is no tensor.from_elements, tensor.generate or tensor.pad")
    if isinstance(target, tensor.FromElements | tensor.Generate | tensor.Pad):
        made = destinations.with_destination(target, run.rewriter)
    return [applied(made, step, target)]


@runs(structured.Replace)
def replace(step: structured.Replace, run: Interpreter) -> Outputs:
    [model], targets = children_of(step.body), [op for op in run.ops(step.target) if not step.contains(op)]
    for target in targets:
        if target.operands:
            raise step.plain_error("expected target without operands")
        if target.regions and not target.isolated:
            raise step.plain_error("expected target that is isolated from above")
        if types_of(target.results) != types_of(model.results) or target.block is None or target.contains(step):
            raise step.plain_error("expected a target in a block of the payload, with the results of its replacement")
    return [[run.at(target).rewriter.replace_with(target, model.clone()) for target in targets]]


@runs_on_each(structured.HoistTransfers, func.Func)
def hoist_transfers(step: structured.HoistTransfers, target: Op, run: Interpreter) -> Made:
    hoisting.hoist_transfers(target, only_if_entered=step.verify_non_zero_trip)
    return [target]


@runs_on_each(structured.HoistBroadcasts)
def hoist_broadcasts(step: Op, target: Op, run: Interpreter) -> Made:
    hoisting.hoist_broadcasts(target)
    return [target]


@runs_on_each(structured.Vectorize)
def vectorize(step: structured.Vectorize, target: Op, run: Interpreter) -> None:
    if not isinstance(target, conversion.Vectorizable):
        raise silenceable(target, "Unsupported Op, cannot vectorize")
    sizes = constant_sizes(step, run, step.static_vector_sizes, step.vector_sizes)
    how = conversion.Choices(
        dims=list(zip(sizes, map(bool, step.scalable_sizes), strict=True)),
        nd_extract=step.vectorize_nd_extract,
        assumes_fit=step.assume_dynamic_dims_match_vec_sizes,
        keeps_contraction=step.create_named_contraction,
    )
    made = conversion.vectorize(target, run.rewriter, how)
    unless_declined(made, silenceable(target, "Attempted to vectorize, but failed"))


@runs_on_each(structured.VectorizeChildren)
def vectorize_children(step: structured.VectorizeChildren, target: Op, run: Interpreter) -> Made:
    if not target.isolated:
        raise step.error("requires isolated-from-above targets").note("non-isolated target", target.loc)
    how = conversion.Choices(nd_extract=step.vectorize_nd_extract, flattens_depthwise=step.flatten_1d_depthwise_conv)
    wanted = {
        "vector.transfer_permutation_patterns": not step.disable_transfer_permutation_map_lowering_patterns,
        "vector.reduction_to_contract": not step.disable_multi_reduction_to_contract_patterns,
        "vector.sink_ops": True,
        "tensor.fold_tensor_subset_ops_into_vector_transfers": True,
        "vector.fold_arith_extension": step.fold_type_extensions_into_contract,
        "linalg.pad_vectorization": step.vectorize_padding,
        "linalg.decompose_pad": step.vectorize_padding,
    }
    patterns = PatternSet(
        conversion.vectorizing_patterns(how),
        pads.copy_forwarding,
        canonical_patterns_of(vector.TransferRead, vector.TransferWrite),
        *[patterns_named(name) for name, is_wanted in wanted.items() if is_wanted],
        steps_as_constants,
    )
    if not rewrite_inside(step, target, run, patterns):
        raise step.plain_error("failed to apply").note("attempted to apply to this op", target.loc)
    return [target]
