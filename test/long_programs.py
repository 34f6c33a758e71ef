"""Puts very long functions through every pass: `long_programs.py [--ops N] [--blocks N] [SHAPE...]`.

Each pass gets a copy of the program in a process of its own, and must end with a result or an error.
"""

import argparse
import gc
import os
import signal
import sys
import time
import traceback

from pyopt import upgrade
from pyopt.ir.diagnostics import CompileError, reporting_to
from pyopt.ir.locations import Source
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import Pipeline, make_pass
from pyopt.passes.table import FAMILIES

PASSES = [name for family in FAMILIES.values() for name in family]
VIEW = "memref<?xf32, strided<[1], offset: ?>>"
# The type that a chain carries, and a link: from `%v{last}` to `%v{this}`.
CHAINS = {
    "integers": ("i32", "%v{this} = arith.addi %v{last}, %v0 : i32"),
    "floats": ("f32", "%v{this} = math.absf %v{last} : f32"),
    "indices": ("index", "%v{this} = affine.apply affine_map<(i) -> (i + 1)>(%v{last})"),
    "loads": ("index", "%v{this} = memref.load %table[%v{last}] : memref<?xindex>"),
    "views": (VIEW, f"%v{{this}} = memref.subview %v{{last}}[1] [%n] [1] : {VIEW} to {VIEW}"),
    "tensors": ("tensor<?xindex>", "%v{this} = tensor.insert %n into %v{last}[%n] : tensor<?xindex>"),
    "vectors": ("vector<4xi32>", "%v{this} = vector.shuffle %v{last}, %v0 [1, 2, 3, 4] : vector<4xi32>, vector<4xi32>"),
    "pointers": ("!llvm.ptr", "%v{this} = llvm.getelementptr %v{last}[1] : (!llvm.ptr) -> !llvm.ptr, i32"),
}
# Ends a block, and starts the next.
BLOCKS = {
    "jumps": (
        "i32",
        "%w{this} = arith.addi %v{last}, %v0 : i32\ncf.br ^b{this}(%w{this} : i32)\n^b{this}(%v{this}: i32):",
    ),
    "branches": ("i32", "cf.cond_br %c, ^b{this}(%v{last} : i32), ^exit(%v{last} : i32)\n^b{this}(%v{this}: i32):"),
}


def program(shape, length):
    type, link = (CHAINS | BLOCKS)[shape]
    lines = [f"func.func @f(%v0: {type}, %n: index, %c: i1, %table: memref<?xindex>) -> {type} {{"]
    lines += [link.format(last=number, this=number + 1) for number in range(length)]
    ending = f"cf.br ^exit(%v{length} : {type})\n^exit(%result: {type}):\nreturn %result"
    return "\n".join([*lines, f"{ending if shape in BLOCKS else f'return %v{length}'} : {type}", "}"])


def read(shape, length):
    return upgrade.read(Source(program(shape, length))).root


def run_pass(name, module):
    """The message of its error, if it refuses."""
    pipeline = Pipeline.of(module.name, [make_pass(name)])
    try:
        with reporting_to(str):
            PassManager().run(pipeline, module)
    except CompileError as error:
        return error.diagnostics[0].message
    return None


def _try_in_child(title, name, module, seconds):
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status < 0:
            print(f"{title}: {signal.strsignal(-status)}", flush=True)
        return status == 0
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        # Some passes print reports.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        refusal = run_pass(name, module)
        print(f"{title}: {time.process_time():.1f} s {refusal or ''}", flush=True)
        os._exit(0)
    except Exception:
        print(f"{title}: {traceback.format_exc(limit=-3)}", flush=True)
        os._exit(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=[*CHAINS, *BLOCKS], metavar="SHAPE", help="default: %(default)s")
    parser.add_argument("--ops", type=int, default=100_000, help="the length of a use chain")
    parser.add_argument("--blocks", type=int, default=20_000)
    parser.add_argument("--seconds", type=int, default=120, help="after which a pass counts as hanging")
    arguments = parser.parse_args()
    gc.disable()
    results = []
    for shape in arguments.shapes:
        module = read(shape, arguments.blocks if shape in BLOCKS else arguments.ops)
        results += [_try_in_child(f"{shape} --{name}", name, module, arguments.seconds) for name in PASSES]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
