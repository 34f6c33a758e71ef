"""`pyopt.lit`: a test cannot tell the resident process from new ones. `PYOPT_LIT` names another lit to try."""

import json
import os
import re
import subprocess
import sys

LIT = (
    [os.environ["PYOPT_LIT"]] if "PYOPT_LIT" in os.environ else [sys.executable, "-c", "import lit.main as m; m.main()"]
)
CONFIG = """import sys, lit.formats, pyopt.lit
config.name = "suite"
config.substitutions.append(("%python", sys.executable))
pyopt.lit.configure(config)
if "processes" in lit_config.params:
    config.test_format = lit.formats.ShTest()
"""
ADD = """
func.func @f(%a: i32) -> i32 {
  %z = arith.constant 0 : i32
  %r = arith.addi %a, %z : i32
  return %r : i32
}
"""
PRINT = "\nfunc.func @main() {\n %c = arith.constant 42 : i32\n vector.print %c : i32\n return\n}\n"
PLUGIN = """
#--- plugin.py
from pyopt.plugin import Dialect, Op
class Mark(Op, name="leak.mark"): ...
Dialect("leak")
#--- input.mlir
"leak.mark"() : () -> ()
"""
PASSING = {
    "pipe": "RUN: mlir-opt %s -canonicalize | pyopt | FileCheck %s\nCHECK-NOT: addi\nCHECK: return %arg0" + ADD,
    "redirections": "RUN: pyopt < %s > %t && pyopt %s >> %t 2> %t.err\nRUN: count 16 < %t\nRUN: count 0 < %t.err" + ADD,
    "merged": "RUN: not pyopt %s --no-such 2>&1 | filecheck %s\nCHECK: Unknown command line",
    "real neighbours": "RUN: cat %s | pyopt | grep arith | count 2" + ADD,
    "device output": "RUN: pyopt %s -o /dev/stdout | count 8" + ADD,
    "no input": "RUN: pyopt | count 3",
    "folder": "RUN: mkdir -p %t.d && cd %t.d && pyopt %s -o here.mlir\nRUN: count 8 < %t.d/here.mlir" + ADD,
    "environment": "RUN: pyopt %s | env FILECHECK_OPTS=--check-prefix=MINE filecheck %s\nMINE: addi" + ADD,
    "inside a shell": "RUN: sh -c 'not mlir-opt %s --no-such && mlir-opt %s | count 8'" + ADD,
    "crash expected": "RUN: not --crash sh -c 'kill -SEGV $$'\nRUN: not not --crash pyopt %s",
    "runner": "RUN: mlir-runner %s -shared-libs=%mlir_runner_utils,%mlir_c_runner_utils | FileCheck %s\nCHECK: 42"
    + PRINT,
    "old runner": "RUN: mlir-cpu-runner %s -shared-libs=%mlir_lib_dir/libmlir_runner_utils%shlibext | count 1" + PRINT,
    "translate": "RUN: mlir-opt %s -convert-to-llvm | mlir-translate -mlir-to-llvmir | FileCheck %s\nCHECK: ret i32"
    + ADD,
    "plug-in": "RUN: split-file %s %t\nRUN: pyopt --load-dialect-plugin=%t/plugin.py %t/input.mlir\n"
    "RUN: not pyopt %t/input.mlir" + PLUGIN,
    "flags do not last": "RUN: pyopt %s --keep-names --mlir-print-op-generic > %t\nRUN: pyopt %s | FileCheck %s\n"
    "CHECK: %0 = arith.addi" + ADD,
    "line numbers": "RUN: echo 2 | filecheck %s\nCHECK: [[@LINE]]",
    "backtracking": "RUN: echo a1 a123 12 | filecheck %s\nCHECK: a[[N:[0-9]+]]3\nCHECK: [[N]]",
    "variables in brackets": "RUN: echo 'm[a] {a} m[[a]]' | filecheck %s\nCHECK: m[[[I:[a-z]+]]] {[[I]]} m[[[[I]]]]",
    "like a comment": "RUN: echo COMPUTE CHECK | filecheck %s\nCHECK: COMPUTE CHECK",
}
FAILING = {
    "bad input": ("RUN: pyopt %s | count 0\nnonsense", "error: custom op 'nonsense' is unknown"),
    "wrong count": ("RUN: pyopt %s | count 1" + ADD, "Expected 1 lines, got 8."),
    "no parts": ("RUN: split-file %s %t", "no part separator"),
    "implicit": ("RUN: pyopt %s | filecheck %s --implicit-check-not=addi\nCHECK: func" + ADD, "lacks --implicit"),
    "arithmetic": ("RUN: echo 1 2 | filecheck %s\nCHECK: [[#FIRST:]] [[#FIRST+5]]", "cannot do this check"),
    "scope": (
        "RUN: echo a x b x | filecheck %s --enable-var-scope\nCHECK: a [[V:x]]\nCHECK-LABEL: b\nCHECK: [[V]]",
        "Variable V referenced before assignment",
    ),
    "not a comment": ("RUN: echo a | filecheck %s\nCHECK: a\nCHECK: RUNS CHECK", "RUNS CHECK"),
    "other capture": ("RUN: echo a 1 b 2 | filecheck %s\nCHECK: a [[N:[0-9]]]\nCHECK: b [[N]]", "Couldn't match"),
    "misspelled": ("RUN: echo a | filecheck %s\nCHECK: a\nCHECK_NEXT: b", "misspelled directive"),
    "endless": (f"RUN: echo {'a' * 60} | filecheck %s\nCHECK: {{{{(a*)*b}}}}", "did not finish this check"),
}


