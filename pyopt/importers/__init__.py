"""Reads other formats into ops."""
