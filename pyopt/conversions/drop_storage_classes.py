"""`--drop-storage-classes`: takes SPIR-V's storage classes out of memref types, for code that runs on the host."""

from __future__ import annotations

from typing import Any

from pyopt.ir.core import Op
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType
from pyopt.passes.declaration import declare_pass
from pyopt.support.interning import Interned, remembered


def has_storage_class(value: Interned) -> bool:
    space = value.memory_space if isinstance(value, MemRefType | UnrankedMemRefType) else None
    return getattr(space, "name", "") == "spirv.storage_class"


@remembered
def _without(value: Any) -> Any:
    return (value.replace(memory_space=None) if has_storage_class(value) else value).map_children(_without)


@declare_pass("drop-storage-classes", title="DropStorageClasses")
def drop_storage_classes(root: Op) -> None:
    """Take SPIR-V's storage classes out of memref types, to run on the host."""
    for op in root.walk():
        op.properties = {name: _without(value) for name, value in op.properties.items()}
        for value in (
            *op.results,
            *(argument for region in op.regions for block in region for argument in block.arguments),
        ):
            value.type = _without(value.type)
