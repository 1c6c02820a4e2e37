"""What the user is told of the choices that were made for a new experiment."""

from collections.abc import Iterator

import numpy as np

from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import exact
from nnsim.data.dataset import PARTS
from nnsim.data.split import INPUTS, SPLIT_METHODS, TIME, get_groups
from nnsim.network.kinds import KINDS
from nnsim.training.cross_validation import is_cross_validated
from nnsim.training.experiment import Experiment
from nnsim.training.settings import DefaultsMode


def notes_on(experiment: Experiment, recoded: bool) -> Iterator[str]:
    """Whether T's numbers were `recoded` as classes."""
    data, chosen, network, scale = experiment.data, experiment.chosen, experiment.network, experiment.recipe.scale
    coding = experiment.coding
    odd_pair = coding is not None and "task" in chosen and (coding.low, coding.high) not in ((0, 1), (-1, 1))
    if coding and network.taught and (recoded or odd_pair):
        yield tr(
            "T was read as the classes {labels}. To fit it instead, set the task to fit, in a kind that can.",
            labels=listed(data.labels or (exact(coding.low), exact(coding.high)), 6),
        )
    if len(data.T) and not network.taught:
        yield tr("This network learns from the inputs alone, and does not see {names}.", names=listed(data.targets, 6))
    # Without T, nothing else tells which way round P was meant.
    if not (len(data.T) or data.tabular) and (len(data.P) == 1 if network.echo else len(data.P) > data.samples):
        yield tr("Columns are samples, so P is read as {summary}. If not, transpose it.", summary=data.summary())
    if "scale" in chosen and scale != "none":
        if experiment.defaults_mode is DefaultsMode.TEXTBOOK:
            yield tr("The data are scaled, because training would stall in their own units.")
        elif scale == "centre":
            yield tr("The inputs' means are taken off; their units are left as they are.")
        else:
            yield tr("The data are scaled to mean 0 and variance 1; the weights act on the scaled values.")
    if network.echo and KINDS[experiment.recipe.kind].echoes:
        yield tr("There are no targets, so the network learns to give its inputs back.")
    if data.groups is not None and isinstance(experiment.usage.split, tuple):
        yield from _on_recordings(experiment, experiment.usage.split)
    if data.roles is not None:
        yield tr(
            "The samples are split: {train:,} to train on, {validation:,} to validate, {test:,} to test.",
            **dict(zip(PARTS, experiment.problem.counts, strict=True)),
        )
    if data.roles is not None or is_cross_validated(experiment):
        yield from _describe_split_method(experiment)
    if "rule" in chosen and experiment.rule.exact and experiment.rule.name != KINDS[experiment.recipe.kind].rules[0]:
        yield tr("Steps would be slow on these inputs, so the rule {rule} was chosen.", rule=experiment.rule.name)
    if network.tiling and network.tiling.hashed:
        yield tr("The grids have more cells than the table's {n:,}, so they are hashed.", n=network.layers[0].inputs)
    yield from experiment.rule.remarks(network)


def _describe_split_method(experiment: Experiment) -> Iterator[str]:
    split_by = experiment.usage.split_by
    if is_cross_validated(experiment):
        yield tr("There is no test set, so the result includes a cross-validated score.")
    if split_by == TIME and not experiment.data.series:
        yield tr("The split is in time order, so the latest samples are the ones tested.")
    elif split_by == INPUTS and _count_repeats(experiment) > 0.1 * experiment.data.samples:
        yield tr("Samples with equal inputs stay in one set.")
    elif split_by not in SPLIT_METHODS:
        yield tr("Samples with the same {name} stay in one set.", name=quoted(split_by))


def _count_repeats(experiment: Experiment) -> int:
    groups = get_groups(experiment.data, INPUTS)
    return 0 if groups is None else len(groups) - len(np.unique(groups))


def _on_recordings(experiment: Experiment, shares: tuple[float, ...]) -> Iterator[str]:
    each, coding = experiment.data.one_of_each(), experiment.coding
    if each.roles is None:
        yield tr(
            "There are too few recordings to split, since the samples of one stay together. All are trained on, so "
            "the results say nothing of new recordings."
        )
        return
    counts = np.bincount(each.roles, minlength=len(PARTS))
    if each.samples < experiment.data.samples:
        yield tr(
            "The frames of a recording stay together: {train:,} recordings to train on, {validation:,} to validate, "
            "{test:,} to test.",
            **dict(zip(PARTS, counts.tolist(), strict=True)),
        )
    if any(share and not count for share, count in zip(shares, counts, strict=True)):
        yield tr("There are too few recordings to both validate and test.")
    elif coding and len({len(set(coding.index(coding.on(each.part(name)[1])))) for name in each.parts}) > 1:
        yield tr("There are too few recordings for every class to be both validated and tested.")
