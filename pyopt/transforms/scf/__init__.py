"""Passes on structured loops."""
