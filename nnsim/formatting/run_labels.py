"""What tells several runs apart, in words."""

from collections.abc import Sequence

import numpy as np

from nnsim.core.messages import tr
from nnsim.core.settings import in_words
from nnsim.data.dataset import Dataset
from nnsim.training.experiment import Experiment

TELLING = ("kind", "hidden", "rule", "rate", "decay")
"""The settings that name a run even if nnsim chose them."""


def letter(index: int) -> str:
    """The name of a kept run."""
    return chr(ord("A") + index)


def labels(experiments: Sequence[Experiment]) -> list[str]:
    """For each, the settings in which it differs from another, and what was changed in mid-run."""
    every = [each.settings() for each in experiments]
    typed = {key for each, settings in zip(experiments, every, strict=True) for key in settings.keys() - each.chosen}
    keys = [
        key
        for key in dict.fromkeys([*TELLING, *(key for settings in every for key in settings)])
        if (key in typed or key in TELLING) and len({settings[key] for settings in every if key in settings}) > 1
    ]
    found = []
    for each, settings in zip(experiments, every, strict=True):
        words = [in_words(settings, keys) or in_words(settings, ["rule", "rate"]), *edits_in_words(each)]
        if not _same(each.data, experiments[-1].data):
            words.append(tr("on other samples ({n:,})", n=each.data.samples))
        found.append("; ".join(words))
    return found


def _same(first: Dataset, second: Dataset) -> bool:
    return all(one is other or np.array_equal(one, other) for one, other in ((first.P, second.P), (first.T, second.T)))


def edits_in_words(experiment: Experiment) -> list[str]:
    found = []
    for edit in experiment.edits:
        old, new = experiment.rule_at(edit.step - 1).values(), edit.rule.values()
        change = in_words(new, [key for key in new if new[key] != old[key]]) or tr("typed weights")
        found.append(tr("{change} after step {step:,}", change=change, step=edit.step))
    return found
