"""Find a table's target from its columns' names, types, values and positions, and ask if those conflict."""

from itertools import pairwise, takewhile

import numpy as np

from nnsim.configuration.column_names import is_named_like, normalize_name
from nnsim.configuration.identifiers import MAX_CATEGORY_COUNT, get_exclusion_reason, is_group_identifier
from nnsim.configuration.missing import MIN_SPARSE_ROWS
from nnsim.configuration.task import are_class_codes, are_classes
from nnsim.core.errors import AmbiguousInputError, Answer
from nnsim.core.messages import tr
from nnsim.data.cells import Kind
from nnsim.data.coding import are_integers
from nnsim.data.table import Column, Role
from nnsim.data.table_encoding import encode_booleans, is_boolean


def infer_targets(columns: list[Column], min_input_count: int = 1) -> list[Column]:
    """Return the targets among `columns`, of which `min_input_count` have to stay for the inputs.

    Raises `AmbiguousInputError` if the evidence points to two columns.
    """
    if declared := [column for column in columns if column.declared_role is Role.TARGET]:
        return declared
    grouped = [column for column in columns if is_named_like(column.group, "target", "qualified_target")]
    if grouped and len(grouped) <= len(columns) - min_input_count:
        return grouped
    usable = _get_usable_columns([column for column in columns if column.declared_role is None] or columns)
    max_count = len(usable) - min_input_count
    if named := _find_named_targets(columns, usable):
        return named if len(named) <= max_count else named[-1:]
    if len(usable) > 2 and _is_sparse(usable[-1]) and not is_named_like(usable[-1].name, "class"):
        raise _ask(usable[-1], usable[-2])  # a laboratory value in a process log, or an optional measurement
    if (last := columns[-1]) not in usable and is_group_identifier(last) and is_named_like(last.name, "specimen"):
        raise _ask(usable[-1], last)  # recognizing the subject may be the task
    if 1 < len(block := _find_one_hot_block(usable)) <= max_count:
        return block
    if rival := _find_rival(usable):
        is_likelier = not rival.titled or is_named_like(rival.name, "class")
        raise _ask(rival, usable[-1]) if is_likelier else _ask(usable[-1], rival)
    return usable[-1:]


def infer_label_column(columns: list[Column]) -> list[Column]:
    """For unsupervised learning: return a column of classes, if there is one, to color the samples by."""
    if declared := [column for column in columns if column.declared_role is Role.TARGET]:
        return declared
    usable = _get_usable_columns(columns)
    texts = [column for column in usable if column.kind is Kind.TEXT and len(column.counts) > 1]
    label = texts[0] if len(texts) == 1 else usable[-1]
    return [label] if label.kind is Kind.TEXT or _has_label_name(label) else []


def holds_classes(column: Column) -> bool:
    if column.kind is not Kind.NUMBER:
        return column.kind is Kind.TEXT
    values = column.numbers[~np.isnan(column.numbers)]
    return bool(values.size) and are_classes(values[None], column.name, column.is_nominal is False)


def is_constant_text(column: Column) -> bool:
    """As a unit or a remark is. Under the name of a class, it is a mistake to be reported."""
    is_constant = column.kind is Kind.TEXT and list(column.counts.values()) == [len(column.numbers)]
    return is_constant and len(column.numbers) > 1 and not _has_label_name(column)


def _has_label_name(column: Column) -> bool:
    return normalize_name(column.name) in ("class", "label", "target", "category", "digit", "类", "类别", "标签")


def _get_usable_columns(columns: list[Column]) -> list[Column]:
    columns = [column for column in columns if not is_constant_text(column)] or columns
    while len(columns) > 2 and _is_annotation(columns[-1]):
        columns = columns[:-1]
    last = columns[-1]
    # One sample of each class, as in a table of letter patterns, would pass for a list of names.
    is_label = last.kind is Kind.TEXT and len(last.counts) <= MAX_CATEGORY_COUNT and last.missing.mean() < 0.5
    return [
        column for column in columns if not get_exclusion_reason(column) or (is_label and column is last)
    ] or columns


def _is_sparse(column: Column) -> bool:
    return bool(column.table.not_all_numbers[column.index] and column.missing.mean() > 0.5)


