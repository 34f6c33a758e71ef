"""gpu: modules, kernels, coordinates, and what threads do together."""

from __future__ import annotations

import itertools
from collections.abc import Mapping

from pyopt.conversions.to_spirv.dialects.control import convert_function
from pyopt.conversions.to_spirv.dialects.rewriter import Lowered, Lowerings, SPIRVRewriter, required
from pyopt.dialects import arith, gpu, spirv
from pyopt.dialects.arith.combiners import combiner_for
from pyopt.dialects.spirv.constraints import Numerical
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.attributes import UNIT, DictionaryAttr, IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import report
from pyopt.ir.shaped import VectorType
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I1, I8, I32, NumberType, Type
from pyopt.ir.values import Value
from pyopt.support.text import to_bytes

kernel_patterns, thread_patterns = Lowerings(), Lowerings()

BUILT_INS: Mapping[type[Op], str] = {
    gpu.BlockId: "WorkgroupId",
    gpu.GridDim: "NumWorkgroups",
    gpu.BlockDim: "WorkgroupSize",
    gpu.ThreadId: "LocalInvocationId",
    gpu.GlobalId: "GlobalInvocationId",
    gpu.SubgroupId: "SubgroupId",
    gpu.NumSubgroups: "NumSubgroups",
    gpu.SubgroupSize: "SubgroupSize",
    gpu.LaneId: "SubgroupLocalInvocationId",
}
SHUFFLES: Mapping[str, type[spirv.Shuffle]] = {
    "xor": spirv.GroupNonUniformShuffleXor,
    "idx": spirv.GroupNonUniformShuffle,
    "up": spirv.GroupNonUniformShuffleUp,
    "down": spirv.GroupNonUniformShuffleDown,
}
#: By the arith op that combines two values: the reduction where all threads take part, and where only some may.
_REDUCTIONS: Mapping[type[Op], tuple[type[spirv.UniformReduction], type[spirv.GroupReduction]]] = {
    arith.AddI: (spirv.GroupIAdd, spirv.GroupNonUniformIAdd),
    arith.AddF: (spirv.GroupFAdd, spirv.GroupNonUniformFAdd),
    arith.MulI: (spirv.GroupIMul, spirv.GroupNonUniformIMul),
    arith.MulF: (spirv.GroupFMul, spirv.GroupNonUniformFMul),
    arith.MinUI: (spirv.GroupUMin, spirv.GroupNonUniformUMin),
    arith.MinSI: (spirv.GroupSMin, spirv.GroupNonUniformSMin),
    arith.MaxUI: (spirv.GroupUMax, spirv.GroupNonUniformUMax),
    arith.MaxSI: (spirv.GroupSMax, spirv.GroupNonUniformSMax),
    **dict.fromkeys((arith.MinNumF, arith.MinimumF), (spirv.GroupFMin, spirv.GroupNonUniformFMin)),
    **dict.fromkeys((arith.MaxNumF, arith.MaximumF), (spirv.GroupFMax, spirv.GroupNonUniformFMax)),
}


def built_in(b: SPIRVRewriter, name: str, type: Type) -> Value:
    variable = next((each for each in b.globals() if each.built_in == name), None)
    if variable is None:
        variable = spirv.GlobalVariable(f"__builtin__{name}__", spirv.PointerType(type, "Input"), built_in=name)
        b.add_global(variable)
    return b.emit(spirv.Load(b.emit(spirv.AddressOf(variable.sym_name, variable.type))))


def entry_point_abi(op: Op) -> spirv.EntryPointABIAttr | None:
    function = op if isinstance(op, FunctionLike) else op.enclosing(FunctionLike)
    abi = function and function.attributes.get(spirv.ENTRY_POINT_ABI)
    return abi if isinstance(abi, spirv.EntryPointABIAttr) else None


@thread_patterns.of(gpu.BlockDim, benefit=2)
def known_block_size(op: gpu.BlockDim, b: SPIRVRewriter) -> Lowered:
    sizes = required(required(entry_point_abi(op)).workgroup_size)
    return b.number((*sizes, 1, 1, 1)[op.axis], b.types.index)


@thread_patterns.of(*BUILT_INS)
def coordinate(op: gpu.Coordinate, b: SPIRVRewriter) -> Lowered:
    """Vulkan's are all of 32 bits."""
    name, index = BUILT_INS[type(op)], b.types.index
    if isinstance(op, gpu.AxisCoordinate):
        value = b.part(built_in(b, name, VectorType((3,), I32 if b.types.offers("Shader") else index)), op.axis)
    else:
        value = built_in(b, name, I32)
    return value if value.type is index else b.emit(spirv.UConvert(value, index))


@thread_patterns.of(gpu.Barrier)
def barrier(op: gpu.Barrier, b: SPIRVRewriter) -> Lowered:
    return b.insert(
        spirv.ControlBarrier("Workgroup", "Workgroup", frozenset(["AcquireRelease", "WorkgroupMemory"]))
    ).results


def _lane(b: SPIRVRewriter) -> Value:
    return built_in(b, BUILT_INS[gpu.LaneId], I32)


