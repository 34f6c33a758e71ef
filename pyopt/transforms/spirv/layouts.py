"""Offsets and strides by Vulkan's rules."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import spirv
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import NumberType, Type
from pyopt.ir.values import Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.conversion import not_legalized


class Layout(NamedTuple):
    type: Type
    size: int
    alignment: int


def _rounded_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def laid_out(type: Type) -> Layout | None:
    """None if it holds a pointer, an image or a struct with a name."""
    if isinstance(type, NumberType | VectorType):
        element, count = max(spirv.bit_count(type.scalar) // 8, 1), max(spirv.member_count(type), 1)
        return Layout(type, element * count, element * (4 if count > 2 else count))
    if isinstance(type, spirv.MatrixType) and (column := laid_out(type.column)):
        return Layout(type, column.size * type.columns, column.alignment)
    if isinstance(type, spirv.ArrayType | spirv.RuntimeArrayType) and (part := laid_out(type.element)):
        stride = _rounded_up(part.size, part.alignment)
        return Layout(type.replace(element=part.type, stride=stride), stride * spirv.member_count(type), part.alignment)
    if not isinstance(type, spirv.StructType) or type.identifier:
        return None
    members, end, alignment = [], 0, 1
    for member in type.members:
        if (part := laid_out(member.type)) is None:
            return None
        offset = _rounded_up(end, part.alignment)
        members.append(member._replace(type=part.type, offset=offset))
        end, alignment = offset + part.size, max(alignment, part.alignment)
    return Layout(type.replace(members=tuple(members)), _rounded_up(end, alignment), alignment)


def _lacks_layout(type: spirv.PointerType) -> bool:
    members = type.pointee.members if isinstance(type.pointee, spirv.StructType) else ()
    return type.storage in spirv.LAID_OUT and any(member.offset is None for member in members)


def _refusal(variable: spirv.GlobalVariable) -> CompileError:
    """In mlir-opt's spelling, on which tests rely."""
    reason = variable.plain_error(f"failed to decorate (unsuported pointee type: '{variable.type.pointee}')")
    return reason.followed_by(not_legalized(variable))


def _retype_pointer(pointer: Value, type: Type) -> None:
    """Also the addresses that are derived from it."""
    pointer.type = type
    for user in pointer.users:
        if isinstance(user, spirv.AccessChain):
            derived = spirv.AccessChain.build(pointer, *user.indices)
            _retype_pointer(user.result, derived.result.type)
            derived.erase()


@declare_pass("decorate-spirv-composite-type-layout", title="SPIRVCompositeTypeLayoutPass", anchor="builtin.module")
def decorate_layouts(root: Op) -> None:
    """Give offsets and strides to the structs in buffers that lack them."""
    for module in root.find_all(spirv.Module):
        changed = {}
        for variable in module.find_all(spirv.GlobalVariable):
            if _lacks_layout(variable.type):
                if (layout := laid_out(variable.type.pointee)) is None:
                    raise _refusal(variable)
                if layout.size >> 31:
                    raise variable.error(f"takes {layout.size} bytes, but offsets in SPIR-V have 32 bits")
                variable.type = changed[variable.sym_name] = variable.type.replace(pointee=layout.type)
        for address in module.find_all(spirv.AddressOf):
            if address.variable in changed:
                _retype_pointer(address.result, changed[address.variable])
