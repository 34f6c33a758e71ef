"""Compiles LLVM IR with llvmlite: optimizes it, links the runtime in, and writes machine code."""

from __future__ import annotations

import ctypes
import re
from typing import Any, NamedTuple

import llvmlite.binding as binding

from pyopt.backend import runtime
from pyopt.backend.llvm_ir import export_module
from pyopt.conversions.to_llvm.standard import convert_std_to_llvm
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import UNKNOWN_LOCATION, Source
from pyopt.syntax.parser import Parser

_BFLOAT_SUPPORT = ("__truncsfbf2", "__truncdfbf2")


class Target(NamedTuple):
    """The defaults are this machine, with all the vector instructions that it has."""

    opt_level: int = 3
    triple: str | None = None
    cpu: str | None = None

    def machine(self) -> Any:
        if self.triple:
            binding.initialize_all_targets()
            binding.initialize_all_asmprinters()
        else:
            binding.initialize_native_target()
            binding.initialize_native_asmprinter()
        binding.initialize_native_asmparser()
        try:
            target = binding.Target.from_triple(self.triple or binding.get_process_triple())
        except RuntimeError:
            error = error_at(UNKNOWN_LOCATION, f"LLVM has no code generator for target '{self.triple}'")
            raise error.hint("a target is a triple such as aarch64-linux-gnu") from None
        is_host = self.cpu == "native" or not (self.cpu or self.triple)
        cpu, features = (binding.get_host_cpu_name(), host_features()) if is_host else (self.cpu or "", "")
        return target.create_target_machine(cpu, features, self.opt_level, reloc="pic", codemodel="small")


def host_features() -> str:
    """As `+avx2,-avx512f,...`; empty where LLVM cannot tell."""
    try:
        features: str = binding.get_host_cpu_features().flatten()
    except RuntimeError:
        return ""
    return features


def parse_ir(text: str, origin: Op) -> Any:
    """An llvmlite module. LLVM checks more than the dialect's verifiers do, so it may still refuse the text."""
    try:
        module = binding.parse_assembly(text)
        module.verify()
    except RuntimeError as problem:
        reason = re.sub(r"^LLVM IR parsing error\n<string>:\d+:\d+: error: ", "", str(problem)).strip()
        raise error_at(origin.loc, f"LLVM does not accept the translated module: {reason}") from None
    module.name = "LLVMDialectModule"
    return module


def compile_module(root: Op, machine: Any, opt_level: int, extra_ir: str = "", *, is_closed: bool = False) -> Any:
    """An optimized llvmlite module for `root` and `extra_ir`, with the runner functions that it calls.

    If `is_closed`, nothing outside calls its functions by name.
    """
    text = export_module(root) + extra_ir
    module = parse_ir(text, root)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    declared = [function.name for function in module.functions if function.is_declaration]
    defined = {function.name for function in module.functions} - set(declared)
    support = [name for name in _BFLOAT_SUPPORT if "bfloat" in text and name not in defined]
    for function in module.functions if is_closed else ():
        # LLVM turns `llvm.pow` into a call of `powf`, which must not reach the program's function of that name.
        if function.name in defined and _is_library_name(function.name):
            function.name = f"program.{function.name}"
    if wanted := [name for name in declared if runtime.provides(name)] + support:
        _link(module, _runtime_ir(wanted), wanted, root)
    if opt_level:
        tuning = binding.create_pipeline_tuning_options(speed_level=opt_level)
        tuning.slp_vectorization = tuning.loop_vectorization = opt_level > 1
        builder = binding.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
    return module


def _is_library_name(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and hasattr(ctypes.CDLL(None), name)


def _runtime_ir(names: list[str]) -> str:
    library = Parser(Source(runtime.source_for(names), "<runtime>")).read_file()
    convert_std_to_llvm(library)
    return export_module(library)


def _link(module: Any, text: str, wanted: list[str], root: Op) -> None:
    """Link in the `wanted` definitions, where they clash with no other object's."""
    library = parse_ir(text, root)
    library.triple, library.data_layout = module.triple, module.data_layout
    for function in library.functions:
        if not function.is_declaration and function.name not in wanted:
            function.linkage = "internal"
    module.link_in(library)
    for name in wanted:
        # The code generator calls its support functions after the optimizer would have dropped internal ones.
        module.get_function(name).linkage = "weak_odr" if name in _BFLOAT_SUPPORT else "internal"
