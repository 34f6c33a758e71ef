"""The work that LLVM does for one module. It is plain data, and imports no IR, since another process does it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from llvmlite import binding

Form = Literal["llvm", "asm", "obj"]


class InvalidIRError(Exception):
    """LLVM checks more than the dialect's verifiers do, so it may refuse a module that they accept."""


class Machine(NamedTuple):
    triple: str
    cpu: str
    features: str
    abi: str = ""

    def create(self, opt_level: int) -> Any:
        binding.initialize_all_targets()
        binding.initialize_all_asmprinters()
        binding.initialize_native_asmparser()
        target = binding.Target.from_triple(self.triple)
        return target.create_target_machine(self.cpu, self.features, opt_level, "pic", "small", abiname=self.abi)

    def data_layout(self) -> str:
        return str(self.create(0).target_data)


class Job(NamedTuple):
    ir: str
    machine: Machine
    opt_level: int
    form: Form
    #: New names for symbols that `ir` defines.
    renamed: Mapping[str, str]
    #: Modules to link in, and those of their functions that nothing outside the result may call.
    libraries: tuple[str, ...]
    hidden: tuple[str, ...]
    #: A module that defines `pyopt.malloc` and its kin, to stand in for the C library's functions.
    allocator: str

    def run(self) -> bytes:
        machine = self.machine.create(self.opt_level)
        module = _parse_for(machine, self.ir)
        for symbol in (*module.functions, *module.global_variables) if self.renamed else ():
            if symbol.name in self.renamed:
                symbol.name = self.renamed[symbol.name]
        for library in self.libraries:
            module.link_in(_parse_for(machine, library))
        for name in self.hidden:
            module.get_function(name).linkage = "internal"
        if self.opt_level:
            _optimize(module, machine, self.opt_level)
        # Only now, because the optimizer knows `malloc` by its name.
        if self.allocator:
            _replace_allocator(module, _parse_for(machine, self.allocator))
        if self.form == "obj":
            return bytes(machine.emit_object(module))
        text: str = str(module) if self.form == "llvm" else machine.emit_assembly(module)
        return text.encode()


def respell(ir: str) -> str:
    """As LLVM itself prints it, with numbers for the blocks that needed a name in the text."""
    module = _parse(ir)
    for function in module.functions if "\ntag" in ir else ():
        for block in function.blocks:
            block.name = ""
    return str(module)


def _parse(ir: str) -> Any:
    # Otherwise LLVM drops debug information that it finds invalid, and stops at once if anything else is.
    binding.set_option("pyopt", "-disable-auto-upgrade-debug-info")
    try:
        module = binding.parse_assembly(ir)
        module.verify()
    except RuntimeError as problem:
        reason = re.sub(r"^LLVM IR parsing error\n<string>:\d+:\d+: error: ", "", str(problem))
        raise InvalidIRError(reason.strip()) from None
    module.name = "LLVMDialectModule"
    return module


def _parse_for(machine: Any, ir: str) -> Any:
    module = _parse(ir)
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    return module


def _optimize(module: Any, machine: Any, opt_level: int) -> None:
    tuning = binding.create_pipeline_tuning_options(speed_level=opt_level)
    tuning.slp_vectorization = tuning.loop_vectorization = opt_level > 1
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


def _replace_allocator(module: Any, allocator: Any) -> None:
    replacements = {function.name for function in allocator.functions if not function.is_declaration}
    replaced = [each for each in module.functions if each.is_declaration and f"pyopt.{each.name}" in replacements]
    for function in replaced:
        function.name = f"pyopt.{function.name}"
    if replaced:
        module.link_in(allocator)
