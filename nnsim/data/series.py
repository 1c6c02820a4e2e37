"""Delay lines: the columns of a series, some steps back, as inputs."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from nnsim.core.arrays import Array, Indices, frozen
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import exact
from nnsim.core.settings import NONE, Several, Whole, is_word
from nnsim.data.dataset import Dataset, Series
from nnsim.data.timestamps import (
    combine_calendar_columns,
    count_intervals,
    has_overlapping_blocks,
    is_descending,
    is_unsortable,
)

Lags = str | tuple[int, ...] | tuple[tuple[int, ...], ...]
_SERIES_NAME = re.compile(
    r"(?:.*[ _])?(?:id|store|shop|station|site|sensor|device|machine|unit|item|product|region)(?:[ _]?(?:id|no|nbr))?"
    r"|.*[店站号]",
    re.IGNORECASE,
)
"""The names of numeric columns that may identify one of several series."""


class Delays:
    def read(self, value: Any) -> Lags:
        if is_word(value, NONE) or is_word(value, ""):
            return NONE
        if isinstance(value, str) and ";" in (value := value.replace("；", ";")):
            return tuple(map(_delays, value.split(";")))
        nested = isinstance(value, list | tuple) and any(isinstance(each, list | tuple | range) for each in value)
        return tuple(map(_delays, value)) if nested else _delays(value) or NONE

    def describe(self) -> str:
        return tr("none, delays such as 1,2,3, or those of each column between semicolons")


def _delays(value: Any) -> tuple[int, ...]:
    if isinstance(value, str) and ":" in value:  # 1:12
        first, last = map(Whole(most=10**5).read, value.split(":", 1))
        return tuple(range(int(first), int(last) + 1))
    return tuple(sorted(set(Several(Whole(most=10**7)).read(value))))


def unlagged(data: Dataset) -> Dataset:
    return data.series.source if data.series else data


def lagged(data: Dataset, lags: Lags) -> Dataset:
    """A sample for each moment whose delayed values are all known. Each column's newest value comes first."""
    if data.series and data.series.lags == lags:
        return data
    source = unlagged(data)
    if isinstance(lags, str):
        return source
    source = _sort_by_time(source)
    series = Series(source, lags, _taps(source, lags))
    check_cells(len(series.taps) * source.samples)
    times = _times(source)
    P = delayed(np.vstack([source.P, source.T]), series.taps, times)
    if not (whole := ~np.isnan(P).any(axis=0)).any():
        raise InputError(tr("lags: the series of {n:,} samples is too short for these delays.", n=source.samples))
    names = source.inputs + source.outputs
    inputs = tuple(tap_name(names[column], delay) for column, delay in series.taps)
    notes = [tr("The inputs are delayed values: {names}.", names=listed(inputs, 6))]
    unfed = set(_clocks(source)) - {column for column, _ in series.taps}
    if calendar := [column for column in _find_calendar_inputs(source) if column in unfed]:
        notes.append(tr("{names} give the date, and are not fed.", names=listed(quoted(names[c]) for c in calendar)))
    notes += [
        tr("{name} rises evenly, so it was taken for the clock and is not fed.", name=quoted(names[column]))
        for column in sorted(unfed - set(calendar))
    ]
    if (gap_count := int((np.diff(times) > 1).sum())) and source.metadata.timestamps is not None:
        notes.append(tr("The series has {n:,} gap in time.", "The series has {n:,} gaps in time.", n=gap_count))
    if not whole.all():
        notes.append(tr("Samples whose past is not all known were left out: {n:,}.", n=int((~whole).sum())))
    kept, timestamps = np.flatnonzero(whole), source.metadata.timestamps
    if timestamps is not None and has_overlapping_blocks(timestamps):  # a series is split in the order of its samples
        kept = kept[timestamps[kept].argsort(kind="stable")]
    return replace(
        source,
        P=frozen(P[:, kept]),
        T=frozen(source.T[:, kept]),
        inputs=inputs,
        notes=(*source.notes, *notes),
        roles=None,
        times=times[kept],
        stamps=False,
        series=series,
        metadata=source.metadata.select_samples(kept),
    )


def tap_name(name: str, delay: int) -> str:
    return f"{name}(k−{delay})" if delay else f"{name}(k)"


def delayed(columns: Array, taps: tuple[tuple[int, int], ...], times: Indices) -> Array:
    """A row for each tap, with NaN where it reaches a moment that is not among the ascending `times`."""
    P = np.empty((len(taps), len(times)))
    for delay in {delay for _, delay in taps}:
        rows, sources = np.array([(row, column) for row, (column, own) in enumerate(taps) if own == delay]).T
        earlier = np.searchsorted(times, times - delay)
        P[rows] = np.where(times[earlier] == times - delay, columns[sources][:, earlier], np.nan)
    return P


def last_changes(data: Dataset) -> Array:
    """The errors of "same as the last value": each target less the one before it, or NaN if that is not known."""
    assert data.series and data.times is not None
    source = data.series.source
    times = _times(source)
    before = np.searchsorted(times, data.times) - 1
    return np.where((before >= 0) & (times[before] == data.times - 1), data.T - source.T[:, before], np.nan)


def _times(data: Dataset) -> Indices:
    rows = np.arange(data.samples) if data.times is None else data.times
    if (timestamps := data.metadata.timestamps) is None:
        return rows
    intervals = np.maximum(np.diff(rows), count_intervals(timestamps, data.metadata.has_dates))
    return np.cumsum(np.append(rows[0], intervals))


