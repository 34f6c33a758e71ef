"""Lowers functions, calls and returns. Several results become one struct."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.to_llvm import wrappers
from pyopt.conversions.to_llvm.representations import ALIGNED, ALLOCATED, BarePointer
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.unranked import Unranked
from pyopt.dialects import func, llvm
from pyopt.interfaces.calls import FunctionLike, unless_all_empty
from pyopt.interfaces.views import behind_views
from pyopt.ir.attributes import TRUE, Attribute, DictionaryAttr, TypeAttr
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.declare.invariants import verify_property_kinds
from pyopt.ir.diagnostics import CompileError, report
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType
from pyopt.ir.types import NumberType, Type
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()

#: On a function, asks for bare pointers as the option does for all.
BARE_POINTERS = "llvm.bareptr"
_CONSUMED = _LINKAGE, _VARIADIC, _NO_EFFECTS = "llvm.linkage", "func.varargs", "llvm.readnone"
_TYPED_ATTRIBUTES = ("llvm.byval", "llvm.byref", "llvm.sret", "llvm.inalloca")


def uses_bare_pointers(function: Op | None, b: LLVMRewriter) -> bool:
    return b.options.bare_calls or (function is not None and BARE_POINTERS in function.attributes)


def _stays(function: Op | None, b: LLVMRewriter) -> bool:
    """Whether it is a function that cannot be lowered. Then no op of llvm may refer to it."""
    if not isinstance(function, func.Func):
        return False
    bare = uses_bare_pointers(function, b)
    return not all(b.types.can_pass(type, bare) for type in (*function.argument_types, *function.result_types))


def _is_variadic(function: Op) -> bool:
    if isinstance(function, llvm.Func):
        return function.function_type.is_variadic
    return function.attributes.get(_VARIADIC) is TRUE


def why_not_bare(function: func.Func, *, allow_unranked_arguments: bool = False) -> tuple[str, Value | None] | None:
    """The first argument or result that cannot be a bare pointer, as a message and, if it has one, its value."""
    for noun, types in (("argument", function.argument_types), ("result", function.result_types)):
        for position, type in enumerate(types):
            if isinstance(type, UnrankedMemRefType) and not (allow_unranked_arguments and noun == "argument"):
                reason = "has no static rank"
            elif isinstance(type, MemRefType) and not BarePointer.accepts(type):
                reason = f"has a dynamic {'layout' if type.is_static else 'size'}"
            else:
                continue
            value = function.body.arguments[position] if noun == "argument" and not function.is_external else None
            return f"{noun} {position} of @{function.sym_name} cannot be a bare pointer: '{type}' {reason}", value
    return None


@patterns(func.Func)
def function(op: func.Func, b: LLVMRewriter) -> bool:
    bare = uses_bare_pointers(op, b)
    if _stays(op, b):
        if bare and (problem := why_not_bare(op)):
            warning = op.warning(f"{problem[0]}, so the function is not lowered")
            report(warning.hint("give it a static shape, or drop use-bare-ptr-memref-call-conv to pass a descriptor"))
        return False
    linkage = op.attributes.get(_LINKAGE, llvm.LinkageAttr("external"))
    if not isinstance(linkage, llvm.LinkageAttr):
        raise op.plain_error(f"Contains {_LINKAGE} attribute not of type LLVM::LinkageAttr")
    groups = [b.types.argument_types(type, bare) for type in op.argument_types]
    inputs = tuple([type for group in groups for type in group])
    lowered = llvm.Func(
        op.sym_name,
        llvm.FuncType(b.types.result_type(op.result_types, bare), inputs, _is_variadic(op)),
        op.body.take(),
        unless_all_empty(_argument_attributes(op, groups, bare, b)),
        op.res_attrs if len(op.result_types) == 1 else None,
        sym_visibility=None if op.visibility == "public" else op.visibility,
        linkage=linkage.value,
        no_inline=op.no_inline and b.options.complete,
    )
    attributes = {name: value for name, value in op.attributes.items() if name not in _CONSUMED}
    if _NO_EFFECTS in op.attributes:
        lowered.memory_effects = llvm.MemoryEffects.of(**dict.fromkeys(llvm.MemoryEffects.members, "none"))
    b.symbols.insert(b.module, b.insert(lowered.with_attributes(attributes)))
    if not lowered.is_external:
        b.convert_block(lowered.body.entry, groups)
    if lowered.is_external and wrappers.C_INTERFACE in op.attributes and not bare:
        # It is about to get a body, and a linkage of its own.
        lowered.linkage = "external"
    _check_llvm_parts(op, lowered)
    if wrappers.C_INTERFACE in op.attributes:
        if bare and not b.options.complete:
            warning = op.warning(f"no C wrapper is made for @{op.sym_name}, because it uses bare pointers")
            report(warning.hint("call the function itself, or use --convert-std-to-llvm=use-bare-ptr, which makes one"))
        else:
            wrappers.add_wrapper(op, lowered, attributes, bare, b)
    b.erase(op)
    return True


def _check_llvm_parts(original: func.Func, lowered: llvm.Func) -> None:
    """What a `func.func` already holds of LLVM is not checked until the function is LLVM's too."""
    try:
        verify_property_kinds(lowered)
        FunctionLike.verify_interface(lowered)
        lowered.verify()
        for block in lowered.body:
            if isinstance(block.last, llvm.Return):
                block.last.verify()
    except CompileError as error:
        raise error.hint(f"lowering turns '{original.function_type}' into '{lowered.function_type}'") from None


