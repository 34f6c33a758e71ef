"""The passes that make a module ready to be serialized, and that give it a target."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pyopt.dialects import gpu, spirv
from pyopt.dialects.spirv.requirements import least_requirements
from pyopt.ir.core import Op
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32, FunctionType
from pyopt.ir.values import BlockArgument, Value
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.transforms.spirv.layouts import laid_out

_SUBGROUP_SIZE, _PRESERVE = "SubgroupSize", "SignedZeroInfNanPreserve"


def _target(module: spirv.Module, complaint: str) -> spirv.VersionAttr:
    if target := spirv.target_of(module):
        return target.version
    raise module.plain_error(complaint)


@declare_pass("spirv-update-vce", title="SPIRVUpdateVCEPass")
def update_requirements(root: Op) -> None:
    """Work out the version, capabilities and extensions that a module needs."""
    for module in root.find_all(spirv.Module):
        module.requires = least_requirements(module, _target(module, "missing 'spirv.target_env' attribute"))


@declare_pass("spirv-lower-abi-attrs", title="SPIRVLowerABIAttributesPass")
def lower_abi_attributes(root: Op) -> None:
    """Turn a kernel's arguments into global variables, and declare its entry point."""
    for module in root.find_all(spirv.Module):
        target = spirv.target_of(module)
        if not (target or module.find_all(spirv.Func)):
            raise module.error("missing SPIR-V target env attribute")
        make_entry_points(module, (target or spirv.LEAST_TARGET).version)


def make_entry_points(module: spirv.Module, target: spirv.VersionAttr) -> None:
    symbols = SymbolTables()
    for function in module.find_all(spirv.Func):
        if isinstance(abi := function.attributes.get(spirv.ENTRY_POINT_ABI), spirv.EntryPointABIAttr):
            _replace_arguments(function, module, symbols)
            _declare_entry_point(function, abi, module, target)


def _replace_arguments(function: spirv.Func, module: spirv.Module, symbols: SymbolTables) -> None:
    """OpenCL's kernels, whose arguments have no places, keep them."""
    if function.is_external:
        raise function.error("is an entry point, and so needs a body")
    places = [attributes.get(spirv.INTERFACE_VAR_ABI) for attributes in function.argument_attributes]
    if not any(places) and (module.memory_model == "OpenCL" or not places):
        return
    b = Builder(function.loc)
    b.at_start(function.body.entry)
    for argument, place in zip(function.body.arguments, places, strict=True):
        if not isinstance(place, spirv.InterfaceVarABIAttr):
            raise function.error(f"argument {argument.index} needs a '{spirv.INTERFACE_VAR_ABI}' attribute")
        name = symbols.unused_name(module, f"{function.sym_name}_arg_{argument.index}")
        argument.replace_all_uses_with(_through_variable(b, function, argument, place, name))
    function.body.entry.set_arguments(())
    function.function_type, function.arg_attrs = FunctionType((), function.function_type.results), None


def _through_variable(
    b: Builder, function: spirv.Func, argument: BlockArgument, place: spirv.InterfaceVarABIAttr, name: str
) -> Value:
    """A scalar is the one member of a buffer of its own."""
    type = argument.type
    if not isinstance(type, spirv.PointerType):
        type = spirv.PointerType(spirv.StructType.of(type), place.storage or "StorageBuffer")
    if layout := laid_out(type.pointee):
        type = type.replace(pointee=layout.type)
    with b.before(function):
        b.insert(spirv.GlobalVariable(name, type, place.descriptor_set, place.binding))
    address = b.emit(spirv.AddressOf(name, type))
    if isinstance(argument.type, spirv.PointerType):
        return address if type is argument.type or not argument.uses else b.emit(spirv.Bitcast(address, argument.type))
    return b.emit(spirv.Load(b.emit(spirv.AccessChain.build(address, b.emit(spirv.Constant.of(0, I32))))))


