"""Calls a function of any signature through one C signature: a pointer to slots for its arguments and results."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.backend.llvm_ir.annotations import calling_convention, parameter_attributes
from pyopt.backend.llvm_ir.types import TypeWriter, global_name
from pyopt.dialects import llvm
from pyopt.ir.types import NumberType, Type

#: Each scalar has a slot of this many bytes: first the arguments, then the results.
SLOT_SIZE = 16


def trampoline_name(function: str) -> str:
    return f"pyopt.call.{function}"


def scalars_of(type: Type, position: tuple[int, ...] = ()) -> Iterator[tuple[Type, tuple[int, ...]]]:
    """The scalars in an LLVM type, each with its position."""
    if isinstance(type, llvm.AggregateType):
        for index in range(type.member_count):
            yield from scalars_of(type.member(index), (*position, index))
    elif type is not llvm.VOID:
        yield type, position


def can_be_called(function: llvm.Func) -> bool:
    """Whether every argument, and every part of the result, fits a slot."""
    parts = [*function.argument_types, *[type for type, _ in scalars_of(function.function_type.result)]]
    return all(type is llvm.PTR or (isinstance(type, NumberType) and type.bits <= 8 * SLOT_SIZE) for type in parts)


def result_count(function: llvm.Func) -> int:
    """How many slots its results take."""
    return len(list(scalars_of(function.function_type.result)))


def trampoline(function: llvm.Func) -> str:
    """LLVM IR for `void(slots)` that calls `function`."""
    spell, signature = TypeWriter(), function.function_type
    results = list(scalars_of(signature.result))
    lines = [f"define void {global_name(trampoline_name(function.sym_name))}(ptr %slots) {{"]
    for slot in range(len(signature.inputs) + len(results)):
        lines.append(f"%slot{slot} = getelementptr i8, ptr %slots, i64 {slot * SLOT_SIZE}")
    arguments = []
    for slot, (type, attributes) in enumerate(zip(signature.inputs, function.argument_attributes, strict=True)):
        lines.append(f"%argument{slot} = load {spell(type)}, ptr %slot{slot}, align 1")
        # Some attributes, such as `signext` and `byval`, change how the argument is passed.
        arguments.append(f"{spell(type)} {parameter_attributes(spell, attributes)}%argument{slot}")
    callee = f"{calling_convention(function.calling_convention)}{spell(signature)} {global_name(function.sym_name)}"
    lines.append(f"{'%result = ' * (signature.result is not llvm.VOID)}call {callee}({', '.join(arguments)}) noinline")
    for slot, (type, position) in enumerate(results, len(signature.inputs)):
        if position:
            indices = ", ".join(map(str, position))
            lines.append(f"%part{slot} = extractvalue {spell(signature.result)} %result, {indices}")
        lines.append(f"store {spell(type)} {f'%part{slot}' if position else '%result'}, ptr %slot{slot}, align 1")
    return "\n".join([*lines, "ret void", "}", ""])
