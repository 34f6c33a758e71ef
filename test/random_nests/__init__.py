"""Random affine loop nests with dependences, and an interpreter that says whether a pass kept their results."""
