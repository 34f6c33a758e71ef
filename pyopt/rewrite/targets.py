"""What a conversion aims at: the ops that may remain, and what types become."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pyopt.ir.core import Op
from pyopt.ir.types import Type

#: A class of op with its subclasses, or the name of a dialect.
OpKind = type[Op] | str
#: True for an op that is to be left alone, False for one that must go, None to ask the next rule.
Rule = Callable[[Any], bool | None]


class ConversionTarget:
    """Says which ops are `legal`, which are `illegal`, and for which a `dynamic` rule decides.

    The entry for an op's nearest class counts first, then that for its dialect, then that for `Op` itself.
    Patterns are also tried on an op that no entry decides; it may remain, unless the conversion is `full`.
    """

    def __init__(
        self,
        *,
        legal: Iterable[OpKind] = (),
        illegal: Iterable[OpKind] = (),
        dynamic: Mapping[OpKind, Rule] | None = None,
        full: bool = False,
    ) -> None:
        self.full = full
        self._entries: dict[OpKind, bool | Rule] = {**dict.fromkeys(legal, True), **dict.fromkeys(illegal, False)}
        self._entries.update(dynamic or {})
        self._entries_by_name: dict[str, list[bool | Rule]] = {}

    def verdict(self, op: Op) -> bool | None:
        """Whether `op` is legal; None if no entry says."""
        entries = self._entries_by_name.get(op.name)
        if entries is None:
            entries = self._entries_by_name[op.name] = self._entries_for(op)
        for entry in entries:
            answer = entry if isinstance(entry, bool) else entry(op)
            if answer is not None:
                return answer
        return None

    def must_go(self, op: Op) -> bool:
        verdict = self.verdict(op)
        return self.full if verdict is None else not verdict

    def _entries_for(self, op: Op) -> list[bool | Rule]:
        classes = [each for each in type(op).__mro__ if each is not Op]
        kinds: list[OpKind] = [*classes, op.dialect, Op]
        return [self._entries[kind] for kind in kinds if kind in self._entries]


class TypeConverter:
    """Says what types become. This one changes none; override `convert`, and `expand` to split a type."""

    def convert(self, type: Type) -> Type | None:
        """None if there is no such type; patterns are then not tried on ops that take it."""
        return type

    def expand(self, type: Type) -> tuple[Type, ...] | None:
        """The types of the values, none or several, that together stand for a value of `type`."""
        converted = self.convert(type)
        return None if converted is None else (converted,)

    def is_legal(self, types: Iterable[Type]) -> bool:
        """Whether all of `types` stay as they are."""
        return all(self.expand(type) == (type,) for type in types)
