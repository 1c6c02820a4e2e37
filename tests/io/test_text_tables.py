import numpy as np
import pytest

from nnsim.core.errors import InputError
from nnsim.data.table import BLOCK_ROWS, Role
from nnsim.io.choosing import Columns
from nnsim.io.opened import Opened


def get_names(table):
    return [column.name for column in table.columns]


def format_rows(values, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in values)


def test_late_thousands_case(read_table, cases):
    assert read_table(cases / "late-thousands.csv").numbers[-2:].tolist() == [[950.5, 2.25], [1200, 3.5]]


@pytest.mark.parametrize("filler_count", [3, 500, BLOCK_ROWS + 9])
@pytest.mark.parametrize(
    ("separator", "first", "last", "expected"),
    [
        (";", "1.200", "0,5", [1200, 0.5]),
        (";", "0,5", "1.200", [0.5, 1200]),
        (";", "1,200", "0.5", [1200, 0.5]),
        (";", "7", "1,200", [7, 1.2]),
        ("\t", "1,200", "0.5", [1200, 0.5]),
        ("\t", "0.5", "1,200", [0.5, 1200]),
        ("\t", "1,200", "2,5", [1.2, 2.5]),
        ("\t", "1.200", "1.000.000", [1200, 1e6]),
        (",", '"1,200"', '"2,5"', [1.2, 2.5]),
    ],
)
def test_decimal_mark_is_independent_of_row_position(read_table, separator, first, last, expected, filler_count):
    rows = [("x", "y"), (first, 1), *[(3, 4)] * filler_count, (last, 1)]
    assert read_table(format_rows(rows, separator)).numbers[[0, -1], 0].tolist() == expected


def test_decimal_mark_from_column_that_starts_empty(read_table):
    table = read_table("x;z;y\n" + "1.200;;4\n" * 500 + "3;0,5;4\n")
    assert table.numbers[0, 0] == 1200


def test_late_ambiguous_point_is_noted(read_table):
    assert "“1.200”" in read_table("x;y\n" + "3;4\n" * 500 + "1.200;4\n").notes[-1]


def test_decimal_mark_from_whole_sheet(read_table, write_workbook):
    path = write_workbook(data=[["1.200", 1], *[[3, 4]] * BLOCK_ROWS, ["0,5", 1]])
    assert read_table(path).numbers[0, 0] == 1200


@pytest.mark.parametrize("setting", ["system", "interface"])
def test_chinese_locale_detects_gbk(read_table, cases, write_file, monkeypatch, setting):
    if setting == "system":
        monkeypatch.setenv("LANGUAGE", "zh_CN")
    else:
        monkeypatch.setattr("nnsim.core.messages.LANGUAGE", "zh")
    assert set(read_table(cases / "gbk-labels.csv").columns[2].texts) == {"合格", "不合格"}
    for encoding in "utf-8", "utf-16":
        path = write_file("a.csv", "µm,T(°C)\n1,2\n3,4\n".encode(encoding))
        assert get_names(read_table(path)) == ["µm", "T(°C)"]


@pytest.mark.parametrize(
    ("encoding", "name"), [("gbk", "合格"), ("shift_jis", "温度、あ"), ("cp1251", "вес"), ("utf-16-be", "Größe")]
)
def test_encoding_option(write_file, encoding, name):
    opened = Opened(write_file("a.csv", f"{name},y\n1,2\n3,4\n".encode(encoding)))
    assert get_names(opened.table(Columns(encoding=encoding))) == [name, "y"]


def test_utf8_option_skips_byte_order_mark(read_table, write_file):
    path = write_file("a.csv", "# note\nx,y\n1,2\n".encode("utf-8-sig"))
    assert get_names(read_table(path, encoding="UTF8")) == ["x", "y"]


@pytest.mark.parametrize(("encoding", "message"), [("utf-8", "not valid utf-8"), ("zlib", "not a text encoding")])
def test_wrong_encoding_is_refused(read_table, cases, encoding, message):
    with pytest.raises(InputError, match=message):
        read_table(cases / "gbk-labels.csv", encoding=encoding)


@pytest.mark.parametrize("options", [{}, {"header": True}])
def test_hash_header_case(read_table, cases, options):
    table = read_table(cases / "hash-header.csv", **options)
    assert (get_names(table), len(table.lines)) == (["# of rooms", "area", "price"], 12)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        *[(f"{name},b,y", name) for name in ("#", "# rooms", "#bedrooms", "% of total", "% fat", "%")],
        ("# a,# b,y", "# a"),
        ("# of rooms,b,y\n-,m,kg", "# of rooms"),
        ("# x,b,y", "x"),
        ("# class,b,y", "class"),
        ("%time,b,y", "time"),
        ("# exported today\n# rooms,b,y", "rooms"),
    ],
)
def test_comment_mark_in_first_name(read_table, header, expected):
    table = read_table(f"{header}\n1,0.5,2\n2,0.7,3\n")
    assert (table.columns[0].name, len(table.lines)) == (expected, 2)


