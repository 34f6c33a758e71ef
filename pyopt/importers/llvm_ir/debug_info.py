"""Imports debug information. A node for which the dialect has no attribute is left out, with whatever needs it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pyopt.backend.llvm_ir.vocabulary import DEBUG_FIELDS, EMISSION_KINDS
from pyopt.dialects.llvm.attributes import debug_info as di
from pyopt.dialects.llvm.attributes import dwarf
from pyopt.dialects.llvm.attributes.records import Record
from pyopt.importers.llvm_ir.cycles import Unfolding
from pyopt.importers.llvm_ir.parts import Member, Node, nodes_of
from pyopt.ir.attributes import UNIT, Attribute, DistinctAttr, IntegerAttr
from pyopt.ir.locations import UNKNOWN_LOCATION, CallSiteLocation, FileLocation, LocationAttr, fuse_locations

_RECORDS: Mapping[str, type[Record]] = {
    record.__name__: record
    for record in (
        di.DIBasicType, di.DICommonBlock, di.DICompileUnit, di.DICompositeType, di.DIDerivedType, di.DIGenericSubrange,
        di.DIGlobalVariable, di.DIGlobalVariableExpression, di.DIImportedEntity, di.DILabel, di.DILexicalBlock,
        di.DILexicalBlockFile, di.DILocalVariable, di.DIModule, di.DINamespace, di.DIStringType, di.DISubprogram,
        di.DISubrange, di.DISubroutineType,
    )
}  # fmt: skip
#: What LLVM does not print.
_IMPLIED: Mapping[type, Mapping[str, object]] = {
    di.DIBasicType: {"tag": "DW_TAG_base_type", "name": ""},
    di.DIStringType: {"tag": "DW_TAG_string_type", "name": ""},
    di.DICompileUnit: {"sourceLanguage": "DW_LANG_C"},
    di.DINamespace: {"exportSymbols": False},
    di.DICommonBlock: {"name": ""},
    di.DIGlobalVariable: {"line": 0},
}
#: The members without which a node means something else, if LLVM has them.
_ESSENTIAL: Mapping[type, tuple[str, ...]] = {
    di.DIDerivedType: ("baseType",),
    di.DISubprogram: ("scope", "type"),
    di.DISubroutineType: ("types",),
}
_NAMES = {
    "tag": dwarf.TAGS,
    "encoding": dwarf.ENCODINGS,
    "sourceLanguage": dwarf.LANGUAGES,
    "callingConvention": dwarf.CONVENTIONS,
}
_TEXTS = ("name", "linkageName", "producer", "splitDebugFilename", "configMacros", "includePath", "apinotes")
#: LLVM takes more kinds of node in these places than the dialect does.
_KINDS: Mapping[str, type] = {
    **dict.fromkeys(("dataLocation", "rank", "allocated", "associated"), di.DIExpression),
    **dict.fromkeys(("stringLengthExp", "stringLocationExp"), di.DIExpression),
    **dict.fromkeys(("type", "types", "baseType"), di.DIType),
    **dict.fromkeys(("elements", "retainedNodes", "entity", "extraData"), di.DINode),
    "file": di.DIFile,
    "scope": di.DIScope,
    "stringLength": di.DIVariable,
    "decl": di.DIGlobalVariable,
}
#: LLVM's flags that are no single bit of the dialect's.
_COMPOSITE_FLAGS = {"IndirectVirtualBase": "FwdDecl|Virtual", "MultipleInheritance": "", "VirtualInheritance": ""}


def _flags(text: str, names: dwarf.FlagNames) -> str | None:
    flags = [flag.partition("Flag")[2] for flag in text.split("|")]
    known = [part for flag in flags for part in _COMPOSITE_FLAGS.get(flag, flag).split("|") if part in names.masks]
    return names.name_of(names.number_of("|".join(known))) if known else None


def _expression(node: Node) -> di.DIExpression | None:
    steps: list[tuple[str, list[int]]] = []
    for member in node.members:
        if isinstance(member, str) and member in dwarf.OPERATIONS.numbers:
            steps.append((member, []))
        elif steps and (isinstance(member, int) or member in dwarf.ENCODINGS.numbers):
            steps[-1][1].append(member if isinstance(member, int) else dwarf.ENCODINGS.number_of(str(member)))
        else:
            return None
    return di.DIExpression(tuple([di.DIOperation(name, tuple(arguments)) for name, arguments in steps]))


def _file_name(scope: Node) -> str:
    file = scope.get("file")
    return str(file.get("filename") or "") if file else ""


class DebugImporter:
    def __init__(self, drop_composite_elements: bool) -> None:
        self._drops_elements = drop_composite_elements
        self._unfolding = Unfolding[Node, Attribute](self._reference_to)
        self._identities: dict[tuple[Node, str], DistinctAttr] = {}
        self._locations: dict[Node, LocationAttr] = {}

    def function_location(self, subprogram: Node | None) -> LocationAttr:
        if subprogram is None:
            return UNKNOWN_LOCATION
        place = FileLocation(_file_name(subprogram), subprogram.get("line") or 0, 0)
        return fuse_locations([place], self.attribute(subprogram))

    def location(self, node: Node | None) -> LocationAttr:
        if node is None:
            return UNKNOWN_LOCATION
        if node not in self._locations:
            scope, caller = node.get("scope"), node.get("inlinedAt")
            place = FileLocation(_file_name(scope), node.get("line"), node.get("column") or 0)
            location = fuse_locations([place], self.attribute(scope))
            self._locations[node] = CallSiteLocation(location, self.location(caller)) if caller else location
        return self._locations[node]

    def attribute(self, node: Member) -> Attribute | None:
        if not isinstance(node, Node):
            return None
        kind = node.contents.kind
        if kind == "DIExpression":
            return _expression(node)
        if kind == "DIFile":
            return di.DIFile(node.get("filename"), node.get("directory"))
        return self._unfolding.value_of(node, self._record) if kind in _RECORDS else None

    def _identity(self, node: Node, member: str) -> DistinctAttr:
        if (node, member) not in self._identities:
            self._identities[node, member] = DistinctAttr(object(), UNIT)
        return self._identities[node, member]

    def _reference_to(self, node: Node) -> Attribute | None:
        """What stands for a node inside itself."""
        record = _RECORDS[node.contents.kind]
        return record.of(recId=self._identity(node, "recId"), isRecSelf=True) if "recId" in record.members else None

    def _record(self, node: Node) -> Attribute | None:
        record = _RECORDS[node.contents.kind]
        members = dict(_IMPLIED.get(record, {}))
        for name in record.members:
            if (field := node.get(DEBUG_FIELDS.get(name, name))) is None:
                continue
            if (value := self._member(node, name, field)) is not None:
                members[name] = value
            elif name in _ESSENTIAL.get(record, ()):
                return None
        if "id" in record.members and node.contents.is_distinct:
            members["id"] = self._identity(node, "id")
        if "recId" in record.members and self._unfolding.is_cyclic:
            members["recId"] = self._identity(node, "recId")
        return record.of(**members) if _is_complete(record, members) else None

    def _member(self, node: Node, name: str, field: Any) -> object:
        if name in _TEXTS:
            return field or None
        if name.endswith("InBits"):
            # LLVM also has sizes and offsets that are computed.
            return field if isinstance(field, int) else None
        if name in _NAMES:
            return field if field in _NAMES[name].numbers else None
        if name in ("flags", "subprogramFlags"):
            return _flags(str(field), dwarf.FLAGS if name == "flags" else dwarf.SUBPROGRAM_FLAGS)
        if name in ("types", "elements", "retainedNodes", "annotations"):
            return self._list(node, name, field)
        if name in di.DISubrange.members and isinstance(field, int):
            is_generic = node.contents.kind == "DIGenericSubrange"
            return (
                di.DIExpression((di.DIOperation("DW_OP_consts", (field % (1 << 64),)),))
                if is_generic
                else IntegerAttr(field)
            )
        if isinstance(field, str):
            words = {"true": True, "false": False, **{theirs: own for own, theirs in EMISSION_KINDS.items()}}
            return words.get(field, field)
        if isinstance(field, int):
            return field
        return self._fitting(name, field)

    def _fitting(self, name: str, node: Member) -> Attribute | None:
        value = self.attribute(node)
        return value if isinstance(value, _KINDS.get(name, Attribute)) else None

    def _list(self, node: Node, name: str, listed: Node) -> tuple[Attribute, ...] | None:
        if name == "annotations":
            pairs = [each.members for each in nodes_of(listed) if all(isinstance(part, str) for part in each.members)]
            return tuple([di.DIAnnotation.of(name=pair[0], value=pair[1]) for pair in pairs if len(pair) == 2]) or None
        is_composite = node.contents.kind == "DICompositeType"
        if is_composite and self._drops_elements and "DIFlagVector" not in (node.get("flags") or ""):
            return None
        values = [self._fitting(name, each) if each or name != "types" else di.DINullType() for each in listed.members]
        if None in values and node.contents.kind != "DIImportedEntity":
            return None
        return tuple(filter(None, values)) or (() if name == "types" else None)


def _is_complete(record: type[Record], members: dict[str, object]) -> bool:
    if record in (di.DISubrange, di.DIGenericSubrange) and not members.keys() & {"count", "upperBound"}:
        return False
    if members.get("tag") == "DW_TAG_array_type" and "baseType" not in members:
        return False
    if "Vector" in str(members.get("flags")) and record is di.DICompositeType and "elements" not in members:
        return False
    if members.get("types") == ():
        del members["types"]
    return all(name in members for name in record.required)
