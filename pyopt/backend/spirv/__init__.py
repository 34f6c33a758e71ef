"""SPIR-V's binary form: `writer` and `reader`, which agree through `encoding`."""
