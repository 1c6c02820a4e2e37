"""One table from two: the inputs in one file or sheet, and the targets in another."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnsim.core.arrays import Indices
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import quoted, tr
from nnsim.data.cells import Kind, kind_of
from nnsim.data.table import Block, CellError, Column, Role, Table
from nnsim.io.tabular.declarations import restore_na_categories

_ID_NAME = re.compile(r"(?i:(?:.*[\W_])?id|.*[编序学]号|no\.?|#|index|sample|name|unnamed: 0|样本|样品)|.*[a-z]I[Dd]")
_MIN_COUNTER_ROWS = 5
_ABSENT = -1


class TargetSource(NamedTuple):
    table: Table
    name: str
    """The file or sheet, as messages cite it."""


@dataclass(eq=False, kw_only=True)
class _TargetColumn(Column):
    """A column whose errors cite the cell in the targets' own file or sheet."""

    source_column: Column
    source_name: str
    source_rows: Indices

    def error(self, row: int, cause: str) -> InputError:
        error = self.source_column.error(int(self.source_rows[row]), cause)
        return CellError(tr("{place}: {cause}", place=self.source_name, cause=error), row, self.index)


def match_rows(inputs: Table, targets: Table) -> Indices | None:
    """Return the row of `targets` for each row of `inputs`, or -1 where it is blank; None if the counts differ."""
    input_offsets, target_offsets = inputs.lines - inputs.lines[0], targets.lines - targets.lines[0]
    if np.array_equal(input_offsets, target_offsets):
        return np.arange(len(input_offsets))
    # A blank row keeps its position, so that it cannot shift the rows after it.
    sides = [_locate_rows(inputs), _locate_rows(targets)]
    for counts_leading, counts_trailing in (False, False), (True, False), (False, True), (True, True):
        positions = [offsets + (leading if counts_leading else 0) for offsets, leading, _ in sides]
        lengths = [
            each[-1] + 1 + (side[2] if counts_trailing else 0) for each, side in zip(positions, sides, strict=True)
        ]
        if lengths[0] == lengths[1]:
            rows = np.full(lengths[0], _ABSENT)
            rows[positions[1]] = np.arange(len(positions[1]))
            return rows[positions[0]]
    # Gaps in only one table are spacing, if the counts then agree.
    has_no_gaps = any(offsets[-1] + 1 == len(offsets) for offsets in (input_offsets, target_offsets))
    return np.arange(len(input_offsets)) if has_no_gaps and len(input_offsets) == len(target_offsets) else None


def _locate_rows(table: Table) -> tuple[Indices, int, int]:
    """Return the offset of each row from the first, and the counts of blank rows before and after them."""
    blank = np.array(table.blank_lines)
    return table.lines - table.lines[0], int((blank < table.lines[0]).sum()), int((blank > table.lines[-1]).sum())


def create_count_error(inputs: Table, target: TargetSource) -> InputError:
    input_count, target_count = len(inputs.lines), len(target.table.lines)
    if input_count == target_count:
        return InputError(
            tr("The inputs and {source} have blank rows at different positions. Delete those rows.", source=target.name)
        )
    return InputError(
        tr(
            "The sample counts differ: {input_count:,} for the inputs, and {target_count:,} in {source}.",
            input_count=input_count,
            target_count=target_count,
            source=target.name,
        )
    )


def join_tables(inputs: Table, target: TargetSource, rows: Indices) -> Table:
    """Return the columns of `inputs`, then those of `target` at `rows`, which are declared to be the targets."""
    candidates = [column for column in target.table.columns if column.kind is not Kind.EMPTY]
    if not candidates:
        raise InputError(tr("{source} has no targets.", source=target.name))
    notes = [tr("The targets are from {source}.", source=target.name)]
    input_id, target_id = _find_id_columns(inputs, candidates)
    if input_id and target_id:
        candidates.remove(target_id)
        if (matched := _match_ids(input_id, target_id, rows, target.name)) is not rows:
            notes.append(tr("The rows were matched by {name}, since their order differs.", name=input_id.cited))
            rows = matched
    if unused := sorted(set(target.table.lines.tolist()) - set(target.table.lines[rows[rows != _ABSENT]].tolist())):
        lines = target.table.cite(unused)
        notes.append(tr("The inputs are blank for {lines} of {source}.", lines=lines, source=target.name))

    # A column that both tables hold would leak the target.
    by_name = {column.name: column for column in inputs.columns if column.titled}
    copies = [each for each in candidates if each.name in by_name and _are_equal(by_name[each.name], each, rows)]
    leaked = []
    if len(copies) < len(candidates):
        candidates = [column for column in candidates if column not in copies]
    elif len(copies) < len(inputs.columns):
        leaked = [by_name[column.name] for column in copies]
    kept = [column for column in inputs.columns if column not in leaked]

    table = _concatenate_columns(inputs, kept, candidates, rows)
    for column, source in zip(table.columns, kept, strict=False):
        is_excluded = source.declared_role is Role.TARGET or (source is input_id and target_id and not source.titled)
        column.declared_role = Role.EXCLUDED if is_excluded else source.declared_role
        column.declare_nominal(source.is_nominal)
    targets = _select_targets(candidates, target_id)
    for index, source in enumerate(candidates, len(kept)):
        column = table.columns[index]
        column.declare_nominal(source.is_nominal)
        table.columns[index] = _TargetColumn(
            table,
            index,
            column.name,
            column.titled,
            column.words,
            declared_role=Role.TARGET if source in targets else Role.EXCLUDED,
            is_nominal=source.is_nominal,
            na_mask=column.na_mask,
            source_column=source,
            source_name=target.name,
            source_rows=rows,
        )
    restore_na_categories(table)
    joined = dict(zip([*kept, *candidates], table.columns, strict=True))
    if inputs.variables:
        variables = (inputs.variables | target.table.variables).items()
        table.variables = {name: [joined[each] for each in columns if each in joined] for name, columns in variables}
    table.uncomputed = [joined[column] for column in inputs.uncomputed]
    table.tabular, table.is_script = inputs.tabular or target.table.tabular, inputs.is_script and target.table.is_script
    target_notes = [tr("{place}: {cause}", place=target.name, cause=note) for note in target.table.notes]
    table.notes = [*inputs.notes, *notes, *target_notes]
    return table


