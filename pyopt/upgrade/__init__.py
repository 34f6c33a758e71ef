"""Reads the spellings of MLIR from 2019 on as today's ops.

A file is upgraded only if it cannot be read as it stands, and none of the tables is loaded before that. Then
`respelling` changes single tokens in the text, `reader` reads the ops whose syntax has changed, and `repairs`
brings the resulting IR up to today's rules. In any file, `named_bodies` checks linalg's named ops in generic form.
"""

from __future__ import annotations

from typing import NamedTuple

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
    file = _read_any_spelling(source, allow_unregistered, implicit_module, strict)
    if '"linalg.' in source.text:
        from pyopt.upgrade.named_bodies import generalize_misnamed_ops

        generalize_misnamed_ops(file.root)
    return file


def _read_any_spelling(source: Source, allow_unregistered: bool, implicit_module: bool, strict: bool) -> File:
    try:
        parser = Parser(source, allow_unregistered=allow_unregistered)
        root = parser.read_file(implicit_module=implicit_module)
        verify(root)
        return File(root, parser.external_resources)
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
