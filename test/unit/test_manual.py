"""The commands and code of the manual run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([\w./-]+\.md)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize(
    ("language", "code"), re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/running.md").read_text(), re.DOTALL)
)
def test_the_tutorial(language, code, tmp_path):
    if "--emit=exe" in code and not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    command = ["bash", "-eo", "pipefail", "-c", code] if language == "sh" else [sys.executable, "-c", code]
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(command, cwd=tmp_path, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert language == "python" or "5.55968e+06" in done.stdout


def test_the_reference_is_current():
    written = subprocess.check_output([sys.executable, ROOT / "docs/write_reference.py"], text=True)
    assert written == (ROOT / "docs/reference.md").read_text(), "run docs/write_reference.py"
