import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

TEST = """// RUN: pyopt %s --split-input-file | filecheck %s --check-prefixes=CHECK,PLAIN
// RUN: pyopt %s --split-input-file \\
// RUN:   --canonicalize | filecheck %s --check-prefixes=CHECK,FOLDED

// This comment stays.
// CHECK: this check goes
func.func @unchanged(%m: memref<2x2xf32>, %flag: i1) -> memref<4xf32> {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32> into memref<4xf32>
  return %0 : memref<4xf32>
}

// -----

func.func @folded(%x: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %y = arith.addi %x, %c0 : index
  %z = affine.apply affine_map<(i) -> (i * 2)>(%y)
  scf.for %i = %c0 to %z step %y {
    %0 = memref.load %m[%i] : memref<?xindex>
    memref.store %i, %m[%0] : memref<?xindex>
  }
  scf.for %i = %y to %z step %y {
    memref.store %y, %m[%i] : memref<?xindex>
  }
  return
}
"""
CHECKERS = [os.path.join(sysconfig.get_path("scripts"), "filecheck"), *filter(None, [shutil.which("FileCheck-22")])]


def update(*arguments):
    program = "from pyopt.cli.update_checks import main; main()"
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    path = tmp_path_factory.mktemp("checks") / "a test.mlir"
    path.write_text(TEST)
    assert update("--check", path).returncode == 1
    assert path.read_text() == TEST
    assert update(path).returncode == 0
    return path


def test_only_checks_change_and_only_once(updated):
    def others(text):
        return [line for line in text.split("\n") if not line.startswith(("// CHECK", "// PLAIN", "// FOLDED"))]

    text = updated.read_text()
    assert others(text) == others(TEST)
    assert "this check goes" not in text
    assert "// CHECK-LABEL: func.func @unchanged(" in text
    assert "// FOLDED-LABEL: func.func @folded(" in text
    assert update("--check", updated).returncode == 0


@pytest.mark.parametrize("checker", CHECKERS)
@pytest.mark.parametrize(("prefix", "flags"), [("PLAIN", []), ("FOLDED", ["--canonicalize"])])
def test_checks_pass_until_the_output_changes(run, updated, checker, prefix, flags):
    def passes(output):
        command = [checker, updated, f"--check-prefixes=CHECK,{prefix}"]
        return subprocess.run(command, input=output, capture_output=True, text=True).returncode == 0

    output = run("pyopt", updated, "--split-input-file", *flags).stdout
    assert passes(output)
    assert passes(output.replace("%arg", "%other"))
    assert not passes(output.replace("store %arg2, %arg1", "store %arg0, %arg1"))
    assert not passes(output.replace("[[0, 1]]", "[[0], [1]]"))
    assert not passes(output.replace("    return\n", "    return %0\n"))
    added = "  func.func private @added()\n"
    assert not passes(output.replace("module {\n", "module {\n" + added, 1))
    assert not passes(output.replace("\n}\n", "\n" + added + "}\n", 1))
    assert not passes(output + added)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("// RUN: pyopt %s\n", "no RUN line has FileCheck"),
        ("// RUN: pyopt %s | filecheck %s\nnonsense", "failed with exit status: 1"),
        ("// RUN: date +%%N | filecheck %s\n", "does its output vary?"),
        (TEST.replace("CHECK,PLAIN", "CHECK").replace("CHECK,FOLDED", "CHECK"), "disagree"),
    ],
)
def test_file_is_left_alone_on_failure(tmp_path, text, message):
    (path := tmp_path / "test.mlir").write_text(text)
    result = update(path)
    assert (result.returncode, path.read_text()) == (1, text)
    assert message in result.stderr


