"""`--drop-storage-classes`: takes SPIR-V's storage classes out of memref types, for code that runs on the host."""

from __future__ import annotations

from pyopt.ir.core import Op
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.substitution import replace_everywhere
from pyopt.support.interning import Interned


def has_storage_class(value: Interned) -> bool:
    space = value.memory_space if isinstance(value, MemRefType | UnrankedMemRefType) else None
    return getattr(space, "name", "") == "spirv.storage_class"


@declare_pass("drop-storage-classes", title="DropStorageClasses")
def drop_storage_classes(root: Op) -> None:
    """Take SPIR-V's storage classes out of memref types, to run on the host."""
    replace_everywhere(root, lambda value: value.replace(memory_space=None) if has_storage_class(value) else value)
