"""`--ensure-debug-info-scope-on-llvm-func`: gives locations the scopes that LLVM needs to make a line table of them."""

from __future__ import annotations

import posixpath

from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.debug_info import (
    DICompileUnit,
    DIFile,
    DILexicalBlockFile,
    DISubprogram,
    DISubroutineType,
    has_subprogram,
)
from pyopt.ir.attributes import UNIT, Attribute, DistinctAttr
from pyopt.ir.core import Op
from pyopt.ir.locations import CallSiteLocation, FileLocation, FusedLocation, Location, LocationAttr, fuse_locations
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option

_EMISSION_KINDS = ("None", "Full", "LineTablesOnly", "DebugDirectivesOnly")
_NO_FILE = DIFile("<unknown>", "")


@declare_pass("ensure-debug-info-scope-on-llvm-func", title="DIScopeForLLVMFuncOpPass", anchor="builtin.module")
def ensure_debug_scopes(
    root: Op, *, emission_kind: str = option("LineTablesOnly", "How much to emit", choices=_EMISSION_KINDS)
) -> None:
    """Give each llvm.func a subprogram, so that its locations become line numbers."""
    add_debug_scopes(root, emission_kind)


def add_debug_scopes(root: Op, emission_kind: str, folder: str = "") -> None:
    """`folder` is the one from which the paths in locations start."""
    unit = root.loc.metadata if isinstance(root.loc, FusedLocation) else None
    if not isinstance(unit, DICompileUnit):
        unit = DICompileUnit.of(
            id=DistinctAttr(object(), UNIT),
            sourceLanguage="DW_LANG_C",
            file=_file_of(root.loc, folder) or _NO_FILE,
            producer="MLIR",
            isOptimized=True,
            emissionKind=emission_kind,
        )
    for function in root.find_all(llvm.Func):
        if not has_subprogram(function.loc):
            function.loc = fuse_locations([function.loc], _subprogram(function, unit, folder))
        assert isinstance(function.loc, FusedLocation)
        scope, home = function.loc.metadata, _file_of(function.loc, folder)
        for op in function.body.walk():
            loc = op.loc.resolve()
            if isinstance(loc, CallSiteLocation):
                op.loc = CallSiteLocation(_in_own_file(loc.callee, scope, folder), loc.caller)
            elif home and _file_of(loc, folder) not in (None, home):
                op.loc = _in_own_file(loc, scope, folder)


def _place_of(loc: Location) -> FileLocation | None:
    resolved = loc.resolve()
    while isinstance(resolved, CallSiteLocation):
        resolved = resolved.caller
    return resolved.file_location()


def _file_of(loc: Location, folder: str) -> DIFile | None:
    if (place := _place_of(loc)) is None:
        return None
    directory, name = posixpath.split(posixpath.join(folder, place.file))
    return DIFile(name, directory)


def _subprogram(function: llvm.Func, unit: DICompileUnit, folder: str) -> DISubprogram:
    place, file = _place_of(function.loc), _file_of(function.loc, folder) or unit.get("file")
    definition = {} if function.is_external else {"id": DistinctAttr(object(), UNIT), "compileUnit": unit}
    return DISubprogram.of(
        **definition,
        scope=file,
        name=function.sym_name,
        linkageName=function.sym_name,
        file=file,
        line=place.line if place else 1,
        scopeLine=place.line if place else 1,
        subprogramFlags="Definition|Optimized" if definition else "Optimized",
        type=DISubroutineType.of(callingConvention="DW_CC_normal"),
    )


def _in_own_file(loc: LocationAttr, scope: Attribute | None, folder: str) -> LocationAttr:
    block = DILexicalBlockFile.of(scope=scope, file=_file_of(loc, folder) or _NO_FILE, discriminator=0)
    return fuse_locations(
        [_in_own_file(loc.callee, block, folder) if isinstance(loc, CallSiteLocation) else loc], block
    )
