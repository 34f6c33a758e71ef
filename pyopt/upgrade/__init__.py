"""Reads the spellings of MLIR from 2019 on as today's ops.

A file is upgraded only if it cannot be read as it stands, and none of the tables is loaded before that. Then
`respelling` changes single tokens in the text, `reader` reads the ops whose syntax has changed, and `repairs`
brings the resulting IR up to today's rules. In any file, `named_bodies` checks linalg's named ops in generic form.
"""

from __future__ import annotations

from typing import NamedTuple

from pyopt.bytecode import Bytecode
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.locations import Source
from pyopt.ir.verifier import verify
from pyopt.syntax.actions.definitions import ExternalResources
from pyopt.syntax.parser import Parser


class File(NamedTuple):
    root: Op
    external_resources: ExternalResources


def read(
    source: Source, *, allow_unregistered: bool = False, implicit_module: bool = True, strict: bool = False
) -> File:
    """Read and verify a file. Unless `strict`, it may have old spellings."""
    if isinstance(source, Bytecode):
        file = read_unverified(source, allow_unregistered=allow_unregistered, implicit_module=implicit_module)
        verify(file.root)
        has_generic_linalg = b"linalg\0" in source.data
    else:
        file = _read_any_spelling(source, allow_unregistered, implicit_module, strict)
        has_generic_linalg = '"linalg.' in source.text
    if has_generic_linalg:
        from pyopt.upgrade.named_bodies import generalize_misnamed_ops

        generalize_misnamed_ops(file.root)
    return file


def read_unverified(source: Source, *, allow_unregistered: bool = False, implicit_module: bool = True) -> File:
    """Read bytecode, or text in today's spelling."""
    if isinstance(source, Bytecode):
        from pyopt.bytecode.reader import read_bytecode

        return File(*read_bytecode(source, allow_unregistered=allow_unregistered, implicit_module=implicit_module))
    parser = Parser(source, allow_unregistered=allow_unregistered)
    return File(parser.read_file(implicit_module=implicit_module), parser.external_resources)


def _read_any_spelling(source: Source, allow_unregistered: bool, implicit_module: bool, strict: bool) -> File:
    try:
        file = read_unverified(source, allow_unregistered=allow_unregistered, implicit_module=implicit_module)
        verify(file.root)
        return file
    except CompileError as error:
        if strict:
            raise
        refusal = error
    from pyopt.upgrade.reader import OldParser
    from pyopt.upgrade.repairs import repair

    old = OldParser(source, allow_unregistered=allow_unregistered)
    try:
        root = old.read_file(implicit_module=implicit_module)
        old.met_old_spelling |= repair(root)
        verify(root)
    except CompileError:
        if old.met_old_spelling:
            raise
        raise refusal from None
    return File(root, old.external_resources)
