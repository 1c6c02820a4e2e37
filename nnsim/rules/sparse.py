"""Error correction on a CMAC's table. A step touches only the active cells, whatever the table's size."""

from typing import NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part, u
from nnsim.core.messages import tr
from nnsim.network.layer import Formula
from nnsim.rules.driver import compiled_driver
from nnsim.rules.explanation import Step
from nnsim.rules.problem import Problem
from nnsim.rules.state import State


class Cells(NamedTuple):
    W: Array
    free: Array
    all_free: bool
    active: np.ndarray
    """A row of cells for each sample."""
    T: Array
    errors: Array
    """Those of a step's samples, which all meet the weights as they stood."""
    error_scale: Array
    share: float


def cells(problem: Problem, state: State, batch: int, normalize: bool) -> Cells:
    network, active = problem.network, problem.active
    shape, share = (len(network.outputs), -1), 1 / active.shape[1] if normalize else 1.0
    W, free, errors = state.weights.reshape(shape), network.free.reshape(shape), np.zeros((batch, shape[0]))
    return Cells(W, free, network.all_free, active, problem.all_T, errors, np.array(network.error_scale), share)


@part
def output(work: Cells, q: int, s: int) -> float:
    a = 0.0
    for j in range(u(work.active.shape[1])):
        a += work.W[u(s), work.active[u(q), j]]
    return a


@part
def learn(work: Cells, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    squares = 0.0
    for i in range(size):
        q = order[u(first + i)]
        for s in range(len(work.W)):
            a = output(work, q, s)
            work.errors[i, s] = e = work.T[q, s] - a
            squares += (work.error_scale[s] * e) ** 2
            if record and i < len(state.samples):
                state.samples[i], state.n[i, s], state.a[i, s], state.e[i, s] = q, a, a, e
    for i in range(size):
        q = order[u(first + i)]
        for s in range(u(len(work.W))):
            change = rate * work.share * work.errors[i, s]
            for j in range(u(work.active.shape[1])):
                cell = work.active[q, j]
                work.W[s, cell] += change if work.all_free else change * work.free[s, cell]
    return squares


@part
def measure(work: Cells, first: int, last: int, by_output: Array) -> float:
    sse = 0.0
    for q in range(first, last):
        for s in range(len(work.W)):
            e = work.T[q, s] - output(work, q, s)
            sse += (work.error_scale[s] * e) ** 2
            if len(by_output):
                by_output[s] += e * e
    return sse


advance = compiled_driver(learn, measure)


def cell_updates(step: Step, normalize: bool) -> list[Formula]:
    active, tilings = np.unique(step.signals.x).astype(int), len(step.signals.x)
    old, new = (network.layers[0].Wb[:, active] for network in (step.before, step.after))
    share: Formula = ("/", float(tilings)) if normalize else ()
    change = step.rate * step.e / (tilings if normalize else 1)
    return [
        (f"Δw = η {step.symbol('e')}{'/C' * normalize} =", step.rate, "·", step.e, *share, "=", change),
        (tr("for each active cell:"), old, "→", new),
    ]
