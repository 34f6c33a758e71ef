"""Pushes mutations of the lit tests through the passes, and keeps the shortest input for each kind of fault."""

import argparse
import gc
import os
import re
import resource
import shlex
import signal
import sys
import traceback
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from mutations import Mutator, SizeMutator
from seeds import TESTS, seeds_with
from targets import BrokenOutput, is_accepted, optimize

CPU_SECONDS, MEMORY_BYTES = 10, 2 << 30
# Unrolling may rightly make a small program large, and the passes after it then need time for each op.
SECONDS_PER_OP = 0.0002


class Hang(BaseException):
    pass


def give_up(*_):
    raise Hang


def _allow_for_growth(root):
    left, _ = signal.getitimer(signal.ITIMER_VIRTUAL)
    signal.setitimer(signal.ITIMER_VIRTUAL, left + SECONDS_PER_OP * len(root.walk()))


def kind_of(fault):
    """A file name that faults with one cause are likely to share."""
    if isinstance(fault, BrokenOutput):
        return re.sub(r"[^A-Za-z.]+", "-", str(fault))[:70]
    frames = [frame for frame in traceback.extract_tb(fault.__traceback__) if "pyopt" in Path(frame.filename).parts]
    frame = ([frame for frame in frames if Path(frame.filename).parent.name != "ir"] or frames)[-1]
    return f"{type(fault).__name__}-{Path(frame.filename).stem}-{frame.name.strip('<>')}"


def _keep(path, fault, text, flags):
    trace = "".join(traceback.format_exception(fault, limit=-4)).splitlines()
    command = shlex.join(["pyopt", "--allow-unregistered-dialect", *[f"--{flag.rstrip('=')}" for flag in flags]])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"// {line[:300]}\n" for line in (command, *trace)) + text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200_000, help="how many inputs to try")
    parser.add_argument("--seed", type=int, default=0, help="of the random choices")
    parser.add_argument("--tests", type=Path, default=TESTS, help="the folder of .mlir files to start from")
    parser.add_argument("--findings", type=Path, default=Path("build/fuzz"), help="the folder for failing inputs")
    parser.add_argument("--only", default="", help="a regular expression for the programs and passes to take")
    parser.add_argument("--sizes", action="store_true", help="only make sizes huge")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, give_up)
    mutator_class = SizeMutator if arguments.sizes else Mutator
    mutator = mutator_class(seeds_with(arguments.only, arguments.tests), Random(arguments.seed), arguments.only)
    # Some passes write files, under whatever name their options give.
    arguments.findings, scratch = arguments.findings.resolve(), TemporaryDirectory()
    os.chdir(scratch.name)
    gc.freeze()
    gc.set_threshold(100_000)
    shortest, accepted, in_a_row = {}, 0, 0
    for run in range(1, arguments.runs + 1):
        text, pipelines = mutator.next_input()
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        try:
            for flags in pipelines:
                # A refused input is read again with the old spellings, which doubles its cost.
                if not is_accepted(optimize, text, flags, run % 8 != 0, _allow_for_growth) and not flags:
                    break
            else:
                accepted += 1
            in_a_row += 1
        except (Exception, Hang) as fault:
            # `pyopt` reports broken output as an ordinary error.
            in_a_row, kind = in_a_row + 1 if isinstance(fault, BrokenOutput) else 0, kind_of(fault)
            if len(text) < shortest.get(kind, sys.maxsize):
                shortest[kind] = len(text)
                _keep(arguments.findings / f"{kind}.mlir", fault, text, flags)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if run % 2000 == 0 or run == arguments.runs:
            counts = f"{run} inputs, {accepted} valid, {len(shortest)} kinds of finding"
            print(f"{counts}; no traceback or hang in the last {in_a_row}", flush=True)
    return 1 if shortest else 0


if __name__ == "__main__":
    sys.exit(main())
