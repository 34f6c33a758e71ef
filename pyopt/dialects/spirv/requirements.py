"""The version, capabilities and extensions that a module needs."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects import spirv
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.ir.core import Op, types_of
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.types import FloatType, IntegerType
from pyopt.support.interning import Interned

_STORAGE_BUFFER = "SPV_KHR_storage_buffer_storage_class"
#: Execution modes that hold floats to IEEE 754. Each needs the capability of its name.
FLOAT_CONTROLS = ("DenormPreserve", "SignedZeroInfNanPreserve", "RoundingModeRTE")
# The extension that each capability comes from, and the version that made it part of the core.
_EXTENSIONS = {
    "AtomicFloat32AddEXT": ("SPV_EXT_shader_atomic_float_add", None),
    "AtomicFloat64AddEXT": ("SPV_EXT_shader_atomic_float_add", None),
    "AtomicFloat16AddEXT": ("SPV_EXT_shader_atomic_float16_add", None),
    "StorageBuffer16BitAccess": ("SPV_KHR_16bit_storage", 3),
    "StorageBuffer8BitAccess": ("SPV_KHR_8bit_storage", 5),
    "VulkanMemoryModel": ("SPV_KHR_vulkan_memory_model", 5),
    _STORAGE_BUFFER: (_STORAGE_BUFFER, 3),
    **dict.fromkeys(FLOAT_CONTROLS, ("SPV_KHR_float_controls", 4)),
}
_MEMORY_MODELS = {
    "Simple": ["Shader"],
    "GLSL450": ["Shader"],
    "OpenCL": ["Kernel"],
    "Vulkan": ["Shader", "VulkanMemoryModel"],
}


def _needs_of_type(type: Interned, storage: str = "") -> Iterator[str]:
    if isinstance(type, spirv.PointerType):
        storage = type.storage
        yield from [_STORAGE_BUFFER] * (storage == "StorageBuffer")
    if isinstance(type, IntegerType | FloatType) and type.bits not in (1, 32):
        yield f"{'Int' if isinstance(type, IntegerType) else 'Float'}{type.bits}"
        yield from [f"StorageBuffer{type.bits}BitAccess"] * (storage == "StorageBuffer" and type.bits < 32)
    for child in type.children():
        yield from _needs_of_type(child, storage)


def _needs(op: Op) -> Iterator[str]:
    if isinstance(op, spirv.Module):
        yield from _MEMORY_MODELS[op.memory_model]
        yield from ["Addresses"] * op.addressing_model.startswith("Physical")
    if isinstance(op, Instruction):
        yield from op.capabilities
    if isinstance(op, spirv.ExecutionMode) and op.mode in FLOAT_CONTROLS:
        yield op.mode
    if isinstance(op, spirv.GlobalVariable) and "Subgroup" in (op.built_in or ""):
        yield "GroupNonUniform"
    declared = [op.type] if isinstance(op, spirv.GlobalVariable) else types_of(op.results)
    for type in dict.fromkeys(op.argument_types if isinstance(op, spirv.Func) else declared):
        yield from _needs_of_type(type)


def supports(target: spirv.VersionAttr, capability: str) -> bool:
    return target.offers(capability) and _is_available(target, capability)


def _is_available(target: spirv.VersionAttr, need: str) -> bool:
    extension, core_since = _EXTENSIONS.get(need, (None, 0))
    return extension in target.extensions or (core_since is not None and target.minor >= core_since)


def _lacking(op: Op, noun: str, name: str) -> CompileError:
    return op.plain_error(
        f"'{op.name}' requires at least one {noun} in [{name}] but none allowed in target environment"
    )


def least_requirements(module: spirv.Module, target: spirv.VersionAttr) -> spirv.VersionAttr:
    """Raises an error at the first op that needs what `target` lacks."""
    minor = 0
    needs: dict[str, None] = {}
    for op in module.walk():
        if (minor := max(minor, op.since if isinstance(op, Instruction) else 0)) > target.minor:
            raise op.plain_error(
                f"'{op.name}' requires min version v1.{minor} but target environment allows up to v1.{target.minor}"
            )
        for need in _needs(op):
            if need != _STORAGE_BUFFER and not target.offers(need):
                raise _lacking(op, "capability", need)
            if not _is_available(target, need):
                raise _lacking(op, "extension", _EXTENSIONS[need][0])
            needs[need] = None
    extensions = dict.fromkeys(_EXTENSIONS[need][0] for need in needs if need in _EXTENSIONS)
    capabilities = [need for need in needs if need in spirv.CAPABILITIES]
    implied = filter(None, (spirv.CAPABILITIES[capability][1] for capability in capabilities))
    return spirv.VersionAttr(minor, tuple(dict.fromkeys([*capabilities, *implied])), tuple(extensions))
