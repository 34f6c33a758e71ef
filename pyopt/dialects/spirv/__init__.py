"""The spirv dialect, as far as compute kernels need it."""

from pyopt.dialects.spirv.arithmetic import *
from pyopt.dialects.spirv.composites import *
from pyopt.dialects.spirv.control_flow import *
from pyopt.dialects.spirv.enums import *
from pyopt.dialects.spirv.environment import *
from pyopt.dialects.spirv.environment import verify_discardable, verify_parameter
from pyopt.dialects.spirv.geometry import *
from pyopt.dialects.spirv.groups import *
from pyopt.dialects.spirv.memory import *
from pyopt.dialects.spirv.structure import *
from pyopt.dialects.spirv.types import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "AccessChain", "AddressOf", "AtomicAnd", "AtomicCompareExchange", "AtomicExchange", "AtomicFAdd", "AtomicIAdd",
    "AtomicIDecrement", "AtomicIIncrement", "AtomicISub", "AtomicOr", "AtomicSMax", "AtomicSMin", "AtomicUMax",
    "AtomicUMin", "AtomicXor", "BitCount", "BitFieldInsert", "BitFieldSExtract", "BitFieldUExtract", "BitReverse",
    "Bitcast", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Branch", "BranchConditional", "CompositeConstruct",
    "CompositeExtract", "CompositeInsert", "Constant", "ControlBarrier", "ConvertFToS", "ConvertFToU", "ConvertSToF",
    "ConvertUToF", "Dot", "EntryPoint", "ExecutionMode", "FAdd", "FConvert", "FDiv", "FMod", "FMul", "FNegate",
    "FOrdEqual", "FOrdGreaterThan", "FOrdGreaterThanEqual", "FOrdLessThan", "FOrdLessThanEqual", "FOrdNotEqual", "FRem",
    "FSub", "FUnordEqual", "FUnordGreaterThan", "FUnordGreaterThanEqual", "FUnordLessThan", "FUnordLessThanEqual",
    "FUnordNotEqual", "Func", "FunctionCall", "GLAcos", "GLAcosh", "GLAsin", "GLAsinh", "GLAtan", "GLAtanh", "GLCeil",
    "GLCos", "GLCosh", "GLCross", "GLDistance", "GLExp", "GLExp2", "GLFAbs", "GLFClamp", "GLFMax", "GLFMin", "GLFSign",
    "GLFindILsb", "GLFindSMsb", "GLFindUMsb", "GLFloor", "GLFma", "GLFract", "GLInverseSqrt", "GLLength", "GLLog",
    "GLLog2", "GLNormalize", "GLPow", "GLReflect", "GLRound", "GLRoundEven", "GLSAbs", "GLSClamp", "GLSMax", "GLSMin",
    "GLSSign", "GLSin", "GLSinh", "GLSqrt", "GLTan", "GLTanh", "GLUClamp", "GLUMax", "GLUMin", "GlobalVariable",
    "GroupNonUniformAll", "GroupNonUniformAny", "GroupNonUniformBallot", "GroupNonUniformBitwiseAnd",
    "GroupNonUniformBitwiseOr", "GroupNonUniformBitwiseXor", "GroupNonUniformBroadcast", "GroupNonUniformElect",
    "GroupNonUniformFAdd", "GroupNonUniformFMax", "GroupNonUniformFMin", "GroupNonUniformFMul", "GroupNonUniformIAdd",
    "GroupNonUniformIMul", "GroupNonUniformLogicalAnd", "GroupNonUniformLogicalOr", "GroupNonUniformLogicalXor",
    "GroupNonUniformSMax", "GroupNonUniformSMin", "GroupNonUniformShuffle", "GroupNonUniformShuffleDown",
    "GroupNonUniformShuffleUp", "GroupNonUniformShuffleXor", "GroupNonUniformUMax", "GroupNonUniformUMin", "IAdd",
    "IEqual", "IMul", "INotEqual", "ISub", "IsInf", "IsNan", "Load", "LogicalAnd", "LogicalEqual", "LogicalNot",
    "LogicalNotEqual", "LogicalOr", "Loop", "MemoryBarrier", "Merge", "Module", "Not", "Return", "ReturnValue",
    "SConvert", "SDiv", "SGreaterThan", "SGreaterThanEqual", "SLessThan", "SLessThanEqual", "SMod", "SNegate", "SRem",
    "Select", "Selection", "ShiftLeftLogical", "ShiftRightArithmetic", "ShiftRightLogical", "Store", "UConvert", "UDiv",
    "UGreaterThan", "UGreaterThanEqual", "ULessThan", "ULessThanEqual", "UMod", "Undef", "Unreachable", "Variable",
]  # fmt: skip

Dialect(
    "spirv",
    keeps_unknown=True,
    verbatim=("!image", "!sampled_image", "!matrix", "!coopmatrix", "#decoration"),
    verify_attribute=verify_discardable,
    verify_parameter=verify_parameter,
)
