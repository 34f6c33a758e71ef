"""Has LLVM check its text or bitcode, bring it up to date, and print it in the one form that the grammar knows."""

from __future__ import annotations

import re
from functools import partial

from llvmlite import binding

from pyopt.backend.codegen.job import InvalidIRError
from pyopt.backend.codegen.processes import run_in_child
from pyopt.bytecode import Bytecode
from pyopt.ir.diagnostics import Diagnostic, error_at, report
from pyopt.ir.locations import FileLocation, Source
from pyopt.support.text import explain_stray, from_bytes, to_bytes

_PLACED = re.compile(r"<string>:(\d+):(\d+): error: (.*)")
_NO_TEXT = re.compile("[\0\udc80-\udcff]")


def _reprinted(data: str | bytes) -> str:
    try:
        module = binding.parse_assembly(data) if isinstance(data, str) else binding.parse_bitcode(data)
        module.verify()
    except RuntimeError as problem:
        raise InvalidIRError(str(problem).strip()) from None
    return str(module)


def normalized(source: Source) -> str:
    # llvmlite passes text on as UTF-8 up to a null, but LLVM takes any byte in this form.
    text = _NO_TEXT.sub(lambda byte: f"\\{to_bytes(byte[0])[0]:02X}", source.text)
    result, messages = run_in_child(partial(_reprinted, source.data if isinstance(source, Bytecode) else text))
    if isinstance(result, str):
        if messages:
            report(Diagnostic("warning", source.start(), f"LLVM says: {messages}", advisory=True))
        return result
    problem = messages if result is None else str(result)
    if placed := _PLACED.search(problem):
        line, column = int(placed[1]), int(placed[2])
        culprit = from_bytes(to_bytes("".join(text.split("\n")[line - 1 : line]))[column - 1 :])[:1]
        column += source.first_column - 1 if line == 1 else 0
        error = error_at(FileLocation(source.name, source.first_line + line - 1, column), placed[3])
        raise error.hint(explanation) if (explanation := explain_stray(culprit, "LLVM IR")) else error
    raise error_at(source.start(), f"LLVM does not accept the module: {problem}")
