"""How the ops of linalg and tensor compute a part of their work."""

from pyopt.transforms.tiling.models import aggregates, relayouts, structured  # noqa: F401 - each attaches its own
