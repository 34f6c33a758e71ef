"""Declares a command's flags as the fields of a typed record."""

from __future__ import annotations

from typing import Any, NamedTuple

import click


class _Flag(NamedTuple):
    spellings: tuple[str, ...]
    settings: dict[str, Any]


def flag(help: str, *spellings: str, **settings: Any) -> Any:
    """An option of click's. Without `spellings`, the field `a_b` is `--a-b`."""
    return _Flag(spellings, {"help": help, **settings})


def switch(help: str, *spellings: str, **settings: Any) -> Any:
    return flag(help, *spellings, is_flag=True, **settings)


def optional_value(help: str, when_bare: str, **settings: Any) -> Any:
    """A flag that takes a value only after `=`."""
    return flag(help, is_flag=False, flag_value=when_bare, **settings)


class Flags:
    """What the user typed. `--help` lists the fields of its bases in their order."""

    def __init__(self, **values: object) -> None:
        vars(self).update(values)

    @classmethod
    def parameters(cls) -> list[click.Parameter]:
        declared = [item for base in cls.__mro__ for item in vars(base).items() if isinstance(item[1], _Flag)]
        return [
            click.Option([name, *(spellings or ["--" + name.replace("_", "-")])], **settings)
            for name, (spellings, settings) in declared
        ]
