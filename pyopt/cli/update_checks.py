"""`pyopt-update-checks`: rewrites the CHECK lines of lit tests."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile

import click

from pyopt import __version__
from pyopt.cli.command import LLVMCommand
from pyopt.cli.files import write_output
from pyopt.support.text import from_bytes, to_bytes
from pyopt.tools.check_lines import CheckError, Run, runs_of, with_checks


@click.command("pyopt-update-checks", cls=LLVMCommand, context_settings={"help_option_names": ["--help", "-h"]})
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file is out of date.")
@click.version_option(__version__, message="%(prog)s %(version)s")
def command(files: tuple[str, ...], check: bool) -> int:
    """Run the RUN lines of each lit test in FILES, and rewrite its CHECK lines to match their output."""
    status = 0
    for path in files:
        try:
            status |= _update(path, check)
        except CheckError as error:
            click.echo(f"{path}: error: {error}", err=True)
            status = 1
    return status


def _update(path: str, only_report: bool) -> int:
    with open(path, "rb") as file:
        written = from_bytes(file.read())
    text = written.replace("\r\n", "\n")
    if not (runs := runs_of(text)):
        raise CheckError("no RUN line ends in FileCheck")
    updated = with_checks(text, runs, [_output_of(run, path) for run in runs])
    if updated == text:
        return 0
    if not only_report:
        write_output(path, to_bytes(updated.replace("\n", "\r\n") if "\r\n" in written else updated))
    click.echo(f"{path}: {'out of date' if only_report else 'updated'}", err=True)
    return int(only_report)


def _output_of(run: Run, path: str) -> str:
    path = os.path.abspath(path)
    search_path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    with tempfile.TemporaryDirectory() as scratch:
        folder = os.path.dirname(path)
        values = {"%s": path, "%S": folder, "%p": folder, "%t": f"{scratch}/t", "%python": sys.executable}
        line = re.sub(
            r"%%|%python|%[sSpt]\b", lambda m: "%" if m[0] == "%%" else shlex.quote(values[m[0]]), run.command
        )
        script = f'not() {{ ! "$@"; }}; set -o pipefail; {line}'
        done = subprocess.run(
            ["bash", "-c", script],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env={**os.environ, "PATH": search_path},
        )
    if done.returncode or not done.stdout.strip():
        problem = f"failed with status {done.returncode}" if done.returncode else "printed nothing"
        raise CheckError(f"'{run.command}' {problem}\n{from_bytes(done.stderr)}".rstrip())
    return from_bytes(done.stdout)


def main() -> None:
    command.run()
