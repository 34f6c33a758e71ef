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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("// RUN: pyopt %s\n", "no RUN line ends in FileCheck"),
        ("// RUN: pyopt %s | filecheck %s\nnonsense", "failed with status 1"),
        (TEST.replace("CHECK,PLAIN", "CHECK").replace("CHECK,FOLDED", "CHECK"), "disagree"),
    ],
)
def test_file_is_left_alone_on_failure(tmp_path, text, message):
    (path := tmp_path / "test.mlir").write_text(text)
    result = update(path)
    assert (result.returncode, path.read_text()) == (1, text)
    assert message in result.stderr
