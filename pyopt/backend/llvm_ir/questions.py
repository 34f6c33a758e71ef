"""What only LLVM itself can tell about the text being written: the values of constants, and names of intrinsics.

Each question is a small module of its own. These steps of LLVM report their errors, and so need no other process.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from llvmlite import binding

from pyopt.backend.llvm_ir.types import UntranslatableError, global_name
from pyopt.support.text import quote

_STORE = re.compile(r"^  store volatile (.*), ptr %out, align 1$", re.MULTILINE)
_QUESTION = "pyopt.question"


def _parsed(lines: Sequence[str]) -> Any:
    # In a context of its own, no struct is renamed for having been seen before.
    module = binding.parse_assembly("\n".join(lines), binding.create_context())
    module.verify()
    return module


def _reason(problem: RuntimeError) -> str:
    return re.sub(r"^LLVM IR parsing error\n<string>:\d+:\d+: error: ", "", str(problem)).partition("\n")[0]


def folded(surroundings: Sequence[str], instructions: Sequence[tuple[str, str, str]]) -> list[str | None]:
    """The constant for each instruction, where LLVM can make one. Each is given as its name, its type and its text."""
    lines = [*surroundings, f"define void @{_QUESTION}(ptr %out) {{"]
    for name, type, text in instructions:
        # The first store shows how LLVM spells the type, and so where the value starts in the second.
        lines += f"{name} = {text}", *[f"store volatile {type} {each}, ptr %out, align 1" for each in ("poison", name)]
    try:
        module = _parsed([*lines, "ret void }"])
    except RuntimeError as problem:
        raise UntranslatableError(f"LLVM does not accept the translated module: {_reason(problem)}") from None
    binding.initialize_native_target()
    machine = binding.Target.from_default_triple().create_target_machine()
    builder = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options())
    passes, function = binding.create_new_function_pass_manager(), module.get_function(_QUESTION)
    passes.add_instruction_combine_pass()
    passes.run(function, builder)
    stored = _STORE.findall(str(function))
    values = [text[len(probe) - len("poison") :] for probe, text in zip(stored[::2], stored[1::2], strict=True)]
    return [None if value.startswith("%") else value for value in values]


def find_intrinsic(
    definitions: Sequence[str], name: str, result: str, arguments: Sequence[str]
) -> tuple[str, list[str]]:
    """Its name with the types on which it is overloaded, and its parameters. `definitions` are those of the structs."""
    passed = ", ".join([f"{type} {'!{}' if type == 'metadata' else 'poison'}" for type in arguments])
    variadic = [[*arguments[:count], "..."] for count in range(len(arguments) + 1)]
    for parameters in (list(arguments), *variadic):
        call = f"call {result} ({', '.join(parameters)}) {global_name(name)}({passed})"
        lines = [*definitions, f"define void @{_QUESTION}() {{ {call} ret void }}"]
        try:
            module = binding.parse_assembly("\n".join(lines), binding.create_context())
        except RuntimeError as problem:
            if "signature" in _reason(problem):
                continue
        except UnicodeDecodeError:
            # llvmlite fails on a refusal that quotes a name which is not UTF-8.
            pass
        else:
            # LLVM replaces the call of an obsolete one by other instructions.
            if declared := [function.name for function in module.functions if function.is_declaration]:
                return declared[0], parameters
        raise UntranslatableError(f"could not find LLVM intrinsic: {quote(name)}")
    mismatch = f"to overloaded intrinsic {quote(name)} does not match any of the overloads"
    raise UntranslatableError(f"call intrinsic signature {result} ({', '.join(arguments)}) {mismatch}")
