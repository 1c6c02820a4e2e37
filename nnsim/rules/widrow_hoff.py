"""The Widrow-Hoff rule: gradient descent on ½·SSE for a linear layer. One sample a step is LMS."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.core.messages import tr
from nnsim.core.numbers import significant
from nnsim.core.settings import ALL
from nnsim.network.layer import Formula
from nnsim.rules import sparse, summed
from nnsim.rules.correction import Correction
from nnsim.rules.explanation import Step
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case
from nnsim.rules.state import Loop, Plan, State
from nnsim.rules.stepwise import MAXLINLR


def _advance(work: Any, loop: Loop, until: int) -> int:
    if isinstance(work, sparse.Cells):
        return sparse.advance(work, loop, until)
    return (summed.advance if isinstance(work, summed.Summed) else Correction.advance)(work, loop, until)


@dataclass(frozen=True)
class WidrowHoff(Correction):
    name = "widrow-hoff"
    title = tr("Widrow-Hoff")
    outputs, norm_power = ("purelin",), 2
    advance = _advance

    @classmethod
    def fit_for(cls, case: Case) -> bool:
        # At maxlinlr the slowest direction shrinks by e in `condition` epochs.
        return (case.by_the_book and not case.is_small_table) or 10 * case.problem.condition <= case.epochs

    @classmethod
    def usual_limits(cls, problem: Problem) -> dict[str, int]:
        """A table has weights enough to learn noise by heart."""
        return {"epochs": 200, "patience": 10} if problem.network.tiling else super().usual_limits(problem)

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        return {"batch": 1, "normalize": True} if case.problem.network.tiling else {"batch": ALL}

    def plan(self, problem: Problem) -> Plan:
        return super().plan(problem)._replace(sparse=bool(problem.network.tiling))

    def prepare(self, problem: Problem, state: State) -> Any:
        if problem.network.tiling:
            return sparse.cells(problem, state, self.batch_size(problem), self.normalize)
        layer = super().prepare(problem, state)
        whole = self.batch_size(problem) == problem.samples and not self.normalize
        return summed.summed(layer, problem) if whole and summed.is_worthwhile(problem) else layer

    def changes(self, step: Step) -> list[Formula]:
        return sparse.cell_updates(step, self.normalize) if step.before.tiling else super().changes(step)

    def default_rate(self, problem: Problem) -> float | str:
        if problem.network.tiling and self.batch == 1:
            return 0.25 if self.normalize else significant(0.25 / problem.squared_lengths[0], 2)
        # No part of the samples is steeper than all of them, so this is stable for every batch size.
        if self.normalize:
            return significant(1 / problem.normalized_curvatures[-1], 3)
        return "1" + MAXLINLR

    def stable_rate(self, problem: Problem) -> tuple[float, bool]:
        batch = self.batch_size(problem)
        longest = batch if self.normalize else np.partition(problem.squared_lengths, -batch)[-batch:].sum()
        if batch == 1 < problem.samples:
            return float(2 / (longest or 1)), False
        steepest = (problem.normalized_curvatures if self.normalize else problem.curvatures)[-1]
        if batch == problem.samples:
            return float(2 / steepest), True
        return float(2 / min(steepest, longest or 1)), False
