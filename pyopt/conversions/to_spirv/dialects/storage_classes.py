"""From numbered memory spaces to SPIR-V's storage classes."""

from __future__ import annotations

from pyopt.conversions.to_spirv.dialects.types import storage_of
from pyopt.dialects import spirv
from pyopt.dialects.spirv.vocabulary import numbered
from pyopt.ir.attributes import IntegerAttr, TypeAttr
from pyopt.ir.core import Op
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType
from pyopt.ir.types import FunctionType
from pyopt.ir.values import types_of
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.substitution import replace_everywhere
from pyopt.support.interning import Interned

_CLASSES = {
    "vulkan": numbered(
        "StorageBuffer Generic 3 Workgroup Uniform Private Function PushConstant UniformConstant Input Output "
        "PhysicalStorageBuffer Image"
    ),
    "opencl": numbered("CrossWorkgroup Generic 3 Workgroup UniformConstant Private Function Image"),
}


def map_memory_spaces(root: Op, client_api: str) -> None:
    spaces = {number: spirv.StorageClassAttr(name) for name, number in _CLASSES[client_api].items()}

    def mapped(value: Interned) -> Interned:
        if not isinstance(value, MemRefType | UnrankedMemRefType):
            return value
        space = value.memory_space or IntegerAttr(0)
        return value.replace(memory_space=spaces.get(space.value, space)) if isinstance(space, IntegerAttr) else value

    def is_mapped(value: Interned) -> bool:
        if isinstance(value, MemRefType | UnrankedMemRefType):
            return storage_of(value) is not None
        return not isinstance(value, TypeAttr | FunctionType) or all(map(is_mapped, value.children()))

    replace_everywhere(root, mapped)
    for op in root.walk(post_order=True):
        if not all(
            map(is_mapped, (*types_of((*op.operands, *op.results)), *op.properties.values(), *op.attributes.values()))
        ):
            raise op.error("failed to legalize memory space")


@declare_pass("map-memref-spirv-storage-class", title="MapMemRefStorageClass")
def map_storage_classes(
    root: Op,
    *,
    client_api: str = option("vulkan", "Whose numbering applies, where no target says", choices=("vulkan", "opencl")),
) -> None:
    """Replace the numbered memory spaces of memrefs by SPIR-V's storage classes."""
    if (target := spirv.target_of(root)) and target.version.offers("Kernel|Shader"):
        client_api = "opencl" if target.version.offers("Kernel") else "vulkan"
    map_memory_spaces(root, client_api)
