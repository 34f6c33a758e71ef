"""The tables behind docs/coverage.md agree with the installed MLIR."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from pyopt.ir import registry
from pyopt.passes.catalog import mlir_pass_names

HEADERS = Path("/usr/lib/llvm-22/include/mlir")
WRITER = Path(__file__).resolve().parents[2] / "docs/write_coverage.py"


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_the_passes_are_those_of_mlir_opt():
    listing = subprocess.check_output(["mlir-opt-22", "--help"], text=True).partition("Passes:")[2]
    assert mlir_pass_names() == sorted(set(re.findall(r"(?m)^      --([\w-]+)", listing)))


@pytest.mark.skipif(not HEADERS.exists(), reason="needs MLIR's headers")
def test_only_the_dialects_that_say_so_miss_ops():
    declaration = re.compile(rb'getOperationName\(\) \{\s+return ::llvm::StringLiteral\("([^"]+)')
    names = {name.decode() for path in HEADERS.rglob("*.h.inc") for name in declaration.findall(path.read_bytes())}
    incomplete = {name.partition(".")[0] for name in names if not registry.find_op(name)}
    assert incomplete & set(registry.BUILT_IN_DIALECTS) == runpy.run_path(WRITER)["MISSING_OPS"].keys()
