"""MLIR's runner functions, written in MLIR so that a program needs only libc.

The files beside this one hold a definition in each paragraph. A paragraph that names `$Name` is a template,
repeated for each element type, or for those that a line `// For ...` lists. Only the definitions that a program needs
are compiled.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cache
from importlib import resources
from string import Template

from pyopt.backend.llvm_ir import export_module
from pyopt.conversions.to_llvm.libraries import read_library
from pyopt.conversions.to_llvm.standard import convert_std_to_llvm
from pyopt.dialects import llvm
from pyopt.ir.core import Op

#: The code generator calls these.
BFLOAT_SUPPORT = ("__truncsfbf2", "__truncdfbf2")

_SYMBOL = re.compile(r"@([\w.]+)")
_DEFINITION = re.compile(r"^[a-z][^@\n]*@([\w.]+)", re.MULTILINE)
_CHOICE = re.compile(r"^// For (.*)", re.MULTILINE)

# The suffix of each function's name, and the type of the number or of each of its two parts.
_ELEMENTS = {
    "I8": "i8",
    "I16": "i16",
    "I32": "i32",
    "I64": "i64",
    "Ind": "i64",
    "F16": "f16",
    "BF16": "bf16",
    "F32": "f32",
    "F64": "f64",
    "C32": "f32",
    "C64": "f64",
}
_RANKS = range(5)


def _facts_about(name: str) -> dict[str, object]:
    type = _ELEMENTS[name]
    bits, is_integer = int(type.lstrip("bfi")), type.startswith("i")
    return {
        "Name": name,
        "type": type,
        "bits": bits,
        "size": bits // 8 * (2 if name.startswith("C") else 1),
        "widen": "arith.bitcast" if bits == 64 else "arith.extsi" if is_integer else "arith.extf",
        "less": "arith.cmpi slt" if is_integer else "arith.cmpf olt",
        "tolerance": "1.0e-12" if bits == 64 else "1.0e-6",
    }


def _expand(paragraph: str) -> Iterable[str]:
    if "$Name" not in paragraph:
        return [paragraph]
    choice = _CHOICE.search(paragraph)
    return [
        Template(paragraph).substitute(_facts_about(name), rank=rank)
        for name in (choice[1].split() if choice else _ELEMENTS)
        for rank in (_RANKS if "rank}" in paragraph else [0])
    ]


@cache
def _definitions() -> dict[str, str]:
    files = sorted((file for file in resources.files(__name__).iterdir() if file.name.endswith(".mlir")), key=str)
    paragraphs = [paragraph for file in files for paragraph in file.read_text("utf-8").split("\n\n")]
    return {found[1]: text for each in paragraphs for text in _expand(each) if (found := _DEFINITION.search(text))}


def provides(name: str) -> bool:
    """Whether the runtime defines `name`, and does not just declare it as part of libc."""
    return f"func.func @{name}(" in _definitions().get(name, "")


def ir_for(names: Collection[str], program: Op) -> str:
    """LLVM IR in which only these functions are visible, for the machine that `program` is for."""
    library = read_library(_source_for(names), "<runtime>", program)
    convert_std_to_llvm(library)
    for function in library.find_all(llvm.Func):
        if function.sym_name not in names and not function.is_external:
            function.linkage = "internal"
        elif function.sym_name in BFLOAT_SUPPORT:
            # Several objects of one executable may bring it.
            function.linkage = "weak_odr"
    return export_module(library)


def _source_for(names: Iterable[str]) -> str:
    """A module with these functions and all that they use."""
    needed = dict.fromkeys(names)
    pending = list(needed)
    for name in pending:
        fresh = [used for used in dict.fromkeys(_SYMBOL.findall(_definitions()[name])) if used not in needed]
        needed.update(dict.fromkeys(fresh))
        pending += fresh
    return "\n".join(_definitions()[name] for name in needed)
