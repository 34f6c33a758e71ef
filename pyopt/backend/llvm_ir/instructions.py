"""LLVM IR's spelling of each instruction."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from pyopt.backend.llvm_ir.annotations import calling_convention, function_attributes, parameter_attributes
from pyopt.backend.llvm_ir.constants import number_text
from pyopt.backend.llvm_ir.context import Context, ValueNames, failure_of
from pyopt.backend.llvm_ir.types import UntranslatableError, global_name, mangled
from pyopt.dialects import llvm
from pyopt.dialects.dlti.layout import DataLayout
from pyopt.ir.attributes import Attribute, DictionaryAttr, StringAttr, TypeAttr
from pyopt.ir.core import Op, Value, per_class
from pyopt.ir.types import I32, Type
from pyopt.support.text import quote

WriterT = TypeVar("WriterT", bound=Callable[..., str])

_writers: dict[type[Op], Callable[[InstructionWriter, Any], str]] = {}


def _writes(*op_classes: type[Op]) -> Callable[[WriterT], WriterT]:
    def register(writer: WriterT) -> WriterT:
        _writers.update(dict.fromkeys(op_classes, writer))
        return writer

    return register


@per_class
def _writer_of(op_class: type[Op]) -> Callable[[InstructionWriter, Any], str] | None:
    return next((_writers[base] for base in op_class.__mro__ if base in _writers), None)


class InstructionWriter:
    def __init__(self, context: Context, names: ValueNames) -> None:
        self.context = context
        self.type = context.type
        self.names = names

    def typed(self, value: Value) -> str:
        return f"{self.type(value.type)} {self.names[value]}"

    def all_typed(self, values: Iterable[Value]) -> str:
        return ", ".join([self.typed(value) for value in values])

    def label(self, branch: Op, index: int) -> str:
        return f"label {self.names[branch.successors[index]]}"

    def text_of(self, op: Op) -> str:
        """Without the name of its result, and without metadata."""
        writer = _writer_of(type(op))
        if writer is None:
            raise op.plain_error(f"'{op.name}' cannot stand in a function of LLVM IR")
        try:
            return writer(self, op)
        except UntranslatableError as problem:
            raise failure_of(op, str(problem)) from None


def _opcode(op: Op) -> str:
    """The instruction's name with its flags."""
    flags = sorted(op.overflow, reverse=True) if isinstance(op, llvm.HasOverflow) else []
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
    return sorted(op.fastmath) if isinstance(op, llvm.FCmp) or _holds_floats(op.results[0].type) else []


def _holds_floats(type: Type) -> bool:
    if isinstance(type, llvm.StructType) and not type.definition and len(set(type.fields)) == 1:
        type = type.fields[0]
    else:
        while isinstance(type, llvm.ArrayType):
            type = type.element
    return llvm.is_float(type.scalar)


@_writes(llvm.IntBinary, llvm.FloatBinary)
def _binary(w: InstructionWriter, op: llvm.IntBinary | llvm.FloatBinary) -> str:
    return f"{_opcode(op)} {w.typed(op.lhs)}, {w.names[op.rhs]}"


@_writes(llvm.Comparison)
def _comparison(w: InstructionWriter, op: llvm.ICmp | llvm.FCmp) -> str:
    return f"{_opcode(op)} {op.predicate.lstrip('_')} {w.typed(op.lhs)}, {w.names[op.rhs]}"


@_writes(llvm.FNeg, llvm.Select, llvm.Freeze, llvm.ExtractElement, llvm.InsertElement, llvm.Resume, llvm.Unreachable)
def _plain(w: InstructionWriter, op: Op) -> str:
    return f"{_opcode(op)} {w.all_typed(op.operands)}"


@_writes(llvm.Cast)
def _cast(w: InstructionWriter, op: llvm.Cast) -> str:
    opcode = "bitcast" if op.input.type is op.result.type else _opcode(op)
    return f"{opcode} {w.typed(op.input)} to {w.type(op.result.type)}"


@_writes(llvm.ExtractValue, llvm.InsertValue)
def _member(w: InstructionWriter, op: llvm.ExtractValue | llvm.InsertValue) -> str:
    if not op.position:
        raise UntranslatableError("a position of LLVM IR needs at least one index")
    return f"{_opcode(op)} {w.all_typed(op.operands)}, {', '.join(map(str, op.position))}"


@_writes(llvm.ShuffleVector)
def _shuffle(w: InstructionWriter, op: llvm.ShuffleVector) -> str:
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
def _alloca(w: InstructionWriter, op: llvm.Alloca) -> str:
    space = w.type(op.result.type).removeprefix("ptr")
    text = f"alloca {'inalloca ' * op.inalloca}{w.type(op.element_type)}, {w.typed(op.count)}{_aligned(op)}"
    return f"{text},{space}" if space else text


