"""The delayed inputs of a trained network, from a new series."""

import numpy as np

from nnsim.analysis.forecast import continued
from nnsim.configuration.time_column import find_timestamps
from nnsim.core.arrays import Indices
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import tr
from nnsim.data.cells import Kind
from nnsim.data.dataset import Series
from nnsim.data.series import delayed, order_by_time
from nnsim.data.table import cited
from nnsim.data.timestamps import count_intervals, has_overlapping_blocks
from nnsim.io.applying.from_table import Inputs, note_missing_inputs
from nnsim.network.network import Network


def list_column_names(series: Series) -> tuple[tuple[str, ...], list[int]]:
    """Return the input names to read from a new file, and the index among them of each fed row.

    A target of words is read as a categorical input, with all its classes.
    """
    source = series.source
    if not source.labels or series.fed[-1] < len(source.P):
        return series.names_fed, list(range(len(series.fed)))
    categories = tuple(f"{source.targets[0]}={label}" for label in source.labels)
    row_names = source.inputs + categories[-len(source.T) :]  # of two classes, T codes the second
    names = (*(row_names[row] for row in series.fed if row < len(source.P)), *categories)
    return names, [names.index(row_names[row]) for row in series.fed]


def delay_inputs(columns: Inputs, series: Series, forecaster: Network | None, ahead: int) -> Inputs:
    """Return the taps for each row in the file's order, and then for `ahead` rows after the latest one.

    A `forecaster` fills in the targets that are not known.
    """
    check_cells(ahead * len(columns.P))
    order, times = _order_rows(columns, series)
    steps, notes = 1 + np.arange(ahead), list(columns.notes)
    if (np.diff(order) < 0).any():
        notes.append(tr("The rows were taken in time order. Any forecasts follow the file's rows, the earliest first."))
    order, times = np.append(order, len(columns.lines) - 1 + steps), np.append(times, times[-1] + steps)
    lines = np.append(columns.lines, columns.lines[-1] + steps)
    values = np.pad(columns.P, ((0, 0), (0, ahead)), constant_values=np.nan)
    if forecaster:
        was_unknown = np.isnan(values)
        values[:, order] = continued(forecaster, series, values[:, order], times)
        if (filled := (was_unknown & ~np.isnan(values)).any(axis=0)).any():
            cited_lines = cited(lines[filled], columns.unit)
            notes.append(
                tr(
                    "The target is not known in {lines}, so the network's own answers were fed back there.",
                    lines=cited_lines,
                )
            )
    found = note_missing_inputs(columns._replace(P=values, lines=lines, notes=tuple(notes)))
    P = np.full((len(series.taps), len(lines)), np.nan)
    P[:, order] = delayed(values[:, order], series.taps_among_fed, times)
    if not (longest := max(delay for _, delay in series.taps)):
        return found._replace(P=P)
    note = tr(
        "The first row has too short a past for an answer.",
        "The first {n:,} rows have too short a past for an answer.",
        n=longest,
    )
    return found._replace(P=P, notes=(*found.notes, note))


def _order_rows(columns: Inputs, series: Series) -> tuple[Indices, Indices]:
    """Return the indices of the series' rows in time order, and their moments, counted in sampling intervals."""
    table, target_names = columns.table, series.source.targets
    candidates = [c for c in table.columns if c.kind is not Kind.EMPTY and c.name not in target_names] if table else []
    if not (table and table.tabular and (found := find_timestamps(table, candidates))):
        return np.arange(len(columns.lines)), np.arange(len(columns.lines))
    _, timestamps, has_dates = found
    trained = series.source.metadata.timestamps
    are_mixed = 3 * len(np.unique(timestamps)) <= 2 * len(timestamps) and not has_overlapping_blocks(timestamps)
    if are_mixed and trained is not None and has_overlapping_blocks(trained):
        raise InputError(
            tr("The timestamps repeat, so the delays would mix several series. Sort by series and then by time.")
        )
    order = order_by_time(timestamps)
    times = np.cumsum(np.append(0, count_intervals(timestamps[order], has_dates)))
    return np.searchsorted(columns.lines, table.lines)[order], times
