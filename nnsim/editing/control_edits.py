"""Experiments whose samples come from a control loop, and their edits."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from nnsim.configuration.resolve import resolve_experiment
from nnsim.control.recording import inputs_for, labelled_states, recording, teachers_response
from nnsim.control.settings import PD, USER, Control
from nnsim.core.arrays import Array, frozen
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.settings import NONE
from nnsim.data.dataset import Dataset
from nnsim.editing.edits import with_like_data
from nnsim.editing.sample_edits import with_samples
from nnsim.editing.succession import inheriting
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run
from nnsim.training.settings import Usage, checked

BESIDE = {"kind": "cmac", "rule": "feedback-error", "split": NONE, "scale": "none", "levels": 40, "tilings": 10}
"""The usual network beside a PD controller."""


def controlled(
    control: Control, settings: Mapping[str, Any], weights: Mapping[str, object] | None = None
) -> Experiment:
    given = checked(settings)
    data = recording(control, Usage.of(given).data_seed)
    usual = BESIDE if control.teacher == PD else {"kind": "mlp"}
    if given.get("kind", usual["kind"]) != usual["kind"]:
        usual = {key: value for key, value in usual.items() if key in ("rule", "split")}
    return replace(resolve_experiment(data, {"task": "fit", **usual, **given}, weights), control=control)


def new_loop(run: Run) -> Experiment:
    return replace(controlled(Control(), {}), title=tr("A control loop (simulated)"))


def change_control(run: Run, changes: Mapping[str, Any]) -> Experiment:
    """The samples and the network stay if they can, so that it can be tried on another plant or programme."""
    old = _control(run)
    control = replace(old, **changes)
    if control == old:
        return run.experiment
    if control.teacher == old.teacher != PD and inputs_for(control) == inputs_for(old):
        teachers_response(control, run.data)  # a plant that cannot be simulated is refused now
        return replace(run.experiment, control=control)
    return _recorded(run, control)


def record(run: Run) -> Experiment:
    return _recorded(run, _control(run))


def relabel(run: Run) -> Experiment:
    """Add the states that the network reaches, with what the teacher would do in them."""
    data, seed = run.data, run.experiment.usage.data_seed
    P, T = labelled_states(_control(run), run.network, (seed, data.samples))
    return with_samples(run, _joined(data, P, T, first=False))


def drive(run: Run, data: Dataset) -> Experiment:
    """Take the user's drive as the samples; or add it to those of earlier drives."""
    control = _control(run)
    if control.teacher == USER and run.data.inputs == data.inputs:
        return with_samples(run, _joined(run.data, data.P, data.T, first=True))
    return _renewed(run, replace(control, teacher=USER), data)


def _control(run: Run) -> Control:
    if run.experiment.control is None:
        raise InputError(tr("This experiment has no control loop."))
    return run.experiment.control


def _recorded(run: Run, control: Control) -> Experiment:
    if (control.teacher == PD) != (_control(run).teacher == PD):
        return inheriting(controlled(control, {}), run.experiment, control=control)
    return _renewed(run, control, recording(control, run.experiment.usage.data_seed))


def _renewed(run: Run, control: Control, data: Dataset) -> Experiment:
    kept = {"kind": run.experiment.recipe.kind, "task": "fit"} if run.data.loop is None or data.loop else {}
    return inheriting(with_like_data(run, data, **kept), run.experiment, control=control)


def _joined(data: Dataset, P: Array, T: Array, first: bool) -> Dataset:
    order = slice(None, None, -1 if first else 1)
    roles = None if data.roles is None else np.concatenate([data.roles, np.resize(data.roles, P.shape[1])][order])
    return replace(data, P=frozen(np.hstack([data.P, P][order])), T=frozen(np.hstack([data.T, T][order])), roles=roles)
