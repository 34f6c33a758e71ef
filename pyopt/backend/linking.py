"""Makes shared libraries and executables with the system's C compiler."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile

from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import UNKNOWN_LOCATION


def link(object_code: bytes, *, shared: bool) -> bytes:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    with tempfile.TemporaryDirectory() as folder:
        source, product = os.path.join(folder, "program.o"), os.path.join(folder, "program")
        with open(source, "wb") as file:
            file.write(object_code)
        command = [*compiler, *["-shared"] * shared, source, "-o", product, "-lm", "-pthread"]
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        except OSError:
            error = error_at(UNKNOWN_LOCATION, f"linking needs a C compiler, and '{compiler[0]}' cannot be run")
            raise error.hint("install one or set CC; --emit=obj needs none") from None
        if done.returncode:
            raise error_at(UNKNOWN_LOCATION, f"linking failed:\n{done.stderr.strip()}")
        with open(product, "rb") as file:
            return file.read()
