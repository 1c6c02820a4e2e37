"""Find the column that dates the rows of a table."""

import re

import numpy as np

from nnsim.configuration.column_names import is_named_like
from nnsim.core.arrays import Array
from nnsim.data.cells import Kind
from nnsim.data.table import MAX_CODE_COUNT, Column, Table
from nnsim.data.timestamps import (
    DAY,
    combine_calendar_columns,
    count_reversals,
    is_descending,
    is_ordered,
    parse_compact_dates,
    parse_dates,
)

_HOUR = 3600
_CLOCK_ONLY = re.compile(r"\d\d?:")
_YEARLESS = re.compile(r"(?:[a-z]+,? )?\d\d?[- ][a-z]+\.?(?:[t ]\d\d?:.*)?", re.IGNORECASE)
_LEAP_DAY_2000 = 951_782_400
_SERIAL_RANGES = ((1e4, 8e4), (1e8, 1e19))
"""Of Excel's serial dates, and of Unix times in seconds to nanoseconds."""


def find_timestamps(table: Table, candidates: list[Column]) -> tuple[Column, Array, bool] | None:
    """Return the column among `candidates` that dates the rows, each row's time, and whether those are dates.

    Numbers count if they are named like a time and run one way. A time of day is added to a date beside it.
    """
    dates: dict[Column, Array] = {}
    clocks: dict[Column, Array] = {}
    for column in candidates:
        if column.kind is not Kind.DATE:
            continue
        texts = column.texts.tolist()
        first_text = next(filter(None, texts))
        if (seconds := parse_dates(texts)) is None:
            clocks[column] = np.arange(len(table.lines), dtype=float)
        elif _CLOCK_ONLY.match(first_text):
            clocks[column] = _fill_forward(seconds)
        elif not _YEARLESS.fullmatch(first_text):
            dates[column] = _fill_forward(seconds)
        elif is_ordered(seconds := _fill_forward(seconds)):
            dates[column] = _add_years(seconds)
    numeric = [column for column in candidates if column.kind is Kind.NUMBER and column.titled]
    if dates := dates or _find_numeric_dates(numeric):
        column = max(dates, key=lambda column: _is_monotonic(dates[column]))
        seconds = _add_time_of_day(dates[column], list(clocks.values()))
        if np.ptp(seconds):
            return column, seconds, True
    for column, seconds in clocks.items():
        if _is_clock(column, seconds):
            # Beyond 24:00, the fields are minutes and seconds.
            period = DAY if seconds.max() <= DAY else max(60 * _HOUR, seconds.max())
            return column, _add_periods(seconds, period), False
    for column in numeric:
        if column.name == "t" or is_named_like(column.name, "date", "time"):
            numbers = _fill_forward(column.numbers)
            is_monotonic = _is_monotonic(numbers)
            is_log = is_monotonic and np.count_nonzero(np.diff(numbers)) >= 0.9 * (len(numbers) - 1)
            is_date = is_named_like(column.name, "date") and (is_monotonic or _are_serial_dates(numbers))
            if np.ptp(numbers) and (is_log or is_date):
                seconds = parse_compact_dates(numbers)
                return column, numbers if seconds is None else seconds, seconds is not None
    return None


def _find_numeric_dates(columns: list[Column]) -> dict[Column, Array]:
    """Return the seconds of compact dates such as 20260131, or else of year, month, … columns that run one way."""
    dates = {
        column: seconds
        for column in columns
        if is_named_like(column.name, "date")
        and (seconds := parse_compact_dates(_fill_forward(column.numbers))) is not None
    }
    if dates or not (found := combine_calendar_columns({column.name: column.numbers for column in columns})):
        return dates
    names, seconds = found
    return {column: seconds for column in columns if column.name == names[0] and _is_monotonic(seconds)}


def _add_time_of_day(dates: Array, clocks: list[Array]) -> Array:
    """Add the first of `clocks` that keeps the rows of a day in order, which a column of durations does not."""
    if not clocks or (dates % DAY).any() or len(np.unique(dates)) == len(dates):
        return dates
    sums = (dates + clock for clock in clocks if clock.max() <= DAY)
    return next((seconds for seconds in sums if is_ordered(seconds) or not is_ordered(dates)), dates)


def _is_clock(column: Column, seconds: Array) -> bool:
    """Return whether values such as 17:41 are times of day, as opposed to durations or ratios."""
    are_levels = len(column.counts) <= MAX_CODE_COUNT and np.ptp(seconds) < 3 * _HOUR
    if are_levels and not (_is_monotonic(seconds) and is_named_like(column.name, "date", "time")):
        return False
    return bool(np.ptp(seconds)) and is_ordered(seconds)


def _add_periods(seconds: Array, period: float) -> Array:
    """Make cyclic `seconds` monotonic: each step against their main direction starts another period."""
    return seconds + count_reversals(seconds) * (-period if is_descending(seconds) else period)


def _add_years(seconds: Array) -> Array:
    """Make dates without a year monotonic. They were parsed as days of 2000, which is a leap year."""
    if (seconds // DAY == _LEAP_DAY_2000 // DAY).any():
        return _add_periods(seconds, 366 * DAY)
    return _add_periods(seconds - DAY * (seconds > _LEAP_DAY_2000), 365 * DAY)


def _are_serial_dates(numbers: Array) -> bool:
    return any(low < numbers.min() and numbers.max() < high for low, high in _SERIAL_RANGES)


def _is_monotonic(values: Array) -> bool:
    differences = np.diff(values)
    return bool((differences >= 0).all() or (differences <= 0).all())


def _fill_forward(values: Array) -> Array:
    known = np.flatnonzero(~np.isnan(values))
    return np.asarray(values[known[np.maximum(np.searchsorted(known, np.arange(len(values)), "right") - 1, 0)]])
