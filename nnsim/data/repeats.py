"""Find the samples that have equal inputs."""

from functools import lru_cache

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.blocks import by_blocks

_SCREENED_INPUTS = 2


def hash_samples(P: Array) -> np.ndarray:
    """Return a number for each column, which equal columns share, and others hardly ever."""
    factors = _get_hash_factors(len(P))

    def hash_block(block: slice | Indices) -> np.ndarray:
        bits = (P[:, block] + 0.0).view(np.uint64)  # adding 0 turns −0 into 0
        return np.asarray(factors @ (bits ^ bits >> 32))

    return np.concatenate(by_blocks(hash_block, P.shape))


def group_repeats(P: Array) -> Indices | None:
    """Return a code for each sample that those with equal inputs share, or None if all differ."""
    # In most measurements the first two inputs already tell all samples apart.
    if np.diff(np.sort(hash_samples(P[:_SCREENED_INPUTS]))).all():
        return None
    distinct, codes = np.unique(hash_samples(P), return_inverse=True)
    return codes if len(distinct) < len(codes) else None


@lru_cache(8)
def _get_hash_factors(input_count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(2**62, size=input_count, dtype=np.uint64) * 2 + 1
