"""Orange's typed tables: a row of names, a row of types and a row of roles."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from nnsim.data.cells import cleaned
from nnsim.data.table import Role, Table
from nnsim.io.tabular.declarations import Declaration, build_declared_blocks, build_declared_table, create_width_error
from nnsim.io.tabular.layout import Row
from nnsim.io.tabular.text import split_cells

_FORMAT = "Orange"
_NOMINAL, _NUMERIC = {"d", "discrete", "categorical"}, {"c", "continuous", "numeric", "n"}
_STRING, _TIME = {"s", "string", "text"}, {"t", "time"}
_TYPES = _NOMINAL | _NUMERIC | _STRING | _TIME
_TARGET, _EXCLUDED = {"class", "c"}, {"meta", "m", "ignore", "i", "weight", "w"}
_MISSING = {"?", "~", ".", "nan", "NA"}
_CLASS_ROW = re.compile(r"[\s,;]*(?:(?:meta|ignore|[mi])[\s,;]+)*class(?:[\s,;]+(?:class|meta|ignore|[mi]))*[\s,;]*")
_SAMPLE_LINES = 50


class _Header(NamedTuple):
    declarations: list[Declaration]
    separator: str
    line_count: int
    """The number of lines before the data."""


def read_orange(lines: Sequence[str]) -> Table | None:
    """Return None if `lines` do not start with Orange's header."""
    head = lines[:_SAMPLE_LINES]
    # An explicit class flag identifies the header even below titles, or among blank lines.
    filled = [index for index, line in enumerate(head) if line.strip()]
    candidates = (filled[i - 2 : i + 1] for i in range(2, len(filled)) if _CLASS_ROW.fullmatch(head[filled[i]]))
    indices = next(candidates, [0, 1, 2])
    if len(head) < 3 or not (header := _parse_header([*(head[i] for i in indices), *head[indices[2] + 1 :]])):
        return None
    header = header._replace(line_count=indices[header.line_count - 1] + 1)
    blocks = build_declared_blocks(header.declarations, _parse_rows(lines, header))
    table = build_declared_table(_FORMAT, header.declarations, blocks, len(lines) - header.line_count)
    table.note_passed_over(index + 1 for index in filled if index < indices[0])
    return table


def _parse_header(lines: Sequence[str]) -> _Header | None:
    separator = max("\t,;", key=lines[0].count) if "\t" not in lines[0] else "\t"
    names, types, roles = ([cell.strip() for cell in split_cells(line, separator)] for line in lines[:3])
    # A type may also list the categories between spaces.
    if any(types[len(names) :]) or not all(not cell or cell in _TYPES or " " in cell for cell in types):
        return None
    flags = [{flag for flag in re.split(r"(?<!\\) ", cell) if flag and "=" not in flag} for cell in roles]
    all_flags = set().union(*flags)
    has_roles = all_flags <= _TARGET | _EXCLUDED
    # Units such as s and d, or categories that are single letters, can resemble the types.
    has_types = set(types) <= _TYPES and bool(set(types) & (_NUMERIC | {"discrete"}) or set(types) == {"d"})
    body = (split_cells(line, separator) for line in lines[3:])
    if any(cell == name != "" for row in body for cell, name in zip(row, types, strict=False) if name not in _NOMINAL):
        has_types = False
    if has_roles:
        is_partly_typed = bool(set(types) & (_TYPES if all_flags else _NOMINAL | _NUMERIC)) and not all(roles)
        is_header = has_types or is_partly_typed or bool(all_flags & {"class", "meta", "ignore"})
    else:  # the row of roles is omitted
        recurs = any(line.startswith(types[0] + separator) for line in lines[2:])
        is_header, flags = has_types and len(types) == len(names) and not recurs, []
    if not is_header:
        return None
    columns = zip_longest(names, types[: len(names)], flags[: len(names)], fillvalue="")
    declarations = [_declare_column(name, type_name, set(role_flags)) for name, type_name, role_flags in columns]
    return _Header(declarations, separator, 3 if has_roles else 2)


def _declare_column(name: str, type_name: str, flags: set[str]) -> Declaration:
    is_excluded = flags & _EXCLUDED or (type_name in _STRING and not flags)
    role = Role.EXCLUDED if is_excluded else Role.TARGET if flags else None
    is_nominal = True if type_name in _NOMINAL or " " in type_name else False if type_name in _NUMERIC else None
    return Declaration(name, role, is_nominal)


def _parse_rows(lines: Sequence[str], header: _Header) -> Iterator[Row]:
    width = len(header.declarations)
    for index in range(header.line_count, len(lines)):
        cells = [cleaned(cell) for cell in split_cells(lines[index], header.separator)]
        if any(cells[width:]):
            raise create_width_error(_FORMAT, index + 1, len(cells), width)
        if any(cells):  # Orange omits the empty cells at the end of a row
            yield Row(index + 1, [*("" if cell in _MISSING else cell for cell in cells), *[""] * width][:width])
