"""LLVM IR's spelling of the body of one function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, TypeVar

from pyopt.backend.llvm_ir.annotations import (
    MetadataWriter,
    calling_convention,
    function_attributes,
    parameter_attributes,
)
from pyopt.backend.llvm_ir.constants import ConstantWriter, number_text
from pyopt.backend.llvm_ir.types import TypeWriter, UntranslatableError, global_name, mangled
from pyopt.dialects import llvm
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import Attribute, DictionaryAttr, StringAttr
from pyopt.ir.core import Block, Op, Value, per_class
from pyopt.ir.types import I32
from pyopt.support.text import quote

WriterT = TypeVar("WriterT", bound=Callable[..., str])

_writers: dict[type[Op], Callable[[FunctionWriter, Any], str]] = {}


def _writes(*op_classes: type[Op]) -> Callable[[WriterT], WriterT]:
    def register(writer: WriterT) -> WriterT:
        _writers.update(dict.fromkeys(op_classes, writer))
        return writer

    return register


@per_class
def _writer_of(op_class: type[Op]) -> Callable[[FunctionWriter, Any], str] | None:
    return next((_writers[base] for base in op_class.__mro__ if base in _writers), None)


class FunctionWriter:
    """`intrinsics` collects the declarations that the body needs."""

    def __init__(self, constants: ConstantWriter, metadata: MetadataWriter, intrinsics: dict[str, str]) -> None:
        self.constants = constants
        self.type: TypeWriter = constants.types
        self.metadata = metadata
        self.intrinsics = intrinsics
        self.names: dict[Value | Block, str] = {}
        #: For a second edge between the same two blocks, a block of its own, since a phi cannot tell them apart.
        self.detours: dict[tuple[Op, int], str] = {}

    def typed(self, value: Value) -> str:
        return f"{self.type(value.type)} {self.names[value]}"

    def all_typed(self, values: Iterable[Value]) -> str:
        return ", ".join([self.typed(value) for value in values])

    def label(self, branch: Op, index: int) -> str:
        return f"label {self.detours.get((branch, index)) or self.names[branch.successors[index]]}"

    def body(self, function: llvm.Func) -> list[str]:
        self._name_everything(function)
        lines = []
        for block in function.body:
            lines.append(f"{self.names[block][1:]}:")
            lines += self._phis(block) if block.uses else ()
            for op in block:
                if _is_instruction(op):
                    lines.append(self._instruction(op))
            for index, successor in enumerate(block.successors):
                if detour := self.detours.get((block.terminator, index)):
                    lines.append(f"{detour[1:]}:\n  br label {self.names[successor]}")
        return lines

    def _name_everything(self, function: llvm.Func) -> None:
        """Numbers, in the order in which LLVM would give them. A constant is named by its text."""
        numbers = (f"%{number}" for number in count())
        names = self.names
        names.update((argument, next(numbers)) for argument in function.body.arguments)
        for block in function.body:
            tag = next((op.tag.get("id") for op in block if isinstance(op, llvm.BlockTag)), None)
            names[block] = next(numbers) if tag is None else f"%tag{tag}"
            if not block.is_entry:
                names.update((argument, next(numbers) if block.uses else "poison") for argument in block.arguments)
            for op in block:
                if isinstance(op, ConstantLike):
                    names[op.results[0]] = _blaming(op, self.constants.of_op, op)
                elif op.results:
                    names[op.results[0]] = "none" if isinstance(op, llvm.NoneToken) else next(numbers)
            reached: set[Block] = set()
            for index, successor in enumerate(block.successors):
                if successor.arguments and successor in reached:
                    self.detours[block.terminator, index] = next(numbers)
                reached.add(successor)

    def _phis(self, block: Block) -> list[str]:
        edges = [
            (branch.successor_operands(index), self.detours.get((branch, index)) or self.names[branch.block])
            for branch, index in block.uses
            if isinstance(branch, Branch) and branch.block
        ]
        return [
            f"  {self.names[argument]} = phi {self.type(argument.type)} "
            + ", ".join([f"[ {self.names[values[argument.index]]}, {source} ]" for values, source in edges])
            for argument in block.arguments
        ]

    def _instruction(self, op: Op) -> str:
        writer = _writer_of(type(op))
        if writer is None:
            raise op.plain_error(f"'{op.name}' cannot stand in a function of LLVM IR")
        text = _blaming(op, writer, self, op) + self.metadata.attachments(op)
        return f"  {self.names[op.results[0]]} = {text}" if op.results else f"  {text}"


def _is_instruction(op: Op) -> bool:
    if isinstance(op, llvm.LifetimeStart | llvm.LifetimeEnd):
        # LLVM takes these hints only for the result of an alloca.
        return isinstance(op.pointer.op, llvm.Alloca)
    return not isinstance(op, ConstantLike | llvm.NoneToken | llvm.BlockTag | llvm.DebugRecord)


def _blaming(op: Op, write: Callable[..., str], *arguments: object) -> str:
    try:
        return write(*arguments)
    except UntranslatableError as problem:
        raise op.plain_error(str(problem)) from None


def _opcode(op: Op) -> str:
    """The instruction's name with its flags."""
    flags = [*sorted(op.overflow, reverse=True)] if isinstance(op, llvm.HasOverflow) else []
    flags += _fast_math(op)
    flags += ["exact"] * (isinstance(op, llvm.ExactBinary) and op.exact)
    flags += ["disjoint"] * (isinstance(op, llvm.Or) and op.disjoint)
    flags += ["nneg"] * (isinstance(op, llvm.NonNegativeCast) and op.non_negative)
    flags += ["weak"] * (isinstance(op, llvm.CmpXchg) and op.weak)
    flags += ["atomic"] * (isinstance(op, llvm.LoadOrStore) and op.ordering != "not_atomic")
    flags += ["volatile"] * (isinstance(op, llvm.MemoryAccess) and op.volatile)
    return " ".join([op.name.removeprefix("llvm."), *flags])


