"""LLVM IR's spelling of debug information, and of the locations of instructions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

from pyopt.backend.llvm_ir import vocabulary
from pyopt.backend.llvm_ir.nodes import Nodes, text_node
from pyopt.backend.llvm_ir.types import UntranslatableError
from pyopt.dialects.llvm.attributes import debug_info as di
from pyopt.dialects.llvm.attributes import dwarf
from pyopt.dialects.llvm.attributes.records import Record
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.locations import CallSiteLocation, FileLocation, FusedLocation, Location, LocationAttr, NameLocation
from pyopt.support.text import quote

_KEYWORD_MEMBERS = ("tag", "encoding", "sourceLanguage", "callingConvention", "nameTableKind")
_IDENTITIES = ("id", "recId", "isRecSelf")
_AGGREGATES = tuple(f"DW_TAG_{kind}_type" for kind in ("class", "enumeration", "structure", "union"))
_ALWAYS_DISTINCT = (di.DICompileUnit, di.DIGlobalVariable, di.DILexicalBlock, di.DILexicalBlockFile)
_NO_TAG = {"tag": "DW_TAG_null"}
#: The fields that LLVM requires, or for which it would assume something else.
_ABSENT: Mapping[type, Mapping[str, str]] = {
    di.DIBasicType: _NO_TAG,
    di.DIStringType: _NO_TAG,
    di.DICompositeType: _NO_TAG,
    di.DIDerivedType: {**_NO_TAG, "baseType": "null"},
    di.DIImportedEntity: _NO_TAG,
    di.DISubroutineType: {"types": "!{}"},
    di.DISubprogram: {"spFlags": "0"},
    di.DIModule: {"scope": "null", "name": '""'},
    di.DINamespace: {"scope": "null"},
    di.DIGlobalVariable: {"isDefinition": "false"},
    di.DIGlobalVariableExpression: {"expr": "!DIExpression()"},
    di.DILabel: {"name": '""', "file": "null", "line": "0"},
}
_MOST_COLUMNS = (1 << 16) - 1


class _Place(NamedTuple):
    line: int
    column: int
    scope: Record
    inlined_at: _Place | None


def subprogram_of(loc: Location) -> di.DISubprogram | None:
    """That of a function at `loc`."""
    if isinstance(loc, FusedLocation) and isinstance(loc.metadata, di.DISubprogram):
        return loc.metadata
    inside = [each for each in loc.children() if isinstance(each, LocationAttr)] if isinstance(loc, Attribute) else []
    return next(filter(None, map(subprogram_of, inside)), None)


def expression_text(expression: di.DIExpression) -> str:
    words = [word for step in expression.operations for word in (step.operation, *step.argument_texts)]
    return f"!DIExpression({', '.join(words)})"


class DebugWriter:
    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        #: By attribute; and a subprogram by its id too, since it has several spellings if it is part of a cycle.
        self._names: dict[Attribute, str] = {}
        #: The nodes being written to which those inside them may refer, by their `recId`.
        self._open: dict[Attribute, str] = {}
        #: The innermost composite type being written.
        self._composite = "null"
        self._variables: dict[di.DICompileUnit, list[str]] = {}
        self._places: dict[tuple[LocationAttr, Record | None, _Place | None], _Place | None] = {}

    def finish(self) -> None:
        """A unit lists its global variables, which are known only now."""
        for unit, variables in self._variables.items():
            name = self.node(unit)
            self._nodes.texts[name] = f"{self._nodes.texts[name][:-1]}, globals: {self._nodes.list_of(variables)})"

    def global_variable(self, expression: di.DIGlobalVariableExpression) -> str:
        name, scope = self.node(expression), expression.get("var").get("scope")
        if isinstance(scope, di.DIModule | di.DICommonBlock):
            scope = scope.get("scope")
        if isinstance(scope, di.DISubprogram):
            scope = scope.get("compileUnit")
        if isinstance(scope, di.DICompileUnit):
            self._variables.setdefault(scope, []).append(name)
        return name

    def node(self, value: Attribute) -> str:
        if isinstance(value, di.DIExpression):
            return expression_text(value)
        if isinstance(value, di.DINullType):
            return "null"
        if isinstance(value, di.DIFile):
            return self._nodes.unique(f"!DIFile(filename: {quote(value.file)}, directory: {quote(value.directory)})")
        if isinstance(value, di.DIAnnotation):
            return self._nodes.list_of([text_node(value.get("name")), text_node(value.get("value"))])
        if not (isinstance(value, Record) and value.name.startswith("llvm.di_")):
            raise UntranslatableError(f"{value} cannot be part of debug information")
        return self._names.get(value) or self._record(value)

    def _record(self, record: Record) -> str:
        given = dict(record.entries)
        cycle, identity = given.get("recId"), given.get("id") if isinstance(record, di.DISubprogram) else None
        if known := (cycle and self._open.get(cycle)) or (identity and self._names.get(identity)):
            return str(known)
        if given.get("isRecSelf"):
            raise UntranslatableError("debug information refers to a recursive node from outside that node")
        name = self._nodes.reserve()
        if cycle:
            self._open[cycle] = name
        if identity:
            self._names[identity] = name
        outer = self._composite
        self._composite = name if isinstance(record, di.DICompositeType) else outer
        fields = {
            vocabulary.DEBUG_FIELDS.get(member, member): self._field(member, value)
            for member, value in record.entries
            if member not in _IDENTITIES
        }
        self._composite = outer
        if isinstance(record, di.DIDerivedType) and given.get("tag") == "DW_TAG_variable":
            # LLVM needs these of a static member, and the dialect has no place for them.
            fields |= {"flags": "DIFlagStaticMember", "scope": self._composite}
        text = ", ".join([f"{field}: {text}" for field, text in {**_ABSENT.get(type(record), {}), **fields}.items()])
        self._nodes.texts[name] = f"{'distinct ' * _is_distinct(record)}!{type(record).__name__}({text})"
        if cycle:
            del self._open[cycle]
        if isinstance(record, di.DICompileUnit):
            self._nodes.named.setdefault("llvm.dbg.cu", []).append(name)
        self._names[record] = name
        return name

    def _field(self, member: str, value: Any) -> str:
        if member in _KEYWORD_MEMBERS or isinstance(value, int):
            return str(value).lower() if isinstance(value, bool) else str(value)
        if member == "emissionKind":
            return vocabulary.EMISSION_KINDS.get(value, str(value))
        if member in ("flags", "subprogramFlags"):
            return str((dwarf.FLAGS if member == "flags" else dwarf.SUBPROGRAM_FLAGS).number_of(value))
        if isinstance(value, str):
            return quote(value)
        if isinstance(value, tuple):
            return self._nodes.list_of([self.node(each) for each in value])
        return str(value.signed) if isinstance(value, IntegerAttr) else self.node(value)

    # Locations

    def location(self, loc: Location, scope: Record | None) -> str | None:
        """None where it names no place, or no scope for its place."""
        if scope is None and not isinstance(loc, LocationAttr):
            return None
        place = self._place(loc.resolve(), scope, None)
        return place and self._place_node(place)

    def nowhere(self, scope: Record) -> str:
        return self._place_node(_Place(0, 0, scope, None))

    def _place_node(self, place: _Place) -> str:
        text = f"line: {place.line}, column: {place.column}, scope: {self.node(place.scope)}"
        inlined_at = f", inlinedAt: {self._place_node(place.inlined_at)}" if place.inlined_at else ""
        return self._nodes.unique(f"!DILocation({text}{inlined_at})")

    def _place(self, loc: LocationAttr, scope: Record | None, inlined_at: _Place | None) -> _Place | None:
        key = loc, scope, inlined_at
        if key not in self._places:
            self._places[key] = self._find_place(*key)
        return self._places[key]

    def _find_place(self, loc: LocationAttr, scope: Record | None, inlined_at: _Place | None) -> _Place | None:
        if isinstance(loc, FileLocation) and scope:
            return _Place(loc.line % (1 << 32), loc.column * (loc.column <= _MOST_COLUMNS), scope, inlined_at)
        if isinstance(loc, NameLocation):
            return self._place(loc.child, scope, inlined_at)
        if isinstance(loc, CallSiteLocation):
            caller = self._place(loc.caller, scope, inlined_at) or inlined_at
            return caller and (self._place(loc.callee, None, caller) or caller)
        if isinstance(loc, FusedLocation) and loc.locations:
            if isinstance(loc.metadata, di.DILocalScope) and isinstance(loc.metadata, Record):
                scope = loc.metadata
            return reduce(_merged, [self._place(part, scope, inlined_at) for part in loc.locations])
        return None


def _is_distinct(record: Record) -> bool:
    if isinstance(record, di.DISubprogram):
        return "Definition" in record.get("subprogramFlags").split("|")
    if isinstance(record, di.DICompositeType):
        return record.get("tag") in _AGGREGATES
    return isinstance(record, _ALWAYS_DISTINCT)


def _scopes(scope: Record) -> Iterator[Record]:
    """It and those around it, out to the subprogram."""
    yield scope
    while not isinstance(scope, di.DISubprogram) and isinstance(scope.get("scope"), di.DILocalScope):
        yield (scope := scope.get("scope"))


def _frames(place: _Place | None) -> list[_Place]:
    """It and the calls at which it was inlined, outermost first."""
    frames = []
    while place:
        frames.append(place)
        place = place.inlined_at
    return frames[::-1]


def _merged(first: _Place | None, second: _Place | None) -> _Place | None:
    """As much as the two have in common, with 0 for a line or column in which they differ."""
    if first is None or second is None or first == second:
        return first and second
    merged = None
    for one, other in zip(_frames(first), _frames(second), strict=False):
        around = set(_scopes(one.scope))
        if (scope := next((each for each in _scopes(other.scope) if each in around), None)) is None:
            break
        same_line = one.line == other.line
        merged = _Place(one.line * same_line, one.column * (same_line and one.column == other.column), scope, merged)
    return merged or _Place(0, 0, first.scope, None)
