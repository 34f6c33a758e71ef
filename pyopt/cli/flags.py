"""Declares a command's flags as the fields of a typed record."""

from __future__ import annotations

from typing import Any

import click


class _Flag:
    """Read from a record that was not given it, it is its default."""

    def __init__(self, spellings: tuple[str, ...], settings: dict[str, Any]) -> None:
        self.spellings = spellings
        self.settings = settings

    def __get__(self, record: object, owner: type) -> object:
        if self.settings.get("multiple"):
            return ()
        return self.settings.get("default", False if self.settings.get("is_flag") else None)


def flag(help: str, *spellings: str, **settings: Any) -> Any:
    """An option of click's. Without `spellings`, the field `a_b` is `--a-b`."""
    return _Flag(spellings, {"help": help, **settings})


def switch(help: str, *spellings: str, **settings: Any) -> Any:
    return flag(help, *spellings, is_flag=True, **settings)


def choice(help: str, default: str, *others: str) -> Any:
    return flag(help, type=click.Choice([default, *others]), default=default)


def count(help: str) -> Any:
    return flag(help, type=click.IntRange(0), metavar="N")


def optional_value(help: str, when_bare: str, choices: tuple[str, ...] = (), **settings: Any) -> Any:
    """A flag that takes a value only after `=`."""
    return flag(help, is_flag=False, flag_value=when_bare, type=click.Choice(choices) if choices else str, **settings)


def listed(values: tuple[str, ...]) -> list[str]:
    """The items of a flag that may be repeated, and takes a list with commas each time."""
    return [item for value in values for item in value.split(",") if item]


class Flags:
    """What the user typed. `--help` lists the fields of its bases in their order."""

    def __init__(self, **values: object) -> None:
        vars(self).update(values)

    @classmethod
    def parameters(cls) -> list[click.Parameter]:
        declared = [item for base in cls.__mro__ for item in vars(base).items() if isinstance(item[1], _Flag)]
        return [
            click.Option([name, *(each.spellings or ["--" + name.replace("_", "-")])], **each.settings)
            for name, each in declared
        ]
