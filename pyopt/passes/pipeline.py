"""Pass pipelines, and reading them from text such as `builtin.module(func.func(cse), canonicalize{top-down=0})`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple, NoReturn

from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.locations import UNKNOWN_LOCATION, Source
from pyopt.passes.catalog import find_pass, implied_options, is_lacking, pass_names
from pyopt.passes.declaration import PassInfo, PassOutcome
from pyopt.passes.options import OptionValue, spell_option
from pyopt.support.text import suggestion
from pyopt.syntax.engine import Engine
from pyopt.syntax.tables import State, Tables

ANY_OP = "any"
_OLD_ANCHORS = {"func": "func.func", "builtin.func": "func.func", "module": "builtin.module"}
_SPACES = 'a space ends a value, unless that is in quotes: name="two words"'
_NO_PASS = "does not refer to a registered pass or pass pipeline"


class Pass(NamedTuple):
    info: PassInfo
    #: A value for each of its options.
    options: dict[str, OptionValue]

    def run(self, op: Op) -> PassOutcome:
        return self.info.run(op, self.options)

    def __str__(self) -> str:
        # An empty list leaves only its space behind, as in MLIR.
        settings = sorted(self.options.items())
        options = " ".join("" if value == () else f"{name}={spell_option(value)}" for name, value in settings)
        return f"{self.info.name}{{{options}}}" if options else self.info.name


class Pipeline(NamedTuple):
    """Steps for ops called `anchor`. A nested pipeline runs on the ops directly inside."""

    anchor: str
    steps: list[Pass | Pipeline]

    @staticmethod
    def of(anchor: str, steps: Iterable[Pass | Pipeline]) -> Pipeline:
        """Each pass that is meant for another op is nested."""
        pipeline = Pipeline(anchor, [])
        for step in steps:
            pipeline._add(step)
        return pipeline

    def _add(self, step: Pass | Pipeline) -> None:
        anchor = step.info.anchor if isinstance(step, Pass) else ""
        if anchor in ("", self.anchor) or self.anchor == ANY_OP:
            self.steps.append(step)
        elif self.steps and isinstance(last := self.steps[-1], Pipeline) and last.anchor == anchor:
            last.steps.append(step)
        else:
            self.steps.append(Pipeline(anchor, [step]))

    def walk(self) -> Iterator[Pass | Pipeline]:
        """Itself and its steps, at any depth."""
        yield self
        for step in self.steps:
            yield from step.walk() if isinstance(step, Pipeline) else (step,)

    def __str__(self) -> str:
        steps = ",\n".join(map(str, self.steps)).replace("\n", "\n  ")
        return f"{self.anchor}(\n  {steps}\n)" if steps else f"{self.anchor}()"


def _error(message: str) -> CompileError:
    return error_at(UNKNOWN_LOCATION, message)


def _with_suggestion(error: CompileError, word: str, known: list[str]) -> CompileError:
    nearest = suggestion(word, known)
    return error.hint(f"did you mean '{nearest}'?") if nearest else error


def make_pass(name: str, options: str = "") -> Pass:
    """The pass called `name`, with options such as `a=1 b`."""
    info = find_pass(name)
    if info is None:
        if is_lacking(name):
            raise _error(f"'{name}' is a pass of MLIR's that pyopt lacks").hint("--list-passes shows those that it has")
        error = _error(f"'{name}' {_NO_PASS}")
        raise _with_suggestion(error, name, pass_names())
    declared = {option.name: option for option in info.options}
    values = {option.name: option.default for option in info.options}
    assignments = [*_read_options(implied_options(name)), *_read_options(options)]
    for key, text in assignments:
        if key not in declared:
            error = _error(f"<Pass-Options-Parser>: no such option {key} for pass '{name}'")
            _with_suggestion(error.note(f"failed to add `{name}` with options `{options}`"), key, list(declared))
            raise error.hint(f"its options are: {', '.join(declared)}" if declared else "it has no options")
        try:
            values[key] = declared[key].parse(text)
        except ValueError as problem:
            raise _error(f"invalid value '{text}' for option {key} of pass '{name}': {problem}") from None
    return Pass(info._replace(title=str(values[info.title_option])) if info.title_option else info, values)


def _read_options(text: str) -> list[tuple[str, str]]:
    return _Reader(text).read_all("options") if text else []


def parse_steps(text: str) -> list[Pass | Pipeline]:
    steps: list[Pass | Pipeline] = _Reader(text).read_all("pipeline")
    return steps


def parse_pipeline(text: str) -> Pipeline:
    steps = parse_steps(text)
    if len(steps) != 1 or not isinstance(steps[0], Pipeline):
        error = _error(
            "expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'"
        )
        raise error.hint(f"write 'builtin.module({text.strip()})'")
    return steps[0]


@cache
def _tables() -> Tables:
    return Tables("pipeline", ["pipeline", "options"])


class _Reader(Engine):
    def __init__(self, text: str) -> None:
        super().__init__(_tables(), Source(text, "<pipeline>"))
        self.bind([self], {"OPTIONS_BODY": self.options_body})

    def read_all(self, start: str) -> Any:
        self._start = start
        value = self.read(start)
        if self.text[self.position :].strip():
            raise self.syntax_error(self._problem())
        return value

    def syntax_error(self, message: str, position: int | None = None) -> CompileError:
        error = _error(f"{message} at column {self.position + 1} of '{self.text}'")
        is_after_value = self._start == "options" and " " in self.text[: self.position].partition("=")[2]
        return error.hint(_SPACES) if is_after_value else error

    def reject(self, state: State) -> NoReturn:
        raise self.syntax_error(self._problem())

    def _problem(self) -> str:
        """MLIR's words for what is wrong at this position."""
        before, after = self.text[: self.position].rstrip(), self.text[self.position :].lstrip()
        if self._start == "options":
            return f"unexpected '{after[:1]}'"
        if before.endswith(",") or (after.startswith(",") and before[-1:] in "("):
            return f"'' {_NO_PASS}"
        if not after:
            return "encountered unbalanced parentheses while parsing pipeline: expected ')'"
        if after.startswith(")"):
            return "encountered extra closing ')' creating unbalanced parentheses while parsing pipeline"
        return "expected the name of a pass" if before[-1:] in "(" else "expected ',' after parsing pipeline"

    def options_body(self) -> tuple[str, int]:
        """The text up to the brace that closes the one before it."""
        depth, quote = 0, ""
        for end in range(self.position, len(self.text)):
            character = self.text[end]
            if quote:
                quote = "" if character == quote else quote
            elif character in "\"'":
                quote = character
            elif (depth := depth + (character == "{") - (character == "}")) < 0:
                return self.text[self.position : end].strip(), end
        raise self.syntax_error("missing closing '}' while processing pass options")

    def named_pass(self, name: str, options: str = "") -> Pass:
        return make_pass(name, options)

    def nested_pipeline(self, anchor: str, steps: list[Pass | Pipeline]) -> Pipeline:
        anchor = _OLD_ANCHORS.get(anchor, anchor)
        for step in steps:
            if isinstance(step, Pass) and anchor != ANY_OP and step.info.anchor not in ("", anchor):
                restricted = f"Can't add pass '{step.info.title}' restricted to '{step.info.anchor}'"
                error = _error(f"{restricted} on a PassManager intended to run on '{anchor}', did you intend to nest?")
                raise error.hint(f"it must stand directly inside '{step.info.anchor}(...)'")
        return Pipeline(anchor, steps)

    def option(self, name: str, assignment: str = "=") -> tuple[str, str]:
        value = assignment[1:]
        return name, value[1:-1] if value[:1] in ("'", '"') and value[-1] == value[0] else value

    def assigned_group(self, start: str, body: str) -> str:
        return f"={body}"
