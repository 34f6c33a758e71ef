"""Each function writes a step of a script for the op `%op`, or gives None if it has none for that op."""

from pyopt.analysis.value_bounds import Facts
from pyopt.dialects import linalg, scf, tensor
from pyopt.dialects.linalg.contractions import is_contraction
from pyopt.ir.shaped import DYNAMIC

ANY = "!transform.any_op"
#: Each kind of op, with the writers of steps for it.
STEPS = []


def step_for(kind, weight=1):
    def declare(writer):
        STEPS.extend([(kind, writer)] * weight)
        return writer

    return declare


def applying(name, options="", results=1, operand=ANY):
    types = ", ".join(results) if isinstance(results, list) else ", ".join([ANY] * results)
    handle = "%op" if operand == ANY else "%cast"
    cast = "" if operand == ANY else f"%cast = transform.cast %op : {ANY} to {operand}\n"
    return f"{cast}transform.{name} {handle} {options} : ({operand}) -> ({types})"


def handle_to(name):
    return f'!transform.op<"{name}">'


def _loops(op):
    return op.iterators if isinstance(op, linalg.StructuredOp) else ["parallel"] * len(_extents(op))


def _extents(op):
    rank = len(op.outer_order) if isinstance(op, linalg.Relayout) else None
    return linalg.shape_of(op.results[0])[:rank]


def _sizes(random, op, kinds=("parallel", "reduction")):
    return [random.choice((0, 1, 2, 3, 4, 5)) if kind in kinds else 0 for kind in _loops(op)]


def _bounds(op):
    """The greatest trip count of each loop, where that is known."""
    places = op.loop_sources() if isinstance(op, linalg.StructuredOp) else []
    facts = Facts()
    return [facts.range_of(facts.size(op.operands[position], dim))[1] for position, dim in places]


Tileable = linalg.StructuredOp | linalg.Relayout | tensor.Pad


@step_for(Tileable, weight=4)
def tile(random, op):
    sizes = _sizes(random, op)
    order = random.sample(range(len(sizes)), len(sizes))
    return applying("structured.tile_using_for", f"tile_sizes {sizes} interchange = {order}", 1 + sum(map(bool, sizes)))


@step_for(Tileable, weight=2)
def tile_in_parallel(random, op):
    sizes, how = _sizes(random, op, ["parallel"]), random.choice(("tile_sizes", "num_threads"))
    return applying("structured.tile_using_forall", f"{how} {sizes}", 2) if any(sizes) else None


@step_for(Tileable, weight=3)
def fuse(random, op):
    sizes = _sizes(random, op)
    cleanup = "{apply_cleanup}" * random.randrange(2)
    return (
        applying("structured.fuse", f"tile_sizes {sizes} {cleanup}", 1 + sum(map(bool, sizes))) if any(sizes) else None
    )


@step_for(linalg.StructuredOp, weight=2)
def tile_reduction(random, op):
    sizes = _sizes(random, op, ["reduction"])
    name, how = random.choice((("for", "tile_sizes"), ("forall", "num_threads"), ("forall", "tile_sizes")))
    return applying(f"structured.tile_reduction_using_{name}", f"by {how} = {sizes}", 4) if any(sizes) else None


@step_for(linalg.StructuredOp)
def split_reduction(random, op):
    option = random.choice(("", ", inner_parallel", ", use_scaling_algorithm"))
    return applying("structured.split_reduction", f"{{split_factor = {random.randint(2, 3)}{option}}}", 4)


@step_for(linalg.StructuredOp)
def split(random, op):
    dim = random.randrange(len(op.iterators) or 1)
    return f"transform.structured.split %op after {random.randint(1, 4)} {{dimension = {dim}}} : {ANY}"


@step_for(linalg.Generic)
def interchange(random, op):
    order = random.sample(range(len(op.iterators)), len(op.iterators))
    return applying("structured.interchange", f"iterator_interchange = {order}") if order else None


@step_for(linalg.StructuredOp, weight=3)
def change_form(random, op):
    names = {"generalize": 1, "specialize": 1, "flatten_elementwise": 1, "scalarize": 1}
    if "conv" in op.name or "pooling" in op.name:
        names = {"decompose": 1, "convert_conv2d_to_img2col": 2, "transpose_conv2d": 1}
    name = random.choice([*names, *["transpose_matmul"] * 2 * ("matmul" in op.name)])
    side = random.choice(("<lhs>", "<rhs>")) if name == "transpose_matmul" else ""
    return applying(f"structured.{name}", side, names.get(name, 1))


def _bears_zeros(op):
    return is_contraction(op) or (op.is_all_parallel and not op.index_ops)


