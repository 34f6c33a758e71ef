"""The options of passes: how one is declared, read from text and written as text."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

OptionValue = bool | int | float | str | tuple[int, ...] | tuple[str, ...]
ValueT = TypeVar("ValueT", bound=OptionValue)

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
        return {bool: "true|false", int: "N", float: "NUMBER", str: "TEXT"}[type(self.default)]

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
        if isinstance(self.default, float):
            return self._number(text)
        if self.choices and text not in self.choices:
            raise ValueError(f"expected {self.expected}")
        return text

    @staticmethod
    def _number(text: str) -> float:
        try:
            return float(text)
        except ValueError:
            raise ValueError("expected a number") from None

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


def option(
    default: ValueT,
    help: str,
    *,
    choices: tuple[str, ...] = (),
    item: type[int] | type[str] = str,
    minimum: int | None = None,
    name: str = "",
) -> ValueT:
    """As the default of a pass's keyword parameter, makes it an option. `take_options` puts `default` in its place.

    Its `name` is needed only where that is not the parameter's, with hyphens for underscores.
    """
    return cast(ValueT, Option(name, default, help, choices, item, minimum))


@cache
def take_options(function: Callable[..., Any]) -> tuple[Option, ...]:
    """The options among the parameters of `function`, which gets its plain defaults, for callers in Python."""
    defaults = function.__kwdefaults__ or {}
    declared = {name: default for name, default in sorted(defaults.items()) if isinstance(default, Option)}
    defaults.update({name: each.default for name, each in declared.items()})
    return tuple([each._replace(name=each.name or name.replace("_", "-")) for name, each in declared.items()])
