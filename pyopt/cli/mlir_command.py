"""The command line of a program that stands in for one of MLIR's."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click

from pyopt.cli.plugins import PluginCommand
from pyopt.support.text import listed_words

_TYPED = "pyopt.typed_parameters"
_HELP_FLAGS = ("help-hidden", "help-list", "help-list-hidden")


class MLIRCommand(PluginCommand):
    """It takes the flags that MLIR's programs inherit from LLVM, and refuses by name those in `lacking`.

    Its function is given only the flags that were typed, as fields for a record of `Flags`.
    """

    def __init__(self, *arguments: Any, overview: str, lacking: str = "", **settings: Any) -> None:
        settings["context_settings"] = {"help_option_names": ["--help", "-h"], "max_content_width": 120}
        super().__init__(*arguments, **settings)
        self.overview = overview
        self.lacking = lacking.split()

    def normalized(self, ctx: click.Context, args: list[str]) -> list[str]:
        arguments = super().normalized(ctx, args)
        # Having click work out every default would add a hundredth to a small run.
        if "--help" not in arguments and not ctx.resilient_parsing:
            typed = {argument.partition("=")[0] for argument in arguments}
            ctx.meta[_TYPED] = [
                parameter
                for parameter in self.params
                if isinstance(parameter, click.Argument)
                or typed.intersection(parameter.opts + parameter.secondary_opts)
            ]
        return arguments

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return ctx.meta.get(_TYPED) or super().get_params(ctx)

    def other_flag(self, ctx: click.Context, name: str, value: str | None, rest: Iterator[str]) -> list[str]:
        if name in _HELP_FLAGS:
            click.echo(self._other_help(ctx, as_list="list" in name, with_hidden="hidden" in name))
            ctx.exit()
        if name in self.lacking:
            raise click.ClickException(f"'--{name}' is a flag of MLIR's that pyopt lacks")
        inherited = _llvm_flags()
        if f"{name}=" in inherited:
            if value is None and next(rest, None) is None:
                raise click.ClickException(f"--{name} needs a value")
        elif name not in inherited:
            return super().other_flag(ctx, name, value, rest)
        return []

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write(f"OVERVIEW: {self.overview}\n\n")
        super().format_usage(ctx, formatter)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        formatter.write_text(
            "Flags take one dash or two, and @FILE stands for the arguments in that file. --help-list sorts the flags "
            "by name. LLVM's own flags, which --help-hidden lists, are accepted and have no effect."
        )
        if self.lacking:
            _list_flags(formatter, "MLIR's flags that pyopt lacks, and refuses", self.lacking)

    def help_rows(self, ctx: click.Context) -> list[tuple[str, str]]:
        """Each flag with its help."""
        options = [parameter for parameter in self.get_params(ctx) if isinstance(parameter, click.Option)]
        return [row for option in options if (row := option.get_help_record(ctx))]

    def _other_help(self, ctx: click.Context, *, as_list: bool, with_hidden: bool) -> str:
        formatter = ctx.make_formatter()
        if as_list:
            self.format_usage(ctx, formatter)
            with formatter.section("Options"):
                formatter.write_dl(sorted(self.help_rows(ctx), key=lambda row: row[0].lstrip("-")), col_max=40)
        else:
            self.format_help(ctx, formatter)
        if with_hidden:
            _list_flags(formatter, "LLVM's flags, which have no effect", _llvm_flags())
        return formatter.getvalue().rstrip()


def _list_flags(formatter: click.HelpFormatter, heading: str, names: list[str]) -> None:
    with formatter.section(heading):
        for name in names:
            formatter.write_text(f"--{name.replace('=', '=VALUE')}")


def _llvm_flags() -> list[str]:
    return listed_words(__file__, "llvm_flags.txt")
