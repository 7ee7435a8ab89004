"""What is known in advance, as data: the matrix, signatures, variables and workloads."""
