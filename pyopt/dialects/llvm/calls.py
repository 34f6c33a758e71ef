"""Calls of functions, of intrinsics by name, and of inline assembly."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from pyopt.dialects.cf.ops import verify_branch_weights
from pyopt.dialects.llvm.arithmetic import HasFastMath
from pyopt.dialects.llvm.attributes.debug_info import has_subprogram
from pyopt.dialects.llvm.attributes.flags import (
    ASM_DIALECT,
    CALLING_CONVENTION,
    TAIL_CALL,
    TailCallAttr,
    other_attributes,
    words,
)
from pyopt.dialects.llvm.attributes.metadata import MemoryEffects
from pyopt.dialects.llvm.constraints import AnyLLVM, Pointer
from pyopt.dialects.llvm.functions import FUNC_TYPE, Func, Landingpad, parse_calling_convention
from pyopt.dialects.llvm.globals import Alias, IFunc
from pyopt.dialects.llvm.memory import HasAliasInfo
from pyopt.dialects.llvm.types import VOID, FuncType, PointerType
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.calls import CallLike, Dictionaries, unless_all_empty
from pyopt.ir.attributes import Attribute, DictionaryAttr, StringAttr, SymbolRefAttr
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.declare.fields import (
    Operand,
    OperandGroups,
    Operands,
    OptionalResult,
    Property,
    Result,
    Successor,
    operand,
    operand_groups,
    operands,
    optional_result,
    prop,
    result,
    successor,
)
from pyopt.ir.declare.kinds import ARRAY, DENSE_I32S, DICTIONARY_ARRAY, FLAG, FLAT_SYMBOL, STRING
from pyopt.ir.effects import Effect
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.symbols import SymbolTables, SymbolUser
from pyopt.ir.types import NONE, Type
from pyopt.support.text import quote, symbol
from pyopt.syntax.functions import annotated_results, annotated_types, parse_results
from pyopt.syntax.parser import Parser, ValueRef
from pyopt.syntax.printer import Printer

_SHOWN = "callee CConv TailCallKind var_callee_type op_bundle_tags arg_attrs res_attrs intrin"


class HasParameterAttributes(Op):
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None, kw_only=True)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None, kw_only=True)

    def signature_text(self, p: Printer, arguments: Sequence[Value]) -> str:
        def padded(dictionaries: Dictionaries, values: Sequence[Value]) -> Sequence[DictionaryAttr]:
            return (*(dictionaries or ()), *[DictionaryAttr()] * len(values))[: len(values)]

        inputs = annotated_types(p, types_of(arguments), padded(self.arg_attrs, arguments))
        results = self.results and annotated_results(p, types_of(self.results), padded(self.res_attrs, self.results))
        return f"({inputs}) -> {results or '()'}"


class _Signature(NamedTuple):
    callee_operands: list[Value]
    result: Type | None
    arg_attrs: Dictionaries
    res_attrs: Dictionaries


def _parse_signature(p: Parser, arguments: Sequence[ValueRef], callee: ValueRef | None = None) -> _Signature:
    """`: (t {attributes}) -> u`, with the type of an indirect `callee` first."""
    p.expect(":")
    start = p.position
    pointer_type = p.type() if callee else NONE
    if callee and not p.accept(","):
        raise p.error("expected indirect call to have 2 trailing types", start)
    target = [p.resolve(callee, pointer_type)] if callee else []
    inputs = p.delimited("()", lambda: (p.type(), p.dictionary()))
    results = parse_results(p) if p.accept("->") else []
    if len(results) > 1:
        raise p.error("expected function with 0 or 1 result", start)
    if results and results[0][0] is VOID:
        raise p.error("expected a non-void result type", start)
    return _Signature(
        [*target, *p.resolve_all(arguments, [type for type, _ in inputs], p.op_start)],
        results[0][0] if results else None,
        unless_all_empty([attributes for _, attributes in inputs]),
        unless_all_empty([attributes for _, attributes in results]),
    )


class HasBundles(Op):
    """An op whose last operands are in tagged groups: `["tag"(%a : t)]`."""

    bundle_tags: Property[tuple[Attribute, ...] | None] = prop(ARRAY, default=None, name="op_bundle_tags", kw_only=True)

    @property
    def bundle_operands(self) -> Sequence[Sequence[Value]]:
        # Each op declares the field itself, since it has to come after its other operands.
        field = self.schema.operands[-1]
        assert isinstance(field, OperandGroups)
        return field.__get__(self)

    def verify_interface(self) -> None:
        tags = self.bundle_tags or ()
        if not all(isinstance(tag, StringAttr) for tag in tags):
            raise self.plain_error("operand bundle tag must be a StringAttr")
        if len(tags) != len(self.bundle_operands):
            count = len(self.bundle_operands)
            raise self.plain_error(f"expected {count} operand bundle tags, but actually got {len(tags)}")

    @staticmethod
    def parse_bundles(p: Parser) -> tuple[list[list[Value]], tuple[Attribute, ...] | None]:
        tags: list[Attribute] = []

        def bundle() -> list[Value]:
            if (tag := p.accept_string()) is None:
                raise p.error("expect operand bundle tag")
            tags.append(StringAttr(tag))
            p.expect("(")
            if p.accept(")"):
                return []
            refs = p.operands()
            p.expect(":")
            types = p.types()
            p.expect(")")
            if len(types) != len(refs):
                place = f"operand bundle operands for operand bundle #{len(tags) - 1}"
                raise p.error(f"expected {len(refs)} types for {place}, but actually got {len(types)}", p.op_start)
            return p.resolve_all(refs, types)

        return p.delimited("[]", bundle) if p.at("[") else [], tuple(tags) or None

    def bundles_text(self, p: Printer) -> str:
        bundles = zip(self.bundle_tags or (), self.bundle_operands, strict=True)
        texts = [f"{p.attribute(tag)}({p.typed_values(values) if values else ''})" for tag, values in bundles]
        return f" [{', '.join(texts)}]" if texts else ""


class FunctionCall(CallLike, HasParameterAttributes, HasBundles):
    #: None for an indirect call, whose first operand is the function.
    callee: Property[str | None] = prop(FLAT_SYMBOL, default=None)
    callee_operands: Operands = operands(AnyLLVM, default=())
    result: OptionalResult = optional_result(AnyLLVM, default=None)
    variadic_type: Property[FuncType | None] = prop(FUNC_TYPE, default=None, name="var_callee_type", kw_only=True)
    calling_convention: Property[str] = prop(CALLING_CONVENTION, default="ccc", name="CConv", kw_only=True)

    @property
    def call_target(self) -> SymbolRefAttr | Value:
        return self.callee_operands[0] if self.callee is None else SymbolRefAttr(self.callee)

    @property
    def call_operands(self) -> Sequence[Value]:
        return self.callee_operands[self.callee is None :]

    @property
    def callee_type(self) -> FuncType:
        return self.variadic_type or FuncType(self.result.type if self.result else VOID, types_of(self.call_operands))

    def verify(self) -> None:
        if self.callee is None:
            if not self.callee_operands:
                raise self.error("must have either a `callee` attribute or at least an operand")
            if not isinstance(pointer := self.callee_operands[0].type, PointerType):
                raise self.error(f"indirect call expects a pointer as callee: '{pointer}'")
        if (type := self.variadic_type) is None:
            return
        if not type.is_variadic:
            raise self.error("expected var_callee_type to be a variadic function type")
        if len(type.inputs) > len(self.call_operands):
            raise self.error(f"expected var_callee_type to have at most {len(self.call_operands)} parameters")
        for expected, value in zip(type.inputs, self.call_operands, strict=False):
            if expected is not value.type:
                raise self.error(f"var_callee_type parameter type mismatch: '{expected}' != '{value.type}'")
        if self.result is None and type.results:
            raise self.error("expected var_callee_type to return void")
        if self.result and self.result.type is not type.result:
            raise self.error(f"var_callee_type return type mismatch: '{type.result}' != '{self.result.type}'")

    def target_text(self, p: Printer, tail_call: str = "") -> str:
        convention = "" if self.calling_convention == "ccc" else self.calling_convention
        target = p.value(self.callee_operands[0]) if self.callee is None else symbol(self.callee)
        return f"{words(convention, tail_call, target)}({p.values(self.call_operands)})"

    def trailer_text(self, p: Printer) -> str:
        variadic = f" vararg({p.type(self.variadic_type)})" if self.variadic_type else ""
        text = f"{variadic}{self.bundles_text(p)}{other_attributes(p, self, _SHOWN)} : "
        pointer = f"{p.type(self.callee_operands[0].type)}, " if self.callee is None else ""
        return text + pointer + self.signature_text(p, self.call_operands)


def _parse_target(p: Parser) -> tuple[str | None, ValueRef | None, list[ValueRef]]:
    pointer = p.accept_operand()
    name = None if pointer else FLAT_SYMBOL.parse(p, "callee").root
    return name, pointer, p.operands("()")


def _parse_trailer(p: Parser, arguments: Sequence[ValueRef], pointer: ValueRef | None) -> dict[str, Any]:
    """What `FunctionCall.trailer_text` writes, as arguments for the op's constructor."""
    variadic_type = None
    if p.accept_keyword("vararg"):
        p.expect("(")
        variadic_type = p.type_of(FuncType, "llvm.func")
        p.expect(")")
    bundles, tags = HasBundles.parse_bundles(p)
    p.attr_dict()
    signature = _parse_signature(p, arguments, pointer)
    return {"variadic_type": variadic_type, "bundles": bundles, "bundle_tags": tags, **signature._asdict()}