def _fast_math(op: Op) -> list[str]:
    """LLVM allows the flags only where floats are produced or compared."""
    if not isinstance(op, llvm.HasFastMath) or not op.fastmath or not op.results:
        return []
    return sorted(op.fastmath) if isinstance(op, llvm.FCmp) or llvm.is_float(op.results[0].type.scalar) else []


@_writes(llvm.IntBinary, llvm.FloatBinary)
def _binary(w: FunctionWriter, op: llvm.IntBinary | llvm.FloatBinary) -> str:
    return f"{_opcode(op)} {w.typed(op.lhs)}, {w.names[op.rhs]}"


@_writes(llvm.Comparison)
def _comparison(w: FunctionWriter, op: llvm.ICmp | llvm.FCmp) -> str:
    return f"{_opcode(op)} {op.predicate.lstrip('_')} {w.typed(op.lhs)}, {w.names[op.rhs]}"


@_writes(llvm.FNeg, llvm.Select, llvm.Freeze, llvm.ExtractElement, llvm.InsertElement, llvm.Resume, llvm.Unreachable)
def _plain(w: FunctionWriter, op: Op) -> str:
    return f"{_opcode(op)} {w.all_typed(op.operands)}"


@_writes(llvm.Cast)
def _cast(w: FunctionWriter, op: llvm.Cast) -> str:
    opcode = "bitcast" if op.input.type is op.result.type else _opcode(op)
    return f"{opcode} {w.typed(op.input)} to {w.type(op.result.type)}"


@_writes(llvm.ExtractValue, llvm.InsertValue)
def _member(w: FunctionWriter, op: llvm.ExtractValue | llvm.InsertValue) -> str:
    if not op.position:
        raise UntranslatableError("a position of LLVM IR needs at least one index")
    return f"{_opcode(op)} {w.all_typed(op.operands)}, {', '.join(map(str, op.position))}"


@_writes(llvm.ShuffleVector)
def _shuffle(w: FunctionWriter, op: llvm.ShuffleVector) -> str:
    lanes = ", ".join(f"i32 {'poison' if lane < 0 else lane}" for lane in op.mask)
    mask = f"<{lanes}>" if any(op.mask) else "zeroinitializer"
    return f"shufflevector {w.all_typed(op.operands)}, {w.type(op.result.type.with_element(I32))} {mask}"


def _aligned(op: llvm.MemoryAccess | llvm.Alloca) -> str:
    return f", align {op.alignment}" if op.alignment else ""


def _atomically(syncscope: str | None, *orderings: str) -> str:
    if "not_atomic" in orderings:
        return ""
    return (f" syncscope({quote(syncscope)})" if syncscope else "") + "".join(f" {each}" for each in orderings)


