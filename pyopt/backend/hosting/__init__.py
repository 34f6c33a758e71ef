"""What a program needs to run inside another's process: what a loader would do for it, and a way to fail alone."""
