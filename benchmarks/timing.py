"""Timing that is fair to both sides on a machine that is not quiet."""

import timeit
from contextlib import contextmanager
from unittest.mock import patch

from threadpoolctl import threadpool_limits

REPEATS = 4


@contextmanager
def one_thread():
    """For BLAS, and for nnsim's own work on many samples."""
    with threadpool_limits(1), patch("os.process_cpu_count", lambda: 1):
        yield


def best_times(*jobs, repeats=REPEATS):
    """The jobs take turns, so that a busy moment slows all alike.

    A turn is two calls: a virtual machine takes back the memory of a job that waits, and is slow to return it.
    """
    times = [[] for _ in jobs]
    for _ in range(repeats):
        for job, seen in zip(jobs, times, strict=True):
            seen += timeit.repeat(job, "import gc; gc.enable()", repeat=2, number=1)
    return [min(seen) for seen in times]
