"""The inputs of a trained network, found again in a new table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nnsim.configuration.columns import ColumnKeys, select_columns
from nnsim.configuration.identifiers import counts_up, get_exclusion_reason
from nnsim.configuration.missing import mark_missing_cells
from nnsim.core.arrays import Array, Indices
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import listed, quoted, tr
from nnsim.data.cells import NA, Kind
from nnsim.data.dataset import numbered
from nnsim.data.table import Column, Table, cited
from nnsim.data.table_encoding import (
    POSITION_NAME,
    check_categories,
    describe_absent_columns,
    encode_columns,
    find_column,
    parse_input_names,
)


class Inputs(NamedTuple):
    P: Array
    """A column for each row of the file, with NaN where a cell is missing."""
    notes: tuple[str, ...]
    lines: Indices
    """Where in the file each of those rows is, counted in the `unit`."""
    unit: str
    part: str = ""
    """The sheet or the variable, if they are from one."""
    orientation: str = ""
    table: Table | None = None
    """The table that they are from, if any."""


class Unmatched(InputError):
    """The user has to say which column each input is in."""

    def __init__(self, cause: str, table: Table, found: dict[str, Column | None]) -> None:
        super().__init__(
            tr(
                "{cause} Choose a column for each of {names} (--inputs on the command line).",
                cause=cause,
                names=listed(found),
            )
        )
        self.table, self.found = table, found


def full_width(names: Sequence[str], targets: int) -> int:
    """How many columns the training file had, as far as the inputs' names tell."""
    first = POSITION_NAME.fullmatch(names[0])
    return int(first[2]) if first and first[2] else len(names) + targets


def inputs_from_table(
    table: Table,
    names: Sequence[str],
    chosen: ColumnKeys = (),
    missing: Sequence[str] = (),
    ranges: Mapping[str, tuple[float, float]] | None = None,
    is_frame: bool = False,
) -> Inputs:
    """`chosen` has a column for each input, if the names are not to decide. `ranges` are those in training."""
    parts = parse_input_names(table, names)
    values: dict[str, list[str]] = {stem: [] for stem, _ in parts}
    for stem, value in parts:
        values[stem] += [] if value is None else [value]
    notes = list(table.notes)

    if chosen:
        columns = _as_chosen(table, list(values), chosen)
        pairs = (tr("{name} from {column}", name=quoted(stem), column=column.cited) for stem, column in columns.items())
        notes.append(tr("The inputs were taken as chosen: {pairs}.", pairs=listed(pairs)))
    elif is_frame and (labeled := _match_integer_labels(table, list(values))):
        columns = labeled
    elif not (columns := _by_name(table, list(values))):
        columns = dict(zip(values, _by_position(table, values, notes), strict=True))
        used = listed(column.cited for column in columns.values())
        notes.append(tr("The inputs were taken by position, from {names}.", names=used))

    known = {column: ranges[stem] for stem, column in columns.items() if ranges and stem in ranges}
    marked = mark_missing_cells(table, missing, known)
    notes += marked.notes[len(table.notes) :]
    for stem, column in columns.items():
        if column.kind is Kind.EMPTY and not (column.na_mask is not None and NA in values[stem]):
            raise InputError(tr("There is nothing in {name}.", name=column.cited))
        if values[stem]:
            check_categories(marked.columns[column.index], values[stem])
    check_cells(len(parts) * len(table.lines))
    P = encode_columns(marked, [(marked.columns[columns[stem].index], value) for stem, value in parts])
    lines, places = table.lines, np.searchsorted(table.lines, table.idle_lines)
    if table.idle_lines:
        P, lines = np.insert(P, places, np.nan, axis=1), np.insert(lines, places, table.idle_lines)
    return Inputs(P, tuple(notes), lines, table.unit, table.sheet, table=marked)


def note_missing_inputs(inputs: Inputs) -> Inputs:
    if not (lines := inputs.lines[np.isnan(inputs.P).any(axis=0)]).size:
        return inputs
    note = tr("An input is missing in {lines}.", lines=cited(lines, inputs.unit))
    return inputs._replace(notes=(*inputs.notes, note))


def _as_chosen(table: Table, stems: list[str], chosen: ColumnKeys) -> dict[str, Column]:
    if len(columns := select_columns(table, chosen)) != len(stems):
        cause = tr("{n} different column was chosen.", "{n} different columns were chosen.", n=len(columns))
        raise Unmatched(cause, table, dict.fromkeys(stems))
    return dict(zip(stems, columns, strict=True))


