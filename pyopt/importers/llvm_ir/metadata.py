"""Imports the metadata of instructions and functions, other than debug information."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from pyopt.backend.llvm_ir.metadata import MEMORY_MODEL_TAGS
from pyopt.dialects import llvm
from pyopt.importers.llvm_ir.debug_info import DebugImporter
from pyopt.importers.llvm_ir.loops import LoopImporter
from pyopt.importers.llvm_ir.parts import Member, Node, Operand, integer_of, nodes_of
from pyopt.ir.attributes import UNIT, ArrayAttr, Attribute, DistinctAttr, StringAttr, TypeAttr, to_signed, to_unsigned
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, Diagnostic, error_at, report
from pyopt.ir.locations import Location


def _integers(members: list[Member]) -> list[int] | None:
    numbers = [number for member in members if (number := integer_of(member)) is not None]
    return numbers if len(numbers) == len(members) else None


class MetadataImporter:
    def __init__(self, loc: Location, debug: DebugImporter) -> None:
        self._loc = loc
        self._loops = LoopImporter(debug, self._known_groups)
        self._attributes: dict[Node, Any] = {}
        self._groups: dict[Node, llvm.AccessGroup] = {}

    def _unsupported(self, what: str, node: Node) -> CompileError:
        return error_at(self._loc, f"unsupported {what}: {node.text}")

    def attach(self, name: str, node: Node, op: Op) -> bool:
        """False if `op` should have a place for this kind of metadata, but has none for this node."""
        return name not in _ATTACHERS or _ATTACHERS[name](self, name, node, op)

    def note(self, name: str, node: Node) -> None:
        """Shown that of all instructions first, since a loop or a declaration may name a group or scope earlier."""
        if name == "llvm.access.group":
            self._note_groups(node)
        elif name in ("alias.scope", "noalias"):
            self.scopes(node)

    # Access groups

    def _note_groups(self, node: Node) -> None:
        for group in nodes_of(node) or [node]:
            if group.members or not group.contents.is_distinct:
                report(Diagnostic("warning", self._loc, "expected an access group node to be empty and distinct"))
                raise self._unsupported("access group node", node)
            self._groups.setdefault(group, llvm.AccessGroup.of(id=DistinctAttr(object(), UNIT)))

    def _known_groups(self, node: Node) -> list[llvm.AccessGroup] | None:
        groups = nodes_of(node) or [node]
        return [self._groups[group] for group in groups] if all(group in self._groups for group in groups) else None

    # Alias scopes

    def scopes(self, node: Node) -> tuple[llvm.AliasScope, ...]:
        return tuple([self._scope(scope, llvm.AliasScope) for scope in nodes_of(node)])

    def has_scopes(self, node: Node) -> bool:
        return all(scope in self._attributes for scope in nodes_of(node))

    def _scope(self, node: Node, kind: type[llvm.AliasScope | llvm.AliasScopeDomain]) -> Any:
        if node not in self._attributes:
            names = list(kind.members)
            members: dict[str, object] = dict(zip(names, node.members, strict=False))
            is_valid = members.get("id") is node or node.title is not None
            is_valid &= len(node.members) <= len(names) and isinstance(members.get("description", ""), str)
            domain = members.get("domain")
            if not is_valid or (kind is llvm.AliasScope and not isinstance(domain, Node)):
                raise self._unsupported(f"alias {'scope' if kind is llvm.AliasScope else 'domain'} node", node)
            members["id"] = DistinctAttr(object(), UNIT) if node.title is None else StringAttr(node.title)
            if isinstance(domain, Node):
                members["domain"] = self._scope(domain, llvm.AliasScopeDomain)
            self._attributes[node] = kind.of(**members)
        return self._attributes[node]

    # Type-based aliasing

    def _tbaa(self, node: Node) -> Any:
        if node not in self._attributes:
            self._attributes[node] = None
            self._attributes[node] = self._tbaa_node(node)
        attribute = self._attributes[node]
        if attribute is None:
            raise error_at(self._loc, f"has cycle in TBAA graph. TBAA node causing a cycle: {node.text}")
        return attribute

    def _tbaa_node(self, node: Node) -> Attribute:
        members, inner = list(node.members), nodes_of(node)
        if len(members) < 2 and (not members or node.title is not None or inner == [node]):
            return llvm.TBAARoot.of(id=node.title)
        for each in inner:
            self._tbaa(each)
        if node.title is not None and inner == members[1::2]:
            offsets = _integers(members[2::2] or [Operand(llvm.VOID, "number", "0")])
            if offsets and len(offsets) == len(inner):
                fields = tuple(map(llvm.TBAAMember, map(self._tbaa, inner), offsets))
                return llvm.TBAATypeDescriptor.of(id=node.title, members=fields)
        numbers = _integers(members[2:])
        if numbers and len(numbers) <= 2 and len(inner) == 2 and all(each.title is not None for each in inner):
            base, access = map(self._tbaa, inner)
            if isinstance(base, llvm.TBAATypeDescriptor) and isinstance(access, llvm.TBAATypeDescriptor):
                return llvm.TBAATag.of(base_type=base, access_type=access, offset=numbers[0], constant=any(numbers[1:]))
        raise self._unsupported("TBAA node format", node)

    # Each kind

    def _attach_alias_info(self, name: str, node: Node, op: Op) -> bool:
        value: tuple[Attribute, ...]
        if name == "tbaa":
            field, value = "tbaa", (self._tbaa(node),)
        elif name == "llvm.access.group":
            field, value = "access_groups", tuple(self._known_groups(node) or ())
        else:
            field, value = "noalias_scopes" if name == "noalias" else "alias_scopes", self.scopes(node)
        if isinstance(op, llvm.HasAliasInfo):
            setattr(op, field, value)
        return isinstance(op, llvm.HasAliasInfo)

    def _attach_profile(self, name: str, node: Node, op: Op) -> bool:
        members = [each for each in node.members[1:] if each != "expected"]
        if not (numbers := _integers(members)):
            return not node.members
        if node.title == "function_entry_count" and isinstance(op, llvm.Func) and len(numbers) == 1:
            op.function_entry_count = numbers[0]
            return True
        if node.title == "branch_weights" and isinstance(op, llvm.CondBr | llvm.Switch | llvm.Invoke):
            # One weight counts a call's executions, for which there is no place.
            if len(numbers) == len(op.successors):
                op.branch_weights = tuple([to_signed(number, 32) for number in numbers])
            return True
        return False

    def _attach_loop(self, name: str, node: Node, op: Op) -> bool:
        annotation = self._loops.annotation(node, op.loc)
        if annotation and isinstance(op, llvm.Br | llvm.CondBr):
            op.loop_annotation = annotation
            return True
        return False

    def _attach_dereferenceable(self, name: str, node: Node, op: Op) -> bool:
        size = integer_of(node.members[0]) or 0
        if size < 0:
            raise error_at(
                self._loc, f"dereferenceable metadata operand must be a non-negative constant integer: {node.text}"
            )
        if isinstance(op, llvm.DereferenceableResult):
            op.dereferenceable = llvm.Dereferenceable.of(
                bytes=to_unsigned(size, 64), mayBeNull=name != "dereferenceable"
            )
        return isinstance(op, llvm.DereferenceableResult)

    def _attach_memory_model_tags(self, name: str, node: Node, op: Op) -> bool:
        tags = [
            llvm.MemoryModelTag(*map(str, tag.members))
            for tag in ([node] if node.title is not None else nodes_of(node))
        ]
        if tags:
            op.set_attribute(MEMORY_MODEL_TAGS, ArrayAttr(tuple(tags)) if tags[1:] else tags[0])
        return True

    def _attach_kernel_hint(self, name: str, node: Node, op: Op) -> bool:
        members = list(node.members)
        if name == "vec_type_hint" and len(members) == 2 and isinstance(members[0], Operand):
            value: object = llvm.VectorTypeHint.of(
                hint=TypeAttr(members[0].type), is_signed=bool(integer_of(members[1]))
            )
        elif name == "vec_type_hint" or not (numbers := _integers(members)):
            return False
        else:
            value = numbers[0] if name == "intel_reqd_sub_group_size" else tuple(numbers)
        if isinstance(op, llvm.Func):
            setattr(op, name, value)
        return isinstance(op, llvm.Func)


_ATTACHERS: Mapping[str, Callable[[MetadataImporter, str, Node, Op], bool]] = {
    **dict.fromkeys(("tbaa", "llvm.access.group", "alias.scope", "noalias"), MetadataImporter._attach_alias_info),
    "prof": MetadataImporter._attach_profile,
    "llvm.loop": MetadataImporter._attach_loop,
    **dict.fromkeys(("dereferenceable", "dereferenceable_or_null"), MetadataImporter._attach_dereferenceable),
    "mmra": MetadataImporter._attach_memory_model_tags,
    **dict.fromkeys(
        ("vec_type_hint", "work_group_size_hint", "reqd_work_group_size", "intel_reqd_sub_group_size"),
        MetadataImporter._attach_kernel_hint,
    ),
}
