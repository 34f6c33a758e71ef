"""Rearranges affine nests for speed, with every result the same to the bit."""
