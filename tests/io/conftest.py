from pathlib import Path

import openpyxl
import pytest

from nnsim.io.choosing import Columns
from nnsim.io.opened import Opened


@pytest.fixture
def cases():
    return Path(__file__).parents[1] / "cases"


@pytest.fixture
def read_table():
    def read(source, teacher=True, **options):
        return Opened(source).table(Columns(**options), teacher)

    return read


@pytest.fixture
def write_file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def write_workbook(tmp_path):
    def write(merged=(), cells=None, **sheets):
        """`merged` ranges and `cells` by address go into the last sheet."""
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cell_range in merged:
            sheet.merge_cells(cell_range)
        for address, value in (cells or {}).items():
            sheet[address] = value
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write
