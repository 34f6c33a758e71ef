"""The progress line and shell completion."""

import os
import pty
import subprocess
import sys

SLOW_PASS = """
import time
from pyopt.cli import opt, progress
from pyopt.plugin import register_pass

progress._DELAY = 0.01
register_pass("dawdle")(lambda root: time.sleep(1.2))
opt.main()
"""


def test_progress_shows_on_a_terminal_only():
    command = [sys.executable, "-c", SLOW_PASS, "--dawdle"]
    terminal, device = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    subprocess.run(command, input=b"", stdout=subprocess.DEVNULL, stderr=device, env=environment, check=True)
    shown = os.read(terminal, 1 << 16)
    for descriptor in (terminal, device):
        os.close(descriptor)
    assert b"pyopt: running dawdle" in shown
    assert shown.endswith(b"\x1b[K")
    assert not subprocess.run(command, input=b"", capture_output=True, check=True).stderr


def test_completion_offers_passes_and_flags(run):
    environment = {"_PYOPT_COMPLETE": "bash_complete", "COMP_WORDS": "pyopt --cse --c", "COMP_CWORD": "2"}
    offers = run("pyopt", environment=environment).stdout.split()
    assert {"plain,--canonicalize", "plain,--check-passes"} <= set(offers)
    assert "plain,--sccp" not in offers
