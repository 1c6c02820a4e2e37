"""The fixed blocks that stand between the user's units and the network's."""

from dataclasses import dataclass

import numpy as np

from nnsim.core.arrays import Array, Mask
from nnsim.core.blocks import EVERY, Block, by_blocks, listed_columns, row_range


@dataclass(frozen=True, eq=False)
class Scaling:
    """user's value = scale · network's value + offset, row by row."""

    offset: Array
    scale: Array

    def inward(self, X: Array) -> Array:
        return (X - self.offset[:, None]) / self.scale[:, None]

    def outward(self, X: Array) -> Array:
        return X * self.scale[:, None] + self.offset[:, None]


def fitted_scaling(X: Array, method: str, shift: bool, which: Block = EVERY) -> Scaling:
    """Bring each row to the range ±1, to unit variance, or just to mean 0. Without `shift`, 0 stays at 0.

    Only the columns `which` count.
    """
    if method == "range":
        low, high = row_range(X, which)
        offset = (low + high) / 2 * shift
        scale = np.maximum(high - offset, offset - low)
    else:
        columns = listed_columns(X.shape, which)
        first, count = X[:, columns[0]], len(columns)

        def sums(block: Block) -> tuple[Array, Mask]:
            return (part := X[:, block]).sum(axis=1), (part == first[:, None]).all(axis=1)

        def squares(block: Block) -> Array:
            centred = X[:, block] - offset[:, None]
            return np.einsum("rq,rq->r", centred, centred)

        totals, constant = zip(*by_blocks(sums, X.shape, which), strict=True)
        offset = np.where(np.all(constant, axis=0), first, sum(totals) / count) * shift
        scale = np.sqrt(np.sum(by_blocks(squares, X.shape, which), axis=0) / count) * (method != "centre")
    return Scaling(offset, np.where(scale > 0, scale, 1.0))


def same_scaling(first: Scaling | None, second: Scaling | None) -> bool:
    if first is None or second is None:
        return first is second
    return np.array_equal(first.offset, second.offset) and np.array_equal(first.scale, second.scale)