class Call(FunctionCall, HasFastMath, HasAliasInfo, SymbolUser, name="llvm.call"):
    bundles: OperandGroups = operand_groups(AnyLLVM, sizes="op_bundle_sizes", default=())
    tail_call: Property[str] = prop(TAIL_CALL, default="none", name="TailCallKind")
    memory_effects: Property[MemoryEffects | None] = prop(MemoryEffects.kind(), default=None)
    convergent: Property[bool] = prop(FLAG, default=False)
    no_unwind: Property[bool] = prop(FLAG, default=False)
    will_return: Property[bool] = prop(FLAG, default=False)
    no_inline: Property[bool] = prop(FLAG, default=False)
    always_inline: Property[bool] = prop(FLAG, default=False)
    inline_hint: Property[bool] = prop(FLAG, default=False)

    @staticmethod
    def to(function: Func, arguments: Sequence[Value]) -> Call:
        type = function.function_type
        result_type = None if type.result is VOID else type.result
        return Call(function.sym_name, arguments, result_type, variadic_type=type if type.is_variadic else None)

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        if self.callee is None:
            return
        callee = symbols.lookup(self, self.callee)
        type, arguments = self._type_of(callee), self.callee_operands
        if isinstance(callee, Func):
            self._verify_debug_location(callee)
        if type.is_variadic and not self.variadic_type:
            raise self.error("missing var_callee_type attribute for vararg call")
        if len(arguments) < len(type.inputs) or (len(arguments) > len(type.inputs) and not type.is_variadic):
            expecting = "varargs callee (expecting at least" if type.is_variadic else "callee (expecting"
            raise self.error(f"incorrect number of operands ({len(arguments)}) for {expecting}: {len(type.inputs)})")
        for index, (value, expected) in enumerate(zip(arguments, type.inputs, strict=False)):
            if value.type is not expected:
                raise self.error(f"operand type mismatch for operand {index}: '{value.type}' != '{expected}'")
        if self.result is None:
            if type.results:
                raise self.error("expected function call to produce a value")
        elif not type.results:
            raise self.error("calling function with void result must not produce values")
        elif self.result.type is not type.result:
            raise self.error(f"result type mismatch: '{self.result.type}' != '{type.result}'")

    def _verify_debug_location(self, callee: Func) -> None:
        if self.loc is not UNKNOWN_LOCATION or callee.is_external or not (caller := self.enclosing(Func)):
            return
        if has_subprogram(caller.loc) and has_subprogram(callee.loc):
            raise self.plain_error(
                "inlinable function call in a function with a DISubprogram location must have a debug location"
            )

    def _type_of(self, callee: Op | None) -> FuncType:
        if callee is None:
            raise self.error(f"'{self.callee}' does not reference a symbol in the current scope")
        if not isinstance(callee, Func | IFunc | Alias):
            raise self.error(f"'{self.callee}' does not reference a valid LLVM function or IFunc")
        type = callee.alias_type if isinstance(callee, Alias) else callee.function_type
        if not isinstance(type, FuncType):
            raise self.error(f"callee does not have a functional type: '{type}'")
        return type

    @classmethod
    def parse(cls, p: Parser) -> Op:
        convention, tail_call = parse_calling_convention(p), p.accept_keyword(*TailCallAttr.cases) or "none"
        name, pointer, arguments = _parse_target(p)
        return cls(name, tail_call=tail_call, calling_convention=convention, **_parse_trailer(p, arguments, pointer))

    def print(self, p: Printer) -> None:
        p.write(self.target_text(p, "" if self.tail_call == "none" else self.tail_call) + self.trailer_text(p))


