"""Runs all tests, lit's and pytest's, in the environment .venv, which it makes first."""

import os
import subprocess
import sys
import venv
from pathlib import Path

root = Path(__file__).resolve().parent.parent
scripts = root / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def succeeds(program, *arguments):
    return subprocess.run([scripts / program, *arguments], cwd=root).returncode == 0


if not scripts.exists():
    venv.create(root / ".venv", with_pip=True)
if not succeeds("python", "-m", "pip", "install", "--quiet", "--editable", ".[test]"):
    sys.exit(1)
# Each test starts Python anew, and would compile pyopt again wherever Python does not write bytecode by itself.
succeeds("python", "-m", "compileall", "-q", "pyopt")
outcomes = [succeeds("lit", "--succinct", "--verbose", "test"), succeeds("pytest", "--quiet", "--numprocesses=auto")]
sys.exit(0 if all(outcomes) else 1)
