"""Give each column of a table its role: input, target or excluded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nnsim.configuration.identifiers import counts_up, get_exclusion_reason, leaks_row_order
from nnsim.configuration.missing import find_sparse_columns
from nnsim.configuration.target import holds_classes, infer_label_column, infer_targets, is_constant_text
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, tr
from nnsim.core.settings import NONE
from nnsim.data.cells import Kind
from nnsim.data.table import Column, Role, Table
from nnsim.data.table_encoding import describe_absent_columns, find_column

ColumnKeys = Sequence[str | int]
"""Names, numbers from 1, or ranges of either such as 3:5."""


@dataclass(frozen=True)
class TableOptions:
    """What the user has said about a table's columns, and what the experiment needs of them."""

    inputs: ColumnKeys = ()
    targets: ColumnKeys = ()
    missing: Sequence[str] = ()
    split_by: str = ""
    is_supervised: bool = True
    """If not, no column of quantities becomes the target unless it is named."""
    is_series: bool = False
    """If so, a target is fed its own past, and needs no other input."""


@dataclass(frozen=True)
class ColumnRoles:
    inputs: list[Column]
    targets: list[Column]
    notes: list[str]


def assign_roles(table: Table, options: TableOptions) -> ColumnRoles:
    """Return the inputs and the targets, as the user named them or else as the evidence suggests."""
    has_no_target = list(options.targets) == [NONE] and not find_column(table, NONE)
    inputs, targets = (
        select_columns(table, options.inputs),
        select_columns(table, () if has_no_target else options.targets),
    )
    if table.paired:
        # Of several matrices, the last holds the targets. One alone holds only inputs.
        last = [*table.variables.values()][-1] if len(table.variables) > 1 else []
        targets = targets if options.targets else _exclude(last, inputs)
        inputs = inputs or _exclude(table.columns, targets + last)
    target_set = set(targets)
    if (both := [column for column in inputs if column in target_set]) and not options.is_series:
        raise InputError(tr("{name} cannot be both an input and a target.", name=both[0].cited))
    inputs = [column for column in inputs if column not in target_set]
    if table.paired and inputs:
        return ColumnRoles(inputs, targets, [])
    chosen = {*inputs, *targets}
    free = [column for column in table.columns if column.kind is not Kind.EMPTY and column not in chosen]
    group_column = find_column(table, options.split_by) if options.split_by and len(free) > 2 else None
    min_input_count = int(not (options.inputs or options.is_series))
    if len(free) - min_input_count < (options.is_supervised and not options.targets):
        raise InputError(tr("A table needs at least one column of inputs and another for the target, or else delays."))
    if len(free) > min_input_count and not options.targets:
        candidates = [column for column in free if column is not group_column]
        targets = (
            infer_targets(candidates, min_input_count) if options.is_supervised else infer_label_column(candidates)
        )
        _check_uncomputed(table, targets if options.is_supervised else [])
    names = listed(column.cited for column in targets)
    notes = [
        tr("The target is {names}.", "The targets are {names}.", names=names, n=len(targets))
        if targets
        else tr("No column is a target.")
    ]
    if not options.inputs:
        inputs = _infer_inputs(table, _exclude(free, targets), targets, options, notes)
    return ColumnRoles(inputs, targets, notes)


def select_columns(table: Table, keys: ColumnKeys) -> list[Column]:
    columns = [column for key in keys for column in _find_columns(table, key)]
    return list(dict.fromkeys(columns))


def _exclude(columns: list[Column], excluded: list[Column]) -> list[Column]:
    excluded_set = set(excluded)
    return [column for column in columns if column not in excluded_set]


def _find_columns(table: Table, key: str | int) -> list[Column]:
    if key in table.variables:
        return table.variables[key]
    if column := _find_one_column(table, key):
        if column.kind is Kind.EMPTY:
            raise InputError(tr("There is nothing in {name}.", name=column.cited))
        return [column]
    ends = [_find_one_column(table, end) for end in re.split("[:：]", str(key))]
    if len(ends) != 2 or ends[0] is None or ends[1] is None:
        raise InputError(describe_absent_columns(table, [key]))
    if not (
        columns := [each for each in table.columns[ends[0].index : ends[1].index + 1] if each.kind is not Kind.EMPTY]
    ):
        raise InputError(tr("The range {key} holds no column. Put the earlier column first.", key=key))
    return columns


def _find_one_column(table: Table, key: str | int) -> Column | None:
    text = " ".join(str(key).split())
    if text.isdecimal() and 1 <= int(text) <= len(table.columns):
        return table.columns[int(text) - 1]
    return find_column(table, text) or (table.columns[-1] if text == "end" else None)


def _check_uncomputed(table: Table, targets: list[Column]) -> None:
    for column in table.uncomputed:
        if targets and column.index > targets[-1].index:
            reason = _describe_empty(column)
            raise InputError(tr("{name} may be the target, but {reason}.", name=column.cited, reason=reason))


def _infer_inputs(
    table: Table, free: list[Column], targets: list[Column], options: TableOptions, notes: list[str]
) -> list[Column]:
    group_column = find_column(table, options.split_by)

    def get_reason(column: Column) -> str:
        if column.declared_role is Role.EXCLUDED:
            return tr("the file declares it to be no input")
        if column is group_column:
            return tr("it identifies groups of rows")
        if is_constant_text(column):
            return tr("it is the same in every row")
        if len(free) > 1 and len(targets) == 1 and leaks_row_order(column, targets[0]) and holds_classes(targets[0]):
            return tr("it is a running id")
        return get_exclusion_reason(column)

    reasons = {column: reason for column in free if (reason := get_reason(column))}
    fair = [column for column in free if column not in reasons]
    reasons |= find_sparse_columns(fair, targets)
    fair = [column for column in fair if column not in reasons]
    # With nothing else left, the dates or the count are what the target depends on.
    inputs = fair or [column for column in free if column.kind is not Kind.TEXT]
    if not inputs and not options.is_series:
        raise InputError(
            tr(
                "No column is left to be an input, since {name} was left out: {reason}. Choose the inputs, or set "
                "lags if the rows are a series.",
                name=free[0].cited,
                reason=reasons[free[0]],
            )
        )
    reasons |= {
        column: _describe_empty(column) for column in table.columns if column.kind is Kind.EMPTY and column.titled
    }
    notes += [
        tr("Left out {name}: {reason}.", name=column.cited, reason=reasons[column])
        for column in _exclude([*reasons], inputs)
    ]
    if len(inputs) > 1 and counts_up(inputs[0]):
        notes.append(tr("{name} counts up by one, but was kept as an input.", name=inputs[0].cited))
    return inputs


def _describe_empty(column: Column) -> str:
    if column in column.table.uncomputed:
        return tr("its formulas were saved without their values; open and save the workbook in a spreadsheet program")
    return tr("it is empty")
