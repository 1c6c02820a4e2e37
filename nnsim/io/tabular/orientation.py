"""Tables that have a column for each sample: transposing them, and detecting that a table may be one."""

import re
from collections.abc import Collection, Sequence
from statistics import median_low

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.errors import AmbiguousInputError, Answer, InputError
from nnsim.core.messages import tr
from nnsim.data.cells import Kind, kind_of
from nnsim.data.dataset import COLUMNS, ROWS
from nnsim.data.table import Column, Table, cited
from nnsim.io.tabular.builder import build_table_from_rows
from nnsim.io.tabular.layout import Row, fullest_run, ragged

_MIN_WIDTH, _MIN_ASPECT_RATIO = 10, 4
MAX_VARIABLE_COUNT = 10_000
_TARGET_NAME = re.compile(r"[yt]\d?|labels?|class|targets?|outputs?|类别|标签|输出", re.IGNORECASE)
_FEATURE_STEMS = {"x", "p", "f", "v", "var", "feature", "input", "特征", "指标", "变量", "输入"}
_SAMPLE_NAME = re.compile(r"(?:sample|id|name|样本|样品|编号).*", re.IGNORECASE)


def build_transposed_table(
    rows: list[Row], decimal: str, unit: str, known: Collection[str], header: bool | None
) -> Table:
    """Build the table whose samples are the columns of `rows`. `header` refers to their first column."""
    variables = _select_variable_rows(rows)
    columns = [list(cells) for cells in zip(*(row.cells for row in variables), strict=True)]
    samples = [Row(index, cells) for index, cells in enumerate(columns, 1) if any(map(str.strip, cells))]
    table = build_table_from_rows(samples, decimal, "sample", known, header, {})

    # Samples count from 1, whatever precedes them.
    offset = min([table.lines[0], *table.blank_lines]) - 1
    if skipped_count := len(samples) - len(table.lines) - table.has_header:
        skipped_note = tr(
            "{n} column was skipped as titles, units or totals.",
            "{n} columns were skipped as titles, units or totals.",
            n=skipped_count,
        )
    table.lines = table.lines - offset
    table.blank_lines = table.idle_lines = [int(line - offset) for line in table.blank_lines]
    table.orientation = COLUMNS
    table.notes = [
        tr("The columns were read as the samples, with the names in the first.")
        if table.has_header
        else tr("The columns were read as the samples.")
    ]
    table.notes += [skipped_note] if skipped_count else []
    table.notes += [tr("Commas in numbers were read as decimal marks.")] if decimal == "," else []
    if titles := [row.line for row in rows if not variables[0].line <= row.line <= variables[-1].line]:
        table.notes.append(tr("Passed over as titles, remarks or totals: {lines}.", lines=cited(titles, unit)))
    return table


def _select_variable_rows(rows: list[Row]) -> list[Row]:
    """Return `rows` without the titles above and the remarks below, and with one width."""
    if not rows:
        raise InputError(tr("There is no data."))
    if len(rows) > MAX_VARIABLE_COUNT:
        raise InputError(
            tr(
                "orientation: a table with samples in columns can have at most {limit:,} rows.",
                limit=MAX_VARIABLE_COUNT,
            )
        )
    filled_counts = [row.filled for row in rows]
    max_filled = max(filled_counts)
    median_filled = median_low(count for count in filled_counts if 2 * count > max_filled)
    indices = [index for index, count in enumerate(filled_counts) if 2 * count > median_filled]
    width = len(fullest_run([rows[index] for index in indices[:10]])[0].cells)
    variables = rows[indices[0] : indices[-1] + 1]
    if len(variables[0].cells) == width - 1 and not variables[0].values:  # R writes no cell above the row names
        variables[0] = Row(variables[0].line, ["", *variables[0].cells])
    for row in variables:
        if len(row.cells) < width or any(map(str.strip, row.cells[width:])):
            raise ragged(row, width)
    return [Row(row.line, row.cells[:width]) for row in variables]


