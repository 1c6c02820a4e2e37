"""Hebb's rule: ΔW = η t pᵀ. A Hopfield net stores its patterns so, as their own targets."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.core.arrays import Indices
from nnsim.core.messages import tr
from nnsim.core.settings import ALL
from nnsim.network.network import Network
from nnsim.network.symmetric import Symmetric
from nnsim.rules.explanation import (
    Phase,
    Stage,
    Step,
    decaying,
    forward,
    held_note,
    learning,
    present,
    updates,
)
from nnsim.rules.plain import Plain, Work
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case
from nnsim.rules.state import SOLVED, Plan, State
from nnsim.rules.stepwise import MAXLINLR, Decaying, LastLayer, Stepwise


@dataclass(frozen=True)
class Hebb(LastLayer, Decaying, Stepwise, Plain):
    name = "hebb"
    title = tr("Hebb")
    outputs, start, afresh, patience = ("purelin", "hardlims", "hardlim"), "zeros", True, 0

    @classmethod
    def suits(cls, network: Network) -> bool:
        last = network.layers[-1]
        return not last.stochastic if isinstance(last, Symmetric) else super().suits(network) and not network.tiling

    @classmethod
    def stalls(cls, plain: Problem, scaled: Problem) -> bool:
        return False

    @classmethod
    def usual_limits(cls, problem: Problem) -> dict[str, int]:
        return {"epochs": 1, "patience": 0}

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        # A sum over many samples would be far too large for a linear output.
        plain = case.by_the_book or case.problem.network.layers[-1].activation.hard
        return {
            "batch": 1 if case.by_the_book else ALL,
            "order": "given",
            "decay": 0,
            "rate": 1 if plain else "1" + MAXLINLR,
        }

    def remarks(self, network: Network) -> list[str]:
        words = tr(
            "Hebb's rule only adds the samples up, and recalls them well only if their inputs are near orthogonal. "
            "The rule least-squares allows for their overlap."
        )
        return super().remarks(network) + [words] * network.taught

    def plan(self, problem: Problem) -> Plan:
        return super().plan(problem)._replace(ending=SOLVED)

    def learn(self, work: Work, state: State, samples: Indices, rate: float) -> None:
        problem, Wb = work.problem, work.matrices[-1]
        layer = problem.network.layers[-1]
        # A symmetric layer's inputs are its targets, which are exactly ±1.
        Z = problem.Z if problem.network.corrected else problem.T
        change = np.dot(problem.T[samples].T, Z[samples])
        change *= rate
        if self.decay:
            change[:, : layer.inputs] -= self.decay * Wb[:, : layer.inputs]
        np.add(Wb, change, out=Wb, where=layer.free)

    @property
    def uses_error(self) -> bool:
        return False

    def explain(self, step: Step) -> list[Phase]:
        number, layer = len(step.before.layers) - 1, step.before.layers[-1]
        decay = [(" − λ{}", -self.decay, decaying(layer))] if self.decay else []
        formulas = self.rate_formulas(step) + updates(step, number, step.before.scaled_targets(step.T), step.t, decay)
        if step.before.corrected:
            phases = [phase for phase in forward(step) if phase.stage is not Stage.ERROR]
            return [*phases, learning(step, formulas)]
        formulas += [*held_note(step), (tr("The diagonal stays 0."),)]
        return [present(step), Phase(Stage.UPDATE, tr("Store"), formulas)]
