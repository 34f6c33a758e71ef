"""`--snapshot-op-locations`: writes the IR to a file, and points each op at its place there."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

from pyopt.ir.core import Op
from pyopt.ir.locations import FileLocation, NameLocation, Source, fuse_locations
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.support.text import to_bytes
from pyopt.syntax.printer import Printer, driver_options, print_file

# A lone high surrogate occurs in no decoded text.
_MARK = "\ud801"


@declare_pass("snapshot-op-locations", title="LocationSnapshot", takes_cycles="anywhere")
def snapshot_locations(
    root: Op,
    *,
    filename: str = option("", "The file to write; by default, a temporary one"),
    tag: str = option("", "Keep the old locations too, and give the new ones this name"),
    print_debuginfo: bool = option(False, "Write locations"),
    print_op_generic: bool = option(False, "Write the generic form"),
    print_local_scope: bool = option(False, "Write no aliases"),
    pretty_debuginfo: bool = option(False, "Write locations for people"),
) -> None:
    """Write the IR to a file, and take the ops' locations from that."""
    printed: list[Op] = []

    class MarkingPrinter(Printer):
        def operation(self, op: Op) -> None:
            printed.append(op)
            self.write(_MARK)
            super().operation(op)

    usual = driver_options.get()
    options = usual._replace(
        locations=print_debuginfo,
        pretty_locations=pretty_debuginfo,
        generic=print_op_generic or usual.generic,
        local_scope=print_local_scope or usual.local_scope,
    )
    marked = print_file(root, options, printer_class=MarkingPrinter)
    source = Source(marked.replace(_MARK, ""))
    if not filename:
        with tempfile.NamedTemporaryFile(prefix="mlir_snapshot-", suffix=".tmp.mlir", delete=False) as temporary:
            filename = temporary.name
    Path(filename).write_bytes(to_bytes(source.text))
    for count, (op, mark) in enumerate(zip(printed, re.finditer(_MARK, marked), strict=True)):
        line, column = source.line_and_column(mark.start() - count)
        place = FileLocation(filename, line, column - 1, None)
        op.loc = fuse_locations([op.loc, NameLocation(tag, place)]) if tag else place
