import zipfile

import pytest

from nnsim.core.errors import InputError

ROWS = [[index, index % 3, index / 4] for index in range(12)]


def get_names(table):
    return [column.name for column in table.columns]


@pytest.fixture
def write_ods(tmp_path):
    def write(*rows):
        with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            table = f'<table:table table:name="one">{"".join(rows)}</table:table>'
            archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
        return tmp_path / "book.ods"

    return write


def format_ods_row(*values, attributes=""):
    """None is a covered cell. `attributes` are those of the first cell."""
    cells = [
        "<table:covered-table-cell/>"
        if value is None
        else f'<table:table-cell {"" if index else attributes} office:value-type="float" office:value="{value}"/>'
        for index, value in enumerate(values)
    ]
    return f"<table:table-row>{''.join(cells)}</table:table-row>"


def test_merged_labels_case(read_table, cases):
    assert read_table(cases / "merged-labels.xlsx").columns[2].texts.tolist() == [*"甲甲甲甲乙乙乙乙丙丙丙丙"]


def test_merged_input_case(read_table, cases):
    temperatures = read_table(cases / "merged-input.xlsx").numbers[:, 0].reshape(3, 4)
    assert (temperatures == temperatures[:, :1]).all() and temperatures[0, 0] == 20


def test_merged_header_case(read_table, cases):
    table = read_table(cases / "merged-header.xlsx")
    assert (get_names(table), len(table.lines)) == (["编号", "温度", "压力", "时间", "强度", "硬度"], 12)
    assert [column.group for column in table.columns] == ["", "输入", "输入", "输入", "输出", "输出"]


@pytest.mark.parametrize("header", [[["a", "b", "c"]], []])
@pytest.mark.parametrize("title", ["Outputs", 2024])
def test_merged_title_stays_a_title(read_table, write_workbook, header, title):
    table = read_table(write_workbook(["A1:C2"], data=[[title], [], *header, *ROWS]))
    assert (table.has_header, table.numbers.tolist()) == (bool(header), ROWS)
    assert not any(column.group for column in table.columns)


def test_group_ends_with_its_merged_range(read_table, write_workbook):
    rows = [[None, None, "Outputs"], [None, "a", "b", "c", "d"], *([None, *row, 1] for row in ROWS)]
    table = read_table(write_workbook(["C1:D1"], data=rows))
    assert [column.group for column in table.columns] == ["", "Outputs", "Outputs", ""]


def test_merged_header_of_one_row(read_table, write_workbook):
    rows = [["Inputs", None, None, "Outputs"], *([*row, 1, 2] for row in ROWS)]
    table = read_table(write_workbook(["A1:C1", "D1:E1"], data=rows))
    assert [column.group for column in table.columns] == ["Inputs"] * 3 + ["Outputs"] * 2


def test_merged_range_across_columns_and_blank_rows(read_table, write_workbook):
    rows = [["a", "b", "c"], [1, None, 3], [4, 5, 6], [], [7, 8, 9]]
    table = read_table(write_workbook(["A2:B2", "A3:A4", "B3:B4", "C3:C4"], data=rows))
    assert table.numbers.tolist() == [[1, 1, 3], [4, 5, 6], [7, 8, 9]]


def test_merged_labels_with_samples_in_columns(read_table, write_workbook):
    path = write_workbook(["B1:C1", "D1:E1"], data=[["kind", "a", None, "b"], ["x", 1, 2, 3, 4]])
    assert read_table(path, orientation="columns").columns[0].texts.tolist() == [*"aabb"]


def test_merged_range_in_ods(read_table, write_ods):
    first = format_ods_row(20, 1, attributes='table:number-rows-spanned="2"')
    path = write_ods(first, format_ods_row(None, 2), format_ods_row(30, 3))
    assert read_table(path).numbers.tolist() == [[20, 1], [20, 2], [30, 3]]


def test_stray_cell_case(read_table, cases):
    with pytest.raises(InputError, match="Cell BZ1048576 of the sheet “Sheet”"):
        read_table(cases / "stray-cell.xlsx")


@pytest.mark.parametrize("address", ["XFD1048576", "A1048576", "XFD40"])
def test_stray_cell_is_cited(read_table, write_workbook, address):
    with pytest.raises(InputError, match=f"Cell {address} "):
        read_table(write_workbook(cells={address: 1}, data=ROWS))


def test_stray_cell_in_ods_is_cited(read_table, write_ods):
    gap = '<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
    with pytest.raises(InputError, match="Cell C900013 "):
        read_table(write_ods(*(format_ods_row(*row) for row in ROWS), gap, format_ods_row(None, None, 1)))


def test_stray_cell_in_another_sheet_is_harmless(read_table, write_workbook):
    path = write_workbook(cells={"BZ1048576": "x"}, data=ROWS, scratch=ROWS)
    assert read_table(path).numbers.tolist() == read_table(path, sheet="data").numbers.tolist() == ROWS


def test_nearby_remark_is_skipped(read_table, write_workbook):
    assert read_table(write_workbook(cells={"Z5000": "checked"}, data=ROWS)).numbers[:, :3].tolist() == ROWS
