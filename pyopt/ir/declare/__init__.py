"""How an op, a type or an attribute is declared."""
