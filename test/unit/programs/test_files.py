"""Input as people have it, and output that is never half written."""

import codecs
import os
import subprocess
import sys

import pytest

TEXT = '// é\nfunc.func private @f(i32) attributes {note = "é"}\n'


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-be"),
        TEXT.encode("utf-32"),
        TEXT.replace(" ", "\t").rstrip().encode(),
    ],
    ids=["crlf", "bom", "utf-16", "utf-16 unmarked", "utf-32", "tabs"],
)
def test_encodings_give_the_same_result(run, tmp_path, data):
    path = tmp_path / "größe.mlir"
    path.write_bytes(data)
    assert run("pyopt", str(path)).stdout == run("pyopt", input=TEXT).stdout != ""


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"ML\xefR\x0d", "no null character found"),
        (b"; ModuleID = 'a.c'\n", "is LLVM IR"),
        (b"define i32 @f() {\n", "is LLVM IR"),
        ("module {}".encode("utf-16")[:-1], "damaged utf-16"),
        ("module\u00a0{}".encode(), "U+00A0 (no-break space)"),
        (b"\x1b[1mmodule\x1b[0m {}", "colour code"),
        (b"%0 = nvvm.barrier0", "pyopt lacks MLIR's 'nvvm' dialect"),
    ],
)
def test_other_input_names_its_cause(run, tmp_path, data, cause):
    (tmp_path / "input").write_bytes(data)
    done = run("pyopt", str(tmp_path / "input"))
    assert done.returncode == 1
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [("; é\ndeclare\u00a0void @f()", "U+00A0 (no-break space)"), ("\x1b[1mdeclare void @f()", "colour code")],
)
def test_a_stray_character_in_llvm_ir_is_named(run, text, cause):
    done = run("pyopt-translate", "--import-llvm", input=text)
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_null_in_the_name_of_an_llvm_attribute_is_refused(run):
    done = run("pyopt-translate", "--import-llvm", input='declare !note !0 void @f() "a\\00b"\n!0 = !{}')
    assert done.returncode == 1
    assert "null character" in done.stderr


def test_a_path_with_a_space_in_an_option_asks_for_quotes(run):
    done = run("pyopt", "--transform-preload-library=transform-library-paths=my files/script.mlir", input="")
    assert done.returncode == 1
    assert "unless that is in quotes" in done.stderr


def test_a_failure_leaves_the_output_file_alone(run, tmp_path):
    path = tmp_path / "broken.mlir"
    path.write_text("func.func @")
    assert run("pyopt", str(path), "-o", str(path)).returncode == 1
    assert path.read_text() == "func.func @"
    assert os.listdir(tmp_path) == ["broken.mlir"]


def test_output_follows_a_symbolic_link(run, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    run("pyopt", "-o", str(tmp_path / "link"), input="")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_text() == "module {\n}\n\n"


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "pyopt"], input=b"", stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


def test_a_damaged_cache_is_rebuilt(run, tmp_path):
    environment = {"XDG_CACHE_HOME": str(tmp_path)}
    expected = run("pyopt", input=TEXT, environment=environment).stdout
    tables = list((tmp_path / "pyopt").iterdir())
    for path in tables:
        path.write_bytes(path.read_bytes()[:-9])
    assert tables
    assert run("pyopt", input=TEXT, environment=environment).stdout == expected


def test_a_plain_run_loads_only_what_it_needs(run):
    imported = run("pyopt", input=TEXT, environment={"PYTHONVERBOSE": "1"}).stderr
    assert "'pyopt.dialects.func'" in imported
    for module in ("llvmlite", "numpy", "pyopt.dialects.llvm", "pyopt.dialects.arith", "pyopt.rewrite.greedy"):
        assert f"'{module}'" not in imported


def test_cached_tables_spare_the_rest_of_lark(run, tmp_path):
    environment = {"PYTHONVERBOSE": "1", "XDG_CACHE_HOME": str(tmp_path)}
    first, second = (run("pyopt", input=TEXT, environment=environment) for _ in range(2))
    assert ["'lark.load_grammar'" in done.stderr for done in (first, second)] == [True, False]
    assert "func.func" in first.stdout and first.stdout == second.stdout


def test_loops_without_tensors_do_not_load_that_dialect(run):
    text = "func.func @f(%n: index) { scf.for %i = %n to %n step %n { func.call @f(%i) : (index) -> () }\n return }"
    imported = run("pyopt", "--canonicalize", input=text, environment={"PYTHONVERBOSE": "1"}).stderr
    assert "'pyopt.dialects.scf.loop_patterns'" in imported
    assert "'pyopt.dialects.tensor'" not in imported
