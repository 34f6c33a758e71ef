"""The flags and enumerations of the llvm dialect, and the kinds of property that hold them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

from pyopt.ir.attributes import Attribute, IntegerAttr, StringAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.enums import EnumAttr, Flags, FlagsAttr, IntegerEnum
from pyopt.ir.declare.kinds import Kind
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.types import I32
from pyopt.support.interning import Speller
from pyopt.support.text import keyword_or_string
from pyopt.syntax.format.notations import parse_case
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class KeywordAttr(EnumAttr):
    """An enumeration that messages describe by `cpp_name`, and whose cases may need quotes."""

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        case = parse_case(p, tuple(cls.cases), cls.cpp_name)
        p.expect(">")
        return cls(case)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{keyword_or_string(self.value)}>"


class LinkageAttr(KeywordAttr, name="llvm.linkage"):
    cases = tuple(
        "external available_externally linkonce linkonce_odr weak weak_odr appending internal private extern_weak "
        "common".split()
    )
    summary, cpp_name = "LLVM Linkage specification", "LLVM linkage types"


class CallingConventionAttr(KeywordAttr, name="llvm.cconv"):
    cases = tuple(
        "ccc fastcc coldcc cc_10 cc_11 anyregcc preserve_mostcc preserve_allcc swiftcc cxx_fast_tlscc tailcc "
        "cfguard_checkcc swifttailcc x86_stdcallcc x86_fastcallcc arm_apcscc arm_aapcscc arm_aapcs_vfpcc msp430_intrcc "
        "x86_thiscallcc ptx_kernelcc ptx_devicecc spir_funccc spir_kernelcc intel_ocl_bicc x86_64_sysvcc win64cc "
        "x86_vectorcallcc hhvmcc hhvm_ccc x86_intrcc avr_intrcc avr_builtincc amdgpu_vscc amdgpu_gscc amdgpu_cscc "
        "amdgpu_kernelcc x86_regcallcc amdgpu_hscc msp430_builtincc amdgpu_lscc amdgpu_escc aarch64_vectorcallcc "
        "aarch64_sve_vectorcallcc wasm_emscripten_invokecc amdgpu_gfxcc m68k_intrcc".split()
    )
    summary, cpp_name = "LLVM Calling Convention specification", "Calling Conventions"


class TailCallAttr(KeywordAttr, name="llvm.tailcallkind"):
    cases = ("none", "notail", "musttail", "tail")
    summary, cpp_name = "LLVM Calling Convention specification", "Tail Call Kind"


class FramePointerAttr(KeywordAttr, name="llvm.framePointerKind"):
    cases = ("none", "non-leaf", "all", "reserved", "non-leaf-no-reserve")
    summary, cpp_name = "", "LLVM FramePointerKind"


class UnwindTableAttr(KeywordAttr, name="llvm.uwtableKind"):
    cases = ("none", "sync", "async")
    summary, cpp_name = "", "LLVM Unwind Behavior"


class FastMathAttr(FlagsAttr, name="llvm.fastmath"):
    cases = ("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc")
    all_name = "fast"
    summary, cpp_name = "LLVM fastmath flags", "::mlir::LLVM::FastmathFlags"


class OverflowAttr(FlagsAttr, name="llvm.overflow"):
    cases = ("nsw", "nuw")
    summary, cpp_name = "LLVM integer overflow flags", "::mlir::LLVM::IntegerOverflowFlags"


class UndefAttr(DialectAttribute, name="llvm.undef"): ...


class PoisonAttr(DialectAttribute, name="llvm.poison"): ...


class ZeroAttr(DialectAttribute, name="llvm.zero"): ...


class _BitFlags(Kind[Flags]):
    """Flags that are stored as the bits of an i32. A name may stand for several bits; such names come first."""

    def __init__(self, summary: str, bits: Mapping[str, int], storage: type[Attribute] = IntegerAttr) -> None:
        super().__init__(summary, storage)
        self.bits = bits

    def decode(self, attribute: Any) -> Flags:
        if isinstance(attribute, FlagsAttr):
            return attribute.value
        names, remaining = [], attribute.value
        for name, bits in self.bits.items():
            if remaining & bits == bits:
                names.append(name)
                remaining &= ~bits
        return frozenset(names)

    def encode(self, value: Flags) -> Attribute:
        total = 0
        for name in value:
            total |= self.bits[name]
        return IntegerAttr(total, I32)

    def _parse_names(self, p: Parser, separator: str) -> Attribute:
        names = [parse_case(p, ("none", *self.bits), self.summary)]
        while p.accept(separator):
            names.append(parse_case(p, ("none", *self.bits), self.summary))
        return self.encode(frozenset(names) - {"none"})

    def _spell_names(self, attribute: Attribute, separator: str) -> str:
        flags = self.decode(attribute)
        return separator.join([name for name in self.bits if name in flags]) or "none"


class _OverflowKind(_BitFlags):
    def is_well_formed(self, attribute: Attribute) -> bool:
        return isinstance(attribute, IntegerAttr | OverflowAttr)

    def starts(self, p: Parser) -> bool:
        return p.peek_keyword() == "overflow"

    def parse(self, p: Parser, name: str) -> Attribute:
        p.expect_keyword("overflow")
        p.expect("<")
        flags = self._parse_names(p, ",")
        p.expect(">")
        return flags

    def spell(self, s: Speller, attribute: Attribute) -> str:
        return f"overflow<{self._spell_names(attribute, ', ')}>"


class _NoWrapKind(_BitFlags):
    def starts(self, p: Parser) -> bool:
        return p.peek_keyword() is not None

    def parse(self, p: Parser, name: str) -> Attribute:
        return self._parse_names(p, "|")

    def spell(self, s: Speller, attribute: Attribute) -> str:
        return self._spell_names(attribute, "|")


class _PredicateKind(IntegerEnum):
    """Written in quotes."""

    def parse(self, p: Parser, name: str) -> Attribute:
        start, case = p.position, p.attribute_of(StringAttr).value
        if case not in self.cases:
            raise p.error(f"'{case}' is an incorrect value of the 'predicate' attribute", start)
        return self.encode(case)

    def spell(self, s: Speller, attribute: IntegerAttr) -> str:
        return f'"{self.decode(attribute)}"'


LINKAGE = LinkageAttr.keyword_kind()
CALLING_CONVENTION = CallingConventionAttr.kind()
TAIL_CALL = TailCallAttr.kind()
FASTMATH = FastMathAttr.kind()
OVERFLOW = _OverflowKind(OverflowAttr.summary, {"nsw": 1, "nuw": 2}, Attribute)
NO_WRAP = _NoWrapKind("::mlir::LLVM::GEPNoWrapFlags", {"inbounds": 3, "inbounds_flag": 1, "nusw": 2, "nuw": 4})
INTEGER_PREDICATE = _PredicateKind("eq ne slt sle sgt sge ult ule ugt uge".split(), "llvm.icmp comparison predicate")
FLOAT_PREDICATE = _PredicateKind(
    "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true".split(), "llvm.fcmp comparison predicate"
)
ORDERING = IntegerEnum(
    {"not_atomic": 0, "unordered": 1, "monotonic": 2, "acquire": 4, "release": 5, "acq_rel": 6, "seq_cst": 7},
    "Atomic ordering for LLVM's memory model",
)
ATOMIC_OPERATION = IntegerEnum(
    "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap usub_cond usub_sat "
    "fmaximum fminimum".split(),
    "llvm.atomicrmw binary operations",
)
VISIBILITY = IntegerEnum(("", "hidden", "protected"), "LLVM GlobalValue Visibility")
UNNAMED_ADDRESS = IntegerEnum(("", "local_unnamed_addr", "unnamed_addr"), "LLVM GlobalValue UnnamedAddr")
COMDAT_KIND = IntegerEnum("any exactmatch largest nodeduplicate samesize".split(), "LLVM Comdat Types")
ASM_DIALECT = IntegerEnum(("att", "intel"), "ATT (0) or Intel (1) asm dialect")
ROUNDING_MODE = IntegerEnum(
    {"towardzero": 0, "tonearest": 1, "upward": 2, "downward": 3, "tonearestaway": 4, "dynamic": 7},
    "LLVM Rounding Mode whose minimum value is 0",
)
EXCEPTION_BEHAVIOR = IntegerEnum(("ignore", "maytrap", "strict"), "LLVM Exception Behavior")


def other_attributes(p: Printer, op: Op, shown: str, *, keyword: bool = False) -> str:
    """The attribute dictionary of an op whose custom form has a place for the properties named in `shown`."""
    hidden = (*shown.split(), *op.schema.size_names)
    return p.attr_dict(op, keyword=keyword, properties=[name for name in op.properties if name not in hidden])


def words(*optional: str | None) -> str:
    """Those that are given, each after a space."""
    return "".join([f" {word}" for word in optional if word])
