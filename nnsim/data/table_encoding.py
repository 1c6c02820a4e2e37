"""Turn a table's columns into rows of numbers, and find a network's inputs among the columns by name."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, quoted, tr
from nnsim.data.cells import NA, Kind
from nnsim.data.table import Column, Table
from nnsim.data.timestamps import convert_to_years

POSITION_NAME = re.compile(r"column (\d+)(?: of (\d+))?")
"""The name of an input from a table without a header."""
InputSource = tuple[Column, str | None]
"""Where an input comes from: a column's numbers, or whether the column holds a certain category."""


def encode_columns(table: Table, sources: Sequence[InputSource]) -> Array:
    """Return a row for each source and a column for each row of the table, with NaN for missing cells."""
    indices = [column.index for column, _ in sources]
    are_numbers = all(column.words is None and category is None for column, category in sources)
    if are_numbers and indices == list(range(indices[0], indices[-1] + 1)):
        return table.numbers[:, indices[0] : indices[-1] + 1].T  # the usual case, which needs no copy
    rows = table.numbers.take(indices, axis=1).T
    categories: dict[Column, np.ndarray] = {}
    for row, (column, category) in zip(rows, sources, strict=True):
        if category is not None:
            if column not in categories:
                is_na_category = column.na_mask is not None and (column, NA) in sources
                categories[column] = np.where(column.na_mask, NA, column.texts) if is_na_category else column.texts  # type: ignore[arg-type]
            row[:] = np.where(categories[column] == "", np.nan, categories[column] == category)
        elif column.kind is Kind.DATE:
            row[:] = convert_to_years(column)
        else:
            column.check_numbers()
    return rows


def encode_targets(table: Table, columns: Sequence[Column]) -> np.ndarray:
    """Return a row of numbers for each column, or one row of class labels."""
    texts = [column for column in columns if column.kind is Kind.TEXT and column.words is not None]
    if not texts:
        return encode_columns(table, [(column, None) for column in columns])
    if len(columns) > 1 and all(map(is_boolean, columns)):
        return np.array([encode_booleans(column) for column in columns])
    if len(columns) > 1:
        raise InputError(tr("{name} holds text, so it must be the only target.", name=texts[0].cited))
    return texts[0].texts.astype(str)[None]


def is_boolean(column: Column) -> bool:
    """Return whether a column holds True and False, as pandas and spreadsheets write them."""
    words = column.counts
    return 0 < len(words) <= 2 and {word.lower() for word in words} <= {"true", "false"} and column.kind is Kind.TEXT


def encode_booleans(column: Column) -> Array:
    return np.where(column.missing, np.nan, np.strings.lower(column.texts.astype(str)) == "true")


def find_column(table: Table, name: str) -> Column | None:
    """Return the column of that name; failing that, the only one that differs from it just in letter case."""
    alike = [column for column in table.columns if column.name.casefold() == name.casefold()]
    return next((column for column in alike if column.name == name), alike[0] if len(alike) == 1 else None)


def describe_absent_columns(table: Table, names: Sequence[str | int]) -> str:
    return tr(
        "There is no column {wanted}. The table has {names}.",
        "There are no columns {wanted}. The table has {names}.",
        n=len(names),
        wanted=listed(map(quoted, names)),
        names=listed(column.cited for column in table.columns),
    )


def parse_input_names(table: Table, names: Sequence[str]) -> list[tuple[str, str | None]]:
    """Return each input's column name and, for one such as `color=green`, its category. Both may hold `=` too."""
    prefix_counts = Counter(name.partition("=")[0] for name in names)

    def parse_name(name: str) -> tuple[str, str | None]:
        if "=" not in name or find_column(table, name):
            return name, None
        signs = [index for index, character in enumerate(name) if character == "="]
        sign = next((sign for sign in reversed(signs) if find_column(table, name[:sign])), None)
        if sign is None and (prefix_counts[name[: signs[0]]] > 1 or POSITION_NAME.fullmatch(name[: signs[0]])):
            sign = signs[0]
        return (name[:sign], name[sign + 1 :]) if sign else (name, None)

    return [parse_name(name) for name in names]


def check_categories(column: Column, categories: Sequence[str]) -> None:
    """Raise at the first cell that holds a category which was not seen in training."""
    known = {"", *categories}
    for row, text in enumerate(column.texts.tolist()):
        if text not in known:
            cause = tr("{value} was not seen in training, only {known}.", value=quoted(text), known=listed(categories))
            raise column.error(row, cause)