@_writes(llvm.Alloca)
def _alloca(w: FunctionWriter, op: llvm.Alloca) -> str:
    space = w.type(op.result.type).removeprefix("ptr")
    text = f"alloca {'inalloca ' * op.inalloca}{w.type(op.element_type)}, {w.typed(op.count)}{_aligned(op)}"
    return f"{text},{space}" if space else text


@_writes(llvm.GEP)
def _address(w: FunctionWriter, op: llvm.GEP) -> str:
    flags = "".join(f"{flag.removesuffix('_flag')} " for flag in sorted(op.no_wrap))
    indices = [f"i32 {index}" if isinstance(index, int) else w.typed(index) for index in op.indices]
    return f"getelementptr {flags}{', '.join([w.type(op.element_type), w.typed(op.base), *indices])}"


@_writes(llvm.LoadOrStore)
def _access(w: FunctionWriter, op: llvm.Load | llvm.Store) -> str:
    value = w.type(op.result.type) if isinstance(op, llvm.Load) else w.typed(op.value)
    return f"{_opcode(op)} {value}, {w.typed(op.address)}{_atomically(op.syncscope, op.ordering)}{_aligned(op)}"


@_writes(llvm.AtomicRMW)
def _read_modify_write(w: FunctionWriter, op: llvm.AtomicRMW) -> str:
    operands = w.all_typed([op.address, op.value])
    return f"{_opcode(op)} {op.operation.lstrip('_')} {operands}{_atomically(op.syncscope, op.ordering)}{_aligned(op)}"


@_writes(llvm.CmpXchg)
def _compare_exchange(w: FunctionWriter, op: llvm.CmpXchg) -> str:
    orderings = _atomically(op.syncscope, op.success_ordering, op.failure_ordering)
    return f"{_opcode(op)} {w.all_typed([op.address, op.expected, op.value])}{orderings}{_aligned(op)}"


@_writes(llvm.Fence)
def _fence(w: FunctionWriter, op: llvm.Fence) -> str:
    return "fence" + _atomically(op.syncscope, op.ordering)


@_writes(llvm.Return)
def _return(w: FunctionWriter, op: llvm.Return) -> str:
    return f"ret {w.typed(op.value) if op.value else 'void'}"


@_writes(llvm.Br)
def _jump(w: FunctionWriter, op: llvm.Br) -> str:
    return f"br {w.label(op, 0)}"


@_writes(llvm.CondBr)
def _branch(w: FunctionWriter, op: llvm.CondBr) -> str:
    return f"br {w.typed(op.condition)}, {w.label(op, 0)}, {w.label(op, 1)}"


@_writes(llvm.Switch)
def _switch(w: FunctionWriter, op: llvm.Switch) -> str:
    type, numbered = op.flag.type, enumerate(op.cases, 1)
    cases = [f"{w.type(type)} {number_text(value, type)}, {w.label(op, index)}" for index, value in numbered]
    return f"switch {w.typed(op.flag)}, {w.label(op, 0)} [ {' '.join(cases)} ]"


@_writes(llvm.IndirectBr)
def _indirect_branch(w: FunctionWriter, op: llvm.IndirectBr) -> str:
    return f"indirectbr {w.typed(op.address)}, [{', '.join(w.label(op, index) for index in range(len(op.successors)))}]"


@_writes(llvm.Landingpad)
def _landing_pad(w: FunctionWriter, op: llvm.Landingpad) -> str:
    clauses = [f" {op.clause_kind(clause)} {w.typed(clause)}" for clause in op.clauses]
    return f"landingpad {w.type(op.result.type)}{' cleanup' * op.cleanup}{''.join(clauses)}"


@_writes(llvm.VaArg)
def _variadic_argument(w: FunctionWriter, op: llvm.VaArg) -> str:
    return f"va_arg {w.typed(op.argument_list)}, {w.type(op.result.type)}"


def _arguments(w: FunctionWriter, values: Sequence[Value], attributes: Sequence[Attribute] | None) -> str:
    prefixes = [parameter_attributes(w.type, each) for each in attributes or () if isinstance(each, DictionaryAttr)]
    prefixes += [""] * (len(values) - len(prefixes))
    pairs = zip(values, prefixes, strict=False)
    return ", ".join([f"{w.type(value.type)} {prefix}{w.names[value]}" for value, prefix in pairs])


