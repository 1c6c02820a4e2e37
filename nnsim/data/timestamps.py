"""Parse a column of dates or times, order the rows by them, and count the sampling intervals between them."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.messages import quoted, tr
from nnsim.data.table import Column

DAY, YEAR = 86_400, 31_556_952
MAX_HOLIDAY = 7
"""In a series of working days, a break of up to this many of them is no gap."""
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])m)? ?(?:([-+]\d\d):?(\d\d))?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"\d{4}\D")
_SPELLINGS: dict[str, Callable[[re.Match[str]], str]] = {
    r"(.+日) ?(\d\d?)[时点](?:(\d\d?)分(?:(\d\d?)秒)?)?": lambda m: f"{m[1]} {m[2]}:{m[3] or 0:0>2}:{m[4] or 0:0>2}",
    r"(.+日)(\d.*)": lambda m: f"{m[1]} {m[2]}",
    r"[a-z]+,? ([a-z]+\.? \d\d?) (\d\d?:.*) (\d{4})": lambda m: f"{m[1]} {m[3]} {m[2]}",
    r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? (.+)": lambda m: m[1],
    r"(\d{4})(\d\d)(\d\d)[-_t ](\d\d)(\d\d)(\d\d)?z?": lambda m: f"{m[1]}-{m[2]}-{m[3]} {m[4]}:{m[5]}:{m[6] or '00'}",
    r"(\d{4})(\d\d)(\d\d)[-_t ](.+)": lambda m: f"{m[1]}-{m[2]}-{m[3]} {m[4]}",
    r"(\d{4})[- ]?q(\d)": lambda m: f"{m[1]}-{3 * int(m[2]) - 2}",
    r"q(\d)[- ](\d{4})": lambda m: f"{m[2]}-{3 * int(m[1]) - 2}",
    r"(\d\d?)/(\d{4})": lambda m: f"{m[2]}-{m[1]}",
}
"""Patterns of dates that `_parse_day` and `_parse_clock` do not read, each with its conversion to a form they do."""
_CALENDAR_FIELDS = (
    ("year", "yr", "yyyy", "年", "年份", "年度"),
    ("month", "mon", "mo", "mm", "月", "月份"),
    ("day", "dy", "dd", "日"),
    ("hour", "hr", "hh", "时", "小时"),
    ("minute", "min", "分", "分钟"),
    ("second", "sec", "秒"),
)


def parse_dates(texts: Sequence[str]) -> Array | None:
    """Return seconds since 1970, NaN for an empty text, or None if the texts are not all dates.

    Of the day-first and the month-first reading, the one with the shorter longest interval is taken.
    """
    texts = _normalize_spelling(texts)
    # A log repeats its days and its times of day, so each is parsed once.
    splits = [max(text.find(":") - 2, 0) if ":" in text else len(text) for text in texts]
    days = [text[:split] for text, split in zip(texts, splits, strict=True)]
    parse_clock = cache(_parse_clock)
    clocks = np.array([parse_clock(text[split:]) for text, split in zip(texts, splits, strict=True)])
    clocks[[not text for text in texts]] = np.nan
    readings = []
    for day_first in (True,) if _YEAR_FIRST.match(next(filter(None, days), "")) else (True, False):
        with suppress(ValueError):
            readings.append(clocks + np.array([*map(cache(partial(_parse_day, day_first=day_first)), days)]))
    return min(readings, key=lambda seconds: np.diff(np.sort(seconds[~np.isnan(seconds)])).max(initial=0), default=None)


def parse_compact_dates(numbers: Array) -> Array | None:
    """Return the seconds of dates written as 20260131 or 202601, or None for other numbers."""
    if np.isnan(numbers).any() or (numbers % 1).any():
        return None
    for scale in (1, 100):
        if numbers.min() * scale > 1500_00_00 and numbers.max() * scale < 2500_00_00:
            days = numbers * scale + (scale > 1)
            return _combine_fields([days // 10_000, days // 100 % 100, days % 100])
    return None


def combine_calendar_columns(columns: Mapping[str, Array]) -> tuple[list[str], Array] | None:
    """Return the names of the columns year, month[, day[, hour, …]] and the seconds since 1970 that they give."""
    names_by_key = {name.casefold(): name for name in columns}
    names: list[str] = []
    for keys in _CALENDAR_FIELDS:
        if not (name := next((names_by_key[key] for key in keys if key in names_by_key), "")):
            break
        names.append(name)
    while len(names) > 1:
        if (seconds := _combine_fields([columns[name] for name in names])) is not None:
            return names, seconds
        names.pop()  # such as a column `min` of minima
    return None


def convert_to_years(column: Column) -> Array:
    """Return a column of year-first dates as years with a fraction, NaN where missing."""
    texts = _normalize_spelling(column.texts.tolist())
    seconds = parse_dates(texts) if all(_YEAR_FIRST.match(text) for text in texts if text) else None
    if seconds is not None:
        return 1970 + seconds / YEAR
    row = next(
        row for row, text in enumerate(texts) if text and (not _YEAR_FIRST.match(text) or parse_dates([text]) is None)
    )
    raise column.error(row, tr("write {value} as year-month-day to use it.", value=quoted(column.texts[row])))


def is_ordered(timestamps: Array) -> bool:
    """Return whether the steps against the main direction of `timestamps` are rare, or recur at a fixed row count."""
    reversals = find_reversals(timestamps)
    if 4 * len(reversals) <= np.count_nonzero(np.diff(timestamps)):
        return True
    run_lengths = np.diff(reversals)
    return len(run_lengths) > 0 and bool(np.mean(run_lengths == np.median(run_lengths)) > 0.8)


def is_descending(timestamps: Array) -> bool:
    """Return whether most steps go back in time. Values that alternate count as ascending."""
    durations = np.diff(timestamps)
    decrease_count, increase_count = np.count_nonzero(durations < 0), np.count_nonzero(durations > 0)
    return bool(decrease_count > increase_count + (increase_count > 0))


def find_reversals(timestamps: Array) -> Indices:
    """Return the indices of the rows that step against the main direction of `timestamps`."""
    durations = np.diff(timestamps)
    return 1 + np.flatnonzero(durations > 0 if is_descending(timestamps) else durations < 0)


def count_reversals(timestamps: Array) -> Indices:
    """Return, for each row, the number of reversals up to it, which is the index of its monotonic block."""
    return np.searchsorted(find_reversals(timestamps), np.arange(len(timestamps)), "right")


def has_overlapping_blocks(timestamps: Array) -> bool:
    """Return whether the rows are monotonic blocks, such as one for each store, that sorting would interleave."""
    blocks = count_reversals(timestamps)
    if (block_count := blocks[-1] + 1) == 1:
        return False
    order = timestamps.argsort(kind="stable")
    changes_block = np.diff(blocks[order]) != 0
    shared_count = np.count_nonzero(changes_block & (np.diff(timestamps[order]) == 0))
    are_short_blocks = 3 * block_count <= len(timestamps) <= 4 * shared_count
    return bool(are_short_blocks or np.count_nonzero(changes_block) > 4 * block_count)


def is_unsortable(timestamps: Array) -> bool:
    """Return whether `timestamps` are out of order and repeat, as due dates do, so that they define no row order."""
    if is_ordered(timestamps) or has_overlapping_blocks(timestamps):
        return False
    return len(np.unique(timestamps)) < 0.9 * len(timestamps)


def count_intervals(timestamps: Array, has_dates: bool) -> Indices:
    """Return the number of sampling intervals from each timestamp to the next: more than 1 at a gap.

    The timestamps are in the order of `order_by_time`. The gap before a new block is longer than any block.
    """
    starts_block = np.diff(timestamps) < 0
    if not starts_block.any():
        return _count_ascending_intervals(timestamps, has_dates)
    if is_unsortable(timestamps):
        return np.ones(len(starts_block), np.intp)
    counts = _count_ascending_intervals(timestamps, has_dates)
    counts[starts_block] = np.bincount(starts_block.cumsum(), counts).max() + 1
    return counts


def _count_ascending_intervals(timestamps: Array, has_dates: bool) -> Indices:
    durations = np.diff(timestamps)
    if not (positive := durations[durations > 0]).size:
        return np.ones(len(durations), np.intp)
    interval = np.median(positive)
    counts, max_regular = np.round(durations / interval), 1.0
    if has_dates and round(interval / DAY, 1) == 1:
        days = (timestamps // DAY).astype("datetime64[D]")
        if np.is_busday(days).mean() > 0.98 and np.ptp(timestamps) > 14 * DAY:
            counts, max_regular = np.busday_count(days[:-1], days[1:]).astype(float), MAX_HOLIDAY
    if np.mean(counts[durations > 0] != 1) > 0.3:  # irregular sampling, in which only a long pause is a gap
        max_regular = max(max_regular, 5 * np.quantile(counts, 0.9))
    return np.where(counts > max_regular, np.minimum(counts, 1e9), 1).astype(np.intp)


def _normalize_spelling(texts: Sequence[str]) -> Sequence[str]:
    """Convert `texts` if the first, the middle or the last of them has one of the `_SPELLINGS`."""
    probes = [next(filter(None, texts), ""), *texts[len(texts) // 2 :][:1], *texts[-1:]]
    for source, convert in _SPELLINGS.items():
        pattern = re.compile(source, re.IGNORECASE)
        if any(map(pattern.fullmatch, probes)):
            return [convert(match) if (match := pattern.fullmatch(text)) else text for text in texts]
    return texts


def _combine_fields(fields: Sequence[Array]) -> Array | None:
    """Return the seconds of year, month[, day[, hour[, minute[, second]]]], or None if one is out of its range."""
    limits = ((1500, 2499), (1, 12), (1, 31), (0, 24), (0, 59), (0, 60))
    for values, (low, high) in zip(fields, limits, strict=False):
        if not low <= values.min() <= values.max() <= high or (values % 1).any():
            return None
    months = (12 * (fields[0] - 1970) + fields[1] - 1).astype(np.int64).astype("datetime64[M]")
    seconds = months.astype("datetime64[s]").astype(float)
    for values, (low, _), unit in zip(fields[2:], limits[2:], (DAY, 3600, 60, 1), strict=False):
        seconds += (values - low) * unit
    return seconds


def _parse_clock(text: str) -> float:
    if not (match := _CLOCK.search(text)):
        return 0.0
    hours, minutes, seconds, half, zone_hours, zone_minutes = match.groups()
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    zone = 3600 * int(zone_hours) + 60 * int(zone_hours[0] + zone_minutes) if zone_hours else 0
    return 3600 * hour + 60 * int(minutes) + float((seconds or "0").replace(",", ".")) - zone


def _parse_day(text: str, day_first: bool) -> float:
    if not (fields := re.findall(r"\d+|[a-z]{3,}", text.lower())):
        return 0.0
    numbers = [int(field) for field in fields if field.isdigit()]
    if names := [field[:3] for field in fields if not field.isdigit()]:
        if len(numbers) == 1 and fields[0].isdigit():  # 5-Jan, which has no year
            numbers.append(2000)
        month, (day, year) = _MONTHS.index(names[0]) + 1, [1, *numbers][-2:]
    elif len(fields[0]) == 4:
        year, month, day = [*numbers, 1][:3]
    else:
        first, second, year = numbers
        day, month = (first, second) if day_first else (second, first)
    year += 0 if year >= 100 else 2000 if year < 69 else 1900
    return float((date(year, month, day) - date(1970, 1, 1)).days * DAY)
