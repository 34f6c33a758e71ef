"""Sets of integer points that linear constraints describe."""
