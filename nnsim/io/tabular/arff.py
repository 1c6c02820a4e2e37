"""Weka's attribute-relation file format (ARFF), dense or sparse."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from nnsim.core.errors import InputError
from nnsim.core.messages import quoted, tr
from nnsim.data.cells import cleaned
from nnsim.data.table import Role, Table
from nnsim.io.tabular.declarations import (
    Declaration,
    build_declared_blocks,
    build_declared_table,
    create_format_error,
    create_width_error,
)
from nnsim.io.tabular.layout import Row

_FORMAT = "ARFF"
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
# Weka requires quotes around a value with spaces, but other writers omit them.
_COMMA_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%][^,{{}}%\t]*")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_ROLE_LIST = re.compile(r"@(input|output)s?\s+(.*)", re.IGNORECASE)
_NEEDS_TOKENIZER = re.compile(r"""['"%{\s]""")
_DATE_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_DATE_FIELDS |= {"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p"}


class _Attribute(NamedTuple):
    declaration: Declaration
    default: str = "0"
    """The value that a sparse row omits."""
    categories: frozenset[str] | None = None
    date_format: str = ""


def is_arff(lines: Sequence[str]) -> bool:
    first = next((line for line in map(str.strip, lines) if line and line[0] not in "%#"), "")
    return bool(re.match(r"@(?:relation|attribute)(?:\s|$)", first, re.IGNORECASE))


def read_arff(lines: Sequence[str]) -> Table:
    """The columns get types, and roles only from the @inputs and @outputs lines of KEEL's dialect."""
    attributes, start = _parse_header(lines)
    declarations, roles = [attribute.declaration for attribute in attributes], _parse_roles(lines[:start])
    unknown_names = sorted(set(roles) - {declaration.name.casefold() for declaration in declarations})
    if not unknown_names:
        declarations = _declare_roles(declarations, roles)
    weighted_lines: list[int] = []
    rows = _parse_rows(lines, start, attributes, weighted_lines)
    table = build_declared_table(_FORMAT, declarations, build_declared_blocks(declarations, rows), len(lines) - start)
    if unknown_names:
        note = tr("@inputs and @outputs are not used, because {name} is no attribute.", name=quoted(unknown_names[0]))
        table.notes.append(note)
    if weighted_lines:
        table.notes.append(tr("The instance weights in {lines} are not used.", lines=table.cite(weighted_lines)))
    return table


def _parse_header(lines: Sequence[str]) -> tuple[list[_Attribute], int]:
    """Return the attributes and the index of the first line after @data."""
    attributes: list[_Attribute] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.lower().startswith("@data") and attributes:
            return attributes, number
        if match := _ATTRIBUTE.match(line):
            specification, index = match[2], number
            while specification.startswith("{") and "}" not in specification and index < len(lines):
                specification, index = f"{specification} {lines[index]}", index + 1
            attributes.append(_parse_attribute(_unquote(match[1]), specification, number))
    raise InputError(tr("The ARFF file needs @attribute lines, followed by a @data line."))


def _parse_roles(header_lines: Sequence[str]) -> dict[str, Role]:
    """Return the role of each name in the @inputs and @outputs lines, by its case-folded name."""
    return {
        _unquote(name).casefold(): Role.INPUT if match[1].lower() == "input" else Role.TARGET
        for line in header_lines
        if (match := _ROLE_LIST.match(line.strip()))
        for name in _split_values(match[2], _TOKEN)
    }


def _declare_roles(declarations: list[Declaration], roles: dict[str, Role]) -> list[Declaration]:
    """An attribute in neither list is excluded if both lists are given, and a target if only @inputs is."""
    declared = set(roles.values())
    default = None if Role.INPUT not in declared else Role.EXCLUDED if Role.TARGET in declared else Role.TARGET
    return [each._replace(role=roles.get(each.name.casefold(), default)) for each in declarations]


def _parse_attribute(name: str, specification: str, line: int) -> _Attribute:
    if specification.startswith("{"):
        values = _split_values(specification, _COMMA_TOKEN if "," in specification else _TOKEN)
        values = [_unquote(value) for value in values if value not in ("{", "}")]
        return _Attribute(Declaration(name, is_nominal=True), values[0] if values else "", frozenset([*values, ""]))
    type_name, *arguments = _split_values(specification, _TOKEN) or [""]
    if re.match(r"(?:numeric|real|integer)\b", type_name, re.IGNORECASE):
        return _Attribute(Declaration(name, is_nominal=False))
    if type_name.lower() == "string":
        return _Attribute(Declaration(name), "")
    if type_name.lower() == "date":
        pattern = _unquote(" ".join(arguments))
        date_format = re.sub(
            r"'([^']*)'|([A-Za-z])\2*", lambda part: _DATE_FIELDS.get(part[0], part[1] or part[0]), pattern
        )
        return _Attribute(Declaration(name), "", date_format=date_format)
    cause = tr(
        "the attribute {name} has the type {type}. Supported are numeric, nominal, string and date.",
        name=quoted(name),
        type=quoted(type_name),
    )
    raise create_format_error(_FORMAT, line, cause)


def _parse_rows(
    lines: Sequence[str], start: int, attributes: list[_Attribute], weighted_lines: list[int]
) -> Iterator[Row]:
    checked = [(index, each) for index, each in enumerate(attributes) if each.categories or each.date_format]
    for number in range(start + 1, len(lines) + 1):
        line = lines[number - 1].strip(" \t\x1a")
        if not line or line.startswith("%"):
            continue
        # Weka reads repeated commas as one.
        if _NEEDS_TOKENIZER.search(line) or line.count(",") >= len(attributes):
            cells = _parse_quoted_row(line, number, attributes, weighted_lines)
        else:
            cells = ["" if cell == "?" else cell for cell in line.split(",")]
        if len(cells) != len(attributes):
            raise create_width_error(_FORMAT, number, len(cells), len(attributes))
        for index, attribute in checked:
            if attribute.date_format:
                with suppress(ValueError, re.PatternError):  # the cell then stays as it was written
                    cells[index] = datetime.strptime(cells[index], attribute.date_format).isoformat(" ", "seconds")
            elif attribute.categories and cells[index] not in attribute.categories:
                name = quoted(attribute.declaration.name)
                cause = tr("{value} is not a declared value of {name}.", value=quoted(cells[index]), name=name)
                raise create_format_error(_FORMAT, number, cause)
        yield Row(number, cells)


def _parse_quoted_row(line: str, number: int, attributes: list[_Attribute], weighted_lines: list[int]) -> list[str]:
    values = _split_values(line, _TOKEN)
    if len(values) > 3 and values[-3] == "{" and values[-1] == "}":
        weighted_lines.append(number)
        del values[-3:]
    if values[:1] != ["{"]:
        if len(values) > len(attributes) and "," in line:
            values = _split_values(line, _COMMA_TOKEN)
        return list(map(_unquote, values))
    cells, indices, given = [attribute.default for attribute in attributes], values[1:-1:2], values[2:-1:2]
    is_valid = all(index.isdecimal() and len(index) < 10 and int(index) < len(cells) for index in indices)
    if not is_valid or values[-1] != "}" or len(indices) != len(given):
        cause = tr("a sparse row needs pairs of an index from 0 to {last} and a value.", last=len(cells) - 1)
        raise create_format_error(_FORMAT, number, cause)
    for index, value in zip(indices, given, strict=True):
        cells[int(index)] = _unquote(value)
    return cells


def _split_values(text: str, token: re.Pattern[str]) -> list[str]:
    return [value.rstrip() for value in token.findall(text) if not value.startswith("%")]


def _unquote(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        value = cleaned(re.sub(r"\\(.)", lambda match: " " if match[1] in "nrt" else match[1], value[1:-1]))
    return "" if value == "?" else value
