from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
SHIFTS, TOY = (f"--load-pass-plugin={ROOT / 'examples/plugins' / name}" for name in ("shifts.py", "toy.py"))
SCALE = """func.func @scale(%x: i32) -> i32 {
  %c8 = arith.constant 8 : i32
  %0 = arith.muli %x, %c8 : i32
  return %0 : i32
}"""


def test_pass_has_a_flag_options_and_a_place_in_pipelines(run):
    assert "arith.shli" in run("pyopt", "--multiply-by-shifting", SHIFTS, "--check-passes", input=SCALE).stdout
    assert "arith.muli" in run("pyopt", SHIFTS, "--multiply-by-shifting=largest=4", input=SCALE).stdout
    nested = run("pyopt", SHIFTS, "-p", "builtin.module(func.func(multiply-by-shifting{largest=8}))", input=SCALE)
    assert "arith.shli" in nested.stdout
    assert "Leave greater factors alone (default: 256)" in run("pyopt", SHIFTS, "--list-passes").stdout
    assert "Turn multiplications" in run("pyopt", SHIFTS, "--help").stdout


def test_dialect_parses_verifies_folds_and_lowers(run):
    program = """func.func @main() -> i32 {
      %0 = arith.constant 5 : i32
      %1 = toy.flip %0 : i32
      %2 = toy.flip %1 : i32
      %3 = toy.flip %2 : i32
      return %3 : i32
    }"""
    assert run("pyopt", TOY, "--canonicalize", input=program).stdout.count("toy.flip") == 1
    assert run("pyopt-run", input=run("pyopt", TOY, "--lower-toy", input=program).stdout).stdout == "-6\n"
    floats = program.replace("5 :", "5.0 :").replace("i32", "f32")
    assert "signless integer" in run("pyopt", TOY, input=floats).stderr


def test_module_name_and_entry_point(run, tmp_path):
    (tmp_path / "mine.py").write_text((ROOT / "examples/plugins/shifts.py").read_text())
    environment = {"PYTHONPATH": str(tmp_path)}
    assert run("pyopt", "--multiply-by-shifting", input=SCALE, environment=environment).returncode == 1
    named = run("pyopt", "-load-pass-plugin", "mine", "--multiply-by-shifting", input=SCALE, environment=environment)
    assert "arith.shli" in named.stdout
    (distribution := tmp_path / "mine-1.0.dist-info").mkdir()
    (distribution / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (distribution / "entry_points.txt").write_text("[pyopt.plugins]\nmine = mine\n")
    assert "arith.shli" in run("pyopt", "--multiply-by-shifting", input=SCALE, environment=environment).stdout


def test_exception_shows_the_traceback_the_pass_and_the_op(run, tmp_path):
    source = (ROOT / "examples/plugins/shifts.py").read_text().replace("factor.bit_count()", "factor // 0")
    (tmp_path / "broken.py").write_text(source)
    result = run("pyopt", f"--load-pass-plugin={tmp_path}/broken.py", "--multiply-by-shifting", input=SCALE)
    assert result.returncode == 1
    for expected in (
        'broken.py", line',
        "ZeroDivisionError",
        "pass 'multiply-by-shifting'",
        "<stdin>:3:8",
        "arith.muli",
    ):
        assert expected in result.stderr
    assert "fault in pyopt" not in result.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "there is no such Python file"),
        ("def (", "invalid syntax"),
        ("from pyopt.plugin import *\nregister_pass('cse')", "there is a pass 'cse' already"),
        ("from pyopt.plugin import *\nregister_pass('x')(lambda root, size: None)", "option 'size' of pass 'x' needs"),
    ],
)
def test_plugin_that_cannot_be_loaded(run, tmp_path, source, message):
    if source:
        (tmp_path / "bad.py").write_text(source)
    result = run("pyopt", f"--load-pass-plugin={tmp_path}/bad.py")
    assert result.returncode == 1
    assert message in result.stderr