@step_for(linalg.StructuredOp, weight=2)
def pad(random, op):
    if not _bears_zeros(op) or not all(map.is_projected_permutation() for map in op.maps):
        return None
    loops = sorted(random.sample(range(len(op.iterators)), random.randint(0, len(op.iterators))))
    if random.random() < 0.3:
        return applying(
            "structured.pad_tiling_interface", f"to padding_sizes {_sizes(random, op)} pad_to_multiple_of", 2
        )
    copier = random.choice(("none", "linalg.copy", "bufferization.materialize_in_destination"))
    multiples = f"pad_to_multiple_of {[random.randint(1, 4) for _ in loops]}" * bool(loops)
    options = f'padding_dimensions = {loops}, nofold_flags = [{random.randrange(2)}], copy_back_op = "{copier}"'
    return applying("structured.pad", f"{multiples} {{{options}}}", 3)


@step_for(linalg.StructuredOp)
def pack(random, op):
    if not _bears_zeros(op) or not op.iterators:
        return None
    if random.random() < 0.5:
        return applying("structured.pack", f"packed_sizes = {_sizes(random, op)}")
    options = f"matmul_packed_sizes = [2, 3, 4] matmul_inner_dims_order = {random.sample(range(3), 3)}"
    return applying("structured.pack_greedily", options)


@step_for(linalg.Relayout, weight=3)
def lower_relayout(random, op):
    made = ("tensor.pad", "tensor.expand_shape", "linalg.transpose")
    if isinstance(op, linalg.Unpack):
        made = ("tensor.empty", "linalg.transpose", "tensor.collapse_shape", "tensor.extract_slice")
    return applying(f"structured.lower_{op.name.partition('.')[2]}", "", list(map(handle_to, made)), handle_to(op.name))


@step_for(tensor.Pad, weight=3)
def change_pad(random, op):
    return random.choice(
        (
            applying("structured.hoist_pad", f"by {random.randint(1, 3)} loops"),
            applying(
                "structured.hoist_pad", f"by 1 loops, transpose by {random.sample(range(len(op.low)), len(op.low))}"
            ),
            applying("structured.rewrite_in_destination_passing_style"),
            applying("tensor.make_loop_independent", "{num_loops = 1}"),
            f"transform.structured.bufferize_to_allocation %op : {ANY}",
        )
    )


@step_for(linalg.StructuredOp, weight=5)
def vectorize_loops(random, op):
    bounds = _bounds(op)
    if None in bounds:
        return None
    sizes = f"vector_sizes {[max(bound, 1) + random.choice((0, 0, 1)) for bound in bounds]}" * bool(bounds)
    option = random.choice(("vectorize_nd_extract", "create_named_contraction, vectorize_nd_extract"))
    return f"transform.structured.vectorize %op {sizes} {{{option}}} : {ANY}"


@step_for(linalg.Relayout | tensor.Pad | tensor.InsertSlice)
def vectorize_move(random, op):
    moved = (
        op.packed if isinstance(op, linalg.Relayout) else op.source if isinstance(op, tensor.InsertSlice) else op.result
    )
    shape = list(linalg.shape_of(moved))
    if DYNAMIC in shape or not shape or 0 in shape:
        return None
    shape[0] += random.randrange(2)
    return f"transform.structured.vectorize %op vector_sizes {shape} : {ANY}"


@step_for(scf.For, weight=3)
def change_loop(random, op):
    loop = handle_to("scf.for")
    return random.choice(
        (
            applying("loop.peel", f"{{peel_front = {random.choice(('true', 'false'))}}}", 2, loop),
            applying("loop.pipeline", f"{{iteration_interval = {random.randint(1, 4)}, read_latency = 2}}", 1, loop),
            applying("loop.coalesce"),
            applying("loop.outline", '{func_name = "part"}', 2),
            f"transform.loop.unroll %op {{factor = {random.randint(2, 3)}}} : {ANY}",
            f"transform.loop.hoist_loop_invariant_subsets %op : {ANY}",
            f"transform.apply_licm to %op : {ANY}",
        )
    )


_PATTERNS = (
    "canonicalization",
    "linalg.decompose_pack_unpack",
    "linalg.decompose_pad",
    "linalg.erase_unnecessary_inputs",
    "linalg.fold_unit_extent_dims_via_slices",
    "linalg.pad_vectorization",
    "linalg.tiling_canonicalization",
    "scf.for_loop_canonicalization",
    "tensor.fold_into_pack_and_unpack",
    "tensor.fold_tensor_subset_ops",
    "tensor.merge_consecutive_insert_extract_slice",
    "vector.cast_away_vector_leading_one_dim",
    "vector.drop_unit_dims_with_shape_cast",
    "vector.lower_contraction",
    'vector.lower_contraction lowering_strategy = "outerproduct"',
    "vector.lower_masked_transfers",
    "vector.lower_multi_reduction",
    "vector.reduction_to_contract",
    "vector.sink_ops",
    "vector.transfer_permutation_patterns",
)


def whole_function(random):
    if random.random() < 0.3:
        options = random.sample(("vectorize_padding", "vectorize_nd_extract", "flatten_1d_depthwise_conv"), 2)
        return applying("structured.vectorize_children_and_apply_patterns", f"{{{', '.join(options)}}}")
    patterns = "\n".join(f"transform.apply_patterns.{name}" for name in random.sample(_PATTERNS, 3))
    return f"transform.apply_patterns to %op {{\n{patterns}\n}} : {ANY}"
