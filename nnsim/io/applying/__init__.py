"""A trained network's answers to the rows of a file."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from nnsim.analysis.compression import decibels
from nnsim.analysis.forecast import can_continue, is_forecaster
from nnsim.core.arrays import Array
from nnsim.core.blocks import row_range
from nnsim.core.errors import InputError, placed
from nnsim.core.limits import check_cells
from nnsim.core.messages import tr
from nnsim.core.numbers import exact
from nnsim.core.progress import report
from nnsim.core.settings import Whole
from nnsim.data.dataset import Dataset
from nnsim.data.media import remarks
from nnsim.data.table import Table
from nnsim.io.applying.answers import SNR, Answers
from nnsim.io.applying.from_matrices import Trained, inputs_from_matrices
from nnsim.io.applying.from_series import delay_inputs, list_column_names
from nnsim.io.applying.from_table import Inputs, full_width, inputs_from_table, note_missing_inputs
from nnsim.io.choosing import Columns
from nnsim.io.media.decoding import IMAGES, SOUNDS
from nnsim.io.media.folder import Folder, is_media
from nnsim.io.opened import Opened
from nnsim.io.tabular.matrices import Matrices
from nnsim.network.network import Network

BLOCK, MOST_AHEAD = 20_000, 10_000


def opened_for_answers(source: Path | str) -> Opened | Folder:
    """A `str` is the text itself."""
    return Folder(source) if isinstance(source, Path) and is_media(source) else Opened(source)


def applied(
    network: Network, data: Dataset, opened: Opened | Folder | Table, choice: Columns, ahead: int = 0
) -> Answers:
    """`data` are the samples that it was trained on. A series is continued by `ahead` rows."""
    try:
        ahead = int(Whole(most=MOST_AHEAD).read(ahead))
    except InputError as cause:
        raise placed("ahead", cause) from None
    if ahead and not can_continue(network, data):
        raise InputError(
            tr(
                "ahead: only a series that is forecast from its own past alone can be continued. "
                "With other inputs, add rows that give those and leave the target blank."
            )
        )
    target = data.targets[0] if len(data.targets) == 1 and network.taught else "class"
    if isinstance(opened, Folder):
        choice.refuse()
        return _for_each_file(network, target, opened)
    if series := data.series:
        names, fed_indices = list_column_names(series)
        columns = read_inputs(opened, names, choice, series.source)
        columns = columns._replace(P=columns.P[fed_indices])
        inputs = delay_inputs(columns, series, network if is_forecaster(network, data) else None, ahead)
    else:
        inputs = note_missing_inputs(read_inputs(opened, network.inputs, choice, data))
    P = inputs.P
    cells = np.full((P.shape[1], 1 if network.has_classes else len(network.outputs)), "", dtype=object)
    whole = np.flatnonzero(~np.isnan(P).any(axis=0))
    for first in range(0, len(whole), BLOCK):
        rows = whole[first : first + BLOCK]
        cells[rows] = network.classify(P[:, rows])[:, None] if network.has_classes else network.predict(P[:, rows]).T
        report(first / len(whole))
    return Answers(network, target, inputs, cells)


def _for_each_file(network: Network, target: str, folder: Folder) -> Answers:
    if not (extractor := network.extractor):
        raise InputError(tr("This network was not trained on sounds or images. Give it a table of its inputs."))
    if not (names := folder.ending(SOUNDS if extractor.hears else IMAGES)):
        raise InputError(
            tr("This network takes WAV files, and there is none here.")
            if extractor.hears
            else tr("This network takes images, and there is none here.")
        )
    check_cells(len(names) * len(network.inputs))
    recordings, places = folder.recordings(names), {name: row for row, name in enumerate(extractor.names)}
    used, fits = [places[name] for name in network.inputs], network.taught and not network.has_classes
    means = np.full((len(used), len(names)), np.nan)
    cells = np.full((len(names), len(network.outputs) if fits else 1), "", dtype=object)
    for number, recording in enumerate(recordings):
        if extractor.samples(recording):
            P = extractor.projected(extractor.measured(recording))[used]
            means[:, number], cells[number] = P.mean(axis=1), _pooled(network, P)
        report(number / len(names))
    notes = (*folder.passed_over(names), *remarks(recordings, extractor))
    inputs = Inputs(means, notes, np.arange(len(names)) + 1, "sample")
    return Answers(network, target if network.taught or network.has_classes else SNR, inputs, cells, tuple(names))


def _pooled(network: Network, P: Array) -> object:
    """One answer for all the frames of a file: the commonest class, the mean output, or how well they are rebuilt."""
    if network.has_classes:
        return Counter(network.classify(P).tolist()).most_common(1)[0][0]
    if network.taught:
        return network.predict(P).mean(axis=1)
    signal = np.square(P).sum()
    return float(decibels(np.square(network.rebuilt(P) - P).sum() / signal)) if signal else ""


def read_inputs(opened: Opened | Table, names: tuple[str, ...], choice: Columns, trained: Dataset) -> Inputs:
    """For a network whose inputs have these names, and which was trained on the samples `trained`."""
    given = choice.given()
    if isinstance(opened, Table):
        table = opened
    elif isinstance(opened.contents, Matrices):
        layout = Trained(trained.orientation, full_width(trained.inputs, len(trained.targets)), trained.tabular)
        return inputs_from_matrices(opened.contents, names, choice, layout)
    else:
        table = opened.table(choice, teacher=False, known={name.partition("=")[2] for name in names}, input_names=names)
        if not table.has_header and "header" not in given and set(names) <= set(map(exact, table.numbers[0])):
            table = opened.table(replace(choice, header=True))  # names that are numbers
    ranges = dict(zip(trained.inputs, zip(*row_range(trained.P), strict=True), strict=True))
    ranges |= {name: (row.min(), row.max()) for name, row in zip(trained.outputs, trained.T, strict=True)}
    missing = (*trained.metadata.missing_markers, *given.get("missing", ()))
    return inputs_from_table(table, names, given.get("inputs", ()), missing, ranges, isinstance(opened, Table))