def _argument_attributes(
    op: func.Func, groups: Sequence[Sequence[Type]], bare: bool, b: LLVMRewriter
) -> list[DictionaryAttr]:
    def converted(name: str, value: Attribute) -> Attribute:
        type = b.types.convert(value.value) if name in _TYPED_ATTRIBUTES and isinstance(value, TypeAttr) else None
        return TypeAttr(type) if type else value

    dictionaries = []
    for type, group, attributes in zip(op.argument_types, groups, op.argument_attributes, strict=True):
        if isinstance(type, MemRefType) and b.options.complete:
            holder = b.types.passed_as(type, bare).data_argument()
        else:
            holder = 0 if len(group) == 1 else None
        kept = DictionaryAttr.of({name: converted(name, value) for name, value in attributes.entries})
        dictionaries += [kept if position == holder else DictionaryAttr() for position in range(len(group))]
    return dictionaries


@patterns(func.Constant)
def function_address(op: func.Constant, b: LLVMRewriter) -> bool:
    if _stays(b.symbols.lookup(op, op.value), b):
        return False
    b.replace_with(op, llvm.AddressOf(op.value).with_attributes(op.attributes))
    return True


@patterns(func.Call, func.CallIndirect)
def call(op: func.Call | func.CallIndirect, b: LLVMRewriter) -> bool:
    name = op.callee if isinstance(op, func.Call) else None
    callee = b.symbols.lookup(op, name) if name else None
    bare = uses_bare_pointers(callee, b)
    checked = [value.type for value in op.operands if isinstance(value.type, UnrankedMemRefType)]
    if _stays(callee, b) or not all(b.types.can_pass(type, bare) for type in (*checked, *types_of(op.outputs))):
        return False
    arguments = [part for value in op.operands for part in b.to_arguments(value.type, b.converted(value), bare)]
    result_type = b.types.result_type(types_of(op.outputs), bare)
    lowered = b.insert(llvm.Call(name, arguments, None if result_type is llvm.VOID else result_type))
    lowered.with_attributes(op.attributes)
    if isinstance(op, func.Call):
        lowered.no_inline = op.no_inline
    if callee and _is_variadic(callee):
        lowered.variadic_type = llvm.FuncType(result_type, types_of(arguments), True)
    if len(arguments) == len(op.operands) and len(op.outputs) <= 1:
        lowered.arg_attrs, lowered.res_attrs = op.arg_attrs, op.res_attrs
    returned = b.unpack_results(lowered.results, len(op.outputs))
    b.replace(op, [_received(b, old.type, new, bare) for old, new in zip(op.outputs, returned, strict=True)])
    return True


def _received(b: LLVMRewriter, type: Type, value: Value, bare: bool) -> Value:
    if isinstance(type, MemRefType):
        return b.types.passed_as(type, bare)(b, type, value).held_as(b.types.representation(type)).value
    return Unranked(b, type, value).moved_to_stack() if isinstance(type, UnrankedMemRefType) else value


@patterns(func.Return)
def return_(op: func.Return, b: LLVMRewriter) -> bool:
    bare, types = uses_bare_pointers(op.enclosing(llvm.Func), b), types_of(op.values)
    checked = [type for type in types if len(types) > 1 or isinstance(type, UnrankedMemRefType)]
    if not all(b.types.can_pass(type, bare) for type in checked):
        return False
    values = [_returned(op, value, bare, b) for value in op.values]
    packed = b.struct(b.types.result_type(types, bare), values) if len(values) > 1 else next(iter(values), None)
    b.replace_with(op, llvm.Return(packed).with_attributes(op.attributes))
    return True


def _returned(op: func.Return, value: Value, bare: bool, b: LLVMRewriter) -> Value:
    if isinstance(value.type, UnrankedMemRefType):
        return b.unranked(value).moved_to_heap()
    if not (bare and isinstance(value.type, MemRefType) and BarePointer.accepts(value.type)):
        return b.converted(value)
    if b.options.complete:
        return b.memref(value).read(ALIGNED)
    if _has_padding(value):
        problem = "a bare pointer returns the start of the allocation, but this buffer's data lies further in"
        cure = "--convert-std-to-llvm=use-bare-ptr returns a pointer that can be both read and freed"
        report(op.warning(problem).hint(cure))
    return b.memref(value).read(ALLOCATED)


def _has_padding(memref: Value) -> bool:
    """Whether it is known to come from an allocation that is aligned by skipping bytes."""
    origin = behind_views(memref).op
    if origin and origin.name == "memref.alloc":
        return "alignment" in origin.properties or not isinstance(memref.type.scalar, NumberType)
    # The allocation may have been lowered already.
    descriptor = origin.operands[0] if isinstance(origin, UnrealizedCast) and origin.operands else memref
    while insertion := descriptor.defined_by(llvm.InsertValue):
        if insertion.position == (1,):
            return isinstance(insertion.value.op, llvm.IntToPtr)
        descriptor = insertion.container
    return False
