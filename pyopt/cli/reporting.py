"""Shows diagnostics on standard error, each with its source line and a caret."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import UNKNOWN_LOCATION, CallSiteLocation, Source
from pyopt.support.text import from_bytes, to_bytes

if TYPE_CHECKING:
    from pyopt.ir.core import Op
    from pyopt.syntax.printer import PrintOptions

_COLOURS = {"error": "red", "warning": "magenta", "remark": "blue", "note": "cyan"}
# Generated files have lines of megabytes; only this much on each side of the caret is shown.
_CONTEXT = 300
_CALL_STACK_LIMIT = 10
_MOST_ELEMENTS_SHOWN = 16


class Reporter:
    """`show_op` adds a note with the op that an error is about. Hints are the notes that mlir-opt would not give."""

    def __init__(
        self,
        source: Source | None = None,
        *,
        show_op: bool = True,
        show_hints: bool = True,
        colour: bool | None = None,
        printing: PrintOptions | None = None,
    ) -> None:
        self.source = source
        self.show_op = show_op
        self.show_hints = show_hints
        self.printing = printing
        self.colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR") if colour is None else colour
        self._lines: list[str] = []

    def report_all(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.report(diagnostic)

    def report(self, diagnostic: Diagnostic) -> None:
        text, previous = self._render(diagnostic, True), diagnostic
        notes = [note for note in diagnostic.notes if self.show_hints or not note.advisory]
        for note in (*self._context_notes(diagnostic), *notes):
            text += self._render(note, note.loc.resolve() is not previous.loc.resolve())
            previous = note
        sys.stderr.flush()
        sys.stderr.buffer.write(to_bytes(text))
        sys.stderr.buffer.flush()

    def _context_notes(self, diagnostic: Diagnostic) -> list[Diagnostic]:
        notes: list[Diagnostic] = []
        location = diagnostic.loc.resolve()
        while isinstance(location, CallSiteLocation) and len(notes) < _CALL_STACK_LIMIT:
            location = location.caller
            notes.append(Diagnostic("note", location, "called from"))
        if diagnostic.op and self.show_op:
            notes.append(Diagnostic("note", diagnostic.loc, f"see current operation: {self._quoted(diagnostic.op)}"))
        return notes

    def _quoted(self, op: Op) -> str:
        # Imported here, since checkers and other small programs report errors too.
        from pyopt.syntax.printer import PrintOptions, op_text

        printing = (self.printing or PrintOptions())._replace(elide_above=_MOST_ELEMENTS_SHOWN)
        text = op_text(op, printing, generic=True)
        return f"\n{text}" if "\n" in text else text

    def _render(self, diagnostic: Diagnostic, with_source: bool) -> str:
        place = diagnostic.place()
        if diagnostic.loc is UNKNOWN_LOCATION and diagnostic.severity == "note":
            place = ""
        severity = self._style(f"{diagnostic.severity}: ", _COLOURS[diagnostic.severity])
        headline = f"{self._style(place)}{severity}{self._style(diagnostic.message)}\n"
        return headline + (self._excerpt(diagnostic) if with_source else "")

    def _excerpt(self, diagnostic: Diagnostic) -> str:
        place = diagnostic.loc.resolve().file_location()
        if not (place and self.source and place.file == self.source.name and place.column):
            return ""
        self._lines = self._lines or self.source.text.split("\n")
        if not 0 < place.line <= len(self._lines):
            return ""
        line = to_bytes(self._lines[place.line - 1])
        before = from_bytes(line[: place.column - 1])[-_CONTEXT:]
        shown = (before + from_bytes(line[place.column - 1 :])[:_CONTEXT]).expandtabs()
        return f"{shown}\n{' ' * len(before.expandtabs())}{self._style('^', 'green')}\n"

    def _style(self, text: str, colour: str | None = None) -> str:
        return click.style(text, fg=colour, bold=True) if self.colour else text
