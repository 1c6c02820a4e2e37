"""Levenberg-Marquardt: Δ = (JᵀJ + μI)⁻¹Jᵀe, with μ raised until the error falls."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.compiled import part, u
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.vectors import add, aligned, clear, copy, dot, dots, four_rows, padded
from nnsim.data.noise import is_smooth
from nnsim.network.activations import GENERAL
from nnsim.network.dense import Dense
from nnsim.network.layer import Formula
from nnsim.network.network import Network
from nnsim.rules import passes
from nnsim.rules.driver import compiled_driver
from nnsim.rules.explanation import Phase, Stage, Step, addition, forward, learning
from nnsim.rules.gradient import Gradient
from nnsim.rules.passes import Chain, loss
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case
from nnsim.rules.state import CONVERGED, HUGE, Plan, State, capped

FIRST_MU, LEAST_MU, MOST_MU = 1e-3, 1e-20, 1e10
MOST_WEIGHTS = 3000
BLOCK = 128
"""Rows of J at a time: few enough to stay in the cache."""
MU, TRIES, OLD_LOSS, FIRST_TRY = range(4)
"""The numbers: μ for the next step; and of the last, its tries, the loss before, and μ and the loss of each try."""
MOST_TRIES = 32


class Work(NamedTuple):
    net: Chain
    decays: Array
    places: Indices
    """Of the free weights in the flat vector."""
    deltas: Indices
    sources: Indices
    """For each free weight, where its δ and its ∂n/∂w stand."""
    Jt: Array
    """A block of Jᵀ, with the errors as a last row."""
    gram: Array
    """The lower triangle of JᵀJ, with Jᵀe as a last row."""
    factor: Array
    unit: Array
    """An error of 1 at one output."""
    delta: Array
    spare: Array
    """The weights before a try."""
    sse: Array
    """One number: that of the training samples after the step, which its last try has worked out already."""


@part
def learn(work: Work, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    net, numbers, count, width = work.net, state.numbers, len(work.places), len(work.spare)
    squares = normal_equations(work, state, size)
    old_loss = work.gram[count, count]
    for i in range(count):
        place = work.places[i]
        decay, weight = work.decays[place], net.weights[place]
        work.gram[i, i] += decay
        work.gram[count, i] -= decay * weight
        old_loss += decay * weight**2
        state.memory[0, place] = work.gram[count, i]
    copy(width, work.spare, 0, net.weights, 0)
    mu, tries, new_loss = numbers[MU] if numbers[MU] else FIRST_MU, 0, np.inf
    while not new_loss < old_loss and mu <= MOST_MU and tries < MOST_TRIES:
        new_loss = np.inf
        if solve(work.gram, mu, work.factor):
            for i in range(count):
                net.weights[work.places[i]] += work.factor[count, i]
            new_loss, work.sse[0] = loss(net, size, work.decays)
        numbers[FIRST_TRY + 2 * tries], numbers[FIRST_TRY + 2 * tries + 1] = mu, capped(new_loss)
        tries += 1
        if not new_loss < old_loss:
            copy(width, net.weights, 0, work.spare, 0)
            mu *= 10
    numbers[MU], numbers[TRIES], numbers[OLD_LOSS] = max(mu / 10, LEAST_MU), tries, old_loss
    if not new_loss < old_loss:
        state.clock[0]["ended"], work.sse[0] = CONVERGED, squares
    return squares


@part
def normal_equations(work: Work, state: State, samples: int) -> float:
    """Fill `gram`. A row of J is δ·aᵀ for an error of 1 at one output."""
    net, Jt, count = work.net, work.Jt, len(work.places)
    clear(work.gram.size, work.gram, 0)
    squares, row, outputs = 0.0, 0, len(net.e)
    for q in range(samples):
        squares += passes.forward(net, q)
        for s in range(outputs):
            work.unit[s] = 1.0
            passes.backward(net, work.unit)
            work.unit[s] = 0.0
            for i in range(u(count)):
                Jt[i, u(row)] = net.delta[u(work.deltas[i])] * net.a[u(work.sources[i])]
            Jt[count, row] = net.e[s]
            row += 1
            if row == BLOCK or (q == samples - 1 and s == outputs - 1):
                add_products(work.gram, Jt, row)
                row = 0
            if q < len(state.samples):  # for the explanation: the real δ is these, weighed by the errors
                add(len(work.delta), work.delta, 0, net.e[s], net.delta, 0)
        if q < len(state.samples):
            passes.leave(net, work.delta, state, q, q)
            clear(len(work.delta), work.delta, 0)
    return squares


@part
def add_products(gram: Array, Jt: Array, columns: int) -> None:
    stride, width, last = Jt.shape[1], padded(columns), len(Jt) - 1
    for i in range(len(Jt)):
        for k in range(columns, width):
            Jt[i, k] = 0.0
    for i in range(len(Jt)):
        for j in range(0, i + 1, 4):
            products = dots(width, Jt, i * stride, Jt, four_rows(j * stride, stride, last * stride))
            for k in range(4):
                gram[u(i), u(j + k)] += products[k]


@part
def solve(gram: Array, mu: float, L: Array) -> bool:
    """Cholesky's method on JᵀJ + μI. False if rounding leaves a pivot that is not positive.

    L gets the inverses on its diagonal, and Δ in its last row.
    """
    count, stride = len(L) - 1, L.shape[1]
    clear(L.size, L, 0)
    for j in range(count):
        width = padded(j + 1)
        pivot = gram[j, j] + mu - dot(width, L, j * stride, L, j * stride)
        if not pivot > 0:
            return False
        inverse = 1 / np.sqrt(pivot)
        # The last row, Jᵀe, is thereby solved for L as well.
        for i in range(j + 1, count + 1, 4):
            products = dots(width, L, j * stride, L, four_rows(i * stride, stride, count * stride))
            for k in range(4):
                if i + k <= count:
                    L[u(i + k), u(j)] = (gram[u(i + k), u(j)] - products[k]) * inverse
        L[j, j] = inverse
    for j in range(count - 1, -1, -1):
        change = L[count, j] * L[j, j]
        add(padded(j + 1), L, count * stride, -change, L, j * stride)
        L[count, j] = change
    return True


@part
def measure(work: Work, first: int, last: int, by_output: Array) -> float:
    return float(work.sse[0]) if first == 0 else passes.measure(work.net, first, last, by_output)


@dataclass(frozen=True)
class LevenbergMarquardt(Gradient):
    name = "levenberg-marquardt"
    title = tr("Levenberg-Marquardt")
    memory = ("gradient",)
    numbers = FIRST_TRY + 2 * MOST_TRIES
    outputs = tuple(name for name in GENERAL if name != "softmax")
    needs_smooth, patience = True, 20
    advance = compiled_driver(learn, measure)

    @classmethod
    def fit_for(cls, case: Case) -> bool:
        """For small, smooth fits. On noisy data it is too quick to learn the training samples by heart."""
        problem, network = case.problem, case.problem.network
        work = problem.samples * len(network.outputs) * network.free.sum() ** 2
        small = network.free.sum() <= 500 and work <= 1e9
        few_units = problem.data.series and not network.coding and network.layers[0].units <= 10
        return bool(small and (case.by_the_book or few_units or is_smooth(problem.data, network.coding)))

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        # It gets to the minimum, where more decay would have flattened the steep neurons that a curve needs.
        return {"decay": cls.usual_decay(case, 0.008)}

    @classmethod
    def get_small_table_training(cls, network: Network) -> dict[str, Any]:
        # From large weights, the first step under a strong decay can land on the saddle point at 0.
        is_shallow_regression = len(network.layers) == 2 and type(network.layers[0]) is Dense and not network.coding
        return {"epochs": 200} | ({"init": "small"} if is_shallow_regression and network.input_scaling else {})

    def plan(self, problem: Problem) -> Plan:
        if (count := int(problem.network.free.sum())) > MOST_WEIGHTS:
            raise InputError(
                tr(
                    "rule: {count:,} weights are over Levenberg-Marquardt's limit of {limit:,}. Use the rule adam.",
                    count=count,
                    limit=MOST_WEIGHTS,
                )
            )
        return super().plan(problem)

    def prepare(self, problem: Problem, state: State) -> Work:
        network, net = problem.network, passes.chain(problem, state)
        places = np.flatnonzero(network.free)
        layers = net.layers[np.searchsorted(network.starts, places, side="right") - 1]
        rows, columns = np.divmod(places - layers["start"], layers["stride"])
        size = len(places) + 1
        # Rows a whole power of two apart would evict each other from the cache.
        Jt, gram, factor = aligned(size, BLOCK + 8), aligned(size, padded(size)), aligned(size, padded(size))
        unit, spare = aligned(len(net.e)), aligned(len(state.weights))
        return Work(
            net,
            self.decays(network),
            places,
            layers["place"] + rows,
            layers["slopes"] + rows * layers["spacing"] + columns,
            Jt,
            gram,
            factor,
            unit,
            aligned(len(net.delta)),
            spare,
            np.zeros(1),
        )

    def explain(self, step: Step) -> list[Phase]:
        network, numbers, error = step.before, step.numbers, "Σe²" + " + λΣw²" * bool(self.decay)
        shape = {"rows": step.size * len(network.outputs), "columns": int(network.free.sum())}
        slopes: list[Formula] = [(tr("J = ∂a/∂w is {rows:,}×{columns:,}", **shape),)]
        changes: list[Formula] = []
        for number, (old, new) in enumerate(zip(network.layers, step.after.layers, strict=True)):
            mark = step.mark(number)
            name = old.names(mark)
            slopes.append((f"Jᵀe{' − λw' * bool(self.decay)}, {name}:", step.memory["gradient"][number]))
            changes.append(addition(name, old.Wb, new.Wb))
        tries: list[Formula] = [
            (f"Δ = (JᵀJ + {'(μ + λ)' if self.decay else 'μ'}I)⁻¹ (Jᵀe{' − λw' * bool(self.decay)})",),
            (f"{error} =", numbers[OLD_LOSS]),
        ]
        for mu, result in numbers[FIRST_TRY:].reshape(-1, 2)[: int(numbers[TRIES])]:
            verdict = tr("taken; next μ × 0.1") if result < numbers[OLD_LOSS] else tr("rejected")
            tries.append(("μ =", mu, "→", result if result < HUGE else "∞", verdict))
        return [*forward(step), Phase(Stage.SEARCH, tr("Jacobian"), slopes), learning(step, tries + changes)]