@_writes(llvm.GEP)
def _address(w: InstructionWriter, op: llvm.GEP) -> str:
    flags = "".join(f"{flag.removesuffix('_flag')} " for flag in sorted(op.no_wrap))
    indices = [f"i32 {index}" if isinstance(index, int) else w.typed(index) for index in op.indices]
    return f"getelementptr {flags}{', '.join([w.type(op.element_type), w.typed(op.base), *indices])}"


@_writes(llvm.LoadOrStore)
def _access(w: InstructionWriter, op: llvm.Load | llvm.Store) -> str:
    value = w.type(op.result.type) if isinstance(op, llvm.Load) else w.typed(op.value)
    return f"{_opcode(op)} {value}, {w.typed(op.address)}{_atomically(op.syncscope, op.ordering)}{_aligned(op)}"


@_writes(llvm.AtomicRMW)
def _read_modify_write(w: InstructionWriter, op: llvm.AtomicRMW) -> str:
    operands = w.all_typed([op.address, op.value])
    return f"{_opcode(op)} {op.operation.lstrip('_')} {operands}{_atomically(op.syncscope, op.ordering)}{_aligned(op)}"


@_writes(llvm.CmpXchg)
def _compare_exchange(w: InstructionWriter, op: llvm.CmpXchg) -> str:
    orderings = _atomically(op.syncscope, op.success_ordering, op.failure_ordering)
    return f"{_opcode(op)} {w.all_typed([op.address, op.expected, op.value])}{orderings}{_aligned(op)}"


@_writes(llvm.Fence)
def _fence(w: InstructionWriter, op: llvm.Fence) -> str:
    return "fence" + _atomically(op.syncscope, op.ordering)


@_writes(llvm.Return)
def _return(w: InstructionWriter, op: llvm.Return) -> str:
    return f"ret {w.typed(op.value) if op.value else 'void'}"


@_writes(llvm.Br)
def _jump(w: InstructionWriter, op: llvm.Br) -> str:
    return f"br {w.label(op, 0)}"


@_writes(llvm.CondBr)
def _branch(w: InstructionWriter, op: llvm.CondBr) -> str:
    return f"br {w.typed(op.condition)}, {w.label(op, 0)}, {w.label(op, 1)}"


@_writes(llvm.Switch)
def _switch(w: InstructionWriter, op: llvm.Switch) -> str:
    type, numbered = op.flag.type, enumerate(op.cases, 1)
    cases = [f"{w.type(type)} {number_text(value, type)}, {w.label(op, index)}" for index, value in numbered]
    return f"switch {w.typed(op.flag)}, {w.label(op, 0)} [ {' '.join(cases)} ]"


@_writes(llvm.IndirectBr)
def _indirect_branch(w: InstructionWriter, op: llvm.IndirectBr) -> str:
    return f"indirectbr {w.typed(op.address)}, [{', '.join(w.label(op, index) for index in range(len(op.successors)))}]"


@_writes(llvm.Landingpad)
def _landing_pad(w: InstructionWriter, op: llvm.Landingpad) -> str:
    clauses = [f" {op.clause_kind(clause)} {w.typed(clause)}" for clause in op.clauses]
    return f"landingpad {w.type(op.result.type)}{' cleanup' * op.cleanup}{''.join(clauses)}"


@_writes(llvm.VaArg)
def _variadic_argument(w: InstructionWriter, op: llvm.VaArg) -> str:
    return f"va_arg {w.typed(op.argument_list)}, {w.type(op.result.type)}"


def _prefixes(w: InstructionWriter, dictionaries: Sequence[Attribute] | None, count: int) -> list[str]:
    """The attributes of each of `count` arguments or results."""
    texts = [parameter_attributes(w.type, each) for each in dictionaries or () if isinstance(each, DictionaryAttr)]
    return (texts + [""] * count)[:count]


def _arguments(w: InstructionWriter, values: Sequence[Value], prefixes: Sequence[str]) -> str:
    pairs = zip(values, prefixes, strict=True)
    return ", ".join([f"{w.type(value.type)} {prefix}{w.names[value]}" for value, prefix in pairs])


def _bundles(w: InstructionWriter, op: Op) -> str:
    if not isinstance(op, llvm.HasBundles) or not op.bundle_tags:
        return ""
    pairs = zip(op.bundle_tags, op.bundle_operands, strict=True)
    bundles = [f"{quote(tag.value)}({w.all_typed(values)})" for tag, values in pairs if isinstance(tag, StringAttr)]
    return f" [ {', '.join(bundles)} ]"


def _returned(w: InstructionWriter, op: Op) -> str:
    return w.type(op.results[0].type) if op.results else "void"


