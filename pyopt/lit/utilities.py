"""LLVM's small programs for tests: `count`, `not` and `split-file`."""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

import click

from pyopt.cli.command import LLVMCommand
from pyopt.support.text import from_bytes

_SEPARATOR = re.compile(rb"(?:.|//)--- (.*)")


@click.command("count", cls=LLVMCommand)
@click.argument("expected", type=click.IntRange(0))
def count(expected: int) -> int:
    """Succeed if standard input has EXPECTED lines."""
    found = sys.stdin.buffer.read().count(b"\n")
    if found != expected:
        click.echo(f"Expected {expected} lines, got {found}.", err=True)
    return int(found != expected)


class _Wrapper(LLVMCommand):
    """Its arguments are another program's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["--", *args])


@click.command("not", cls=_Wrapper)
@click.argument("words", nargs=-1, required=True)
def negate(words: tuple[str, ...]) -> int:
    """Succeed if a program fails without crashing or, after --crash, if it crashes."""
    expects_crash = words[0] == "--crash"
    status = subprocess.run(words[1:] if expects_crash else words).returncode
    succeeded = status < 0 if expects_crash else status > 0
    return 0 if succeeded else 1


@click.command("split-file", cls=LLVMCommand)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--leading-lines/--no-leading-lines", help="Keep the numbers of lines, by writing empty ones first.")
def split_file(file: str, folder: Path, leading_lines: bool) -> None:
    """Write each part of FILE, which starts at a line `//--- NAME`, to FOLDER/NAME."""
    with click.open_file(file, "rb") as stream:
        parts = _parts(stream.readlines(), file, leading_lines)
    if folder.is_file():
        folder.unlink()
    for name, lines in parts.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(lines))


def _parts(lines: list[bytes], file: str, leading_lines: bool) -> dict[str, list[bytes]]:
    parts: dict[str, list[bytes]] = {}
    current: list[bytes] = []
    for number, line in enumerate(lines, 1):
        separator = _SEPARATOR.match(line.rstrip(b"\r\n"))
        if separator is None:
            current.append(line)
            continue
        name = from_bytes(separator[1])
        if problem := _problem_with(name, parts):
            raise click.ClickException(f"{file}:{number}: {problem}")
        current = parts[name] = [b"\n" * number] if leading_lines else []
    if not parts:
        raise click.ClickException(f"{file}: no part separator was found")
    return parts


def _problem_with(name: str, earlier: dict[str, list[bytes]]) -> str | None:
    if not name:
        return "empty part name"
    if name != name.strip():
        return "part name cannot have leading or trailing space"
    if name in earlier:
        return f"'//--- {name}' occurs more than once"
    if Path(name).is_absolute() or ".." in Path(name).parts:
        return f"part '{name}' would lie outside the folder"
    return None
