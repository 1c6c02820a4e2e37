from itertools import product

import numpy as np
import pytest

from nnsim.core.errors import AmbiguousInputError, InputError

RNG = np.random.default_rng(0)
VALUES = RNG.random((3, 24)).round(2)
PIXELS = RNG.integers(0, 2, (4, 35))
LABELS = ["ok", "bad", "ok"] * 8
NAMED = [[name, *row] for name, row in zip(["temp", "flow", "yield"], VALUES.tolist(), strict=True)]


def format_rows(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture(params=["text", "sheet"])
def create_source(request, write_workbook):
    return format_rows if request.param == "text" else lambda rows: write_workbook(data=rows)


def test_samples_in_columns_case(read_table, cases):
    path = cases / "samples-in-columns.csv"
    table = read_table(path, orientation="columns")
    assert np.array_equal(table.numbers, np.loadtxt(path, delimiter=",").T)
    assert table.orientation == "columns"
    assert read_table(path, orientation="rows").numbers.shape == read_table(path, False).numbers.shape == (4, 40)


@pytest.mark.parametrize(
    ("rows", "names", "value_indices"),
    [
        (VALUES.tolist(), None, [0, 1, 2]),
        ([*VALUES.tolist(), LABELS], None, [0, 1, 2]),
        ([LABELS, *VALUES.tolist()], None, [1, 2, 3]),
        ([list(range(24)), *VALUES.tolist()], None, [1, 2, 3]),
        (NAMED, "temp flow yield", [0, 1, 2]),
        ([["Run 7"], [], *NAMED, ["Source: lab"]], "temp flow yield", [0, 1, 2]),
        ([*NAMED, ["grade", *LABELS]], "temp flow yield grade", [0, 1, 2]),
        ([["grade", *LABELS], *NAMED], "grade temp flow yield", [1, 2, 3]),
        ([["run", *(f"R{index}" for index in range(24))], *NAMED], "run temp flow yield", [1, 2, 3]),
        ([["sample", *range(1, 25)], *NAMED], "sample temp flow yield", [1, 2, 3]),
        ([["年份", *range(2000, 2024)], *NAMED], "年份 temp flow yield", [1, 2, 3]),
    ],
)
def test_transposed_table_is_asked_about_and_read(read_table, create_source, rows, names, value_indices):
    source = create_source(rows)
    with pytest.raises(AmbiguousInputError) as caught:
        read_table(source)
    assert {(answer.key, answer.value) for answer in caught.value.choices} == {
        ("orientation", "rows"),
        ("orientation", "columns"),
    }
    table = read_table(source, orientation="columns")
    assert np.array_equal(table.numbers[:, value_indices], VALUES.T)
    assert [column.name for column in table.columns if column.titled] == (names or "").split()
    assert table.lines.tolist() == list(range(1, 25))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (VALUES, "columns"),
        (format_rows([VALUES[0], LABELS]), "columns"),
        ("feature,s1,s2,s3,s4,s5,s6\nx1,1,2,3,4,5,6\nx2,3,1,4,1,5,9\n", "columns"),
        ("x,1,2,3,4\ny,2,4,6,8\n", "columns"),
        (np.array([(*bits, sum(bits) % 2) for bits in product([0, 1], repeat=5)]).T, "columns"),
        (np.column_stack([RNG.random((6, 40)), [0, 1] * 3]), "rows"),
    ],
)
def test_likelier_answer_is_first(read_table, rows, expected):
    with pytest.raises(AmbiguousInputError) as caught:
        read_table(rows if isinstance(rows, str) else format_rows(rows))
    assert caught.value.choices[0].value == expected


@pytest.mark.parametrize(
    "rows",
    [
        [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]],
        [[1, 2, 3, 4, 0], [5, 1, 7, 2, 1]],
        VALUES.T.tolist(),
        [[*row, label] for row, label in zip(PIXELS.tolist(), "ABCD", strict=True)],
        [[label, *row] for row, label in zip(PIXELS.tolist(), "ABCD", strict=True)],
        [[*row, code] for code, row in enumerate(PIXELS.tolist())],
        [[label, *row] for row, label in zip(VALUES.tolist(), "aba", strict=True)],
        [[f"x{index}" for index in range(24)], *VALUES.tolist()],
        [["sample", *range(400, 630, 10), "conc"], *NAMED],
        [["sample", *range(400, 640, 10)], *NAMED],
        [["name", "a", "b", "c", "d", "e"], *(row[:6] for row in NAMED)],
    ],
)
def test_ordinary_table_gets_no_question(read_table, create_source, rows):
    assert read_table(create_source(rows)).orientation != "columns"


def test_blank_cell_stays_in_its_sample(read_table):
    table = read_table("x;1,5;;3\ny;4;5;6\n", orientation="columns")
    assert np.array_equal(table.numbers, [[1.5, 4], [np.nan, 5], [3, 6]], equal_nan=True)


def test_short_row_is_refused(read_table):
    with pytest.raises(InputError, match="Line 2 has 3 cells"):
        read_table("1,2,3,4\n5,6,7\n8,9,1,2\n3,4,5,6", orientation="columns")
