"""The machine that a triple stands for. LLVM takes a triple's parts by position, and assumes no system's ABI."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from llvmlite import binding

from pyopt.backend.codegen.job import Machine
from pyopt.backend.codegen.processes import run_in_child
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.locations import UNKNOWN_LOCATION

_VECTOR_UNITS = {"+avx512f": (512, 32), "+avx": (256, 16), "+neon": (128, 32), "-avx": (128, 16)}
_ARCHITECTURES = {"x86-64": "x86_64", "amd64": "x86_64", "arm64": "aarch64"}
_UNKNOWN = "unknown"
_OBJECT_FORMATS = ("elf", "coff", "macho")
# Names of a system that also say which environment is meant.
_WINDOWS_ENVIRONMENTS = {"mingw": "gnu", "cygwin": "cygnus", "msys": "cygnus", "win32": "msvc"}
# What an architecture without a version means on a system.
_ARM_VERSIONS = {r"(arm|thumb)-.*(hf|android.*)": "v7", r"(arm|thumb)-.*linux.*": "v5te"}


class _Baseline(NamedTuple):
    """What all machines of a system have, and how its C library takes arguments."""

    cpu: str = ""
    features: str = ""
    abi: str = ""


# The first pattern that matches a normalized triple holds.
_BASELINES = {
    r"x86_64-apple-.*": _Baseline("core2"),
    r"(x86_64|amd64)-.*": _Baseline("x86-64"),
    # With x87 arithmetic, results would depend on which values stay in registers.
    r"i[3-6]86-.*": _Baseline("pentium4"),
    r"(aarch64|arm64)-.*-(macos|darwin).*": _Baseline("apple-m1"),
    r"thumbv7em-.*hf": _Baseline("cortex-m4"),
    r"thumbv8m\.main-.*hf": _Baseline(features="+fp-armv8d16sp"),
    r"(arm|thumb)v[56].*hf": _Baseline(features="+vfp2,+strict-align"),
    r"(arm|thumb)v7.*hf": _Baseline(features="+vfp3d16,-d32,-neon"),
    r"riscv64-.*-(linux|.*bsd|fuchsia).*": _Baseline(features="+m,+a,+f,+d,+c", abi="lp64d"),
    r"riscv32-.*-(linux|.*bsd).*": _Baseline(features="+m,+a,+f,+d,+c", abi="ilp32d"),
    r"riscv.*": _Baseline(features="+m,+a,+c"),
    r"loongarch64-.*(?<!sf)": _Baseline("loongarch64", "+f,+d", "lp64d"),
    r"(powerpc|ppc)64le-.*": _Baseline("ppc64le"),
    r"mips64(el)?-.*": _Baseline("mips64r2"),
    r"mips(el)?-.*": _Baseline("mips32r2", "+fpxx,+nooddspreg"),
}


def host_machine() -> Machine:
    """This machine, with all the vector instructions that it has."""
    return Machine(binding.get_process_triple(), binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten())


def adjusted_host(architecture: str | None, features: Sequence[str]) -> Machine:
    """This machine, with `features` turned on or, after a `-`, off. It must have any `architecture` that is named."""
    host = host_machine()
    own = host.triple.partition("-")[0]
    if architecture and _ARCHITECTURES.get(architecture, architecture) != _ARCHITECTURES.get(own, own):
        error = error_at(UNKNOWN_LOCATION, f"cannot run code for '{architecture}' on this machine, which is {own}")
        raise error.hint("pyopt-translate --emit and --target compile for another")
    changes = [feature if feature[0] in "+-" else f"+{feature}" for feature in features]
    changed = {change[1:] for change in changes}
    kept = [feature for feature in host.features.split(",") if feature and feature[1:] not in changed]
    return host._replace(features=",".join(kept + changes))


def can_compile_for_host() -> bool:
    return run_in_child(host_machine().data_layout).value is not None


def vector_unit(machine: Machine) -> tuple[int, int]:
    """The width and the number of its vector registers, as far as its features say. LLVM splits what is too wide."""
    features = machine.features.split(",")
    return next((unit for feature, unit in _VECTOR_UNITS.items() if feature in features), (256, 16))


def machine_for(triple: str | None, cpu: str | None) -> Machine:
    """Without a triple, this machine's system; without either, also its processor."""
    host = host_machine()
    if triple is None and cpu in (None, "native"):
        return host
    whole = normalized(triple) if triple else host.triple
    if cpu == "native":
        return host._replace(triple=whole)
    baseline = next((each for pattern, each in _BASELINES.items() if re.fullmatch(pattern, whole)), _Baseline())
    # A named processor brings its own features, which must not be taken away.
    features = [feature for feature in baseline.features.split(",") if not (cpu and feature.startswith("-"))]
    return Machine(whole, cpu or baseline.cpu, ",".join(features), baseline.abi)


def data_layout_of(machine: Machine) -> str:
    layout: str | None = run_in_child(machine.data_layout).value
    if layout is None:
        raise _bad_target(f"LLVM has no code generator for target '{machine.triple.removesuffix('-unknown' * 2)}'")
    return layout


def normalized(triple: str) -> str:
    """`architecture-vendor-system[-environment]`, from parts of which some may be left out."""
    architecture, *rest = triple.split("-")
    parts: dict[str, str] = {}
    for position, word in enumerate(rest):
        role = _role_of(word)
        if role is None and word not in (_UNKNOWN, "none", "") and position > 0:
            raise _bad_target(f"LLVM knows no system or environment called '{word}', in target '{triple}'")
        if role is None and word == "none":
            role = "system"
        # A vendor may have any name.
        if role or position == 0:
            parts[role or "vendor"] = word or _UNKNOWN
    system, environment = parts.get("system", _UNKNOWN), parts.get("environment")
    for prefix, implied in _WINDOWS_ENVIRONMENTS.items():
        if system.startswith(prefix):
            system, environment = "windows", environment or implied
    if system == "windows":
        environment = environment or "msvc"
    after = filter(None, [parts.get("vendor", _UNKNOWN), system, environment, parts.get("format")])
    whole = "-".join([architecture, *after])
    version = next((version for pattern, version in _ARM_VERSIONS.items() if re.fullmatch(pattern, whole)), "")
    return whole.replace(architecture, architecture + version, 1)


def _role_of(word: str) -> str | None:
    if word in _OBJECT_FORMATS:
        return "format"
    # LLVM says which place it knows the word in, when it stands in all of them.
    known = binding.get_triple_parts(f"x86_64-{word}-{word}-{word}")
    if known.OS != _UNKNOWN or word.startswith(tuple(_WINDOWS_ENVIRONMENTS)):
        return "system"
    return "environment" if known.Env != _UNKNOWN else None


def _bad_target(message: str) -> CompileError:
    return error_at(UNKNOWN_LOCATION, message).hint("a target is a triple such as aarch64-linux-gnu")
