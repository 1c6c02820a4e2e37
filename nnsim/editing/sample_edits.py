"""Edits of the samples and of the network's width. Each starts a new run from the current weights."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from nnsim.configuration.request import parse_request
from nnsim.configuration.usage import MAX_TEXTBOOK_SAMPLES, resolve_defaults_mode
from nnsim.core.arrays import Array, frozen
from nnsim.core.errors import InputError, placed
from nnsim.core.limits import check_cells
from nnsim.core.messages import tr
from nnsim.core.numbers import number
from nnsim.core.settings import NONE
from nnsim.data.coding import FIT, coded, two_values
from nnsim.data.dataset import Dataset, dataset
from nnsim.data.split import SPLIT_METHODS, get_groups
from nnsim.editing.edits import with_new_data, with_other_matrix
from nnsim.editing.succession import restarted, rewired
from nnsim.network.carrying import carried
from nnsim.network.kinds import KINDS
from nnsim.rules.problem import Problem
from nnsim.training.experiment import Experiment
from nnsim.training.initial_weights import redrawn
from nnsim.training.run import Run
from nnsim.training.settings import DefaultsMode


def set_cells(run: Run, field: int, sample: int, cells: Sequence[Sequence[object]]) -> Experiment:
    """Write a block with a row for each field (the inputs, then the targets or the class), adding samples as needed."""
    data = run.data
    inputs, names = len(data.P), data.inputs + data.targets
    if field + len(cells) > len(names):
        raise InputError(
            tr(
                "{n} values for each sample do not fit from {name} on.",
                n=len(cells),
                name=names[min(field, len(names) - 1)],
            )
        )
    end = sample + len(cells[0])
    if end > data.samples:
        data = _with_blanks(run, data.samples, end - data.samples)
    P, T = np.array(data.P) if field < inputs else data.P, np.array(data.T)
    for row, values in enumerate(cells, field):
        if row >= inputs and data.labels:
            return with_samples(run, _relabelled(replace(data, P=frozen(P)), sample, values))
        target = P[row] if row < inputs else T[row - inputs]
        target[sample:end] = [_cell(value, names[row], at) for at, value in enumerate(values, sample)]
    return with_samples(run, replace(data, P=frozen(P) if field < inputs else P, T=frozen(T)))


def add_sample(run: Run, p: Array, t: Array) -> Experiment:
    return with_samples(run, _inserted(run.data, run.data.samples, p, t))


def insert_sample(run: Run, at: int) -> Experiment:
    return with_samples(run, _with_blanks(run, at, 1))


def remove_samples(run: Run, samples: Collection[int]) -> Experiment:
    kept = np.delete(np.arange(run.data.samples), np.asarray(samples))
    if not kept.size:
        raise InputError(tr("At least one sample has to stay. To replace them all, paste or open new data."))
    return with_samples(run, run.data.taken(kept))


def add_input(run: Run) -> Experiment:
    data = run.data
    P = np.vstack([data.P, np.zeros(data.samples)])
    wider = replace(data, P=frozen(P), inputs=(*data.inputs, _unused("p", data.inputs)))
    return with_samples(run, wider)


def remove_input(run: Run, index: int = -1) -> Experiment:
    return remove_inputs(run, [run.data.inputs[index]])


def remove_inputs(run: Run, names: Collection[str]) -> Experiment:
    data = _store_group_codes(run)
    if not (kept := [index for index, name in enumerate(data.inputs) if name not in names]):
        raise InputError(tr("A network needs at least one input."))
    return with_samples(run, replace(data, P=frozen(data.P[kept]), inputs=tuple(data.inputs[i] for i in kept)))


def add_output(run: Run) -> Experiment:
    data, coding = run.data, run.experiment.network.coding
    T = np.vstack([data.T, np.full(data.samples, coding.low if coding else 0)])
    wider = replace(data, T=frozen(T), targets=(*data.outputs, _unused("t", data.outputs)), labels=())
    return with_samples(run, wider)


def remove_output(run: Run, index: int = -1) -> Experiment:
    data = run.data
    if len(data.T) == 1:
        raise InputError(tr("A network needs at least one neuron."))
    kept = [other for other in range(len(data.T)) if other != index % len(data.T)]
    narrower = replace(data, T=frozen(data.T[kept]), targets=tuple(data.outputs[i] for i in kept), labels=())
    return with_samples(run, narrower)


def transpose(run: Run) -> Experiment:
    """Read the same numbers the other way round."""
    data = run.data
    _check_editable(data)
    (inputs, samples), outputs = data.P.shape, len(data.T)
    if data.extractor:
        raise InputError(tr("Samples from sounds or images cannot be read the other way round."))
    if inputs == samples:
        return with_samples(run, replace(data, P=frozen(data.P.T)), rescale=True)
    if not outputs:
        return with_new_data(run, dataset(data.P.T, None))
    if inputs == outputs > 1 and not data.labels:
        return with_new_data(run, dataset(data.P.T, data.T.T))
    if data.labels or samples <= outputs:
        raise InputError(tr("These samples cannot be read the other way round: no targets would be left."))
    table = np.vstack([data.P, data.T]).T
    return with_new_data(run, dataset(table[:-outputs], table[-outputs:], tabular=data.tabular))


def set_matrices(run: Run, P: Array | None, T: Array | None) -> Experiment:
    """Replace P or T, keeping the other."""
    _check_editable(data := run.data)
    if T is not None:
        data = replace(data, metadata=replace(data.metadata, declared_task=""))
        new = dataset(data.P, T, inputs=data.inputs)
        if data.extractor and new.P.shape == data.P.shape:  # the inputs still come from the same recordings
            new = replace(data, T=new.T, targets=new.targets, labels=new.labels, roles=None)
        return with_other_matrix(run, _copy_metadata(data, new))
    targets = data.sample_labels() if data.labels else data.T if len(data.T) else None
    return with_other_matrix(run, _copy_metadata(_store_group_codes(run), dataset(P, targets, targets=data.targets)))


def with_samples(run: Run, data: Dataset, rescale: bool = False) -> Experiment:
    """Nothing is chosen again: not the split, and not the scaling's numbers unless the fields have changed."""
    _check_editable(run.data)
    _check_features(data)
    old, data = restarted(run), replace(data, times=data.times if data.samples == run.data.samples else None)
    before, usage, recipe = old.network, old.usage, old.recipe
    coding, same_outputs = before.coding, data.outputs == before.outputs
    if coding and not data.labels and not before.layers[-1].activation.hard and not two_values(data.T):
        usage = replace(usage, task=FIT)
    # A class that has lost its last sample is still a class.
    if not (coding and same_outputs and not data.labels and set(np.unique(data.T)) < {coding.low, coding.high}):
        data, coding = coded(data, usage.task)
    if "train" not in data.parts:
        raise InputError(tr("At least one training sample has to stay."))
    if recipe.activations[-1] == "softmax" and not (coding and coding.exclusive):
        recipe = replace(recipe, activations=(*recipe.activations[:-1], "logsig"))
    if len(data.P) != len(before.inputs):
        usage = replace(usage, picture=NONE)
    network = recipe.build(data, coding)
    if data.inputs == before.inputs and not rescale and not network.echo:
        network = replace(network, input_scaling=before.input_scaling, tiling=before.tiling)
    if same_outputs and not coding and not before.coding and network.taught:
        network = replace(network, output_scaling=before.output_scaling)
    mode = _update_defaults_mode(old, data)
    new = replace(old, problem=Problem(network, data), network=network, usage=usage, recipe=recipe, defaults_mode=mode)
    return rewired(new, carried(before, redrawn(new)))


