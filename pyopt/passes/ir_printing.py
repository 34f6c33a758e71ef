"""The `--mlir-print-ir-*` dumps, and `--print-ir-diff`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Mapping

from pyopt.ir.core import Op
from pyopt.ir.symbols import symbol_name
from pyopt.passes.manager import Instrumentation
from pyopt.passes.pipeline import Pass
from pyopt.support.text import text_diff, to_bytes
from pyopt.syntax.printer import PrintOptions, op_text


class IRPrinting(Instrumentation):
    """`before` and `after` select passes by name. With `tree_dir`, each dump goes to a file of its own there."""

    def __init__(
        self,
        options: PrintOptions,
        before: Callable[[str], bool],
        after: Callable[[str], bool],
        *,
        only_changes: bool = False,
        only_failures: bool = False,
        module_scope: bool = False,
        tree_dir: str | None = None,
    ) -> None:
        self.options = options
        self.before, self.after = before, after
        self.only_changes, self.only_failures = only_changes, only_failures
        self.module_scope = module_scope
        self.tree_dir = tree_dir
        self._text_before = ""
        self._last_dumps: dict[Op, int] = {}

    def before_pass(self, step: Pass, op: Op) -> None:
        if self.only_changes:
            self._text_before = self._fingerprint(op)
        if self.before(step.info.name):
            self._dump(f"Before {step.info.title}", step, op)

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        if self.only_failures or not self.after(step.info.name):
            return
        if not self.only_changes or self._fingerprint(op) != self._text_before:
            self._dump(f"After {step.info.title}", step, op)

    def after_failure(self, step: Pass, op: Op) -> None:
        if self.only_failures or self.after(step.info.name):
            self._dump(f"After {step.info.title} Failed", step, op)

    def _fingerprint(self, op: Op) -> str:
        return op_text(op, PrintOptions(generic=True, locations=True))

    def _dump(self, moment: str, step: Pass, op: Op) -> None:
        shown, scope = op, ""
        if self.module_scope:
            name = symbol_name(op)
            shown, scope = op.outermost(), f" ('{op.name}' operation{f': @{name}' if name else ''})"
        text = f"// -----// IR Dump {moment} ({step.info.name}){scope} //----- //\n{op_text(shown, self.options)}\n\n"
        if self.tree_dir is None:
            sys.stderr.write(text)
            return
        nest = [op, *op.ancestors()][::-1]
        folder = os.path.join(self.tree_dir, *map(_folder_name, nest))
        os.makedirs(folder, exist_ok=True)
        # As in MLIR, an op whose contents were dumped first has used up its number 0.
        self._last_dumps[op] = self._last_dumps.get(op, -1) + 1
        prefix = "_".join(str(self._last_dumps.setdefault(each, 0)) for each in nest)
        with open(os.path.join(folder, f"{prefix}_{step.info.name}.mlir"), "wb") as file:
            file.write(to_bytes(text))


def _folder_name(op: Op) -> str:
    # A symbol may hold any text, and must not lead out of the folder.
    return re.sub(r"[^\w$-]", "_", f"{op.name}_{symbol_name(op) or 'no-symbol-name'}")[:200]


class IRDiffs(Instrumentation):
    """Shows what each pass changed."""

    def __init__(self, options: PrintOptions) -> None:
        self.options = options
        self._before = ""

    def before_pass(self, step: Pass, op: Op) -> None:
        self._before = op_text(op, self.options)

    def after_pass(self, step: Pass, op: Op, statistics: Mapping[str, int]) -> None:
        name = symbol_name(op)
        diff = text_diff(self._before, op_text(op, self.options), "before", "after")
        title = f"{step.info.name}{f' on @{name}' if name else ''}{'' if diff else ': no change'}"
        sys.stderr.write(f"// -----// IR Diff: {title} //----- //\n{diff}")
