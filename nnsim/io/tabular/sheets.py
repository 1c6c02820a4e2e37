"""Tables in .xlsx, .xls and .ods workbooks."""

from collections.abc import Collection
from typing import Any

from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import exact
from nnsim.core.settings import Place
from nnsim.data.cells import Kind, cleaned, decimal_mark
from nnsim.data.table import Table, letters
from nnsim.io.tabular.builder import build_table_from_rows
from nnsim.io.tabular.decimal_marks import select_marked_cells
from nnsim.io.tabular.header_groups import MergedWidths
from nnsim.io.tabular.layout import Row, sample
from nnsim.io.tabular.orange import read_orange
from nnsim.io.tabular.orientation import build_transposed_table
from nnsim.io.tabular.workbook import CellRange, StrayCellError, Workbook, translate_errors

_FEW_ROWS = 10


def read_sheet(
    workbook: Workbook,
    sheet_names: Collection[str],
    known: Collection[str] = (),
    header: bool | None = None,
    transpose: bool = False,
) -> Table:
    """Read the first of `sheet_names` that holds a table."""
    with translate_errors():
        page, merged_ranges, other_names = _choose_sheet(workbook, sheet_names, transpose)
        check_cells(page.height * page.width)
        grid = page.to_python()

    top, left = page.start
    # Numbers typed as text tell the decimal mark, and the sheet's own numbers are then spelled to match.
    decimal = decimal_mark(select_marked_cells(cell for cells in grid for cell in cells if isinstance(cell, str)), "")
    rows = [
        Row(line, [_format_cell(cell, decimal) for cell in cells])
        for line, cells in enumerate(grid, top + 1)
        if cells.count("") < len(cells)
    ]
    rows = [row for row in rows if any(map(str.strip, row.cells))]
    rows, merged_widths = _fill_merged_ranges(rows, merged_ranges, left, transpose)
    if transpose:
        table = build_transposed_table(rows, decimal, "row", known, header)
    elif header is not False and (typed_table := _read_typed_rows(rows)):
        table = typed_table
    else:
        table = build_table_from_rows(rows, decimal, "row", known, header, merged_widths)
        if empty := [column for column in table.columns if column.titled and column.kind is Kind.EMPTY]:
            uncomputed = workbook.find_uncomputed_columns(page.name)
            table.uncomputed = [column for column in empty if letters(left + column.index) in uncomputed]
    table.sheets, table.sheet, table.first_letter = workbook.sheet_names, page.name, left
    if other_names:
        note = tr(
            "The sheet {name} was read. These hold data too: {others}.",
            name=quoted(page.name),
            others=listed(map(quoted, other_names)),
        )
        table.notes.insert(0, note)
    return table


def find_sheet_name(names: list[str], sheet: str | int) -> str:
    """A sheet named 2 goes before the second one."""
    if sheet in (parsed_names := list(map(Place().read, names))):
        return names[parsed_names.index(sheet)]
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(
        tr("There is no sheet {sheet}. The sheets are {names}.", sheet=quoted(sheet), names=listed(map(quoted, names)))
    )


def _choose_sheet(
    workbook: Workbook, names: Collection[str], transpose: bool
) -> tuple[Any, list[CellRange], list[str]]:
    """Return the sheet to read, its merged ranges, and the names of the other sheets that are not empty."""
    filled: list[tuple[Any, list[CellRange]]] = []
    stray_errors: dict[str, StrayCellError] = {}
    for name in sorted(names, key=workbook.hidden_names.__contains__):
        try:
            page, merged_ranges = workbook.load_sheet(name)
        except StrayCellError as error:
            if not any(page.height >= _FEW_ROWS and not _is_cover(page) for page, _ in filled):
                raise  # it may be the sheet to read
            stray_errors[name] = error
        else:
            filled += [(page, merged_ranges)] if page.start else []
    if not filled:
        raise InputError(tr("There is no data."))

    def count_samples(page: Any) -> int:
        return int(page.width if transpose else page.height)

    max_count = max((count_samples(page) for page, _ in filled if not _is_cover(page)), default=0)
    # A few rows beside a long table describe it.
    filled.sort(key=lambda entry: _is_cover(entry[0]) or count_samples(entry[0]) < min(_FEW_ROWS, max_count / 3))
    return *filled[0], [*(page.name for page, _ in filled[1:]), *stray_errors]


def _read_typed_rows(rows: list[Row]) -> Table | None:
    """Return the table if `rows` start with Orange's typed header, which it also accepts in workbooks."""

    def format_lines(rows: list[Row]) -> list[str]:
        lines = {row.line: "\t".join(cleaned(cell).replace('"', "'") for cell in row.cells) for row in rows}
        return [lines.get(line, "") for line in range(1, rows[-1].line + 1)]

    if len(rows) < 4 or rows[1].values or not read_orange(format_lines(rows[:_FEW_ROWS])):
        return None
    if table := read_orange(format_lines(rows)):
        table.unit = "row"
    return table


def _fill_merged_ranges(
    rows: list[Row], merged_ranges: list[CellRange], left: int, transpose: bool
) -> tuple[list[Row], MergedWidths]:
    """Copy each merged value among the data to its range. Return the rows, and the widths of the ranges above them."""
    if not rows or not merged_ranges:
        return rows, {}
    width = len(rows[0].cells)
    head = [row for row in sample(rows) if row.filled > 1 or width == 1]
    # In a table of words, only the first row is known to precede the data.
    data_line = next((row.line for row in head if row.values), head[0].line + (width > 1) if head else 0)
    original, cells = {row.line: row for row in rows}, {row.line: list(row.cells) for row in rows}
    merged_widths, filled_count = {}, 0
    for (first_row, first_column), (last_row, last_column) in merged_ranges:
        anchor, start, stop = original.get(first_row + 1), first_column - left, min(last_column - left + 1, width)
        if anchor is None or not 0 <= start < stop or not (value := anchor.cells[start]).strip():
            continue
        is_title = stop - start > 1 and anchor.filled == 1
        if is_title or (anchor.line < data_line and not transpose):
            merged_widths[anchor.line, start] = stop - start
            if is_title and anchor.values and anchor.line < data_line:  # a year or a date, which is no sample
                cells[anchor.line][start] = quoted(value)
            continue
        # Only in a sheet of one column is a row without a value of its own a sample.
        last_line = last_row + 1 if width == 1 else min(last_row + 1, rows[-1].line)
        check_cells(filled_count := filled_count + (last_line - first_row) * (stop - start))
        for line in range(anchor.line, last_line + 1):
            if line in cells or width == 1:
                cells.setdefault(line, [""])[start:stop] = [value] * (stop - start)
    return [Row(line, cells[line]) for line in sorted(cells)], merged_widths


def _is_cover(page: Any) -> bool:
    """Whether a sheet is only lines of text, as on the title page of an export."""
    return page.width == 1 and all(isinstance(cell, str) for (cell,) in page.to_python())


def _format_cell(cell: Any, decimal: str) -> str:
    """A cell as a text table would hold it, so that both kinds of table are read by the same rules."""
    if isinstance(cell, float):
        return exact(cell).replace(".", decimal or ".")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
