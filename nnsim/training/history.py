"""What a run remembers of its way: checkpoints to replay from, the error curve and the weights' path."""

from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from nnsim.rules.state import Plan, State, Trace, trace
from nnsim.training.experiment import Experiment

CURVE_DENSITY = 2**17
PATH_DENSITY = 256
PATH_BYTES = 16_000_000
CHECKPOINT_BYTES = 24_000_000
MOST_CHECKPOINTS = 4096


@dataclass(eq=False)
class History:
    curve: Trace
    path: Trace
    checkpoints: dict[int, State] = field(default_factory=dict)
    """By step, each from before the edit at that step."""
    saved: dict[int, State] = field(default_factory=dict)
    """Checkpoints from a project file. They are never thinned out, and a replay has to agree with them."""
    reached: int = 0
    overflow: int | None = None
    """The last step that a diverging run can make."""

    @classmethod
    def starting_at(cls, state: State, plan: Plan) -> History:
        # A trace of density d holds fewer than 25·d rows in any run that a person would wait for.
        density = 0 if plan.sparse else min(PATH_DENSITY, PATH_BYTES // (25 * state.weights.nbytes))
        weights = state.weights[None] if density else np.empty((1, 0))
        names = ("sse", "validation", "test") if plan.validation + plan.test else ("sse",)
        errors = np.array([[state.clock[name][0] for name in names] + [0] * plan.noted])
        start = np.zeros(1)
        return cls(trace(start, errors, CURVE_DENSITY), trace(start, weights, max(density, 1)), {0: state.copy()})

    def latest(self, step: int) -> State:
        """The last checkpoint at or before a step."""
        known = self.checkpoints | self.saved
        return known[max(at for at in known if at <= step)]

    def keep(self, state: State) -> None:
        self.checkpoints[state.step] = state.copy()
        room = max(2, min(MOST_CHECKPOINTS, CHECKPOINT_BYTES // state.nbytes))
        if len(self.checkpoints) > room:
            self.thin(room // 2, state.step)

    def thin(self, count: int, also: int) -> None:
        """Leave so many checkpoints, spread evenly over the run, and the one at the step `also`."""
        spacing = self.reached // count + 1
        first_of_each = {at // spacing: at for at in sorted(self.checkpoints, reverse=True)}
        self.checkpoints = {at: self.checkpoints[at] for at in (*first_of_each.values(), also)}

    def carried_over(self, old: Experiment, new: Experiment) -> History | None:
        """The part that also holds for the new experiment, or None if that starts another run."""
        same_start = (old.problem, old.network, old.rule) == (new.problem, new.network, new.rule)
        before, now = old.plan(), new.plan()
        as_patient = before.patience == now.patience == 0 or 0 < before.patience <= now.patience
        if not (same_start and before.seed == now.seed and as_patient):
            return None
        per_epoch = before.steps_per_epoch
        differing = (pair for pair in zip_longest(old.edits, new.edits) if pair[0] is not pair[1])
        changed = [edit.step for pair in differing for edit in pair if edit]
        step = min(self.reached, new.training.epochs * per_epoch, *changed)
        if new.training.goal > old.training.goal:
            # Past the dense part of the curve, an epoch that met the goal may not have been noted.
            errors = self.curve.filled()[1][:CURVE_DENSITY, 0]
            met = np.flatnonzero(errors <= new.training.goal)
            step = min(step, per_epoch * int(met[0] if met.size else CURVE_DENSITY - 1))
        return History(
            self.curve.until(step // per_epoch),
            self.path.until(step),
            {at: state for at, state in self.checkpoints.items() if at <= step},
            {at: state for at, state in self.saved.items() if at <= step},
            step,
            self.overflow if step == self.overflow and step not in changed else None,
        )

    @property
    def nbytes(self) -> int:
        return self.curve.rows.nbytes + self.path.rows.nbytes + len(self.checkpoints) * self.checkpoints[0].nbytes
