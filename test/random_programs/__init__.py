"""Checks on random programs that no pass changes a result. See docs/testing.md."""
