"""`--check-passes`, `--check-against` and `--golden`."""

import shutil
import subprocess
from pathlib import Path

import pytest

SHIFTS = Path(__file__).parents[2] / "examples/plugins/shifts.py"
SCALE = """func.func @scale(%x: i32) -> i32 {
  %c8 = arith.constant 8 : i32
  %0 = arith.muli %x, %c8 : i32
  return %0 : i32
}
"""
DYNAMIC = "func.func @any_size(%m: memref<?xf32>) { return }\n"


@pytest.fixture
def against(run, tmp_path):
    def compare(reference, program, *flags):
        (tmp_path / "reference.mlir").write_text(reference)
        return run("pyopt", f"--check-against={tmp_path}/reference.mlir", *flags, input=program)

    return compare


def test_planted_miscompile_is_named_among_five_passes(run, tmp_path):
    (tmp_path / "wrong.py").write_text(SHIFTS.read_text().replace("bit_length() - 1", "bit_length()"))
    passes = "--canonicalize --cse --multiply-by-shifting --sccp --convert-std-to-llvm".split()
    result = run("pyopt", f"--load-pass-plugin={tmp_path}/wrong.py", "--check-passes", *passes, input=SCALE)
    assert (result.returncode, result.stdout) == (1, "")
    for expected in (
        "pass 'multiply-by-shifting' changes the behaviour of @scale",
        "call: @scale(",
        "before: result 0 is",
    ):
        assert expected in result.stderr
    assert "+    %0 = arith.shli" in result.stderr


def test_behaviour_is_followed_from_tensors_to_llvm(run):
    program = """func.func @halve(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
      %half = arith.constant dense<0.5> : tensor<2x3xf32>
      %0 = arith.mulf %x, %half : tensor<2x3xf32>
      return %0 : tensor<2x3xf32>
    }"""
    result = run("pyopt", "--check-passes", "--lower-to-llvm", input=program + DYNAMIC)
    assert result.returncode == 0
    assert "the same behaviour in 16 calls of 1 function" in result.stderr
    assert "@any_size is not checked: 'memref<?xf32>' has a dynamic size" in result.stderr


def test_nothing_runnable_is_no_success(run):
    result = run("pyopt", "--check-passes", "--cse", input=DYNAMIC)
    assert result.returncode == 1
    assert "nothing was checked" in result.stderr


def test_missing_function_is_no_success(against):
    result = against(SCALE, SCALE.replace("@scale", "@other"))
    assert result.returncode == 1
    assert "there is no such function" in result.stderr


def test_edge_cases_tell_signed_zeros_apart(against):
    added = """func.func @f(%x: f32) -> f32 {
      %zero = arith.constant 0.0 : f32
      %0 = arith.addf %x, %zero : f32
      return %0 : f32
    }"""
    assert "call: @f(-0.0" in against(added, added.replace("return %0", "return %x")).stderr


def test_writes_to_arguments_count(against):
    fill = "func.func @f(%v: i8, %m: memref<4xi8>) { linalg.fill ins(%v : i8) outs(%m : memref<4xi8>) return }"
    assert "memref argument 0" in against(fill, "func.func @f(%v: i8, %m: memref<4xi8>) { return }").stderr


def test_printed_text_counts(against):
    prints = "func.func @main() { %0 = arith.constant 1 : i32 vector.print %0 : i32 return }"
    assert "input: line 1 of its output is '2'" in against(prints, prints.replace("1 :", "2 :")).stderr


def test_hang_is_a_difference(against):
    endless = "func.func @main() { cf.br ^again ^again: cf.br ^again }"
    result = against("func.func @main() { return }", endless, "--check-timeout=0.5")
    assert "input: it ran for more than 1.5 s" in result.stderr


def test_calls_that_fail_at_first_are_dropped(against):
    guarded = """func.func @f(%ok: i1) { cf.assert %ok, "no" return }"""
    result = against(guarded, "func.func @f(%ok: i1) { return }")
    assert result.returncode == 0
    assert "in 1 call of 1 function" in result.stderr


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_another_tool_is_caught(against):
    # mlir-opt 22 gives the second copy of %next the value of the other branch.
    loop = """func.func @main() -> i32 {
      %c2 = arith.constant 2 : i32
      %c50 = arith.constant 50 : i32
      %last:3 = scf.while (%i = %c2) : (i32) -> (i32, i32, i32) {
        %go = arith.cmpi slt, %i, %c50 : i32
        %next = scf.if %go -> i32 {
          %more = arith.addi %i, %c2 : i32
          scf.yield %more : i32
        } else {
          scf.yield %c50 : i32
        }
        scf.condition(%go) %i, %next, %next : i32, i32, i32
      } do {
      ^bb0(%old: i32, %a: i32, %b: i32):
        %product = arith.muli %a, %b : i32
        scf.yield %product : i32
      }
      return %last#0 : i32
    }"""
    theirs = subprocess.run(["mlir-opt-22", "--canonicalize"], input=loop, capture_output=True, text=True, check=True)
    assert "reference: result 0 is 324" in against(loop, theirs.stdout).stderr
    assert against(loop, loop, "--canonicalize").returncode == 0


def test_golden_file(run, tmp_path):
    golden = tmp_path / "golden.mlir"
    assert "--update-golden writes it" in run("pyopt", f"--golden={golden}", input=SCALE).stderr
    assert run("pyopt", f"--golden={golden}", "--update-golden", input=SCALE).returncode == 0
    assert "arith.muli" in golden.read_text()
    golden.write_text("// Other names, and no module.\n" + SCALE.replace("%0", "%scaled").replace("  ", "\t"))
    same = run("pyopt", f"--golden={golden}", input=SCALE)
    assert (same.returncode, same.stdout, same.stderr) == (0, "", "")
    changed = run("pyopt", f"--golden={golden}", input=SCALE.replace("muli", "addi"))
    assert changed.returncode == 1
    assert "+    %0 = arith.addi" in changed.stderr