def write_suite(folder, tests):
    (folder / "lit.cfg.py").write_text(CONFIG)
    for name, text in tests.items():
        commented = re.sub(r"(?m)^(?=RUN|CHECK|MINE)", "// ", text)
        (folder / f"{name.replace(' ', '_')}.mlir").write_text(commented + "\n")
    return folder


def results(folder, *flags):
    report = folder / "report.json"
    done = subprocess.run([*LIT, folder, "-j1", "-o", report, *flags], capture_output=True, text=True)
    assert report.exists(), done.stdout + done.stderr
    tests = json.loads(report.read_text())["tests"]
    report.unlink()
    return {re.search(r":: (.*)\.mlir", test["name"])[1].replace("_", " "): test for test in tests}


def test_verdicts_and_logs_are_those_of_new_processes(tmp_path):
    folder = write_suite(tmp_path, PASSING | {name: text for name, (text, _) in FAILING.items()})
    resident = results(folder)
    assert {name: test["output"] for name, test in resident.items() if test["code"] != "PASS"}.keys() == FAILING.keys()
    assert [name for name, (_, message) in FAILING.items() if message not in resident[name]["output"]] == []
    for name, test in results(folder, "-Dprocesses", "--filter-out=endless").items():
        if test["code"] != "EXCLUDED":
            assert (test["code"], test["output"]) == (resident[name]["code"], resident[name]["output"])


def test_a_crash_or_a_timeout_costs_one_test(tmp_path):
    kill = "import os, psutil; [p.kill() for p in psutil.Process(os.getppid()).children() if p.pid != os.getpid()]"
    tests = {
        "a": PASSING["pipe"],
        "b hangs": "RUN: rm -f %t && mkfifo %t\nRUN: pyopt %t",
        "c": PASSING["pipe"],
        "d crashes": f"RUN: pyopt %s\nRUN: %python -c 'import time; time.sleep(0.5); {kill}' | pyopt",
        "e": PASSING["pipe"],
    }
    codes = {
        name: test["code"]
        for name, test in results(write_suite(tmp_path, tests), "--timeout=6", "--order=lexical").items()
    }
    assert codes == {"a": "PASS", "b hangs": "TIMEOUT", "c": "PASS", "d crashes": "FAIL", "e": "PASS"}
