"""The llvm dialect: LLVM IR as ops."""

from pyopt.dialects.llvm.aggregates import *
from pyopt.dialects.llvm.arithmetic import *
from pyopt.dialects.llvm.attributes.debug_info import *
from pyopt.dialects.llvm.attributes.flags import *
from pyopt.dialects.llvm.attributes.metadata import *
from pyopt.dialects.llvm.attributes.parameters import verify_parameter
from pyopt.dialects.llvm.attributes.target import verify_module_attribute
from pyopt.dialects.llvm.branches import *
from pyopt.dialects.llvm.calls import *
from pyopt.dialects.llvm.casts import *
from pyopt.dialects.llvm.constants import *
from pyopt.dialects.llvm.constants import materialize_constant
from pyopt.dialects.llvm.functions import *
from pyopt.dialects.llvm.globals import *
from pyopt.dialects.llvm.intrinsics.coroutines import *
from pyopt.dialects.llvm.intrinsics.general import *
from pyopt.dialects.llvm.intrinsics.math import *
from pyopt.dialects.llvm.intrinsics.predicated import *
from pyopt.dialects.llvm.intrinsics.vector import *
from pyopt.dialects.llvm.memory import *
from pyopt.dialects.llvm.types import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "ACos", "AShr", "ASin", "ATan", "ATan2", "Abs", "ActiveLaneMask", "Add", "AddrSpaceCast", "AddressOf", "Alias",
    "Alloca", "And", "Annotation", "Assume", "AtomicRMW", "BitReverse", "Bitcast", "BlockAddress", "BlockTag", "Br",
    "ByteSwap", "Call", "CallIntrinsic", "Ceil", "CmpXchg", "Comdat", "ComdatSelector", "CompressStore", "CondBr",
    "Constant", "ConstrainedFPExt", "ConstrainedFPTrunc", "ConstrainedSIToFP", "ConstrainedUIToFP", "CopySign",
    "CoroAlign", "CoroBegin", "CoroEnd", "CoroFree", "CoroId", "CoroPromise", "CoroResume", "CoroSave", "CoroSize",
    "CoroSuspend", "Cos", "Cosh", "CtLz", "CtPop", "CtTz", "DebugDeclare", "DebugLabel", "DebugTrap", "DebugValue",
    "Deinterleave", "Exp", "Exp10", "Exp2", "ExpandLoad", "Expect", "ExpectWithProbability", "ExtractElement",
    "ExtractValue", "FAbs", "FAdd", "FCmp", "FDiv", "FMA", "FMul", "FMulAdd", "FNeg", "FPExt", "FPToSI", "FPToUI",
    "FPTrunc", "FRem", "FShl", "FShr", "FSub", "FTrunc", "Fence", "Floor", "Freeze", "Frexp", "Func", "GEP", "Global",
    "GlobalCtors", "GlobalDtors", "ICmp", "IFunc", "IndirectBr", "InlineAsm", "InsertElement", "InsertValue",
    "IntToPtr", "Interleave", "InvariantEnd", "InvariantStart", "Invoke", "IsConstant", "IsFPClass", "LLRint",
    "LLRound", "LRint", "LRound", "LShr", "Landingpad", "LaunderInvariantGroup", "Ldexp", "LifetimeEnd",
    "LifetimeStart", "LinkerOptions", "Load", "LocalEquivalent", "Log", "Log10", "Log2", "MaskedGather", "MaskedLoad",
    "MaskedScatter", "MaskedStore", "MatrixLoad", "MatrixMultiply", "MatrixStore", "MatrixTranspose", "MaxNum",
    "Maximum", "Memcpy", "MemcpyInline", "Memmove", "Memset", "MemsetInline", "MinNum", "Minimum", "ModuleFlags", "Mul",
    "NearbyInt", "NoAliasScopeDeclaration", "NoneToken", "Or", "Poison", "Pow", "PowI", "Prefetch", "PtrAnnotation",
    "PtrMask", "PtrToInt", "ReduceAdd", "ReduceAnd", "ReduceFAdd", "ReduceFMax", "ReduceFMaximum", "ReduceFMin",
    "ReduceFMinimum", "ReduceFMul", "ReduceMul", "ReduceOr", "ReduceSMax", "ReduceSMin", "ReduceUMax", "ReduceUMin",
    "ReduceXor", "Resume", "Return", "Rint", "Round", "RoundEven", "SAddSat", "SAddWithOverflow", "SCmp", "SDiv",
    "SExt", "SIToFP", "SMax", "SMin", "SMulWithOverflow", "SRem", "SSACopy", "SShlSat", "SSubSat", "SSubWithOverflow",
    "SanitizerTrap", "Select", "Shl", "ShuffleVector", "Sin", "SinCos", "Sinh", "Sqrt", "StackRestore", "StackSave",
    "StepVector", "Store", "StripInvariantGroup", "Sub", "Switch", "Tan", "Tanh", "ThreadLocalAddress", "Trap", "Trunc",
    "TypeIdFor", "UAddSat", "UAddWithOverflow", "UCmp", "UDiv", "UIToFP", "UMax", "UMin", "UMulWithOverflow", "URem",
    "UShlSat", "USubSat", "USubWithOverflow", "Undef", "Unreachable", "VPAShr", "VPAdd", "VPAnd", "VPFAdd", "VPFDiv",
    "VPFMA", "VPFMul", "VPFMulAdd", "VPFNeg", "VPFPExt", "VPFPToSI", "VPFPToUI", "VPFPTrunc", "VPFRem", "VPFSub",
    "VPIntToPtr", "VPLShr", "VPLoad", "VPMerge", "VPMul", "VPOr", "VPPtrToInt", "VPReduceAdd", "VPReduceAnd",
    "VPReduceFAdd", "VPReduceFMax", "VPReduceFMin", "VPReduceFMul", "VPReduceMul", "VPReduceOr", "VPReduceSMax",
    "VPReduceSMin", "VPReduceUMax", "VPReduceUMin", "VPReduceXor", "VPSDiv", "VPSExt", "VPSIToFP", "VPSMax", "VPSMin",
    "VPSRem", "VPSelect", "VPShl", "VPStore", "VPStridedLoad", "VPStridedStore", "VPSub", "VPTrunc", "VPUDiv",
    "VPUIToFP", "VPUMax", "VPUMin", "VPURem", "VPXor", "VPZExt", "VScale", "VaArg", "VaCopy", "VaEnd", "VaStart",
    "VarAnnotation", "VectorExtract", "VectorInsert", "Xor", "ZExt", "Zero",
]  # fmt: skip

Dialect(
    "llvm",
    context_free=True,
    constant=materialize_constant,
    rewrites=("pyopt.dialects.llvm.folds",),
    keeps_unknown=True,
    verify_attribute=verify_module_attribute,
    verify_parameter=verify_parameter,
    interfaces={
        "bytecode": f"{__name__}.attributes.bytecode",
        "inlining": f"{__name__}.inlining",
        "slots": f"{__name__}.slots",
    },
)
