"""Read a pandas or Polars DataFrame as a table. Neither library is required."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import tr
from nnsim.data.cells import within_limit
from nnsim.data.dataset import numbered
from nnsim.data.table import Block, Column, Role, Table
from nnsim.data.table_encoding import (
    POSITION_NAME,
    check_categories,
    describe_absent_columns,
    encode_columns,
    find_column,
    parse_input_names,
)


def is_frame(value: object) -> bool:
    """Whether `value` is a DataFrame, or one column of one."""
    if isinstance(value, np.ndarray | list | tuple | str) or not hasattr(value, "to_numpy"):
        return False  # without importing narwhals
    from narwhals.dependencies import is_into_dataframe, is_into_series

    return is_into_dataframe(value) or is_into_series(value)


def read_frame(frame: Any, targets: Any = None) -> Table:
    """Return the table of a DataFrame. `targets`, with a row for each of its rows, become its last columns."""
    import narwhals as nw

    columns = _get_columns(frame, "p")
    input_count, row_count = len(columns), len(next(iter(columns), ("", ()))[1])
    if not row_count:
        raise InputError(tr("{name} is empty.", name="DataFrame"))
    if targets is not None:
        columns += _get_columns(targets, "t") if is_frame(targets) else _split_array(targets, row_count)
        if len(columns[-1][1]) != row_count:
            sizes = {"rows": row_count, "n": len(columns[-1][1])}
            raise InputError(
                tr("P has {rows:,} rows, but T has {n:,}; a DataFrame has a row for each sample.", **sizes)
            )
        _check_same_order(frame, targets)
    check_cells(row_count * len(columns))
    block = Block(np.arange(row_count) + 1, np.empty((row_count, len(columns))))
    for index, (_, values) in enumerate(columns):
        _fill_column(block, index, values)
    names = [name for name, _ in columns]
    is_unnamed = names[:input_count] == list(map(str, range(input_count)))  # as pandas names an array's columns
    table = Table(len(columns), None if is_unnamed else names, [block], row_count)
    table.unit = "sample"
    for column, (_, values) in zip(table.columns, columns, strict=True):
        column.declare_nominal(getattr(values, "dtype", None) in (nw.Categorical, nw.Enum) or None)
        column.declared_role = Role.TARGET if column.index >= input_count else None
    for column, key in zip(table.columns[:input_count][::-1], [*getattr(frame, "columns", ())][::-1], strict=False):
        column.group = str(key[0]) if isinstance(key, tuple) else ""
    for target in table.columns[input_count:]:
        if names[target.index] in names[:input_count]:
            _check_not_input(target, table.columns[names.index(names[target.index])])
    return table


def select_inputs(frame: Any, names: Sequence[str]) -> Array:
    """Return P for a network with these input names: a column for each row of the DataFrame."""
    if set(names) <= set(map(str, getattr(frame, "keys", tuple)())) and np.ndim(frame) == 1:
        frame = frame.to_frame().T.infer_objects()  # one row of a pandas frame
    table = read_frame(frame)
    parsed = parse_input_names(table, names)
    column_names = list(dict.fromkeys(name for name, _ in parsed))
    columns: dict[str, Column | None] = {name: find_column(table, name) for name in column_names}
    has_default_names = tuple(names) == numbered("p", len(names)) or all(map(POSITION_NAME.fullmatch, column_names))
    if not all(columns.values()) and (has_default_names or not table.has_header) and len(table.columns) == len(columns):
        labels = [str(index) for index in range(len(columns))]  # as pandas names an array's columns
        labeled = {column.name: column for column in table.columns}
        ordered = [labeled[label] for label in labels] if labeled.keys() == set(labels) else table.columns
        columns = dict(zip(column_names, ordered, strict=True))
    found = {name: column for name, column in columns.items() if column}
    if absent := [name for name in column_names if name not in found]:
        raise InputError(describe_absent_columns(table, absent))
    for name, column in found.items():
        if categories := [category for own, category in parsed if own == name and category is not None]:
            check_categories(column, categories)
    P = encode_columns(table, [(found[name], category) for name, category in parsed])
    for input_index, row in np.argwhere(np.isnan(P))[:1].tolist():
        raise found[parsed[input_index][0]].error(row, tr("the value is missing."))
    return P


def _get_columns(frame: Any, default_stem: str) -> list[tuple[str, Any]]:
    """Return the names and narwhals series. The timestamps of a pandas index come first."""
    import narwhals as nw

    try:
        wrapped = nw.from_native(frame, eager_only=True, allow_series=True)
    except nw.exceptions.DuplicateError:
        raise InputError(tr("The DataFrame has several columns of one name. Rename them.")) from None
    if isinstance(wrapped, nw.Series):
        columns = [(f"{default_stem}1" if wrapped.name in (None, "") else str(wrapped.name), wrapped)]
    else:
        columns = [(_format_name(series.name), series) for series in wrapped.iter_columns()]
    index = nw.maybe_get_index(wrapped)
    if default_stem == "p" and index is not None and index.dtype.kind == "M":
        columns.insert(0, (str(index.name or "date"), nw.from_native(index.to_series(), series_only=True)))
    return columns


def _format_name(key: object) -> str:
    """The levels of a pandas MultiIndex are joined."""
    return " ".join(map(str, key)).strip() if isinstance(key, tuple) else str(key)


def _check_not_input(target: Column, namesake: Column) -> None:
    if np.array_equal(target.numbers, namesake.numbers, equal_nan=True) and target.counts == namesake.counts:
        raise InputError(tr("{name} cannot be both an input and a target.", name=namesake.cited))


def _split_array(targets: object, row_count: int) -> list[tuple[str, Any]]:
    array = np.atleast_2d(np.asarray(targets).T)
    rows = array if array.shape[1] == row_count or len(array) != row_count else array.T
    return list(zip(numbered("t", len(rows)), rows, strict=True))


def _check_same_order(frame: Any, targets: Any) -> None:
    """Rows are paired by position, which would be wrong if only one side had been sorted or shuffled."""
    if not (hasattr(frame, "iloc") and hasattr(targets, "iloc")) or frame.index.equals(targets.index):
        return
    if frame.index.sort_values().equals(targets.index.sort_values()):
        raise InputError(tr("P and T have the same index in a different order. Align their rows first."))


def _fill_column(block: Block, index: int, values: Any) -> None:
    if isinstance(values, np.ndarray):
        array, is_missing = values, np.zeros(len(values), bool)
    else:
        import narwhals as nw

        is_number = values.dtype.is_numeric() or values.dtype == nw.Boolean
        array, is_missing = (values.cast(nw.Float64) if is_number else values).to_numpy(), values.is_null().to_numpy()
    if array.dtype.kind in "biuf" and within_limit(array):
        block.numbers[:, index] = array
        return
    texts = np.datetime_as_string(array, "s") if array.dtype.kind == "M" else array.astype(str)
    block.fill(index, np.where(is_missing, "", texts).tolist(), ".")
