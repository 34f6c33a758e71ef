"""Where an op came from."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable

from pyopt.ir.attributes import Attribute
from pyopt.support.interning import Speller
from pyopt.support.text import quote, to_bytes


class Source:
    """A text being compiled. It may be one chunk of a file, starting at `first_line` and `first_column`."""

    def __init__(self, text: str, name: str = "<string>", first_line: int = 1, first_column: int = 1) -> None:
        self.text = text
        self.name = name
        self.first_line = first_line
        self.first_column = first_column
        self._line_starts: list[int] = []

    def split(self, marker: str) -> list[Source]:
        """The chunks between the occurrences of `marker`."""
        chunks, line, column = [], self.first_line, self.first_column
        for text in self.text.split(marker):
            chunks.append(Source(text, self.name, line, column))
            _, newline, last_line = (text + marker).rpartition("\n")
            line += (text + marker).count("\n")
            column = (1 if newline else column) + len(to_bytes(last_line))
        return chunks

    def start(self) -> FileLocation:
        """The place of the text as a whole: line 0 for the start of a file, as in MLIR."""
        place = self.first_line, self.first_column
        return FileLocation(self.name, *((0, 0) if place == (1, 1) else place))

    def line_and_column(self, offset: int) -> tuple[int, int]:
        """Both count from 1; columns count bytes."""
        if not self._line_starts:
            self._line_starts = [0, *[newline.end() for newline in re.finditer("\n", self.text)]]
        index = bisect_right(self._line_starts, offset) - 1
        start = self._line_starts[index]
        before = offset - start if self.text.isascii() else len(to_bytes(self.text[start:offset]))
        return self.first_line + index, before + (1 if index else self.first_column)


class SourceOffset:
    """A place in a source. Most are never shown, so line and column wait until `resolve`."""

    __slots__ = ("offset", "source")

    def __init__(self, source: Source, offset: int) -> None:
        self.source = source
        self.offset = offset

    def resolve(self) -> FileLocation:
        return FileLocation(self.source.name, *self.source.line_and_column(self.offset))


class LocationAttr(Attribute):
    def resolve(self) -> LocationAttr:
        return self

    def file_location(self) -> FileLocation | None:
        """The first place in a file that it names."""
        nested = (child.file_location() for child in self.children() if isinstance(child, LocationAttr))
        return next(filter(None, nested), None)

    def alias(self) -> str:
        return "loc"

    def spell(self, s: Speller) -> str:
        return self.spell_stripped(s) if s.pretty_locations else f"loc({self.spell_stripped(s)})"


class InlinedLocation:
    """That of an op which was inlined at `caller`. Its chain of call sites is built only if someone asks."""

    __slots__ = ("callee", "caller")

    def __init__(self, callee: Location, caller: Location) -> None:
        self.callee = callee
        self.caller = caller

    def resolve(self) -> LocationAttr:
        frames: list[LocationAttr] = []
        pending: list[Location] = [self]
        while pending:
            if isinstance(location := pending.pop(), InlinedLocation):
                pending += location.caller, location.callee
                continue
            frame = location.resolve()
            while pending and isinstance(frame, CallSiteLocation):
                frames.append(frame.callee)
                frame = frame.caller
            frames.append(frame)
        chain = frames.pop()
        for frame in reversed(frames):
            chain = CallSiteLocation(frame, chain)
        return chain


Location = SourceOffset | InlinedLocation | LocationAttr


class UnknownLocation(LocationAttr):
    def spell_stripped(self, s: Speller) -> str:
        return "[unknown]" if s.pretty_locations else "unknown"


UNKNOWN_LOCATION = UnknownLocation()


class FileLocation(LocationAttr):
    file: str
    line: int
    column: int
    #: The line and column where a range ends.
    end: tuple[int, int] | None = None

    def file_location(self) -> FileLocation:
        return self

    def spell_stripped(self, s: Speller) -> str:
        start = f"{self.file if s.pretty_locations else quote(self.file)}:{self.line}:{self.column}"
        if self.end is None or self.end == (self.line, self.column):
            return start
        return f"{start} to {'' if self.end[0] == self.line else self.end[0]}:{self.end[1]}"


class NameLocation(LocationAttr):
    name: str
    child: LocationAttr = UNKNOWN_LOCATION

    def spell_stripped(self, s: Speller) -> str:
        return quote(self.name) + ("" if self.child is UNKNOWN_LOCATION else f"({s.unwrapped(self.child)})")


class CallSiteLocation(LocationAttr):
    callee: LocationAttr
    caller: LocationAttr

    def spell_stripped(self, s: Speller) -> str:
        callee, caller = s.unwrapped(self.callee), s.unwrapped(self.caller)
        if not s.pretty_locations:
            return f"callsite({callee} at {caller})"
        fits_on_a_line = isinstance(self.callee, NameLocation) and isinstance(self.caller, FileLocation)
        return f"{callee} at {caller}" if fits_on_a_line else f"{callee}\n at {caller}"


class FusedLocation(LocationAttr):
    locations: tuple[LocationAttr, ...]
    metadata: Attribute | None = None

    def spell_stripped(self, s: Speller) -> str:
        metadata = f"<{s.text(self.metadata)}>" if self.metadata else ""
        parts = ", ".join([s.unwrapped(location) for location in self.locations])
        return f"{'' if s.pretty_locations else 'fused'}{metadata}[{parts}]"


def fuse_locations(locations: Iterable[Location], metadata: Attribute | None = None) -> LocationAttr:
    """One location for all, without repeats, unknowns or needless nesting."""
    parts: dict[LocationAttr, None] = {}
    for location in locations:
        resolved = location.resolve()
        if isinstance(resolved, FusedLocation) and resolved.metadata is metadata:
            parts.update(dict.fromkeys(resolved.locations))
        elif resolved is not UNKNOWN_LOCATION:
            parts[resolved] = None
    distinct = tuple(parts) or (UNKNOWN_LOCATION,)
    return distinct[0] if len(distinct) == 1 and metadata is None else FusedLocation(distinct, metadata)
