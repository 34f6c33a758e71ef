"""Reads damaged bytecode, made from the lit tests. Each file must give IR that prints, or else an error."""

import argparse
import resource
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from random import Random

from mutate import MEMORY_BYTES, Hang, give_up
from seeds import TESTS, load_seeds

from pyopt import CompileError, parse
from pyopt.bytecode import VERSION
from pyopt.bytecode.writer import write_bytecode
from pyopt.ir.diagnostics import reporting_to

CPU_SECONDS = 2


def damaged(data, random):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        at, kind = random.randrange(4, max(len(data), 5)), random.random()
        if kind < 0.55:
            # A small number, which is most often a valid index or count.
            data[at : at + 1] = [random.randrange(24) << 1 | 1]
        elif kind < 0.85:
            data[at : at + 1] = random.randbytes(1)
        elif kind < 0.95:
            data[at : at + 9] = b"\0" + random.choice([b"\xff" * 8, b"\0" * 7 + b"\x40", random.randbytes(8)])
        else:
            del data[at : at + random.choice([1, len(data)])]
    return bytes(data)


def valid_files(folder, random):
    versions = [*range(VERSION), *[VERSION] * 9]
    for seed in load_seeds(folder):
        with suppress(CompileError), reporting_to(lambda diagnostic: None):
            yield write_bytecode(parse(seed.text, allow_unregistered=True).op, version=random.choice(versions))


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--runs", type=int, default=100_000)
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--tests", type=Path, default=TESTS)
    options = arguments.parse_args()
    random, faults, accepted = Random(options.seed), {}, 0
    files = list(valid_files(options.tests, random))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, give_up)
    for _ in range(options.runs):
        data = damaged(random.choice(files), random)
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        try:
            accepted += bool(str(parse(data, allow_unregistered=True)))
        except CompileError:
            pass
        except (Exception, Hang) as fault:
            place = traceback.extract_tb(fault.__traceback__)[-1]
            faults.setdefault(f"{fault!r:.80} at {place.filename}:{place.lineno}", data)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    for number, (fault, data) in enumerate(faults.items()):
        Path(f"fault-{number}.mlirbc").write_bytes(data)
        print(f"fault-{number}.mlirbc: {fault}")
    print(f"{options.runs} runs on {len(files)} files: {accepted} accepted, {len(faults)} kinds of fault")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
