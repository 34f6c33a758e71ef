"""`compile(..., cache=...)` gives what compiling would, and compiles only when it has to."""

import os
import subprocess
import sys

import numpy as np
import pytest

import pyopt
from pyopt.backend import functions

WEIGHTS = np.arange(300, dtype=np.float32)
TEXT = f"""func.func @f(%x: tensor<?xf32>, %n: i32) -> (tensor<300xf32>, i32) {{
  %w = arith.constant dense<"0x{WEIGHTS.tobytes().hex()}"> : tensor<300xf32>
  %sized = tensor.cast %x : tensor<?xf32> to tensor<300xf32>
  %sum = arith.addf %sized, %w : tensor<300xf32>
  %one = arith.divsi %n, %n : i32 loc("quotient")
  return %sum, %one : tensor<300xf32>, i32
}}
func.func @odd(%v: vector<2xf32>) {{ return }}"""


@pytest.fixture
def compilations(monkeypatch):
    """It gets an item whenever LLVM is asked."""
    made, build = [], functions.build_image
    monkeypatch.setattr(functions, "build_image", lambda *parts, **options: made.append(1) or build(*parts, **options))
    return made


def behaviour(compiled):
    total, one = compiled.f(WEIGHTS, 7)
    assert (total == 2 * WEIGHTS).all() and one == 1
    failures = []
    for function, *arguments in (compiled.f, WEIGHTS, 0), (compiled.f, WEIGHTS[1:], 1), (compiled.odd, 0):
        with pytest.raises((pyopt.RunError, TypeError)) as failure:
            function(*arguments)
        failures.append((failure.type, str(failure.value)))
    return failures


@pytest.mark.parametrize("read", [str, pyopt.parse])
def test_an_entry_behaves_as_the_code_did(read, tmp_path, compilations):
    first, second = (pyopt.compile(read(TEXT), cache=tmp_path / "new" / "folder") for _ in range(2))
    assert behaviour(first) == behaviour(second)
    assert len(compilations) == 1


def test_another_process_finds_it(tmp_path, compilations):
    subprocess.run(
        [sys.executable, "-c", f"import pyopt; pyopt.compile({TEXT!r}, cache={str(tmp_path)!r})"], check=True
    )
    behaviour(pyopt.compile(TEXT, cache=tmp_path))
    assert not compilations


def test_all_that_affects_the_code_is_in_the_key(tmp_path, compilations, monkeypatch):
    choices = [
        {},
        {"opt_level": 1},
        {"threads": 77},
        {"fast_math": True},
        {"checked": True},
        {"shared_libs": ["libm.so.6"]},
    ]
    for options in choices:
        pyopt.compile(TEXT, cache=tmp_path, **options)
    pyopt.compile("\n" + TEXT, cache=tmp_path)
    machine = pyopt.backend.cache.host_machine()
    monkeypatch.setattr("pyopt.backend.cache.host_machine", lambda: machine._replace(cpu="another"))
    pyopt.compile(TEXT, cache=tmp_path)
    assert len(compilations) == len(os.listdir(tmp_path)) == len(choices) + 2


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-2] + b"\x55" + data[-1:]]
)
def test_a_damaged_entry_is_rebuilt(damage, tmp_path, compilations):
    pyopt.compile(TEXT, cache=tmp_path)
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    for _ in range(2):
        behaviour(pyopt.compile(TEXT, cache=tmp_path))
    assert len(compilations) == 2


def test_a_folder_that_cannot_be_made_only_warns(tmp_path, capsys):
    (tmp_path / "file").touch()
    behaviour(pyopt.compile(TEXT, cache=tmp_path / "file"))
    assert "warning: cannot write to the cache" in capsys.readouterr().err
