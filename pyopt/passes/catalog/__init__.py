"""The table of all passes, in one module for each family. It also feeds `--help`."""

from __future__ import annotations

from pyopt.passes.catalog import general, llvm, loops, native, slots, spirv, structured
from pyopt.passes.info import PassFunction, PassInfo

FAMILIES: dict[str, tuple[PassInfo, ...]] = {
    "Optimization": general.PASSES,
    "Memory slots": slots.PASSES,
    "Linalg and tensors": structured.PASSES,
    "Loops and memrefs": loops.PASSES,
    "Lowering to LLVM": llvm.PASSES,
    "Vectors, threads and native code": native.PASSES,
    "SPIR-V": spirv.PASSES,
}
PASSES: dict[str, PassInfo] = {
    name: info for family in FAMILIES.values() for info in family for name in (info.name, *info.aliases)
}

_plugin_functions: dict[str, PassFunction] = {}


def add_plugin_pass(info: PassInfo, function: PassFunction) -> None:
    FAMILIES["Plug-ins"] = (*FAMILIES.get("Plug-ins", ()), info)
    PASSES[info.name] = info
    _plugin_functions[info.name] = function


def function_of(info: PassInfo) -> PassFunction:
    return _plugin_functions.get(info.name) or info.load()
