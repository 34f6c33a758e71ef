"""Has LLVM compute the ops whose operands are all constants, as its builder does for mlir-translate."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from pyopt.backend.llvm_ir.annotations import linkage_of
from pyopt.backend.llvm_ir.context import Context, ValueNames
from pyopt.backend.llvm_ir.instructions import InstructionWriter
from pyopt.backend.llvm_ir.types import global_name
from pyopt.dialects import llvm
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.core import Op, Value

_FOLDABLE = (
    llvm.IntBinary, llvm.FloatBinary, llvm.FNeg, llvm.Comparison, llvm.Select, llvm.Cast, llvm.GEP, llvm.ExtractValue,
    llvm.InsertValue, llvm.ExtractElement, llvm.InsertElement, llvm.ShuffleVector,
)  # fmt: skip


def fold(ops: Iterable[Op], module: Op, context: Context, layout: Callable[[], str]) -> dict[Value, str]:
    """The text of each result that is a constant. An op must come after those whose results it uses."""
    names = ValueNames(context.constants)
    writer = InstructionWriter(context, names)
    instructions: dict[str, tuple[str, str, str]] = {}
    computed: dict[Value, str] = {}
    for op in ops:
        if isinstance(op, _FOLDABLE) and all(
            each in computed or isinstance(each.op, ConstantLike) for each in op.operands
        ):
            (result,), text = op.results, writer.text_of(op)
            name, _, _ = instructions.setdefault(text, (f"%v{len(instructions)}", context.type(result.type), text))
            names[result] = computed[result] = name
    if not instructions:
        return {}
    from pyopt.backend.llvm_ir.questions import folded

    stand_ins = [_stand_in(op, context) for op in module.regions[0].entry if isinstance(op, llvm.GlobalValue)]
    values = folded([layout(), *context.type.definitions, *stand_ins], list(instructions.values()))
    by_name = {name: value for (name, _, _), value in zip(instructions.values(), values, strict=True)}
    return {result: value for result, name in computed.items() if (value := by_name[name])}


def _stand_in(op: llvm.GlobalValue, context: Context) -> str:
    """A declaration with all that a fold may ask about a symbol: its size and alignment, and whether it may be null."""
    name, unnamed = global_name(op.sym_name), op.unnamed_addr or ""
    if op.sym_name.startswith("llvm."):
        return ""
    if isinstance(op, llvm.Global):
        head = f"{name} = {linkage_of(op, implied='' if op.is_external else 'external')}{unnamed}"
        blank = "zeroinitializer" if op.linkage == "common" else "poison"
        value = "" if op.is_external or op.linkage == "extern_weak" else blank
        alignment = f", align {op.alignment}" if op.alignment else ""
        return f"{head} addrspace({op.address_space}) global {context.type(op.global_type)} {value}{alignment}"
    if not isinstance(op, llvm.Func):
        return f"{name} = external addrspace({op.address_space if isinstance(op, llvm.Alias) else 0}) global [0 x i8]"
    head = f"{linkage_of(op)}void {name}() {unnamed} {f'align {op.alignment}' if op.alignment else ''}"
    if op.is_external:
        return f"declare {head}"
    labels = dict.fromkeys(context.constants.labels(op.sym_name).values())
    return f"define {head} {{ unreachable {''.join(f'{label[1:]}: unreachable ' for label in labels)}}}"
