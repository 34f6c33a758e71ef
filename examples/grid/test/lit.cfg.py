from pathlib import Path

import pyopt.lit

config = globals()["config"]
config.name = "grid"
config.substitutions.append(("%grid-opt", f"pyopt --load-dialect-plugin={Path(__file__).parents[1] / 'grid.py'}"))
pyopt.lit.configure(config)
