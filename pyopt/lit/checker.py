"""FileCheck's command line for PyPI's `filecheck`, which is held to fail where it would ignore a check or never end."""

from __future__ import annotations

import io
import os
import re
import shlex
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any

import click

from pyopt.cli.command import LLVMCommand
from pyopt.cli.flags import Flags, flag, switch
from pyopt.support.text import from_bytes

_SUFFIX = r"(-(DAG|COUNT-\d+|NOT|EMPTY|NEXT|SAME|LABEL))?(\{\s*LITERAL\s*})?"
_MISSPELLED = (
    r"(_(NEXT|SAME|NOT|DAG|LABEL|EMPTY)|-(DAG|NEXT|SAME|EMPTY)-NOT|-NOT-(DAG|NEXT|SAME|EMPTY)|-COUNT-[^:\s]*):"
)
_LINE_NUMBER = re.compile(r"\[\[(?:#\s*)?@LINE\s*(?:([-+])\s*(\d+))?\s*]]")
_ADVICE = "put LLVM's FileCheck on PATH"


class CheckerOptions(Flags):
    check_file: str
    check_prefixes: tuple[str, ...] = flag("", "--check-prefixes", "--check-prefix", multiple=True)
    comment_prefixes: tuple[str, ...] = flag("", multiple=True)
    definitions: tuple[str, ...] = flag("", "-D", multiple=True)
    input_file: str = flag("", default="-")
    strict_whitespace: bool = switch("")
    match_full_lines: bool = switch("")
    enable_var_scope: bool = switch("")
    allow_empty: bool = switch("")
    allow_unused_prefixes: bool = flag("", "--allow-unused-prefixes/--no-allow-unused-prefixes")
    reject_empty_vars: bool = switch("")
    # What only changes how much is shown.
    shown: tuple[str, ...] = flag("", "--dump-input", "--dump-input-context", "--dump-input-filter", multiple=True)
    verbose: bool = switch("", "-v", "--vv", "--color")
    # What PyPI's cannot do.
    implicit_check_not: tuple[str, ...] = flag("", multiple=True)
    ignore_case: bool = switch("")
    allow_deprecated_dag_overlap: bool = switch("")

    @classmethod
    def of(cls, arguments: list[str], environment: Mapping[str, str]) -> CheckerOptions:
        return cls(**command.make_context(command.name, arguments, obj=environment).params)

    @property
    def prefixes(self) -> list[str]:
        return _listed(self.check_prefixes) or ["CHECK"]


class _CheckerCommand(LLVMCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        environment = ctx.obj or os.environ
        words = [*shlex.split(environment.get("FILECHECK_OPTS", "")), *args]
        if self.name == "filecheck":
            words.insert(0, "--allow-unused-prefixes")
        return super().parse_args(ctx, [re.sub(r"^-D(?=\$?\w+=)", "-D=", word) for word in words])


def _check(**flags: Any) -> int:
    """Check that standard input matches the directives in CHECK_FILE."""
    try:
        from filecheck.options import Options
    except ModuleNotFoundError:
        raise click.ClickException(f"there is no checker: pip install filecheck, or {_ADVICE}") from None
    from filecheck.finput import FInput

    from pyopt.lit.check_parser import CheckParser
    from pyopt.lit.matcher import StrictMatcher

    options = CheckerOptions(**flags)
    for name in ("implicit_check_not", "ignore_case", "allow_deprecated_dag_overlap"):
        if getattr(options, name):
            raise click.ClickException(f"PyPI's filecheck lacks --{name.replace('_', '-')}; {_ADVICE}")
    settings = Options(
        options.check_file,
        options.input_file,
        check_prefixes=options.prefixes,
        comment_prefixes=_listed(options.comment_prefixes) or ["COM", "RUN"],
        # Runs of spaces are already one, and patterns without a class for each space compile in half the time.
        strict_whitespace=options.strict_whitespace or not options.match_full_lines,
        enable_var_scope=options.enable_var_scope,
        match_full_lines=options.match_full_lines,
        allow_empty=options.allow_empty,
        reject_empty_vars=options.reject_empty_vars,
        variables={name: value for name, _, value in (each.partition("=") for each in options.definitions)},
    )
    directive = re.compile(rf"(^|[^\w-])({_either(settings.check_prefixes)}){_SUFFIX}:([^\n]*)\n?")
    lines = _directive_lines(options, directive, settings.check_prefixes, settings.comment_prefixes)
    parser = CheckParser(settings, io.StringIO("\n".join(lines) + "\n"), directive, re.compile("(?!)"))
    matcher = StrictMatcher(settings, FInput(options.input_file, _read(options.input_file, options)), parser)
    # It prints notes to itself on standard output.
    with redirect_stdout(io.StringIO()):
        return matcher.run()


def _listed(values: tuple[str, ...]) -> list[str]:
    return [item for value in values for item in value.split(",")]


def _either(words: list[str]) -> str:
    return "|".join(map(re.escape, words))


def _read(path: str, options: CheckerOptions) -> str:
    with click.open_file(path, "rb") as file:
        text = from_bytes(file.read()).replace("\r\n", "\n")
    return text if options.strict_whitespace else re.sub(r"\t[ \t]*| [ \t]+", " ", text)


def _directive_lines(
    options: CheckerOptions, directive: re.Pattern[str], prefixes: list[str], comments: list[str]
) -> list[str]:
    """The check file with only its directives, each on its line. PyPI's parser takes many of them for comments."""
    mention = re.compile(
        rf"(?<![\w-])(?:(?P<comment>{_either(comments)}):|(?:{_either(prefixes)})(?={_SUFFIX}:|{_MISSPELLED}))"
    )
    lines, used = [], set()
    for number, line in enumerate(_read(options.check_file, options).split("\n"), 1):
        first = mention.search(line) if ":" in line else None
        if first is None or first["comment"]:
            lines.append("")
            continue
        found = directive.match(line[first.start() :])
        if found is None:
            raise click.ClickException(f"{options.check_file}:{number}: misspelled directive: {line.strip()}")
        used.add(found[2])
        lines.append(found[0] if found[5] else _with_line_numbers(found[0], number))
    unused = [prefix for prefix in prefixes if prefix not in used]
    if used and unused and not options.allow_unused_prefixes:
        raise click.ClickException(f"no check strings found with prefix '{unused[0]}:'")
    return lines


def _with_line_numbers(pattern: str, number: int) -> str:
    def line_number(match: re.Match[str]) -> str:
        offset = int(match[1] + match[2]) if match[1] else 0
        return str(number + offset)

    return _LINE_NUMBER.sub(line_number, pattern)


def _command(name: str) -> LLVMCommand:
    parameters = [click.Argument(["check_file"]), *CheckerOptions.parameters()]
    return _CheckerCommand(name, params=parameters, callback=_check, help=_check.__doc__)


command = _command("FileCheck")
#: Under its own name it allows a prefix that no directive uses, as it always has.
lenient_command = _command("filecheck")
