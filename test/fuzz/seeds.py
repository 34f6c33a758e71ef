"""Cuts lit tests into small programs, each with the passes that its file runs."""

import re
from pathlib import Path
from typing import NamedTuple

from targets import read

from pyopt.ir.diagnostics import CompileError, reporting_to
from pyopt.passes.catalog import find_pass
from pyopt.syntax.printer import PrintOptions, print_file

TESTS = Path(__file__).parent.parent
_FLAG = re.compile(r"""\s--?([\w-]+)(?:=(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_FORMS = (PrintOptions(local_scope=True), PrintOptions(local_scope=True, generic=True))
_TOP_LEVEL_OP = re.compile(r"^  [^ }^].*\n(?:(?:   |  [}^]).*\n)*", re.MULTILINE)
_SYMBOL = re.compile(r'(?:@|sym_name = ")([\w$.]+)')


class Seed(NamedTuple):
    text: str
    #: The passes of each of its RUN lines.
    runs: list[list[str]]


def load_seeds(folder=TESTS):
    seeds = []
    for path in sorted(folder.rglob("*.mlir")):
        text = path.read_text(encoding="utf-8")
        runs = [flags for line in re.findall(r"RUN:.*", text) if (flags := _passes_in(line))]
        for chunk in text.split("// -----"):
            seeds += [Seed(program, runs) for program in _programs(chunk)]
    return seeds


def seeds_with(pattern, folder):
    """Those in whose text or passes a regular expression is found."""
    return [seed for seed in load_seeds(folder) if re.search(pattern, str(seed))]


def load_llvm_seeds(folder=TESTS):
    """The chunks of `.ll` files, and of those that lit tests hold."""
    texts = [path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.ll"))]
    for path in sorted(folder.rglob("*.test")):
        texts += re.findall(r"(?ms)^;--- \S+\.ll\n(.*?)(?=^;---|\Z)", path.read_text(encoding="utf-8"))
    chunks = [chunk for text in texts for chunk in text.split("// -----")]
    return [Seed(re.sub(r"(?m)^\s*(;.*)?\n", "", chunk), []) for chunk in chunks]


def load_irdl_seeds(folder=TESTS):
    """Each file of definitions, with the chunks in its folder that name one of its dialects."""
    pairs = []
    for place in sorted({path.parent for path in folder.rglob("*.mlir") if b"irdl.dialect" in path.read_bytes()}):
        texts = [path.read_text(encoding="utf-8") for path in sorted(place.glob("*.mlir"))]
        chunks = [re.sub(r"//.*", "", chunk) for text in texts for chunk in re.split(r"// -----|//--- .*", text)]
        for chunk in chunks:
            for name in re.findall(r"irdl.dialect @(\w+)", chunk):
                pairs += [(chunk, user) for user in chunks if f"{name}." in user]
    return pairs


def _passes_in(line):
    return [f"{name}={''.join(options)}" for name, *options in _FLAG.findall(line) if find_pass(name)]


def _programs(chunk):
    """Each top-level op in both forms, with the ops that it names. What is invalid or old also stays as written."""
    try:
        with reporting_to(lambda warning: None):
            root = read(chunk, strict=True)
    except CompileError:
        return [re.sub(r"(?m)^\s*//.*\n", "", chunk)]
    if "transform.named_sequence" in chunk:  # A script is of no use without its payload.
        return [print_file(root, form) for form in _FORMS]
    programs = []
    for form in _FORMS:
        ops = _TOP_LEVEL_OP.findall(print_file(root, form))
        definitions = {match[1]: op for op in ops if (match := _SYMBOL.search(op))}
        for op in ops:
            needed = [op]
            for user in needed:
                named = dict.fromkeys(definitions.get(name, op) for name in _SYMBOL.findall(user))
                needed += [definition for definition in named if definition not in needed]
            programs.append("".join(needed))
    return programs
