"""The ml_program dialect: the functions, graphs and global state of a machine-learning program."""

from pyopt.dialects.ml_program.ops import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "ExternAttr", "Func", "Global", "GlobalAccess", "GlobalLoad", "GlobalLoadConst", "GlobalLoadGraph", "GlobalStore",
    "GlobalStoreGraph", "Output", "Return", "Subgraph", "Token", "TokenType",
]  # fmt: skip

Dialect("ml_program", interfaces={"bufferization": "pyopt.transforms.bufferize.models.globals"})
