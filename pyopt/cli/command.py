"""What every program's command line has in common: LLVM's conventions for flags, and how failures end."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from pyopt.cli.files import with_response_files
from pyopt.cli.reporting import Reporter
from pyopt.ir.diagnostics import CompileError
from pyopt.support.hosting import working
from pyopt.support.text import suggestion

_TRUTH = {"true": True, "1": True, "false": False, "0": False}


class LLVMCommand(click.Command):
    """Takes flags with one dash or two, switches as `--flag=true` or `--flag=false`, and `@FILE`.

    Left alone, click would read `-one-shot-bufferize` as `-o ne-shot-bufferize`. An option declared with a
    `flag_value` takes a value only after `=`.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, self.normalized(ctx, args))

    def normalized(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The arguments as click would have them."""
        options = self._options(ctx)
        normalized: list[str] = []
        remaining = iter(with_response_files(args))
        for argument in remaining:
            name, equals, value = argument.lstrip("-").partition("=")
            if argument == "--":
                normalized += (argument, *remaining)
            elif not argument.startswith("-") or argument == "-":
                normalized.append(argument)
            elif option := options.get(name):
                takes_next = not (equals or option.is_flag or isinstance(option.flag_value, str))
                normalized += _spelled(option, next(remaining, None) if takes_next else value if equals else None)
            else:
                normalized += self.other_flag(ctx, name, value if equals else None, remaining)
        return normalized

    def other_flag(self, ctx: click.Context, name: str, value: str | None, rest: Iterator[str]) -> list[str]:
        """The arguments for click in place of a flag that is not a declared option. It may take the next of `rest`."""
        nearest = suggestion(name, self.flag_names(ctx))
        hint = f"Did you mean '--{nearest}'?" if nearest else "Try '--help'."
        raise click.ClickException(f"Unknown command line argument '--{name}'. {hint}")

    def flag_names(self, ctx: click.Context) -> list[str]:
        return list(self._options(ctx))

    def _options(self, ctx: click.Context) -> dict[str, click.Option]:
        options = [parameter for parameter in self.get_params(ctx) if isinstance(parameter, click.Option)]
        return {name.lstrip("-"): option for option in options for name in option.opts}

    def run(self, arguments: Sequence[str] | None = None) -> None:
        """Be the program: run, report any failure, and exit."""
        with working():
            # Taking the IR apart again would cost a tenth of the run.
            os._exit(self.status_of_run(arguments))

    def status_of_run(self, arguments: Sequence[str] | None) -> int:
        """Run, report any failure, and flush the output."""
        status = self._reporting_failures(arguments)
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:
                status = status or 1
        return status

    def _reporting_failures(self, arguments: Sequence[str] | None) -> int:
        try:
            status: Any = self.main(arguments, prog_name=self.name, standalone_mode=False)
            return int(status or 0)
        except CompileError as error:
            Reporter().report_all(error.diagnostics)
        except click.ClickException as error:
            click.echo(f"{self.name}: error: {error.format_message()}", err=True)
        except click.Abort:
            return 130
        except OSError as error:
            subject = f"{error.filename}: " if error.filename else ""
            click.echo(f"{self.name}: error: {subject}{error.strerror}", err=True)
        except MemoryError:
            click.echo(f"{self.name}: error: out of memory", err=True)
        except Exception as error:
            self._report_internal_error(error)
        return 1

    def _report_internal_error(self, error: Exception) -> None:
        """The notes of `error` name the pass that was running, and any reproducer."""
        from traceback import format_exception

        if os.environ.get("PYOPT_TRACEBACK"):
            click.echo("".join(format_exception(error)), err=True)
        click.echo(f"{self.name}: internal error: {type(error).__name__}: {error}", err=True)
        advice = "this is a fault in pyopt, not in the input; set PYOPT_TRACEBACK=1 to see where"
        for note in (*getattr(error, "__notes__", ()), advice):
            click.echo(f"{self.name}: note: {note}", err=True)


def _spelled(option: click.Option, value: str | None) -> list[str]:
    name = max(option.opts, key=len)
    if not option.is_flag:
        value = option.flag_value if value is None and isinstance(option.flag_value, str) else value
        if value is None:
            raise click.ClickException(f"{name} needs a value")
        return [f"{name}={value}"] if name.startswith("--") else [name, value]
    if value is not None and value.lower() not in _TRUTH:
        raise click.ClickException(f"'{value}' is not a value of {name}: expected true or false")
    return [name] if value is None or _TRUTH[value.lower()] else option.secondary_opts[:1]
