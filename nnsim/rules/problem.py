"""The samples as a network's layers see them, and what follows from them alone."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.blas import one_blas_thread
from nnsim.core.blocks import Block, by_blocks
from nnsim.core.errors import InputError, placed
from nnsim.core.limits import check_cells
from nnsim.core.messages import tr
from nnsim.core.vectors import aligned
from nnsim.data.dataset import PARTS, Dataset
from nnsim.network.network import Network


@dataclass(frozen=True, eq=False)
class Problem:
    network: Network
    """Its shape and scaling count here, and of its weights only those before `layer`."""
    data: Dataset
    layer: int = 0
    """The layer whose inputs Z holds."""

    def for_last_layer(self, flat: Array) -> Problem:
        """With these weights in the layers before it."""
        network = self.network
        if len(network.layers) == 1:
            return self
        known, key = self._last_layers, flat[: network.starts[-2]].tobytes()
        # Threads share a problem, so an entry may go between one line and the next.
        if (posed := known.get(key)) is None:
            try:
                check_cells(self.data.samples * network.layers[-1].stride)
            except InputError as cause:
                raise placed(tr("hidden, times the samples"), cause) from None
            for oldest in list(known)[:-1]:
                known.pop(oldest, None)
            posed = known[key] = Problem(network.with_flat(flat), self.data, len(network.layers) - 1)
        return posed

    @cached_property
    def _last_layers(self) -> dict[bytes, Problem]:
        return {}

    @cached_property
    def memo(self) -> dict[object, Any]:
        """Room for what a rule works out from the samples, and would only work out the same for the next run."""
        return {}

    @cached_property
    def counts(self) -> tuple[int, ...]:
        """Of training, validation and test samples."""
        roles = self.data.roles
        return (self.data.samples, 0, 0) if roles is None else tuple(np.bincount(roles, minlength=3).tolist())

    @property
    def samples(self) -> int:
        return self.counts[0]

    @cached_property
    def rows(self) -> Indices:
        """The sample in each row of Z and T: those for training first, then validation, then test."""
        roles = self.data.roles
        return np.arange(self.data.samples) if roles is None else roles.argsort(kind="stable")

    @cached_property
    def padded_Z(self) -> Array:
        layer = self.network.layers[self.layer]
        Z = aligned(len(self.rows), layer.stride)  # `rows` is then at hand for all the threads

        def fill(block: Block) -> None:
            Z[block, : layer.inputs] = self._entering(block).T
            Z[block, layer.inputs : layer.Wb.shape[1]] = list(layer.extras.values())

        by_blocks(fill, Z.T.shape)
        return Z

    @cached_property
    def active(self) -> np.ndarray:
        """What stands in the place of Z for a tiling: the columns in which it would hold 1."""
        blocks = [self._entering(slice(first, first + 4096)).T for first in range(0, self.data.samples, 4096)]
        return np.vstack(blocks, dtype=np.uint32, casting="unsafe")

    def _entering(self, block: Block) -> Array:
        with one_blas_thread() if self.layer else nullcontext():
            return self.network.entering(self.data.P.T[self.rows[block]].T, self.layer)

    @cached_property
    def all_T(self) -> Array:
        T = self.network.scaled_targets(self.network.targets(self.data.P, self.data.T))
        return np.array(T.T[self.rows], order="C")

    @property
    def Z(self) -> Array:
        """The training samples' features, followed by 1 if there is a bias. Here, for speed, a row is a sample."""
        return self.padded_Z[: self.samples, : self.network.layers[self.layer].Wb.shape[1]]

    @property
    def T(self) -> Array:
        """Their scaled targets."""
        return self.all_T[: self.samples]

    def part(self, name: str) -> tuple[Array, Array]:
        """The like of Z and T for any part."""
        role = PARTS.index(name)
        rows = slice(sum(self.counts[:role]), sum(self.counts[: role + 1]))
        return self.padded_Z[rows, : self.network.layers[self.layer].Wb.shape[1]], self.all_T[rows]

    @cached_property
    def squared_lengths(self) -> Array:
        if tiling := self.network.tiling:
            return np.full(self.samples, float(tiling.tilings))
        return np.einsum("qr,qr->q", self.Z, self.Z)

    @cached_property
    def curvatures(self) -> Array:
        return steepest_curvature(self.active[: self.samples]) if self.network.tiling else curvatures(self.gram)

    @cached_property
    def gram(self) -> Array:
        return gram(self.Z)

    @cached_property
    def normalized_curvatures(self) -> Array:
        if tiling := self.network.tiling:
            return self.curvatures / tiling.tilings
        return curvatures(gram(self.Z * reciprocal(np.sqrt(self.squared_lengths))[:, None]))

    @property
    def maxlinlr(self) -> float:
        return float(1 / self.curvatures[-1])

    @property
    def condition(self) -> float:
        """How many times faster gradient descent moves along the steepest direction than along the flattest."""
        return float(self.curvatures[-1] / self.curvatures[0])


def gram(Z: Array) -> Array:
    """The course's ZZᵀ; or, with fewer samples than inputs, the smaller ZᵀZ, which has the same eigenvalues."""
    with one_blas_thread():
        return Z.T @ Z if len(Z) >= Z.shape[1] else Z @ Z.T


def curvatures(gram: Array) -> Array:
    """The eigenvalues that are not zero, smallest first; just 1 if all are."""
    with one_blas_thread():
        values = np.linalg.eigvalsh(gram)
    return values[values > values[-1] * 1e-14] if values[-1] > 1e-300 else np.ones(1)


def steepest_curvature(active: np.ndarray) -> Array:
    """Only the largest, for a Z that is given by the places of its ones."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import svds

    Z = csr_array((np.ones(active.size), active.ravel(), np.arange(len(active) + 1) * active.shape[1]))
    if min(Z.shape) < 100:
        return np.linalg.eigvalsh((Z @ Z.T if len(active) < 100 else Z.T @ Z).toarray())[-1:]
    return np.asarray(svds(Z, 1, v0=np.ones(min(Z.shape)), tol=1e-6, return_singular_vectors=False) ** 2)


def reciprocal(lengths: Array) -> Array:
    """1/length, and 0 for an all-zero sample, which changes nothing anyway."""
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-300)
