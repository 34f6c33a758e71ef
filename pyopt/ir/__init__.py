"""The IR: values, ops, types and attributes; how an op is declared; the verifier."""
