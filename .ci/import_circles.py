"""Fails if modules import each other in a circle, be it through an import inside a function."""

import sys
from graphlib import CycleError, TopologicalSorter

import grimp

graph = grimp.build_graph("pyopt", exclude_type_checking_imports=True, cache_dir=None)
imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
try:
    TopologicalSorter(imports).prepare()
except CycleError as error:
    sys.exit(f"an import circle: {' <- '.join(error.args[1])}")
