"""Random schedules on random Linalg ops, whose results must stay NumPy's."""