def _declare_entry_point(
    function: spirv.Func, abi: spirv.EntryPointABIAttr, module: spirv.Module, target: spirv.VersionAttr
) -> None:
    # Before version 1.4 an entry point lists only its inputs and outputs.
    interface = [
        op.variable
        for op in addresses_reached(function, SymbolTables())
        if target.minor >= 4 or spirv.pointer_type(op.result).storage in ("Input", "Output")
    ]
    b, name = Builder(function.loc), function.sym_name
    b.at_end(module.body.entry)
    is_opencl = module.memory_model == "OpenCL" or (target.offers("Kernel") and not target.offers("Shader"))
    b.insert(spirv.EntryPoint("Kernel" if is_opencl else "GLCompute", name, tuple(dict.fromkeys(interface))))
    if abi.workgroup_size:
        b.insert(spirv.ExecutionMode(name, "LocalSize", (*abi.workgroup_size, 1, 1)[:3]))
        abi = abi.replace(workgroup_size=None)
    for mode, capability, field in (
        (_SUBGROUP_SIZE, "SubgroupDispatch", "subgroup_size"),
        (_PRESERVE, _PRESERVE, "target_width"),
    ):
        if (number := getattr(abi, field)) and target.offers(capability):
            b.insert(spirv.ExecutionMode(name, mode, (number,)))
            abi = abi.replace(**{field: None})
    function.set_attribute(spirv.ENTRY_POINT_ABI, abi if any(abi.parameters) else None)


def addresses_reached(function: spirv.Func, symbols: SymbolTables) -> list[spirv.AddressOf]:
    """Those in the function and in all that it calls."""
    reached: list[Op] = [function]
    seen = {function.sym_name}
    for caller in reached:
        for call in caller.find_all(spirv.FunctionCall):
            if call.callee not in seen and (callee := symbols.lookup(call, call.callee)):
                seen.add(call.callee)
                reached.append(callee)
    return [address for each in reached for address in each.find_all(spirv.AddressOf)]


def erase_unused_variables(module: spirv.Module) -> None:
    used = {address.variable for address in module.find_all(spirv.AddressOf)}
    for variable in module.find_all(spirv.GlobalVariable):
        if variable.sym_name not in used:
            variable.erase()


@declare_pass("spirv-attach-target", title="GpuSPIRVAttachTarget")
def attach_target(
    root: Op,
    *,
    module: str = option("", "A regular expression for the names of the modules"),
    ver: str = option("v1.0", "The version of SPIR-V", choices=tuple(spirv.VersionNameAttr.cases)),
    caps: Sequence[str] = option((), "The capabilities"),
    exts: Sequence[str] = option((), "The extensions"),
    client_api: str = option(
        spirv.UNKNOWN, "The client API", choices=tuple(spirv.ClientAPIAttr.cases), name="client_api"
    ),
    vendor: str = option(spirv.UNKNOWN, "The device's vendor", choices=tuple(spirv.VendorAttr.cases)),
    device_type: str = option(
        spirv.UNKNOWN, "The kind of device", choices=tuple(spirv.DeviceTypeAttr.cases), name="device_type"
    ),
    device_id: int = option(-1, "The device's number", name="device_id"),
) -> None:
    """Add a SPIR-V target to each gpu.module."""
    if unknown := [name for name in caps if name not in spirv.CAPABILITIES] + [
        name for name in exts if name not in spirv.EXTENSIONS
    ]:
        raise root.plain_error(f"SPIR-V has no capability or extension '{unknown[0]}'")
    try:
        pattern = re.compile(module)
    except re.error as error:
        raise root.plain_error(f"'{module}' is no regular expression: {error}") from None
    version = spirv.VersionAttr(spirv.VersionNameAttr.numbers[ver], tuple(caps), tuple(exts))
    target = spirv.TargetAttr(
        version, spirv.LimitsAttr(), client_api, vendor, device_type, None if device_id < 0 else device_id
    )
    for op in (op for region in root.regions for block in region for op in block):
        if isinstance(op, gpu.Module) and pattern.search(op.sym_name):
            op.targets = tuple(dict.fromkeys((*(op.targets or ()), target)))
