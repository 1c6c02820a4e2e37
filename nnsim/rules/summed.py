"""Batch Widrow-Hoff at a cost that does not depend on the number of samples.

The step and the SSE depend on the samples only through ZZᵀ, TZᵀ and TTᵀ, so a few rows with the same products can
stand for each part of them. The kernel is that of `correction`.
"""

from typing import NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.blas import one_blas_thread
from nnsim.core.compiled import part
from nnsim.core.vectors import aligned
from nnsim.rules import correction
from nnsim.rules.driver import compiled_driver
from nnsim.rules.least_squares import compressed
from nnsim.rules.problem import Problem
from nnsim.rules.state import RECORDED_SAMPLES, State

WELL_CONDITIONED = 1e6
"""Up to this condition number, the root of ZZᵀ is as good as a QR factor, and several times quicker to find."""


class Summed(NamedTuple):
    layer: correction.Work
    """Its rows are the samples that a step shows, which change nothing, and then those for each part."""
    rows: np.ndarray
    starts: np.ndarray
    """Of the parts among the samples."""
    ends: np.ndarray
    """Of the shown samples, and of each part, among the rows."""


def is_worthwhile(problem: Problem) -> bool:
    width = problem.padded_Z.shape[1] + problem.all_T.shape[1]
    return problem.samples > 4 * (RECORDED_SAMPLES + width)


def summed(layer: correction.Work, problem: Problem) -> Summed:
    if Summed not in problem.memo:
        starts, width = np.cumsum([0, *problem.counts]), problem.Z.shape[1]
        with one_blas_thread():
            parts = [(problem.Z[:RECORDED_SAMPLES], problem.T[:RECORDED_SAMPLES]), _few_rows(problem)]
            parts += [
                compressed(problem.padded_Z[first:last, :width], problem.all_T[first:last])
                for first, last in (starts[1:3], starts[2:])
            ]
        ends = np.cumsum([len(Z) for Z, _ in parts])
        Z = aligned(int(ends[-1]), layer.Z.shape[1])
        Z[:, :width], T = (np.vstack(each) for each in zip(*parts, strict=True))
        problem.memo[Summed] = Z, T, starts, ends
    Z, T, starts, ends = problem.memo[Summed]
    few = layer._replace(Z=Z, T=T, share=1.0 * (np.arange(len(Z)) >= ends[0]))
    return Summed(few, np.arange(ends[1], dtype=np.uint32), starts, ends)


def _few_rows(problem: Problem) -> tuple[Array, Array]:
    Z, T = problem.Z, problem.T
    if len(problem.curvatures) < Z.shape[1] or problem.condition > WELL_CONDITIONED:
        return compressed(Z, T)
    root = np.linalg.cholesky(problem.gram)
    inside = np.linalg.solve(root, Z.T @ T)
    # What no weights can fit is taken from the samples, since as a difference of sums it would be lost in rounding.
    rest = np.linalg.norm(T - Z @ np.linalg.solve(root.T, inside), axis=0)
    return np.vstack([root.T, np.zeros(len(root))]), np.vstack([inside, rest])


@part
def learn(work: Summed, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    skipped = 0 if record else work.ends[0]
    return correction.learn(work.layer, state, work.rows, skipped, len(work.rows) - skipped, rate, record)


@part
def measure(work: Summed, first: int, last: int, by_output: Array) -> float:
    role = 0 if first == 0 else 1 if first < work.starts[2] else 2
    return correction.measure(work.layer, work.ends[role], work.ends[role + 1], by_output) if last > first else 0.0


advance = compiled_driver(learn, measure)
