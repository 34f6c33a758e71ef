"""The progress line and shell completion."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

SLOW_PASS = """
import time
from pyopt.cli import opt
from pyopt.passes import progress
from pyopt.plugin import register_pass

progress._DELAY = 0.01
register_pass("dawdle")(lambda root: time.sleep(1.2))
opt.main()
"""


SLOW_COMPILE = """
import pyopt
from pyopt.passes import progress

progress._DELAY = progress._INTERVAL = 0.01
pyopt.compile("func.func @f() { return }")
"""


@pytest.mark.parametrize(
    ("arguments", "activity"),
    [([SLOW_PASS, "--dawdle"], b"running dawdle"), ([SLOW_COMPILE], b"generating machine code")],
)
def test_progress_shows_on_a_terminal_only(arguments, activity):
    command = [sys.executable, "-c", *arguments]
    terminal, device = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    process = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=device, env=environment
    )
    os.close(device)
    shown = b""
    # Reading fails once the other end has been closed.
    with suppress(OSError):
        while part := os.read(terminal, 1 << 16):
            shown += part
    os.close(terminal)
    assert process.wait() == 0
    assert b"pyopt: " + activity in shown
    assert shown.endswith(b"\x1b[K")
    assert not subprocess.run(command, input=b"", capture_output=True, check=True).stderr


def test_completion_offers_passes_and_flags(run):
    environment = {"_PYOPT_COMPLETE": "bash_complete", "COMP_WORDS": "pyopt --cse --c", "COMP_CWORD": "2"}
    offers = run("pyopt", environment=environment).stdout.split()
    assert {"plain,--canonicalize", "plain,--check-passes"} <= set(offers)
    assert "plain,--sccp" not in offers
