"""Passes that rewrite linalg ops into other linalg ops."""