@thread_patterns.of(gpu.Shuffle)
def shuffle(op: gpu.Shuffle, b: SPIRVRewriter) -> Lowered:
    if constant_integer(op.width) != b.types.target.limits.subgroup_size:
        return None
    value, offset, width = b.converted_all(op.operands)
    result = b.emit(SHUFFLES[op.mode]("Subgroup", value, offset))
    if op.mode == "down":
        return result, b.emit(spirv.ULessThan(b.emit(spirv.IAdd(_lane(b), offset)), width))
    if op.mode == "up":
        return result, b.emit(spirv.SGreaterThanEqual(b.emit(spirv.ISub(_lane(b), offset)), b.number(0, I32)))
    return result, b.number(1, I1)


@thread_patterns.of(gpu.Rotate)
def rotate(op: gpu.Rotate, b: SPIRVRewriter) -> Lowered:
    size = b.types.target.limits.subgroup_size
    if op.width > size:
        return None
    offset, width = b.number(op.offset, I32), b.number(op.width, I32)
    result = b.emit(spirv.GroupNonUniformRotateKHR("Subgroup", b.converted(op.value), offset, width))
    return result, b.number(1, I1) if op.width == size else b.emit(spirv.ULessThan(_lane(b), width))


@thread_patterns.of(gpu.AllReduce, gpu.SubgroupReduce)
def reduction(op: gpu.AllReduce | gpu.SubgroupReduce, b: SPIRVRewriter) -> Lowered:
    value = b.converted(op.value)
    cluster = op.cluster_size if isinstance(op, gpu.SubgroupReduce) else None
    if not Numerical.accepts(value.type) or (isinstance(op, gpu.SubgroupReduce) and op.cluster_stride > 1):
        return None
    uniform, partial = required(_REDUCTIONS.get(combiner_for(required(op.kind), value.type)))
    scope = "Workgroup" if isinstance(op, gpu.AllReduce) else "Subgroup"
    if cluster:
        return b.emit(partial(scope, "ClusteredReduce", value, b.number(cluster, I32)))
    return b.emit((uniform if op.uniform else partial)(scope, "Reduce", value))


@thread_patterns.of(gpu.Printf)
def printf(op: gpu.Printf, b: SPIRVRewriter) -> Lowered:
    """The format is a variable whose bytes are specialization constants."""
    module = required(op.enclosing(spirv.Module))
    taken = SymbolTables().symbols_in(module)
    name = next(name for number in itertools.count() if (name := f"printfMsg{number}") not in taken)
    data = to_bytes(op.format) + b"\0"
    array, names = spirv.ArrayType(len(data), I8), tuple(f"{name}_sc{number}" for number in range(len(data)))
    type = spirv.PointerType(array, "UniformConstant")
    with b.at_start(module.body.entry):
        for part, byte in zip(names, data, strict=True):
            b.insert(spirv.SpecConstant(part, IntegerAttr(byte, I8)))
        b.insert(spirv.SpecConstantComposite(f"{name}_scc", array, names))
        b.insert(spirv.GlobalVariable(name, type, initializer=f"{name}_scc")).set_attribute("Constant", UNIT)
    text = b.emit(spirv.Bitcast(b.emit(spirv.AddressOf(name, type)), type.replace(pointee=I8)))
    b.insert(spirv.CLPrintf(text, b.converted_all(op.arguments), I32))
    return ()


@kernel_patterns.of(gpu.Module)
def module(op: gpu.Module, b: SPIRVRewriter) -> Lowered:
    if not b.types.offers("Kernel|Shader"):
        return None
    addressing = "PhysicalStorageBuffer64" if b.types.offers("PhysicalStorageBufferAddresses") else "Logical"
    models = (f"Physical{b.types.index.width}", "OpenCL") if b.types.offers("Kernel") else (addressing, "GLSL450")
    made = b.insert(spirv.Module(op.body.take(), *models, None, f"__spv__{op.sym_name}"))
    return made.with_attributes({spirv.TARGET_ENV: target} if (target := own_target(op)) else {}).results


def own_target(module: gpu.Module) -> spirv.TargetAttr | None:
    candidates = (*(module.targets or ()), module.attributes.get(spirv.TARGET_ENV))
    return next((each for each in candidates if isinstance(each, spirv.TargetAttr)), None)


@kernel_patterns.of(gpu.Func)
def kernel(op: gpu.Func, b: SPIRVRewriter) -> Lowered:
    if not op.is_kernel or op.workgroup_buffers or op.private_buffers:
        return None
    given = [attributes.get(spirv.INTERFACE_VAR_ABI) for attributes in op.argument_attributes]
    needs_places = b.types.offers("Shader") and not b.types.offers("Kernel")
    if needs_places and any(given) and None in given:
        report(
            op.remark(f"match failure: missing '{spirv.INTERFACE_VAR_ABI}' attribute at argument {given.index(None)}")
        )
        return None
    if not entry_point_abi(op):
        report(op.remark(f"match failure: missing '{spirv.ENTRY_POINT_ABI}' attribute"))
        return None
    function = convert_function(op, b, gpu.KERNEL)
    if needs_places and given and not any(given):
        places = [
            spirv.InterfaceVarABIAttr(0, index, "StorageBuffer" if isinstance(type, NumberType) else None)
            for index, type in enumerate(op.argument_types)
        ]
        pairs = zip(function.argument_attributes, places, strict=True)
        function.arg_attrs = tuple(
            DictionaryAttr.of({**own.as_dict(), spirv.INTERFACE_VAR_ABI: place}) for own, place in pairs
        )
    return ()
