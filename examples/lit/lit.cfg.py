import os

import lit.formats

config = globals()["config"]
config.name = "my-tests"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.environment["PATH"] = os.environ["PATH"]
