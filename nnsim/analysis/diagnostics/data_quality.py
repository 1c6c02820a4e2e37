"""Values that cannot be what was measured: a constant target, and cells far from all others in their column."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnsim.analysis.diagnostics.finding import MOST_MARKED, Finding, Fix, once
from nnsim.core.arrays import Array, Indices
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import exact, shown
from nnsim.data.dataset import Dataset
from nnsim.data.series import unlagged
from nnsim.data.table import cited
from nnsim.editing import edits
from nnsim.editing.succession import inheriting
from nnsim.rules.problem import Problem
from nnsim.training.experiment import Experiment
from nnsim.training.record import Record
from nnsim.training.run import Run

EXTREME_GAP = 5
"""A value is extreme if it lies this many times the range of all the others away from them."""
MIN_OTHER_VALUES = 6


class Extremes(NamedTuple):
    name: str
    sample_indices: Indices
    values: Array
    other_range: tuple[float, float]


def check_constant_targets(record: Record) -> Iterator[Finding]:
    data, network = record.experiment.data, record.network
    if not network.taught or data.samples < 3 or (network.coding and not data.metadata.is_measured):
        return
    if names := [quoted(name) for name, row in zip(data.outputs, data.T, strict=True) if not np.ptp(row)]:
        text = tr(
            "The target {names} is the same in every sample, so there is nothing to learn and no R².",
            "The targets {names} are the same in every sample, so there is nothing to learn and no R².",
            n=len(names),
            names=listed(names, 6),
        )
        yield Finding("constant-target", text)


def check_extreme_values(record: Record) -> Iterator[Finding]:
    experiment, data = record.experiment, unlagged(record.experiment.data)
    if (
        not experiment.has_measured_data
        or data.extractor
        or experiment.control
        or isinstance(experiment.usage.picture, tuple)
    ):
        return
    if not (columns := _find_all_extremes(experiment.problem)):
        return
    cells = [
        tr(
            "{name} is {values} in {lines}, and otherwise between {low} and {high}",
            name=quoted(column.name),
            values=listed(map(exact, np.unique(column.values)), 3),
            lines=_cite_samples(data, column.sample_indices),
            low=shown(column.other_range[0]),
            high=shown(column.other_range[1]),
        )
        for column in columns[:3]
    ]
    indices = np.unique(np.concatenate([column.sample_indices for column in columns]))
    text = tr(
        "These values may be mistyped, and they dominate the scaling and the scores: {cells}.",
        cells=tr("; ").join(cells),
    )

    def drop_samples(run: Run) -> Experiment:
        source = unlagged(run.data)
        source = replace(source, roles=None, times=np.arange(source.samples) if source.times is None else source.times)
        kept = source.taken(np.delete(np.arange(source.samples), indices))
        return inheriting(edits.with_like_data(run, kept), run.experiment)  # with its scaling fitted anew

    fix = Fix(tr("Leave out {lines}", lines=_cite_samples(data, indices)), drop_samples)
    marked = () if experiment.data.series else tuple(indices[:MOST_MARKED].tolist())
    yield Finding("extreme-values", text, (fix,), samples=marked)


def _cite_samples(data: Dataset, indices: Indices) -> str:
    lines = data.metadata.lines
    if lines is None or not lines[indices].all():
        return cited(indices + 1, "sample")
    return cited(np.sort(lines[indices]), data.metadata.line_unit)


@once
def _find_all_extremes(problem: Problem) -> list[Extremes]:
    data = unlagged(problem.data)
    rows = zip(data.inputs + data.outputs, (*data.P, *data.T), strict=True)
    return [found for name, row in rows if (found := _find_extremes(name, row))]


def _find_extremes(name: str, values: Array) -> Extremes | None:
    """Trim up to 2% of the values from each end, and extend that range as far as it goes on without a wide gap."""
    ordered, trimmed_count = np.sort(values), max(len(values) // 50, 1 + (len(values) >= 20))
    low, high = trimmed_count, len(ordered) - 1 - trimmed_count
    if np.count_nonzero(np.diff(ordered[low : high + 1])) + 1 < MIN_OTHER_VALUES:
        return None
    while True:
        reach = EXTREME_GAP * (ordered[high] - ordered[low])
        ends = (
            int(ordered.searchsorted(ordered[low] - reach)),
            int(ordered.searchsorted(ordered[high] + reach, "right")) - 1,
        )
        if ends == (low, high):
            break
        low, high = ends
    indices = np.flatnonzero((values < ordered[low]) | (values > ordered[high]))
    return Extremes(name, indices, values[indices], (ordered[low], ordered[high])) if indices.size else None
