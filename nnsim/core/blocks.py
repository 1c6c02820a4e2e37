"""Work through many samples a block at a time. A block fits the cache, where all at once would be a large copy."""

import os
from collections.abc import Callable
from contextvars import copy_context

import numpy as np

from nnsim.core.arrays import Array, Indices

BLOCK_CELLS = 100_000
_MANY_BLOCKS, _MOST_THREADS = 20, 4
type Block = slice | Indices
EVERY = slice(None)


def listed_columns(shape: tuple[int, ...], which: Block) -> range | Indices:
    return range(shape[1])[which] if isinstance(which, slice) else which


def by_blocks[T](work: Callable[[Block], T], shape: tuple[int, ...], which: Block = EVERY) -> list[T]:
    """The results for each block of a matrix's columns `which`. Many blocks share the cores."""
    step, columns = max(64, BLOCK_CELLS // max(shape[0], 1)), listed_columns(shape, which)
    parts = [columns[first : first + step] for first in range(0, len(columns), step)]
    blocks = [slice(part.start, part.stop, part.step) if isinstance(part, range) else part for part in parts]
    if len(blocks) < _MANY_BLOCKS:
        return list(map(work, blocks))
    from concurrent.futures import ThreadPoolExecutor

    context = copy_context()  # it has numpy's handling of overflow
    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(lambda block: context.copy().run(work, block), blocks))


def row_range(X: Array, which: Block = EVERY) -> tuple[Array, Array]:
    """The least and the greatest of each row, in those columns."""
    ends = by_blocks(lambda block: ((part := X[:, block]).min(axis=1), part.max(axis=1)), X.shape, which)
    return np.min(ends, axis=(0, 1)), np.max(ends, axis=(0, 1))
