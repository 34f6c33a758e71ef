"""Finds and loads plug-ins, and tells their failures from pyopt's own."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module, util
from types import TracebackType

import click

from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic

ENTRY_POINT_GROUP = "pyopt.plugins"
_FLAGS = ("load-pass-plugin", "load-dialect-plugin")

#: The top-level names of the modules loaded as plug-ins.
_packages: set[str] = set()


def load_plugins(arguments: Sequence[str]) -> None:
    """Load those installed and those that `arguments` name, before the flags of their passes are read."""
    if any_installed():
        from importlib.metadata import entry_points

        for entry in entry_points(group=ENTRY_POINT_GROUP):
            _load_module(entry.module)
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, equals, value = argument.lstrip("-").partition("=")
        if argument.startswith("-") and name in _FLAGS and (target := value if equals else following):
            load = _load_file if target.endswith(".py") or os.sep in target else _load_module
            load(target)


def any_installed() -> bool:
    """A quick look, since importing `importlib.metadata` would add a fifth to the start-up time."""
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder or "."):
                if name.endswith((".dist-info", ".egg-info")) and _declares_plugin(os.path.join(folder, name)):
                    return True
    return False


def _declares_plugin(distribution: str) -> bool:
    with suppress(OSError), open(os.path.join(distribution, "entry_points.txt"), "rb") as file:
        return ENTRY_POINT_GROUP.encode() in file.read()
    return False


def _load_module(name: str) -> None:
    _packages.add(name.partition(".")[0])
    try:
        import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise click.ClickException(f"cannot load plug-in '{name}': it is neither a module nor a .py file") from None


def _load_file(path: str) -> None:
    name = "pyopt_plugin_" + os.path.realpath(path).encode(errors="replace").hex()
    if name in sys.modules:
        return
    spec = util.spec_from_file_location(name, path) if os.path.isfile(path) else None
    if spec is None or spec.loader is None:
        raise click.ClickException(f"cannot load plug-in '{path}': there is no such Python file")
    _packages.add(name)
    sys.modules[name] = module = util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except SyntaxError as error:
        raise click.ClickException(f"cannot load plug-in '{path}': {error}") from None


def describe_plugin_failure(error: Exception) -> str | None:
    """The traceback from the plug-in's first frame on, and the op that it held; None if no plug-in was running."""
    from traceback import format_exception

    inside: list[TracebackType] = []
    step = error.__traceback__
    while step:
        if str(step.tb_frame.f_globals.get("__name__")).partition(".")[0] in _packages:
            inside.append(step)
        step = step.tb_next
    if not inside:
        return None
    text = "".join(format_exception(type(error), error, inside[0]))
    ops = [value for each in inside for value in each.tb_frame.f_locals.values() if isinstance(value, Op)]
    innermost = [value for value in inside[-1].tb_frame.f_locals.values() if isinstance(value, Op)]
    if op := next((each for each in (*innermost, *ops) if not each.isolated), next(iter(ops), None)):
        text += f"{Diagnostic('note', op.loc, f'the plug-in was at this {op.name!r} op')}\n"
    return text
