"""Imports the metadata of a loop. A malformed option costs its group a warning and its place."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from pyopt.backend.llvm_ir import vocabulary
from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.metadata import LOOP_OPTIONS
from pyopt.importers.llvm_ir.debug_info import DebugImporter
from pyopt.importers.llvm_ir.parts import Member, Node, Operand, integer_of, nodes_of
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.locations import FusedLocation, Location
from pyopt.ir.types import I1, I32


class _MalformedError(Exception):
    """Its text is the warning."""


class LoopImporter:
    """`groups_of` gives the access groups that a node stands for, if instructions are in them."""

    def __init__(self, debug: DebugImporter, groups_of: Callable[[Node], list[llvm.AccessGroup] | None]) -> None:
        self._debug = debug
        self._groups_of = groups_of
        self._annotations: dict[Node, llvm.LoopAnnotation | None] = {}

    def annotation(self, node: Node, loc: Location) -> llvm.LoopAnnotation | None:
        if node not in self._annotations:
            # A loop that follows up on itself meets this None.
            self._annotations[node] = None
            try:
                self._annotations[node] = self._convert(node, loc)
            except _MalformedError as problem:
                _warn(loc, str(problem))
        return self._annotations[node]

    def _convert(self, node: Node, loc: Location) -> llvm.LoopAnnotation | None:
        options = _options_of(node)
        members: dict[str, object] = {}
        is_sound = True
        for group, table in vocabulary.LOOP_OPTIONS.items():
            values = self._take_group(options, table, loc)
            if not group:
                members, is_sound = values or {}, values is not None
            elif values:
                members[group] = LOOP_OPTIONS[group].of(**values)
        accesses = options.pop(vocabulary.PARALLEL_ACCESSES, None)
        if groups := accesses and self._parallel_accesses(accesses, loc):
            members["parallelAccesses"] = groups
        for name in options:
            _warn(loc, f"unknown loop annotation {name}")
        places = [self._debug.location(each) for each in nodes_of(node) if each.contents.kind == "DILocation"]
        if places[2:]:
            raise _MalformedError("expected loop metadata to have at most two DILocations")
        ends = zip(("startLoc", "endLoc"), places, strict=False)
        members |= {name: place for name, place in ends if isinstance(place, FusedLocation)}
        return llvm.LoopAnnotation.of(**members) if members and is_sound and not options else None

    def _take_group(
        self, options: dict[str, Node], table: Mapping[str, tuple[str, vocabulary.LoopOption]], loc: Location
    ) -> dict[str, object] | None:
        values, is_sound = {}, True
        for member, (name, form) in table.items():
            try:
                if (value := self._take(options, name, form, loc)) is not None:
                    values[member] = value
            except _MalformedError as problem:
                _warn(loc, str(problem))
                is_sound = False
        return values if is_sound else None

    def _take(self, options: dict[str, Node], name: str, form: vocabulary.LoopOption, loc: Location) -> Any:
        if form == "switch":
            enabled, disabled = (self._take(options, f"{name}.{end}", "present", loc) for end in ("enable", "disable"))
            if enabled and disabled:
                raise _MalformedError(
                    f"expected metadata nodes {name}.enable and {name}.disable to be mutually exclusive."
                )
            return False if enabled else disabled
        if (node := options.pop(name, None)) is None:
            return None
        operand: Member = node.members[1] if len(node.members) == 2 else None
        number, type = integer_of(operand), operand.type if isinstance(operand, Operand) else None
        if form.startswith("present") and len(node.members) == 1:
            return True
        if form in ("bool", "present or bool", "negated") and type is I1:
            return bool(number) != (form == "negated")
        if form.startswith("number") and number is not None and type is I32:
            return IntegerAttr(number, I32) if form == "number" else bool(number)
        if form == "followup" and isinstance(operand, Node):
            return self.annotation(operand, loc)
        raise _MalformedError(f"expected metadata node {name} to hold {_EXPECTED.get(form, 'a boolean value')}")

    def _parallel_accesses(self, node: Node, loc: Location) -> tuple[llvm.AccessGroup, ...]:
        if not 0 < len(nodes_of(node)) == len(node.members) - 1:
            raise _MalformedError(f"expected metadata node {node.title} to hold one or multiple MDNodes")
        groups = list(map(self._groups_of, nodes_of(node)))
        for _ in range(groups.count(None)):
            _warn(loc, "could not lookup access group")
        return tuple([group for each in groups for group in each or ()])


_EXPECTED = {
    "present": "no value",
    "present or bool": "no value",
    "number": "an i32 value",
    "number as bool": "an integer value",
    "followup": "an MDNode",
}


def _warn(loc: Location, message: str) -> None:
    report(Diagnostic("warning", loc, message))


def _options_of(loop: Node) -> dict[str, Node]:
    if not loop.members or loop.members[0] is not loop:
        raise _MalformedError("invalid loop node")
    options: dict[str, Node] = {}
    for option in loop.members[1:]:
        if not isinstance(option, Node):
            raise _MalformedError("expected all loop properties to be either debug locations or metadata nodes")
        if option.contents.kind == "DILocation":
            continue
        if not option.members:
            raise _MalformedError("cannot import empty loop property")
        if option.title is None:
            raise _MalformedError("cannot import loop property without a name")
        if option.title in options:
            raise _MalformedError(f"cannot import loop properties with duplicated names {option.title}")
        options[option.title] = option
    return options
