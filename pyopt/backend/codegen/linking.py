"""What is left to the system's C compiler: linking, and inline assembly for another architecture."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pyopt.backend.codegen.job import Job
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import UNKNOWN_LOCATION, Location


def link(object_code: bytes, *, shared: bool) -> bytes:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    if not shutil.which(compiler[0]):
        error = error_at(UNKNOWN_LOCATION, f"linking needs a C compiler, and '{compiler[0]}' cannot be run")
        raise error.hint("install one or set CC; --emit=obj needs none")
    flags = [*["-shared"] * shared, "-lm", "-pthread"]
    return _convert(compiler, "program.o", object_code, flags, "linking", UNKNOWN_LOCATION)


def compile_with_clang(optimized_ir: bytes, job: Job, loc: Location) -> bytes:
    """llvmlite reads only the assembly language of the machine that it runs on."""
    machine = job.machine
    clang = shutil.which("clang-22") or shutil.which("clang")
    if clang is None:
        error = error_at(loc, f"inline assembly for '{machine.triple}' needs clang 22, which is not on the PATH")
        raise error.hint("install it, or write --emit=llvm and compile that elsewhere")
    settings = [("-target-cpu", machine.cpu), ("-target-abi", machine.abi)]
    settings += [("-target-feature", feature) for feature in machine.features.split(",")]
    flags = [f"--target={machine.triple}", f"-O{job.opt_level}", "-fPIC", "-w", "-c" if job.form == "obj" else "-S"]
    flags += [word for name, value in settings if value for word in ("-Xclang", name, "-Xclang", value)]
    flags += ["-Xclang", "-disable-llvm-passes"]
    return _convert([clang], "program.ll", optimized_ir, flags, "assembling", loc)


def _convert(tool: Sequence[str], name: str, data: bytes, flags: Sequence[str], step: str, loc: Location) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, product = Path(folder, name), Path(folder, "program")
        source.write_bytes(data)
        command = [*tool, str(source), "-o", str(product), *flags]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode:
            raise error_at(loc, f"{step} failed:\n{done.stderr.strip()}")
        return product.read_bytes()
