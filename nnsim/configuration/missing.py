"""Find the cells that stand for a missing value, and the columns that have too many."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from nnsim.core.arrays import Array, Mask
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import exact
from nnsim.core.settings import NONE
from nnsim.data.cells import Kind, cell_number, cleaned, kind_of
from nnsim.data.table import MAX_CODE_COUNT, Column, Table

MIN_SENTINEL_ROWS, MIN_SENTINEL_SIZE = 8, 99
MIN_SPARSE_ROWS, MIN_SPARSE_FRACTION = 10, 0.2
_SENTINEL = re.compile(
    r"-(?:9{2,}(?:\.9+)?|999\.25|200|8888|3276[78]|2147483648)|9{3,}(?:\.9+)?|32767|65535|2147483647"
)
# What process historians, loggers and people write in a column of numbers.
_MARKER = re.compile(
    r"bad(?: (?:input|data|value|quality))?|i/o timeout|no (?:data|value|sample|result)|shutdown|offline"
    r"|(?:comm|calc) fail(?:ed)?|pt created|scan off|intf shut|configure|not connect(?:ed)?|out of serv(?:ice)?"
    r"|(?:over|under) ?range|err(?:or)?|fault|invalid|missing|none|nil|unknown|n\.?a\.?|nat"
    r"|[-–—_*/\\.?]+|缺失?|缺测|无|无数据|无效|空|未测|坏点|坏值",
    re.IGNORECASE,
)
# Beside a few recurring numbers, these are one more level: a class of faults, or the control group of doses.
_LEVEL = re.compile(r"fault|none|nil|无", re.IGNORECASE)


def mark_missing_cells(
    table: Table, markers: Sequence[str] = (), ranges: dict[Column, tuple[float, float]] | None = None
) -> Table:
    """Return the table with its sentinels, its historian's words and the given `markers` as missing cells.

    With the marker `none`, only the other given markers count. For new data, `ranges` has the training range of
    each numeric input.
    """
    words, numbers = {cleaned(marker) for marker in markers if marker != NONE}, []
    for word in words:
        with suppress(InputError):
            numbers.append(cell_number(word, table.decimal))
    is_measured = table.tabular and not table.is_script
    masks: dict[int, Mask] = {}
    columns_by_marker: dict[str, list[str]] = {}
    for column in table.columns:
        found_words = sorted(word for word in words if word in column.counts)
        found_numbers = [number for number in numbers if (column.numbers == number).any()]
        if NONE not in markers and is_measured and not column.is_nominal and (ranges is None or column in ranges):
            found_words += _find_marker_words(column, words, is_numeric=ranges is not None)
            extremes = table.minima[column.index], table.maxima[column.index]
            found_numbers += find_sentinels(column.numbers, extremes, ranges[column] if ranges else None)
        if found_words or found_numbers:
            masks[column.index] = np.isin(column.numbers, found_numbers)
            for word in found_words:
                masks[column.index] |= column.words == word
            for marker in dict.fromkeys([*found_words, *map(exact, found_numbers)]):
                columns_by_marker.setdefault(marker, []).append(column.cited)
    if not masks:
        return table
    table = table.with_missing_cells(masks)
    table.notes += [describe_marker(marker, names) for marker, names in columns_by_marker.items()]
    return table


def describe_marker(marker: str, names: Sequence[str]) -> str:
    return tr("{value} was read as a missing value in {names}.", value=quoted(marker), names=listed(names, 6))


def find_sentinels(values: Array, extremes: Sequence[float], known_range: Sequence[float] | None = None) -> list[float]:
    """Return the values such as −9999 that lie far from all others, or else from the `known_range`.

    `extremes` are the minimum and the maximum. Unless one looks like a sentinel, the values are not read.
    """
    if not any(map(_is_sentinel_like, extremes)) or (known_range is None and len(values) < MIN_SENTINEL_ROWS):
        return []
    distinct = np.unique(values[~np.isnan(values)])
    candidates = [value for value in {*distinct[:3].tolist(), *distinct[-3:].tolist()} if _is_sentinel_like(value)]
    others = np.setdiff1d(distinct, candidates) if known_range is None else np.array(known_range)
    if len(others) < 2:
        return []
    low, high = others[0], others[-1]
    has_levels = known_range is None and _has_few_levels(len(others), len(values))
    is_dense = known_range is not None or len(others) > 2 * MAX_CODE_COUNT

    def is_sentinel(value: float) -> bool:
        # Air-quality loggers write −200, which is also an ordinary level or reading.
        if value == -200 and not (is_dense and low >= 0 and (known_range or np.sum(values == value) > 2)):
            return False
        if value < 0 <= low:  # the only negative value
            return True
        # Levels and very large values may be spaced geometrically, as 199 and 999, or 1e19 and 1e20 are.
        if abs(value) >= 1e20 or has_levels:
            min_ratio = 1000.0 if abs(value) >= 1e20 else 20
        else:  # a positive value may be the end of a long tail
            min_ratio = (1.5 if value > 0 else 0.5) if is_dense else 3
        return bool(max(low - value, value - high) > min_ratio * (high - low))

    return sorted(filter(is_sentinel, candidates))


def find_sparse_columns(inputs: Sequence[Column], targets: Sequence[Column]) -> dict[Column, str]:
    """Return the sparsest inputs that have to go for half the rows with a target to stay, each with the reason."""
    gapped = [column for column in inputs if column.table.not_all_numbers[column.index] and column.missing.any()]
    if not gapped or len(gapped[0].numbers) < MIN_SPARSE_ROWS:
        return {}
    has_target = ~np.any([column.missing for column in targets] or [np.zeros_like(gapped[0].missing)], axis=0)
    row_count, sparse = int(has_target.sum()), {}
    missing_counts = {column: int((column.missing & has_target).sum()) for column in gapped}
    gaps_in_row = np.sum([column.missing for column in gapped], axis=0)
    for column in sorted(gapped, key=missing_counts.__getitem__, reverse=True)[: len(inputs) - 1]:
        complete_count = (has_target & (gaps_in_row == 0)).sum()
        if 2 * complete_count >= row_count or missing_counts[column] < MIN_SPARSE_FRACTION * row_count:
            break
        sparse[column] = tr("it is missing in {n:,} of {rows:,} rows", n=missing_counts[column], rows=row_count)
        gaps_in_row -= column.missing
    return sparse


def _has_few_levels(distinct_count: int, value_count: int) -> bool:
    return distinct_count <= min(MAX_CODE_COUNT, value_count // 3)


def _is_sentinel_like(value: float) -> bool:
    return abs(value) >= 1e20 or (abs(value) >= MIN_SENTINEL_SIZE and bool(_SENTINEL.fullmatch(exact(value))))


def _find_marker_words(column: Column, given: set[str], is_numeric: bool) -> list[str]:
    """Such words are markers only among numbers or dates: beside Good, Bad is a category."""
    if not (markers := [word for word in column.counts if not word[0].isdigit() and _MARKER.fullmatch(word)]):
        return []
    others = column.counts.keys() - given - set(markers)
    distinct_count = len(np.unique(column.numbers[~np.isnan(column.numbers)]))
    if is_numeric or (others and kind_of(min(others)) is Kind.DATE):
        return markers
    if _has_few_levels(distinct_count, len(column.numbers)):
        markers = [word for word in markers if not _LEVEL.fullmatch(word)]
    return markers if distinct_count > (MAX_CODE_COUNT if others else 1) else []