def _match_integer_labels(table: Table, stems: list[str]) -> dict[str, Column]:
    """Match by the labels 0, 1, … that pandas gives an array's columns. Return nothing unless all inputs are found.

    A DataFrame that has those labels in order is read without a header, in training too.
    """
    if table.has_header:
        columns = {column.name: column for column in table.columns}
        labels = [str(int(match[1]) - 1) if (match := POSITION_NAME.fullmatch(stem)) else stem for stem in stems]
        if tuple(stems) == numbered("p", len(stems)):
            labels = [str(index) for index in range(len(stems))]
    else:
        columns, labels = {str(column.index): column for column in table.columns}, stems
    if not all(label.isdecimal() and label in columns for label in labels):
        return {}
    return {stem: columns[label] for stem, label in zip(stems, labels, strict=True)}


def _by_name(table: Table, stems: list[str]) -> dict[str, Column]:
    """Empty if there are no names to go by."""
    if not table.has_header or all(map(POSITION_NAME.fullmatch, stems)):
        return {}
    found = {stem: find_column(table, stem) for stem in stems}
    if missing := [stem for stem in stems if not found[stem]]:
        if tuple(stems) == numbered("p", len(stems)):
            return {}
        raise Unmatched(describe_absent_columns(table, missing), table, found)
    columns = {stem: column for stem, column in found.items() if column}
    # A table tells columns of one name apart by their place, and may have done so in training too.
    titles = {column.name: column.name.removesuffix(f" ({column.index + 1})") for column in table.columns}
    twins = {name: title for name, title in titles.items() if name != title}
    repeated = set(twins.values()) - {twins[stem] for stem in stems if stem in twins}
    if twice := [stem for stem, column in columns.items() if column.name in repeated]:
        cause = tr("More than one column is named {names}.", names=listed(map(quoted, twice)))
        raise Unmatched(cause, table, found | dict.fromkeys(twice))
    return columns


def _by_position(table: Table, values: dict[str, list[str]], notes: list[str]) -> list[Column]:
    """The column for each input, where names do not tell."""
    count = len(values)
    filled = [column for column in table.columns if column.kind is not Kind.EMPTY]
    if len(filled) < count:
        raise InputError(
            tr("The network needs {count} columns of inputs, but the table has {n}.", count=count, n=len(filled))
        )
    # Where the training file had no header, the names tell its width and the place of each input in it.
    matches = [match for stem in values if (match := POSITION_NAME.fullmatch(stem))]
    places = [int(match[1]) - 1 for match in matches] if len(matches) == count else []
    trained_width = int(matches[0][2] or count + 1) if places else 0

    def in_order(columns: list[Column]) -> list[Column]:
        return [columns[sorted(places).index(place)] for place in places] if places else columns[:count]

    if len(filled) == count:
        return in_order(filled)
    cause = tr("It is not clear which of the {n} columns are the inputs.", n=len(filled))
    unclear = Unmatched(cause, table, dict.fromkeys(values))
    usable = [column for column in filled if not get_exclusion_reason(column)]
    if places and filled[-1].index + 1 == trained_width > max(places):
        as_trained = [table.columns[place] for place in places]
        # As wide as the training file, unless an id or a date now stands where an input did.
        if set(as_trained) <= set(usable) or (count == 1 and not table.has_header):
            return as_trained
        raise unclear
    if count == 1 and len(filled) == 2 and not table.has_header and filled[0] not in usable:
        raise unclear  # a count and the input, or the input and the target?

    if places and 0 not in places and counts_up(filled[0]):
        usable = [column for column in usable if column is not filled[0]]
    texts = [column for column in usable if column.kind is Kind.TEXT]
    if len(usable) > count and len(texts) == 1 and not any(values.values()):
        usable.remove(texts[0])
    inputs_came_first = sorted(places) == list(range(count))
    if len(usable) == count or (inputs_came_first and count < len(usable) < trained_width):
        return in_order(usable)
    if len(usable) == count + 1 and not places:
        note = tr("No name tells the inputs apart, so {name} was taken for the target.", name=usable[-1].cited)
        notes.append(note)
        return in_order(usable)
    raise unclear
