"""Imports a few modules of a large package without the rest."""

from __future__ import annotations

import sys
from importlib.util import find_spec, module_from_spec


def defer_package(name: str) -> None:
    """Put off its `__init__` until a name from that is asked for. `LazyLoader` would run it for any submodule."""
    if name in sys.modules or not (spec := find_spec(name)) or not (loader := spec.loader):
        return
    package = sys.modules[name] = module_from_spec(spec)

    def complete(attribute: str) -> object:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = complete
