"""The column types and roles that a file format declares."""

import re
from collections.abc import Iterable, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import tr
from nnsim.data.cells import NA
from nnsim.data.table import BLOCK_ROWS, Block, Role, Table
from nnsim.io.tabular.layout import Row

_BLOCK_CELLS = 500_000
# Orange's one-row header: an optional role and an optional type, as in cD#species or C#width.
_PREFIXED_NAME = re.compile(r"([cimw]?[CDST]|[CDST]?[cimw])#([^\W\d].*)")


class Declaration(NamedTuple):
    name: str
    role: Role | None = None
    is_nominal: bool | None = None


def parse_prefixed_names(names: Sequence[str]) -> list[Declaration]:
    """Return the declarations of a header, whose names may have Orange's prefixes."""

    def parse_name(name: str) -> Declaration:
        if not (match := _PREFIXED_NAME.fullmatch(name.strip())):
            return Declaration(name)
        flags = set(match[1])
        role = Role.TARGET if "c" in flags else Role.EXCLUDED if flags & set("imwS") else None
        return Declaration(match[2], role, True if "D" in flags else False if "C" in flags else None)

    return list(map(parse_name, names))


def apply_declarations(table: Table, declarations: Sequence[Declaration]) -> None:
    for column, declaration in zip(table.columns, declarations, strict=False):
        column.declared_role = declaration.role
        column.declare_nominal(declaration.is_nominal)


def restore_na_categories(table: Table) -> None:
    """Make NA a category again in nominal columns. Their readers have already emptied the missing cells."""
    for column in table.columns:
        if column.is_nominal and column.na_mask is not None:
            words = np.full(len(column.na_mask), "", dtype=object) if column.words is None else column.words
            column.words, column.na_mask = np.where(column.na_mask, NA, words), None


def get_block_row_count(width: int) -> int:
    return max(1, min(BLOCK_ROWS, _BLOCK_CELLS // width))


def build_declared_table(
    format_name: str, declarations: Sequence[Declaration], blocks: Iterable[Block], max_row_count: int
) -> Table:
    """`blocks` must be lazy, so that the limit is checked before they are allocated."""
    check_cells(max_row_count * len(declarations))
    names = [declaration.name for declaration in declarations]
    table = Table(len(names), names if any(names) else None, blocks, max_row_count)
    if not len(table.lines):
        raise InputError(tr("The {format} file has no samples.", format=format_name))
    apply_declarations(table, declarations)
    restore_na_categories(table)
    table.notes.append(tr("The file was read in the {format} format.", format=format_name))
    return table


def build_declared_blocks(declarations: Sequence[Declaration], rows: Iterable[Row]) -> Iterable[Block]:
    """In `rows`, a missing cell is empty. Any other value of a nominal column is a category, even NA."""
    for batch in batched(rows, get_block_row_count(len(declarations)), strict=False):
        block = Block(np.array([row.line for row in batch], dtype=np.intp), np.empty((len(batch), len(declarations))))
        for index, cells in enumerate(zip(*(row.cells for row in batch), strict=True)):
            block.fill(index, cells, ".")
            if declarations[index].is_nominal and (is_word := np.isnan(block.numbers[:, index])).any():
                block.words[index] = np.where(is_word, np.array(cells, dtype=object), "")
        yield block


def create_format_error(format_name: str, line: int, cause: str) -> InputError:
    return InputError(tr("Line {line} of the {format} file: {cause}", line=line, format=format_name, cause=cause))


def create_width_error(format_name: str, line: int, value_count: int, expected_count: int) -> InputError:
    cause = tr(
        "the number of values is {count}, but {expected} are declared.", count=value_count, expected=expected_count
    )
    return create_format_error(format_name, line, cause)
