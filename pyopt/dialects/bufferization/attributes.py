"""The attributes with which other dialects' ops and functions steer bufferization."""

from __future__ import annotations

from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import FALSE, TRUE, Attribute, StringAttr
from pyopt.ir.core import Op
from pyopt.ir.shaped import StridedLayout
from pyopt.ir.types import Type

#: Marks an allocation that the program frees itself, and the op that frees it.
MANUAL_DEALLOCATION = "bufferization.manual_deallocation"
#: On a function's argument: whether its buffer may be written, how it is accessed, and its layout.
WRITABLE, ACCESS, BUFFER_LAYOUT = "bufferization.writable", "bufferization.access", "bufferization.buffer_layout"

_ACCESSES = ("none", "read", "write", "read-write")


def verify_discardable(op: Op, name: str, value: Attribute) -> None:
    if name != MANUAL_DEALLOCATION:
        raise op.plain_error(f"attribute '\"{name}\"' not supported as an op attribute by the bufferization dialect")
    if not any(effect.kind in ("allocate", "free") for effect in op.effects() or ()):
        raise op.error(f"attribute '{name}' can be used only on ops that have an allocation and/or free side effect")


def verify_parameter(function: Op, type: Type, name: str, value: Attribute, is_result: bool) -> None:
    if not is_result and (problem := _argument_problem(function, name, value)):
        raise function.plain_error(problem)


def _argument_problem(function: Op, name: str, value: Attribute) -> str | None:
    if name == WRITABLE:
        if value not in (TRUE, FALSE):
            return f"'{name}' is expected to be a boolean attribute"
        is_external = isinstance(function, FunctionLike) and function.is_external
        return f"'{name}' is invalid on external functions" if is_external else None
    if name == ACCESS:
        if not isinstance(value, StringAttr):
            return f"'{name}' is expected to be a string attribute"
        return None if value.value in _ACCESSES else f"invalid value for '{name}'"
    if name == BUFFER_LAYOUT:
        is_layout = isinstance(value, AffineMap | StridedLayout)
        return None if is_layout else f"'{name}' is expected to be a memref layout attribute"
    return f"attribute '{name}' not supported as a region arg attribute by the bufferization dialect"
