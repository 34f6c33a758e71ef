"""The names that DWARF and LLVM give to the numbers in debug information."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from pyopt.support.text import keyword_or_string
from pyopt.syntax.format.notations import Notation
from pyopt.syntax.parser import Parser


class Names:
    """In `listing`, each name has the number after that of the one before it, unless a number stands between them."""

    def __init__(self, noun: str, prefix: str, listing: str) -> None:
        self.noun = noun
        self._prefix = prefix
        self._listing = listing

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        numbers, number = {}, 0
        for word in self._listing.split():
            if word[0].isdigit():
                number = int(word, 0)
            else:
                numbers[self._prefix + word] = number
                number += 1
        return numbers

    @cached_property
    def _names(self) -> Mapping[int, str]:
        return {number: name for name, number in self.numbers.items()}

    def name_of(self, number: int) -> str | None:
        return self._names.get(number)

    def number_of(self, name: str) -> int:
        return self.numbers[name]

    def parse(self, p: Parser) -> str:
        start, name = p.position, p.keyword_or_string()
        if name not in self.numbers:
            raise p.error(f"invalid debug info {self.noun} name: {name}", start)
        return name

    def notation(self, default: str | None = None) -> Notation:
        return Notation(self.parse, lambda s, name: keyword_or_string(name), default=default)


class FlagNames(Names):
    """Sets of flags, written `A|B`. `listing` numbers the bits, and `groups` name several at once."""

    def __init__(self, noun: str, listing: str, groups: Mapping[str, int] = {}, empty: str = "") -> None:
        super().__init__(noun, "", listing)
        self._groups = groups
        self._empty = empty

    @cached_property
    def masks(self) -> Mapping[str, int]:
        return {**self._groups, **{name: 1 << bit for name, bit in self.numbers.items()}}

    def name_of(self, number: int) -> str | None:
        names, named = [], 0
        for name, mask in self.masks.items():
            if number & mask == mask:
                names.append(name)
                named |= mask
                number &= ~mask if name in self._groups else -1
        return None if number & ~named else "|".join(names) or self._empty

    def number_of(self, name: str) -> int:
        number = 0
        for flag in name.split("|") if name != self._empty else ():
            number |= self.masks[flag]
        return number

    def parse(self, p: Parser) -> str:
        start, name = p.position, p.keyword_or_string()
        flags = [flag.strip() for flag in name.split("|")]
        if name != self._empty and not all(flag in self.masks for flag in flags):
            raise p.error(f"invalid debug info {self.noun} name: {name}", start)
        return self.name_of(self.number_of("|".join(flags))) or ""


def _numbered(stem: str) -> str:
    return " ".join(f"{stem}{number}" for number in range(32))


TAGS = Names(
    "tag",
    "DW_TAG_",
    """null array_type class_type entry_point enumeration_type formal_parameter 0x8 imported_declaration 0xa label
    lexical_block 0xd member 0xf pointer_type reference_type compile_unit string_type structure_type
    0x15 subroutine_type typedef union_type unspecified_parameters variant common_block common_inclusion inheritance
    inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt access_declaration base_type
    catch_block const_type constant enumerator file_type friend namelist namelist_item packed_type subprogram
    template_type_parameter template_value_parameter thrown_type try_block variant_part variable volatile_type
    dwarf_procedure restrict_type interface_type namespace imported_module unspecified_type partial_unit imported_unit
    0x3f condition shared_type type_unit rvalue_reference_type template_alias coarray_type generic_subrange
    dynamic_type atomic_type call_site call_site_parameter skeleton_unit immutable_type
    0x4106 GNU_template_template_param GNU_template_parameter_pack GNU_formal_parameter_pack GNU_call_site
    GNU_call_site_parameter 0x4200 APPLE_property 0x4300 LLVM_ptrauth_type 0x6000 LLVM_annotation""",
)
LANGUAGES = Names(
    "language",
    "DW_LANG_",
    """1 C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 Fortran95 PLI ObjC
    ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia
    Dylan C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal 0x2a C_plus_plus_17 C_plus_plus_20
    C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL 0x3d Metal
    0x40 Ruby Move Hylo 0x8001 Mips_Assembler 0x8e57 GOOGLE_RenderScript 0xb000 BORLAND_Delphi""",
)
ENCODINGS = Names(
    "encoding",
    "DW_ATE_",
    """1 address boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float packed_decimal
    numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII 0x81 HP_complex_float HP_float128
    HP_complex_float128 HP_floathpintel HP_imaginary_float90 HP_imaginary_float128""",
)
CONVENTIONS = Names(
    "calling convention",
    "DW_CC_",
    """1 normal program nocall pass_by_reference pass_by_value 0x40 GNU_renesas_sh GNU_borland_fastcall_i386
    0xb0 BORLAND_safecall BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall
    BORLAND_fastcall 0xc0 LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc
    LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost LLVM_PreserveAll LLVM_X86RegCall LLVM_M68kRTD
    LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail LLVM_RISCVVLSCall 0xff GDB_IBM_OpenCL""",
)
OPERATIONS = Names(
    "operation encoding",
    "DW_OP_",
    f"""3 addr 6 deref 8 const1u const1s const2u const2s const4u const4s const8u const8s constu consts dup drop over
    pick swap rot xderef abs and div minus mod mul neg not or plus plus_uconst shl shr shra xor bra eq ge gt le lt ne
    skip {_numbered("lit")} {_numbered("reg")} {_numbered("breg")} regx fbreg bregx piece deref_size xderef_size nop
    push_object_address call2 call4 call_ref form_tls_address call_frame_cfa bit_piece implicit_value stack_value
    implicit_pointer addrx constx entry_value const_type regval_type deref_type xderef_type convert reinterpret
    0xe0 GNU_push_tls_address 0xe9 LLVM_user 0xed WASM_location WASM_location_int 0xf2 GNU_implicit_pointer
    GNU_entry_value 0xfb GNU_addr_index GNU_const_index 0x1000 LLVM_fragment LLVM_convert LLVM_tag_offset
    LLVM_entry_value LLVM_implicit_pointer LLVM_arg LLVM_extract_bits_sext LLVM_extract_bits_zext""",
)
EMISSION_KINDS = Names("emission kind", "", "None Full LineTablesOnly DebugDirectivesOnly")
NAME_TABLE_KINDS = Names("name table kind", "", "Default GNU None Apple")
FLAGS = FlagNames(
    "flag",
    """Bit0 Bit1 FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped ObjcClassComplete ObjectPointer
    Vector StaticMember LValueReference RValueReference ExportSymbols SingleInheritance 16 MultipleInheritance
    16 VirtualInheritance 18 IntroducedVirtual BitField NoReturn 22 TypePassByValue TypePassByReference EnumClass Thunk
    NonTrivial BigEndian LittleEndian AllCallsDescribed""",
    {"Public": 3, "Protected": 2, "Private": 1},
    empty="Zero",
)
SUBPROGRAM_FLAGS = FlagNames(
    "subprogram flag",
    """Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted
    11 ObjCDirect""",
)
