"""compat_matrix.yaml: its schema, the questions it answers, and its loader."""
