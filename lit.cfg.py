"""Runs test/**/*.mlir and *.test with the programs of the current Python environment."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pyopt.lit

FIND_DEVICE = "from pyopt.backend.vulkan.device import Device; Device()"

config = globals()["config"]
root = os.path.dirname(os.path.abspath(__file__))

config.name = "pyopt"
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = root
config.test_exec_root = os.path.join(root, "build", "lit")

path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
config.environment["PATH"] = path
pyopt.lit.configure(config)
config.substitutions += [("%python", sys.executable), ("%examples", os.path.join(root, "examples"))]

# What `REQUIRES:` can ask for.
programs = {"mlir": "mlir-opt-22", "cc": "cc", "clang": "clang-22", "spirv-tools": "spirv-val"}
features = {feature: shutil.which(program, path=path) for feature, program in programs.items()}
features["vulkan"] = subprocess.run([sys.executable, "-c", FIND_DEVICE], capture_output=True).returncode == 0
config.available_features.update(feature for feature, is_present in features.items() if is_present)
if os.environ.get("PYOPT_REQUIRE_ALL_TESTS") and (missing := features.keys() - config.available_features):
    globals()["lit_config"].fatal(f"tests would be skipped for want of: {', '.join(sorted(missing))}")
