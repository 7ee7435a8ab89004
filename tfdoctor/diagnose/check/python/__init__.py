"""The interpreter, what it finds on its path, and what its imports did."""
