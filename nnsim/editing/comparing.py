"""Keep runs beside the present one, branch from it, and go back to one that was kept."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.editing.edits import change
from nnsim.training.cross_validation import collect_metrics
from nnsim.training.experiment import Experiment
from nnsim.training.record import Kept
from nnsim.training.run import Run

MOST_KEPT, KEPT_CHECKPOINTS = 12, 8


def set_aside(run: Run) -> Kept:
    """A copy of the run, as far as it has ever come."""
    copy = run.revised(replace(run.experiment, kept=()))
    copy.seek(copy.history.reached).history.keep(copy.checkpoint)
    copy.history.thin(KEPT_CHECKPOINTS, copy.steps)
    # Keeping a run, as opening a project does, must not train folds.
    metrics = collect_metrics(copy.experiment, copy.network)
    return Kept(**vars(copy.record), history=copy.history, metrics=metrics)


def reopened(kept: Kept) -> Run:
    return Run(kept.experiment, kept.history.carried_over(kept.experiment, kept.experiment), kept.steps)


def keep(run: Run) -> Experiment:
    others = run.experiment.kept
    if is_among(run, others):
        return run.experiment
    if len(others) >= MOST_KEPT:
        raise InputError(tr("{n} runs are kept already, which is the limit. Forget one first.", n=MOST_KEPT))
    return replace(run.experiment, kept=(*others, set_aside(run)))


def is_among(run: Run, others: Iterable[Kept]) -> bool:
    own = run.experiment
    return any(
        (kept.steps, kept.experiment.network, kept.experiment.edits, kept.experiment.settings())
        == (run.history.reached, own.network, own.edits, own.settings())
        for kept in others
    )


def forget(run: Run, kept: Kept) -> Experiment:
    return replace(run.experiment, kept=tuple(other for other in run.experiment.kept if other is not kept))


def branch(run: Run, changes: Mapping[str, Any]) -> Experiment:
    """Keep the run, and go on from its present weights with other settings."""
    old, new = run.experiment, change(run, changes)
    # Another rule makes a new run, whose epochs count from 0 again.
    goes_on = run.steps and new.network is not old.network and _same_weights(new, run)
    origin = old.origin + run.steps / run.steps_per_epoch if goes_on else new.origin
    return replace(new, kept=keep(run).kept, origin=origin)


def take_up(run: Run, other: Run) -> Run:
    """Another run in this one's place, with the same kept runs beside it."""
    own = run.experiment
    if other.experiment.lineage is not own.lineage:
        raise InputError(tr("That run belongs to an experiment that is no longer open."))
    return other.revised(replace(other.experiment, kept=own.kept))


def _same_weights(experiment: Experiment, run: Run) -> bool:
    return experiment.network.flat.tobytes() == run.network.flat.tobytes()
