"""SPIR-V's enumerations, each case with its number in the binary."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from pyopt.ir.declare.enums import CaseAttr, EnumAttr, FlagsAttr

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser


def _numbered(names: str, **others: int) -> dict[str, int]:
    return {name: number for number, name in enumerate(names.split())} | others


def _bits(names: str) -> dict[str, int]:
    return {name: 1 << position for position, name in enumerate(names.split()) if name != "-"}


class Enumerant(CaseAttr):
    numbers: ClassVar[Mapping[str, int]] = {}

    def __init_subclass__(cls, name: str = "") -> None:
        super().__init_subclass__(name)
        noun = cls.__name__.removesuffix("Attr")
        cls.cases, cls.summary, cls.cpp_name = tuple(cls.numbers), f"valid SPIR-V {noun}", f"::mlir::spirv::{noun}"


class OneOf(EnumAttr, Enumerant):
    @property
    def number(self) -> int:
        return self.numbers[self.value]

    @classmethod
    def parse_quoted(cls, p: Parser) -> str:
        start, case = p.position, p.string()
        if case not in cls.numbers:
            raise p.error(f'invalid {cls.name.removeprefix("spirv.")} attribute specification: "{case}"', start)
        return case


class AnyOf(FlagsAttr, Enumerant):
    none_name = "None"
    separator = "|"

    @property
    def number(self) -> int:
        return sum(self.numbers[case] for case in self.value)

    @classmethod
    def parse_quoted(cls, p: Parser) -> frozenset[str]:
        start, text = p.position, p.string()
        chosen = frozenset(case.strip() for case in text.split("|")) - {cls.none_name}
        if not chosen <= cls.numbers.keys():
            raise p.error(f'invalid {cls.name.removeprefix("spirv.")} attribute specification: "{text}"', start)
        return chosen

    @property
    def words(self) -> str:
        return "|".join(case for case in self.cases if case in self.value) or self.none_name


class AddressingModelAttr(OneOf, name="spirv.addressing_model"):
    numbers = _numbered("Logical Physical32 Physical64", PhysicalStorageBuffer64=5348)


class MemoryModelAttr(OneOf, name="spirv.memory_model"):
    numbers = _numbered("Simple GLSL450 OpenCL Vulkan")


class ExecutionModelAttr(OneOf, name="spirv.execution_model"):
    numbers = _numbered("Vertex TessellationControl TessellationEvaluation Geometry Fragment GLCompute Kernel")


class ExecutionModeAttr(OneOf, name="spirv.execution_mode"):
    numbers = _numbered("", LocalSize=17, LocalSizeHint=18, ContractionOff=31, SubgroupSize=35) | {
        "DenormPreserve": 4459,
        "SignedZeroInfNanPreserve": 4461,
        "RoundingModeRTE": 4462,
    }


class StorageClassAttr(OneOf, name="spirv.storage_class"):
    numbers = _numbered(
        "UniformConstant Input Uniform Output Workgroup CrossWorkgroup Private Function Generic PushConstant "
        "AtomicCounter Image StorageBuffer",
        PhysicalStorageBuffer=5349,
    )


class ScopeAttr(OneOf, name="spirv.scope"):
    numbers = _numbered("CrossDevice Device Workgroup Subgroup Invocation QueueFamily ShaderCallKHR")


class GroupOperationAttr(OneOf, name="spirv.group_operation"):
    numbers = _numbered("Reduce InclusiveScan ExclusiveScan ClusteredReduce")


class MemorySemanticsAttr(AnyOf, name="spirv.memory_semantics"):
    numbers = _bits(
        "- Acquire Release AcquireRelease SequentiallyConsistent - UniformMemory SubgroupMemory WorkgroupMemory "
        "CrossWorkgroupMemory AtomicCounterMemory ImageMemory OutputMemory MakeAvailable MakeVisible Volatile"
    )


class MemoryAccessAttr(AnyOf, name="spirv.memory_access"):
    numbers = _bits("Volatile Aligned Nontemporal")


class FunctionControlAttr(AnyOf, name="spirv.function_control"):
    numbers = _bits("Inline DontInline Pure Const")


class SelectionControlAttr(AnyOf, name="spirv.selection_control"):
    numbers = _bits("Flatten DontFlatten")


class LoopControlAttr(AnyOf, name="spirv.loop_control"):
    numbers = _bits("Unroll DontUnroll DependencyInfinite")


SCOPE = ScopeAttr.kind()
SEMANTICS = MemorySemanticsAttr.kind()
BUILT_INS = {
    "NumWorkgroups": 24,
    "WorkgroupSize": 25,
    "WorkgroupId": 26,
    "LocalInvocationId": 27,
    "GlobalInvocationId": 28,
    "LocalInvocationIndex": 29,
    "SubgroupSize": 36,
    "NumSubgroups": 38,
    "SubgroupId": 40,
    "SubgroupLocalInvocationId": 41,
}
DECORATIONS = {
    "RelaxedPrecision": 0,
    "Block": 2,
    "BufferBlock": 3,
    "ArrayStride": 6,
    "BuiltIn": 11,
    "Restrict": 19,
    "Aliased": 20,
    "Volatile": 21,
    "Coherent": 23,
    "NonWritable": 24,
    "NonReadable": 25,
    "Binding": 33,
    "DescriptorSet": 34,
    "Offset": 35,
    "NoContraction": 42,
}
#: Unit attributes that decorate an op's result, or a global variable.
NO_CONTRACTION, ALIASED = "no_contraction", "aliased"
#: Each capability's number, and the one that it implies.
CAPABILITIES: dict[str, tuple[int, str | None]] = {
    "Matrix": (0, None),
    "Shader": (1, "Matrix"),
    "Addresses": (4, None),
    "Linkage": (5, None),
    "Kernel": (6, None),
    "Float16": (9, None),
    "Float64": (10, None),
    "Int64": (11, None),
    "Int64Atomics": (12, "Int64"),
    "Int16": (22, None),
    "Int8": (39, None),
    "GroupNonUniform": (61, None),
    "VulkanMemoryModel": (5345, None),
    **{
        f"GroupNonUniform{name}": (number, "GroupNonUniform")
        for number, name in enumerate("Vote Arithmetic Ballot Shuffle ShuffleRelative Clustered".split(), 62)
    },
    "StorageBuffer16BitAccess": (4433, None),
    "StorageBuffer8BitAccess": (4448, None),
    "DenormPreserve": (4464, None),
    "SignedZeroInfNanPreserve": (4466, None),
    "RoundingModeRTE": (4467, None),
    "AtomicFloat32AddEXT": (6033, None),
    "AtomicFloat64AddEXT": (6034, None),
    "AtomicFloat16AddEXT": (6095, None),
}
