"""Simulated annealing: disturb one neuron's weights, and keep that with probability min(1, exp(−ΔSSE/temperature))."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.compiled import part
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.numbers import significant
from nnsim.core.settings import Real, setting
from nnsim.core.vectors import clear
from nnsim.network.layer import Formula
from nnsim.network.network import Network, Weight
from nnsim.network.winner import Winner
from nnsim.rules import passes, plain
from nnsim.rules.cooling import Cooling
from nnsim.rules.driver import compiled_driver
from nnsim.rules.explanation import Phase, Stage, Step, forward, held_note
from nnsim.rules.gradient import units_stall
from nnsim.rules.problem import Problem
from nnsim.rules.randomness import chance, stream
from nnsim.rules.rule import Case, Records
from nnsim.rules.state import Loop, Plan, State, capped

TEMPERATURE, TRIED, KEPT, OLD, CHANCE = range(5)
LONGEST_MOVE = 8
"""In weights. A neuron with more has only as many of them, side by side, disturbed at a time."""


class Work(NamedTuple):
    net: Any
    """What the SSE is measured with."""
    places: Indices
    """Of the free weights."""
    groups: Indices
    """Where each group that moves together starts among them, and where the last ends."""
    bounds: Array
    """For each weight. A hard limit's could wander off with no change in the error, and never find back."""
    sse: Array
    """One number: that of the training samples after the step."""
    temperature: float
    cooling: float
    reach: float


def annealer(error: Callable[..., float]) -> tuple[Callable[..., float], Callable[..., float]]:
    """`learn` and `measure`, around a way to take the SSE."""

    @part
    def learn(work: Work, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
        clock, numbers, weights, moves = state.clock[0], state.numbers, state.weights, state.memory
        random, old = stream(clock["seed"], clock["epoch"]), clock["sse"]
        group = int(chance(random, 0) * (len(work.groups) - 1))
        # Most moves are long enough to leave a plateau, and some short enough to settle in a hollow.
        spread = work.reach * 0.001 ** (chance(random, 1) ** 2)
        clear(len(weights), moves, 0)
        for i in range(work.groups[group], work.groups[group + 1]):
            place, move = work.places[i], spread * (2 * chance(random, 3 + i) - 1)
            inside = abs(weights[place] + move) <= max(work.bounds[place], abs(weights[place]))
            moves[0, place] = move if inside else -move
            weights[place] += moves[0, place]
        tried = capped(error(work.net, 0, size, numbers[:0]))
        temperature = max(work.temperature * work.cooling ** float(clock["epoch"]), 1e-300)
        kept = tried - old < -temperature * np.log(chance(random, 2))
        if not kept:
            for i in range(work.groups[group], work.groups[group + 1]):
                weights[work.places[i]] = state.before[work.places[i]]
        for i in range(len(state.samples)):
            state.samples[i] = i
        numbers[TEMPERATURE], numbers[TRIED], numbers[KEPT] = temperature, tried, 1.0 if kept else 0.0
        numbers[OLD], numbers[CHANCE], work.sse[0] = old, chance(random, 2), tried if kept else old
        return 0.0

    @part
    def measure(work: Work, first: int, last: int, by_output: Array) -> float:
        return float(work.sse[0]) if first == 0 else error(work.net, first, last, by_output)

    return learn, measure


_compiled, _plain = compiled_driver(*annealer(passes.measure)), plain.plain_driver(*annealer(plain.measure))


def _advance(work: Work, loop: Loop, until: int) -> int:
    return (_compiled if isinstance(work.net, passes.Chain) else _plain)(work, loop, until)


@dataclass(frozen=True)
class Annealing(Cooling):
    name = "annealing"
    title = tr("Simulated annealing")
    records, memory, numbers, noted = Records.NONE, ("move",), 5, ("temperature", "tried", "kept")
    patience, advance = 0, _advance

    reach: float = setting(
        2,
        Real(strict=True),
        tr("Reach"),
        tr("The most by which a move changes a weight. Each move draws its own limit, down to a thousandth of this."),
        live=True,
    )

    @classmethod
    def suits(cls, network: Network) -> bool:
        return network.corrected and not (isinstance(first := network.layers[0], Winner) and first.grows)

    @classmethod
    def stalls(cls, plain: Problem, scaled: Problem) -> bool:
        return units_stall(plain)

    @classmethod
    def usual_limits(cls, problem: Problem) -> dict[str, int]:
        network = problem.network
        nanoseconds = problem.samples * network.cost + plain.Plain.overhead * (not passes.can_chain(network))
        moves = min(2000 * network.free.sum(), 3e9 / nanoseconds, 100_000)
        return {"epochs": int(significant(max(moves, 1000), 1)), "patience": 0}

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        """At first, a move that gets one more sample wrong is often kept."""
        variance = (case.problem.T * case.problem.network.error_scale).var(axis=0).sum() or 1
        # The error of a hard limit moves in whole steps, so far below those all temperatures are alike.
        total = 4 if case.problem.network.layers[-1].activation.hard else 10_000
        fall = min(np.log(total) / max(case.epochs, 1), 0.5)
        return {"temperature": significant(variance, 2), "cooling": round(1 - significant(fall, 2), 15)}

    def plan(self, problem: Problem) -> Plan:
        if not problem.network.free.any():
            raise InputError(tr("rule: annealing needs a weight that is free to move."))
        return super().plan(problem)._replace(keep_best=True)

    def prepare(self, problem: Problem, state: State) -> Work:
        network = problem.network
        places = np.flatnonzero(network.free)
        sizes = np.concatenate([layer.free.sum(axis=1) for layer in network.layers])
        groups = [
            start
            for end, size in zip(sizes.cumsum(), sizes, strict=True)
            for start in range(end - size, end, LONGEST_MOVE)
        ]
        limits = [np.full(each.Wb.shape, self.reach if each.activation.hard else np.inf) for each in network.layers]
        bounds = network.with_matrices(limits).flat
        net = passes.chain(problem, state) if passes.can_chain(network) else plain.work_of(self, problem, state)
        starts = np.array([*groups, len(places)])
        return Work(net, places, starts, bounds, np.zeros(1), self.temperature, self.cooling, self.reach)

    def explain(self, step: Step) -> list[Phase]:
        temperature, tried, kept, old, drawn = step.numbers
        number = next((at for at, move in enumerate(step.memory["move"]) if move.any()), 0)
        layer, move = step.before.layers[number], step.memory["move"][number]
        row = int(move.any(axis=1).argmax())
        moved = np.flatnonzero(move[row])
        names = " ".join(step.before.weight_name(Weight(number, row, int(column))) for column in moved)
        w, change = layer.Wb[None, row, moved], move[None, row, moved]
        trial: list[Formula] = [(f"[{names}] + Δ =", w, "+", change, "=", w + change), ("SSE:", old, "→", tried)]
        verdict: list[Formula] = [(f"T = T₀ · cooling^{step.number - 1} =", temperature)]
        if tried > old:
            odds = float(np.exp(-min((tried - old) / temperature, 700)))
            verdict += [("exp(−ΔSSE/T) = exp(−", tried - old, "/", temperature, ") =", odds)]
            verdict += [(">" if kept else "≤", tr("the random number"), drawn)]
        verdict += [(tr("The move is kept.") if kept else tr("The move is refused."),), *held_note(step)]
        return [*forward(step), Phase(Stage.SEARCH, tr("Try"), trial), Phase(Stage.UPDATE, tr("Decide"), verdict)]
