"""`pyopt-update-checks`: rewrites the CHECK lines of lit tests."""

from __future__ import annotations

import tempfile
from pathlib import Path

import click

from pyopt import __version__
from pyopt.cli.files import write_output
from pyopt.cli.plugins import PLUGINS_NAMED, PluginCommand
from pyopt.lit.check_lines import CheckError, with_checks
from pyopt.lit.recording import LitTest, UnsupportedError
from pyopt.lit.suite import remove_programs_folders
from pyopt.support.text import from_bytes, to_bytes


@click.command("pyopt-update-checks", cls=PluginCommand, context_settings={"help_option_names": ["--help", "-h"]})
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file is out of date.")
@click.option("--param", "-D", multiple=True, metavar="NAME=VALUE", help="A parameter for the suite, as lit takes it.")
@click.version_option(__version__, message="%(prog)s %(version)s")
def command(files: tuple[str, ...], check: bool, param: tuple[str, ...]) -> int:
    """Run each lit test in FILES as lit would, and rewrite its CHECK lines to match what FileCheck is given."""
    parameters = {name: value for name, _, value in (each.partition("=") for each in param)}
    # The program ends without running exit handlers.
    context = click.get_current_context()
    context.call_on_close(remove_programs_folders)
    status = 0
    for path in files:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                status |= _update(path, LitTest(path, scratch, parameters, context.meta[PLUGINS_NAMED]), check)
        except UnsupportedError as reason:
            click.echo(f"{path}: skipped: {reason}", err=True)
        except CheckError as error:
            click.echo(f"{path}: error: {error}", err=True)
            status = 1
    return status


def _update(path: str, test: LitTest, only_report: bool) -> int:
    original = Path(path).read_bytes()
    text = from_bytes(original).replace("\r\n", "\n")
    updated = with_checks(text, test.record())
    if updated == text:
        return 0
    if only_report:
        click.echo(f"{path}: out of date", err=True)
        return 1
    line_end = "\r\n" if b"\r\n" in original else "\n"
    write_output(path, to_bytes(updated.replace("\n", line_end)))
    if failure := test.failure():
        write_output(path, original)
        raise CheckError(f"the new checks do not pass, so the file is as it was; does its output vary?\n{failure}")
    click.echo(f"{path}: updated", err=True)
    return 0


def main() -> None:
    command.run()