def find_orientation_question(table: Table) -> AmbiguousInputError | None:
    """Return the question to ask if `table`, read by rows, may have its samples in columns."""
    row_count = len(table.lines)
    if row_count > MAX_VARIABLE_COUNT or (row_count > len(table.columns) and table.columns[0].words is None):
        return None
    columns = [column for column in table.columns if column.kind is not Kind.EMPTY]
    if len(columns) < 4 or any(column.declared_role is not None for column in columns):
        return None
    row_names = _get_row_names(columns[0])
    across = columns[1:] if row_names else columns
    has_label_row = _has_label_row(across)
    if not has_label_row and any(column.kind is not Kind.NUMBER for column in across):
        return None  # only a table with samples in rows has a column of words or dates

    values = table.numbers[:, [column.index for column in across]]
    is_wide = len(across) >= max(_MIN_WIDTH, _MIN_ASPECT_RATIO * row_count)
    titles = [_get_title(column) for column in across if column.titled]
    has_label_header = len(titles) >= 6 and 3 * len(set(titles)) <= len(titles) > row_count
    if has_label_row or has_label_header:
        is_ambiguous = bool(row_names) or len(across) > row_count
    elif row_names:
        is_ambiguous = _are_variable_names(row_names, columns[0], titles, values, is_wide)
    else:
        is_ambiguous = (
            is_wide and all(kind_of(title) is Kind.NUMBER for title in titles) and not _is_pattern_set(values)
        )
    if not is_ambiguous:
        return None

    by_rows = Answer(tr("{n:,} sample in a row", "{n:,} samples in rows", n=row_count), "orientation", ROWS)
    by_columns = Answer(tr("{n:,} samples in columns", n=len(across)), "orientation", COLUMNS)
    prefers_rows = not has_label_row and (_has_class_column(values) or (bool(titles) and not row_names))
    return AmbiguousInputError(
        tr(
            "The table has {rows:,} × {columns:,} values. Are the samples its rows or its columns?",
            rows=row_count,
            columns=len(across),
        ),
        [by_rows, by_columns] if prefers_rows and not has_label_header else [by_columns, by_rows],
    )


def _get_title(column: Column) -> str:
    """Return the name of `column` without the suffix that makes a repeated name unique."""
    return column.name.removesuffix(f" ({column.index + 1})")


def _get_row_names(column: Column) -> list[str]:
    """Return the cells of `column` if they are distinct words, and otherwise an empty list."""
    is_distinct = column.kind is Kind.TEXT and len(column.counts) >= max(1, len(column.numbers) - 1)
    return list(column.counts) if is_distinct and max(column.counts.values()) == 1 else []


def _has_label_row(columns: Sequence[Column]) -> bool:
    """Return whether some rows hold only recurring words, while the others hold numbers."""
    words = [column.words for column in columns if column.words is not None]
    if 10 * len(words) < 9 * len(columns):
        return False
    cells = np.array(words).T
    has_numeric_header = all(kind_of(_get_title(column)) is Kind.NUMBER for column in columns)
    word_shares = (cells != "").mean(axis=1)
    label_rows = cells[word_shares >= 0.9]
    has_numbers = (word_shares == 0).any() or (has_numeric_header and len(cells) == 1)
    is_separated = has_numbers and ((word_shares == 0) | (word_shares >= 0.9)).all()
    # A row of one word, such as "Bad" from a data logger, holds no classes.
    return bool(is_separated) and any(1 < len(set(row)) <= max(2, len(row) // 2) for row in label_rows)


def _are_variable_names(row_names: list[str], corner: Column, titles: list[str], values: Array, is_wide: bool) -> bool:
    """Return whether the words of the first column may name variables. `titles` are the names of the other columns."""
    if len(set(map(_strip_digits, titles))) > 1:
        return False  # the header names different quantities
    is_alphabet = len(row_names) > 4 and all(len(name) == 1 for name in row_names)
    if len(row_names) > 1 and _TARGET_NAME.fullmatch(row_names[-1]) and not is_alphabet:
        return True
    if _is_pattern_set(values) or values.shape[1] <= max(len(values), 4):
        return False
    if not titles:
        return True
    if titles[0] == "0" and corner.titled:
        return False  # pandas numbered the features beside a named column
    stems = {_strip_digits(name).lower() for name in row_names}
    is_numbered = len(row_names) > 1 and len(stems) == 1 and not stems <= _FEATURE_STEMS  # as samples are
    counts_samples = titles[0] in ("0", "1") or bool(_SAMPLE_NAME.fullmatch(titles[0]))
    if counts_samples:
        return is_wide or not is_numbered
    return values.shape[1] >= 2 * len(values) and not is_numbered and not _has_sample_header(corner.name, titles)


def _has_sample_header(corner: str, titles: list[str]) -> bool:
    """Return whether a header such as `sample, 400, 410` or `id, x1, x2` says that the rows are samples."""
    is_features = kind_of(titles[0]) is Kind.NUMBER or _strip_digits(titles[0]).lower() in _FEATURE_STEMS
    return is_features and bool(_SAMPLE_NAME.fullmatch(corner))


def _strip_digits(name: str) -> str:
    return re.sub(r"[\d.\s_-]+", "", name)


def _is_pattern_set(values: Array) -> bool:
    """Return whether each row is a binary pattern, apart from a class code at either end."""
    pixels = values[:, 1:-1]
    # The columns of a transposed truth table are binary too, but they are all distinct.
    return len(values) > 1 and len(np.unique(pixels)) <= 2 and np.unique(pixels, axis=1).shape[1] < pixels.shape[1]


def _has_class_column(values: Array) -> bool:
    """Return whether only the first or last column holds integers, as class codes beside measurements do."""
    is_integer = values % 1 == 0
    return len(values) > 3 and is_integer.mean() < 0.5 and bool(is_integer[:, [0, -1]].all(axis=0).any())
