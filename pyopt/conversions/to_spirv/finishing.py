"""`--spirv-lower-abi-attrs` and `--spirv-update-vce`, which make a module ready to be serialized."""

from __future__ import annotations

from pyopt.dialects import spirv
from pyopt.dialects.spirv.requirements import least_requirements
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import BlockArgument, Op, Value
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32, FunctionType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder


def _target(module: spirv.Module) -> spirv.VersionAttr:
    if target := spirv.target_of(module):
        return target.version
    raise module.error("missing 'spirv.target_env' attribute")


@declare_pass("spirv-update-vce", title="SPIRVUpdateVCEPass")
def update_requirements(root: Op) -> None:
    """Work out the version, capabilities and extensions that a module needs."""
    for module in root.find_all(spirv.Module):
        module.requires = least_requirements(module, _target(module))


@declare_pass("spirv-lower-abi-attrs", title="SPIRVLowerABIAttributesPass")
def lower_abi_attributes(root: Op) -> None:
    """Turn a kernel's arguments into global variables, and declare its entry point."""
    for module in root.find_all(spirv.Module):
        for function in module.find_all(spirv.Func):
            if isinstance(abi := function.attributes.get(spirv.ENTRY_POINT_ABI), spirv.EntryPointABIAttr):
                _make_entry_point(function, abi, module)


def _make_entry_point(function: spirv.Func, abi: spirv.EntryPointABIAttr, module: spirv.Module) -> None:
    if function.is_external:
        raise function.error("is an entry point, and so needs a body")
    symbols, b = SymbolTables(), Builder(function.loc)
    b.at_start(function.body.entry)
    for argument, attributes in zip(function.body.arguments, function.argument_attributes, strict=True):
        place = attributes.get(spirv.INTERFACE_VAR_ABI)
        if not isinstance(place, spirv.InterfaceVarABIAttr):
            raise function.error(f"argument {argument.index} needs a '{spirv.INTERFACE_VAR_ABI}' attribute")
        name = symbols.unused_name(module, f"{function.sym_name}_arg_{argument.index}")
        argument.replace_all_uses_with(_through_variable(b, function, argument, place, name))
    function.body.entry.set_arguments(())
    function.function_type, function.arg_attrs = FunctionType((), function.function_type.results), None
    function.set_attribute(spirv.ENTRY_POINT_ABI, None)
    # Before version 1.4 an entry point lists only its inputs and outputs; the serializer adds the rest from then on.
    addresses = addresses_reached(function, symbols)
    interface = [op.variable for op in addresses if spirv.pointer_type(op.result).storage in ("Input", "Output")]
    b.at_end(module.body.entry)
    model = "Kernel" if module.memory_model == "OpenCL" else "GLCompute"
    b.insert(spirv.EntryPoint(model, function.sym_name, tuple(dict.fromkeys(interface))))
    if abi.workgroup_size:
        b.insert(spirv.ExecutionMode(function.sym_name, "LocalSize", (*abi.workgroup_size, 1, 1)[:3]))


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


def _through_variable(
    b: Builder, function: spirv.Func, argument: BlockArgument, place: spirv.InterfaceVarABIAttr, name: str
) -> Value:
    """A scalar is the one member of a buffer of its own."""
    type = argument.type
    if not isinstance(type, spirv.PointerType):
        type = spirv.PointerType(spirv.StructType(((type, 0, ()),)), place.storage or "StorageBuffer")
    with b.before(function):
        b.insert(spirv.GlobalVariable(name, type, place.descriptor_set, place.binding))
    address = b.emit(spirv.AddressOf(name, type))
    if type is argument.type:
        return address
    return b.emit(spirv.Load(b.emit(spirv.AccessChain.build(address, b.emit(spirv.Constant(IntegerAttr(0, I32)))))))


def erase_unused_variables(module: spirv.Module) -> None:
    used = {address.variable for address in module.find_all(spirv.AddressOf)}
    for variable in module.find_all(spirv.GlobalVariable):
        if variable.sym_name not in used:
            variable.erase()
