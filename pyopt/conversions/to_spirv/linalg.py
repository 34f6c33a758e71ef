"""`--convert-linalg-to-spirv`: each kernel function becomes a `spirv.module` and a declaration.

The kernel takes the function's arguments in order, then an i32 for each dynamic size of a memref. Argument N
has binding N of descriptor set 0. The declaration says how many workgroups to dispatch.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.conversions.to_spirv.kernel import BUFFER_MEMORY, KernelBuilder, OpLowering
from pyopt.conversions.to_spirv.matching import structured_ops
from pyopt.conversions.to_spirv.patterns import lower_to_spirv
from pyopt.dialects import arith, func, linalg, spirv
from pyopt.dialects.spirv.requirements import least_requirements
from pyopt.interfaces.calls import unless_all_empty
from pyopt.interfaces.mixed import mix
from pyopt.ir.attributes import DictionaryAttr, IntegerAttr
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.shaped import MemRefType
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32, INDEX, FunctionType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.regions import erase_dead_values
from pyopt.transforms.generic.cse import eliminate_common_subexpressions

WORKGROUP_COUNT = "workgroup_count"
DEFAULT_TARGET = spirv.TargetAttr(
    spirv.VersionAttr(
        3, ("Shader", "GroupNonUniformArithmetic", "Int64", "Float64"), ("SPV_KHR_storage_buffer_storage_class",)
    )
)


@declare_pass("convert-linalg-to-spirv", title="ConvertLinalgToSPIRV", anchor="builtin.module")
def convert_linalg_to_spirv(
    root: Op,
    *,
    kernels: Sequence[str] = option((), "Further functions to turn into kernels"),
    workgroup_size: int = option(128, "The invocations in a workgroup, where a kernel does not say", minimum=1),
) -> None:
    """Turn each function marked spirv.entry_point_abi into a spirv.module."""
    symbols = SymbolTables()
    for name in kernels:
        if not isinstance(symbols.lookup(root, name), func.Func):
            raise root.plain_error(f"there is no function '{name}' to make a kernel of")
    marked = [op for op in root.find_all(func.Func) if spirv.ENTRY_POINT_ABI in op.attributes or op.sym_name in kernels]
    # A function that cannot be a kernel is refused before anything changes.
    for function in marked:
        structured_ops(function)
    for function in marked:
        _convert(function, workgroup_size)


def _kernel_type(type: Type) -> Type:
    if not isinstance(type, MemRefType):
        return I32 if type is INDEX else type
    stride = arith.element_bits(type) // 8
    array: Type = spirv.RuntimeArrayType(type.element, stride)
    if type.is_static and type.element_count:
        array = spirv.ArrayType(type.element_count, type.element, stride)
    return spirv.PointerType(spirv.StructType(((array, 0, ()),)), "StorageBuffer")


def _empty_kernel(function: func.Func, abi: spirv.EntryPointABIAttr) -> spirv.Func:
    types = [*map(_kernel_type, function.argument_types)]
    types += [I32] * sum(type.dynamic_count for type in function.argument_types if isinstance(type, MemRefType))
    places = [
        spirv.InterfaceVarABIAttr(0, binding, None if isinstance(type, spirv.PointerType) else "StorageBuffer")
        for binding, type in enumerate(types)
    ]
    attributes = unless_all_empty([DictionaryAttr.of({spirv.INTERFACE_VAR_ABI: place}) for place in places])
    kernel = spirv.Func(function.sym_name, FunctionType(tuple(types), ()), Region(Block(types)), arg_attrs=attributes)
    return kernel.with_attributes({spirv.ENTRY_POINT_ABI: abi})


def _convert(function: func.Func, default_size: int) -> None:
    target, abi = spirv.target_of(function) or DEFAULT_TARGET, function.attributes.get(spirv.ENTRY_POINT_ABI)
    abi = abi if isinstance(abi, spirv.EntryPointABIAttr) else spirv.EntryPointABIAttr()
    size = abi.workgroup_size or (default_size, 1, 1)
    if (invocations := math.prod(size)) > (limit := target.limits.by_name["max_compute_workgroup_invocations"]):
        error = function.plain_error(f"a workgroup of {invocations} invocations is over the target's limit of {limit}")
        raise error.hint("raise max_compute_workgroup_invocations in the spirv.target_env, if the device allows it")
    outside = Builder.preceding(function)
    module = outside.insert(spirv.Module(Region(Block())).with_attributes({spirv.TARGET_ENV: target}))
    outside.at_end(module.body.entry)
    kernel = outside.insert(_empty_kernel(function, abi.replace(workgroup_size=size)))

    b = KernelBuilder(kernel, target.version, size)
    sizes = iter(kernel.body.arguments[len(function.argument_types) :])
    for old, new in zip(function.body.arguments, kernel.body.arguments, strict=False):
        b.mapping[old] = b.as_index(new) if old.type is INDEX else new
        if isinstance(old.type, MemRefType):
            b.shapes[old] = mix(old.type.shape, sizes)
    counts: list[int] = []
    for op in function.body.entry.without_terminator():
        b.loc = op.loc
        if not isinstance(op, linalg.StructuredOp):
            b.copy_scalar_op(op)
            continue
        if counts:
            b.barrier(BUFFER_MEMORY)
        counts.append(OpLowering(b, op).emit())
    lower_to_spirv(kernel)
    for constant in reversed(kernel.find_all(spirv.Constant)):
        kernel.body.entry.insert(constant, kernel.body.entry.first)
    eliminate_common_subexpressions(kernel)
    erase_dead_values(kernel.body)
    # For its errors: the target has to offer all that the kernel needs.
    least_requirements(module, target.version)

    for block in function.body:
        block.erase()
    function.set_visibility("private")
    function.set_attribute(spirv.ENTRY_POINT_ABI, None)
    # Only the invocations of one workgroup can wait for each other between two ops.
    function.set_attribute(WORKGROUP_COUNT, IntegerAttr(counts[0] if len(counts) == 1 else 1, I32))
