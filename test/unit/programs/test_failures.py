"""When a run goes wrong, nothing is lost and the message says whose fault it is."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

EXAMPLE = str(Path(__file__).parents[3] / "examples" / "matmul.mlir")
TEXT = 'func.func private @f(i32) attributes {note = "é"}\n'
BREAK_CSE = "import pyopt.transforms.generic.cse as module; module._Eliminator = lambda *arguments: 1 // 0"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def run_after(setup, *arguments):
    """Runs `pyopt` in a process that has first run the statements of `setup`."""
    program = f"from pyopt.cli.opt import main\n{setup}\nmain()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, input=TEXT, capture_output=True, encoding="utf-8")


def test_the_input_can_be_the_output(run, tmp_path):
    path = tmp_path / "a.mlir"
    path.write_text(TEXT, encoding="utf-8")
    path.chmod(0o640)
    assert run("pyopt", str(path), "-o", str(path)).returncode == 0
    assert path.read_text().startswith("module {")
    assert path.stat().st_mode & 0o777 == 0o640


@posix
@pytest.mark.parametrize(
    ("setup", "status", "message"),
    [
        ("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))", 1, "cannot write output file"),
        ("import os, signal; os.chmod = lambda *_: signal.raise_signal(signal.SIGINT)", 130, ""),
    ],
    ids=["no room", "ctrl-c"],
)
def test_an_unfinished_write_leaves_the_old_file(tmp_path, setup, status, message):
    path = tmp_path / "out.mlir"
    path.write_text("old")
    done = run_after(setup, "-o", path)
    assert done.returncode == status
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert os.listdir(tmp_path) == ["out.mlir"]
    assert path.read_text() == "old"


@posix
def test_output_to_dev_stdout(run):
    assert run("pyopt", "-o", "/dev/stdout").stdout == "module {\n}\n\n"


@posix
def test_output_to_a_named_pipe(run, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        run("pyopt", "-o", str(tmp_path / "pipe"))
        assert reader.read() == "module {\n}\n\n"


@pytest.mark.parametrize(("name", "cause"), [(".", "Is a directory"), ("absent", "No such file")])
def test_what_cannot_be_read_says_why(run, tmp_path, name, cause):
    done = run("pyopt", str(tmp_path / name))
    assert done.returncode == 1
    assert cause in done.stderr


def test_output_ignores_hash_seed_and_locale(run):
    settings = [{"PYTHONHASHSEED": "1", "LC_ALL": "C", "PYTHONUTF8": "0"}, {"PYTHONHASHSEED": "2", "LC_ALL": "C.UTF-8"}]
    text = Path(EXAMPLE).read_text(encoding="utf-8") + TEXT
    first, second = [run("pyopt", "--lower-to-llvm", input=text, environment=each).stdout for each in settings]
    assert first == second != ""


def test_sixteen_first_runs_at_once(run, tmp_path):
    def first_run(_):
        return run("pyopt", environment={"XDG_CACHE_HOME": str(tmp_path)}).stdout

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(first_run, range(16))) == {"module {\n}\n\n"}
    assert {path.suffix for path in (tmp_path / "pyopt").iterdir()} == {".tables"}


def test_a_cache_that_cannot_be_written(run, tmp_path):
    # A file in the folder's place stops even a user whom permissions do not.
    (tmp_path / "pyopt").touch()
    done = run("pyopt", environment={"XDG_CACHE_HOME": str(tmp_path)})
    assert (done.stdout, done.stderr) == ("module {\n}\n\n", "")


def test_ops_of_a_missing_dialect_survive_the_passes(run):
    op = '"nvvm.abs"(%arg0) {mode = #nvvm.mode<a>} : (f32) -> f32'
    text = f"func.func @f(%arg0: f32) {{\n%0 = {op}\n%1 = {op}\nreturn }}"
    passes = ["--inline", "--sccp", "--canonicalize", "--cse", "--sroa", "--mem2reg", "--convert-to-llvm"]
    assert run("pyopt", "--allow-unregistered-dialect", *passes, input=text).stdout.count(op) == 2


def test_an_internal_error_names_the_pass():
    done = run_after(BREAK_CSE, "--cse")
    assert done.returncode == 1
    assert "internal error: ZeroDivisionError" in done.stderr
    assert "while running pass 'cse'" in done.stderr
    assert "a fault in pyopt" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_reproducer_fails_again_only_when_asked(tmp_path):
    path = tmp_path / "again.mlir"
    first = run_after(BREAK_CSE, "--canonicalize", "--cse", f"--mlir-pass-pipeline-crash-reproducer={path}")
    assert f"reproducer generated at `{path}`" in first.stderr
    assert "while running pass 'cse'" in run_after(BREAK_CSE, path, "--run-reproducer").stderr
    assert run_after(BREAK_CSE, path).returncode == 0


def test_success_leaves_no_reproducer(run, tmp_path):
    assert run("pyopt", "--cse", f"--mlir-pass-pipeline-crash-reproducer={tmp_path / 'a'}").returncode == 0
    assert not os.listdir(tmp_path)


def test_a_plain_file_is_no_reproducer(run):
    assert "this is no reproducer" in run("pyopt", "--run-reproducer", input=TEXT).stderr
