"""Functions, and what they share with the other global values."""

from __future__ import annotations

from pyopt.dialects.llvm.attributes.flags import (
    CALLING_CONVENTION,
    LINKAGE,
    UNNAMED_ADDRESS,
    VISIBILITY,
    CallingConventionAttr,
    FramePointerAttr,
    LinkageAttr,
    UnwindTableAttr,
    other_attributes,
    words,
)
from pyopt.dialects.llvm.attributes.metadata import (
    BlockTagAttr,
    MemoryEffects,
    TargetFeatures,
    VectorTypeHint,
    VScaleRange,
)
from pyopt.dialects.llvm.branches import Resume
from pyopt.dialects.llvm.constraints import AnyLLVM
from pyopt.dialects.llvm.types import VOID, ArrayType, FuncType, is_argument_type, is_compatible, is_result_type
from pyopt.interfaces.calls import Dictionaries, FunctionLike
from pyopt.ir.attributes import Attribute, IntegerAttr, SymbolRefAttr
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.declare.fields import (
    Body,
    Operands,
    OptionalOperand,
    Property,
    Result,
    operands,
    optional_operand,
    prop,
    region,
    result,
)
from pyopt.ir.declare.kinds import (
    ARRAY,
    BOOL,
    DENSE_I32S,
    DICTIONARY_ARRAY,
    FLAG,
    FLAT_SYMBOL,
    INT32,
    INT64,
    STRING,
    SYMBOL,
    SYMBOL_NAME,
    TypeKind,
)
from pyopt.ir.dialect import DialectKind
from pyopt.ir.symbols import Symbol, SymbolTables, SymbolUser
from pyopt.ir.types import I32
from pyopt.support.text import symbol
from pyopt.syntax.functions import Signature, parse_body, parse_signature, print_body, print_signature
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

FUNC_TYPE = TypeKind("type attribute of LLVM function type", FuncType)
_TARGET_FEATURES = DialectKind("LLVM target features attribute", TargetFeatures)


class GlobalValue(Symbol):
    """A function, variable, alias or ifunc."""

    sym_name: Property[str] = prop(SYMBOL_NAME)
    linkage: Property[str] = prop(LINKAGE, kw_only=True)
    llvm_visibility: Property[str] = prop(VISIBILITY, default="", name="visibility_", kw_only=True)
    unnamed_addr: Property[str | None] = prop(UNNAMED_ADDRESS, default=None, kw_only=True)
    dso_local: Property[bool] = prop(FLAG, default=False, kw_only=True)


def parse_linkage(p: Parser) -> tuple[str, str]:
    """The linkage and the visibility."""
    return p.accept_keyword(*LinkageAttr.cases) or "external", p.accept_keyword("hidden", "protected") or ""


def parse_unnamed_addr(p: Parser) -> str:
    return p.accept_keyword(*UNNAMED_ADDRESS.cases) or ""


def parse_calling_convention(p: Parser) -> str:
    return p.accept_keyword(*CallingConventionAttr.cases) or "ccc"


def parse_comdat(p: Parser) -> SymbolRefAttr | None:
    if not p.accept_keyword("comdat"):
        return None
    p.expect("(")
    comdat = p.attribute_of(SymbolRefAttr)
    p.expect(")")
    return comdat


class InComdat(SymbolUser):
    comdat: Property[SymbolRefAttr | None] = prop(SYMBOL, default=None, kw_only=True)

    @property
    def comdat_text(self) -> str:
        return f" comdat({self.comdat})" if self.comdat else ""

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        selector = self.comdat and symbols.lookup(self, self.comdat)
        if self.comdat and not (selector and selector.name == "llvm.comdat_selector"):
            raise self.plain_error("expected comdat symbol")


