"""The mutation fuzzer runs, and notices a fault. Its long run is not a test: see docs/fuzzing.md."""

import subprocess
import sys
from pathlib import Path

FUZZ = Path(__file__).parents[1] / "fuzz"
SEED = """// RUN: pyopt %s --cse
func.func @f(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}"""


def fuzz(folder, setup=""):
    (folder / "seed.mlir").write_text(SEED)
    program = f"import mutate\n{setup}\nraise SystemExit(mutate.main())"
    flags = ["--runs=60", f"--tests={folder}", f"--findings={folder / 'found'}"]
    return subprocess.run([sys.executable, "-c", program, *flags], cwd=FUZZ, capture_output=True, text=True)


def test_a_sound_run_counts_its_inputs(tmp_path):
    assert "no traceback or hang in the last 60" in fuzz(tmp_path).stdout


def test_a_planted_fault_is_kept_with_its_command(tmp_path):
    fault = "import pyopt.transforms.generic.cse as cse; cse.Dominance = lambda: 1 // 0"
    done = fuzz(tmp_path, f"{fault}\nimport mutations; mutations.pass_names = lambda: ['cse']")
    assert done.returncode == 1
    (finding,) = (tmp_path / "found").glob("ZeroDivisionError-*.mlir")
    assert "--cse" in finding.read_text().partition("\n")[0]
