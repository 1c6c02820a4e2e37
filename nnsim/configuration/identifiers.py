"""Find the columns that identify the rows or hold dates, and so are neither inputs nor targets."""

import numpy as np

from nnsim.configuration.column_names import has_unit, is_named_like
from nnsim.core.messages import tr
from nnsim.data.cells import Kind
from nnsim.data.split import MIN_GROUP_COUNT
from nnsim.data.table import Column

MIN_IDENTIFIER_ROWS = 10
"""In fewer rows, an unnamed 1, 2, 3 or a word for each row is as likely to be a real input."""
MAX_CATEGORY_COUNT = 30
MIN_INDIVIDUAL_COUNT = 5


def get_exclusion_reason(column: Column) -> str:
    """Return why a column would teach a network nothing; empty if it is a fair input."""
    row_count = len(column.numbers)
    if column.kind is Kind.DATE or (column.kind is Kind.NUMBER and is_named_like(column.name, "date")):
        return tr("it holds dates")
    if is_group_identifier(column):
        return tr("it identifies groups of rows")
    if column.kind is Kind.TEXT:
        word_count, filled_count = len(column.counts), row_count - int(column.missing.sum())
        is_telling = row_count >= MIN_IDENTIFIER_ROWS or 2 * filled_count < row_count or _has_identifier_name(column)
        if word_count > max(filled_count // 2, MAX_CATEGORY_COUNT) or (word_count == filled_count and is_telling):
            return tr("it holds names or remarks, which hardly repeat")
        return ""
    return tr("it is a running id") if _is_row_identifier(column) else ""


def is_group_identifier(column: Column) -> bool:
    """Return whether a column such as patient_id has many values that repeat."""
    is_individual = is_named_like(column.name, "individual")
    is_specimen = is_named_like(column.name, "specimen") and not has_unit(column.name)
    if not (is_individual or is_specimen or _has_identifier_name(column)):
        return False
    if column.kind is Kind.NUMBER and (column.numbers[~column.missing] % 1).any():
        return False
    distinct_count = len(column.counts) + len(np.unique(column.numbers[~np.isnan(column.numbers)]))
    # A few machines or batches are levels of an input, but a few patients are not.
    min_count = MIN_INDIVIDUAL_COUNT if is_individual else MIN_GROUP_COUNT
    return bool(min_count <= distinct_count < (~column.missing).sum())


def leaks_row_order(column: Column, target: Column) -> bool:
    """Return whether a column numbers rows that are sorted by class, so that it alone tells the class."""
    if len(column.numbers) < MIN_IDENTIFIER_ROWS or is_named_like(column.name, "variable") or not is_row_number(column):
        return False
    labels = target.texts
    return bool(np.count_nonzero(labels[1:] != labels[:-1]) + 1 == len(set(labels.tolist())))


def is_row_number(column: Column) -> bool:
    return column.numbers[0] in (0, 1) and counts_up(column)


def counts_up(column: Column) -> bool:
    numbers = column.numbers
    return bool(
        len(numbers) > 2 and numbers[0] % 1 == 0 and numbers[1] == numbers[0] + 1 and (np.diff(numbers) == 1).all()
    )


def _has_identifier_name(column: Column) -> bool:
    name = column.name
    if column.kind is Kind.NUMBER and has_unit(name):  # ID (mm) is a diameter, and Id (mA) a current
        return False
    return is_named_like(name, "serial") or (
        is_named_like(name, "identifier") and not is_named_like(name, "target", "class")
    )


def _is_row_identifier(column: Column) -> bool:
    if not column.titled:
        # A header with a gap at the start is how pandas and R write their row numbers.
        if column.table.has_header:
            return column.index == 0 and _are_distinct_integers(column)
        return column.index == 0 and len(column.numbers) >= MIN_IDENTIFIER_ROWS and is_row_number(column)
    if _has_identifier_name(column):
        return _are_distinct_integers(column)
    if not is_named_like(column.name, "counter"):
        return False
    # Rows may have been deleted from a numbered table.
    is_ascending = len(column.numbers) >= MIN_IDENTIFIER_ROWS and np.mean(np.diff(column.numbers) == 1) > 0.7
    return counts_up(column) or bool(is_ascending and _are_distinct_integers(column))


def _are_distinct_integers(column: Column) -> bool:
    numbers = column.numbers[~np.isnan(column.numbers)]
    return bool((numbers % 1 == 0).all() and len(np.unique(numbers)) == len(numbers))
