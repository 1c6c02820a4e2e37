from dataclasses import replace

import numpy as np
import pytest
from case_files import read_data

from nnsim.configuration.resolve import resolve_experiment
from nnsim.core.errors import InputError
from nnsim.data.dataset import dataset
from nnsim.io import applying
from nnsim.io.choosing import Columns
from nnsim.io.opened import Opened
from nnsim.training.run import Run

OTHER_SAMPLES = replace(dataset([[0]], None, inputs=["other"]), orientation="")


def read_inputs(path, names, **choices):
    return applying.read_inputs(Opened(path), names, Columns(**choices), OTHER_SAMPLES)[:2]


def table(*columns, count=12):
    cells = {
        "id": lambda n: n + 1,
        "a": lambda n: n + 0.5,
        "b": lambda n: n * n + 0.25,
        "colour": lambda n: ["red", "green", "blue"][n % 3],
        "y": lambda n: -n * 0.1,
        "kind": lambda n: "xy"[n % 2],
        "day": lambda n: f"2024-01-{n + 1:02}",
    }
    return "".join(",".join(str(cells[name](n)) for name in columns) + "\n" for n in range(count))


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ("a b y", "y"),
        ("y a b", "y"),
        ("a y b", "y"),
        ("kind a b", "kind"),
        ("id y", "y"),
        ("day y", "y"),
        ("id a b y", "y"),
        ("id y a b", "y"),
        ("day a b kind", "kind"),
        ("a colour b kind", "kind"),
    ],
)
def test_the_training_file_gives_its_inputs_again_with_or_without_the_rest(file, columns, target, header):
    def saved(names):
        return file((",".join(names) + "\n") * header + table(*names))

    columns = columns.split()
    data = read_data(saved(columns), targets=(columns.index(target) + 1,))
    no_target = [name for name in columns if name != target]
    only_inputs = [name for name in no_target if name not in ("id", "day")] or no_target
    for names in (columns, no_target, only_inputs):
        assert np.array_equal(read_inputs(saved(names), data.inputs)[0], data.P)


def test_names_match_in_any_order_and_missing_cells_keep_their_rows(file):
    names = ("a=b", "c=green", "c=red")
    run = Run(resolve_experiment(dataset(np.eye(3), [1, 2, 4], inputs=names), {}))
    opened = Opened(file("C,y,a=b\ngreen,x,1\n,x,2\nred,x,?"))
    P, notes = applying.applied(run.network, run.data, opened, Columns()).inputs[:2]
    np.testing.assert_equal(P, [[1, 2, np.nan], [1, np.nan, 0], [0, np.nan, 1]])
    assert "lines 3–4" in notes[-1]


def test_one_row_of_known_words_is_no_header(file):
    assert read_inputs(file("red,big"), ("c=green", "c=red", "s=big", "s=small"))[0].tolist() == [
        [0],
        [1],
        [1],
        [0],
    ]


def test_a_spare_column_is_said_to_be_taken_for_the_target(file):
    P, notes = read_inputs(file("u,v,w\n1,2,3\n5,5,6"), ("p1", "p2"))
    assert P.tolist() == [[1, 5], [2, 5]]
    assert any("“w” was taken for the target" in note for note in notes)


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        ("a,c\n1,2", ("a", "b"), "no column “b”"),
        ("c\nred\npink", ("c=green", "c=red"), r"Line 3, column 1 \(“c”\): “pink” was not seen"),
        ("a\n1\nx", ("a",), "Line 3.*“x” is not a number"),
        ("1\n2", ("a", "b"), "needs 2 columns"),
        (table("a", "b", "y", "y"), ("a", "b"), "not clear"),
        (table("a", "b", "y"), ("column 2 of 4", "column 3 of 4"), "not clear"),
        (table("id", "a", "b"), ("column 1", "column 2"), "not clear"),
        (table("id", "a"), ("x",), "not clear"),
        ("P=[1 2 3]", ("p1", "p2"), "1×3, but needs 2 rows"),
    ],
)
def test_inputs_that_cannot_be_found(file, text, names, message):
    with pytest.raises(InputError, match=message):
        read_inputs(file(text), names)


def test_inputs_from_matlab_text(file):
    assert read_inputs(file("P=[1 2; 3 4; 5 6]"), ("p1", "p2"))[0].tolist() == [[1, 3, 5], [2, 4, 6]]