def _bundles(w: FunctionWriter, op: Op) -> str:
    if not isinstance(op, llvm.HasBundles) or not op.bundle_tags:
        return ""
    pairs = zip(op.bundle_tags, op.bundle_operands, strict=True)
    bundles = [f"{quote(tag.value)}({w.all_typed(values)})" for tag, values in pairs if isinstance(tag, StringAttr)]
    return f" [ {', '.join(bundles)} ]"


def _returned(w: FunctionWriter, op: Op) -> str:
    return w.type(op.results[0].type) if op.results else "void"


@_writes(llvm.FunctionCall)
def _call(w: FunctionWriter, op: llvm.Call | llvm.Invoke) -> str:
    target = op.call_target
    callee = w.names[target] if isinstance(target, Value) else global_name(target.root)
    returned = "".join(parameter_attributes(w.type, each) for each in op.res_attrs or ())
    signature = w.type(op.callee_type) if op.callee_type.is_variadic else _returned(w, op)
    text = f"{_opcode(op)} {calling_convention(op.calling_convention)}{returned}{signature} {callee}"
    text += f"({_arguments(w, op.call_operands, op.arg_attrs)})"
    if isinstance(op, llvm.Invoke):
        return f"{text}{_bundles(w, op)} to {w.label(op, 0)} unwind {w.label(op, 1)}"
    return f"{'' if op.tail_call == 'none' else op.tail_call + ' '}{text}{function_attributes(op)}{_bundles(w, op)}"


@_writes(llvm.InlineAsm)
def _inline_assembly(w: FunctionWriter, op: llvm.InlineAsm) -> str:
    flags = "sideeffect " * op.has_side_effects + "alignstack " * op.is_align_stack
    flags += "inteldialect " * (op.asm_dialect == "intel")
    arguments = _arguments(w, op.arguments, op.operand_attrs)
    return f"call {_returned(w, op)} asm {flags}{quote(op.assembly)}, {quote(op.constraints)}({arguments})"


@_writes(llvm.CallIntrinsic)
def _named_intrinsic(w: FunctionWriter, op: llvm.CallIntrinsic) -> str:
    """LLVM declares the intrinsic itself, and completes its name."""
    call = " ".join(["call", *_fast_math(op), _returned(w, op), global_name(op.intrinsic)])
    return f"{call}({_arguments(w, op.arguments, op.arg_attrs)}){_bundles(w, op)}"


def _intrinsic_arguments(w: FunctionWriter, op: llvm.Intrinsic) -> list[tuple[str, str]]:
    """The type of each argument, and the text after it."""
    if isinstance(op, llvm.NoAliasScopeDeclaration):
        return [("metadata", w.metadata.scope_list([op.scope]))]
    arguments = []
    for each in op.call_arguments:
        type = each.type if isinstance(each, Value) else each.value_type
        assert type
        text = w.names[each] if isinstance(each, Value) else w.constants.of_attribute(each, type)
        arguments.append((w.type(type), text))
    if isinstance(op, llvm.MaskedAccess):
        position = int(isinstance(op, llvm.MaskedStore | llvm.MaskedScatter))
        arguments[position] = arguments[position][0], f"align {op.alignment or 1} {arguments[position][1]}"
        arguments += [(_returned(w, op), "poison")] * (3 - len(arguments))
    if isinstance(op, llvm.RoundingCast):
        arguments.append(("metadata", f'!"round.{op.rounding}"'))
    if isinstance(op, llvm.ConstrainedCast):
        arguments.append(("metadata", f'!"fpexcept.{op.exceptions}"'))
    return arguments


@_writes(llvm.Intrinsic)
def _intrinsic(w: FunctionWriter, op: llvm.Intrinsic) -> str:
    name = "@" + ".".join([op.llvm_name, *map(mangled, op.overloaded_types)])
    arguments, returned = _intrinsic_arguments(w, op), _returned(w, op)
    w.intrinsics[name] = f"declare {returned} {name}({', '.join(type for type, _ in arguments)})"
    call = " ".join(["call", *_fast_math(op), returned, name])
    return f"{call}({', '.join(f'{type} {text}' for type, text in arguments)}){_bundles(w, op)}"
