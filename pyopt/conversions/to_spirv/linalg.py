"""`--convert-linalg-to-spirv`: each kernel function becomes a `spirv.module` and a declaration.

The module has an entry point for the whole function, and others for its steps. The declaration says how to
dispatch either.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.conversions.to_spirv.matching import structured_ops
from pyopt.conversions.to_spirv.patterns import finish_kernel
from pyopt.conversions.to_spirv.plan import STEP_LIST, STEPS, WORKGROUP_COUNT
from pyopt.conversions.to_spirv.single_dispatch import write_whole_function
from pyopt.conversions.to_spirv.steps import write_steps
from pyopt.dialects import func, spirv
from pyopt.dialects.spirv.requirements import least_requirements
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.shaped import MemRefType
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32, I64
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.transforms.spirv.interface import erase_unused_variables

DEFAULT_WORKGROUP_SIZE = 128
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
    workgroup_size: int = option(
        DEFAULT_WORKGROUP_SIZE, "The invocations in a workgroup, where a kernel does not say", minimum=1
    ),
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
        convert_kernel(function, workgroup_size)


def convert_kernel(
    function: func.Func, default_size: int = DEFAULT_WORKGROUP_SIZE, *, steps_only: bool = False
) -> None:
    """`function` must have passed `structured_ops`."""
    target = spirv.target_of(function) or DEFAULT_TARGET
    abi = _abi_of(function, default_size, target)
    module = spirv.Module(Region(Block())).with_attributes({spirv.TARGET_ENV: target})
    Builder.preceding(function).insert(module)
    is_strided = any(isinstance(type, MemRefType) and type.layout for type in function.argument_types)
    whole = None if steps_only or is_strided else write_whole_function(module, function, abi)
    steps = None if whole and whole.suffices else write_steps(module, function, abi)
    for kernel in module.find_all(spirv.Func):
        finish_kernel(kernel, I64 if target.version.offers("Int64") else I32)
    erase_unused_variables(module)
    # For its errors: the target has to offer all that the kernel needs.
    least_requirements(module, target.version)

    for block in function.body:
        block.erase()
    function.set_visibility("private")
    function.set_attribute(spirv.ENTRY_POINT_ABI, None)
    function.set_attribute(WORKGROUP_COUNT, IntegerAttr(whole.workgroups, I32) if whole else None)
    function.set_attribute(STEPS, None if steps is None else STEP_LIST.encode(steps))


def _abi_of(function: func.Func, default_size: int, target: spirv.TargetAttr) -> spirv.EntryPointABIAttr:
    """The function's own, with a workgroup size that the target allows."""
    abi = function.attributes.get(spirv.ENTRY_POINT_ABI)
    abi = abi if isinstance(abi, spirv.EntryPointABIAttr) else spirv.EntryPointABIAttr()
    size, limits = abi.workgroup_size or (default_size, 1, 1), target.limits
    if min(size) < 1 or len(size) > 3:
        raise function.plain_error(f"a workgroup cannot have the size {list(size)}")
    if (invocations := math.prod(size)) > (limit := limits.max_compute_workgroup_invocations):
        error = function.plain_error(f"a workgroup of {invocations} invocations is over the target's limit of {limit}")
        raise error.hint("raise max_compute_workgroup_invocations in the spirv.target_env, if the device allows it")
    largest = limits.largest_workgroup
    if any(extent > most for extent, most in zip(size, largest, strict=False)):
        raise function.plain_error(f"a workgroup of size {list(size)} is over the target's limit of {list(largest)}")
    return abi.replace(workgroup_size=size)
