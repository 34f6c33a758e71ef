"""Passes on arith ops."""
