"""Fuzzes one of the readers with atheris: `guided.py ir|pipeline|options [libFuzzer's flags]`."""

import sys
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["pyopt"]):
    from mutations import Mutator
    from seeds import load_seeds
    from targets import is_accepted, optimize, read_pipeline

    from pyopt.passes.pipeline import make_pass
    from pyopt.support.text import from_bytes, to_bytes

    def read_flag(text):
        make_pass(*text.split("=", 1))

    if sys.argv[1:2] == ["ir"]:
        # This also loads the dialects while imports are instrumented.
        PROGRAMS = [seed.text for seed in load_seeds()]


def examples(reader):
    if reader == "ir":
        return PROGRAMS
    mutator = Mutator([], Random(0))
    flags = [mutator.any_pass() for _ in range(200)]
    if reader == "options":
        return flags
    return [f"builtin.module(cse, func.func({flag.replace('=', '{', 1)}}}))" for flag in flags]


def main():
    targets = {"ir": optimize, "pipeline": read_pipeline, "options": read_flag}
    if len(sys.argv) < 2 or sys.argv[1] not in targets:
        sys.exit(__doc__)
    program, reader, *flags = sys.argv
    corpus = Path("build/fuzz", reader)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(examples(reader)):
        (corpus / f"example-{number}").write_bytes(to_bytes(text))
    defaults = ["-runs=200000", "-timeout=10", "-max_len=2000", f"-artifact_prefix={corpus}-"]
    atheris.Setup(
        [program, *defaults, *flags, str(corpus)], lambda data: is_accepted(targets[reader], from_bytes(data))
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
