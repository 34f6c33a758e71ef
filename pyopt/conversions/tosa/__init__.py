"""Lowers TOSA to Linalg, tensors, arith, scf and ml_program."""
