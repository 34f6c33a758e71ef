"""The names of SPIR-V's capabilities, extensions, built-ins and decorations."""

from __future__ import annotations

from collections.abc import Mapping


def numbered(text: str) -> dict[str, int]:
    """Words with consecutive numbers, from 0. A number among them is that of the next word."""
    table, following = {}, 0
    for word in text.split():
        if word.isdigit():
            following = int(word)
        else:
            table[word], following = following, following + 1
    return table


def by_member(groups: Mapping[str, str]) -> dict[str, str]:
    """For each word among the values, the keys under which it stands."""
    table: dict[str, str] = {}
    for key, members in groups.items():
        for member in members.split():
            table[member] = f"{table.get(member, '')} {key}".lstrip()
    return table


CAPABILITIES = numbered("""
    Matrix Shader Geometry Tessellation Addresses Linkage Kernel Vector16 Float16Buffer Float16 Float64 Int64
    Int64Atomics ImageBasic ImageReadWrite ImageMipmap 17 Pipes Groups DeviceEnqueue LiteralSampler AtomicStorage Int16
    TessellationPointSize GeometryPointSize ImageGatherExtended 27 StorageImageMultisample
    UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing StorageBufferArrayDynamicIndexing
    StorageImageArrayDynamicIndexing ClipDistance CullDistance ImageCubeArray SampleRateShading ImageRect SampledRect
    GenericPointer Int8 InputAttachment SparseResidency MinLod Sampled1D Image1D SampledCubeArray SampledBuffer
    ImageBuffer ImageMSArray StorageImageExtendedFormats ImageQuery DerivativeControl InterpolationFunction
    TransformFeedback GeometryStreams StorageImageReadWithoutFormat StorageImageWriteWithoutFormat MultiViewport
    SubgroupDispatch NamedBarrier PipeStorage GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic
    GroupNonUniformBallot GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformClustered
    GroupNonUniformQuad ShaderLayer ShaderViewportIndex UniformDecoration
    4174 TensorsARM StorageTensorArrayDynamicIndexingEXT StorageTensorArrayNonUniformIndexingEXT 4191 GraphARM
    4422 FragmentShadingRateKHR SubgroupBallotKHR 4427 DrawParameters WorkgroupMemoryExplicitLayoutKHR
    WorkgroupMemoryExplicitLayout8BitAccessKHR WorkgroupMemoryExplicitLayout16BitAccessKHR SubgroupVoteKHR
    4433 StorageBuffer16BitAccess StorageUniform16 StoragePushConstant16 StorageInputOutput16 DeviceGroup
    4439 MultiView 4441 VariablePointersStorageBuffer VariablePointers 4445 AtomicStorageOps
    4447 SampleMaskPostDepthCoverage StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8
    4464 DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ
    4471 RayQueryProvisionalKHR RayQueryKHR 4478 RayTraversalPrimitiveCullingKHR RayTracingKHR
    5008 Float16ImageAMD ImageGatherBiasLodAMD FragmentMaskAMD 5013 StencilExportEXT 5015 ImageReadWriteLodAMD
    Int64ImageEXT 5055 ShaderClockKHR 5116 BFloat16TypeKHR BFloat16DotProductKHR BFloat16CooperativeMatrixKHR
    5249 SampleMaskOverrideCoverageNV 5251 GeometryShaderPassthroughNV 5254 ShaderViewportIndexLayerEXT
    ShaderViewportMaskNV 5259 ShaderStereoViewNV PerViewAttributesNV 5265 FragmentFullyCoveredEXT 5282 ImageFootprintNV
    MeshShadingEXT FragmentBarycentricKHR 5288 ComputeDerivativeGroupQuadsNV 5291 FragmentDensityEXT
    5297 GroupNonUniformPartitionedNV 5301 ShaderNonUniform RuntimeDescriptorArray InputAttachmentArrayDynamicIndexing
    UniformTexelBufferArrayDynamicIndexing StorageTexelBufferArrayDynamicIndexing UniformBufferArrayNonUniformIndexing
    SampledImageArrayNonUniformIndexing StorageBufferArrayNonUniformIndexing StorageImageArrayNonUniformIndexing
    InputAttachmentArrayNonUniformIndexing UniformTexelBufferArrayNonUniformIndexing
    StorageTexelBufferArrayNonUniformIndexing 5340 RayTracingNV RayTracingMotionBlurNV 5345 VulkanMemoryModel
    VulkanMemoryModelDeviceScope PhysicalStorageBufferAddresses 5350 ComputeDerivativeGroupLinearNV
    5353 RayTracingProvisionalKHR 5363 FragmentShaderSampleInterlockEXT 5372 FragmentShaderShadingRateInterlockEXT
    ShaderSMBuiltinsNV 5378 FragmentShaderPixelInterlockEXT DemoteToHelperInvocation 5390 BindlessTextureNV
    5568 SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL SubgroupImageBlockIOINTEL 5579 SubgroupImageMediaBlockIOINTEL
    5582 RoundToInfinityINTEL FloatingPointModeINTEL IntegerFunctions2INTEL 5603 FunctionPointersINTEL
    IndirectReferencesINTEL 5606 AsmINTEL 5612 AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT 5616 AtomicFloat16MinMaxEXT
    VectorComputeINTEL 5619 VectorAnyINTEL 5629 ExpectAssumeKHR 5696 SubgroupAvcMotionEstimationINTEL
    SubgroupAvcMotionEstimationIntraINTEL SubgroupAvcMotionEstimationChromaINTEL 5817 VariableLengthArrayINTEL
    5821 FunctionFloatControlINTEL 5824 FPGAMemoryAttributesINTEL 5837 FPFastMathModeINTEL
    5844 ArbitraryPrecisionIntegersINTEL ArbitraryPrecisionFloatingPointINTEL 5886 UnstructuredLoopControlsINTEL
    5888 FPGALoopControlsINTEL 5892 KernelAttributesINTEL 5897 FPGAKernelAttributesINTEL FPGAMemoryAccessesINTEL
    5904 FPGAClusterAttributesINTEL 5906 LoopFuseINTEL 5910 MemoryAccessAliasingINTEL 5920 FPGABufferLocationINTEL
    5922 ArbitraryPrecisionFixedPointINTEL 5935 USMStorageClassesINTEL 5943 IOPipesINTEL 5945 BlockingPipesALTERA
    5948 FPGARegINTEL 6016 DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked DotProduct
    RayCullMaskKHR 6022 CooperativeMatrixKHR 6024 ReplicatedCompositesEXT BitInstructions GroupNonUniformRotateKHR
    6033 AtomicFloat32AddEXT AtomicFloat64AddEXT 6089 LongConstantCompositeINTEL 6094 OptNoneINTEL AtomicFloat16AddEXT
    6114 DebugInfoModuleINTEL Bfloat16ConversionINTEL 6141 SplitBarrierINTEL 6400 GroupUniformArithmeticKHR
    6425 TensorFloat32RoundingINTEL 6441 CacheControlsINTEL
""")

