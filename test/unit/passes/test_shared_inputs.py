"""The small inputs beside the conformance cases. Each names its flags in its first line."""

import re
from pathlib import Path

import pytest

INPUTS = Path(__file__).resolve().parents[4] / "shared" / "inputs"


@pytest.fixture
def transform(run):
    if not INPUTS.exists():
        pytest.skip("needs ../shared/inputs")

    def with_its_flags(name, *more):
        text = (INPUTS / f"{name}.mlir").read_text()
        return run("pyopt", *re.findall(r"--\S+", "".join(re.findall("^// Flags:.*", text))), *more, input=text)

    return with_its_flags


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("arith_index_narrowing", "5"),
        ("bareptr_return_aligned", "77"),
        ("linalg_index_reduce_first", "41"),
        ("mem2reg_alias_loop", "10"),
        ("syntax_2020", "[[3, 3, 3], [3, 3, 7]] 2.200000e+01"),
        ("unranked_clone", "5"),
        ("while_repeated_operand", "36"),
    ],
)
def test_the_program_keeps_its_result(transform, run, name, ending):
    printed = run("pyopt-run", input=transform(name).stdout).stdout.split()
    assert printed[-len(ending.split()) :] == ending.split()


def test_a_merged_add_that_wraps_loses_nsw(transform):
    output = transform("arith_nsw_merge").stdout
    assert output.count("arith.addi") == 1
    assert "nsw" not in output


@pytest.mark.parametrize(("name", "words"), [("bareptr_ciface", "wrapper"), ("bareptr_dynamic", "argument")])
def test_bare_pointers_say_what_they_cannot_do(transform, name, words):
    assert re.search(f"warning: .*{words}", transform(name).stderr)


@pytest.mark.parametrize("name", ["reduction_to_spirv", "syntax_2021_spirv"])
def test_the_classic_kernel(transform, name):
    def body(text):
        return re.search(r'"None".*spirv\.Return', text, re.DOTALL).group()

    expected = transform("reduction_to_spirv.expected").stdout
    assert body(transform(name, "--convert-linalg-to-spirv").stdout) == body(expected)
