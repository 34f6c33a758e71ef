"""Reads the code that pyopt adds to programs, which is written in MLIR."""

from __future__ import annotations

from pyopt.dialects.llvm.attributes.target import DATA_LAYOUT, pointer_size
from pyopt.ir.core import Op
from pyopt.ir.locations import Source
from pyopt.syntax.parser import Parser


def read_library(text: str, name: str, program: Op) -> Op:
    """A module with the data layout of `program`. In the text, `!size` is C's `size_t`."""
    library = Parser(Source(f"!size = i{8 * pointer_size(program)}\n{text}", name)).read_file()
    library.set_attribute(DATA_LAYOUT, program.attributes.get(DATA_LAYOUT))
    return library
