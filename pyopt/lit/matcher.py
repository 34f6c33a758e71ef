"""PyPI's matcher, held to FileCheck's rules, and made to fail where it cannot do a check or would never end."""

from __future__ import annotations

import re
import signal
from functools import lru_cache
from types import FrameType
from typing import Any, NamedTuple, NoReturn

import click
from filecheck.error import CheckError
from filecheck.finput import InputRange
from filecheck.matcher import Matcher
from filecheck.ops import RE, Capture, CheckOp, Literal, Subst, UOp

#: Python's regular expressions backtrack, where LLVM's do not. An ordinary check takes microseconds.
_SECONDS_FOR_A_CHECK = 5


class _Found(NamedTuple):
    start: int
    end: int
    captured: dict[str, str | int]


def _as_plain(op: CheckOp) -> CheckOp:
    return CheckOp(op.prefix, "CHECK", op.arg, op.source_line, op.uops)


def _regex_of(piece: UOp) -> re.Pattern[str] | None:
    if isinstance(piece, Capture) and piece.value_mapper is str:
        return _compiled(piece.pattern)
    return _compiled(piece.content) if isinstance(piece, RE) else None


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str] | None:
    """None if it makes sense only in a whole check."""
    try:
        return re.compile(pattern, re.MULTILINE)
    except re.error:
        return None


class StrictMatcher(Matcher):
    _line = 0
    #: Where the current check first matched.
    _match_start: int | None = None

    def run(self) -> int:
        earlier = signal.signal(signal.SIGVTALRM, self._give_up)
        signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS_FOR_A_CHECK)
        try:
            return super().run()
        except (NotImplementedError, RuntimeError, ValueError, AssertionError) as error:
            self._refuse(f"cannot do this check ({error})")
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, earlier)

    def _pre_check(self, op: CheckOp) -> None:
        self._line = op.source_line
        signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS_FOR_A_CHECK)
        self._match_start = None
        super()._pre_check(_as_plain(op) if op.name == "NEXT" else op)

    def capture_results(self, match: re.Match[str], capture: dict[str, Any], op: CheckOp) -> None:
        if self._match_start is None:
            self._match_start = match.start()
        super().capture_results(match, capture, op)

    def match_eventually(self, op: CheckOp) -> None:
        found = None if op.name == "SAME" or not self._is_plain_text else self._match_in_pieces(op)
        if found is None:
            super().match_eventually(op)
            return
        if self._match_start is None:
            self._match_start = found.start
        self.file.move_to(found.end)
        self.ctx.live_variables.update(found.captured)

    @property
    def _is_plain_text(self) -> bool:
        return self.opts.strict_whitespace and not self.opts.match_full_lines

    def _match_in_pieces(self, op: CheckOp) -> _Found | None:
        """The match that needs no backtracking, if there is one. Compiling a check whole takes ten times as long."""
        text, position, limit = self.file.content, self.file.range.start, self.file.range.end
        start: int | None = None
        captured: dict[str, str | int] = {}
        for piece in op.uops:
            if isinstance(piece, Subst):
                if (known := captured.get(piece.variable, self.ctx.live_variables.get(piece.variable))) is None:
                    return None
                piece = Literal(str(known))
            if isinstance(piece, Literal):
                here = text.find(piece.content, position, limit) if start is None else position
                if here < 0 or not text.startswith(piece.content, here, limit):
                    return None
                position = here + len(piece.content)
            else:
                regex = _regex_of(piece)
                match = regex and (regex.search if start is None else regex.match)(text, position, limit)
                if not match or (isinstance(piece, Capture) and not match[0]):
                    return None
                here, position = match.span()
                if isinstance(piece, Capture):
                    captured[piece.name] = match[0]
            start = here if start is None else start
        return None if start is None else _Found(start, position, captured)

    def match_immediately(self, op: CheckOp) -> None:
        """The first match counts, and must be on the next line. PyPI's takes the last one on that line."""
        previous_end = self.file.range.start
        self.match_eventually(_as_plain(op))
        if self.file.content.count("\n", previous_end, self._match_start) != 1:
            raise CheckError(f"{op.check_name}: is not on the line after the previous match", op)

    def check_not(self, op: CheckOp, search_range: InputRange) -> None:
        """It holds up to the next match. PyPI's goes on to that match's end."""
        if self._match_start is not None:
            search_range = search_range.restrict_end(min(search_range.end, self._match_start))
        super().check_not(op, search_range)

    def check_label(self, op: CheckOp) -> None:
        super().check_label(op)
        if self.opts.enable_var_scope:
            variables = self.ctx.live_variables
            self.ctx.live_variables = {name: variables[name] for name in variables if name.startswith("$")}

    def _give_up(self, number: int, frame: FrameType | None) -> NoReturn:
        self._refuse(f"did not finish this check in {_SECONDS_FOR_A_CHECK} seconds")

    def _refuse(self, problem: str) -> NoReturn:
        place = f"{self.opts.match_filename}:{self._line}"
        raise click.ClickException(f"{place}: PyPI's filecheck {problem}; put LLVM's FileCheck on PATH") from None
