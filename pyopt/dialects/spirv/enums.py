"""SPIR-V's enumerations, each case with its number in the binary and what it asks of a target."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar, Self

from pyopt.dialects.spirv.vocabulary import BUILT_INS, CAPABILITIES, DECORATIONS, EXTENSIONS, by_member, numbered
from pyopt.ir.attributes import StringAttr
from pyopt.ir.declare.enums import CaseAttr, EnumAttr, FlagsAttr
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.types import NONE
from pyopt.syntax.parser import Parser


def _bits(text: str) -> dict[str, int]:
    return {name: 1 << position for name, position in numbered(text).items()}


class Enumerant(CaseAttr):
    numbers: ClassVar[Mapping[str, int]] = {}
    #: For each case that has any, its needs as `Instruction.needs` writes them.
    needs: ClassVar[Mapping[str, str]] = {}

    def __init_subclass__(cls, name: str = "") -> None:
        super().__init_subclass__(name)
        noun = cls.__name__.removesuffix("Attr")
        cls.cases, cls.summary, cls.cpp_name = tuple(cls.numbers), f"valid SPIR-V {noun}", f"::mlir::spirv::{noun}"

    @property
    def number(self) -> int:
        raise NotImplementedError

    @classmethod
    def of_number(cls, number: int) -> Self | None:
        raise NotImplementedError

    def demands(self) -> list[str]:
        raise NotImplementedError

    @classmethod
    def quoted_text(cls, p: Parser) -> tuple[str, CompileError]:
        """The string that stands next, and the error for when it names no case."""
        start, noun, attribute = p.position, cls.name.removeprefix("spirv."), p.attribute(NONE)
        if not isinstance(attribute, StringAttr):
            raise p.error(f"expected {noun} attribute specified as string", start)
        return attribute.value, p.error(f"invalid {noun} attribute specification: {attribute}", start)


class OneOf(EnumAttr, Enumerant):
    @property
    def number(self) -> int:
        return self.numbers[self.value]

    @classmethod
    def of_number(cls, number: int) -> Self | None:
        return next((cls(case) for case, each in cls.numbers.items() if each == number), None)

    def demands(self) -> list[str]:
        return self.needs.get(self.value, "").split()

    @classmethod
    def parse_quoted(cls, p: Parser) -> str:
        case, error = cls.quoted_text(p)
        if case not in cls.numbers:
            raise error
        return case

    @classmethod
    def parse_word(cls, p: Parser, complaint: str = "") -> str:
        """`complaint` has `{}` for a word that is no case."""
        start, case = p.position, p.keyword()
        if case not in cls.numbers:
            usual = f"invalid {cls.name.removeprefix('spirv.')} attribute specification: {{}}"
            raise p.error((complaint or usual).format(case), start)
        return case


class AnyOf(FlagsAttr, Enumerant):
    none_name = "None"
    separator = "|"

    @property
    def number(self) -> int:
        return sum(self.numbers[case] for case in self.value)

    @classmethod
    def of_number(cls, number: int) -> Self | None:
        found = cls(frozenset(case for case, bit in cls.numbers.items() if number & bit))
        return found if found.number == number else None

    def demands(self) -> list[str]:
        return [need for case in self.cases if case in self.value for need in self.needs.get(case, "").split()]

    @classmethod
    def parse_quoted(cls, p: Parser) -> frozenset[str]:
        text, error = cls.quoted_text(p)
        chosen = frozenset(case.strip() for case in text.split("|")) - {cls.none_name}
        if not chosen <= cls.numbers.keys():
            raise error
        return chosen

    @property
    def words(self) -> str:
        return "|".join(case for case in self.cases if case in self.value) or self.none_name


_PHYSICAL_BUFFERS = "SPV_EXT_physical_storage_buffer|SPV_KHR_physical_storage_buffer PhysicalStorageBufferAddresses"
_VULKAN_MODEL = "SPV_KHR_vulkan_memory_model VulkanMemoryModel"
#: Execution modes that hold floats to IEEE 754. Each needs the capability of its name.
FLOAT_CONTROLS = ("DenormPreserve", "SignedZeroInfNanPreserve", "RoundingModeRTE")
UNKNOWN = "Unknown"
#: Memory that the host also sees, so that offsets and strides are spelt out.
LAID_OUT = ("PhysicalStorageBuffer", "PushConstant", "StorageBuffer", "Uniform")


class AddressingModelAttr(OneOf, name="spirv.addressing_model"):
    numbers = numbered("Logical Physical32 Physical64 5348 PhysicalStorageBuffer64")
    needs = by_member({"Addresses": "Physical32 Physical64", _PHYSICAL_BUFFERS: "PhysicalStorageBuffer64"})


class MemoryModelAttr(OneOf, name="spirv.memory_model"):
    numbers = numbered("Simple GLSL450 OpenCL Vulkan")
    needs = by_member({"Shader": "Simple GLSL450", "Kernel": "OpenCL", _VULKAN_MODEL: "Vulkan"})


_RAY_STAGES = "RayGenerationKHR IntersectionKHR AnyHitKHR ClosestHitKHR MissKHR CallableKHR"


class ExecutionModelAttr(OneOf, name="spirv.execution_model"):
    numbers = numbered(f"""Vertex TessellationControl TessellationEvaluation Geometry Fragment GLCompute Kernel
                           5313 {_RAY_STAGES} 5364 TaskEXT MeshEXT""")
    needs = by_member({
        "Shader": "Vertex Fragment GLCompute",
        "Tessellation": "TessellationControl TessellationEvaluation",
        "Geometry": "Geometry",
        "Kernel": "Kernel",
        "RayTracingKHR|RayTracingNV": _RAY_STAGES,
        "MeshShadingEXT": "TaskEXT MeshEXT",
    })  # fmt: skip


_FLOAT_MODES = "DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ"
_STENCIL_MODES = " ".join(
    f"StencilRef{change}{side}AMD" for side in ("Front", "Back") for change in ("Unchanged", "Greater", "Less")
)
_INTERLOCKS = {
    unit: f"{unit}InterlockOrderedEXT {unit}InterlockUnorderedEXT" for unit in ("Pixel", "Sample", "ShadingRate")
}
_INTEL_FLOATS = "RoundingModeRTPINTEL RoundingModeRTNINTEL FloatingPointModeALTINTEL FloatingPointModeIEEEINTEL"


class ExecutionModeAttr(OneOf, name="spirv.execution_mode"):
    numbers = numbered(f"""
        Invocations SpacingEqual SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw
        PixelCenterInteger OriginUpperLeft OriginLowerLeft EarlyFragmentTests PointMode Xfb DepthReplacing
        14 DepthGreater DepthLess DepthUnchanged LocalSize LocalSizeHint InputPoints InputLines InputLinesAdjacency
        Triangles InputTrianglesAdjacency Quads Isolines OutputVertices OutputPoints OutputLineStrip OutputTriangleStrip
        VecTypeHint ContractionOff 33 Initializer Finalizer SubgroupSize SubgroupsPerWorkgroup SubgroupsPerWorkgroupId
        LocalSizeId LocalSizeHintId 4421 SubgroupUniformControlFlowKHR 4446 PostDepthCoverage 4459 {_FLOAT_MODES}
        5017 EarlyAndLateFragmentTestsAMD 5027 StencilRefReplacingEXT 5079 {_STENCIL_MODES} 5269 OutputLinesEXT
        OutputPrimitivesEXT 5289 DerivativeGroupQuadsNV DerivativeGroupLinearNV 5298 OutputTrianglesEXT
        5366 {" ".join(_INTERLOCKS.values())} 5618 SharedLocalMemorySizeINTEL 5620 {_INTEL_FLOATS}
        5893 MaxWorkgroupSizeINTEL MaxWorkDimINTEL NoGlobalOffsetINTEL NumSIMDWorkitemsINTEL
        5903 SchedulerTargetFmaxMhzINTEL 6154 StreamingInterfaceINTEL 6417 NamedBarrierCountINTEL""")
    needs = by_member({
        "v1.1": "Initializer Finalizer SubgroupSize SubgroupsPerWorkgroup",
        "v1.2": "SubgroupsPerWorkgroupId LocalSizeId LocalSizeHintId",
        "Shader": """PixelCenterInteger OriginUpperLeft OriginLowerLeft EarlyFragmentTests DepthReplacing DepthGreater
            DepthLess DepthUnchanged SubgroupUniformControlFlowKHR EarlyAndLateFragmentTestsAMD""",
        "Kernel": "LocalSizeHint VecTypeHint ContractionOff Initializer Finalizer LocalSizeHintId",
        "Geometry": """Invocations InputPoints InputLines InputLinesAdjacency InputTrianglesAdjacency OutputLineStrip
            OutputTriangleStrip""",
        "Tessellation": """SpacingEqual SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw
            PointMode Quads Isolines""",
        "Geometry|Tessellation": "Triangles",
        "Geometry|MeshShadingEXT|Tessellation": "OutputVertices",
        "Geometry|MeshShadingEXT": "OutputPoints",
        "TransformFeedback": "Xfb",
        "SubgroupDispatch": "SubgroupSize SubgroupsPerWorkgroup SubgroupsPerWorkgroupId",
        "SPV_KHR_subgroup_uniform_control_flow": "SubgroupUniformControlFlowKHR",
        "SPV_KHR_post_depth_coverage SampleMaskPostDepthCoverage": "PostDepthCoverage",
        "SPV_AMD_shader_early_and_late_fragment_tests": "EarlyAndLateFragmentTestsAMD",
        "SPV_EXT_shader_stencil_export StencilExportEXT": "StencilRefReplacingEXT",
        "SPV_AMD_shader_early_and_late_fragment_tests|SPV_EXT_shader_stencil_export StencilExportEXT": _STENCIL_MODES,
        "SPV_EXT_mesh_shader MeshShadingEXT": "OutputLinesEXT OutputPrimitivesEXT OutputTrianglesEXT",
        "SPV_NV_compute_shader_derivatives ComputeDerivativeGroupQuadsNV": "DerivativeGroupQuadsNV",
        "SPV_NV_compute_shader_derivatives ComputeDerivativeGroupLinearNV": "DerivativeGroupLinearNV",
        "VectorComputeINTEL": "SharedLocalMemorySizeINTEL NamedBarrierCountINTEL",
        "RoundToInfinityINTEL": _INTEL_FLOATS,
        "SPV_INTEL_kernel_attributes": "NumSIMDWorkitemsINTEL",
        "SPV_INTEL_kernel_attributes KernelAttributesINTEL": """MaxWorkgroupSizeINTEL MaxWorkDimINTEL
            NoGlobalOffsetINTEL""",
        "FPGAKernelAttributesINTEL": "NumSIMDWorkitemsINTEL SchedulerTargetFmaxMhzINTEL StreamingInterfaceINTEL",
        **{f"SPV_KHR_float_controls {mode}": mode for mode in _FLOAT_MODES.split()},
        **{
            f"SPV_EXT_fragment_shader_interlock FragmentShader{unit}InterlockEXT": modes
            for unit, modes in _INTERLOCKS.items()
        },
    })  # fmt: skip


class StorageClassAttr(OneOf, name="spirv.storage_class"):
    numbers = numbered("""
        UniformConstant Input Uniform Output Workgroup CrossWorkgroup Private Function Generic PushConstant
        AtomicCounter Image StorageBuffer 5328 CallableDataKHR IncomingCallableDataKHR 5338 RayPayloadKHR
        HitAttributeKHR 5342 IncomingRayPayloadKHR ShaderRecordBufferKHR 5349 PhysicalStorageBuffer
        5402 TaskPayloadWorkgroupEXT 5605 CodeSectionINTEL 5936 DeviceOnlyINTEL HostOnlyINTEL""")
    needs = by_member({
        "SPV_KHR_storage_buffer_storage_class|SPV_KHR_variable_pointers": "StorageBuffer",
        "Shader": "Uniform Output PushConstant StorageBuffer",
        "Shader|VectorComputeINTEL": "Private",
        "GenericPointer": "Generic",
        "AtomicStorage": "AtomicCounter",
        "SPV_KHR_ray_tracing|SPV_NV_ray_tracing RayTracingKHR|RayTracingNV": """CallableDataKHR RayPayloadKHR
            IncomingCallableDataKHR HitAttributeKHR IncomingRayPayloadKHR ShaderRecordBufferKHR""",
        _PHYSICAL_BUFFERS: "PhysicalStorageBuffer",
        "SPV_EXT_mesh_shader MeshShadingEXT": "TaskPayloadWorkgroupEXT",
        "SPV_INTEL_function_pointers FunctionPointersINTEL": "CodeSectionINTEL",
        "SPV_INTEL_usm_storage_classes USMStorageClassesINTEL": "DeviceOnlyINTEL HostOnlyINTEL",
    })  # fmt: skip


class ScopeAttr(OneOf, name="spirv.scope"):
    numbers = numbered("CrossDevice Device Workgroup Subgroup Invocation QueueFamily ShaderCallKHR")
    needs = by_member({"v1.5 VulkanMemoryModel": "QueueFamily", "RayTracingKHR": "ShaderCallKHR"})


_PARTITIONED = "PartitionedReduceNV PartitionedInclusiveScanNV PartitionedExclusiveScanNV"


class GroupOperationAttr(OneOf, name="spirv.group_operation"):
    numbers = numbered(f"Reduce InclusiveScan ExclusiveScan ClusteredReduce 6 {_PARTITIONED}")
    needs = by_member({
        "GroupNonUniformArithmetic|GroupNonUniformBallot|Kernel": "Reduce InclusiveScan ExclusiveScan",
        "v1.3 GroupNonUniformClustered": "ClusteredReduce",
        "SPV_NV_shader_subgroup_partitioned GroupNonUniformPartitionedNV": _PARTITIONED,
    })  # fmt: skip


class MemorySemanticsAttr(AnyOf, name="spirv.memory_semantics"):
    numbers = _bits("""1 Acquire Release AcquireRelease SequentiallyConsistent 6 UniformMemory SubgroupMemory
        WorkgroupMemory CrossWorkgroupMemory AtomicCounterMemory ImageMemory OutputMemory MakeAvailable MakeVisible
        Volatile""")
    needs = by_member({
        "Shader": "UniformMemory",
        "AtomicStorage": "AtomicCounterMemory",
        "v1.5 VulkanMemoryModel": "OutputMemory MakeAvailable MakeVisible",
        _VULKAN_MODEL: "Volatile",
    })  # fmt: skip


_POINTER_ACCESSES = "MakePointerAvailable MakePointerVisible NonPrivatePointer"
_ALIAS_ACCESSES = "AliasScopeINTELMask NoAliasINTELMask"


class MemoryAccessAttr(AnyOf, name="spirv.memory_access"):
    numbers = _bits(f"Volatile Aligned Nontemporal {_POINTER_ACCESSES} 16 {_ALIAS_ACCESSES}")
    needs = by_member({
        "v1.5 VulkanMemoryModel": _POINTER_ACCESSES,
        "SPV_INTEL_memory_access_aliasing MemoryAccessAliasingINTEL": _ALIAS_ACCESSES,
    })  # fmt: skip


class FunctionControlAttr(AnyOf, name="spirv.function_control"):
    numbers = _bits("Inline DontInline Pure Const 16 OptNoneINTEL")
    needs = by_member({"OptNoneINTEL": "OptNoneINTEL"})


class SelectionControlAttr(AnyOf, name="spirv.selection_control"):
    numbers = _bits("Flatten DontFlatten")


class LoopControlAttr(AnyOf, name="spirv.loop_control"):
    numbers = _bits("""Unroll DontUnroll DependencyInfinite DependencyLength MinIterations MaxIterations
        IterationMultiple PeelCount PartialCount 16 InitiationIntervalINTEL MaxConcurrencyINTEL DependencyArrayINTEL
        PipelineEnableINTEL LoopCoalesceINTEL MaxInterleavingINTEL SpeculatedIterationsINTEL NoFusionINTEL""")
    needs = by_member({
        "v1.1": "DependencyInfinite DependencyLength",
        "v1.4": "MinIterations MaxIterations IterationMultiple PeelCount PartialCount",
        "SPV_INTEL_fpga_loop_controls FPGALoopControlsINTEL": " ".join(case for case in numbers if "INTEL" in case),
    })  # fmt: skip


class LinkageTypeAttr(OneOf, name="spirv.linkage_type"):
    numbers = numbered("Export Import LinkOnceODR")
    needs = by_member({"SPV_KHR_linkonce_odr": "LinkOnceODR", "Linkage": "Export Import LinkOnceODR"})


class DimAttr(OneOf, name="spirv.dim"):
    numbers = numbered("Dim1D Dim2D Dim3D Cube Rect Buffer SubpassData")
    needs = by_member({
        "Image1D|Sampled1D": "Dim1D",
        "ImageMSArray|Kernel|Shader": "Dim2D",
        "ImageCubeArray|Shader": "Cube",
        "ImageRect|SampledRect": "Rect",
        "ImageBuffer|SampledBuffer": "Buffer",
        "InputAttachment": "SubpassData",
    })  # fmt: skip


class ImageFormatAttr(OneOf, name="spirv.image_format"):
    numbers = numbered("""Unknown Rgba32f Rgba16f R32f Rgba8 Rgba8Snorm Rg32f Rg16f R11fG11fB10f R16f Rgba16 Rgb10A2
        Rg16 Rg8 R16 R8 Rgba16Snorm Rg16Snorm Rg8Snorm R16Snorm R8Snorm Rgba32i Rgba16i Rgba8i R32i Rg32i Rg16i Rg8i
        R16i R8i Rgba32ui Rgba16ui Rgba8ui R32ui Rgb10a2ui Rg32ui Rg16ui Rg8ui R16ui R8ui R64ui R64i""")
    needs = dict.fromkeys(list(numbers)[1:], "StorageImageExtendedFormats") | by_member({
        "Shader": "Rgba32f Rgba16f R32f Rgba8 Rgba8Snorm Rgba32i Rgba16i Rgba8i R32i Rgba32ui Rgba16ui Rgba8ui R32ui",
        "Int64ImageEXT": "R64ui R64i",
    })  # fmt: skip


class ImageOperandsAttr(AnyOf, name="spirv.image_operands"):
    numbers = _bits("""Bias Lod Grad ConstOffset Offset ConstOffsets Sample MinLod MakeTexelAvailable MakeTexelVisible
        NonPrivateTexel VolatileTexel SignExtend 16 Offsets 13 ZeroExtend Nontemporal""")
    needs = by_member({
        "Shader": "Bias",
        "ImageGatherExtended": "Offset ConstOffsets",
        "MinLod": "MinLod",
        "v1.5 VulkanMemoryModel": "MakeTexelAvailable MakeTexelVisible NonPrivateTexel VolatileTexel",
        "v1.4": "SignExtend ZeroExtend",
        "v1.6": "Nontemporal",
    })  # fmt: skip


class FPFastMathModeAttr(AnyOf, name="spirv.fastmath_mode"):
    numbers = _bits("NotNaN NotInf NSZ AllowRecip Fast 16 AllowContractFastINTEL AllowReassocINTEL")


class CooperativeMatrixOperandsKHRAttr(AnyOf, name="spirv.cooperative_matrix_operands_khr"):
    numbers = _bits("ASigned BSigned CSigned ResultSigned AccSat")


class CapabilityAttr(OneOf, name="spirv.capability"):
    numbers = CAPABILITIES


class BuiltInAttr(OneOf, name="spirv.built_in"):
    numbers = BUILT_INS


class DecorationAttr(OneOf, name="spirv.decoration"):
    numbers = DECORATIONS


class ExtensionAttr(OneOf, name="spirv.ext"):
    numbers = numbered(" ".join(sorted(EXTENSIONS)))


class VersionNameAttr(OneOf, name="spirv.version"):
    numbers = numbered("v1.0 v1.1 v1.2 v1.3 v1.4 v1.5 v1.6")


class FPRoundingModeAttr(OneOf, name="spirv.fp_rounding_mode"):
    numbers = numbered("RTE RTZ RTP RTN")


class FPEncodingAttr(OneOf, name="spirv.f_p_encoding"):
    numbers = numbered("BFloat16KHR")


class PackedVectorFormatAttr(OneOf, name="spirv.packed_vector_format"):
    numbers = numbered("PackedVectorFormat4x8Bit")


class ImageDepthInfoAttr(OneOf, name="spirv.image_depth_info"):
    numbers = numbered("NoDepth IsDepth DepthUnknown")


class ImageArrayedInfoAttr(OneOf, name="spirv.image_arrayed_info"):
    numbers = numbered("NonArrayed Arrayed")


class ImageSamplingInfoAttr(OneOf, name="spirv.image_sampling_info"):
    numbers = numbered("SingleSampled MultiSampled")


class MatrixLayoutAttr(OneOf, name="spirv.matrixLayout"):
    numbers = numbered("ColumnMajor RowMajor PackedA PackedB")


class ClientAPIAttr(OneOf, name="spirv.client_api"):
    numbers = numbered("Metal OpenCL Vulkan WebGPU Unknown")


class ImageSamplerUseInfoAttr(OneOf, name="spirv.image_sampler_use_info"):
    numbers = numbered("SamplerUnknown NeedSampler NoSampler")


class CooperativeMatrixUseKHRAttr(OneOf, name="spirv.coop_matrix_use_khr"):
    numbers = numbered("MatrixA MatrixB MatrixAcc")


class CooperativeMatrixLayoutKHRAttr(OneOf, name="spirv.coop_matrix_layout_khr"):
    numbers = numbered("RowMajor ColumnMajor")


class LoadCacheControlAttr(OneOf, name="spirv.load_cache_control"):
    numbers = numbered("Uncached Cached Streaming InvalidateAfterR ConstCached")


class StoreCacheControlAttr(OneOf, name="spirv.store_cache_control"):
    numbers = numbered("Uncached WriteThrough WriteBack Streaming")


class DeviceTypeAttr(OneOf, name="spirv.device_type"):
    numbers = numbered("CPU DiscreteGPU IntegratedGPU Other Unknown")


class VendorAttr(OneOf, name="spirv.vendor"):
    numbers = numbered("AMD Apple ARM Broadcom Imagination Intel NVIDIA Qualcomm SwiftShader Unknown")


SCOPE = ScopeAttr.kind()
SEMANTICS = MemorySemanticsAttr.kind()
#: Unit attributes that decorate an op's result, or a global variable.
NO_CONTRACTION, ALIASED = "no_contraction", "aliased"
