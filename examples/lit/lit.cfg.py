import pyopt.lit

config = globals()["config"]
config.name = "my-tests"
pyopt.lit.configure(config)