def _update_defaults_mode(old: Experiment, data: Dataset) -> DefaultsMode:
    """Return the mode for later choices, which changes when the sample count crosses MAX_TEXTBOOK_SAMPLES."""
    if (old.data.samples > MAX_TEXTBOOK_SAMPLES) == (data.samples > MAX_TEXTBOOK_SAMPLES):
        return old.defaults_mode
    typed = {key: value for key, value in old.settings().items() if key not in old.chosen}
    return resolve_defaults_mode(data, KINDS[old.recipe.kind], parse_request(typed, None, None, is_edit=True))


def _copy_metadata(source: Dataset, new: Dataset) -> Dataset:
    """Return `new` with the times, groups and origin of `source`, if it has as many samples."""
    if new.samples != source.samples:
        return new
    orientation = source.orientation if source.tabular else new.orientation
    return replace(new, metadata=source.metadata, times=source.times, tabular=source.tabular, orientation=orientation)


def _store_group_codes(run: Run) -> Dataset:
    """Return the samples with the groups of the input that `split_by` names in their metadata, so that it can go."""
    data, split_by = run.data, run.experiment.usage.split_by
    if split_by in SPLIT_METHODS or (codes := get_groups(data, split_by)) is None:
        return data
    return replace(data, metadata=replace(data.metadata, group_codes={**data.metadata.group_codes, split_by: codes}))


