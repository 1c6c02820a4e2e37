"""Learning vector quantisation: the winner moves towards a sample of its own class, and away from any other."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part, u
from nnsim.core.messages import tr
from nnsim.core.numbers import significant
from nnsim.network.layer import Formula
from nnsim.network.network import Network
from nnsim.network.winner import Winner
from nnsim.rules.competition import Competition, Field, leave, move, nearest
from nnsim.rules.driver import compiled_driver
from nnsim.rules.explanation import Phase, Stage, Step, forward
from nnsim.rules.problem import Problem
from nnsim.rules.state import State
from nnsim.rules.stepwise import settle


class Work(NamedTuple):
    field: Field
    classes: Array
    """W2: a column of targets for each prototype."""
    T: Array


@part
def missed(work: Work, q: int, winner: int) -> float:
    squares = 0.0
    for s in range(len(work.classes)):
        squares += (work.T[q, s] - work.classes[s, winner]) ** 2
    return squares


@part
def learn(work: Work, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    field, squares = work.field, 0.0
    for i in range(size):
        q = int(order[u(first + i)])
        winner = nearest(field, q)
        error = missed(work, q, winner)
        sign, squares = -1.0 if error else 1.0, squares + error
        move(field, winner, q, sign * rate)
        if record and i < len(state.samples):
            leave(field, state, i, q, winner)
            state.delta[i, winner] = sign
            for s in range(len(work.classes)):
                state.n[i, len(field.W) + s] = state.a[i, len(field.W) + s] = work.classes[s, winner]
                state.e[i, s] = work.T[q, s] - work.classes[s, winner]
    if not field.direct:
        settle(state.weights, field.change, field.free)
    return squares


@part
def measure(work: Work, first: int, last: int, by_output: Array) -> float:
    sse = 0.0
    for q in range(first, last):
        sse += missed(work, q, nearest(work.field, q))
    return sse


@dataclass(frozen=True)
class Lvq(Competition):
    name = "lvq"
    title = tr("LVQ rule")
    advance = compiled_driver(learn, measure)

    @classmethod
    def suits(cls, network: Network) -> bool:
        return isinstance(network.layers[0], Winner) and network.layers[-1].fixed

    def default_rate(self, problem: Problem) -> float:
        return significant(0.1 / self.batch_size(problem), 2)

    def prepare(self, problem: Problem, state: State) -> Work:
        classes = state.weights[problem.network.starts[1] :].reshape(len(problem.network.outputs), -1)
        return Work(self.field(problem, state), classes, problem.all_T)

    def explain(self, step: Step) -> list[Phase]:
        signs: list[Formula] = [
            (tr("h = +1 if the winner has the sample's class, else −1:"), step.delta[0].sum(axis=0))
        ]
        return [*forward(step), Phase(Stage.SEARCH, tr("Judge"), signs), self.moves(step, "h ")]