_SUBGROUP_FAMILIES = " ".join(
    f"GroupNonUniform{family}" for family in "Vote Arithmetic Ballot Shuffle ShuffleRelative Clustered Quad".split()
)
_NON_UNIFORM_INDEXING = " ".join(name for name in CAPABILITIES if name.endswith("ArrayNonUniformIndexing"))
_DYNAMIC_INDEXING = (
    "InputAttachmentArrayDynamicIndexing UniformTexelBufferArrayDynamicIndexing StorageTexelBufferArrayDynamicIndexing"
)
#: The capabilities that each brings with it. The table is written the other way round.
IMPLIED = by_member({
    "Matrix": "Shader",
    "TensorsARM": "StorageTensorArrayDynamicIndexingEXT StorageTensorArrayNonUniformIndexingEXT GraphARM",
    "Shader": """Geometry Tessellation AtomicStorage ImageGatherExtended StorageImageMultisample ClipDistance
        CullDistance UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing SampleRateShading SampledRect
        StorageBufferArrayDynamicIndexing StorageImageArrayDynamicIndexing InputAttachment SparseResidency MinLod
        SampledCubeArray ImageMSArray StorageImageExtendedFormats ImageQuery DerivativeControl InterpolationFunction
        TransformFeedback StorageImageReadWithoutFormat StorageImageWriteWithoutFormat FragmentShadingRateKHR
        DrawParameters WorkgroupMemoryExplicitLayoutKHR WorkgroupMemoryExplicitLayout16BitAccessKHR MultiView
        VariablePointersStorageBuffer RayQueryProvisionalKHR RayQueryKHR RayTracingKHR Float16ImageAMD FragmentMaskAMD
        ImageGatherBiasLodAMD StencilExportEXT ImageReadWriteLodAMD Int64ImageEXT ShaderClockKHR MeshShadingEXT
        FragmentFullyCoveredEXT FragmentDensityEXT ShaderNonUniform RuntimeDescriptorArray RayTracingNV
        RayTracingMotionBlurNV PhysicalStorageBufferAddresses RayTracingProvisionalKHR ShaderSMBuiltinsNV
        FragmentShaderSampleInterlockEXT FragmentShaderShadingRateInterlockEXT FragmentShaderPixelInterlockEXT
        DemoteToHelperInvocation IntegerFunctions2INTEL StorageTensorArrayDynamicIndexingEXT""",
    "Kernel": "Vector16 Float16Buffer ImageBasic Pipes DeviceEnqueue LiteralSampler NamedBarrier FPFastMathModeINTEL",
    "Int64": "Int64Atomics",
    "Int8": "DotProductInput4x8Bit TensorsARM",
    "Addresses": "GenericPointer",
    "GroupNonUniform": f"{_SUBGROUP_FAMILIES} GroupNonUniformRotateKHR",
    "Geometry": "GeometryPointSize GeometryStreams MultiViewport GeometryShaderPassthroughNV",
    "Tessellation": "TessellationPointSize",
    "ImageBasic": "ImageReadWrite ImageMipmap",
    "Sampled1D": "Image1D",
    "SampledRect": "ImageRect",
    "SampledCubeArray": "ImageCubeArray",
    "SampledBuffer": "ImageBuffer UniformTexelBufferArrayDynamicIndexing UniformTexelBufferArrayNonUniformIndexing",
    "ImageBuffer": "StorageTexelBufferArrayDynamicIndexing StorageTexelBufferArrayNonUniformIndexing",
    "InputAttachment": "InputAttachmentArrayDynamicIndexing InputAttachmentArrayNonUniformIndexing",
    "ShaderNonUniform": f"{_NON_UNIFORM_INDEXING} StorageTensorArrayNonUniformIndexingEXT",
    "StorageBuffer16BitAccess": "StorageUniform16",
    "StorageBuffer8BitAccess": "UniformAndStorageBuffer8BitAccess",
    "VectorAnyINTEL": "VectorComputeINTEL",
    "DeviceEnqueue": "SubgroupDispatch",
    "Pipes": "PipeStorage",
    "WorkgroupMemoryExplicitLayoutKHR": "WorkgroupMemoryExplicitLayout8BitAccessKHR",
    "VariablePointersStorageBuffer": "VariablePointers",
    "RayQueryKHR": "RayTraversalPrimitiveCullingKHR",
    "RayTracingKHR": "RayTraversalPrimitiveCullingKHR",
    "SampleRateShading": "SampleMaskOverrideCoverageNV",
    "MultiView": "PerViewAttributesNV",
    "MultiViewport": "ShaderViewportIndexLayerEXT",
    "ShaderViewportIndexLayerEXT": "ShaderViewportMaskNV",
    "ShaderViewportMaskNV": "ShaderStereoViewNV",
    "BFloat16TypeKHR": "BFloat16DotProductKHR BFloat16CooperativeMatrixKHR",
    "CooperativeMatrixKHR": "BFloat16CooperativeMatrixKHR",
})  # fmt: skip
#: The version that first had each capability, if not 1.0.
CAPABILITY_VERSIONS = by_member({
    "v1.1": "NamedBarrier SubgroupDispatch PipeStorage",
    "v1.3": f"GroupNonUniform {_SUBGROUP_FAMILIES}",
    "v1.5": f"""ShaderLayer ShaderViewportIndex VulkanMemoryModel VulkanMemoryModelDeviceScope ShaderNonUniform
        RuntimeDescriptorArray {_DYNAMIC_INDEXING} {_NON_UNIFORM_INDEXING}""",
    "v1.6": """UniformDecoration DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked DotProduct
        CooperativeMatrixKHR DemoteToHelperInvocation""",
})  # fmt: skip


