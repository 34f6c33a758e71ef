"""Runs test/**/*.mlir and *.test with the programs of the current Python environment."""

import os
import shutil
import sys
import sysconfig

import lit.formats

config = globals()["config"]
root = os.path.dirname(os.path.abspath(__file__))

config.name = "pyopt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = root
config.test_exec_root = os.path.join(root, "build", "lit")

path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
config.environment["PATH"] = path
config.environment.update({name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME") if name in os.environ})
config.substitutions += [("%python", sys.executable), ("%examples", os.path.join(root, "examples"))]

# What `REQUIRES:` can ask for.
for feature, program in {"mlir": "mlir-opt-22", "cc": "cc", "clang": "clang-22"}.items():
    if shutil.which(program, path=path):
        config.available_features.add(feature)
