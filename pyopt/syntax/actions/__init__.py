"""What the rules of grammar/mlir.lark build."""