def _extensions(**by_vendor: str) -> list[str]:
    return [f"SPV_{vendor}_{name}" for vendor, names in by_vendor.items() for name in names.split()]


#: The extensions that each minor version took into the core.
CORE_EXTENSIONS = {
    3: _extensions(
        KHR="16bit_storage device_group multiview shader_draw_parameters storage_buffer_storage_class variable_pointers"
    ),
    4: _extensions(KHR="float_controls no_integer_wrap_decoration", GOOGLE="decorate_string hlsl_functionality1"),
    5: _extensions(
        KHR="8bit_storage physical_storage_buffer vulkan_memory_model",
        EXT="descriptor_indexing physical_storage_buffer shader_viewport_index_layer",
    ),
    6: _extensions(KHR="integer_dot_product non_semantic_info terminate_invocation", EXT="demote_to_helper_invocation"),
}
EXTENSIONS = frozenset(name for names in CORE_EXTENSIONS.values() for name in names).union(
    _extensions(
        KHR="""bfloat16 bit_instructions cooperative_matrix expect_assume fragment_shader_barycentric
            fragment_shading_rate linkonce_odr post_depth_coverage ray_cull_mask ray_query ray_tracing
            shader_atomic_counter_ops shader_ballot shader_clock subgroup_rotate subgroup_uniform_control_flow
            subgroup_vote uniform_group_instructions workgroup_memory_explicit_layout""",
        EXT="""fragment_fully_covered fragment_invocation_density fragment_shader_interlock mesh_shader
            replicated_composites shader_atomic_float16_add shader_atomic_float_add shader_atomic_float_min_max
            shader_image_int64 shader_stencil_export""",
        ALTERA="blocking_pipes",
        AMD="""gpu_shader_half_float_fetch shader_ballot shader_early_and_late_fragment_tests
            shader_explicit_vertex_parameter shader_fragment_mask shader_image_load_store_lod
            texture_gather_bias_lod""",
        ARM="graph tensors",
        GOOGLE="user_type",
        INTEL="""arbitrary_precision_fixed_point arbitrary_precision_floating_point arbitrary_precision_integers
            bfloat16_conversion cache_controls debug_module device_side_avc_motion_estimation float_controls2
            fp_fast_math_mode fpga_buffer_location fpga_cluster_attributes fpga_loop_controls fpga_memory_accesses
            fpga_memory_attributes fpga_reg function_pointers inline_assembly io_pipes kernel_attributes
            long_constant_composite loop_fuse media_block_io memory_access_aliasing optnone shader_integer_functions2
            split_barrier subgroups tensor_float32_conversion unstructured_loop_controls usm_storage_classes
            variable_length_array vector_compute""",
        NV="""bindless_texture compute_shader_derivatives cooperative_matrix fragment_shader_barycentric
            geometry_shader_passthrough ray_tracing ray_tracing_motion_blur sample_mask_override_coverage
            shader_image_footprint shader_sm_builtins shader_subgroup_partitioned shading_rate stereo_view_rendering
            viewport_array2""",
        NVX="multiview_per_view_attributes",
    )
)

