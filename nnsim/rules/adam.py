"""Adam: each weight moves by the mean of its gradient over the root of its mean square."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part, u
from nnsim.core.messages import tr
from nnsim.core.settings import ALL
from nnsim.network.dense import Dense
from nnsim.network.layer import Formula
from nnsim.rules import passes
from nnsim.rules.driver import compiled_driver
from nnsim.rules.explanation import Phase, Step, addition, forward, learning, sensitivity
from nnsim.rules.gradient import Gradient, backward
from nnsim.rules.passes import Chain, descend
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case
from nnsim.rules.state import State
from nnsim.rules.stepwise import Stepwise

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
G, M, V = range(3)
"""The rows of its memory."""


class Work(NamedTuple):
    net: Chain
    decays: Array
    samples: int


@part
def learn(work: Work, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    net, memory = work.net, state.memory
    squares = descend(net, state, order, first, size, net.change, 1.0, record)
    state.numbers[0] += 1
    k, share = state.numbers[0], size / work.samples
    gain, unbias = rate / (1 - BETA1**k), 1 / (1 - BETA2**k)
    weights, change, free, decays = net.weights, net.change, net.free, work.decays
    gradient, mean, square = memory[G], memory[M], memory[V]
    for i in range(u(len(weights))):
        gradient[i] = free[i] * (change[i] - share * decays[i] * weights[i])
        change[i] = 0.0
    for i in range(u(len(weights))):
        m = BETA1 * mean[i] + (1 - BETA1) * gradient[i]
        v = BETA2 * square[i] + (1 - BETA2) * gradient[i] ** 2
        mean[i], square[i] = m if abs(m) > 1e-200 else 0.0, min(v, 1e300) if v > 1e-200 else 0.0  # denormals are slow
        weights[i] += gain * m / (np.sqrt(unbias * v) + EPSILON)
    return squares


@part
def measure(work: Work, first: int, last: int, by_output: Array) -> float:
    return passes.measure(work.net, first, last, by_output)


@dataclass(frozen=True)
class Adam(Gradient, Stepwise):
    name = "adam"
    title = tr("Adam")
    memory = ("g", "m", "v")
    numbers = 1
    advance = compiled_driver(learn, measure)
    patience = 30

    @classmethod
    def fit_for(cls, case: Case) -> bool:
        # A rate that comes with a few samples is meant for the course's own rule.
        return not case.by_the_book or not case.given.keys() & {"rate", "batch", "order", "schedule", "weights"}

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        return {
            "batch": ALL if case.by_the_book else min(32, case.problem.samples // 8 + 1),
            "decay": cls.usual_decay(case, 0.05),
        }

    def default_rate(self, problem: Problem) -> float:
        return 0.05 if self.batch == ALL else 0.003

    def prepare(self, problem: Problem, state: State) -> Work:
        net = passes.chain(problem, state, self.batch_size(problem))
        return Work(net, self.decays(problem.network), problem.samples)

    def explain(self, step: Step) -> list[Phase]:
        k = int(step.numbers[0])
        formulas: list[Formula] = [
            *self.rate_formulas(step),
            (f"m ← {BETA1} m + 0.1 g",),
            (f"v ← {BETA2} v + 0.001 g²",),
            (f"Δ = η · m/(1 − {BETA1}^{k}) ./ (√(v/(1 − {BETA2}^{k})) + {EPSILON}), η =", step.rate),
        ]
        for number in reversed(range(len(step.before.layers))):
            old, new, mark = step.before.layers[number], step.after.layers[number], step.mark(number)
            name, (g, m, v) = old.names(mark), (step.memory[each][number] for each in "gmv")
            decay = f" − λ·{step.size}/Q·W{mark}" * bool(self.decay and isinstance(old, Dense))
            formulas += [
                (f"g{mark} = δ{mark} {sensitivity(step, number)}{decay} =", g),
                (f"m{mark} =", m),
                (f"v{mark} =", v),
                addition(name, old.Wb, new.Wb),
            ]
        return [*forward(step), *backward(step), learning(step, formulas)]
