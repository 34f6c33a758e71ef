"""Passes that rewrite and check TOSA."""