BUILT_INS = numbered("""
    Position PointSize 3 ClipDistance CullDistance VertexId InstanceId PrimitiveId InvocationId Layer ViewportIndex
    TessLevelOuter TessLevelInner TessCoord PatchVertices FragCoord PointCoord FrontFacing SampleId SamplePosition
    SampleMask 22 FragDepth HelperInvocation NumWorkgroups WorkgroupSize WorkgroupId LocalInvocationId
    GlobalInvocationId LocalInvocationIndex WorkDim GlobalSize EnqueuedWorkgroupSize GlobalOffset GlobalLinearId
    36 SubgroupSize SubgroupMaxSize NumSubgroups NumEnqueuedSubgroups SubgroupId SubgroupLocalInvocationId VertexIndex
    InstanceIndex 4416 SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask 4424 BaseVertex
    BaseInstance DrawIndex 4432 PrimitiveShadingRateKHR 4438 DeviceIndex 4440 ViewIndex 4444 ShadingRateKHR
    4992 BaryCoordNoPerspAMD BaryCoordNoPerspCentroidAMD BaryCoordNoPerspSampleAMD BaryCoordSmoothAMD
    BaryCoordSmoothCentroidAMD BaryCoordSmoothSampleAMD BaryCoordPullModelAMD 5014 FragStencilRefEXT 5253 ViewportMaskNV
    5257 SecondaryPositionNV SecondaryViewportMaskNV 5261 PositionPerViewNV ViewportMaskPerViewNV 5264 FullyCoveredEXT
    5286 BaryCoordKHR BaryCoordNoPerspKHR 5292 FragSizeEXT FragInvocationCountEXT PrimitivePointIndicesEXT
    PrimitiveLineIndicesEXT PrimitiveTriangleIndicesEXT 5299 CullPrimitiveEXT 5319 LaunchIdKHR LaunchSizeKHR
    WorldRayOriginKHR WorldRayDirectionKHR ObjectRayOriginKHR ObjectRayDirectionKHR RayTminKHR RayTmaxKHR
    InstanceCustomIndexKHR 5330 ObjectToWorldKHR WorldToObjectKHR HitTNV HitKindKHR CurrentRayTimeNV
    5351 IncomingRayFlagsKHR RayGeometryIndexKHR 5374 WarpsPerSMNV SMCountNV WarpIDNV SMIDNV 6021 CullMaskKHR
""")
DECORATIONS = numbered("""
    RelaxedPrecision SpecId Block BufferBlock RowMajor ColMajor ArrayStride MatrixStride GLSLShared GLSLPacked CPacked
    BuiltIn 13 NoPerspective Flat Patch Centroid Sample Invariant Restrict Aliased Volatile Constant Coherent
    NonWritable NonReadable Uniform UniformId SaturatedConversion Stream Location Component Index Binding DescriptorSet
    Offset XfbBuffer XfbStride FuncParamAttr FPRoundingMode FPFastMathMode LinkageAttributes NoContraction
    InputAttachmentIndex Alignment MaxByteOffset AlignmentId MaxByteOffsetId 4469 NoSignedWrap NoUnsignedWrap
    4999 ExplicitInterpAMD 5248 OverrideCoverageNV 5250 PassthroughNV 5252 ViewportRelativeNV
    5256 SecondaryViewportRelativeNV 5271 PerPrimitiveEXT 5285 PerVertexKHR 5300 NonUniform 5355 RestrictPointer
    AliasedPointer 5398 BindlessSamplerNV BindlessImageNV BoundSamplerNV BoundImageNV 5599 SIMTCallINTEL
    5602 ReferencedIndirectlyINTEL 5607 ClobberINTEL SideEffectsINTEL 5624 VectorComputeVariableINTEL
    FuncParamIOKindINTEL VectorComputeFunctionINTEL StackCallINTEL GlobalVariableOffsetINTEL 5634 CounterBuffer
    UserSemantic UserTypeGOOGLE 5822 FunctionRoundingModeINTEL FunctionDenormModeINTEL 5825 RegisterINTEL MemoryINTEL
    NumbanksINTEL BankwidthINTEL MaxPrivateCopiesINTEL SinglepumpINTEL DoublepumpINTEL MaxReplicatesINTEL
    SimpleDualPortINTEL MergeINTEL BankBitsINTEL ForcePow2DepthINTEL 5899 BurstCoalesceINTEL CacheSizeINTEL
    DontStaticallyCoalesceINTEL PrefetchINTEL 5905 StallEnableINTEL 5907 FuseLoopsInFunctionINTEL 5914 AliasScopeINTEL
    NoAliasINTEL 5921 BufferLocationINTEL 5944 IOPipeStorageINTEL 6080 FunctionFloatingPointModeINTEL
    6085 SingleElementVectorINTEL 6087 VectorComputeCallableFunctionINTEL 6140 MediaBlockIOINTEL
    6442 CacheControlLoadINTEL CacheControlStoreINTEL
""")
