"""The version, capabilities and extensions that types, ops and modules need."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from pyopt.dialects import spirv
from pyopt.dialects.spirv.environment import with_implied
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.vocabulary import CAPABILITIES, CAPABILITY_VERSIONS, EXTENSIONS
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import BF16, IntegerType, NumberType, Type
from pyopt.ir.values import types_of
from pyopt.support.interning import Interned

_SUBGROUPS = "GroupNonUniform"
_STORAGE_ACCESS = {
    ("PushConstant", 8): "StoragePushConstant8",
    ("PushConstant", 16): "StoragePushConstant16",
    ("StorageBuffer", 8): "StorageBuffer8BitAccess",
    ("StorageBuffer", 16): "StorageBuffer16BitAccess",
    ("Uniform", 8): "UniformAndStorageBuffer8BitAccess",
    ("Uniform", 16): "StorageUniform16",
    ("Input", 16): "StorageInputOutput16",
    ("Output", 16): "StorageInputOutput16",
}
_OF_CLASS: Mapping[type[Type], str] = {
    spirv.RuntimeArrayType: "Shader",
    spirv.MatrixType: "Matrix",
    spirv.CooperativeMatrixType: "SPV_KHR_cooperative_matrix CooperativeMatrixKHR",
    spirv.TensorArmType: "SPV_ARM_tensors TensorsARM",
}


def _needs_of_scalar(type: NumberType, storage: str) -> Iterator[str]:
    if type is BF16:
        yield "SPV_KHR_bfloat16"
    if access := _STORAGE_ACCESS.get((storage, type.bits)):
        yield from (f"SPV_KHR_{type.bits}bit_storage", access)
    elif type is BF16:
        yield "BFloat16TypeKHR"
    elif type.bits not in (1, 32):
        yield f"{'Int' if isinstance(type, IntegerType) else 'Float'}{type.bits}"


def needs_of_type(type: Interned, storage: str = "") -> Iterator[str]:
    """`storage` is the class of the memory that holds it, if any does."""
    if isinstance(type, NumberType):
        yield from _needs_of_scalar(type, storage)
    if isinstance(type, spirv.PointerType):
        storage = type.storage
    if isinstance(type, spirv.ImageType):
        yield from (*spirv.DimAttr(type.dim).demands(), *spirv.ImageFormatAttr(type.format).demands())
    for child in type.children():
        yield from needs_of_type(child, storage) if isinstance(child, Type) else ()
    if isinstance(type, spirv.PointerType):
        yield from spirv.StorageClassAttr(storage).demands()
    if isinstance(type, VectorType) and type.element_count in (8, 16):
        yield "Vector16"
    if isinstance(type, Type):
        yield from _OF_CLASS.get(type.__class__, "").split()


def declared_types(op: Op) -> list[Type]:
    types = list(types_of((*op.operands, *op.results)))
    if isinstance(op, spirv.GlobalVariable):
        types.append(op.type)
    return types


def needs_of(op: Op) -> Iterator[str]:
    if isinstance(op, Instruction):
        yield from op.demands()
    for type in dict.fromkeys(declared_types(op)):
        yield from needs_of_type(type)


def is_allowed(op: Op, target: spirv.VersionAttr) -> bool:
    return all(map(spirv.is_spirv_type, types_of((*op.operands, *op.results)))) and target.offers(*needs_of(op))


def supports(target: spirv.VersionAttr, capability: str) -> bool:
    return target.offers(capability, CAPABILITY_VERSIONS.get(capability, "v1.0"))


def _lacking(op: Op, need: str, target: spirv.VersionAttr) -> CompileError:
    if need.startswith("until_"):
        return op.plain_error(f"'{op.name}' is not in versions after {need.removeprefix('until_')}")
    if need.startswith("v1."):
        allowed = f"target environment allows up to v1.{target.minor}"
        return op.plain_error(f"'{op.name}' requires min version {need} but {allowed}")
    choices = f"{'extension' if need.startswith('SPV_') else 'capability'} in [{need.replace('|', ', ')}]"
    return op.plain_error(f"'{op.name}' requires at least one {choices} but none allowed in target environment")


def least_requirements(module: spirv.Module, target: spirv.VersionAttr) -> spirv.VersionAttr:
    """Raises an error at the first op that needs what `target` lacks."""
    chosen: dict[str, None] = {}
    for op in module.walk(post_order=True):
        signature = (*op.argument_types, *op.result_types) if isinstance(op, FunctionLike) else ()
        for need in (*needs_of(op), *(need for type in signature for need in needs_of_type(type))):
            if not (choice := target.choice(need)):
                raise _lacking(op, need, target)
            chosen[choice] = None
        if isinstance(op, spirv.GlobalVariable) and "Subgroup" in (op.built_in or "") and target.offers(_SUBGROUPS):
            chosen[_SUBGROUPS] = None
    capabilities = with_implied(need for need in chosen if need in CAPABILITIES)
    for capability in capabilities:
        chosen[version := CAPABILITY_VERSIONS.get(capability, "v1.0")] = None
        if not target.offers(version):
            allowed = f"target environment allows up to v1.{target.minor}"
            raise module.plain_error(f"Capability '{capability}' requires min version {version} but {allowed}")
    minor = max(spirv.VersionNameAttr.numbers.get(need, 0) for need in chosen)
    return spirv.VersionAttr(minor, tuple(capabilities), tuple(need for need in chosen if need in EXTENSIONS))
