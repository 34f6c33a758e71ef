"""The format's numbers, lists and sections, and the constants that reader and writer share."""

from __future__ import annotations

from enum import IntEnum

# The versions that brought each feature.
DIALECT_VERSIONS = 1
NESTED_SECTIONS = 2
USE_ORDERS = 3
OPTIONAL_ARGUMENT_LOCATIONS = 4
PROPERTIES = 5
SPARSE_SEGMENT_SIZES = 6

# The parts that an op has.
HAS_ATTRIBUTES, HAS_RESULTS, HAS_OPERANDS, HAS_SUCCESSORS, HAS_REGIONS, HAS_USE_ORDERS, HAS_PROPERTIES = (
    1 << bit for bit in range(7)
)

#: How the name of the producer starts in the files that pyopt writes.
PRODUCER = "pyopt"

_PADDING = b"\xcb"
_IS_ALIGNED = 0x80


class Section(IntEnum):
    STRINGS = 0
    DIALECTS = 1
    VALUES = 2
    VALUE_SIZES = 3
    IR = 4
    RESOURCES = 5
    RESOURCE_SIZES = 6
    DIALECT_VERSION = 7
    PROPERTIES = 8

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


class ResourceKind(IntEnum):
    BLOB = 0
    BOOL = 1
    STRING = 2


class MalformedError(Exception):
    """The file is no valid bytecode. Whoever catches this knows the file's name."""


class Input:
    """Reads a stretch of a file. Positions count from the file's start, to which alignment refers."""

    __slots__ = ("data", "end", "position")

    def __init__(self, data: bytes, position: int, end: int) -> None:
        self.data = data
        self.position = position
        self.end = end

    @property
    def remaining(self) -> int:
        return self.end - self.position

    def _skip(self, size: int) -> int:
        start = self.position
        if size > self.end - start:
            raise MalformedError(f"attempting to parse {size} bytes when only {self.remaining} remain")
        self.position += size
        return start

    def byte(self) -> int:
        return self.data[self._skip(1)]

    def raw(self, size: int) -> bytes:
        return self.data[self._skip(size) : self.position]

    def part(self, size: int) -> Input:
        """The next bytes as a stretch of their own, without a copy."""
        return Input(self.data, self._skip(size), self.position)

    def number(self) -> int:
        """The zeros at the low end of the first byte count the bytes that follow."""
        position = self.position
        if position >= self.end:
            raise MalformedError("attempting to parse a byte at the end of the bytecode")
        first = self.data[position]
        if first & 1:
            self.position = position + 1
            return first >> 1
        if not first:
            return int.from_bytes(self.raw(9), "little") >> 8
        size = (first & -first).bit_length()
        return int.from_bytes(self.raw(size), "little") >> size

    def signed(self) -> int:
        number = self.number()
        return number >> 1 ^ -(number & 1)

    def flagged(self) -> tuple[int, bool]:
        number = self.number()
        return number >> 1, bool(number & 1)

    def count(self) -> int:
        """The length of a list that follows."""
        return self.plausible(self.number())

    def plausible(self, count: int) -> int:
        """Each item takes a byte at least, so no false count can claim much time or memory."""
        if count > self.end - self.position:
            raise MalformedError(f"a list claims {count} items where only {self.remaining} bytes remain")
        return count

    def terminated(self) -> bytes:
        end = self.data.find(b"\0", self.position, self.end)
        if end < 0:
            raise MalformedError("malformed null-terminated string, no null character found")
        return self.raw(end + 1 - self.position)[:-1]

    def align(self, alignment: int) -> None:
        if alignment.bit_count() != 1:
            raise MalformedError("expected alignment to be a power-of-two")
        if self.raw(-self.position % alignment).strip(_PADDING):
            raise MalformedError("expected alignment byte (0xCB)")

    def section(self) -> tuple[Section, Input]:
        tag, size = self.byte(), self.number()
        if tag & ~_IS_ALIGNED >= len(Section):
            raise MalformedError(f"invalid section ID: {tag & ~_IS_ALIGNED}")
        if tag & _IS_ALIGNED:
            self.align(self.number())
        return Section(tag & ~_IS_ALIGNED), self.part(size)

    def finish(self, what: str) -> None:
        if self.remaining:
            raise MalformedError(f"unexpected trailing bytes after {what}")


class Output:
    """Collects bytes. Large data is only referred to, until `joined` makes the one copy."""

    __slots__ = ("_buffer", "_pieces", "_settled", "alignment")

    def __init__(self) -> None:
        self._pieces: list[bytes | bytearray] = []
        self._settled = 0
        self._buffer = bytearray()
        #: What its start must be a multiple of.
        self.alignment = 1

    def __len__(self) -> int:
        return self._settled + len(self._buffer)

    def joined(self) -> bytes:
        return b"".join([*self._pieces, self._buffer])

    def byte(self, value: int) -> None:
        self._buffer.append(value)

    def raw(self, data: bytes | bytearray) -> None:
        if len(data) < 1024:
            self._buffer += data
            return
        self._pieces += self._buffer, data
        self._settled += len(self._buffer) + len(data)
        self._buffer = bytearray()

    def extend(self, other: Output) -> None:
        for piece in (*other._pieces, other._buffer):
            self.raw(piece)

    def number(self, value: int) -> None:
        if value < 0x80:
            self._buffer.append(value << 1 | 1)
        elif value >> 56:
            self._buffer += (value << 8).to_bytes(9, "little")
        else:
            size = (value.bit_length() + 6) // 7
            self._buffer += ((value << 1 | 1) << size - 1).to_bytes(size, "little")

    def signed(self, value: int) -> None:
        self.number(value << 1 ^ value >> 63)

    def flagged(self, value: int, flag: bool) -> None:
        self.number(value << 1 | flag)

    def blob(self, data: bytes) -> None:
        self.number(len(data))
        self.raw(data)

    def align(self, alignment: int) -> None:
        self.alignment = max(self.alignment, alignment)
        self.raw(_PADDING * (-len(self) % alignment))

    def section(self, section: Section, contents: Output) -> None:
        is_aligned = contents.alignment > 1
        self.byte(section | _IS_ALIGNED * is_aligned)
        self.number(len(contents))
        if is_aligned:
            self.number(contents.alignment)
            self.align(contents.alignment)
        self.extend(contents)
