"""MLIR's binary format. This module is all that a run on text imports of it."""

from __future__ import annotations

from pyopt.ir.locations import Source

MAGIC = b"ML\xefR"
#: The newest version, which is written by default. All from 0 on are read.
VERSION = 6


class Bytecode(Source):
    """A binary input. It has no text, so no chunks and no lines to show."""

    def __init__(self, data: bytes, name: str = "<bytes>") -> None:
        super().__init__("", name)
        self.data = data

    def split(self, marker: str) -> list[Source]:
        return [self]
