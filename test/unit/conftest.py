import os
import subprocess
import sysconfig

import pytest
from hypothesis import settings

from pyopt import CompileError
from pyopt.backend.vulkan.device import current_device

# The same examples on every run, and no limit on the time that one takes.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PYOPT_REQUIRE_ALL_TESTS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def run():
    """Runs one of pyopt's programs."""

    def run_program(program, *arguments, input="", environment=None):
        command = [os.path.join(sysconfig.get_path("scripts"), program), *arguments]
        return subprocess.run(
            command, input=input, capture_output=True, encoding="utf-8", env={**os.environ, **(environment or {})}
        )

    return run_program


@pytest.fixture(scope="session")
def device():
    """The Vulkan device on which kernels run."""
    try:
        return current_device()
    except CompileError:
        pytest.skip("needs a Vulkan device")
