"""Steps."""

from __future__ import annotations
