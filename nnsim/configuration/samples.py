"""Make the data set from a table, whether that came from a file, the clipboard or a DataFrame."""

import unicodedata
from dataclasses import replace

import numpy as np

from nnsim.configuration.columns import ColumnRoles, TableOptions, assign_roles
from nnsim.configuration.identifiers import get_exclusion_reason, is_group_identifier
from nnsim.configuration.missing import mark_missing_cells
from nnsim.configuration.time_column import find_timestamps
from nnsim.configuration.usage import MAX_TEXTBOOK_SAMPLES
from nnsim.core.arrays import Indices, Mask
from nnsim.core.errors import InputError
from nnsim.core.limits import MAX_CELLS, check_cells
from nnsim.core.messages import listed, quoted, tr
from nnsim.data.cells import Kind
from nnsim.data.coding import CLASSIFY, FIT, two_values
from nnsim.data.dataset import Dataset, dataset
from nnsim.data.metadata import Metadata
from nnsim.data.table import Column, Table
from nnsim.data.table_encoding import InputSource, encode_columns, encode_targets, find_column


def build_dataset(table: Table, options: TableOptions) -> Dataset:
    table = mark_missing_cells(table, options.missing)
    roles = assign_roles(table, options)
    notes = [*table.notes, *roles.notes]
    kept = _find_complete_rows(table, roles.inputs + roles.targets, notes)
    categories = {
        column: sorted(set(column.texts[kept].tolist()))
        for column in roles.inputs + roles.targets
        if column.kind is Kind.TEXT
    }
    sources: list[InputSource] = [(column, each) for column in roles.inputs for each in categories.get(column, [None])]
    _check_size(
        table, len(sources) + len(roles.targets), {c: len(categories[c]) for c in roles.inputs if c in categories}
    )
    for column in roles.inputs:
        if column in categories:
            notes.append(tr("{name} became one input for each of its values.", name=column.cited))
        elif column.kind is Kind.DATE and not options.is_series:
            notes.append(tr("The dates in {name} were read as years.", name=column.cited))
    notes += [note for column, values in categories.items() for note in _describe_lookalikes(column, values)]

    only_dates_rows = not options.inputs and not table.variables and all(map(get_exclusion_reason, roles.inputs))
    if not sources or (only_dates_rows and options.is_series):  # a series by itself, whose input counts the rows
        P, names, only_dates_rows = np.arange(1.0, len(table.lines) + 1)[None], ["k"], True
    else:
        P, names = encode_columns(table, sources), _name_inputs(table, roles, sources)
    data = dataset(
        P[:, kept],
        encode_targets(table, roles.targets)[:, kept] if roles.targets else None,
        inputs=names,
        targets=[column.name for column in roles.targets],
        notes=notes,
        tabular=table.tabular,
    )
    has_gaps = len(table.lines) > data.samples or table.blank_lines
    return replace(
        data,
        times=(np.arange(len(table.lines)) + np.searchsorted(table.blank_lines, table.lines))[kept]
        if has_gaps
        else None,
        stamps=only_dates_rows,
        feeds_clock=bool(options.inputs),
        orientation=table.orientation,
        metadata=_build_metadata(table, roles, options, data).select_samples(kept),
    )


def _name_inputs(table: Table, roles: ColumnRoles, sources: list[InputSource]) -> list[str]:
    # Where a plain position would leave in doubt which columns a later file lacks, add the width.
    width = max(column.index for column in table.columns if column.kind is not Kind.EMPTY) + 1
    suffix = "" if table.has_header or width == len(roles.inputs) + bool(roles.targets) else f" of {width}"
    return [column.name + suffix + ("" if category is None else f"={category}") for column, category in sources]


def _check_size(table: Table, field_count: int, category_counts: dict[Column, int]) -> None:
    if len(table.lines) * field_count > MAX_CELLS and category_counts:
        column = max(category_counts, key=category_counts.__getitem__)
        raise InputError(
            tr(
                "{name} has {n:,} different values. With an input for each, the {rows:,} rows would be over the limit "
                "of {limit:,} cells. Exclude that column by choosing the inputs.",
                name=column.cited,
                n=category_counts[column],
                rows=len(table.lines),
                limit=MAX_CELLS,
            )
        )
    check_cells(len(table.lines) * field_count)


def _build_metadata(table: Table, roles: ColumnRoles, options: TableOptions, data: Dataset) -> Metadata:
    inputs, targets = set(roles.inputs), set(roles.targets)
    others = [column for column in table.columns if column not in targets and column.kind is not Kind.EMPTY]
    timestamps, has_dates = None, False
    found = find_timestamps(table, others) if table.tabular and not table.is_script else None
    # A curve over a numeric time is a function like any other.
    if found and (found[0].kind is Kind.DATE or options.is_series or roles.inputs != [found[0]]):
        _, timestamps, has_dates = found
    group_columns = [column for column in others if column not in inputs and is_group_identifier(column)]
    group_codes = {column.name: _encode_groups(column) for column in group_columns}
    if named := find_column(table, options.split_by):
        group_codes[options.split_by] = _encode_groups(named)
    is_nominal = roles.targets[0].is_nominal if len(roles.targets) == 1 else None
    is_textbook = table.is_script or (
        data.samples <= MAX_TEXTBOOK_SAMPLES and (not table.tabular or _is_truth_table(data, roles))
    )
    return Metadata(
        is_measured=not is_textbook,
        declared_task={True: CLASSIFY, False: FIT, None: ""}[is_nominal],
        missing_markers=tuple(options.missing),
        line_unit=table.unit,
        lines=table.lines,
        timestamps=timestamps,
        has_dates=has_dates,
        group_codes=group_codes,
    )


def _is_truth_table(data: Dataset, roles: ColumnRoles) -> bool:
    """So are patterns of pixels: they list what is to be learned, and sample nothing."""
    are_numbers = all(column.kind is Kind.NUMBER for column in roles.inputs)
    return are_numbers and two_values(data.P) is not None and (not len(data.T) or two_values(data.T) is not None)


def _encode_groups(column: Column) -> Indices:
    """Rows with a missing cell each make a group of their own."""
    values = column.numbers if column.words is None else column.texts.astype(str)
    codes = np.unique(values, return_inverse=True)[1]
    return np.where(column.missing, len(codes) + np.arange(len(codes)), codes)


def _find_complete_rows(table: Table, columns: list[Column], notes: list[str]) -> Mask | slice:
    gapped = [column for column in columns if table.not_all_numbers[column.index] and column.missing.any()]
    if not gapped:
        return slice(None)
    incomplete = np.any([column.missing for column in gapped], axis=0)
    names = listed(column.cited for column in gapped)
    if incomplete.all():
        raise InputError(tr("Every row has a missing cell, in {names}.", names=names))
    notes.append(
        tr(
            "Left out {n:,} row with a missing cell in {names}: {lines}.",
            "Left out {n:,} rows with a missing cell in {names}: {lines}.",
            n=int(incomplete.sum()),
            names=names,
            lines=table.cite(table.lines[incomplete]),
        )
    )
    return ~incomplete


def _describe_lookalikes(column: Column, values: list[str]) -> list[str]:
    """A note on values such as Cat and cat: perhaps a slip, but perhaps as different as Aa and aa."""
    first: dict[str, str] = {}
    for value in values:
        other = first.setdefault(unicodedata.normalize("NFKC", value).casefold().rstrip(".。"), value)
        if other != value:
            format_args = {"name": column.cited, "one": quoted(other), "other": quoted(value)}
            return [tr("In {name}, {one} and {other} were kept as different values.", **format_args)]
    return []