def _check_editable(data: Dataset) -> None:
    if data.loop:
        raise InputError(tr("These samples are the loop's set-points. Change those under Plant."))
    if data.series:
        raise InputError(tr("These samples are made from a series. To edit that, set Delays to none."))


def _check_features(data: Dataset) -> None:
    """The extractor has to be able to make these inputs again."""
    if not (extractor := data.extractor):
        return
    if not set(data.inputs) <= set(extractor.names):
        raise InputError(tr("These inputs are made from sounds or images, which could not give another."))
    if data.pixels is None:
        return
    made = extractor.projected(data.pixels)
    if made.shape != data.P.shape or not np.allclose(made, data.P, 1e-9, 1e-9):
        raise InputError(tr("These inputs are principal components. To change them, open the images again."))


def _inserted(data: Dataset, at: int, p: Array, t: Array, how_many: int = 1) -> Dataset:
    """The samples with new training ones among them."""
    check_cells((len(data.P) + len(data.T)) * (data.samples + how_many))
    places = [at] * how_many
    P, T = (frozen(np.insert(old, places, new[:, None], axis=1)) for old, new in ((data.P, p), (data.T, t)))
    if data.groups is not None:
        first = max(int(data.groups.max()) + 1, len(data.recordings))
        data = replace(data, groups=np.insert(data.groups, places, first + np.arange(how_many)))
    roles = None if data.roles is None else np.insert(data.roles, places, 0)
    return replace(data, P=P, T=T, roles=roles, metadata=data.metadata.insert_samples(at, how_many, data.samples))


def _with_blanks(run: Run, at: int, how_many: int) -> Dataset:
    """New samples have inputs of 0, or the lower of a memory's two values, and the targets of their neighbour."""
    data = run.data
    blank = np.full(len(data.P), pair[0] if run.experiment.network.echo and (pair := two_values(data.P)) else 0)
    return _inserted(data, at, blank, data.T[:, max(at - 1, 0)], how_many)


def _relabelled(data: Dataset, sample: int, values: Sequence[object]) -> Dataset:
    words = isinstance(data.labels[0], str)
    typed = [
        str(value).strip() if words else _cell(value, data.targets[0], at) for at, value in enumerate(values, sample)
    ]
    if "" in typed:
        raise InputError(tr("Sample {number} needs a class.", number=sample + typed.index("") + 1))
    labels = data.sample_labels()
    column = np.concatenate([labels[:sample], np.array(typed), labels[sample + len(typed) :]])
    return data.with_classes(column) if words else replace(data, T=frozen(column[None]), labels=())


def _cell(value: object, name: str, sample: int) -> float:
    try:
        return number(value)
    except InputError as cause:
        place = tr("{name}, sample {number}", name=name, number=sample + 1)
        raise placed(place, cause) from None


def _unused(stem: str, names: Sequence[str]) -> str:
    return next(name for number in count(len(names) + 1) if (name := f"{stem}{number}") not in names)
