"""The sheets of an .xlsx, .xls or .ods file, checked before memory is allocated for their cells."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import quoted, tr
from nnsim.data.table import letters

_ZIP = b"PK\x03\x04"
SIGNATURES = (_ZIP, b"\xd0\xcf\x11\xe0")
_XML_BYTES_PER_CELL = 30
_CHUNK_BYTES = 1 << 20
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )??r="([A-Z]{1,7})(\d{1,10})"[^>/]*>(?!</)')
_BARE_FORMULA = re.compile(rb'<c r="([A-Z]+)\d+"[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_MAX_UNCHECKED_AREA = 500_000

Cell = tuple[int, int]
"""A row index and a column index, from 0."""
CellRange = tuple[Cell, Cell]
"""The first and the last cell."""


class StrayCellError(InputError):
    """A cell far from a sheet's table makes the rectangle to be allocated nearly empty."""


class Workbook:
    def __init__(self, raw: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetVisibleEnum

        self._raw = raw
        self._ods_sheets: dict[str, _OdsSheet] | None = None
        with translate_errors():
            if raw.startswith(_ZIP):
                with zipfile.ZipFile(BytesIO(raw)) as archive:
                    check_cells(sum(member.file_size for member in archive.infolist()) / _XML_BYTES_PER_CELL)
                    if "content.xml" in archive.namelist():  # calamine loads all sheets of an .ods when it opens it
                        self._ods_sheets = _scan_ods(archive)
            self._book = CalamineWorkbook.from_filelike(BytesIO(raw))
            self.sheet_names = list(self._book.sheet_names)
            metadata = self._book.sheets_metadata
            self.hidden_names = {sheet.name for sheet in metadata if sheet.visible != SheetVisibleEnum.Visible}

    def load_sheet(self, name: str) -> tuple[Any, list[CellRange]]:
        """Return calamine's sheet and its merged ranges."""
        with translate_errors():
            if name in self._xlsx_members:
                self._check_xlsx_extent(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._ods_sheets is None)
            if self._ods_sheets is not None:
                return sheet, self._ods_sheets.get(name, _OdsSheet()).merged_ranges
            if name not in self._xlsx_members and sheet.height * sheet.width > _MAX_UNCHECKED_AREA:
                _check_loaded_extent(sheet)
            return sheet, sheet.merged_cell_ranges

    def find_uncomputed_columns(self, name: str) -> set[str]:
        """Return the letters of the columns whose formulas were saved without values, as openpyxl does."""
        with translate_errors():
            head = next(self._read_chunks(name), b"") if name in self._xlsx_members else b""
        return {column.decode() for column in _BARE_FORMULA.findall(head)}

    @cached_property
    def _xlsx_members(self) -> dict[str, str]:
        """The archive member of each sheet, by the sheet's name. Other formats have none."""
        if not self._raw.startswith(_ZIP):
            return {}
        with zipfile.ZipFile(BytesIO(self._raw)) as archive:
            members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}
            if not (path := next((path for path in members if posixpath.basename(path) == "workbook.xml"), "")):
                return {}
            directory = posixpath.dirname(path)
            sheets = ElementTree.fromstring(archive.read(members[path])).iterfind(".//{*}sheet")
            relationships = ElementTree.fromstring(
                archive.read(members[posixpath.join(directory, "_rels/workbook.xml.rels")])
            )
        targets = {
            each.get("Id"): posixpath.normpath(posixpath.join(directory, each.get("Target", ""))).lstrip("/").lower()
            for each in relationships
        }
        return {
            sheet.get("name", ""): members[targets[value]]
            for sheet in sheets
            for key, value in sheet.items()
            if key.endswith("}id") and targets.get(value) in members
        }

    def _read_chunks(self, name: str) -> Iterator[bytes]:
        with zipfile.ZipFile(BytesIO(self._raw)) as archive, archive.open(self._xlsx_members[name]) as xml:
            overlap = b""  # a tag may lie across two chunks
            while chunk := xml.read(_CHUNK_BYTES):
                yield overlap + chunk
                overlap = chunk[-200:]

    def _check_xlsx_extent(self, name: str) -> None:
        """Calamine allocates a sheet's whole rectangle, however few of its cells are filled."""
        columns, rows, filled_count = set(), set(), 0
        for addresses in map(_FILLED_CELL.findall, self._read_chunks(name)):
            columns |= {column for column, _ in addresses}
            rows |= {int(row) for _, row in addresses[:1] + addresses[-1:]}
            filled_count += len(addresses)
        indices = {column: _parse_column_letters(column) for column in columns}
        area = (max(rows) - min(rows) + 1) * (max(indices.values()) - min(indices.values()) + 1) if rows else 0
        if _is_sparse(area, filled_count):
            chunks = map(_FILLED_CELL.findall, self._read_chunks(name))
            _check_stray_cell(name, [(int(row) - 1, indices[column]) for chunk in chunks for column, row in chunk])
        check_cells(area)


