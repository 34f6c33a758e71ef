"""A parser that also knows the old names and custom forms of ops."""

from __future__ import annotations

from pyopt.ir import registry
from pyopt.ir.core import Op
from pyopt.ir.locations import Source
from pyopt.syntax.parser import Parser
from pyopt.upgrade import linalg_forms, standard_forms, vector_forms  # noqa: F401 - they fill `FORMS`
from pyopt.upgrade.forms import FORMS
from pyopt.upgrade.names import OPS, RETIRED
from pyopt.upgrade.respelling import RespelledSource


class OldParser(Parser):
    def __init__(self, source: Source, *, allow_unregistered: bool = False) -> None:
        respelled = RespelledSource(source)
        super().__init__(respelled, allow_unregistered=allow_unregistered)
        self.met_old_spelling = respelled.is_changed

    def find_custom_op(self, written: str, name: str, position: int) -> type[Op] | None:
        current = registry.find_op(name)
        if written in RETIRED:
            self.met_old_spelling = True
            error = self.syntax_error(f"'{written}' was removed from MLIR and has no form today", position)
            raise error.hint(f"use {RETIRED[written]}")
        # In a function, `constant` is still an op of the func dialect, but now only for a function.
        if written in ("constant", "std.constant"):
            name = "func.constant" if self.at("@") else "arith.constant"
        elif current is None:
            name = OPS.get(written, written.removeprefix("std."))
        forms = (form.reader for form in FORMS.get(name, ()) if form.marker.match(self.text, self.position))
        # Only its old name tells that a function may be public without a body.
        found = (None if written == "func.func" else next(forms, None)) or registry.find_op(name)
        self.met_old_spelling |= found is not current
        return found
