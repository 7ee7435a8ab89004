"""What runs in the target's Python: 3.7 and later, with its standard library alone."""
