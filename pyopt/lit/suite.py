"""Sets up lit's configuration of a suite."""

from __future__ import annotations

import atexit
import os
import re
import shlex
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import lit.formats

from pyopt.lit.commands import Resident, starting_commands_with
from pyopt.lit.programs import PROGRAMS

#: pyopt-run has what these libraries define built in, and knows them by name.
_LIBRARIES = ("runner_utils", "c_runner_utils", "float16_utils", "async_runtime")
_SUBSTITUTIONS = {
    **{f"%mlir_{name}": f"libmlir_{name}.so" for name in _LIBRARIES},
    "%mlir_runner_utils_dir": ".",
    "%mlir_lib_dir": ".",
    "%shlibext": ".so",
}
#: lit leaves these out of a test's environment, and they say where the parser's tables are cached.
_CACHE_VARIABLES = ("HOME", "XDG_CACHE_HOME")

#: This worker's resident processes, by their environment: a folder of a suite may have its own.
_residents: dict[frozenset[tuple[str, str]], Resident] = {}
_folders: dict[str | None, tempfile.TemporaryDirectory[str]] = {}


class ResidentFormat:
    """Runs tests as `inner` does, but their commands in a resident process."""

    def __init__(self, inner: Any, programs: dict[str, str]) -> None:
        self.inner = inner
        self._programs = programs

    def __getattr__(self, name: str) -> Any:
        # Unpickling asks before there is an `inner`.
        return getattr(vars(self).get("inner"), name)

    def execute(self, test: Any, lit_config: Any) -> Any:
        environment = test.config.environment
        key = frozenset(environment.items())
        if key not in _residents:
            _residents[key] = Resident(environment, self._programs)
        with starting_commands_with(_residents[key].start_command):
            result = self.inner.execute(test, lit_config)
        # lit's timer kills from another thread, which may not be done when the next test starts.
        if "Reached timeout" in getattr(result, "output", ""):
            _residents[key].stop()
        return result


def set_up(config: Any) -> None:
    environment = config.environment
    environment.update({name: os.environ[name] for name in _CACHE_VARIABLES if name in os.environ.keys() - environment})
    path = environment.get("PATH", os.defpath)
    folder = programs_folder(llvm_filecheck(path))
    environment["PATH"] = os.pathsep.join([str(folder), path])

    known = {pattern for pattern, _ in config.substitutions}
    # The longest first, since lit would replace a name's beginning.
    missing = sorted(_SUBSTITUTIONS.keys() - known, key=lambda name: (-len(name), name))
    config.substitutions.extend((name, _SUBSTITUTIONS[name]) for name in missing)
    if not config.suffixes:
        config.suffixes = [".mlir"]
    inner = config.test_format or lit.formats.ShTest()
    if isinstance(inner, ResidentFormat):
        inner = inner.inner
    programs = {str(folder / name): name for name in PROGRAMS if not (folder / name).is_symlink()}
    config.test_format = ResidentFormat(inner, programs)


def llvm_filecheck(path: str) -> str | None:
    """Debian's is `FileCheck-22`. Names are compared here, since a file system may take PyPI's `filecheck` for it."""
    for folder in path.split(os.pathsep):
        with suppress(OSError):
            names = [name for name in os.listdir(folder) if re.fullmatch(r"FileCheck(-\d+)?", name)]
            if names:
                newest = "FileCheck" if "FileCheck" in names else max(names, key=lambda name: (len(name), name))
                return os.path.abspath(os.path.join(folder, newest))
    return None


def programs_folder(filecheck: str | None) -> Path:
    """A folder with each program under its name, for as long as lit runs."""
    if filecheck in _folders:
        return Path(_folders[filecheck].name)
    _folders[filecheck] = tempfile.TemporaryDirectory(prefix="pyopt-lit-")
    folder = Path(_folders[filecheck].name)
    for name in PROGRAMS:
        command = shlex.join([sys.executable, "-P", "-m", "pyopt.lit.programs", name])
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)
    if filecheck:
        (folder / "FileCheck").unlink()
        (folder / "FileCheck").symlink_to(filecheck)
    return folder


@atexit.register
def remove_programs_folders() -> None:
    while _folders:
        _folders.popitem()[1].cleanup()
