"""Passes that change functions and their calls together."""
