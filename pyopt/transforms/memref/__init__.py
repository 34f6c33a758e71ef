"""Passes on memrefs and their views."""
