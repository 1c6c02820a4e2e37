"""Least squares: solve [W b]Z = T in one step."""

from dataclasses import dataclass

import numpy as np

from nnsim.core.arrays import Array, Indices, Mask
from nnsim.core.blas import one_blas_thread
from nnsim.core.messages import tr
from nnsim.network.layer import Formula
from nnsim.network.network import Network
from nnsim.rules.explanation import Phase, Stage, Step, forward, held_note
from nnsim.rules.plain import Plain, Work
from nnsim.rules.state import SOLVED, State
from nnsim.rules.stepwise import LastLayer

LARGE = 64
"""From this many rows on, a square system is worth trying without an SVD."""


def compressed(Z: Array, T: Array) -> tuple[Array, Array]:
    """A few rows that give every [W b] the same SSE as all of Z and T: the triangle of their QR factors."""
    width = Z.shape[1] + T.shape[1]
    block = max(4 * width, 2048)  # blocks that fit the cache are several times faster than the whole
    triangle = np.empty((0, width))
    with one_blas_thread():
        for first in range(0, len(Z), block):
            rows = np.hstack([Z[first : first + block], T[first : first + block]])
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, rows]), mode="r"))
    return triangle[:, : Z.shape[1]], triangle[:, Z.shape[1] :]


def _solved_if_regular(Z: Array, T: Array, lengths: Array, tolerance: float) -> Array | None:
    """For a large square Z that surely has full rank. Finding that out costs a small part of an SVD."""
    if len(Z) != Z.shape[1] or len(Z) < LARGE:
        return None
    from scipy.linalg import lapack

    with one_blas_thread():
        factors, pivots, singular = lapack.dgetrf(even := Z / lengths)
        if singular or lapack.dgecon(factors, np.linalg.norm(even, 1))[0] <= 100 * tolerance:
            return None
        return np.asarray(lapack.dgetrs(factors, pivots, T)[0].T / lengths)


def solve(Z: Array, T: Array, same_units: bool = False) -> Array:
    """The smallest [W b] among those of least SSE. Z and T have a row a sample."""
    tolerance = np.finfo(float).eps * max(Z.shape)
    if len(Z) > Z.shape[1]:
        Z, T = (each[: Z.shape[1]] for each in compressed(Z, T))
    # At equal lengths, the rank does not depend on the inputs' units. But a hidden unit that hardly
    # answers must not be blown up to count as much as the rest.
    lengths = np.ones(Z.shape[1]) if same_units else np.linalg.norm(Z, axis=0)
    lengths[lengths == 0] = 1
    if (Wb := _solved_if_regular(Z, T, lengths, tolerance)) is not None:
        return Wb
    with one_blas_thread():
        U, sigma, Vt = np.linalg.svd(Z / lengths, full_matrices=False)
        rank = int(np.sum(sigma > sigma[0] * tolerance))
        components = U[:, :rank].T @ T / sigma[:rank, None]
        if rank == Z.shape[1]:
            return components.T @ Vt / lengths
        # Many solutions: take the one that is smallest in the user's units.
        basis, triangle = np.linalg.qr(lengths[:, None] * Vt[:rank].T)
        return (basis @ np.linalg.solve(triangle.T, components)).T


def fit_free(Wb: Array, free: Mask, Z: Array, T: Array, same_units: bool) -> None:
    """Set the free weights to their best, given the others."""
    for pattern in {row.tobytes(): row for row in free if row.any()}.values():
        rows = (free == pattern).all(axis=1)
        rest = T[:, rows] - Z[:, ~pattern] @ Wb[np.ix_(rows, ~pattern)].T
        Wb[np.ix_(rows, pattern)] = solve(Z if pattern.all() else Z[:, pattern], rest, same_units)


def solution(step: Step) -> Formula:
    """For the last layer, on what enters it after the step."""
    number, layer = len(step.after.layers) - 1, step.after.layers[-1]
    x = step.after.entering(step.P, number)
    Z = np.vstack([x, np.ones((int(layer.bias), x.shape[1]))])
    T = step.before.scaled_targets(step.T)
    return (f"{layer.names(step.mark(number))} = {step.t} · pinv(Z) =", T, "· pinv(", Z, ") =", layer.Wb)


@dataclass(frozen=True)
class LeastSquares(LastLayer, Plain):
    name = "least-squares"
    title = tr("Least squares")
    outputs, exact = ("purelin",), True

    @classmethod
    def suits(cls, network: Network) -> bool:
        return super().suits(network) and not network.tiling

    def learn(self, work: Work, state: State, samples: Indices, rate: float) -> None:
        problem = work.problem
        fit_free(work.matrices[-1], problem.network.layers[-1].free, problem.Z, problem.T, problem.layer > 0)
        state.clock["ended"] = SOLVED

    def measure(self, work: Work, first: int, last: int) -> float:
        problem, Wb = work.problem, work.matrices[-1]
        E = problem.all_T[first:last] - problem.padded_Z[first:last, : Wb.shape[1]] @ Wb.T
        return float(np.square(E * problem.network.error_scale).sum())

    @property
    def uses_error(self) -> bool:
        return False

    def explain(self, step: Step) -> list[Phase]:
        return [*forward(step), Phase(Stage.UPDATE, tr("Solve"), [solution(step), *held_note(step)])]
