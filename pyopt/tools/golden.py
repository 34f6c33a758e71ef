"""`--golden`: compares the output with a stored one, as IR rather than as text."""

from __future__ import annotations

from pyopt.ir.locations import Source
from pyopt.ir.verifier import is_valid
from pyopt.support.text import text_diff
from pyopt.syntax.printer import PrintOptions, print_file
from pyopt.upgrade import read_unverified

_DIFF_LINES = 40


def golden_difference(golden: Source, output: str, marker: str, printing: PrintOptions) -> str:
    """A short diff; empty if they differ at most in names, comments and spacing."""
    options = PrintOptions(locations=printing.locations)
    expected, actual = (_reprinted(source, marker, options) for source in (golden, Source(output, "<output>")))
    return text_diff(expected, actual, golden.name, "output", _DIFF_LINES)


def _reprinted(source: Source, marker: str, options: PrintOptions) -> str:
    chunks = source.split(marker) if marker and marker in source.text else [source]
    roots = [read_unverified(chunk, allow_unregistered=True).root for chunk in chunks]
    # A golden file that is no longer valid still gets its diff.
    return f"{marker}\n".join([print_file(root, options._replace(generic=not is_valid(root))) for root in roots])
