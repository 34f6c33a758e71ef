"""Reading the input and writing the output."""

from __future__ import annotations

import os
import re
import stat
import sys
from contextlib import suppress

import click

from pyopt.bytecode import MAGIC, Bytecode
from pyopt.ir.locations import Source
from pyopt.support.text import decoded, to_bytes

#: Plain, or in Apple's wrapper.
_BITCODE = b"BC\xc0\xde|\xde\xc0\x17\x0b"
_OTHER_FORMATS = {
    b"\x03\x02#\x07": "is SPIR-V; 'pyopt-translate --deserialize-spirv' turns it into MLIR",
    _BITCODE: "is LLVM bitcode; 'pyopt-translate --import-llvm' turns it into MLIR",
    rb"\s*(;|(define|declare) |source_filename =|target (datalayout|triple) =)": (
        "is LLVM IR; 'pyopt-translate --import-llvm' turns it into MLIR"
    ),
}


def read_binary(path: str) -> Bytecode:
    """The bytes of a file or, for `-`, of standard input."""
    name = "<stdin>" if path == "-" else path
    try:
        with click.open_file(path, "rb") as file:
            return Bytecode(file.read(), name)
    except OSError as error:
        raise click.ClickException(f"cannot open input file '{name}': {error.strerror}") from None


def read_llvm_ir(path: str) -> Source:
    """LLVM IR, as text or bitcode."""
    binary = read_binary(path)
    return binary if re.match(_BITCODE, binary.data) else Source(_decoded(binary.data, binary.name), binary.name)


def read_source(path: str) -> Source:
    """MLIR, as text or bytecode."""
    binary = read_binary(path)
    data, name = binary.data, binary.name
    if data.startswith(MAGIC):
        return binary
    for magic, problem in _OTHER_FORMATS.items():
        if re.match(magic, data):
            raise click.ClickException(f"'{name}' {problem}")
    return Source(_decoded(data, name), name)


def _decoded(data: bytes, name: str) -> str:
    try:
        return decoded(data)
    except UnicodeDecodeError as error:
        raise click.ClickException(f"'{name}' is not text, or is damaged {error.encoding}: {error.reason}") from None


def with_response_files(arguments: list[str], open_files: tuple[str, ...] = ()) -> list[str]:
    """Each `@FILE` before any `--` replaced by the words in that file. If there is no such file, it stays."""
    expanded: list[str] = []
    for index, argument in enumerate(arguments):
        if argument == "--":
            return expanded + arguments[index:]
        path = argument[1:]
        if not (argument.startswith("@") and os.path.exists(path)):
            expanded.append(argument)
        elif os.path.realpath(path) in open_files:
            raise click.ClickException(f"recursive expansion of: '{path}'")
        else:
            expanded += with_response_files(_words_in(path), (*open_files, os.path.realpath(path)))
    return expanded


def _words_in(path: str) -> list[str]:
    import shlex

    with open(path, "rb") as file:
        text = _decoded(file.read(), path)
    if "\0" in text:
        raise click.ClickException(f"response file '{path}' is not text")
    try:
        return shlex.split(text)
    except ValueError as problem:
        raise click.ClickException(f"cannot read response file '{path}': {str(problem).lower()}") from None


def refuse_terminal(path: str) -> None:
    """For output that is binary."""
    if path == "-" and sys.stdout.isatty():
        raise click.ClickException("refusing to write binary output to a terminal; use -o")


def write_text(path: str, text: str) -> None:
    write_output(path, to_bytes(text))


def write_output(path: str, data: bytes) -> None:
    """Write to standard output for `-`. A regular file is replaced whole, or not at all."""
    if path == "-":
        sys.stdout.flush()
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
