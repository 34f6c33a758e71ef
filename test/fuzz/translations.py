"""Pushes mutated inputs through a translation, and keeps the shortest input for each kind of fault."""

import argparse
import gc
import os
import resource
import signal
import sys
import traceback
from array import array
from contextlib import suppress
from pathlib import Path
from random import Random

from bytecode import damaged
from llvmlite import binding
from mutate import CPU_SECONDS, MEMORY_BYTES, Hang, give_up, kind_of
from mutations import LLVMMutator, Mutator
from seeds import TESTS, Seed, load_irdl_seeds, load_llvm_seeds, load_seeds, seeds_with
from targets import (
    BrokenOutput,
    compile_launches,
    exchange_bytecode,
    import_llvm,
    is_accepted,
    optimize,
    read_spirv,
    show,
    use_defined_dialect,
    write_cpp,
    write_spirv,
)

from pyopt.bytecode import Bytecode
from pyopt.ir.diagnostics import CompileError, reporting_to
from pyopt.ir.locations import Source
from pyopt.ir.registry import BUILT_IN_DIALECTS
from pyopt.support.text import to_bytes


def llvm_text(folder, random):
    mutator = LLVMMutator(load_llvm_seeds(folder), random)
    while True:
        text = mutator.mutated(random.choice(mutator.seeds).text)
        yield to_bytes(text), import_llvm, Source(text, "<fuzz>"), random


def llvm_bitcode(folder, random):
    files = []
    for seed in load_llvm_seeds(folder):
        with suppress(RuntimeError):
            files.append(binding.parse_assembly(seed.text).as_bitcode())
    while True:
        data = damaged(random.choice(files), random)
        yield data, import_llvm, Bytecode(data), random


def emitc(folder, random):
    seeds = seeds_with("emitc|form-expressions", folder)
    mutator = Mutator(seeds, random)
    while True:
        text, runs = random.choice(seeds)
        text = mutator.mutated(text)
        extras = random.sample(["convert-to-emitc=", "form-expressions=", "wrap-emitc-func-in-class="], 2)
        flags = [*random.choice(runs or [[]]), *extras[: random.randrange(3)]]
        yield to_bytes(f"// {flags}\n{text}"), write_cpp, text, flags


def bytecode_writer(folder, random):
    mutator = Mutator(load_seeds(folder), random)
    while True:
        text = mutator.mutated(random.choice(mutator.seeds).text)
        yield to_bytes(text), exchange_bytecode, text


def spirv_writer(folder, random):
    mutator = Mutator(seeds_with(r"spirv\.module|(gpu|linalg)-to-spirv", folder), random)
    while True:
        text, runs = random.choice(mutator.seeds)
        text, flags = mutator.mutated(text), random.choice(runs or [[]])
        yield to_bytes(f"// {flags}\n{text}"), write_spirv, text, flags


def spirv_binary(folder, random):
    files = []
    for text, runs in seeds_with(r"spirv\.module|(gpu|linalg)-to-spirv", folder):
        with suppress(CompileError, BrokenOutput), reporting_to(show):
            files += write_spirv(text, next(iter(runs), []))
    while True:
        words = array("I", random.choice(files))
        for _ in range(random.choice([1, 1, 2, 4])):
            at, other = (random.randrange(5, len(words)) for _ in range(2))
            ids, extreme = random.randrange(words[3] + 1), random.choice([0, 1, 1 << 16, 1 << 31, (1 << 32) - 1])
            opcode = words[at] & 0xFFFF0000 | random.randrange(256)
            words[at] = random.choice(
                [ids, ids, ids, words[other], extreme, opcode, words[at] ^ 1 << random.randrange(8)]
            )
        yield words.tobytes(), read_spirv, words.tobytes(), random.random() < 0.8


def launches(folder, random):
    mutator = Mutator(seeds_with(r"gpu\.launch", folder), random)
    while True:
        text = mutator.mutated(random.choice(mutator.seeds).text)
        yield to_bytes(text), compile_launches, text


def dialect_syntax(folder, random):
    """Each dialect gets as many inputs, however many tests it has."""
    seeds = load_seeds(folder)
    by_dialect = {name: [seed for seed in seeds if f"{name}." in seed.text] for name in BUILT_IN_DIALECTS}
    mutators = [Mutator(own, random) for own in by_dialect.values() if own]
    while True:
        mutator = random.choice(mutators)
        text = mutator.mutated(random.choice(mutator.seeds).text)
        yield to_bytes(text), optimize, text, (), random.random() < 0.9


def irdl(folder, random):
    pairs = load_irdl_seeds(folder)
    mutator = Mutator([Seed(text, []) for pair in pairs for text in pair], random)
    while True:
        texts, changed = list(random.choice(pairs)), random.randrange(2)
        texts[changed] = mutator.mutated(texts[changed])
        yield to_bytes("\n// -----\n".join(texts)), use_defined_dialect, *texts


#: Each yields the input as a file, the function to call, and its arguments.
TRANSLATIONS = {
    "ll": llvm_text,
    "bc": llvm_bitcode,
    "emitc": emitc,
    "to-bytecode": bytecode_writer,
    "to-spirv": spirv_writer,
    "spv": spirv_binary,
    "launch": launches,
    "syntax": dialect_syntax,
    "irdl": irdl,
}


def _limit_child():
    """LLVM works in a fork, which inherits no timer."""
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("translation", choices=TRANSLATIONS)
    parser.add_argument("--runs", type=int, default=20_000, help="how many inputs to try")
    parser.add_argument("--seed", type=int, default=0, help="of the random choices")
    parser.add_argument("--tests", type=Path, default=TESTS, help="the folder of files to start from")
    parser.add_argument("--findings", type=Path, default=Path("build/fuzz"), help="the folder for failing inputs")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, give_up)
    os.register_at_fork(after_in_child=_limit_child)
    gc.set_threshold(100_000)
    cases = TRANSLATIONS[options.translation](options.tests, Random(options.seed))
    shortest, accepted = {}, 0
    for _, (data, *call) in zip(range(options.runs), cases, strict=False):
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        try:
            accepted += is_accepted(*call)
        except (Exception, Hang) as fault:
            if len(data) < shortest.get(kind := kind_of(fault), sys.maxsize):
                shortest[kind] = len(data)
                options.findings.mkdir(parents=True, exist_ok=True)
                (options.findings / f"{kind}.{options.translation}").write_bytes(data)
                (options.findings / f"{kind}.txt").write_bytes(to_bytes(traceback.format_exc(limit=-4)))
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(f"{options.runs} inputs, {accepted} valid, {len(shortest)} kinds of finding", *shortest, sep="\n")
    return bool(shortest)


if __name__ == "__main__":
    sys.exit(main())
