"""Finds passes by name: pyopt's own, which are imported on first use, and those of plug-ins."""

from __future__ import annotations

from importlib import import_module

from pyopt.passes.declaration import DECLARED, PassInfo
from pyopt.passes.table import ALIASES, FAMILIES
from pyopt.support.text import listed_words

_modules = {name: module for family in FAMILIES.values() for name, module in family.items()}
_from_plugins: dict[str, PassInfo] = {}


def pass_names() -> list[str]:
    """Every name that `find_pass` knows."""
    return [*_modules, *ALIASES, *_from_plugins]


def find_pass(name: str) -> PassInfo | None:
    if name in _from_plugins:
        return _from_plugins[name]
    if name in ALIASES:
        name, _, _ = ALIASES[name].partition("=")
    return _load(name) if name in _modules else None


def mlir_pass_names() -> list[str]:
    """Those of mlir-opt 22's passes and pipelines."""
    return listed_words(__file__, "mlir_passes.txt")


def is_lacking(name: str) -> bool:
    """Whether mlir-opt 22 has such a pass or pipeline, and pyopt does not."""
    return name not in pass_names() and name in mlir_pass_names()


def implied_options(name: str) -> str:
    """The options that an alias stands for, as text."""
    return ALIASES.get(name, "").partition("=")[2]


def _load(name: str) -> PassInfo:
    import_module(f"pyopt.{_modules[name]}")
    return DECLARED[name]


def flags_of(info: PassInfo) -> list[str]:
    aliases = [alias for alias, name in ALIASES.items() if name == info.name]
    return [f"--{name}" for name in (info.name, *aliases)]


def families() -> dict[str, list[PassInfo]]:
    """All passes under their headings. This imports every one."""
    found = {heading: [_load(name) for name in family] for heading, family in FAMILIES.items()}
    if _from_plugins:
        found["Plug-ins"] = list(_from_plugins.values())
    return found


def add_plugin_pass(info: PassInfo) -> None:
    _from_plugins[info.name] = info
