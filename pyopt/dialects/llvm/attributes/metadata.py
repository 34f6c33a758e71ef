"""The attributes that become LLVM's metadata, and the structured attributes of functions and modules."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Self

from pyopt.dialects.llvm.attributes.records import (
    ATTRIBUTE,
    FALSE_BY_DEFAULT,
    INTEGER_ATTRIBUTE,
    NUMBER,
    AliasedRecord,
    Record,
    explained,
    nested,
)
from pyopt.ir.attributes import (
    ArrayAttr,
    Attribute,
    DistinctAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    to_signed,
)
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.locations import FusedLocation
from pyopt.ir.types import IntegerType
from pyopt.support.interning import Speller
from pyopt.support.text import decimal, quote
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.format.notations import (
    BOOLEAN,
    TEXT,
    attribute_notation,
    integer_notation,
    keyword_notation,
    list_of,
    stripped_notation,
)
from pyopt.syntax.parser import Parser

_FOLLOWUP = nested("loop_annotation")
_SYMBOL = attribute_notation(SymbolRefAttr)
_ACCESS = keyword_notation("LLVM ModRefInfo", "none", "read", "write", "readwrite")


# Loops


class LoopVectorize(AliasedRecord, name="llvm.loop_vectorize"):
    members = {
        **dict.fromkeys(("disable", "predicateEnable", "scalableEnable"), BOOLEAN),
        "width": INTEGER_ATTRIBUTE,
        **dict.fromkeys(("followupVectorized", "followupEpilogue", "followupAll"), _FOLLOWUP),
    }


class LoopInterleave(AliasedRecord, name="llvm.loop_interleave"):
    members = {"count": INTEGER_ATTRIBUTE}
    required = ("count",)


class LoopUnroll(AliasedRecord, name="llvm.loop_unroll"):
    members = {
        "disable": BOOLEAN,
        "count": INTEGER_ATTRIBUTE,
        **dict.fromkeys(("runtimeDisable", "full"), BOOLEAN),
        **dict.fromkeys(("followupUnrolled", "followupRemainder", "followupAll"), _FOLLOWUP),
    }


class LoopUnrollAndJam(AliasedRecord, name="llvm.loop_unroll_and_jam"):
    members = {
        "disable": BOOLEAN,
        "count": INTEGER_ATTRIBUTE,
        **{f"followup{loop}": _FOLLOWUP for loop in ("Outer", "Inner", "RemainderOuter", "RemainderInner", "All")},
    }


class LoopLICM(AliasedRecord, name="llvm.loop_licm"):
    members = {"disable": BOOLEAN, "versioningDisable": BOOLEAN}


class LoopDistribute(AliasedRecord, name="llvm.loop_distribute"):
    members = {
        "disable": BOOLEAN,
        **{f"followup{loop}": _FOLLOWUP for loop in ("Coincident", "Sequential", "Fallback", "All")},
    }


class LoopPipeline(AliasedRecord, name="llvm.loop_pipeline"):
    members = {"disable": BOOLEAN, "initiationinterval": INTEGER_ATTRIBUTE}


class LoopPeeled(AliasedRecord, name="llvm.loop_peeled"):
    members = {"count": INTEGER_ATTRIBUTE}


class LoopUnswitch(AliasedRecord, name="llvm.loop_unswitch"):
    members = {"partialDisable": BOOLEAN}


#: The members of an annotation that each hold the options of one transformation.
LOOP_OPTIONS: Mapping[str, type[Record]] = {
    "vectorize": LoopVectorize,
    "interleave": LoopInterleave,
    "unroll": LoopUnroll,
    "unrollAndJam": LoopUnrollAndJam,
    "licm": LoopLICM,
    "distribute": LoopDistribute,
    "pipeline": LoopPipeline,
    "peeled": LoopPeeled,
    "unswitch": LoopUnswitch,
}


class LoopAnnotation(AliasedRecord, name="llvm.loop_annotation"):
    members = {
        "disableNonforced": BOOLEAN,
        **{name: stripped_notation(kind) for name, kind in LOOP_OPTIONS.items()},
        **dict.fromkeys(("mustProgress", "isVectorized"), BOOLEAN),
        **dict.fromkeys(("startLoc", "endLoc"), attribute_notation(FusedLocation)),
        "parallelAccesses": list_of(nested("access_group")),
    }


# Aliasing


class AccessGroup(AliasedRecord, name="llvm.access_group"):
    members = {"id": attribute_notation(DistinctAttr)}
    required = ("id",)
    summary = "LLVM dialect access group metadata"


class AliasScopeDomain(AliasedRecord, name="llvm.alias_scope_domain"):
    members = {"id": ATTRIBUTE, "description": TEXT}
    required = ("id",)


class AliasScope(AliasedRecord, name="llvm.alias_scope"):
    members = {"id": ATTRIBUTE, "domain": nested("alias_scope_domain"), "description": TEXT}
    required = ("id", "domain")
    summary = "LLVM dialect alias scope"

    def problem(self) -> str | None:
        is_identity = isinstance(self.get("id"), StringAttr | DistinctAttr)
        return None if is_identity else "id of an alias scope must be a StringAttr or a DistrinctAttr"


class TBAANode(AliasedRecord): ...


class TBAARoot(TBAANode, name="llvm.tbaa_root"):
    members = {"id": TEXT}

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return super().parse(p) if p.at("<") else cls()

    def spell_stripped(self, s: Speller) -> str:
        return super().spell_stripped(s) if self.entries else ""


class TBAAMember(DeclaredAttribute, name="llvm.tbaa_member"):
    descriptor: Annotated[TBAANode, explained(attribute_notation(TBAANode), "TBAAMember", "typeDesc", "TBAANodeAttr")]
    offset: int


_MEMBERS = list_of(nested("tbaa_member"), "{}")


class TBAATypeDescriptor(TBAANode, name="llvm.tbaa_type_desc"):
    members = {
        "id": TEXT,
        "members": explained(_MEMBERS, "TBAATypeDescriptor", "members", "::llvm::ArrayRef<TBAAMemberAttr>"),
    }
    required = ("id", "members")


class TBAATag(AliasedRecord, name="llvm.tbaa_tag"):
    members = {
        **{
            name: explained(nested("tbaa_type_desc"), "TBAATag", name, "TBAATypeDescriptorAttr")
            for name in ("base_type", "access_type")
        },
        "offset": NUMBER,
        "constant": FALSE_BY_DEFAULT,
    }
    required = ("base_type", "access_type", "offset")
    summary = "LLVM dialect TBAA tag metadata"


class MemoryModelTag(DeclaredAttribute, name="llvm.mmra_tag"):
    # Read as an attribute, it would take the colon for that of a type.
    prefix: Annotated[str, TEXT._replace(parse=lambda p: p.string())]
    suffix: str
    syntax = "`<` $prefix `` `:` `` $suffix `>`"

    def alias(self) -> str:
        return "mmra_tag"


# Functions and values


class MemoryEffects(Record, name="llvm.memory_effects"):
    required = ("other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1")
    members = dict.fromkeys(required, _ACCESS)


class VScaleRange(Record, name="llvm.vscale_range"):
    required = ("minRange", "maxRange")
    members = dict.fromkeys(required, INTEGER_ATTRIBUTE)


class VectorTypeHint(Record, name="llvm.vec_type_hint"):
    members = {"hint": attribute_notation(TypeAttr), "is_signed": FALSE_BY_DEFAULT}
    required = ("hint",)
    summary = "Explicit vectorization compiler hint"


class Dereferenceable(Record, name="llvm.dereferenceable"):
    members = {"bytes": NUMBER, "mayBeNull": FALSE_BY_DEFAULT}
    required = ("bytes",)
    summary = "LLVM dereferenceable attribute"


class BlockTagAttr(Record, name="llvm.blocktag"):
    members = {"id": NUMBER}
    required = ("id",)


class BlockAddressAttr(Record, name="llvm.blockaddress"):
    members = {"function": _SYMBOL, "tag": nested("blocktag")}
    required = ("function", "tag")


class LocalEquivalentAttr(DeclaredAttribute, name="llvm.dso_local_equivalent"):
    function: SymbolRefAttr
    syntax = "$function"


class ConstantRange(DialectAttribute, name="llvm.constant_range"):
    type: IntegerType
    lower: int
    upper: int

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        type, bounds = p.type_of(IntegerType, "builtin.integer"), []
        for _ in range(2):
            p.expect(",")
            bounds.append(to_signed(p.integer(None), type.width))
        p.expect(">")
        return cls(IntegerType(type.width), *bounds)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{s.text(self.type)}, {decimal(self.lower)}, {decimal(self.upper)}>"


class AddressSpace(DeclaredAttribute, name="llvm.address_space"):
    number: Annotated[int, integer_notation(32)]


# Targets and modules


class TargetFeatures(DeclaredAttribute, name="llvm.target_features"):
    features: tuple[str, ...]
    syntax = "`<` `[` $features `]` `>`"

    def problem(self) -> str | None:
        for feature in self.features:
            if not feature:
                return "target features can not be null or empty"
            if feature[0] not in "+-":
                return "target features must start with '+' or '-'"
            if "," in feature:
                return "target features can not contain ','"
        return None


class Target(Record, name="llvm.target"):
    members = {"triple": TEXT, "chip": TEXT, "features": nested("target_features")}
    required = ("triple", "chip")


class DependentLibraries(DeclaredAttribute, name="llvm.dependent_libraries"):
    libraries: tuple[str, ...]


class CallGraphEntry(Record, name="llvm.cgprofile_entry"):
    members = {"from": _SYMBOL, "to": _SYMBOL, "count": NUMBER}
    required = ("count",)


class ProfileDetail(Record, name="llvm.profile_summary_detailed"):
    required = ("cut_off", "min_count", "num_counts")
    members = dict.fromkeys(required, NUMBER)


_PROFILE_COUNTS = "total_count max_count max_internal_count max_function_count num_counts num_functions".split()


class ProfileSummary(Record, name="llvm.profile_summary"):
    members = {
        "format": keyword_notation("LLVM ProfileSummary format kinds", "SampleProfile", "InstrProf", "CSInstrProf"),
        **dict.fromkeys((*_PROFILE_COUNTS, "is_partial_profile"), NUMBER),
        "partial_profile_ratio": attribute_notation(FloatAttr),
        "detailed_summary": list_of(nested("profile_summary_detailed")),
    }
    required = ("format", *_PROFILE_COUNTS, "detailed_summary")


#: In the order of their numbers in LLVM IR, which start at 1.
_BEHAVIORS = ("error", "warning", "require", "override", "append", "append_unique", "max", "min")


class ModuleFlag(DeclaredAttribute, name="llvm.mlir.module_flag"):
    behavior: Annotated[str, keyword_notation("LLVM Module Flag Behavior", *_BEHAVIORS)]
    key: str
    value: Attribute
    behaviors = _BEHAVIORS

    def problem(self) -> str | None:
        value = self.value
        if self.key == "CG Profile":
            valid = isinstance(value, ArrayAttr) and all(isinstance(each, CallGraphEntry) for each in value.elements)
            return None if valid else "'CG Profile' key expects an array of '#llvm.cgprofile_entry'"
        if self.key == "ProfileSummary":
            valid = isinstance(value, ProfileSummary)
            return None if valid else "'ProfileSummary' key expects a '#llvm.profile_summary' attribute"
        if isinstance(value, IntegerAttr | StringAttr):
            return None
        return f"only integer and string values are currently supported for unknown key '{quote(self.key)}'"


class WorkgroupAttribution(DeclaredAttribute, name="llvm.mlir.workgroup_attribution"):
    """The size of the buffer behind a kernel's argument, which a workgroup shares."""

    count: IntegerAttr
    element: TypeAttr
