"""The numbered and the named nodes of a module's metadata."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.support.text import quote


def text_node(text: str) -> str:
    return f"!{quote(text)}"


class Nodes:
    def __init__(self) -> None:
        #: The text of each, by its name: `!` and a number.
        self.texts: dict[str, str] = {}
        #: The members of each named node.
        self.named: dict[str, list[str]] = {}
        self._known: dict[object, str] = {}

    def lines(self) -> list[str]:
        named = [f"!{name} = !{{{', '.join(members)}}}" for name, members in self.named.items()]
        return named + [f"{name} = {text}" for name, text in self.texts.items()]

    def reserve(self) -> str:
        """The name of a node whose text is yet to be set."""
        name = f"!{len(self.texts)}"
        self.texts[name] = ""
        return name

    def unique(self, text: str) -> str:
        if text not in self._known:
            self._known[text] = name = self.reserve()
            self.texts[name] = text
        return self._known[text]

    def list_of(self, members: Iterable[str]) -> str:
        return self.unique(f"!{{{', '.join(members)}}}")

    def distinct(self, identity: object, members: Iterable[str] | None = None) -> str:
        """A node that is equal to no other. With `members`, it holds itself and then those."""
        if identity not in self._known:
            self._known[identity] = name = self.reserve()
            self.texts[name] = f"distinct !{{{'' if members is None else ', '.join([name, *members])}}}"
        return self._known[identity]

    def add_to(self, name: str, members: Iterable[str]) -> None:
        """Append a list to a named node."""
        self.named.setdefault(name, []).append(self.list_of(members))
