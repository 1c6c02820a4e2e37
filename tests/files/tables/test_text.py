import random

import numpy as np
import pytest

from nnsim.configuration.columns import TableOptions
from nnsim.configuration.samples import build_dataset
from nnsim.core.errors import InputError
from nnsim.data.table import BLOCK_ROWS
from nnsim.io.choosing import Columns
from nnsim.io.clipboard import parse_data
from nnsim.io.opened import Opened

CLEAN = "x,y,kind\n1.5,1200.25,cat\n-2,30,dog\n0.5,4500,cat\n"
P = [[1.5, -2, 0.5], [1200.25, 30, 4500]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "\t\t", 3).replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "，"),
        CLEAN.replace("\n", ",\n") + ",,,\n",
        CLEAN.replace("t\n", "t,\n").replace("g\n", "g,\n"),
        CLEAN.replace("-2", "−２"),
        CLEAN.replace("0.5", "50%"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " ").replace(".", ","),
        "x;y;kind\n1,5;1.200,25;cat\n-2;30;dog\n0,5;4.500;cat",
        'x,y,kind\n1.5,"1,200.25",cat\n-2,30,dog\n0.5,"4,500",cat',
        '"x", "y", "kind"\n"1.5", 1200.25, "cat"\n-2, 30, "dog"\n0.5, 4500, "cat"',
        "Pets, 2024\n\n# by hand\n" + CLEAN + "Source: a survey\n",
        "Pets,,\nRows,3,\n,,\n" + CLEAN + "Total,5730.25,\n",
        "size,size,\n" + CLEAN.replace("kind\n", "kind\nm,g,\n"),
        "sep=,\n" + CLEAN,
        "T = 25\n" + CLEAN,
        "```csv\n" + CLEAN + "```",
        "# " + CLEAN,
        CLEAN.replace("-2", "# 9,9,cow\n-2"),
        "Fit of b\n b1 = 1 2 3\n\nData: " + CLEAN.replace(",", " "),
        "| x | y | kind |\n|---|---|---|\n|1.5|1200.25|cat|\n|-2|30|dog|\n|0.5|4500|cat|",
    ],
)
def test_every_spelling_gives_the_clean_table(text):
    data = parse_data(text)
    assert data.P.tolist() == P
    assert (data.inputs, data.targets) == (("x", "y"), ("kind",))
    assert data.sample_labels().tolist() == ["cat", "dog", "cat"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("-2", "l.0"), r"Line 3, column 1 \(“x”\): “l.0” is not a number"),
        ("l.0,cat\n2,dog\n3,cat\n4,dog", "Line 1, column 1: “l.0”"),
        ("1,2,3\n4,5,x\n7,8,9", "Line 2, column 3: “x”"),
        (CLEAN.replace("30", "inf"), "Line 3, column 2.*not a finite"),
        (CLEAN.replace("30", "1e60"), "Line 3, column 2.*limit"),
        (CLEAN.replace("30", "3_0"), "“3_0” is not a number"),
        ("x,y\n$5,1\n$6,2\n$5,3", r"“\$5” is not a number"),
        ("x\ty\n1,234\t1\n2,345\t2", "decimal comma or a thousands comma"),
        (CLEAN.replace("-2,", ""), "Line 3 has 2 cells, but the table has 3"),
        ("1,2\n3,4,5\n6,7,8\n9,1,2", "Line 1 has 2 cells"),
        ("1 2\noops\n3 4\n5 6\n7 8", "Line 2 has 1 cell,"),
        ("x,y\n1,5,2,5\n3,5,4,5", "Line 1 has 2 cells, but the table has 4"),
        (CLEAN.replace("dog", '"dog'), "Line 3 opens a quote"),
        ("x,y\n", "no data"),
        (" \n", "no data"),
        ("1\n2\n3", "at least one column of inputs"),
    ],
)
def test_refusals_name_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_data(text)


def test_a_quoted_cell_may_hold_line_breaks_without_moving_later_lines():
    text = '"body\nsize",y\n1,2\n3,x\n5,6'
    assert parse_data(text.replace("x", "4")).inputs == ("body size",)
    with pytest.raises(InputError, match="Line 4,"):
        parse_data(text)


def test_what_is_passed_over_is_noted():
    assert any("lines 1–3, 8." in note for note in parse_data(f"A\n\nB\n{CLEAN}Total,1,\n").notes)


def test_a_padded_title_is_no_header():
    assert parse_data("Report,,\n,,\n1,2,3\n4,5,6").inputs == ("column 1", "column 2")


def test_wavelengths_may_name_the_columns():
    assert parse_data("class,400,410\n" + "a,1,2\nb,3,4\n" * 3).inputs == ("400", "410")


def test_the_header_that_r_writes():
    assert parse_data('"x" "y"\n"1" 0.5 2\n"2" 1.5 3').inputs == ("x",)


def test_a_table_of_words_has_a_header_only_if_its_first_row_does_not_recur():
    rows = "sunny,no\nrainy,yes\nsunny,yes\n"
    assert parse_data(rows).samples == parse_data("sky,play\n" + rows).samples == 3


def test_the_header_that_pandas_writes_is_no_sample():
    assert parse_data("0,1,2,3\n0.5,1,2,0\n1.5,2,1,1").samples == 2
    assert parse_data("0,1,2,3\n3,1,2,0\n1,2,0,3").samples == 3


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_regular_and_irregular_blocks_agree(separator):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(2 * BLOCK_ROWS + 50, 2))
    words = rng.choice(["a.b", "c"], len(numbers)).tolist()
    mark = "," if separator == ";" else "."
    lines = [
        separator.join([repr(x).replace(".", mark), word, repr(y).replace(".", mark)])
        for (x, y), word in zip(numbers.tolist(), words, strict=True)
    ]
    lines[BLOCK_ROWS + 7 : BLOCK_ROWS + 7] = ["", "# remark", separator.join(["?", "c", "1"])]
    data = build_dataset(Opened("\n".join(lines)).table(Columns()), TableOptions(targets=[2]))
    assert np.array_equal(data.P.T, numbers)
    assert data.sample_labels().tolist() == words
    assert any("1 row" in note and f"line {BLOCK_ROWS + 10}" in note for note in data.notes)


def test_damaged_text_gives_finite_data_or_an_input_error():
    rng = random.Random(0)
    for _ in range(1500):
        pieces = list(CLEAN)
        for _ in range(rng.randint(1, 8)):
            at = rng.randrange(len(pieces) + 1)
            pieces[at : at + rng.choice([0, 1, 9])] = rng.choice([*',;\t \n"#?x1.-\0', "2024-01-02", "1e400", ""])
        try:
            data = parse_data("".join(pieces))
        except InputError:
            continue
        assert np.isfinite(data.P).all()
        assert len(set(data.inputs)) == len(data.P)


@pytest.mark.parametrize(("other", "noted"), [("990", True), ("0.5", False), ("0,5", False)])
def test_a_point_that_may_part_thousands_is_noted_unless_another_number_tells(other, noted):
    assert any("“1.200”" in note for note in parse_data(f"x;y\n1;1.200\n5;{other}").notes) == noted
