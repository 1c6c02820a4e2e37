"""Memorise: store each sample, or only those that the stored ones get wrong."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, tr
from nnsim.core.settings import ALL, Flag, setting
from nnsim.network.distances import Finder
from nnsim.network.layer import Formula
from nnsim.network.network import Network
from nnsim.network.winner import Winner
from nnsim.rules.explanation import Phase, Stage, Step, forward
from nnsim.rules.plain import Plain, Work
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case
from nnsim.rules.state import SOLVED, Plan, State
from nnsim.rules.stepwise import Batched

SEEN, ADDED = range(2)
"""Samples, within the epoch."""


@dataclass(frozen=True)
class Memorize(Batched, Plain):
    name = "memorize"
    title = tr("Memorise")
    afresh, patience, numbers = True, 0, 2

    condense: bool = setting(
        False,
        Flag(),
        tr("Condense"),
        tr("Store only the samples that those stored so far get wrong, and go on until a pass adds none."),
        main=True,
    )

    @classmethod
    def suits(cls, network: Network) -> bool:
        return isinstance(first := network.layers[0], Winner) and first.grows

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        condense = case.given.get("condense")
        order = "shuffled" if condense and not case.by_the_book else "given"
        return {"batch": 1 if case.by_the_book or condense else ALL, "order": order}

    def plan(self, problem: Problem) -> Plan:
        if self.condense and not problem.network.coding:
            raise InputError(tr("condense: only a class can be simply wrong, and this is a fit."))
        if not problem.network.all_free:
            raise InputError(tr("frozen: this rule stores whole samples, so none of its weights can be frozen or cut."))
        return super().plan(problem)

    def learn(self, work: Work, state: State, samples: Indices, rate: float) -> None:
        """The last units are the places of the training samples, in their order."""
        problem, (stored, targets), counts = work.problem, work.matrices, state.numbers
        if counts[SEEN] >= problem.samples:  # a new epoch
            counts[:] = 0
        counts[SEEN] += len(samples)
        stored, targets = stored[-problem.samples :], targets[:, -problem.samples :]
        new = samples[stored[samples, -1] == 0]
        if self.condense and new.size:
            new = new[self._wrong(work, problem.Z[new, :-1], problem.T[new].T)]
        stored[new, :-1], stored[new, -1], targets[:, new] = problem.Z[new, :-1], 1, problem.T[new].T
        counts[ADDED] += len(new)
        if len(new):
            work.lately.clear()
        if counts[SEEN] >= problem.samples and not (self.condense and counts[ADDED]):
            state.clock["ended"] = SOLVED

    def _wrong(self, work: Work, points: Array, T: Array) -> np.ndarray:
        (stored, targets), network = work.matrices, work.problem.network
        layer, coding = network.layers[0], network.coding
        assert isinstance(layer, Winner) and coding
        if not work.lately:
            used = np.flatnonzero(stored[:, -1])
            work.lately.update(finder=Finder(stored[used, :-1], once=True), targets=targets[:, used])
        if not work.lately["targets"].size:
            return np.ones(len(points), bool)
        votes = work.lately["targets"][:, work.lately["finder"].nearest(points, layer.neighbors)].mean(axis=2)
        return np.asarray((coding.on(votes) != coding.on(T)).any(axis=0))

    @property
    def uses_error(self) -> bool:
        return self.condense

    def explain(self, step: Step) -> list[Phase]:
        present, *_, error = forward(step)
        (before, targets), after = step.before.layers, step.after.layers[0]
        assert isinstance(before, Winner)
        near = before.nearest(step.signals.x[:, :1])[0]
        search: list[Formula] = [(tr("Nothing is stored yet."),)]
        vote: list[Formula] = [("a =", step.signals.a[1])]
        if near.size:
            which = tr(
                "nearest to sample {number}: unit {units},",
                "nearest to sample {number}: units {units},",
                n=len(near),
                number=step.samples[0] + 1,
                units=listed(near + 1),
            )
            search = [(which, tr("at a distance of"), -step.signals.n[0][near, :1].T)]
            vote = [(tr("a = the mean of"), targets.W[:, near], "=", step.signals.a[1][:, :1])]
        added = np.flatnonzero(after.used & ~before.used) + 1
        words = (
            tr("Stored in unit {units}.", "Stored in units {units}.", n=len(added), units=listed(added[:9], 8))
            if added.size
            else tr("Not stored: it is answered rightly, or stored already.")
        )
        return [
            present,
            Phase(Stage.OUTPUT, tr("Neighbours"), search, 0),
            Phase(Stage.OUTPUT, tr("Vote"), vote, 1),
            error,
            Phase(Stage.UPDATE, tr("Store"), [(words,), (tr("{n:,} in all.", n=int(after.used.sum())),)]),
        ]
