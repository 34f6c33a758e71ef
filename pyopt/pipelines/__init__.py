"""Passes that only choose other passes."""
