"""The questions that generic code asks of ops, a file for each subject."""
