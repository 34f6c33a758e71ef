"""The commands and code of the manual run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from ctypes.util import find_library
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"```(sh|python)\n(.*?)```(?:\n```output\n(.*?)```)?", re.DOTALL)
# `.ci/run` installs and tests as the README says, and the benchmarks are timed.
RUN_ELSEWHERE = ("python3 -m venv", "python3 test/run.py", "benchmarks/", "torch_mlir")
ADAPTED = {
    r"(?m)^(.*?) +# fails.*": r"\1 2>errors && exit 1; grep -q 'cannot lower' errors",
    r"(?m)^pip install .*": "",
    r"--runs 200000": "--runs 20 --tests test/dialects/cf",
    r"ll --runs \d+": "ll --runs 5",
    r"\.planted": ".planted constants-join --count 50",
    r"guided\.py ir": "guided.py options -runs=300",
    r"--count \d{4,}": "--count 2",
    r"long_programs\.py": "long_programs.py --ops 5 integers",
}
NEEDS = {
    "--emit=exe": shutil.which("cc"),
    "mlir-opt ": shutil.which("mlir-opt-22"),
    "clang ": shutil.which("clang-22"),
    "guided.py": find_spec("atheris"),
    "vulkan": find_library("vulkan"),
    "random_programs.kernels": find_library("vulkan"),
    "random_linalg": find_library("vulkan"),
}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([\w./-]+\.md)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def examples():
    """Each block of commands, and each whole Python program, with the `output` block after it."""
    for page in PAGES:
        if page.stem == "tutorial":
            continue
        for number, (language, code, output) in enumerate(EXAMPLE.findall(page.read_text())):
            is_whole = language == "sh" or "\nimport pyopt\n" in code
            if is_whole and not any(command in code for command in RUN_ELSEWHERE):
                yield pytest.param(language, code, output, id=f"{page.stem}-{number}")


@pytest.fixture
def checkout(tmp_path):
    """A folder to write in, and an environment with pyopt's programs and with LLVM's under their plain names."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "test").symlink_to(ROOT / "test")
    (tools := tmp_path / "bin").mkdir()
    for name in ("mlir-opt", "mlir-translate", "clang"):
        if program := shutil.which(f"{name}-22"):
            (tools / name).symlink_to(program)
    path = os.pathsep.join([str(tools), sysconfig.get_path("scripts"), os.environ["PATH"]])
    return {"cwd": tmp_path, "env": {**os.environ, "PATH": path}}


@pytest.mark.parametrize(("language", "code", "output"), list(examples()))
def test_example(language, code, output, checkout):
    for word, is_present in NEEDS.items():
        if word in code and not is_present:
            pytest.skip(f"lacks what '{word}' needs")
    for pattern, replacement in ADAPTED.items():
        code = re.sub(pattern, replacement, code)
    command = ["bash", "-eo", "pipefail", "-c", code] if language == "sh" else [sys.executable, "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, **checkout)
    assert done.returncode == 0, done.stdout + done.stderr
    assert output.rstrip("\n") in done.stdout


def test_the_plugin_excerpts_are_from_the_examples():
    sources = "".join(path.read_text() for path in ROOT.glob("examples/plugins/*.py"))
    excerpts = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
    assert [excerpt in sources for excerpt in excerpts[:2]] == [True, True]


def test_the_tutorial_builds_the_example(checkout):
    (empty := checkout["cwd"] / "empty").mkdir()
    subprocess.run([sys.executable, ROOT / "test/follow_tutorial.py"], check=True, cwd=empty, env=checkout["env"])


@pytest.mark.parametrize("page", ["reference", "api", "coverage"])
def test_the_written_pages_are_current(page):
    written = subprocess.check_output([sys.executable, ROOT / f"docs/write_{page}.py"], text=True)
    assert written == (ROOT / f"docs/{page}.md").read_text(), f"run docs/write_{page}.py"
