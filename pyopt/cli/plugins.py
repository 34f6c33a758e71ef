"""Finds and loads plug-ins, and tells their failures from pyopt's own."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module, util
from types import TracebackType
from typing import Any

import click

from pyopt.cli.command import LLVMCommand
from pyopt.cli.files import with_response_files
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic

ENTRY_POINT_GROUP = "pyopt.plugins"
#: The key in click's `meta` of the files and modules that flags have named.
PLUGINS_NAMED = "pyopt.plugins"
_FLAGS = ("load-pass-plugin", "load-dialect-plugin")

#: The top-level names of the modules loaded as plug-ins.
_packages: set[str] = set()
#: The folders of the files loaded as plug-ins, whose other files they may import.
_folders: list[str] = []


class PluginCommand(LLVMCommand):
    """A program that loads plug-ins before it reads its other flags, and tells their failures from its own."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        for name, what in zip(_FLAGS, ("passes", "dialects"), strict=True):
            help = f"Load {what} from a file or module."
            self.params.append(
                click.Option([f"--{name}"], multiple=True, metavar="FILE.py", expose_value=False, help=help)
            )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        args = with_response_files(args)
        ctx.meta[PLUGINS_NAMED] = load_plugins(args)
        return super().parse_args(ctx, args)

    def _report_internal_error(self, error: Exception) -> None:
        if failure := _describe_failure(error):
            click.echo(f"{self.name}: error: a plug-in failed\n{failure}", err=True, nl=False)
            return
        if _packages:
            error.add_note("plug-ins are loaded; if this does not happen without them, the fault may be theirs")
        super()._report_internal_error(error)


def load_plugins(arguments: Sequence[str]) -> list[str]:
    """Load those installed and those that `arguments` name, and give the latter."""
    if any_installed():
        from importlib.metadata import entry_points

        for entry in entry_points(group=ENTRY_POINT_GROUP):
            _load_module(entry.module)
    named = []
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, equals, value = argument.lstrip("-").partition("=")
        target = value if equals else following
        if not (argument.startswith("-") and name in _FLAGS and target):
            continue
        if target.endswith(".py") or os.sep in target:
            _load_file(target)
            named.append(os.path.abspath(target))
        else:
            _load_module(target)
            named.append(target)
    if _packages:
        from pyopt.tools.declarations import mistakes_in_declarations

        if mistake := next(mistakes_in_declarations(), None):
            raise click.ClickException(f"a plug-in's {mistake}")
    return named


def any_installed() -> bool:
    """A quick look, since importing `importlib.metadata` would add a fifth to the start-up time."""
    for folder in sys.path:
        with suppress(OSError):
            if _holds_plugin(os.path.abspath(folder), os.stat(folder or ".").st_mtime_ns):
                return True
    return False


@cache
def _holds_plugin(folder: str, changed_at: int) -> bool:
    """Installing anything changes the folder's time, and so asks anew."""
    distributions = [name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))]
    return any(_declares_plugin(os.path.join(folder, name)) for name in distributions)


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


def _module_name(path: str) -> str:
    """That by which its siblings would import it, so that it is loaded once; unless another module has that name."""
    folder, file = os.path.split(path)
    stem = file.removesuffix(".py")
    if folder not in _folders:
        _folders.append(folder)
        # Last, so that no file beside a plug-in can take the place of a library.
        sys.path.append(folder)
    found = util.find_spec(stem) if stem.isidentifier() and stem != "__main__" else None
    if found and found.origin and os.path.realpath(found.origin) == path:
        return stem
    return "pyopt_plugin_" + os.fsencode(path).hex()


def _load_file(path: str) -> None:
    name = _module_name(os.path.realpath(path))
    _packages.add(name)
    if name in sys.modules:
        return
    spec = util.spec_from_file_location(name, path) if os.path.isfile(path) else None
    if spec is None or spec.loader is None:
        raise click.ClickException(f"cannot load plug-in '{path}': there is no such Python file")
    sys.modules[name] = module = util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except SyntaxError as error:
        raise click.ClickException(f"cannot load plug-in '{path}': {error}") from None


def _describe_failure(error: Exception) -> str | None:
    """The traceback from the plug-in's first frame on, and the op that it held; None if no plug-in was running."""
    from traceback import format_exception

    inside: list[TracebackType] = []
    step = error.__traceback__
    while step:
        package = str(step.tb_frame.f_globals.get("__name__")).partition(".")[0]
        if package in _packages or os.path.dirname(step.tb_frame.f_code.co_filename) in _folders:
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
