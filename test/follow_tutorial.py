"""Does what docs/tutorial.md says, in the current folder and with the programs on PATH."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STEP = re.compile(r'```\w+ title="(.*?)"\n(.*?)```|```sh\n(.*?)```\n```output\n(.*?)\n```', re.DOTALL)

written = {}
for name, text, command, output in STEP.findall((ROOT / "docs/tutorial.md").read_text()):
    if name:
        written.setdefault(name, []).append(text)
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("\n\n".join(written[name]))
        continue
    printed = subprocess.check_output(["bash", "-eo", "pipefail", "-c", command], text=True)
    if output not in printed:
        sys.exit(f"{command}printed\n{printed}without\n{output}")

example = ROOT / "examples/grid"
for path in (*example.rglob("*.py"), *example.rglob("*.mlir")):
    if Path(path.relative_to(example)).read_text() != path.read_text():
        sys.exit(f"the tutorial does not end with {path}")
