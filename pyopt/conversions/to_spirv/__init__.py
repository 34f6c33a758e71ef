"""Conversions to SPIR-V: mlir-opt's in `dialects`, a launch's kernel in `launched`, and here Linalg functions.

`matching` decides. `single_dispatch` and `steps` write the entry points, with the loops of `kernel`; `plan` tells a
host how to dispatch the steps. `expansions`, `identities` and then `patterns` lower the scalar ops, of launches too.
"""
