"""The spirv dialect."""

from pyopt.dialects.spirv.arithmetic import *
from pyopt.dialects.spirv.atomics import *
from pyopt.dialects.spirv.casts import *
from pyopt.dialects.spirv.composites import *
from pyopt.dialects.spirv.constants import *
from pyopt.dialects.spirv.constants import materialize_constant
from pyopt.dialects.spirv.control_flow import *
from pyopt.dialects.spirv.enums import *
from pyopt.dialects.spirv.environment import *
from pyopt.dialects.spirv.environment import verify_discardable, verify_parameter
from pyopt.dialects.spirv.geometry import *
from pyopt.dialects.spirv.graphics import *
from pyopt.dialects.spirv.graphs import *
from pyopt.dialects.spirv.groups import *
from pyopt.dialects.spirv.libraries import *
from pyopt.dialects.spirv.memory import *
from pyopt.dialects.spirv.structure import *
from pyopt.dialects.spirv.types import *
from pyopt.dialects.spirv.vocabulary import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "AccessChain", "AddressOf", "AssumeTrue", "AtomicAnd", "AtomicCompareExchange", "AtomicCompareExchangeWeak",
    "AtomicExchange", "AtomicFAdd", "AtomicIAdd", "AtomicIDecrement", "AtomicIIncrement", "AtomicISub", "AtomicOr",
    "AtomicSMax", "AtomicSMin", "AtomicUMax", "AtomicUMin", "AtomicXor", "BitCount", "BitFieldInsert",
    "BitFieldSExtract", "BitFieldUExtract", "BitReverse", "Bitcast", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Branch",
    "BranchConditional", "CLAcos", "CLAcosh", "CLAsin", "CLAsinh", "CLAtan", "CLAtan2", "CLAtanh", "CLCeil", "CLCos",
    "CLCosh", "CLErf", "CLExp", "CLFAbs", "CLFMax", "CLFMin", "CLFloor", "CLFma", "CLLog", "CLMix", "CLPow", "CLPrintf",
    "CLRint", "CLRound", "CLRsqrt", "CLSAbs", "CLSMax", "CLSMin", "CLSin", "CLSinh", "CLSqrt", "CLTan", "CLTanh",
    "CLUMax", "CLUMin", "CompositeConstruct", "CompositeExtract", "CompositeInsert", "Constant",
    "ConstantCompositeReplicate", "ControlBarrier", "ControlBarrierArrive", "ControlBarrierWait", "ConvertBF16ToF",
    "ConvertFToBF16", "ConvertFToS", "ConvertFToU", "ConvertPtrToU", "ConvertSToF", "ConvertUToF", "ConvertUToPtr",
    "CooperativeMatrixLength", "CooperativeMatrixLoad", "CooperativeMatrixMulAdd", "CooperativeMatrixStore",
    "CopyMemory", "Dot", "EmitMeshTasks", "EmitVertex", "EndPrimitive", "EntryPoint", "ExecutionMode", "FAdd",
    "FConvert", "FDiv", "FMod", "FMul", "FNegate", "FOrdEqual", "FOrdGreaterThan", "FOrdGreaterThanEqual",
    "FOrdLessThan", "FOrdLessThanEqual", "FOrdNotEqual", "FRem", "FSub", "FUnordEqual", "FUnordGreaterThan",
    "FUnordGreaterThanEqual", "FUnordLessThan", "FUnordLessThanEqual", "FUnordNotEqual", "Func", "FunctionCall",
    "GLAcos", "GLAcosh", "GLAsin", "GLAsinh", "GLAtan", "GLAtanh", "GLCeil", "GLCos", "GLCosh", "GLCross", "GLDistance",
    "GLExp", "GLExp2", "GLFAbs", "GLFClamp", "GLFMax", "GLFMin", "GLFMix", "GLFSign", "GLFindILsb", "GLFindSMsb",
    "GLFindUMsb", "GLFloor", "GLFma", "GLFract", "GLFrexpStruct", "GLInverseSqrt", "GLLdexp", "GLLength", "GLLog",
    "GLLog2", "GLNormalize", "GLPackHalf2x16", "GLPackSnorm4x8", "GLPow", "GLReflect", "GLRound", "GLRoundEven",
    "GLSAbs", "GLSClamp", "GLSMax", "GLSMin", "GLSSign", "GLSin", "GLSinh", "GLSqrt", "GLTan", "GLTanh", "GLUClamp",
    "GLUMax", "GLUMin", "GLUnpackHalf2x16", "GLUnpackSnorm4x8", "GenericCastToPtr", "GenericCastToPtrExplicit",
    "GlobalVariable", "Graph", "GraphConstant", "GraphEntryPoint", "GraphOutputs", "GroupBroadcast", "GroupFAdd",
    "GroupFMax", "GroupFMin", "GroupFMul", "GroupIAdd", "GroupIMul", "GroupNonUniformAll", "GroupNonUniformAllEqual",
    "GroupNonUniformAny", "GroupNonUniformBallot", "GroupNonUniformBallotBitCount", "GroupNonUniformBallotFindLSB",
    "GroupNonUniformBallotFindMSB", "GroupNonUniformBitwiseAnd", "GroupNonUniformBitwiseOr",
    "GroupNonUniformBitwiseXor", "GroupNonUniformBroadcast", "GroupNonUniformElect", "GroupNonUniformFAdd",
    "GroupNonUniformFMax", "GroupNonUniformFMin", "GroupNonUniformFMul", "GroupNonUniformIAdd", "GroupNonUniformIMul",
    "GroupNonUniformLogicalAnd", "GroupNonUniformLogicalOr", "GroupNonUniformLogicalXor", "GroupNonUniformQuadSwap",
    "GroupNonUniformRotateKHR", "GroupNonUniformSMax", "GroupNonUniformSMin", "GroupNonUniformShuffle",
    "GroupNonUniformShuffleDown", "GroupNonUniformShuffleUp", "GroupNonUniformShuffleXor", "GroupNonUniformUMax",
    "GroupNonUniformUMin", "GroupSMax", "GroupSMin", "GroupUMax", "GroupUMin", "IAdd", "IAddCarry", "IEqual", "IMul",
    "INotEqual", "ISub", "ISubBorrow", "Image", "ImageDrefGather", "ImageFetch", "ImageQuerySize", "ImageRead",
    "ImageSampleExplicitLod", "ImageSampleImplicitLod", "ImageSampleProjDrefImplicitLod", "ImageWrite",
    "InBoundsPtrAccessChain", "IsFinite", "IsInf", "IsNan", "Kill", "Load", "LogicalAnd", "LogicalEqual", "LogicalNot",
    "LogicalNotEqual", "LogicalOr", "Loop", "MatrixTimesMatrix", "MatrixTimesScalar", "MatrixTimesVector",
    "MemoryBarrier", "Merge", "Module", "Not", "Ordered", "PtrAccessChain", "PtrCastToGeneric", "ReferenceOf", "Return",
    "ReturnValue", "RoundFToTF32", "SConvert", "SDiv", "SDot", "SDotAccSat", "SGreaterThan", "SGreaterThanEqual",
    "SLessThan", "SLessThanEqual", "SMod", "SMulExtended", "SNegate", "SRem", "SUDot", "SUDotAccSat", "Select",
    "Selection", "SetMeshOutputs", "ShiftLeftLogical", "ShiftRightArithmetic", "ShiftRightLogical", "SpecConstant",
    "SpecConstantComposite", "SpecConstantCompositeReplicate", "SpecConstantOperation", "Store", "SubgroupBallot",
    "SubgroupBlockRead", "SubgroupBlockWrite", "Switch", "Transpose", "UConvert", "UDiv", "UDot", "UDotAccSat",
    "UGreaterThan", "UGreaterThanEqual", "ULessThan", "ULessThanEqual", "UMod", "UMulExtended", "Undef", "Unordered",
    "Unreachable", "Variable", "VectorExtractDynamic", "VectorInsertDynamic", "VectorShuffle", "VectorTimesMatrix",
    "VectorTimesScalar", "Yield",
]  # fmt: skip

Dialect(
    "spirv",
    constant=materialize_constant,
    rewrites=(f"{__name__}.rewrites.folds", f"{__name__}.rewrites.patterns"),
    interfaces={"inlining": f"{__name__}.rewrites.inlining"},
    verify_attribute=verify_discardable,
    verify_parameter=verify_parameter,
)
