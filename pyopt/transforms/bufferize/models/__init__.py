"""How the ops of each dialect bufferize. Importing this package registers them all."""

from pyopt.transforms.bufferize.models import control_flow, functions, seams, tensors, updates

__all__ = ["control_flow", "functions", "seams", "tensors", "updates"]
