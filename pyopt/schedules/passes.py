"""The passes that run a script, complete its annotations, and remove it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pyopt.dialects.transform import control
from pyopt.dialects.transform.base import Step
from pyopt.interfaces.calls import unless_all_empty
from pyopt.ir.attributes import UNIT, DictionaryAttr, IntegerAttr, StringAttr
from pyopt.ir.core import Op
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.ir.types import I64
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.schedules.failures import Payload
from pyopt.schedules.interpreter import Interpreter
from pyopt.schedules.libraries import library_of, merge_symbols


@declare_pass("transform-interpreter", title="InterpreterPass")
def interpret(
    root: Op,
    *,
    debug_bind_trailing_args: Sequence[str] = option(
        (), "For each further argument: the ops of this name, with ^ their results, or #1;2 for numbers"
    ),
    debug_payload_root_tag: str = option("", "Transform only the op with this transform.target_tag"),
    disable_expensive_checks: bool = option(False, "Let handles into a consumed payload stay valid"),
    entry_point: str = option("__transform_main", "The named sequence to run"),
) -> None:
    """Run a transform script on the module that holds it."""
    payload = _tagged(root, debug_payload_root_tag) if debug_payload_root_tag else root
    library = library_of(root)
    entry = _entry_point(root, entry_point) or (_entry_point(library, entry_point) if library else None)
    if not entry:
        raise root.plain_error(f"could not find a nested named sequence with name: {entry_point}")
    if library and not library.contains(entry):
        table = nearest_symbol_table(entry)
        assert table
        merge_symbols(table, library.clone(), payload.plain_error("failed to merge symbols"))
        entry = _entry_point(table, entry_point) or entry
    if entry.is_external:
        raise entry.plain_error("unresolved external named sequence")
    extra_bindings = [_binding(payload, text) for text in debug_bind_trailing_args]
    run = Interpreter(payload, extra_bindings, checks_aliases=not disable_expensive_checks)
    run.run_block(entry.body.entry, run.top_level_bindings(entry, entry.body))


def _entry_point(root: Op, name: str) -> control.NamedSequence | None:
    return next((each for each in root.find_all(control.NamedSequence) if each.sym_name == name), None)


def _tagged(root: Op, tag: str) -> Op:
    found = [op for op in root.walk(post_order=True) if op.attributes.get(control.TARGET_TAG) is StringAttr(tag)]
    if not found:
        raise root.plain_error(f'could not find the operation with transform.target_tag="{tag}" attribute')
    if found[1:]:
        error = found[1].plain_error(f"repeated operation with the target tag '{tag}'")
        raise error.note("previously seen operation", found[0].loc)
    return found[0]


def _binding(root: Op, text: str) -> Sequence[Payload]:
    if not text.startswith("#"):
        ops = [op for op in root.walk(post_order=True) if op.name == text.removeprefix("^")]
        return [value for op in ops for value in op.results] if text.startswith("^") else ops
    numbers = text[1:].split(";")
    for number in numbers:
        if not re.fullmatch(r"-?[0-9]{1,18}", number):
            raise root.plain_error(f"couldn't parse integer pass argument {number}")
    return [IntegerAttr(int(number), I64) for number in numbers]


@declare_pass("test-transform-dialect-erase-schedule", title="TestTransformDialectEraseSchedulePass")
def erase_schedule(root: Op) -> None:
    """Remove transform scripts."""
    for op in root.walk()[1:]:
        if op.block and isinstance(op, Step | control.NamedSequence):
            op.erase()


@declare_pass("transform-infer-effects", title="InferEffectsPass")
def infer_effects(root: Op) -> None:
    """Mark each argument of a named sequence as consumed or read only."""
    for sequence in root.find_all(control.NamedSequence):
        if not sequence.is_external:
            marks = [
                control.CONSUMED if control.consumers_of(each) else control.READONLY for each in sequence.body.arguments
            ]
            marked = zip(sequence.argument_attributes, marks, strict=True)
            sequence.arg_attrs = unless_all_empty(
                [DictionaryAttr.of({**old.as_dict(), mark: UNIT}) for old, mark in marked]
            )