def test_numeric_header_case(read_table, cases):
    table = read_table(cases / "numeric-header.csv")
    assert get_names(table) == ["400", "410", "420", "430", "conc"]
    assert np.array_equal(table.numbers, np.loadtxt(cases / "numeric-header.csv", delimiter=",", skiprows=1))


@pytest.mark.parametrize("preamble", ["", "Spectra,,,\n", "# "])
@pytest.mark.parametrize(
    "header",
    [
        "400.5,401.2,402.4,conc",
        "4000,3998,3996,conc",
        "400,410,fat,protein",
        "400 nm,410 nm,420 nm,conc",
        "sample,400,410,420",
        "400,410,420,430",
        "2019,2020,2021,2022",
        "0,1,2,target",
    ],
)
def test_numeric_names_above_numbers(read_table, header, preamble):
    values = np.random.default_rng(0).random((8, 4)).round(3)
    table = read_table(f"{preamble}{header}\n{format_rows(values)}")
    assert get_names(table) == header.split(",")
    assert np.array_equal(table.numbers, values)


@pytest.mark.parametrize("header", ["sample,400,410,420", "country,2019,2020,2022", "shop,2020-01,2020-02,2020-03"])
def test_numeric_names_beside_row_names(read_table, header):
    values = np.random.default_rng(0).integers(100, 5000, (8, 3))
    table = read_table(f"{header}\n" + format_rows([f"S{index}", *row] for index, row in enumerate(values)))
    assert (get_names(table), len(table.lines)) == (header.split(","), 8)


def test_first_row_of_random_data_is_never_a_header(read_table):
    rng = np.random.default_rng(0)
    for _ in range(150):
        shape = rng.integers(4, 12), rng.integers(2, 6)
        values = [rng.integers(0, 6, shape), rng.normal(size=shape).round(1), rng.lognormal(size=shape).round(2)]
        values.append(np.arange(np.prod(shape)).reshape(shape) * 100)
        for each in values:
            assert not read_table(format_rows(each)).has_header


BODY = "1,0.5,0.6,0.7,0.8\n2,0.1,0.2,0.3,0.4\n3,0.9,0.3,0.5,0.1\n"


@pytest.mark.parametrize(
    ("header", "names", "groups"),
    [
        ("id,Inputs,,Outputs,\n,a,b,c,d", "id,a,b,c,d", ",Inputs,Inputs,Outputs,Outputs"),
        ("Trial,,,,\n,输入,,,输出\nid,a,b,c,d", "id,a,b,c,d", ",输入,输入,输入,输出"),
        (",In,In,Out,Out\nid,a,b,c,d", "id,a,b,c,d", ",In,In,Out,Out"),
        ("id,a,b,Outputs,\n,,,c,d", "id,a,b,c,d", ",,,Outputs,Outputs"),
        ("id,A,,B,\n,min,max,min,max", "id,A min,A max,B min,B max", ",A,A,B,B"),
        ("id,Inputs,,,y\n,400,410,420,", "id,400,410,420,y", ",Inputs,Inputs,Inputs,"),
        ("Output of the rig,,,,\nid,a,b,c,d", "id,a,b,c,d", ",,,,"),
        ("Outputs,,,,\n,a,b,c,d", "column 1,a,b,c,d", ",,,,"),
        ("Target,strength,,,\nid,a,b,c,d", "id,a,b,c,d", ",,,,"),
        ("id,a,b,c,d\n,m,kg,s,m", "id,a,b,c,d", ",,,,"),
    ],
)
def test_header_of_two_rows(read_table, header, names, groups):
    table = read_table(f"{header}\n{BODY}")
    assert (get_names(table), len(table.lines)) == (names.split(","), 3)
    assert [column.group for column in table.columns] == groups.split(",")


def test_orange_prefixes(read_table):
    table = read_table("mD#batch,cC#yield,D#kiln,C#width,C# score\n" + BODY)
    assert [(column.name, column.declared_role, column.is_nominal) for column in table.columns] == [
        ("batch", Role.EXCLUDED, True),
        ("yield", Role.TARGET, False),
        ("kiln", None, True),
        ("width", None, False),
        ("C# score", None, None),
    ]


def test_only_matlab_text_is_a_script(read_table, cases, write_file):
    assert read_table("P=[1 2]; T=[0 1]").is_script
    assert read_table(write_file("a.m", "X=[1 2;3 4;5 6]; y=[0;1;1];")).is_script
    assert not read_table(cases / "version-4.mat").is_script
