"""One click command for each program."""
