"""Tiling, fusing and splitting any op that is `Tileable`."""
