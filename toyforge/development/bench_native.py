"""Times chapter 8's libraries beside NumPy: `python -m toyforge.development.bench_native LIBRARY NAME SIZE REPEATS`.

It is a process of its own, because NumPy's BLAS takes its number of threads from the environment as it loads.
"""

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

SOURCE = """
def product(a, b) { return a @ b; }
def chain(a, b) { return (transpose(a) + b) * a + b * b; }
"""
FUNCTIONS_AND_SIZES = [
    *(("product", size) for size in (256, 257, 511, 512, 769, 1000, 1024)),
    *(("chain", size) for size in (2047, 2048)),
]
SIZE_ON_ALL_CORES = 1024

# After a call, OpenBLAS's threads spin for a while, and would take the cores from ours.
_SECONDS_UNTIL_IDLE = 0.3
_IN_NUMPY: dict[str, Callable[[Any, Any], Any]] = {
    "product": lambda a, b: a @ b,
    "chain": lambda a, b: (a.T + b) * a + b * b,
}


def numpy_variables(threads: int) -> dict[str, str]:
    return dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(threads))


def median_times(library: str, name: str, size: int, repeats: int) -> list[float]:
    """Return our time and NumPy's. They take turns, and each allocates its result."""
    import numpy

    function = getattr(ctypes.CDLL(library), name)
    function.argtypes = [ctypes.c_void_p] * 3

    def ours(a: Any, b: Any) -> Any:
        result = numpy.empty((size, size))
        if function(a.ctypes.data, b.ctypes.data, result.ctypes.data):
            raise MemoryError
        return result

    a, b = numpy.random.default_rng(0).random((2, size, size))
    numpy.testing.assert_allclose(ours(a, b), _IN_NUMPY[name](a, b), rtol=1e-12)
    samples: list[list[float]] = [[], []]
    for _ in range(repeats):
        for work, times in zip((ours, _IN_NUMPY[name]), samples, strict=True):
            if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
                time.sleep(_SECONDS_UNTIL_IDLE)
                work(a, b)
            started = time.perf_counter()
            work(a, b)
            times.append(time.perf_counter() - started)
    return [statistics.median(times) for times in samples]


if __name__ == "__main__":
    print(*median_times(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])))
