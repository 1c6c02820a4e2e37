"""Oja's rule, in Sanger's form for several outputs: Δwᵢ = η aᵢ (p − Σⱼ≤ᵢ aⱼ wⱼ). It finds the principal axes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part, u
from nnsim.core.messages import tr
from nnsim.core.settings import ALL
from nnsim.core.vectors import add, aligned, copy, dot
from nnsim.network.dense import Axes
from nnsim.network.layer import Formula
from nnsim.network.network import Network
from nnsim.rules.driver import compiled_driver
from nnsim.rules.explanation import Phase, Step, addition, forward, learning
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case
from nnsim.rules.state import State
from nnsim.rules.stepwise import MAXLINLR, Stepwise, settle


class Work(NamedTuple):
    W: Array
    Z: Array
    a: Array
    rest: Array
    """What the outputs so far leave of the input."""
    change: Array
    free: Array


@part
def explained(work: Work, q: int, rate: float) -> float:
    """Take each output's share off sample q, and add up the changes. Returns the squared length that is left."""
    width = len(work.rest)
    copy(width, work.rest, 0, work.Z, q * width)
    for s in range(len(work.W)):
        work.a[s] = a = dot(width, work.W, s * width, work.Z, q * width)
        add(width, work.rest, 0, -a, work.W, s * width)
        if rate:
            add(width, work.change, s * width, rate * a, work.rest, 0)
    return dot(width, work.rest, 0, work.rest, 0)


@part
def learn(work: Work, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    squares = 0.0
    for i in range(size):
        q = int(order[u(first + i)])
        squares += explained(work, q, rate)
        if record and i < len(state.samples):
            state.samples[i] = q
            for s in range(len(work.W)):
                state.n[i, s] = state.a[i, s] = work.a[s]
    settle(state.weights, work.change, work.free)
    return squares


@part
def measure(work: Work, first: int, last: int, by_output: Array) -> float:
    error = 0.0
    for q in range(first, last):
        error += explained(work, q, 0.0)
    return error


@dataclass(frozen=True)
class Oja(Stepwise):
    name = "oja"
    title = tr("Oja")
    outputs, teacher, start, patience = ("purelin",), False, "small", 0
    advance = compiled_driver(learn, measure)

    @classmethod
    def suits(cls, network: Network) -> bool:
        return isinstance(network.layers[0], Axes)

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        return {"batch": ALL}

    def default_rate(self, problem: Problem) -> float | str:
        return "0.5" + MAXLINLR

    def prepare(self, problem: Problem, state: State) -> Work:
        layer, free = problem.network.layers[0], problem.network.free
        W = state.weights.reshape(layer.units, -1)
        return Work(W, problem.padded_Z, aligned(layer.units), aligned(layer.stride), aligned(W.size), free)

    def explain(self, step: Step) -> list[Phase]:
        old, new, a, A = step.before.layers[0].W, step.after.layers[0].W, step.signals.a[0], step.symbol("a")
        own = f"tril({A} {A}ᵀ)" if len(old) > 1 else f"{A} {A}ᵀ"
        symbols = f"ΔW = η ({A} {step.p}ᵀ − {own} W) ="
        numbers: Formula = (step.rate, "·", "(", a @ step.signals.x.T, "−", np.tril(a @ a.T), "·", old, ")", "=")
        formulas = [
            *self.rate_formulas(step),
            (symbols, *(numbers if step.size == len(step.samples) else ()), new - old),
            addition("W", old, new, "ΔW"),
        ]
        return [*forward(step), learning(step, formulas)]