@contextmanager
def translate_errors() -> Iterator[None]:
    """Convert the errors of the parsers to InputError."""
    try:
        yield
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        raise InputError(tr("This is not a spreadsheet that can be read ({cause}).", cause=error)) from None


def _parse_column_letters(column: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(column))) - 1


def _is_sparse(area: int, filled_count: int) -> bool:
    return area > max(_MAX_UNCHECKED_AREA, 10 * filled_count)


def _check_loaded_extent(sheet: Any) -> None:
    """For the binary formats, which are not scanned before they are loaded."""
    area, cells = sheet.height * sheet.width, []
    check_cells(area)
    for row, values in enumerate(sheet.iter_rows()):
        if values.count("") < len(values):
            left = sheet.end[1] + 1 - len(values)
            cells += [(row, column) for column, value in enumerate(values, left) if value != ""]
            if not _is_sparse(area, len(cells)):
                return
    _check_stray_cell(sheet.name, cells)


def _check_stray_cell(sheet_name: str, cells: list[Cell]) -> None:
    """Raise StrayCellError if most of the filled `cells` lie in a small part of their bounding rectangle."""
    indices = np.array(cells, dtype=float)
    first_quartile, median, third_quartile = np.percentile(indices, [25, 50, 75], axis=0, method="lower")
    # Evenly spread cells have a quarter of the area between their quartiles.
    if np.prod(np.ptp(indices, axis=0) + 1) > 40 * np.prod(third_quartile - first_quartile + 1):
        row, column = cells[int(np.argmax(np.prod(np.abs(indices - median) + 1, axis=1)))]
        raise StrayCellError(
            tr(
                "Cell {address} of the sheet {sheet} is far from the table. Delete it, and save the workbook again.",
                address=f"{letters(column)}{row + 1}",
                sheet=quoted(sheet_name),
            )
        )


@dataclass
class _OdsSheet:
    merged_ranges: list[CellRange] = field(default_factory=list)
    filled_count: int = 0
    row_ends: list[Cell] = field(default_factory=list)
    """The first and the last filled cell of each row element."""


def _scan_ods(archive: zipfile.ZipFile) -> dict[str, _OdsSheet]:
    """Collect the merged ranges, which calamine does not give for .ods, and check each sheet's extent."""
    sheets = {"": (sheet := _OdsSheet())}
    row = column = row_repeat = 0
    is_row_empty = True

    def start_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, row, column, row_repeat, is_row_empty
        if tag in ("table:table-cell", "table:covered-table-cell"):
            repeat = int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                sheet.filled_count += repeat * row_repeat
                last = (row + row_repeat - 1, column + repeat - 1)
                if is_row_empty:
                    sheet.row_ends += [(row, column), last]
                sheet.row_ends[-1], is_row_empty = last, False
                height = int(attributes.get("table:number-rows-spanned", 1))
                width = int(attributes.get("table:number-columns-spanned", 1))
                if height * width > 1:
                    sheet.merged_ranges.append(((row, column), (row + height - 1, column + width - 1)))
            column += repeat
        elif tag == "table:table-row":
            row, column, is_row_empty = row + row_repeat, 0, True
            row_repeat = int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table":
            sheet = sheets[attributes.get("table:name", "")] = _OdsSheet()
            row = row_repeat = 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = start_element
    with archive.open("content.xml") as xml:
        parser.ParseFile(xml)
    total_area = 0
    for name, sheet in sheets.items():
        check_cells(sheet.filled_count)  # a few bytes can repeat a cell without bound
        if sheet.row_ends:
            area = int(np.prod(np.ptp(np.array(sheet.row_ends, dtype=float), axis=0) + 1))
            if _is_sparse(area, sheet.filled_count):
                _check_stray_cell(name, sheet.row_ends)
            check_cells(total_area := total_area + area)
    return sheets