class Invoke(FunctionCall, Branch, name="llvm.invoke"):
    normal_destination: Successor = successor(kw_only=True)
    normal_arguments: Operands = operands(AnyLLVM, default=())
    unwind_destination: Successor = successor(kw_only=True)
    unwind_arguments: Operands = operands(AnyLLVM, default=())
    bundles: OperandGroups = operand_groups(AnyLLVM, sizes="op_bundle_sizes", default=())
    branch_weights: Property[tuple[int, ...] | None] = prop(DENSE_I32S, default=None)

    def successor_operands(self, index: int) -> Sequence[Value]:
        return self.unwind_arguments if index else self.normal_arguments

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        if index:
            self.unwind_arguments = values
        else:
            self.normal_arguments = values

    def verify(self) -> None:
        verify_branch_weights(self, self.branch_weights)
        super().verify()
        if (first := self.unwind_destination.first) is None:
            raise self.plain_error("must have at least one operation in unwind destination")
        if not isinstance(first, Landingpad):
            raise self.plain_error("first operation in unwind destination should be a llvm.landingpad operation")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        convention, (name, pointer, arguments) = parse_calling_convention(p), _parse_target(p)
        p.expect_keyword("to")
        normal, normal_arguments = p.successor_and_operands()
        p.expect_keyword("unwind")
        unwind, unwind_arguments = p.successor_and_operands()
        return cls(
            name,
            normal_destination=normal,
            normal_arguments=normal_arguments,
            unwind_destination=unwind,
            unwind_arguments=unwind_arguments,
            calling_convention=convention,
            **_parse_trailer(p, arguments, pointer),
        )

    def print(self, p: Printer) -> None:
        p.write(f"{self.target_text(p)} to {p.successor(self.normal_destination, self.normal_arguments)}")
        p.write(f" unwind {p.successor(self.unwind_destination, self.unwind_arguments)}{self.trailer_text(p)}")


