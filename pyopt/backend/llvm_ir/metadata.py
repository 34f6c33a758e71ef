"""LLVM IR's spelling of metadata other than debug information: on instructions, on functions, and module flags."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from pyopt.backend.llvm_ir import vocabulary
from pyopt.backend.llvm_ir.constants import number_text
from pyopt.backend.llvm_ir.debug_info import DebugWriter
from pyopt.backend.llvm_ir.nodes import Nodes, text_node
from pyopt.backend.llvm_ir.types import TypeWriter, UntranslatableError, global_name
from pyopt.dialects import llvm
from pyopt.ir.attributes import ArrayAttr, Attribute, IntegerAttr, StringAttr, to_signed
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.types import F64

MEMORY_MODEL_TAGS = "llvm.mmra"


def _i32(number: int) -> str:
    return f"i32 {to_signed(int(number), 32)}"


class MetadataWriter:
    def __init__(self, nodes: Nodes, debug: DebugWriter | None) -> None:
        self._nodes = nodes
        self._list = nodes.list_of
        self._debug = debug
        self._tbaa_types: dict[Attribute, str] = {}

    def of_instruction(self, op: Op) -> str:
        """What follows it. All of that is optional: LLVM only optimizes better for it."""
        if not (op.properties or op.attributes):
            return ""
        nodes = self._alias_info(op) if isinstance(op, llvm.HasAliasInfo) else {}
        if "nontemporal" in op.properties:
            nodes["nontemporal"] = self._list(["i32 1"])
        if isinstance(op, llvm.Load) and op.invariant:
            nodes["invariant.load"] = self._list([])
        if isinstance(op, llvm.LoadOrStore) and op.invariant_group:
            nodes["invariant.group"] = self._list([])
        if isinstance(op, llvm.DereferenceableResult) and (promise := op.dereferenceable):
            name = "dereferenceable_or_null" if promise.get("mayBeNull") else "dereferenceable"
            nodes[name] = self._list([f"i64 {promise.get('bytes')}"])
        if isinstance(op, llvm.CondBr | llvm.Switch | llvm.Invoke) and op.branch_weights:
            nodes["prof"] = self._list([text_node("branch_weights"), *map(_i32, op.branch_weights)])
        if isinstance(op, llvm.Br | llvm.CondBr) and op.loop_annotation:
            nodes["llvm.loop"] = self._loop(op.loop_annotation)
        if tags := op.attributes.get(MEMORY_MODEL_TAGS):
            nodes |= self._memory_model_tags(tags)
        return "".join(f", !{name} {node}" for name, node in nodes.items())

    def of_function(self, op: llvm.Func, types: TypeWriter) -> str:
        nodes = {}
        if hint := op.vec_type_hint:
            nodes["vec_type_hint"] = [f"{types(hint.get('hint').value)} undef", _i32(hint.get("is_signed"))]
        for name in ("work_group_size_hint", "reqd_work_group_size"):
            if name in op.properties:
                nodes[name] = list(map(_i32, getattr(op, name)))
        if op.intel_reqd_sub_group_size is not None:
            nodes["intel_reqd_sub_group_size"] = [_i32(op.intel_reqd_sub_group_size)]
        if op.function_entry_count is not None:
            nodes["prof"] = [text_node("function_entry_count"), f"i64 {op.function_entry_count}"]
        return "".join(f" !{name} {self._list(members)}" for name, members in nodes.items())

    # Aliasing

    def _alias_info(self, op: llvm.HasAliasInfo) -> dict[str, str]:
        nodes = {}
        if op.access_groups:
            groups = list(map(self._nodes.distinct, op.access_groups))
            nodes["llvm.access.group"] = self._list(groups) if groups[1:] else groups[0]
        for name, scopes in (("alias.scope", op.alias_scopes), ("noalias", op.noalias_scopes)):
            if scopes:
                nodes[name] = self.scope_list(scopes)
        if op.tbaa and op.tbaa[1:]:
            problem = "TBAA access tags were not translated, because LLVM IR only supports a single tag per instruction"
            report(Diagnostic("warning", op.loc, problem))
        elif op.tbaa:
            (tag,) = op.tbaa
            members = [self._tbaa_type(tag.get(name)) for name in ("base_type", "access_type")]
            nodes["tbaa"] = self._list([*members, f"i64 {tag.get('offset')}", *["i64 1"] * tag.get("constant")])
        return nodes

    def scope_list(self, scopes: Iterable[llvm.AliasScope]) -> str:
        return self._list([self._identified(scope, self._identified(scope.get("domain"))) for scope in scopes])

    def _identified(self, scope: llvm.AliasScope | llvm.AliasScopeDomain, *members: str) -> str:
        """It starts with its name or, if it has none, with itself."""
        identity, description = scope.get("id"), scope.get("description")
        members += () if description is None else (text_node(description),)
        if isinstance(identity, StringAttr):
            return self._list([text_node(identity.value), *members])
        return self._nodes.distinct(scope, members)

    def _tbaa_type(self, descriptor: llvm.TBAANode) -> str:
        if descriptor.get("id") is None:
            return self._nodes.distinct(descriptor, [])
        if descriptor not in self._tbaa_types:
            members = [text_node(descriptor.get("id"))]
            for member in descriptor.get("members") if isinstance(descriptor, llvm.TBAATypeDescriptor) else ():
                members += self._tbaa_type(member.descriptor), f"i64 {member.offset}"
            self._tbaa_types[descriptor] = self._list(members)
        return self._tbaa_types[descriptor]

    def _memory_model_tags(self, given: Attribute) -> dict[str, str]:
        tags = []
        for tag in given.elements if isinstance(given, ArrayAttr) else (given,):
            if not isinstance(tag, llvm.MemoryModelTag):
                raise UntranslatableError(
                    f"{MEMORY_MODEL_TAGS} is something other than an MMRA tag or an array of them"
                )
            tags.append(self._list([text_node(tag.prefix), text_node(tag.suffix)]))
        return {"mmra": self._list(tags) if tags[1:] else tags[0]} if tags else {}

    # Loops

    def _loop(self, annotation: llvm.LoopAnnotation) -> str:
        return self._nodes.distinct(annotation, self._loop_members(annotation))

    def _loop_members(self, annotation: llvm.LoopAnnotation) -> Iterator[str]:
        for name in ("startLoc", "endLoc"):
            if self._debug and annotation.get(name) and (place := self._debug.location(annotation.get(name), None)):
                yield place
        for group, options in vocabulary.LOOP_OPTIONS.items():
            record = annotation.get(group) if group else annotation
            for member, (name, form) in options.items() if record else ():
                if (value := record.get(member)) is not None and (value or form != "present"):
                    yield self._list(self._loop_option(name, form, value))
        if groups := annotation.get("parallelAccesses"):
            yield self._list([text_node(vocabulary.PARALLEL_ACCESSES), *map(self._nodes.distinct, groups)])

    def _loop_option(self, name: str, form: vocabulary.LoopOption, value: Any) -> list[str]:
        if form == "switch":
            return [text_node(f"{name}.{'disable' if value else 'enable'}")]
        if form == "present":
            return [text_node(name)]
        if form in ("bool", "present or bool", "negated"):
            return [text_node(name), f"i1 {int(value != (form == 'negated'))}"]
        if form == "followup":
            return [text_node(name), self._loop(value)]
        return [text_node(name), _i32(value.value if form == "number" else value)]

    # Module flags

    def add_flag(self, flag: llvm.ModuleFlag) -> None:
        behavior = _i32(flag.behaviors.index(flag.behavior) + 1)
        self._nodes.add_to("llvm.module.flags", [behavior, text_node(flag.key), self._flag_value(flag.value)])

    def _flag_value(self, value: Attribute) -> str:
        if isinstance(value, IntegerAttr):
            return _i32(value.value)
        if isinstance(value, StringAttr):
            return text_node(value.value)
        if isinstance(value, llvm.ProfileSummary):
            return self._list([self._list([text_node(name), text]) for name, text in self._summary(value).items()])
        assert isinstance(value, ArrayAttr)
        return self._list([self._call_count(each) for each in value.elements if isinstance(each, llvm.CallGraphEntry)])

    def _call_count(self, entry: llvm.CallGraphEntry) -> str:
        ends = [f"ptr {global_name(end.root)}" if end else "null" for end in map(entry.get, ("from", "to"))]
        return self._list([*ends, f"i64 {entry.get('count')}"])

    def _summary(self, summary: llvm.ProfileSummary) -> dict[str, str]:
        given = dict(summary.entries)
        members = {"ProfileFormat": text_node(given["format"])}
        members |= {title: f"i64 {given[name]}" for name, title in vocabulary.PROFILE_COUNTS.items() if name in given}
        if ratio := given.get("partial_profile_ratio"):
            members["PartialProfileRatio"] = f"double {number_text(F64.format.from_float(ratio.value), F64)}"
        details = [self._list([f"i64 {count}" for _, count in each.entries]) for each in given["detailed_summary"]]
        return members | {"DetailedSummary": self._list(details)}
