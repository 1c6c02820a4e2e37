import datetime
import random
import zipfile

import openpyxl
import pytest
from case_files import read_data

from nnsim.core.errors import InputError


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


def test_a_sheet_as_people_lay_it_out(workbook):
    day = datetime.date(2024, 1, 2)
    rows = [[], ["Pets"], ["when", "x", "big"], [day, 1.234, True], [day, "2,5", False], [day, "#N/A", True]]
    data = read_data(workbook(pets=[*rows, ["Total", 3.734]]))
    assert (data.P.tolist(), data.inputs, data.labels) == ([[1.234, 2.5]], ("x",), ("FALSE", "TRUE"))
    assert any("row 6" in note for note in data.notes)


def test_the_choice_of_sheet(workbook):
    path = workbook(one=[[1, 2], [3, 4]], two=[[5, 6], [7, 8]])
    assert read_data(path).notes[0] == "The sheet “one” was read. These hold data too: “two”."
    assert read_data(path, sheet="two").P.tolist() == read_data(path, sheet=3).P.tolist() == [[5, 7]]
    with pytest.raises(InputError, match=r"no sheet “4”.*“one”, “two”"):
        read_data(path, sheet=4)
    with pytest.raises(InputError, match="no data"):
        read_data(path, sheet=1)


def test_a_cover_sheet_is_passed_over(workbook):
    assert read_data(workbook(cover=[["An export"]], data=[[1, 2], [3, 4]])).P.tolist() == [[1, 3]]


def test_thousands_points_in_text_cells_leave_real_numbers_alone(workbook):
    assert read_data(workbook(one=[["1.200,5", 0], ["4.500", 1], [4.125, 0]])).P.tolist() == [[1200.5, 4500, 4.125]]


def test_a_cell_is_named_as_the_sheet_names_it(workbook):
    with pytest.raises(InputError, match=r"book.xlsx: Row 4, column C \(“y”\): “l.0”"):
        read_data(workbook(one=[[], [None, "x", "y"], [None, 1, 2], [None, 3, "l.0"], [None, 5, 6]]))


def test_open_document(tmp_path):
    row = "".join(f'<table:table-cell office:value-type="float" office:value="{x}"/>' for x in (1.5, 2))
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><table:table table:name="one">'
            f'<table:table-row table:number-rows-repeated="2">{row}</table:table-row>'
            "</table:table></office:document-content>",
        )
    assert read_data(tmp_path / "book.ods").P.tolist() == [[1.5, 1.5]]


def test_a_workbook_cut_short_is_refused(workbook):
    path = workbook(one=[[1, 2], [3, 4]])
    raw = path.read_bytes()
    for length in random.Random(0).sample(range(4, len(raw) - 30), 20):
        path.write_bytes(raw[:length])
        with pytest.raises(InputError, match="not a spreadsheet"):
            read_data(path)


def test_an_ods_that_repeats_a_cell_past_the_limit(tmp_path):
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    with zipfile.ZipFile(tmp_path / "big.ods", "w") as archive:
        archive.writestr(
            "content.xml", f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
        )
    with pytest.raises(InputError, match="limit"):
        read_data(tmp_path / "big.ods")


def test_a_few_rows_about_a_long_table_are_passed_over_and_a_name_goes_before_a_number(workbook):
    path = workbook(info=[["Rig", 4], ["Temp", 21]], run=[[q, q * q] for q in range(30)], **{"2": [[5, 6], [7, 8]]})
    assert read_data(path).samples == 30
    assert read_data(path, sheet="2").P.tolist() == [[5, 7]]


def test_formulas_without_values_do_not_move_the_target(workbook):
    path = workbook(one=[["a", "b", "sum"], [1, 2, "=A2+B2"], [3, 5, "=A3+B3"]])
    with pytest.raises(InputError, match="“sum” may be the target, but its formulas"):
        read_data(path)
    assert "its formulas" in read_data(path, targets="b").notes[-1]
