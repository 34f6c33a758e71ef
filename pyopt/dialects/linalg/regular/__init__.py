"""The named ops that come in families, where each op is a row or a function."""
