"""Keeps compiled programs in a folder, each in one file that is named for all that went into it.

A file is a checksum, the length of a JSON header, that header, the object code, and the weights.
"""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import llvmlite

import pyopt
from pyopt.backend.codegen.targets import host_machine
from pyopt.backend.failures import RunError, SizeError
from pyopt.backend.functions import Program
from pyopt.backend.hosting.guards import Site
from pyopt.backend.images import Image
from pyopt.backend.lowering import Settings
from pyopt.backend.ownership import Holdings
from pyopt.backend.shortcuts import Signature
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.locations import UNKNOWN_LOCATION, LocationAttr, Source
from pyopt.syntax.parser import Parser

_NUMBER = 8
# Text is encoded in pieces, since a model's may take much of the memory.
_PIECE = 1 << 16


class Entry:
    """The place in `folder` for the program of this text."""

    def __init__(
        self, folder: str | os.PathLike[str], text: str, settings: Settings, libraries: Sequence[ctypes.CDLL]
    ) -> None:
        facts = (
            settings,
            host_machine(),
            llvmlite.__version__,
            pyopt.__version__,
            sys.version,
            sys.abiflags,
            _stamps(libraries),
        )
        digest = hashlib.sha256(repr(facts).encode())
        for start in range(0, len(text), _PIECE):
            digest.update(text[start : start + _PIECE].encode(errors="surrogatepass"))
        self._path = Path(folder, f"{digest.hexdigest()}.pyopt")

    def read(self) -> Program | None:
        """None if it is missing or damaged."""
        try:
            contents = memoryview(self._path.read_bytes())
        except OSError:
            return None
        checksum, rest = contents[:_NUMBER], contents[_NUMBER:]
        if checksum != self._checksum([rest]):
            return None
        end = _NUMBER + int.from_bytes(rest[:_NUMBER], "little")
        return _decode(json.loads(bytes(rest[_NUMBER:end])), rest[end:])

    def write(self, program: Program) -> None:
        """A reader sees all of it or none. The program is of use without the cache, so a failure only warns."""
        header = json.dumps(_encode(program)).encode()
        parts = [len(header).to_bytes(_NUMBER, "little"), header, program.image.code, *program.image.weights.values()]
        try:
            # What lies there is run, so nobody else may write to it.
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._path.parent) as private:
                with open(partial := Path(private, "partial"), "wb") as file:
                    file.writelines([self._checksum(parts), *parts])
                partial.replace(self._path)
        except OSError as problem:
            message = f"cannot write to the cache '{self._path.parent}': {problem.strerror}"
            report(Diagnostic("warning", UNKNOWN_LOCATION, message, advisory=True))

    def _checksum(self, parts: Sequence[bytes | memoryview]) -> bytes:
        """It covers the name too, so that a file under another's name counts as damaged."""
        total = zlib.crc32(self._path.name.encode())
        for part in parts:
            total = zlib.crc32(part, total)
        return total.to_bytes(_NUMBER, "little")


def can_be_cached(module: Op) -> bool:
    """Not with a plug-in's ops, whose meaning may change while their text does not."""
    return all(type(op).__module__.startswith("pyopt.") for op in module.walk())


def _stamps(libraries: Sequence[ctypes.CDLL]) -> list[object]:
    """They change when a library does, or pyopt itself, as it may in a checkout."""
    paths = [library._name for library in libraries] + sorted(_sources())
    return [
        (path, (each := os.stat(path)).st_size, each.st_mtime_ns) if os.path.exists(path) else path for path in paths
    ]


def _sources() -> Iterator[str]:
    for folder, _, names in os.walk(pyopt.__path__[0]):
        yield from (os.path.join(folder, name) for name in names if name.endswith((".py", ".mlir", ".ll")))


def _encode(program: Program) -> dict[str, Any]:
    def signature(each: Signature) -> list[Any]:
        return [list(map(str, each.inputs)), list(map(str, each.results)), list(map(sorted, each.holdings))]

    image = program.image
    return {
        "sizes": [len(image.code), *map(len, image.weights.values())],
        "weights": list(image.weights),
        "entries": image.entries,
        "imports": image.imports,
        "sites": [[str(site.loc), site.message, site.kind is SizeError] for site in image.sites],
        "functions": {
            name: each if isinstance(each, str) else signature(each) for name, each in program.functions.items()
        },
        "is_confined": program.is_confined,
    }


def _parser(text: str) -> Parser:
    return Parser(Source(text), allow_unregistered=True)


def _decode(header: dict[str, Any], data: memoryview) -> Program:
    def signature(inputs: list[str], results: list[str], holdings: list[list[int]]) -> Signature:
        first, second = ([_parser(text).type() for text in texts] for texts in (inputs, results))
        return Signature(first, second, Holdings(*map(frozenset, holdings)))

    code, *weights = (data[start:end] for start, end in pairwise(accumulate(header["sizes"], initial=0)))
    sites = [
        Site(_parser(place).attribute_of(LocationAttr), message, SizeError if is_of_size else RunError)
        for place, message, is_of_size in header["sites"]
    ]
    named = dict(zip(header["weights"], weights, strict=True))
    image = Image(bytes(code), named, header["entries"], header["imports"], sites, UNKNOWN_LOCATION)
    functions = {
        name: each if isinstance(each, str) else signature(*each) for name, each in header["functions"].items()
    }
    return Program(image, functions, header["is_confined"])
