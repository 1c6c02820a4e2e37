"""Error correction, ΔW = η e pᵀ: the kernel and the explanation that the perceptron and the Adaline share."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part, u
from nnsim.core.messages import tr
from nnsim.core.settings import Flag, setting
from nnsim.core.vectors import add, aligned, dot, dots, four_rows
from nnsim.network.activations import THRESHOLD
from nnsim.network.layer import Formula
from nnsim.rules.driver import compiled_driver
from nnsim.rules.explanation import Phase, Step, forward, learning, updates
from nnsim.rules.problem import Problem, reciprocal
from nnsim.rules.rule import Records
from nnsim.rules.state import State
from nnsim.rules.stepwise import LastLayer, Stepwise, settle


class Work(NamedTuple):
    Wb: Array
    weights: Array
    """Two views of the last layer's part of the run's weights."""
    first: int
    """The number of units before it."""
    change: Array
    """Where a batch adds up its changes; zero between steps."""
    Z: Array
    T: Array
    share: Array
    """Each sample's factor in the update: 1 unless normalised."""
    error_scale: Array
    free: Array
    all_free: bool
    hard: bool
    low: float


@part
def output(work: Work, n: float) -> float:
    if work.hard:
        return work.low + (1.0 - work.low) * (n >= THRESHOLD)  # a branch here is mispredicted half the time
    return n


@part
def learn(work: Work, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    Wb, Z, width = work.Wb, work.Z, work.Z.shape[1]
    direct = size == 1 and work.all_free
    change = work.weights if direct else work.change
    squares = 0.0
    for i in range(size):
        q = order[u(first + i)]
        for s in range(len(Wb)):
            n = dot(width, Wb, s * width, Z, q * width)
            a = output(work, n)
            e = work.T[q, s] - a
            if e != 0:
                add(width, change, s * width, rate * work.share[q] * e, Z, q * width)
                squares += (work.error_scale[s] * e) ** 2
            if record and i < len(state.samples):
                state.samples[i], state.e[i, s] = q, e
                state.n[i, work.first + s], state.a[i, work.first + s] = n, a
    if not direct:
        settle(work.weights, work.change, work.free)
    return squares


@part
def measure(work: Work, first: int, end: int, by_output: Array) -> float:
    """The SSE, four samples at a time."""
    Wb, Z, width, last = work.Wb, work.Z, work.Z.shape[1], end - 1
    sse = 0.0
    for q in range(first, end, 4):
        rows = four_rows(q * width, width, last * width)
        for s in range(len(Wb)):
            n, squares = dots(width, Wb, s * width, Z, rows), 0.0
            for k in range(4):
                if q + k <= last:
                    squares += (work.T[u(q + k), s] - output(work, n[k])) ** 2
            sse += work.error_scale[s] ** 2 * squares
            if len(by_output):
                by_output[s] += squares
    return sse


@dataclass(frozen=True)
class Correction(LastLayer, Stepwise):
    normalize: bool = setting(
        False,
        Flag(),
        tr("Normalise"),
        tr("Divide each sample's change by ‖z‖ (perceptron) or ‖z‖² (Widrow-Hoff); z is p with a 1 for the bias."),
        live=True,
    )
    norm_power: ClassVar[int]
    records = Records.LAST
    patience = 0  # one layer hardly overfits, and a few validation samples would pick its weights by chance
    advance = compiled_driver(learn, measure, light=True)

    def prepare(self, problem: Problem, state: State) -> Any:
        network = problem.network
        last, weights = network.layers[-1], state.weights[network.starts[-2] :]
        shape, activation = (last.units, last.stride), last.activation
        lengths = problem.squared_lengths ** (self.norm_power / 2) if self.normalize else np.ones(problem.samples)
        return Work(
            Wb=weights.reshape(shape),
            weights=weights,
            first=sum(layer.units for layer in network.layers[:-1]),
            change=aligned(len(weights)),
            Z=problem.padded_Z,
            T=problem.all_T,
            share=reciprocal(lengths),
            error_scale=np.array(network.error_scale),
            free=network.free[network.starts[-2] :],
            all_free=network.all_free,
            hard=activation.hard,
            low=float(activation.low),
        )

    def explain(self, step: Step) -> list[Phase]:
        return [*forward(step), learning(step, self.rate_formulas(step) + self.changes(step))]

    def changes(self, step: Step) -> list[Formula]:
        last, e = len(step.before.layers) - 1, step.symbol("e")
        if not self.normalize:
            return updates(step, last, step.e, e)
        squares = np.square(step.entering(last)).sum(axis=0) + step.before.layers[last].bias
        lengths, name = squares[None] ** (self.norm_power / 2), f"{e}/‖z‖" + "²" * (self.norm_power == 2)
        error = step.e * reciprocal(lengths)
        return [(f"{name} =", step.e, "./", lengths, "=", error), *updates(step, last, error, f"({name})")]