def _is_annotation(column: Column) -> bool:
    """Whether a column has too few values to be learned, as remarks or a summary beside the table have."""
    return _is_sparse(column) and int((~column.missing).sum()) < MIN_SPARSE_ROWS and not _has_label_name(column)


def _find_named_targets(columns: list[Column], usable: list[Column]) -> list[Column]:
    def is_one_of_several(column: Column) -> bool:
        is_named = is_named_like(column.name, "numbered_target", "qualified_target")
        return is_named and (column.kind is Kind.NUMBER or is_boolean(column))

    if len(trailing := list(takewhile(is_one_of_several, reversed(usable)))) > 1:  # y1, y2 at the end
        return trailing[::-1]
    named = [
        column
        for column in columns
        if is_named_like(column.name, "target") and (column in usable or len(column.counts) <= MAX_CATEGORY_COUNT)
        if column.kind is not Kind.DATE and column.declared_role is None
    ]
    if not named and not is_one_of_several(usable[-1]) and not holds_classes(usable[-1]):
        if len(leading := list(takewhile(is_one_of_several, usable))) > 1:
            return leading
        if leading and is_named_like(leading[0].name, "qualified_target"):  # target_price, but also target_speed
            raise _ask(leading[0], usable[-1])
    names = [normalize_name(column.name) for column in usable]
    y = next((column for column, name in zip(usable, names, strict=True) if name == "y"), None)
    if y is None or y is not named[-1] or "x" not in names:
        return named[-1:]
    if "z" in names:
        return named[-2:-1]
    # After x, it may be a coordinate too.
    if ("x", "y") in pairwise(names) and not holds_classes(y):
        if len(named) > 1:
            raise _ask(named[-2], y)
        if y is not usable[-1] and holds_classes(usable[-1]):
            return []
        if y is not usable[-1] and not is_named_like(usable[-1].name, "uncertainty"):
            raise _ask(usable[-1], y)
    return [y]


def _find_one_hot_block(columns: list[Column]) -> list[Column]:
    """Return the last columns if each row has one 1 or True among them, and otherwise 0, −1 or False."""
    total = np.zeros(1)
    for count, column in enumerate(reversed(columns), 1):
        values = encode_booleans(column) if is_boolean(column) else column.numbers
        if values[0] not in (-1, 0, 1) or set(np.unique(values[~np.isnan(values)])) not in ({0}, {0, 1}, {-1, 1}):
            break
        total = total + np.maximum(values, 0)
        if (total > 1).any():
            break
        if (total[~np.isnan(total)] == 1).all() and count > 1:
            return columns[-count:]
    return []


def _find_rival(columns: list[Column]) -> Column | None:
    """Return a column that looks more like the target than the last one does."""
    *others, last = columns
    if not others or last.kind is Kind.TEXT:
        return None
    texts = [column for column in others if column.kind is Kind.TEXT and len(column.counts) > 1]
    if len(texts) != 1 and last.table.has_header:
        return None
    if holds_classes(last):
        # Codes are no evidence in a table whose other numbers are all such codes too.
        numeric = [column for column in others if column.kind is Kind.NUMBER]
        is_named = is_named_like(last.name, "class")
        are_alike = not is_named and len(numeric) > 2 and all(map(_has_many_codes, [last, *numeric[-3:]]))
        return texts[0] if len(texts) == 1 and are_alike else None
    if len(texts) == 1:
        return texts[0]
    first = others[0]
    if first.kind is not Kind.NUMBER:
        return None
    values = first.numbers[~np.isnan(first.numbers)]
    is_coded = values.size and are_integers(values[:100]) and are_integers(values) and are_class_codes(values)
    return first if is_coded and 1 < len(np.unique(values)) <= len(values) / 3 else None


def _has_many_codes(column: Column) -> bool:
    return holds_classes(column) and len(np.unique(column.numbers[~np.isnan(column.numbers)])) > 2


def _ask(likelier: Column, other: Column) -> AmbiguousInputError:
    answers = [
        Answer(column.cited, "targets", column.name if _is_plain_name(column) else column.index + 1)
        for column in (likelier, other)
    ]
    question = tr("Which column is the target: {first} or {second}?", first=likelier.cited, second=other.cited)
    return AmbiguousInputError(question, answers)


def _is_plain_name(column: Column) -> bool:
    """Whether `targets` would read the name as it stands."""
    return column.titled and not column.name.isdecimal() and not set(column.name) & set(',，"')
