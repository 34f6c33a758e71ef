"""The binary forms of debug information and loop annotations. The dialect's other attributes are stored as text."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pyopt.bytecode.encodings import Encoding
from pyopt.bytecode.streams import MalformedError
from pyopt.bytecode.table_reader import EntryReader
from pyopt.bytecode.table_writer import EntryWriter
from pyopt.dialects.llvm.attributes import debug_info as di
from pyopt.dialects.llvm.attributes import dwarf, metadata
from pyopt.dialects.llvm.attributes.records import Record
from pyopt.ir.attributes import Attribute, DistinctAttr, IntegerAttr, StringAttr, bool_attr
from pyopt.ir.locations import FusedLocation
from pyopt.support.interning import Interned


class _Part(NamedTuple):
    """How one member is stored. `read` gives None for one that is absent."""

    read: Callable[[EntryReader], Any]
    write: Callable[[EntryWriter, Any], None]


def _required(kind: type[Attribute]) -> _Part:
    return _Part(lambda r: r.attribute(kind), EntryWriter.attribute)


def _optional(kind: type[Attribute]) -> _Part:
    return _Part(lambda r: r.optional_attribute(kind), EntryWriter.optional_attribute)


def _boxed(kind: type[StringAttr | IntegerAttr], box: Callable[[Any], Attribute], unbox: type) -> _Part:
    """A plain value that is stored as an attribute."""

    def read(r: EntryReader) -> object:
        attribute = r.optional_attribute(kind)
        return unbox(attribute.value) if isinstance(attribute, kind) else None

    return _Part(read, lambda w, value: w.optional_attribute(None if value is None else box(value)))


def _listed(item: _Part) -> _Part:
    def write(w: EntryWriter, items: tuple[Any, ...] | None) -> None:
        w.byte(bool(items))
        if items:
            w.listed(lambda each: item.write(w, each), items)

    return _Part(lambda r: (r.byte() and r.listed(lambda: item.read(r))) or None, write)


def _list_of(kind: type[Attribute]) -> _Part:
    """Each item is stored as if it might be absent."""

    def read(r: EntryReader) -> Attribute:
        if (item := r.optional_attribute(kind)) is None:
            raise MalformedError("a list of attributes has a gap")
        return item

    return _listed(_Part(read, EntryWriter.optional_attribute))


def _named(names: dwarf.Names) -> _Part:
    def read(r: EntryReader) -> str | None:
        number = r.number()
        if (name := names.name_of(number)) is None and number:
            raise MalformedError(f"invalid debug info {names.noun}: {number}")
        return name

    return _Part(read, lambda w, name: w.number(names.number_of(name) if name else 0))


def _read_optional_number(r: EntryReader) -> int | None:
    number, is_present = r.flagged()
    return number if is_present else None


_NUMBER = _Part(EntryReader.number, EntryWriter.number)
_OPTIONAL_NUMBER = _Part(_read_optional_number, lambda w, number: w.flagged(number or 0, number is not None))
_FLAG = _Part(lambda r: bool(r.byte()), EntryWriter.byte)
_NAME, _SWITCH = _boxed(StringAttr, StringAttr, str), _boxed(IntegerAttr, bool_attr, bool)
_TAG, _FLAGS = _named(dwarf.TAGS), _named(dwarf.FLAGS)
_SCOPE, _TYPE, _FILE = _optional(di.DIScope), _optional(di.DIType), _optional(di.DIFile)
_EXPRESSION = _optional(di.DIExpression)
_NODES = _list_of(di.DINode)
_IN_SCOPE = {"scope": _required(di.DIScope)}
_PLACE = {"file": _FILE, "line": _NUMBER}
_SIZE = {"sizeInBits": _NUMBER, "alignInBits": _NUMBER}
_RECURSION = {"recId": _optional(DistinctAttr), "isRecSelf": _FLAG}
_OPERATION, _ARGUMENTS = _named(dwarf.OPERATIONS), _listed(_NUMBER)

_OPERATION_CODE, _EXPRESSION_CODE, _FILE_CODE = 4, 5, 6
#: The code and the members of each record.
_RECORDS: Mapping[type[Record], tuple[int, Mapping[str, _Part]]] = {
    di.DIBasicType: (0, {
        "tag": _TAG, "name": _Part(EntryReader.string, EntryWriter.string), "sizeInBits": _NUMBER,
        "encoding": _named(dwarf.ENCODINGS),
    }),
    di.DICompileUnit: (1, {
        "id": _required(DistinctAttr), "sourceLanguage": _named(dwarf.LANGUAGES), "file": _required(di.DIFile),
        "producer": _NAME, "isOptimized": _FLAG, "emissionKind": _named(dwarf.EMISSION_KINDS),
        "nameTableKind": _named(dwarf.NAME_TABLE_KINDS),
    }),
    di.DICompositeType: (2, {
        **_RECURSION, "tag": _TAG, "name": _NAME, **_PLACE, "scope": _SCOPE, "baseType": _TYPE, "flags": _FLAGS,
        **_SIZE, **dict.fromkeys(("dataLocation", "rank", "allocated", "associated"), _EXPRESSION), "elements": _NODES,
    }),
    di.DIDerivedType: (3, {
        "tag": _TAG, "name": _NAME, "baseType": _TYPE, **_SIZE, "offsetInBits": _NUMBER,
        "dwarfAddressSpace": _OPTIONAL_NUMBER, "extraData": _optional(di.DINode),
    }),
    di.DIGlobalVariable: (7, {
        "scope": _SCOPE, "name": _NAME, "linkageName": _NAME, "file": _required(di.DIFile), "line": _NUMBER,
        "type": _required(di.DIType), "isLocalToUnit": _FLAG, "isDefined": _FLAG, "alignInBits": _NUMBER,
    }),
    di.DIGlobalVariableExpression: (8, {"var": _required(di.DIGlobalVariable), "expr": _EXPRESSION}),
    di.DIImportedEntity: (9, {
        "tag": _TAG, **_IN_SCOPE, "entity": _required(di.DINode), **_PLACE, "name": _NAME, "elements": _NODES,
    }),
    di.DILabel: (10, {**_IN_SCOPE, "name": _NAME, **_PLACE}),
    di.DILexicalBlock: (11, {**_IN_SCOPE, **_PLACE, "column": _NUMBER}),
    di.DILexicalBlockFile: (12, {**_IN_SCOPE, "file": _FILE, "discriminator": _NUMBER}),
    di.DILocalVariable: (13, {
        **_IN_SCOPE, "name": _NAME, **_PLACE, "arg": _NUMBER, "alignInBits": _NUMBER, "type": _TYPE, "flags": _FLAGS,
    }),
    di.DINamespace: (14, {"name": _NAME, "scope": _SCOPE, "exportSymbols": _FLAG}),
    di.DISubprogram: (15, {
        **_RECURSION, "id": _optional(DistinctAttr), "compileUnit": _optional(di.DICompileUnit), "scope": _SCOPE,
        "name": _NAME, "linkageName": _NAME, **_PLACE, "scopeLine": _NUMBER,
        "subprogramFlags": _named(dwarf.SUBPROGRAM_FLAGS), "type": _optional(di.DISubroutineType),
        "retainedNodes": _NODES, "annotations": _NODES,
    }),
    di.DISubrange: (16, dict.fromkeys(di.DISubrange.members, _optional(Attribute))),
    di.DISubroutineType: (17, {"callingConvention": _named(dwarf.CONVENTIONS), "types": _list_of(di.DIType)}),
    metadata.LoopAnnotation: (18, {
        "disableNonforced": _SWITCH, **{name: _optional(kind) for name, kind in metadata.LOOP_OPTIONS.items()},
        "mustProgress": _SWITCH, "isVectorized": _SWITCH, "startLoc": _optional(FusedLocation),
        "endLoc": _optional(FusedLocation), "parallelAccesses": _list_of(metadata.AccessGroup),
    }),
}  # fmt: skip
_BY_CODE = {code: (record, parts) for record, (code, parts) in _RECORDS.items()}


def _read_operation(r: EntryReader) -> di.DIOperation:
    if (name := _OPERATION.read(r)) is None:
        raise MalformedError("an expression of debug information lacks its operation")
    return di.DIOperation(name, _ARGUMENTS.read(r) or ())


class LLVMEncoding(Encoding, dialect="llvm"):
    def read_attribute(self, code: int, r: EntryReader) -> Attribute:
        if code == _OPERATION_CODE:
            return _read_operation(r)
        if code == _EXPRESSION_CODE:
            return di.DIExpression(_list_of(di.DIOperation).read(r) or ())
        if code == _FILE_CODE:
            return di.DIFile(r.string(), r.string())
        if code not in _BY_CODE:
            return super().read_attribute(code, r)
        record, parts = _BY_CODE[code]
        members = {name: value for name, part in parts.items() if (value := part.read(r)) is not None}
        if missing := [name for name in record.required if name not in members]:
            raise MalformedError(f"'#{record.name}' is missing required parameter: {missing[0]}")
        return record.of(**members)

    def write(self, value: Interned, w: EntryWriter) -> bool:
        """Expressions and files are as good as text, since they hold no other attribute."""
        if not isinstance(value, Record) or type(value) not in _RECORDS:
            return False
        code, parts = _RECORDS[type(value)]
        if not all(name in parts for name, _ in value.entries):
            return False
        w.number(code)
        for name, part in parts.items():
            part.write(w, value.get(name))
        return True