class CallIntrinsic(HasFastMath, HasParameterAttributes, HasBundles, name="llvm.call_intrinsic"):
    intrinsic: Property[str] = prop(STRING, name="intrin")
    arguments: Operands = operands(AnyLLVM)
    result: OptionalResult = optional_result(AnyLLVM, default=None)
    bundles: OperandGroups = operand_groups(AnyLLVM, sizes="op_bundle_sizes", default=())

    def verify(self) -> None:
        if not self.intrinsic.startswith("llvm."):
            raise self.error("intrinsic name must start with 'llvm.'")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        name, arguments = p.attribute_of(StringAttr, NONE).value, p.operands("()")
        bundles, tags = cls.parse_bundles(p)
        p.attr_dict()
        values, result_type, arg_attrs, res_attrs = _parse_signature(p, arguments)
        return cls(name, values, result_type, bundles, bundle_tags=tags, arg_attrs=arg_attrs, res_attrs=res_attrs)

    def print(self, p: Printer) -> None:
        p.write(f" {quote(self.intrinsic)}({p.values(self.arguments)}){self.bundles_text(p)}")
        p.write(f"{other_attributes(p, self, _SHOWN)} : {self.signature_text(p, self.arguments)}")


class InlineAsm(Op, name="llvm.inline_asm"):
    assembly: Property[str] = prop(STRING, name="asm_string")
    constraints: Property[str] = prop(STRING)
    arguments: Operands = operands(AnyLLVM, default=())
    result: OptionalResult = optional_result(AnyLLVM, default=None)
    has_side_effects: Property[bool] = prop(FLAG, default=False)
    is_align_stack: Property[bool] = prop(FLAG, default=False)
    tail_call: Property[str] = prop(TAIL_CALL, default="none", name="tail_call_kind")
    asm_dialect: Property[str | None] = prop(ASM_DIALECT, default=None)
    operand_attrs: Property[tuple[Attribute, ...] | None] = prop(ARRAY, default=None)
    syntax = """(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)?
                (`tail_call_kind` `=` $tail_call^)? (`asm_dialect` `=` $asm_dialect^)?
                (`operand_attrs` `=` $operand_attrs^)? attr-dict
                $assembly `,` $constraints $arguments `:` functional-type(operands, results)"""

    def effects(self) -> Sequence[Effect]:
        return [Effect("write"), Effect("read")] if self.has_side_effects else []

    def verify(self) -> None:
        if self.tail_call == "musttail":
            raise self.error("tail call kind 'musttail' is not supported by this operation")


class VaArg(Op, name="llvm.va_arg"):
    argument_list: Operand = operand(Pointer)
    result: Result = result(AnyLLVM)
    syntax = "$argument_list attr-dict `:` functional-type(operands, results)"
