"""Tiling, fusing and splitting."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.dialects import arith, linalg, scf, tensor, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.attributes import REDUCTION
from pyopt.dialects.linalg.structured import shape_of
from pyopt.dialects.transform import tiling
from pyopt.dialects.transform.types import sort_of
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.reassociation import shaped_type
from pyopt.interfaces.tiling import Tileable
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import I64, INDEX, NumberType
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.schedules.failures import Outputs, Payload, joined, silenceable, surely_applied, unless_declined
from pyopt.schedules.interpreter import Interpreter, Made, runs, runs_on_each
from pyopt.schedules.sizes import constant_sizes, listed_sizes, packed_sizes, require_available
from pyopt.transforms.tensor.slices import bubbling_patterns, merging_patterns
from pyopt.transforms.tiling import fusion, nests, reductions, splitting
from pyopt.transforms.tiling.models.structured import trip_counts_of
from pyopt.transforms.tiling.nests import Cuts
from pyopt.transforms.tiling.parts import tileable


def _require_tileable(step: Op, target: Op, problem: str) -> Tileable[Op]:
    if isinstance(model := tileable(target), Declined):
        raise silenceable(step, problem).note("target op", target.loc)
    return model


def _sizes_for_each(step: tiling.TileUsingFor, run: Interpreter, handle: Value, count: int) -> list[Mixed]:
    entries = run.handles[handle]
    is_param = sort_of(handle.type) == "param"
    if len(entries) != count:
        noun = "parameter values" if is_param else "dynamic size-producing operations"
        error = silenceable(step, f"expected as many {noun} ({len(entries)}) as target ops ({count})")
        raise error.note(f"for this {'parameter' if is_param else 'handle'}", handle.loc)
    for entry in run.ops(handle):
        if types_of(entry.results) != (INDEX,):
            error = silenceable(step, "expected sizes to be produced by ops with a single index-type result")
            raise error.note("size producer op", entry.loc).note("for this handle", handle.loc)
    return packed_sizes(step, run, handle)


@runs(tiling.TileUsingFor)
def tile_using_for(step: tiling.TileUsingFor, run: Interpreter) -> Outputs:
    targets, b = run.ops(step.target), run.rewriter
    columns = [_sizes_for_each(step, run, handle, len(targets)) for handle in step.dynamic_sizes]
    outputs: list[list[Payload]] = [[] for _ in step.results]
    for number, target in enumerate(targets):
        model = _require_tileable(step, target, "only ops implementing TilingInterface are supported")
        if (given := len(step.static_sizes)) > (most := len(model.iterators)):
            error = silenceable(step, f"too many tiles provided, expected at most {most} found {given}")
            raise error.note("target op", target.loc)
        dynamic = (column[number] for column in columns)
        sizes = [next(dynamic) if size == DYNAMIC else size for size in step.static_sizes]
        require_available(step, sizes, target)
        run.at(target).rewriter.after(target)
        for place, is_scalable in enumerate(step.scalable_sizes):
            if is_scalable:
                sizes[place] = b.emit(arith.MulI(index_value(b, sizes[place]), b.emit(vector.VScale())))
        nest = surely_applied(nests.tile(target, b, Cuts(sizes, order=step.interchange)), step, target)
        outputs[0] += nest.tiled.ops
        for output, loop in zip(outputs[1:], nest.loops, strict=False):
            output.append(loop)
    return outputs


def _tile_in_parallel(step: Op, target: Op, run: Interpreter, cuts: Cuts) -> tuple[Sequence[Op], Op | None]:
    """The tiled ops and the loop."""
    _require_tileable(step, target, "only TilingInterface ops are supported")
    require_available(step, [*cuts.sizes, *cuts.threads], target)
    run.at(target).rewriter.after(target)
    nest = surely_applied(nests.tile(target, run.rewriter, cuts._replace(is_parallel=True)), step, target)
    loops = [nests.normalize_forall(loop, run.rewriter) for loop in nest.loops if isinstance(loop, scf.Forall)]
    return nest.tiled.ops, next(iter(loops), None)


@runs(tiling.TileUsingForall)
def tile_using_forall(step: tiling.TileUsingForall, run: Interpreter) -> Outputs:
    def sizes(packed: Value | None, numbers: Sequence[int], handles: Sequence[Value]) -> list[Mixed]:
        return packed_sizes(step, run, packed) if packed else listed_sizes(step, run, numbers, handles)

    threads = sizes(step.packed_num_threads, step.static_num_threads, step.num_threads)
    tiles = sizes(step.packed_tile_sizes, step.static_tile_sizes, step.tile_sizes)
    cuts = Cuts(() if threads else tiles, threads, mapping=step.mapping)
    made = [_tile_in_parallel(step, target, run, cuts) for target in run.ops(step.target)]
    return [[op for ops, _ in made for op in ops], [loop for _, loop in made if loop]]


@runs_on_each(tiling.MapCopyToThreads)
def map_copy_to_threads(step: tiling.MapCopyToThreads, target: Op, run: Interpreter) -> Made:
    from pyopt.dialects import gpu

    def refusal(message: str) -> CompileError:
        return silenceable(step, message).note("target op", target.loc)

    if not isinstance(target, linalg.Copy | tensor.Pad):
        raise refusal("only linalg.copy and tensor.pad target ops are supported")
    type = shaped_type(target.results[0] if target.results else target.operands[-1])
    if not type.is_static or not 0 < type.rank <= 3 or not isinstance(type.element, NumberType):
        raise refusal("only statically sized ops of rank <= 3 are supported")
    bits, aligned = type.element.bits, step.desired_bit_alignment
    threads = splitting.threads_for_copy(type.shape, bits, step.total_num_threads, bits if aligned % bits else aligned)
    if threads is None:
        raise refusal(
            "too few threads to map copy op to threads on the most minor dimension, given alignment and "
            "vector size constraints, try smaller tile size of mapping to more threads"
        )
    mapping = tuple([gpu.ThreadMappingAttr(f"linear_dim_{axis}") for axis in reversed(range(type.rank))])
    return _tile_in_parallel(step, target, run, Cuts(threads=threads, mapping=mapping))[::-1]


@runs_on_each(tiling.Scalarize, linalg.StructuredOp)
def scalarize(step: tiling.Scalarize, target: linalg.StructuredOp, run: Interpreter) -> Made:
    b = run.rewriter
    b.after(target)
    sizes = [int(not isinstance(count, int)) for count in trip_counts_of(b, target)]
    return [surely_applied(nests.tile(target, b, Cuts(sizes)), step, target).tiled.ops]


@runs_on_each(tiling.ConvertToLoops)
def convert_to_loops(step: tiling.ConvertToLoops, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, linalg.StructuredOp):
        error = silenceable(step, "expected the payload to implement TilingInterface")
        raise error.note("payload op", target.loc).hint("only structured ops have a body to put in loops")
    return [surely_applied(nests.to_scalar_loops(target, run.rewriter), step, target)]


@runs_on_each(tiling.Fuse)
def fuse(step: tiling.Fuse, target: Op, run: Interpreter) -> Made:
    if isinstance(tileable(target), Declined):
        raise step.plain_error("only TilingInterface ops are supported")
    sizes = listed_sizes(step, run, step.static_tile_sizes, step.tile_sizes)
    order = constant_sizes(step, run, step.static_tile_interchange, step.tile_interchange)
    require_available(step, sizes, target)
    cleanup = PatternSet(canonical_patterns_of(tensor.ExtractSlice), merging_patterns, bubbling_patterns)
    cuts = Cuts(sizes, order=order, is_parallel=step.use_forall)
    fused = surely_applied(
        fusion.tile_and_fuse(target, run.rewriter, cuts, cleanup if step.apply_cleanup else None), step, target
    )
    return [fused.consumer, *fused.loops, *[None] * (len(step.loops) - len(fused.loops))]


@runs(tiling.FuseIntoContaining)
def fuse_into_containing(step: tiling.FuseIntoContaining, run: Interpreter) -> Outputs:
    if len(containers := run.ops(step.containing_op)) != 1:
        raise step.plain_error(f"requires exactly one containing_op handle (got {len(containers)})")
    container, remaining, fused = containers[0], [*dict.fromkeys(run.ops(step.producer_op))], list[Op]()

    def uses_inside(producer: Op) -> int:
        return sum(container.contains(user) for result in producer.results for user in result.users)

    while remaining:
        producer = next(filter(uses_inside, remaining), None)
        if producer is None:
            error = silenceable(step, "could not find next producer to fuse into container")
            raise error.note("containing op", container.loc)
        if uses_inside(producer) == 1:
            remaining.remove(producer)
        outcome = fusion.fuse_into(producer, run.rewriter, container)
        if isinstance(outcome, Declined):
            raise silenceable(producer, f"could not fuse {producer} into {container}").hint(outcome.reason)
        run.handles.follow(container, outcome.container)
        fused, container = fused + list(outcome.ops), outcome.container
    return [fused, [container]]


def _tile_reduction(step: Op, target: Op, run: Interpreter, cuts: Cuts, chosen: Sequence[int], failure: str) -> Made:
    if not isinstance(target, linalg.StructuredOp):
        raise silenceable(target, "Operation should implement PartialReductionOpInterface")
    summed = [loop for loop, iterator in enumerate(target.iterators) if iterator == REDUCTION]
    error: CompileError = silenceable(step, failure)
    if any(loop < len(target.iterators) and loop not in summed for loop in cuts.loops):
        parallel = "tiling parallel dimensions is not supported with partial reduction tiling strategies"
        raise joined([target.error(parallel), error])
    if chosen and not set(cuts.loops) <= set(chosen):
        raise error.hint("a loop is tiled that reduction_dims leaves out")
    outcome = reductions.tile_reduction(target, run.rewriter, cuts, chosen)
    if outcome is reductions.NO_NEUTRAL:
        error = joined([target.error("Failed to get an identity value for the reduction operation."), error])
    made = unless_declined(outcome, error)
    return [*made.fills, made.partial, *made.merges, made.loop] if len(step.results) > len(made) else made


@runs_on_each(tiling.TileReductionUsingFor)
def tile_reduction_using_for(step: tiling.TileReductionUsingFor, target: Op, run: Interpreter) -> Made:
    failure = "failed to tile using partial reduction"
    return _tile_reduction(step, target, run, Cuts(step.tile_sizes), step.reduction_dims, failure)


@runs_on_each(tiling.TileReductionUsingForall)
def tile_reduction_using_forall(step: tiling.TileReductionUsingForall, target: Op, run: Interpreter) -> Made:
    cuts = Cuts(() if step.num_threads else step.tile_sizes, step.num_threads, is_parallel=True, mapping=step.mapping)
    return _tile_reduction(step, target, run, cuts, step.reduction_dims, "could not tile reduction")


@runs_on_each(tiling.SplitReduction, linalg.StructuredOp)
def split_reduction(step: tiling.SplitReduction, target: linalg.StructuredOp, run: Interpreter) -> Made:
    how = reductions.Splitting(
        step.split_factor, step.insert_split_dimension, step.inner_parallel, step.use_scaling_algorithm, step.use_alloc
    )
    (fill,), partial, merges, _ = surely_applied(reductions.split_reduction(target, run.rewriter, how), step, target)
    return [fill.operands[-1].op, fill, partial, merges]


def _split_once(step: tiling.Split, target: Op, run: Interpreter, point: Mixed) -> tuple[Op, Op | None]:
    if not isinstance(target, linalg.StructuredOp):
        raise silenceable(step, "only applies to structured ops").note("target op", target.loc)
    if not 0 <= step.dimension < len(target.iterators):
        raise silenceable(step, f"dimension {step.dimension} does not exist in target op").note("target op", target.loc)
    require_available(step, [point], target)
    error = step.plain_error("internal failure in splitting").note("target op", target.loc)
    return unless_declined(splitting.split(target, run.at(target).rewriter, step.dimension, point), error)


@runs(tiling.Split)
def split(step: tiling.Split, run: Interpreter) -> Outputs:
    targets, handle = run.ops(step.target), step.dynamic_chunk_sizes
    if step.multiway and len(targets) != 1:
        raise silenceable(step, f"requires exactly one target when multiway split is enabled (got {len(targets)})")
    for producer in run.ops(handle) if handle else ():
        if types_of(producer.results) != (INDEX,):
            error = silenceable(step, "expected dynamic split point handle to point to a single-result index-typed op")
            raise error.note("dynamic split point", producer.loc)
    points = packed_sizes(step, run, handle) if handle else [step.static_chunk_sizes] * len(targets)
    if step.multiway:
        chunks, rest = list[Op](), targets[0]
        for point in points:
            chunk, following = _split_once(step, rest, run, point)
            chunks.append(chunk)
            if following is None:
                return [chunks]
            rest = following
        return [[*chunks, rest]]
    if len(points) != len(targets):
        counts = f"as many operations ({len(points)}) as the target handle ({len(targets)})"
        raise step.plain_error(f"expected the dynamic split point handle to point to {counts}")
    pairs = [_split_once(step, target, run, point) for target, point in zip(targets, points, strict=True)]
    seconds = [second for _, second in pairs if second]
    if 0 < len(seconds) < len(pairs):
        error = silenceable(step, "splitting does not produce the second part for a subset of targets")
        error.note("expected splitting to produce the second part of all or none of the targets")
        raise error.note("first target with no second part", next(first for first, second in pairs if not second).loc)
    return [[*[first for first, _ in pairs], *seconds]]


def _static_count(step: Op, target: linalg.StructuredOp, loop: int) -> int:
    if any(DYNAMIC in shape_of(value) for value in target.operands):
        error = silenceable(step, "cannot compute parametric tile sizes for dynamically shaped payload op")
        raise error.note("payload op", target.loc)
    return target.static_trip_counts()[loop]


def _as_params(handle: Value, numbers: Iterable[int]) -> list[Payload]:
    type = getattr(handle.type, "integer", I64)
    return [IntegerAttr(number, type) for number in numbers]


@runs_on_each(tiling.MultitileSizes, linalg.StructuredOp)
def multitile_sizes(step: tiling.MultitileSizes, target: linalg.StructuredOp, run: Interpreter) -> Made:
    if not 0 <= step.dimension < len(target.iterators) or min(step.target_size, step.divisor) <= 0:
        error = silenceable(step, "could not generate tile size computation")
        raise error.hint("it needs a loop of the op, and a positive target size and divisor")
    if sort_of(step.low_size.type) == "op":
        sizes = splitting.computed_tile_sizes(target, run.rewriter, step.dimension, step.target_size, step.divisor)
        return [size.op for size in sizes]
    numbers = splitting.two_tile_sizes(_static_count(step, target, step.dimension), step.target_size, step.divisor)
    return _as_params(
        step.low_size, unless_declined(numbers, silenceable(step, "failed to compute multi-size tiling sizes"))
    )


@runs(tiling.ContinuousTileSizes)
def continuous_tile_sizes(step: tiling.ContinuousTileSizes, run: Interpreter) -> Outputs:
    if len(targets := run.ops(step.target)) != 1:
        raise silenceable(step, f"requires exactly one target (got {len(targets)})")
    (target,) = targets
    if not isinstance(target, linalg.StructuredOp):
        raise step.plain_error("expected Linalg Op")
    if step.dimension >= len(target.iterators) or not step.target_size:
        error = silenceable(step, "could not generate tile size computation")
        raise error.hint("it needs a loop of the op, and a positive target size")
    if sort_of(step.tile_sizes.type) == "op":
        b = run.at(target).rewriter
        values = splitting.computed_falling_sizes(b, trip_counts_of(b, target)[step.dimension], step.target_size)
        return [[value.op for value in column if value.op] for column in zip(*values, strict=True)]
    chunks = splitting.falling_tile_sizes(_static_count(step, target, step.dimension), step.target_size)
    return [_as_params(step.tile_sizes, column) for column in zip(*chunks, strict=True)]
