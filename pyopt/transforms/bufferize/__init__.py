"""One-shot bufferization: turns tensors into buffers, copying only where an update in place would be seen.

`analysis` decides which operands may share their buffer, and `rewriting` copies the others and then replaces
each op. Both ask an op about itself through its `Model`; see `models`.
"""
