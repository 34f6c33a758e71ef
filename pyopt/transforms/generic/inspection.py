"""`--print-op-stats` and `--print-ir`, which change nothing and report on standard error."""

from __future__ import annotations

import sys
from collections import Counter
from json import dumps

from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.support.text import to_bytes
from pyopt.syntax.printer import driver_options, op_text


def write_report(text: str) -> None:
    sys.stderr.flush()
    sys.stderr.buffer.write(to_bytes(text))


@declare_pass("print-op-stats", title="PrintOpStats", takes_cycles="anywhere")
def print_op_stats(root: Op, *, json: bool = option(False, "Print the counts as JSON")) -> None:
    """Count the ops of each kind, on standard error."""
    counts = sorted(Counter(op.name for op in root.walk()).items())
    if json:
        write_report("{\n" + ",\n".join([f"  {dumps(name)} : {count}" for name, count in counts]) + "\n}\n")
        return
    rows = [(*name.partition("."), count) for name, count in counts]
    left, right = (max(len(str(row[column])) for row in rows) for column in (0, 2))
    lines = [f"{dialect:>{left + 2}}{dot or ' '}{name:<{right}} , {count}\n" for dialect, dot, name, count in rows]
    write_report(f"Operations encountered:\n-----------------------\n{''.join(lines)}")


@declare_pass("print-ir", title="PrintIRPass", takes_cycles="anywhere")
def print_ir(root: Op, *, label: str = option("", "A word for the heading")) -> None:
    """Show the IR on standard error."""
    write_report(
        f"// -----// IR Dump{label and ' '}{label} //----- //\n{op_text(root, driver_options.get()).rstrip()}\n"
    )
