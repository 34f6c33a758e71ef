"""The `pyopt` on PATH, as a whole process, beside `xdsl-opt` and `mlir-opt-22`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import programs
from report import print_row, start_table

OPTIMIZE = ("--canonicalize", "--cse")
# pyopt's flags, and those with which mlir-opt does the same.
SCALED = [
    *[(flags, flags) for flags in ([], ["--canonicalize"], ["--cse"])],
    (["--convert-std-to-llvm"], ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"]),
]


class Cost(NamedTuple):
    seconds: float
    bytes: int


def cost_once(*command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def costs(*commands, rounds):
    """The least cost of each command. They take turns, so that a busy moment hurts all alike."""
    return list(map(min, zip(*[[cost_once(*command) for command in commands] for _ in range(rounds)], strict=True)))


def write_module(folder, op_count, ops_per_function=100):
    path = folder / f"{op_count}-{ops_per_function}.mlir"
    path.write_text(programs.module(op_count, ops_per_function))
    return path


def against_peers(folder):
    start_table("The driver", "Work", "Times as fast as xDSL", "Times as slow as mlir-opt")
    small, large, generic = write_module(folder, 200), write_module(folder, 20_000), folder / "generic.mlir"
    subprocess.run(["pyopt", large, "--mlir-print-op-generic", "-o", generic], check=True)
    for title, path, flags, xdsl_flags, rounds in [
        ("200 ops, --canonicalize --cse", small, OPTIMIZE, ["-p", "canonicalize,cse"], 15),
        ("20,000 ops: read, verify, print", large, [], [], 5),
        ("the same in generic form", generic, ["--mlir-print-op-generic"], ["--print-op-generic"], 3),
        ("20,000 ops, --canonicalize --cse", large, OPTIMIZE, ["-p", "canonicalize,cse"], 5),
    ]:
        ours, xdsl, mlir = costs(
            ["pyopt", path, *flags], ["xdsl-opt", path, *xdsl_flags], ["mlir-opt-22", path, *flags], rounds=rounds
        )
        print_row(title, f"{xdsl.seconds / ours.seconds:.1f}", f"{ours.seconds / mlir.seconds:.1f}")


def scaling(folder):
    """mlir-opt gets only the many functions: lowering the one takes it more than 20 GB."""
    title = "200,000 ops against 20,000: times as long"
    start_table(title, "Work", "Many functions", "One function", "The 200,000 in many functions, against mlir-opt")
    paths = [write_module(folder, count, each or count) for each in (100, None) for count in (20_000, 200_000)]
    for flags, stock_flags in SCALED:
        commands = [*[["pyopt", path, *flags] for path in paths], ["mlir-opt-22", paths[1], *stock_flags]]
        few, many, short, long, mlir = costs(*commands, rounds=2)
        pairs = (few, many), (short, long), (mlir, many)
        print_row(*flags or ["printing"], *[f"{large.seconds / small.seconds:.1f}" for small, large in pairs])
        if not flags:
            per_op = [(large.bytes - small.bytes) // 180_000 for small, large in pairs[:2]]
            print_row("bytes of memory an op", *per_op, f"{many.bytes / mlir.bytes:.1f}")


def compiler_output(folder):
    start_table("What clang makes of compiler_input.cpp, with -g", "Work", "Megabytes", "Times as slow as mlir-opt")
    ir, path = folder / "clang.ll", folder / "clang.mlir"
    source = Path(__file__).with_name("compiler_input.cpp")
    subprocess.run(["clang++-22", "-w", "-g", "-S", "-emit-llvm", source, "-o", ir], check=True)
    importer = ["mlir-translate-22", "--import-llvm", "--mlir-print-debuginfo", ir, "-o", path]
    subprocess.run(importer, check=True, stderr=subprocess.DEVNULL)
    for title, flags in (("read, verify, print", []), ("the same with locations", ["--mlir-print-debuginfo"])):
        ours, mlir = costs(["pyopt", path, *flags], ["mlir-opt-22", path, *flags], rounds=7)
        print_row(title, f"{path.stat().st_size / 1e6:.1f}", f"{ours.seconds / mlir.seconds:.1f}")


def large_constant(folder):
    start_table("A 100 MB hex constant, as a multiple of mlir-opt's cost", "Time", "Memory")
    path, megabytes = folder / "constant.mlir", 50
    # In pieces: a child's peak memory starts at this process's.
    with path.open("w") as file:
        file.write('%0 = arith.constant dense<"0x')
        file.writelines(os.urandom(1_000_000).hex() for _ in range(megabytes))
        file.write(f'"> : tensor<{megabytes * 250_000}xi32>\n')
    ours, mlir = costs(["pyopt", path], ["mlir-opt-22", path], rounds=5)
    print_row(f"{ours.seconds / mlir.seconds:.1f}", f"{ours.bytes / mlir.bytes:.1f}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        for table in (against_peers, compiler_output, large_constant, scaling):
            table(Path(folder))


if __name__ == "__main__":
    main()
