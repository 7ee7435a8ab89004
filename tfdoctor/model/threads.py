"""The environment variables that size the thread pools."""

import re

INTRA_OP = "TF_NUM_INTRAOP_THREADS"
INTER_OP = "TF_NUM_INTEROP_THREADS"
OPENMP = "OMP_NUM_THREADS"
OPENBLAS = "OPENBLAS_NUM_THREADS"
MKL = "MKL_NUM_THREADS"
ACCELERATE = "VECLIB_MAXIMUM_THREADS"  # NumPy's BLAS on macOS.
TENSORFLOW_POOLS = (INTRA_OP, INTER_OP)
BLAS_POOLS = (OPENMP, OPENBLAS, MKL)
OPENMP_BINDERS = ("OMP_PROC_BIND", "OMP_PLACES", "KMP_AFFINITY")  # These pin threads to CPUs.


def thread_count(value: str) -> int:
    """0 for junk, which the libraries ignore. OpenMP also takes a list, outermost level first."""
    number = re.fullmatch(r"\s*\+?([0-9]{1,9})\s*(?:,.*)?", value)
    return int(number[1]) if number else 0
