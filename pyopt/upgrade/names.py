"""Older MLIR's names for ops and runner functions."""

from __future__ import annotations


def _moved(dialect: str, names: str) -> dict[str, str]:
    """Each of `names` is `name`, or `old:new`."""
    return {name.partition(":")[0]: f"{dialect}.{name.rpartition(':')[2]}" for name in names.split()}


def _within(old_dialect: str, table: dict[str, str]) -> dict[str, str]:
    return {f"{old_dialect}.{name}": new for name, new in table.items()}


#: The ops of the standard dialect, which were written with `std.` or with no prefix.
STANDARD = {
    **_moved(
        "arith",
        """addf addi subf subi mulf muli divf remf negf cmpf cmpi select constant bitcast index_cast
           sitofp uitofp fptosi fptoui trunci sexti:extsi zexti:extui fpext:extf fptrunc:truncf
           and:andi or:ori xor:xori maxsi maxui minsi minui maxf:maximumf minf:minimumf
           divis:divsi diviu:divui remis:remsi remiu:remui shlis:shli
           divi_signed:divsi divi_unsigned:divui remi_signed:remsi remi_unsigned:remui
           ceildivi_signed:ceildivsi floordivi_signed:floordivsi
           shift_left:shli shift_right_signed:shrsi shift_right_unsigned:shrui""",
    ),
    **_moved(
        "math",
        """absf ceilf:ceil floorf:floor fmaf:fma copysign powf sqrt rsqrt
           atan atan2 cos sin tanh exp exp2 log log2 log10""",
    ),
    **_moved(
        "memref",
        """alloc alloca dealloc load store dim rank subview view transpose prefetch dma_start dma_wait
           assume_alignment atomic_rmw generic_atomic_rmw atomic_yield
           memref_cast:cast memref_reshape:reshape memref_reinterpret_cast:reinterpret_cast
           global_memref:global get_global_memref:get_global""",
    ),
    **_moved(
        "tensor",
        """splat tensor_cast:cast extract_element:extract tensor_from_elements:from_elements
           dynamic_tensor_from_elements:generate yield subtensor:extract_slice subtensor_insert:insert_slice""",
    ),
    **_moved("bufferization", "tensor_load:to_tensor tensor_to_memref:to_buffer"),
    **_moved("complex", "create_complex:create re im addcf:add subcf:sub"),
    **_moved("cf", "br cond_br switch assert"),
    **_moved("func", "call call_indirect return"),
}

#: Today's name for each old one.
OPS = {
    **STANDARD,
    **_within("std", STANDARD),
    **_within("loop", _moved("scf", "for if parallel reduce reduce.return yield terminator:yield")),
    **_within("scf", _moved("scf", "foreach_thread:forall foreach_thread.perform_concurrently:forall.in_parallel")),
    **_within("affine", _moved("affine", "terminator:yield")),
    **_within("arith", _moved("arith", "maxf:maximumf minf:minimumf addui_carry:addui_extended")),
    **_within("math", _moved("math", "abs:absf")),
    **_within("memref", _moved("bufferization", "clone tensor_load:to_tensor buffer_cast:to_buffer")),
    **_within("bufferization", _moved("bufferization", "to_memref:to_buffer")),
    **_within("linalg", _moved("memref", "collapse_shape expand_shape")),
    **_within("linalg", _moved("tensor", "tensor_collapse_shape:collapse_shape tensor_expand_shape:expand_shape")),
    **_within("linalg", _moved("tensor", "pad_tensor:pad init_tensor:empty")),
    **_within("tensor", _moved("linalg", "pack unpack")),
    **_within("llvm", _moved("llvm", "mlir.null:mlir.zero constant:mlir.constant undef:mlir.undef")),
    "func": "func.func",
    "builtin.func": "func.func",
    "module": "builtin.module",
    "unrealized_conversion_cast": "builtin.unrealized_conversion_cast",
    "llvm.mlir.cast": "builtin.unrealized_conversion_cast",
}

#: Ops that have no form today, and what to use instead.
RETIRED = {
    "linalg.range": "the offsets, sizes and strides of memref.subview",
    "linalg.slice": "memref.subview",
    "linalg.subview": "memref.subview",
    "linalg.view": "memref.view",
    "linalg.reshape": "memref.expand_shape or memref.collapse_shape",
    "linalg.tensor_reshape": "tensor.expand_shape or tensor.collapse_shape",
    "linalg.buffer_alloc": "memref.alloc",
    "linalg.buffer_dealloc": "memref.dealloc",
    "linalg.buffer_size": "memref.dim",
    "linalg.conv": "an op that names its layout, such as linalg.conv_2d_nhwc_hwcf",
    "linalg.pooling_max": "an op that names its layout, such as linalg.pooling_nhwc_max",
    "linalg.pooling_min": "an op that names its layout, such as linalg.pooling_nhwc_min",
    "linalg.pooling_sum": "an op that names its layout, such as linalg.pooling_nhwc_sum",
    "linalg.tiled_loop": "scf.forall or scf.for",
    "linalg.elemwise_unary": "linalg.elementwise",
    "linalg.elemwise_binary": "linalg.elementwise",
    "affine.execute_region": "scf.execute_region",
}

#: The functions of the runner's library.
FUNCTIONS = {
    **{f"print_{name}": f"print{name.title()}" for name in "f32 f64 i64 u64 open close comma newline flops".split()},
    **{
        f"print_memref_{rank}{element}": f"printMemref{rank.rstrip('_')}{element.upper()}"
        for rank in ("", "0d_", "1d_", "2d_", "3d_", "4d_")
        for element in ("i8", "i16", "i32", "i64", "f32", "f64")
    },
}