def _concatenate_columns(inputs: Table, kept: list[Column], targets: list[Column], rows: Indices) -> Table:
    sources, row_count = [*kept, *targets], len(inputs.lines)
    check_cells(row_count * len(sources))
    block = Block(inputs.lines, np.empty((row_count, len(sources))))
    for index, source in enumerate(sources):
        selection = slice(row_count) if index < len(kept) else rows
        # The appended cell is the one that _ABSENT selects.
        block.numbers[:, index] = np.append(source.numbers, np.nan)[selection]
        if source.words is not None:
            block.words[index] = np.append(source.words, "")[selection]
    titles = [source.name if source.titled else "" for source in sources]
    table = Table(len(sources), titles, [block], row_count, inputs.decimal)
    table.has_header, table.unit, table.orientation = inputs.has_header, inputs.unit, inputs.orientation
    table.blank_lines, table.idle_lines = inputs.blank_lines, inputs.idle_lines
    table.sheets, table.sheet, table.first_letter = inputs.sheets, inputs.sheet, inputs.first_letter
    return table


def _select_targets(candidates: list[Column], id_column: Column | None) -> list[Column]:
    declared = [column for column in candidates if column.declared_role is Role.TARGET]
    usable = [
        column
        for column in candidates
        if column is not id_column and column.kind is not Kind.DATE and column.declared_role is not Role.EXCLUDED
    ]
    return declared or usable or candidates


def _find_id_columns(inputs: Table, candidates: list[Column]) -> tuple[Column | None, Column | None]:
    """Return the columns that identify the samples in each table. Either may be None."""
    if len(candidates) < 2 or candidates[0].table.variables:
        return None, None
    by_name = {column.name.casefold(): column for column in inputs.columns if column.titled}
    for column in candidates:
        twin = by_name.get(column.name.casefold()) if kind_of(column.name) is Kind.TEXT else None
        if twin and (_is_id(column) or (column is candidates[0] and _is_key(twin))):
            return twin, column
    first, target_first = inputs.columns[0], candidates[0]
    if target_id := next(filter(_is_id, candidates), None):
        input_ids = (column for column in inputs.columns if column.kind is target_id.kind and _is_id(column))
        return next(input_ids, None), target_id
    if not target_first.titled and _is_key(first) and set(first.texts) == set(target_first.texts):
        return first, target_first
    return None, None


def _is_key(column: Column) -> bool:
    """Return whether `column` holds distinct words, dates or integers."""
    if column.kind is Kind.NUMBER and not (column.numbers[~column.missing] % 1 == 0).all():
        return False
    values = column.texts[~column.missing]
    return len(set(values)) == len(values) > 1


def _is_id(column: Column) -> bool:
    if column.titled and _ID_NAME.fullmatch(column.name):
        return True
    if column.index > 0 or not _is_key(column):
        return False
    if column.kind is not Kind.NUMBER:
        return True
    is_counter = len(column.numbers) >= _MIN_COUNTER_ROWS and bool((np.diff(column.numbers) == 1).all())
    return not column.titled and (column.table.has_header or is_counter)  # pandas and R leave their index unnamed


def _are_equal(input_column: Column, target_column: Column, rows: Indices) -> bool:
    is_paired = rows != _ABSENT
    return np.array_equal(input_column.texts[is_paired], target_column.texts[rows[is_paired]])


def _match_ids(input_id: Column, target_id: Column, rows: Indices, source_name: str) -> Indices:
    """Return `rows` if the ids agree, or else the rows that order the same ids as the inputs do."""
    input_ids, target_ids = input_id.texts, np.append(target_id.texts, "")[rows]
    differs = (input_ids != target_ids) & (input_ids != "") & (target_ids != "")
    if not differs.any():
        return rows
    row_by_id = {value: row for row, value in enumerate(target_id.texts.tolist())}
    if len(row_by_id) == len(input_ids) and row_by_id.keys() == set(input_ids):
        return np.array([row_by_id[value] for value in input_ids])
    unmatched = differs & np.array([value not in row_by_id for value in input_ids])
    row = int(np.argmax(unmatched if unmatched.any() else differs))
    cause = tr(
        "the id is {input_id}, but {lines} of {source} has {target_id}.",
        input_id=quoted(input_ids[row]),
        lines=target_id.table.cite([target_id.table.lines[rows[row]]]),
        source=source_name,
        target_id=quoted(target_ids[row]),
    )
    raise input_id.error(row, cause)
