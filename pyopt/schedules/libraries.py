"""Libraries of named sequences, which are read from files and linked into a script."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from pyopt import upgrade
from pyopt.dialects.transform import control
from pyopt.interfaces.calls import unless_all_empty
from pyopt.ir.attributes import UNIT, ArrayAttr, Attribute, DictionaryAttr, StringAttr, SymbolRefAttr
from pyopt.ir.builtin import Module
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.locations import Source
from pyopt.ir.symbols import Symbol, SymbolTables, ops_in_scope, symbol_name
from pyopt.ir.verifier import verify
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option

#: By the outermost op of the program for which they were loaded.
_libraries: WeakKeyDictionary[Op, Op] = WeakKeyDictionary()


def library_of(op: Op) -> Op | None:
    return _libraries.get(op.outermost())


@declare_pass("transform-preload-library", title="PreloadLibraryPass")
def preload_library(
    root: Op,
    *,
    transform_library_paths: Sequence[str] = option((), "Files, or folders of .mlir files, with named sequences"),
) -> None:
    """Read named sequences for a later --transform-interpreter."""
    library = library_of(root) or Module(Region(Block())).with_attributes({control.WITH_NAMED_SEQUENCE: UNIT})
    for path in [each for name in transform_library_paths for each in _files_at(Path(name), root)]:
        try:
            text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
        except OSError as error:
            raise root.plain_error(f"failed to open transform file: {path}: {error.strerror}") from None
        module = upgrade.read(Source(text, str(path))).root
        merge_symbols(library, module, root.plain_error("failed to merge symbols into shared library module"))
    _libraries[root.outermost()] = library


def _files_at(path: Path, root: Op) -> list[Path]:
    if path.is_dir():
        return sorted(each for each in path.glob("*.mlir") if each.is_file())
    if not path.is_file():
        raise root.plain_error(f"'{path}' is neither a file nor a directory")
    return [path]


def merge_symbols(target: Op, other: Op, failure: CompileError) -> None:
    """Move the symbols of `other` into `target`. A definition takes the place of a declaration; else one is renamed."""
    try:
        _rename_collisions(target, other)
        known = SymbolTables().symbols_in(target)
        for incoming in [op for op in other.regions[0].entry if isinstance(op, Symbol) and symbol_name(op)]:
            target.regions[0].entry.insert(incoming)
            if present := known.get(symbol_name(incoming) or ""):
                assert isinstance(incoming, control.NamedSequence) and isinstance(present, control.NamedSequence)
                _merge(*((incoming, present) if _gives_way(incoming, present) else (present, incoming)))
        verify(target)
    except CompileError as error:
        raise error.followed_by(failure) from None


def _gives_way(first: Op, second: Op) -> bool:
    """Whether `first` only declares what `second` offers to others, or declares too."""
    if not (isinstance(first, control.NamedSequence) and isinstance(second, control.NamedSequence)):
        return False
    return first.is_external and (second.visibility == "public" or second.is_external)


def _rename_collisions(target: Op, other: Op) -> None:
    symbols = SymbolTables()
    ours, theirs = symbols.symbols_in(target), symbols.symbols_in(other)
    for name in [name for name in ours if name in theirs]:
        pair = ours[name], theirs[name]
        if _gives_way(*pair) or _gives_way(*reversed(pair)):
            continue
        private = next((op for op in pair if isinstance(op, Symbol) and op.visibility == "private"), None)
        if private is None:
            raise pair[0].plain_error(f"doubly defined symbol @{name}").note("previously defined here", pair[1].loc)
        fresh = next(each for n in itertools.count() if (each := f"{name}_{n}") not in ours and each not in theirs)
        _rename(private, name, fresh)


def _rename(definition: Op, old: str, new: str) -> None:
    def renamed(value: Attribute) -> Attribute:
        if isinstance(value, ArrayAttr):
            return ArrayAttr(tuple(map(renamed, value.elements)))
        return SymbolRefAttr(new, value.nested) if isinstance(value, SymbolRefAttr) and value.root == old else value

    assert definition.parent
    definition.set_attribute("sym_name", StringAttr(new))
    for op in ops_in_scope(definition.parent):
        op.properties = {name: renamed(value) for name, value in op.properties.items()}


def _merge(declaration: control.NamedSequence, kept: control.NamedSequence) -> None:
    if declaration.function_type is not kept.function_type:
        types = f"('{kept.function_type}')"
        raise declaration.plain_error(f"external definition has a mismatching signature {types}")
    attributes = kept.argument_attributes
    for position, declared in enumerate(declaration.argument_attributes):
        marks = [
            {mark for mark in (control.CONSUMED, control.READONLY) if each.is_marked(position, mark)}
            for each in (declaration, kept)
        ]
        if not marks[1]:
            attributes[position] = DictionaryAttr.of(attributes[position].as_dict() | declared.as_dict())
        elif marks[0] != marks[1]:
            mismatch = f"external definition has mismatching consumption annotations for argument #{position}"
            raise declaration.plain_error(mismatch)
    kept.arg_attrs = unless_all_empty(attributes)
    declaration.erase()
