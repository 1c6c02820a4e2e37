"""For rules whose step is a few large operations in numpy, and so needs no compiling."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.blas import one_blas_thread
from nnsim.network.network import Network
from nnsim.rules.driver import driver
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Records, Rule
from nnsim.rules.state import Loop, State


class Work(NamedTuple):
    rule: Any
    problem: Problem
    weights: Array
    matrices: list[Array]
    """Each layer's part of the weights."""
    known: dict[Any, Any]
    """Room for results that would only come out the same again."""
    lately: dict[Any, Any]
    """The same for those that depend on the weights. It is emptied whenever the run may have gone back."""

    @property
    def network(self) -> Network:
        return self.problem.network.with_flat(self.weights)


def work_of(rule: Rule, problem: Problem, state: State) -> Work:
    return Work(rule, problem, state.weights, problem.network.views(state.weights), {}, {})


def measure(work: Work, first: int, last: int, by_output: Array) -> float:
    if last <= first:
        return 0.0
    which, data, network = work.problem.rows[first:last], work.problem.data, work.network
    if len(by_output):
        by_output += network.compute_output_errors(data.P[:, which], data.T[:, which])
    return network.sse(data.P[:, which], data.T[:, which])


def plain_driver(learn: Callable[..., float], measure: Callable[..., float]) -> Callable[..., int]:
    drive = driver(learn, measure)

    def advance(work: Work, loop: Loop, until: int) -> int:
        with one_blas_thread(), np.errstate(all="ignore"):
            return drive(work, loop, until)

    return advance


def _advance(work: Work, loop: Loop, until: int) -> int:
    work.lately.clear()
    return _drive(work, loop, until)


def _learn(work: Work, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    samples = order[first : first + size].astype(np.intp)
    state.samples[:size] = samples[: len(state.samples)]
    work.rule.learn(work, state, samples, rate)
    return 0.0


def _measure(work: Work, first: int, last: int, by_output: Array) -> float:
    return measure(work, first, last, by_output) if len(by_output) else float(work.rule.measure(work, first, last))


_drive = plain_driver(_learn, _measure)


@dataclass(frozen=True)
class Plain(Rule):
    records, overhead = Records.NONE, 500_000
    advance = _advance

    def prepare(self, problem: Problem, state: State) -> Work:
        return work_of(self, problem, state)

    def learn(self, work: Work, state: State, samples: Indices, rate: float) -> None:
        """Make one step, in `work.matrices`, on these rows of the problem."""
        raise NotImplementedError

    def measure(self, work: Work, first: int, last: int) -> float:
        return measure(work, first, last, np.empty(0))