class Func(GlobalValue, FunctionLike, InComdat, name="llvm.func"):
    function_type: Property[FuncType] = prop(FUNC_TYPE)
    body: Body = region()
    linkage: Property[str] = prop(LINKAGE, default="external", kw_only=True)
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    calling_convention: Property[str] = prop(CALLING_CONVENTION, default="ccc", name="CConv")
    sym_visibility: Property[str | None] = prop(STRING, default=None)
    personality: Property[str | None] = prop(FLAT_SYMBOL, default=None)
    garbage_collector: Property[str | None] = prop(STRING, default=None, name="garbageCollector")
    passthrough: Property[tuple[Attribute, ...] | None] = prop(ARRAY, default=None)
    function_entry_count: Property[int | None] = prop(INT64, default=None)
    memory_effects: Property[MemoryEffects | None] = prop(MemoryEffects.kind(), default=None)
    section: Property[str | None] = prop(STRING, default=None)
    alignment: Property[int | None] = prop(INT64, default=None)
    vscale_range: Property[VScaleRange | None] = prop(VScaleRange.kind(), default=None)
    frame_pointer: Property[str | None] = prop(FramePointerAttr.kind(), default=None)
    uwtable_kind: Property[str | None] = prop(UnwindTableAttr.kind(), default=None)
    target_cpu: Property[str | None] = prop(STRING, default=None)
    tune_cpu: Property[str | None] = prop(STRING, default=None)
    target_features: Property[TargetFeatures | None] = prop(_TARGET_FEATURES, default=None)
    reciprocal_estimates: Property[str | None] = prop(STRING, default=None)
    prefer_vector_width: Property[str | None] = prop(STRING, default=None)
    no_infs_fp_math: Property[bool | None] = prop(BOOL, default=None)
    no_nans_fp_math: Property[bool | None] = prop(BOOL, default=None)
    no_signed_zeros_fp_math: Property[bool | None] = prop(BOOL, default=None)
    denormal_fp_math: Property[str | None] = prop(STRING, default=None)
    denormal_fp_math_f32: Property[str | None] = prop(STRING, default=None)
    fp_contract: Property[str | None] = prop(STRING, default=None)
    instrument_function_entry: Property[str | None] = prop(STRING, default=None)
    instrument_function_exit: Property[str | None] = prop(STRING, default=None)
    convergent: Property[bool] = prop(FLAG, default=False)
    no_inline: Property[bool] = prop(FLAG, default=False)
    always_inline: Property[bool] = prop(FLAG, default=False)
    inline_hint: Property[bool] = prop(FLAG, default=False)
    no_unwind: Property[bool] = prop(FLAG, default=False)
    will_return: Property[bool] = prop(FLAG, default=False)
    optimize_none: Property[bool] = prop(FLAG, default=False)
    arm_streaming: Property[bool] = prop(FLAG, default=False)
    arm_locally_streaming: Property[bool] = prop(FLAG, default=False)
    arm_streaming_compatible: Property[bool] = prop(FLAG, default=False)
    arm_new_za: Property[bool] = prop(FLAG, default=False)
    arm_in_za: Property[bool] = prop(FLAG, default=False)
    arm_out_za: Property[bool] = prop(FLAG, default=False)
    arm_inout_za: Property[bool] = prop(FLAG, default=False)
    arm_preserves_za: Property[bool] = prop(FLAG, default=False)
    vec_type_hint: Property[VectorTypeHint | None] = prop(VectorTypeHint.kind(), default=None)
    work_group_size_hint: Property[tuple[int, ...] | None] = prop(DENSE_I32S, default=None)
    reqd_work_group_size: Property[tuple[int, ...] | None] = prop(DENSE_I32S, default=None)
    intel_reqd_sub_group_size: Property[int | None] = prop(INT32, default=None)

    def verify(self) -> None:
        if self.linkage == "common":
            raise self.error("functions cannot have 'common' linkage")
        if self.is_external:
            if self.linkage not in ("external", "extern_weak"):
                raise self.error("external functions must have 'external' or 'extern_weak' linkage")
        elif self.no_inline and self.always_inline:
            raise self.plain_error("no_inline and always_inline attributes are incompatible")
        elif self.optimize_none and not self.no_inline:
            raise self.error("with optimize_none must also be no_inline")

    def verify_regions(self) -> None:
        exception_type, tags = None, set()
        for op in self.body.walk():
            if isinstance(op, Landingpad | Resume):
                role, type = ("input", op.value.type) if isinstance(op, Resume) else ("result", op.result.type)
                if type is not (exception_type := exception_type or type):
                    raise self.plain_error(f"'{op.name}' should have a consistent {role} type inside a function")
            elif isinstance(op, BlockTag):
                if op.tag in tags:
                    raise op.plain_error(f"duplicate block tag '{op.tag.get('id')}' in the same function: ")
                tags.add(op.tag)
        for index, argument in enumerate(self.body.arguments):
            if not is_compatible(argument.type):
                raise self.error(f"entry block argument #{index} is not of LLVM type")
        # Only the generic form can say this, and the custom form would not read back.
        if not all(map(is_compatible, self.function_type.parts)):
            raise self.error("has a signature with a type that is not an LLVM type")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        (linkage, visibility), unnamed_addr = parse_linkage(p), parse_unnamed_addr(p)
        convention, start = parse_calling_convention(p), p.position
        name, signature = p.symbol_name(), parse_signature(p, allow_variadic=True)
        type, vscale_range, comdat = _function_type(p, signature, start), _parse_vscale_range(p), parse_comdat(p)
        p.attr_dict(keyword=True)
        return cls(
            name,
            type,
            parse_body(p, signature),
            signature.argument_attributes,
            signature.result_attributes,
            convention,
            vscale_range=vscale_range,
            linkage=linkage,
            llvm_visibility=visibility,
            unnamed_addr=unnamed_addr,
            comdat=comdat,
        )

    def print(self, p: Printer) -> None:
        linkage = "" if self.linkage == "external" else self.linkage
        convention = "" if self.calling_convention == "ccc" else self.calling_convention
        p.write(words(linkage, self.llvm_visibility, self.unnamed_addr, convention, symbol(self.sym_name)))
        print_signature(p, self, is_variadic=self.function_type.is_variadic)
        if bounds := self.vscale_range:
            p.write(f" vscale_range({bounds.get('minRange').value}, {bounds.get('maxRange').value})")
        shown = "sym_name function_type arg_attrs res_attrs linkage CConv visibility_ unnamed_addr comdat vscale_range"
        p.write(self.comdat_text + other_attributes(p, self, shown, keyword=True))
        print_body(p, self)


