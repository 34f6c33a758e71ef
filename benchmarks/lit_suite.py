"""A lit suite under `pyopt.lit`, beside the same suite with `mlir-opt-22` and `FileCheck-22`."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from report import best_seconds, print_row, start_table

sys.path.append(str(Path(__file__).parents[1] / "test"))
from random_programs.generator import generate

TEST_COUNT = 150
PROGRAMS = ("mlir-opt", "mlir-translate", "mlir-runner", "FileCheck", "not")
CONFIG = """import os, lit.formats
config.name, config.suffixes, config.test_format = "suite", [".mlir"], lit.formats.ShTest()
side = lit_config.params["side"]
if side == "mlir":
    config.environment["PATH"] = os.path.join(os.path.dirname(__file__), "bin") + os.pathsep + os.environ["PATH"]
else:
    import pyopt.lit
    pyopt.lit.configure(config)
if side == "pypi":
    config.substitutions.append(("FileCheck", "filecheck"))
"""

TO_LLVM = "--convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts"
#: What a test runs, and the themes of its random functions.
KINDS = [
    ("mlir-opt %s | mlir-opt", ("scf", "memref")),
    ("mlir-opt %s --mlir-print-op-generic | mlir-opt", ("affine", "linalg")),
    ("mlir-opt %s --split-input-file --canonicalize", ("arith",)),
    ("mlir-opt %s --split-input-file --canonicalize --cse", ("scf", "memref")),
    ("mlir-opt %s --canonicalize", ("tensors",)),
    ("mlir-opt %s --inline --symbol-dce", ("calls",)),
    ("mlir-opt %s --sccp", ("cf",)),
    ("mlir-opt %s --pass-pipeline='builtin.module(func.func(cse,loop-invariant-code-motion))'", ("scf",)),
    ("mlir-opt %s --lower-affine", ("affine",)),
    ("mlir-opt %s --convert-linalg-to-loops", ("linalg",)),
    ("mlir-opt %s --one-shot-bufferize=allow-unknown-ops", ("tensors",)),
    ("mlir-opt %s --split-input-file --convert-scf-to-cf", ("scf",)),
    (f"mlir-opt %s --arith-expand {TO_LLVM}", ("scf",)),
]
INVALID = """// RUN: mlir-opt %s --split-input-file --verify-diagnostics
func.func @mixed(%a: i{0}, %b: f32) {{
  // expected-error@+1 {{{{requires the same type for all operands and results}}}}
  %0 = "arith.addi"(%a, %a) : (i{0}, i{0}) -> i1
  return
}}
// -----
func.func @too_few(%m: memref<{0}x?xf32>, %i: index) {{
  // expected-error@+1 {{{{incorrect number of indices for load}}}}
  %0 = memref.load %m[%i] : memref<{0}x?xf32>
  return
}}
"""
SUM = """// RUN: mlir-opt %s {to_llvm} | {tool} | FileCheck %s
// CHECK: {expected}
func.func @main() -> i64 {{
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %count = arith.constant {count} : i64
  %sum = scf.for %i = %zero to %count step %one iter_args(%so_far = %zero) -> i64 : i64 {{
    %next = arith.addi %so_far, %i : i64
    scf.yield %next : i64
  }}
  return %sum : i64
}}
"""


def test_text(number, attempt):
    """Of 15 tests, 13 transform one to four functions, one checks errors, and one is translated or run."""
    round, kind = divmod(number, len(KINDS) + 2)
    if kind == len(KINDS):
        return INVALID.format(number + 2)
    if kind > len(KINDS):
        run = ("mlir-runner --entry-point-result=i64", sum(range(number)))
        tool, expected = run if round % 2 else ("mlir-translate --mlir-to-llvmir", "define i64 @main()")
        return SUM.format(to_llvm=TO_LLVM, tool=tool, expected=expected, count=number)
    command, themes = KINDS[kind]
    functions = [str(generate(attempt * 10_000 + number * 10 + each, themes)) for each in range(1 + round % 4)]
    return f"// RUN: {command} | FileCheck %s\n" + "\n// -----\n".join(functions)


def write_suite(folder):
    (folder / "lit.cfg.py").write_text(CONFIG)
    (folder / "bin").mkdir()
    for name in PROGRAMS:
        (folder / "bin" / name).symlink_to(shutil.which(f"{name}-22"))
    numbers = range(TEST_COUNT)
    # A test that meets a fold which mlir-opt gets wrong, or lacks, fails under pyopt. It is drawn again.
    for attempt in range(5):
        texts = {folder / f"{number}.mlir": test_text(number, attempt) for number in numbers}
        for path, text in texts.items():
            path.write_text(text)
        # A check for every line of mlir-opt's output.
        unchecked = [path for path, text in texts.items() if "FileCheck" in text and "CHECK:" not in text]
        subprocess.run(["pyopt-update-checks", "-D", "side=mlir", *unchecked], check=True, stderr=subprocess.DEVNULL)
        log = subprocess.run(["lit", "-Dside=llvm", *texts], capture_output=True, text=True).stdout
        numbers = list(map(int, re.findall(r"FAIL: suite :: (\d+)", log)))
        if not numbers:
            return


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_suite(Path(folder))

        def run(side):
            return lambda: subprocess.run(["lit", "-qj2", f"-Dside={side}", folder], check=True, capture_output=True)

        mlir, pypi, llvm = best_seconds(*map(run, ("mlir", "pypi", "llvm")))
    start_table(f"{TEST_COUNT} lit tests on two workers", "Checker", "Share of the time of mlir-opt and FileCheck")
    print_row("PyPI's filecheck", f"{pypi / mlir:.2f}")
    print_row("LLVM's FileCheck", f"{llvm / mlir:.2f}")


if __name__ == "__main__":
    main()