def order_by_time(timestamps: Array) -> Indices:
    """Return the indices that sort rows by time. In a file with the newest first, so are the rows of one moment.

    Blocks that overlap in time stay apart, each with its oldest row first. Unsortable rows keep their order.
    """
    rows = np.arange(len(timestamps))
    if has_overlapping_blocks(timestamps):
        return rows[::-1] if is_descending(timestamps) else rows
    if is_unsortable(timestamps):
        return rows
    if timestamps[0] > timestamps[-1]:
        return len(timestamps) - 1 - timestamps[::-1].argsort(kind="stable")
    return timestamps.argsort(kind="stable")


def _sort_by_time(data: Dataset) -> Dataset:
    if (timestamps := data.metadata.timestamps) is None:
        return data
    if not has_overlapping_blocks(timestamps):
        _check_not_interleaved(data, timestamps)
    if (np.diff(order := order_by_time(timestamps)) == 1).all():
        return data
    ordered = data.taken(order)
    is_reversed = (np.diff(order) == -1).all()
    return replace(
        ordered,
        times=ordered.times[0] - ordered.times if is_reversed and ordered.times is not None else None,
        notes=(*data.notes, tr("The rows were sorted by time, the oldest first.")),
    )


def _check_not_interleaved(data: Dataset, timestamps: Array) -> None:
    """Raise if the rows of one timestamp belong to different series, so that delays would mix those."""
    moments, moment_codes, counts = np.unique(timestamps, return_inverse=True, return_counts=True)
    if 3 * len(moments) > 2 * data.samples or len(moments) == 1:
        return
    values = data.T if len(data.T) else data.P
    mixed_steps = np.abs(np.diff(values[:, timestamps.argsort(kind="stable")]))
    for name, codes in _find_series_codes(data).items():
        order = np.lexsort((moment_codes, codes))
        is_same_series = np.diff(codes[order]) == 0
        if is_same_series.mean() < 0.5 or np.mean(np.diff(moment_codes[order])[is_same_series] == 0) > 0.05:
            continue
        # In a log with coarse timestamps, such as the shifts of each day, the previous row is as close.
        if np.abs(np.diff(values[:, order]))[:, is_same_series].mean() < 0.7 * mixed_steps.mean():
            raise InputError(
                tr(
                    "lags: the timestamps {timestamps} repeat for the values of {name}, so the delays would mix "
                    "several series. Sort the rows by {name} and then by time.",
                    timestamps=listed([_format_timestamp(data, each) for each in moments[counts > 1][:4]], 3),
                    name=quoted(name),
                )
            )


def _find_series_codes(data: Dataset) -> dict[str, np.ndarray]:
    """Return a code for each sample, by the name of each column that may identify a series."""
    codes: dict[str, np.ndarray] = dict(data.metadata.group_codes)
    one_hot_rows = defaultdict(list)
    for row, name in enumerate(data.inputs):
        if "=" in name:
            one_hot_rows[name.partition("=")[0]].append(row)
        elif _SERIES_NAME.fullmatch(name):
            codes[name] = data.P[row]
    return codes | {name: data.P[rows].argmax(axis=0) for name, rows in one_hot_rows.items()}


def _format_timestamp(data: Dataset, timestamp: float) -> str:
    if not data.metadata.has_dates:
        return exact(timestamp)
    return str(np.datetime64(int(timestamp), "s")).removesuffix("T00:00:00").replace("T", " ")


def _find_calendar_inputs(data: Dataset) -> list[int]:
    """Return the indices of the inputs year, month, … if the rows are dated."""
    found = data.metadata.has_dates and combine_calendar_columns(dict(zip(data.inputs, data.P, strict=True)))
    return [data.inputs.index(name) for name in found[0]] if found else []


def _clocks(data: Dataset) -> list[int]:
    """The inputs of a table that only tell the time. Rounding may make their steps a little uneven."""
    if not data.tabular or data.stamps or data.feeds_clock or data.samples < 4:
        return []
    steps = np.diff(data.P) / np.diff(_times(data))
    even = (steps.min(axis=1) > 0) & (steps.max(axis=1) < 1.1 * steps.min(axis=1))
    return sorted({*np.flatnonzero(even).tolist(), *_find_calendar_inputs(data)})


def _taps(data: Dataset, lags: tuple[Any, ...]) -> tuple[tuple[int, int], ...]:
    """Each is a row of P and T stacked, and a delay."""
    inputs, names = len(data.P), data.inputs + data.outputs
    columns = list(range(inputs if data.stamps else 0, len(names)))
    if not isinstance(lags[0], tuple) or len(lags) != len(columns):  # a clock is fed if it has delays of its own
        columns = sorted(set(columns) - set(_clocks(data)))
    if not isinstance(lags[0], tuple):
        lags = tuple(tuple(delay for delay in lags if delay or column < inputs) for column in columns)
    if len(lags) != len(columns):
        wanted = listed(names[column] for column in columns)
        raise InputError(tr("lags: give one list for all columns, or one for each of {names}.", names=wanted))
    taps = tuple((column, delay) for column, delays in zip(columns, lags, strict=True) for delay in delays)
    if given_away := [names[column] for column, delay in taps if column >= inputs and not delay]:
        raise InputError(
            tr("lags: {name} is a target, so a delay of 0 would give the answer away.", name=given_away[0])
        )
    if not taps:
        raise InputError(tr("lags: no delay is left to feed; a target's start at 1."))
    return taps