@_writes(llvm.FunctionCall)
def _call(w: InstructionWriter, op: llvm.Call | llvm.Invoke) -> str:
    target = op.call_target
    callee = w.names[target] if isinstance(target, Value) else global_name(target.root)
    returned = "".join(_prefixes(w, op.res_attrs, len(op.results)))
    signature = w.type(op.callee_type) if op.callee_type.is_variadic else _returned(w, op)
    text = f"{_opcode(op)} {calling_convention(op.calling_convention)}{returned}{signature} {callee}"
    text += f"({_arguments(w, op.call_operands, _prefixes(w, op.arg_attrs, len(op.call_operands)))})"
    if isinstance(op, llvm.Invoke):
        return f"{text}{_bundles(w, op)} to {w.label(op, 0)} unwind {w.label(op, 1)}"
    return f"{_tail(op)}{text}{function_attributes(op)}{_bundles(w, op)}"


def _tail(op: llvm.Call | llvm.InlineAsm) -> str:
    return "" if op.tail_call == "none" else f"{op.tail_call} "


@_writes(llvm.InlineAsm)
def _inline_assembly(w: InstructionWriter, op: llvm.InlineAsm) -> str:
    flags = "sideeffect " * op.has_side_effects + "alignstack " * op.is_align_stack
    flags += "inteldialect " * (op.asm_dialect == "intel")
    prefixes = [""] * len(op.arguments)
    for index, attributes in enumerate((op.operand_attrs or ())[: len(prefixes)]):
        if isinstance(attributes, DictionaryAttr) and isinstance(pointee := attributes.get("elementtype"), TypeAttr):
            prefixes[index] = f"elementtype({w.type(pointee.value)}) "
    callee = f"asm {flags}{quote(op.assembly)}, {quote(op.constraints)}"
    return f"{_tail(op)}call {_returned(w, op)} {callee}({_arguments(w, op.arguments, prefixes)})"


def _intrinsic_call(w: InstructionWriter, op: Op, callee: str, arguments: Sequence[tuple[str, str]]) -> str:
    """Each argument is its type, and the text after that."""
    prefixes, result_prefixes = [""] * len(arguments), []
    if isinstance(op, llvm.HasParameterAttributes):
        prefixes = _prefixes(w, op.arg_attrs, len(arguments))
        result_prefixes = _prefixes(w, op.res_attrs, len(op.results))
    passed = [f"{type} {prefix}{text}" for (type, text), prefix in zip(arguments, prefixes, strict=True)]
    call = " ".join(["call", *_fast_math(op), *result_prefixes, callee])
    return f"{call}({', '.join(passed)}){_bundles(w, op)}"


@_writes(llvm.CallIntrinsic)
def _named_intrinsic(w: InstructionWriter, op: llvm.CallIntrinsic) -> str:
    types = [w.type(value.type) for value in op.arguments]
    callee = w.context.declare_any(op.intrinsic, _returned(w, op), types)
    return _intrinsic_call(w, op, callee, list(zip(types, map(w.names.__getitem__, op.arguments), strict=True)))


def _align(arguments: list[tuple[str, str]], position: int, alignment: int) -> None:
    type, pointer = arguments[position]
    arguments[position] = type, f"align {alignment} {pointer}"


def _intrinsic_arguments(w: InstructionWriter, op: llvm.Intrinsic) -> list[tuple[str, str]]:
    if isinstance(op, llvm.NoAliasScopeDeclaration):
        return [("metadata", w.context.metadata.scope_list([op.scope]))]
    arguments = []
    for each in op.call_arguments:
        type = each.type if isinstance(each, Value) else each.value_type
        assert type
        text = w.names[each] if isinstance(each, Value) else w.context.constants.of_attribute(each, type)
        arguments.append((w.type(type), text))
    if isinstance(op, llvm.MaskedAccess):
        position = int(isinstance(op, llvm.MaskedStore | llvm.MaskedScatter))
        _align(arguments, position, op.alignment or 1)
        arguments += [(_returned(w, op), "poison")] * (3 - len(arguments))
    if isinstance(op, llvm.MatrixLoad | llvm.MatrixStore):
        matrix = op.matrix if isinstance(op, llvm.MatrixStore) else op.result
        _align(arguments, int(isinstance(op, llvm.MatrixStore)), DataLayout.at(op).of(matrix.type.scalar).alignment)
    if isinstance(op, llvm.RoundingCast):
        arguments.append(("metadata", f'!"round.{op.rounding}"'))
    if isinstance(op, llvm.ConstrainedCast):
        arguments.append(("metadata", f'!"fpexcept.{op.exceptions}"'))
    return arguments


@_writes(llvm.Intrinsic)
def _intrinsic(w: InstructionWriter, op: llvm.Intrinsic) -> str:
    arguments, suffixes = _intrinsic_arguments(w, op), list(map(mangled, op.overloaded_types))
    signature = _returned(w, op), [type for type, _ in arguments]
    if all(suffixes):
        callee = w.context.declare(".".join([op.llvm_name, *filter(None, suffixes)]), *signature)
    else:
        callee = w.context.declare_any(op.llvm_name, *signature)
    return _intrinsic_call(w, op, callee, arguments) + " strictfp" * isinstance(op, llvm.ConstrainedCast)
