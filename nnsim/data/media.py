"""Samples from sounds and images, whether those were read or simulated."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim.core.arrays import frozen
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import listed, tr
from nnsim.core.progress import report
from nnsim.data.components import principal
from nnsim.data.dataset import PARTS, Dataset, dataset
from nnsim.data.features import COMPONENTS, Extractor, Features, Recording


def sampled(
    recordings: Sequence[Recording], T: np.ndarray | None, targets: Sequence[str], features: Features, has_classes: bool
) -> Dataset:
    """T has a column for each recording, and may be a row of words."""
    each = dataset(np.zeros((1, len(recordings))), T, targets=targets, tabular=True)
    extractor = Extractor(features.chosen(recordings, T is not None, has_classes))
    counts = np.array([extractor.samples(recording) for recording in recordings])
    if not counts.any():
        raise InputError(tr("frame: every sound is shorter than {n:,} values.", n=extractor.settings.frame))
    check_cells(int(counts.sum()) * (extractor.width + len(each.T)))
    groups = np.repeat(np.arange(len(recordings)), counts)
    P, silent = np.empty((extractor.width, len(groups)), order="F"), []
    for number, (recording, end) in enumerate(zip(recordings, counts.cumsum(), strict=True)):
        if counts[number]:
            P[:, end - counts[number] : end] = found = extractor.measured(recording)
            if extractor.hears and not np.ptp(found):
                silent.append(recording.name)
        report((number + 1) / len(recordings))
    components = extractor.settings.features == COMPONENTS
    data = dataset(P, None if T is None else T[:, groups], targets=targets, tabular=True)
    notes = [extractor.note(), *remarks(recordings, extractor)]
    if silent:
        notes.append(tr("These are silent, and were kept: {names}.", names=listed(silent, 6)))
    data = replace(
        data,
        inputs=extractor.names,
        notes=tuple(notes),
        extractor=extractor,
        groups=groups,
        recordings=tuple(recording.name for recording in recordings),
        pixels=data.P if components else None,
    )
    return with_components(data)


def remarks(recordings: Sequence[Recording], extractor: Extractor) -> list[str]:
    """On recordings that are not as the extractor wants them."""
    if not extractor.hears:
        sizes = len({each.shape for each in recordings})
        return [tr("The images have {n:,} different sizes, and were all stretched to one.", n=sizes)] * (sizes > 1)
    rate, notes = extractor.settings.sample_rate, []
    if short := [each.name for each in recordings if not extractor.samples(each)]:
        notes.append(tr("Left out as shorter than one frame: {names}.", names=listed(short, 6)))
    if faster := sorted({each.rate for each in recordings if each.rate > rate}):
        notes.append(tr("Sounds at {rates} Hz were resampled to {rate} Hz.", rates=listed(faster), rate=rate))
    if slower := [each.name for each in recordings if each.rate < rate]:
        words = {"rate": rate, "names": listed(slower, 6)}
        notes.append(tr("These were recorded below {rate} Hz, so they lack the highest tones: {names}.", **words))
    return notes


def with_components(data: Dataset) -> Dataset:
    """If the inputs are principal components: fitted anew, to the training samples alone."""
    if data.pixels is None or data.extractor is None:
        return data
    X, count = data.pixels[:, data.parts[PARTS[0]]], data.extractor.settings.components
    if count > (most := min(len(X), max(X.shape[1] - 1, 1))):
        raise InputError(tr("components: these training images have no more than {n:,}.", n=most))
    return with_extractor(data, data.extractor.with_axes(X.mean(axis=1), principal(X)[1][:count].copy()))


def with_extractor(data: Dataset, extractor: Extractor) -> Dataset:
    assert data.pixels is not None
    return replace(data, P=frozen(extractor.projected(data.pixels)), extractor=extractor)
