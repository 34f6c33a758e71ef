"""How a pass and its options are described."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Literal, NamedTuple

OptionValue = bool | int | str | tuple[int, ...] | tuple[str, ...]
#: A pass is a function of the op to transform, with a keyword argument for each option (`-` becomes `_`).
#: It may return counts for its statistics, and fails by raising a `CompileError`.
PassFunction = Callable[..., Mapping[str, int] | str | None]

_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}


class Option(NamedTuple):
    """Its type is that of `default`; a tuple is a comma-separated list of `item`s."""

    name: str
    default: OptionValue
    help: str
    choices: tuple[str, ...] = ()
    item: type[int] | type[str] = str
    #: The least value of an integer, or of each in a list.
    minimum: int | None = None

    @property
    def expected(self) -> str:
        """What a value looks like."""
        if self.choices:
            return "|".join(self.choices)
        if isinstance(self.default, tuple):
            return "N,..." if self.item is int else "TEXT,..."
        return {bool: "true|false", int: "N", str: "TEXT"}[type(self.default)]

    def parse(self, text: str) -> OptionValue:
        """Raises a ValueError if `text` is no value of this option."""
        if isinstance(self.default, bool):
            if text.lower() not in _BOOLEANS:
                raise ValueError(f"expected {self.expected}")
            return _BOOLEANS[text.lower()]
        if isinstance(self.default, tuple):
            items = [item.strip() for item in text.split(",") if item.strip()]
            return tuple(map(self._integer, items)) if self.item is int else tuple(items)
        if isinstance(self.default, int):
            return self._integer(text)
        if self.choices and text not in self.choices:
            raise ValueError(f"expected {self.expected}")
        return text

    def _integer(self, text: str) -> int:
        try:
            value = int(text, 16 if text.startswith("0x") else 10)
        except ValueError:
            raise ValueError("expected an integer") from None
        if value.bit_length() > 63:
            raise ValueError("expected a 64-bit integer")
        if self.minimum is not None and value < self.minimum:
            raise ValueError(f"expected at least {self.minimum}")
        return value


def spell_option(value: OptionValue) -> str:
    if isinstance(value, tuple):
        return f"{{{','.join(map(str, value))}}}"
    if isinstance(value, str):
        return f"{{{value}}}" if " " in value else value
    return str(value).lower()


class PassInfo(NamedTuple):
    name: str
    #: Its function, as `module:function`, imported when the pass first runs.
    where: str
    summary: str
    #: Its name in IR dumps and timing reports, which is MLIR's where MLIR has the pass.
    title: str
    #: The op that it runs on; empty for any.
    anchor: str = ""
    options: tuple[Option, ...] = ()
    aliases: tuple[str, ...] = ()
    #: The name and description of each count that it returns.
    statistics: tuple[tuple[str, str], ...] = ()
    #: Whether its function only chooses other passes, returning them as text such as `cse,sroa{explain}`.
    is_plan: bool = False
    #: Where its input may have an op that depends on its own result: nowhere, in unreachable blocks, or anywhere.
    takes_cycles: Literal["nowhere", "unreachable", "anywhere"] = "nowhere"

    def load(self) -> PassFunction:
        module, _, name = self.where.partition(":")
        function: PassFunction = getattr(import_module(module), name)
        return function