FUNCTIONS = """
func.func private @declared()
func.func @pair(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b {note = "R\\55N: false {{x}} [[y]] %a CHEC\\4B: z"} : i32
  return %sum : i32
}
"""
PRINTS = """
func.func private @printMemrefF32(memref<*xf32>)
func.func @main() {
  %one = arith.constant 1.0 : f32
  %cell = memref.alloca() : memref<1xf32>
  linalg.fill ins(%one : f32) outs(%cell : memref<1xf32>)
  %any = memref.cast %cell : memref<1xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  vector.print %one : f32
  return
}
"""
SHAPES = {
    "earlier line": "// RUN: pyopt %s --cse -o %t\n// RUN: mlir-opt %t | %check %s" + FUNCTIONS,
    "redirected": "// RUN: pyopt %s > %t\n// RUN: %check %s < %t" + FUNCTIONS,
    "input file": "// RUN: pyopt %s > %t && %check --input-file=%t %s" + FUNCTIONS,
    "defined": "// DEFINE: %{go} = %opt %s\n// RUN: %{go} | %check %s" + FUNCTIONS,
    "locations": "// RUN: pyopt %s --mlir-print-debuginfo | %check %s" + FUNCTIONS,
    "from standard input": "// RUN: pyopt --mlir-print-debuginfo < %s | %check %s" + FUNCTIONS,
    "no module": "// RUN: pyopt %s --mlir-print-op-generic | tail -n +3 | %check %s" + FUNCTIONS,
    "strict": "// RUN: pyopt %s | %check %s --strict-whitespace" + FUNCTIONS,
    "whole lines": "// RUN: pyopt %s | %check %s --match-full-lines" + FUNCTIONS,
    "exact": "// RUN: pyopt %s | %check %s --match-full-lines --strict-whitespace" + FUNCTIONS,
    "spare prefix": "// RUN: pyopt %s | %check %s --check-prefixes=CHECK,SPARE" + FUNCTIONS,
    "error": "// RUN: not pyopt %s 2>&1 | %check %s\nfunc.func @f() { return %nothing : i1 }\n",
    "addresses": "// RUN: pyopt-run %s | %check %s" + PRINTS,
}
SUITE = """import pyopt.lit
config.name = "shapes"
config.substitutions += [("%opt", "pyopt --canonicalize"), ("%check", lit_config.params.get("check", "FileCheck"))]
pyopt.lit.configure(config)
"""


@pytest.fixture(scope="module")
def moved_suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written") / "suite"
    folder.mkdir()
    (folder / "lit.cfg.py").write_text(SUITE)
    for name, text in SHAPES.items():
        (folder / f"{name.replace(' ', '_')}.mlir").write_text(text)
    done = update(*folder.glob("*.mlir"))
    assert done.returncode == 0, done.stderr
    folder = folder.rename(tmp_path_factory.mktemp("moved") / "elsewhere")
    for path in folder.glob("*.mlir"):
        path.write_text("// Two lines\n// more.\n" + path.read_text())
    return folder


@pytest.mark.parametrize("checker", ["filecheck", *CHECKERS])
def test_what_is_written_passes_anywhere(run, moved_suite, checker):
    done = run("lit", "-v", f"-Dcheck={checker}", moved_suite)
    assert done.returncode == 0, done.stdout


def test_what_is_written_is_current_anywhere(moved_suite):
    assert update("--check", *moved_suite.glob("*.mlir")).stderr == ""


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("earlier_line", "private @declared()\nfunc", "private @declared() -> i1\nfunc"),
        (
            "exact",
            "func.func private @declared()\nfunc",
            "func.func private @declared()\nfunc.func private @new()\nfunc",
        ),
        ("addresses", "  return\n", "  vector.print %one : f32\n  return\n"),
        ("addresses", "constant 1.0", "constant 11.0"),
    ],
)
def test_a_change_is_noticed(run, moved_suite, tmp_path, name, old, new):
    lines = (moved_suite / f"{name}.mlir").read_text().splitlines(keepends=True)
    comments = "".join(line for line in lines if line.lstrip().startswith("//"))
    code = "".join(line for line in lines if not line.lstrip().startswith("//"))
    assert old in code
    (tmp_path / "lit.cfg.py").write_text(SUITE)
    (tmp_path / "changed.mlir").write_text(comments + code.replace(old, new))
    assert "Failed: 1" in run("lit", tmp_path).stdout
