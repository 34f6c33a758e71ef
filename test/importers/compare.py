"""Imports what clang makes of C and C++, and compares with mlir-translate's text and the native build's output."""

import argparse
import subprocess
import sys
import sysconfig
import tempfile
from ctypes.util import find_library
from pathlib import Path

PROGRAMS = sorted((Path(__file__).parent / "Inputs").glob("*.c*"))
LEVELS = (["-O0"], ["-O2", "-g"])


def output_of(*command, input=None):
    return subprocess.run(command, input=input, stdout=subprocess.PIPE, check=True, timeout=120).stdout


def pyopt(program, *arguments, input):
    return output_of(Path(sysconfig.get_path("scripts"), program), *arguments, input=input)


def compare(path, level, folder):
    """Whether the text is the same, and whether the output is."""
    is_cpp = path.suffix == ".cpp"
    clang = "clang++-22" if is_cpp else "clang-22"
    ir = output_of(clang, *level, "-S", "-emit-llvm", path, "-o", "-")
    flags = "--import-llvm", "--mlir-print-debuginfo"
    imported = pyopt("pyopt-translate", *flags, input=ir)
    output_of(clang, "-w", "-x", "ir", "-", "-lm", "-o", folder / "native", input=ir)
    libraries = [f"--shared-libs={find_library('stdc++')}"] * is_cpp
    promoted = pyopt("pyopt", "--sroa", "--mem2reg", "--mlir-print-debuginfo", input=imported)
    printed = pyopt("pyopt-run", "--entry-point-result=void", *level[1:], *libraries, input=promoted)
    return imported == output_of("mlir-translate-22", *flags, input=ir), printed == output_of(folder / "native")


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("programs", nargs="*", type=Path, default=PROGRAMS)
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for path in arguments.parse_args().programs:
            for level in LEVELS:
                try:
                    same_text, same_output = compare(path, level, Path(folder))
                except subprocess.CalledProcessError as failure:
                    print(f"{path.name} {' '.join(level)}: {Path(failure.cmd[0]).name} fails")
                    failures += 1
                    continue
                words = ["same" if same else "other" for same in (same_text, same_output)]
                print(f"{path.name} {' '.join(level)}: {words[0]} text, {words[1]} output", flush=True)
                failures += not same_output
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
