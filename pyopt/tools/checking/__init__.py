"""`--check-passes` and `--check-against`: compares programs by running them."""

from pyopt.tools.checking.checker import Checker

__all__ = ["Checker"]
