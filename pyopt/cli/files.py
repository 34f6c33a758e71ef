"""Reading the input and writing the output."""

from __future__ import annotations

import json
import os
import re
import stat
import sys
from contextlib import suppress

import click

from pyopt.ir.locations import Source

_OTHER_FORMATS = {
    b"ML\xefR": "is MLIR bytecode; pyopt reads text, which 'mlir-opt FILE' prints",
    b"BC\xc0\xde": "is LLVM bitcode; 'mlir-translate --import-llvm' turns it into MLIR",
    rb"\s*(;|(define|declare) |source_filename =|target (datalayout|triple) =)": (
        "is LLVM IR; 'mlir-translate --import-llvm' turns it into MLIR"
    ),
}


def read_source(path: str) -> Source:
    """The text of a file or, for `-`, of standard input."""
    name = "<stdin>" if path == "-" else path
    try:
        with click.open_file(path, "rb") as file:
            data: bytes = file.read()
    except OSError as error:
        raise click.ClickException(f"cannot open input file '{name}': {error.strerror}") from None
    for magic, problem in _OTHER_FORMATS.items():
        if re.match(magic, data):
            raise click.ClickException(f"'{name}' {problem}")
    try:
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    except UnicodeDecodeError as error:
        raise click.ClickException(f"'{name}' is not text, or is damaged {error.encoding}: {error.reason}") from None
    # Looking for one character is far quicker than for two.
    return Source(text.replace("\r\n", "\n") if "\r" in text else text, name)


def write_output(path: str, data: bytes) -> None:
    """Write to standard output for `-`. A regular file is replaced whole, or not at all."""
    if path == "-":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    try:
        _write_file(path, data)
    except OSError as error:
        raise click.ClickException(f"cannot write output file '{path}': {error.strerror}") from None


def _write_file(path: str, data: bytes) -> None:
    mode = os.stat(path).st_mode if os.path.exists(path) else None
    # /dev/stdout may lead to a regular file, which others still have open.
    if (mode is not None and not stat.S_ISREG(mode)) or os.path.abspath(path).startswith(("/dev/std", "/dev/fd/")):
        with open(path, "ab") as stream:
            stream.write(data)
        return
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".pyopt-{os.urandom(6).hex()}")
    try:
        with open(partial, "xb") as file:
            file.write(data)
        if mode is not None:
            os.chmod(partial, stat.S_IMODE(mode))
        os.replace(partial, target)
    finally:
        with suppress(FileNotFoundError):
            os.remove(partial)
