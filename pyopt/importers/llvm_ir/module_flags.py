"""Imports `!llvm.module.flags`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.backend.llvm_ir.vocabulary import PROFILE_COUNTS
from pyopt.dialects import llvm
from pyopt.importers.llvm_ir.constants import number_attribute
from pyopt.importers.llvm_ir.context import Context
from pyopt.importers.llvm_ir.parts import Member, Node, Operand, integer_of, nodes_of
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr, to_unsigned
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.types import I32

_FORMATS = ("SampleProfile", "InstrProf", "CSInstrProf")


class _MalformedError(Exception):
    def __init__(self, problem: str, member: Member) -> None:
        super().__init__(f"{problem}: {_text_of(member)}")


def _text_of(member: Member) -> str:
    if isinstance(member, Operand):
        return f"{member.type} {member.data}"
    return member.text if isinstance(member, Node) else f'!"{member}"'


def module_flags(nodes: Sequence[Node], context: Context) -> tuple[Attribute, ...]:
    flags = []
    for node in nodes:
        behavior, key, given = node.members
        try:
            value = _value(str(key), given, context)
        except _MalformedError as problem:
            report(Diagnostic("warning", context.loc, str(problem)))
            value = None
        if value is None:
            problem_text = f"unsupported module flag value for key '{key}' : {_text_of(given)}"
            report(Diagnostic("warning", context.loc, problem_text))
        else:
            flags.append(llvm.ModuleFlag(llvm.ModuleFlag.behaviors[(integer_of(behavior) or 1) - 1], str(key), value))
    return tuple(flags)


def _value(key: str, given: Member, context: Context) -> Attribute | None:
    if isinstance(given, Node):
        if key == "CG Profile":
            return ArrayAttr(tuple([_call_count(entry, context) for entry in nodes_of(given)]))
        return _summary(given) if key == "ProfileSummary" else None
    if key in ("CG Profile", "ProfileSummary"):
        return None
    number = integer_of(given)
    return StringAttr(given) if isinstance(given, str) else None if number is None else IntegerAttr(number, I32)


def _call_count(entry: Node, context: Context) -> Attribute:
    *ends, count = entry.members
    named = {name: end for name, end in zip(("from", "to"), ends, strict=True) if isinstance(end, Operand)}
    symbols = {
        name: SymbolRefAttr(context.symbol_name(end.data)) for name, end in named.items() if end.kind == "symbol"
    }
    return llvm.CallGraphEntry.of(**symbols, count=to_unsigned(integer_of(count) or 0, 64))


def _summary(node: Node) -> Attribute:
    if len(node.members) < 8:
        raise _MalformedError("expected at 8 entries in 'ProfileSummary'", node)
    for entry in node.members:
        if not (isinstance(entry, Node) and len(entry.members) == 2):
            raise _MalformedError("expected 2-element tuple metadata", entry)
    pending = nodes_of(node)

    def take(title: str, is_optional: bool = False) -> Node | None:
        if pending[0].title == title and not (pending[1:] or title == "DetailedSummary"):
            raise _MalformedError(f"the last summary entry is '{title}', expected 'DetailedSummary'", pending[0])
        if pending[0].title != title and not is_optional:
            found = ", but found" * (title in PROFILE_COUNTS.values())
            raise _MalformedError(f"expected '{title}' key{found}", pending[0])
        return pending.pop(0) if pending[0].title == title else None

    members: dict[str, object] = {}
    if (entry := take("ProfileFormat")) and members.setdefault("format", entry.members[1]) not in _FORMATS:
        raise _MalformedError(
            "expected 'SampleProfile', 'InstrProf' or 'CSInstrProf' values, but found", entry.members[1]
        )
    for name, title in PROFILE_COUNTS.items():
        if entry := take(title, name == "is_partial_profile"):
            if (count := integer_of(entry.members[1])) is None:
                raise _MalformedError(f"expected integer metadata value for key '{title}'", entry)
            members[name] = to_unsigned(count, 64)
    if entry := take("PartialProfileRatio", True):
        ratio = entry.members[1]
        members["partial_profile_ratio"] = isinstance(ratio, Operand) and number_attribute(ratio)
        if not isinstance(members["partial_profile_ratio"], FloatAttr):
            raise _MalformedError("expected double metadata value for key 'PartialProfileRatio'", entry)
    details = (entry := take("DetailedSummary")) and tuple(map(_detail, nodes_of(entry.members[1])))
    if not details:
        raise _MalformedError("expected entries in 'DetailedSummary'", entry)
    return llvm.ProfileSummary.of(**members, detailed_summary=details)


def _detail(node: Node) -> Attribute:
    if len(node.members) != 3:
        raise _MalformedError("'DetailedSummary' entry expects 3 operands", node)
    counts = [to_unsigned(count, 64) for count in map(integer_of, node.members) if count is not None]
    if len(counts) != 3:
        raise _MalformedError("expected only integer entries in 'DetailedSummary'", node)
    return llvm.ProfileDetail.of(**dict(zip(llvm.ProfileDetail.required, counts, strict=True)))
