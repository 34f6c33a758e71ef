"""Prints every table of docs/performance.md. Each group has a process of its own, to start with little memory."""

import subprocess
import sys
from pathlib import Path

for group in ("driver", "lit_suite", "slots", "loop_nests", "kernels", "schedule"):
    subprocess.run([sys.executable, Path(__file__).with_name(f"{group}.py")], check=True)
