"""What needs no IR: text, floats, interning and limits."""
