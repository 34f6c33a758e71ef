"""Each example prints the same on both targets, and warns of nothing, or is refused with the reason."""

import re
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
PROGRAMS = sorted(path for path in EXAMPLES.rglob("*.mlir") if "@main" in path.read_text())
NO_KERNEL = "error: there is no kernel to run on Vulkan: a function of Linalg ops on its memref arguments"
REFUSED = {
    "fixed": NO_KERNEL,
    "ramp": NO_KERNEL,
    "scale": NO_KERNEL,
    "toy": NO_KERNEL,
}
#: What `pyopt` has to do first.
PREPARATIONS = {"toy": ["--lower-toy"]}


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_both_targets(run, path):
    text = path.read_text()
    plugin = [f"--load-dialect-plugin={path.with_suffix('.py')}"] if path.parent.name == "plugins" else []
    if path.stem in PREPARATIONS:
        text = run("pyopt", *plugin, *PREPARATIONS[path.stem], input=text).stdout
    host, device = (run("pyopt-run", *plugin, f"--target={target}", input=text) for target in ("cpu", "vulkan"))
    assert (host.returncode, host.stderr) == (0, "")
    assert host.stdout
    if path.stem in REFUSED:
        assert (device.returncode, device.stdout) == (1, "")
        assert NO_KERNEL in device.stderr and REFUSED[path.stem] in device.stderr
        assert "warning" not in device.stderr
    else:
        assert (device.returncode, device.stderr) == (0, "")
        assert without_addresses(device.stdout) == without_addresses(host.stdout)


def without_addresses(output):
    return re.sub(r"base@ = 0x\w+", "", output)
