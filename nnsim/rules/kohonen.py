"""Kohonen's rule: the winner moves towards the sample, and on a map its neighbours do too."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part, u
from nnsim.core.messages import listed, tr
from nnsim.core.numbers import significant
from nnsim.core.settings import AUTO, Real, setting
from nnsim.network.layer import Formula
from nnsim.network.network import Network
from nnsim.network.winner import Winner
from nnsim.rules.competition import Competition, Field, leave, move, nearest
from nnsim.rules.driver import compiled_driver
from nnsim.rules.explanation import Phase, Stage, Step, column, forward
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case
from nnsim.rules.state import Plan, State
from nnsim.rules.stepwise import settle

FORGETTING = 0.01
"""The weight of the newest sample in a unit's share of the wins."""
LEAST_PULL, LAST_RADIUS = 1e-9, 0.35
RADIUS, SHARES = range(2)
"""Among the numbers: the step's radius; each unit's share of the wins, less 1/N; and each one's handicap."""


class Work(NamedTuple):
    field: Field
    rows: int
    columns: int
    pulls: Array
    """h at 0, 1, 2, … places from the winner along a row or a column."""
    radius: float
    halving: float
    conscience: float
    samples: int
    batch: int


@part
def fair_winner(work: Work, numbers: Array, record: bool) -> int:
    """The nearest, once each has been handicapped for winning more than its share."""
    squares, units, winner, least = work.field.squares, len(work.field.W), 0, np.inf
    for s in range(units):
        handicap = work.conscience * numbers[SHARES + s]
        if record:
            numbers[SHARES + units + s] = handicap
        if squares[s] + handicap < least:
            winner, least = s, squares[s] + handicap
    for s in range(units):
        numbers[SHARES + s] += FORGETTING * ((1.0 if s == winner else 0.0) - 1 / units - numbers[SHARES + s])
    return winner


@part
def spread(pulls: Array, radius: float) -> int:
    """Fill in exp(−d²/2r²) for d = 0, 1, … while it counts. Returns the last such d."""
    factor = np.exp(-0.5 / radius**2) if radius > 0.1 else 0.0
    pulls[0], square, reach = 1.0, factor * factor, 0
    while reach + 1 < len(pulls) and pulls[reach] * factor >= LEAST_PULL:
        pulls[reach + 1] = pulls[reach] * factor
        reach, factor = reach + 1, factor * square
    return reach


@part
def learn(work: Work, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    field, columns, error, reach = work.field, work.columns, 0.0, 0
    if work.radius:
        steps = state.clock[0]["epoch"] * -(-work.samples // work.batch) + first // work.batch
        state.numbers[RADIUS] = work.radius * np.exp(-np.log(2) * steps / work.halving)
        reach = spread(work.pulls, state.numbers[RADIUS])
    for i in range(size):
        q = int(order[u(first + i)])
        winner, recorded = nearest(field, q), record and i < len(state.samples)
        error += field.squares[winner]
        if work.conscience:
            winner = fair_winner(work, state.numbers, i == 0)
        if recorded:
            leave(field, state, i, q, winner)
        row, column = divmod(winner, columns)
        for r in range(max(row - reach, 0), min(row + reach + 1, work.rows)):
            for c in range(max(column - reach, 0), min(column + reach + 1, columns)):
                h = work.pulls[u(abs(r - row))] * work.pulls[u(abs(c - column))]
                move(field, r * columns + c, q, rate * h)
                if recorded:
                    state.delta[i, r * columns + c] = h
    if not field.direct:
        settle(state.weights, field.change, field.free)
    return error


@part
def measure(work: Work, first: int, last: int, by_output: Array) -> float:
    error = 0.0
    for q in range(first, last):
        error += work.field.squares[nearest(work.field, q)]
    return error


def _grid(network: Network) -> tuple[int, int] | None:
    layer = network.layers[0]
    assert isinstance(layer, Winner)
    return layer.grid


@dataclass(frozen=True)
class Kohonen(Competition):
    name = "kohonen"
    title = tr("Kohonen")
    teacher, numbers, numbers_per_unit = False, 1, 2
    advance = compiled_driver(learn, measure)

    radius: float = setting(
        AUTO,
        Real(),
        tr("Radius r"),
        tr("A unit d places from the winner moves by the share h = exp(−d²/2r²). With 0, only the winner moves."),
        main=True,
        live=True,
        applies=lambda settings: settings["kind"] == "som" or settings["radius"] > 0,
        follows=("hidden",),
    )
    halving: float = setting(
        AUTO,
        Real(strict=True),
        tr("Halving time"),
        tr("The steps in which the radius falls to half."),
        live=True,
        applies=lambda settings: settings["radius"] > 0,
        follows=("hidden", "radius", "batch"),
    )
    conscience: float = setting(
        0,
        Real(),
        tr("Conscience γ"),
        tr("Adds γ·(its recent share of the wins − 1/N) to each unit's squared distance, so that all get their turn."),
        live=True,
    )

    @classmethod
    def suits(cls, network: Network) -> bool:
        return isinstance(network.layers[-1], Winner)

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        grid = _grid(case.problem.network)
        radius = case.given.get("radius", max(grid) / 2 if grid else 0)
        batch = case.given.get("batch", 1)
        steps = case.epochs * case.problem.samples / (batch if isinstance(batch, int) else case.problem.samples)
        halving = max(steps, 1) / max(np.log2(max(radius, 1) / LAST_RADIUS), 1)
        return super().defaults(case) | {"radius": radius, "halving": significant(halving, 2)}

    def default_rate(self, problem: Problem) -> float:
        return significant(0.5 / self.batch_size(problem), 2)

    def plan(self, problem: Problem) -> Plan:
        # A map with a unit on every sample starts with an error of 0, but is not ordered.
        return super().plan(problem)._replace(min_epochs=int(self.radius > 0))

    def prepare(self, problem: Problem, state: State) -> Work:
        rows, columns = _grid(problem.network) or (1, problem.network.layers[0].units)
        settings = self.radius, self.halving, self.conscience, problem.samples, self.batch_size(problem)
        return Work(self.field(problem, state), rows, columns, np.ones(max(rows, columns)), *settings)

    def explain(self, step: Step) -> list[Phase]:
        present, distances, _ = forward(step)
        n, winners = step.signals.n[0], step.signals.a[0].argmax(axis=0) + 1
        contest: list[Formula] = [(tr("unit {units}", "units {units}", n=len(winners), units=listed(winners, 8)),)]
        if self.conscience:
            handicaps, squares = column(step.numbers[SHARES + len(n) :]), n[:, :1] ** 2
            contest.insert(0, (tr("n² + γ·(share − 1/N) ="), squares, "+", handicaps, "=", squares + handicaps))
        if self.radius:
            h = step.delta[0][:, 0].reshape(_grid(step.before) or (1, -1))
            around = tuple(slice(max(at - 1, 0), at + 2) for at in divmod(int(winners[0]) - 1, h.shape[1]))
            contest += [("r =", step.numbers[RADIUS]), (tr("around it, h = exp(−d²/2r²) ="), h[around])]
        winner = Phase(Stage.OUTPUT, tr("Winner"), contest)
        return [present, replace(distances, title=tr("Distance")), winner, self.moves(step, "h " * bool(self.radius))]