def _function_type(p: Parser, signature: Signature, start: int) -> FuncType:
    failure = "failed to construct function type: expected"
    if len(signature.results) > 1:
        raise p.error(f"{failure} zero or one function result", start)
    if not all(map(is_compatible, signature.inputs)):
        raise p.error(f"{failure} LLVM type for function arguments", start)
    result = signature.results[0] if signature.results else VOID
    if not is_compatible(result):
        raise p.error(f"{failure} LLVM type for function results'{result}'", start)
    if not is_result_type(result):
        raise p.error(f"invalid function result type: '{result}'", start)
    if invalid := next((type for type in signature.inputs if not is_argument_type(type)), None):
        raise p.error(f"invalid function argument type: '{invalid}'", start)
    return FuncType(result, signature.inputs, signature.is_variadic)


def _parse_vscale_range(p: Parser) -> VScaleRange | None:
    if not p.accept_keyword("vscale_range"):
        return None
    p.expect("(")
    low = IntegerAttr(p.integer(), I32)
    p.expect(",")
    high = IntegerAttr(p.integer(), I32)
    p.expect(")")
    return VScaleRange.of(minRange=low, maxRange=high)


class Return(Op, name="llvm.return"):
    value: OptionalOperand = optional_operand(AnyLLVM, default=None)
    syntax = "attr-dict ($value^ `:` type($value))?"
    pure = terminator = return_like = True

    def verify(self) -> None:
        function = self.enclosing(Func)
        if function and types_of(self.operands) != (expected := function.result_types):
            problem = "mismatching result types" if self.value else "expected 1 operand"
            error = self.error(problem if expected else "expected no operands")
            raise error.note("when returning from function", function.loc)


class BlockTag(Op, name="llvm.blocktag"):
    tag: Property[BlockTagAttr] = prop(BlockTagAttr.kind())
    syntax = "$tag attr-dict"


def _is_defined_by(value: Value, *names: str) -> bool:
    """By name, for ops whose classes depend on those of this module."""
    return value.op is not None and value.op.name in names


class Landingpad(Op, name="llvm.landingpad"):
    result: Result = result(AnyLLVM)
    clauses: Operands = operands(AnyLLVM, default=())
    cleanup: Property[bool] = prop(FLAG, default=False)

    @staticmethod
    def clause_kind(clause: Value) -> str:
        return "filter" if isinstance(clause.type, ArrayType) else "catch"

    def verify(self) -> None:
        if (function := self.enclosing(Func)) and not function.personality:
            raise self.plain_error("llvm.landingpad needs to be in a function with a personality")
        if not (self.cleanup or self.clauses):
            raise self.plain_error("landingpad instruction expects at least one clause or cleanup attribute")
        for index, clause in enumerate(self.clauses):
            if self.clause_kind(clause) == "filter":
                continue
            if clause.op and clause.op.name == "llvm.bitcast":
                if not _is_defined_by(clause.op.operands[0], "llvm.mlir.addressof"):
                    advice = "global addresses expected as operand to bitcast used in clauses for landingpad"
                    raise self.plain_error("constant clauses expected").note(advice, clause.loc)
            elif not _is_defined_by(clause, "llvm.mlir.zero", "llvm.mlir.addressof"):
                raise self.plain_error(f"clause #{index} is not a known constant - null, addressof, bitcast")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        cleanup = bool(p.accept_keyword("cleanup"))
        clauses: list[Value] = []
        while p.accept("(") and p.accept_keyword("filter", "catch"):
            clauses.append(p.resolve(p.operand(), p.colon_type()))
            p.expect(")")
        p.attr_dict()
        return cls(p.colon_type(), clauses, cleanup)

    def print(self, p: Printer) -> None:
        p.write(" cleanup" * self.cleanup)
        for clause in self.clauses:
            p.write(f" ({self.clause_kind(clause)} {p.typed_values([clause])})")
        p.write(f"{p.attr_dict(self)} : {p.type(self.result.type)}")
