"""Recognize a header whose names are numbers, such as wavelengths or years."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from nnsim.core.arrays import Array
from nnsim.data.cells import Kind, cleaned, kind_of

_LEADING_NUMBER = re.compile(r"\s*([-+]?\d{1,18}(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?)")
# A mistyped number such as l.0 or O5 is not a name.
_NAME = re.compile(r"(?![lIOo][\d.,]+$)[^\W\d].*")
_YEARS = range(1800, 2101)
_MAX_BODY_ROWS = 50


def is_numeric_header(
    cells: Sequence[str], body: Sequence[Sequence[str]], is_numeric: Sequence[bool], known: Collection[str]
) -> bool:
    """Return whether `cells` name the columns of `body`, although some are numbers. `known` words are data."""
    kinds = [kind_of(cell) for cell in cells]
    numeric = [index for index, kind in enumerate(kinds) if kind is Kind.NUMBER and is_numeric[index]]
    word_counts = {
        index: Counter(cleaned(row[index]) for row in body) for index, kind in enumerate(kinds) if kind is Kind.TEXT
    }
    if not body or any(cleaned(cells[i]) in counts or cleaned(cells[i]) in known for i, counts in word_counts.items()):
        return False
    if list(cells) == ["", *map(str, range(len(cells) - 1))] and all(row[0].isdecimal() for row in body):
        return True  # pandas wrote an array with its index
    if not numeric:
        dates = [index for index, kind in enumerate(kinds) if kind is Kind.DATE and is_numeric[index]]
        return len(dates) > 1 and not any(kind_of(row[index]) is Kind.DATE for row in body for index in dates)
    scale = _parse_numbers(cells, numeric)
    steps = np.diff(scale)
    if np.isnan(scale).any() or not ((steps > 0).all() or (steps < 0).all()):
        return False

    rows = body[:_MAX_BODY_ROWS]
    values = np.array([_parse_numbers(row, numeric) for row in rows])
    is_integer = all(cells[index].strip().isdecimal() for index in numeric)
    is_outlying = len(rows) > 1 and _is_outlying(scale, values)
    differs_in_type = is_integer and bool(np.mean(values % 1 > 0) > 0.7)
    is_regular = _is_evenly_spaced(scale) and not any(map(_is_evenly_spaced, values))
    is_years = is_integer and len(scale) > 1 and all(int(value) in _YEARS for value in (scale[0], scale[-1]))
    is_years = is_years and not ((values >= _YEARS.start) & (values < _YEARS.stop)).all(axis=1).any()

    if any(is_numeric[index] and _NAME.fullmatch(cleaned(cells[index])) for index in word_counts):
        return is_outlying or differs_in_type or is_regular or is_years or len(scale) > 4
    if word_counts and len(scale) > 1:
        has_classes = any(min(counts.values()) > 2 for index, counts in word_counts.items() if not is_numeric[index])
        if (has_classes and is_integer) or is_years or (is_regular and (scale.min() >= 100 or differs_in_type)):
            return True
    if len(scale) < 3 or len(rows) < 3:
        return False
    if is_regular:
        return is_outlying or is_years or (differs_in_type and len(scale) > 3)
    return is_outlying and (len(scale) > 4 or differs_in_type)


def _parse_numbers(cells: Sequence[str], indices: Sequence[int]) -> Array:
    matches = (_LEADING_NUMBER.match(cells[index]) for index in indices)
    return np.array([float(match[1].replace(",", ".")) if match else np.nan for match in matches])


def _is_evenly_spaced(values: Array) -> bool:
    steps = np.diff(values)
    return len(steps) > 1 and bool((np.abs(steps - steps[0]) < 0.02 * abs(steps[0])).all())


def _is_outlying(scale: Array, values: Array) -> bool:
    """Return whether nearly all of `scale` lies outside its column's range by over 3 times that range."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return bool(np.mean(np.maximum(low - scale, scale - high) > 3 * (high - low)) >= 0.9)
