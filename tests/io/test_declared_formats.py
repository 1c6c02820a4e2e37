import random
from contextlib import suppress

import numpy as np
import pytest
from scipy import sparse
from scipy.io import arff, loadmat, savemat
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from nnsim.core.errors import InputError
from nnsim.data.table import Role
from nnsim.io.arrays import read_variables
from nnsim.io.choosing import Columns
from nnsim.io.opened import Opened

INPUT, TARGET, EXCLUDED = Role
ARFF = r"""% A comment with P = [1 2]
@RELATION 'two words'
@attribute 'wall height' REAL % in cm
@attribute	region	{EU, NA, 'far east', "it's"}
@attribute note string
@attribute day date "dd/MM/yyyy"
@attribute class{0,1}

@DATA
1.5, NA, 'a, \'b\'', 03/02/2024, 1 % checked
% skipped
?,'far east',?,?,0
{0 2, 1 "it's", 4 1}
{}, {0.5}
"""


def get_roles(table):
    return [column.declared_role for column in table.columns]


def test_arff_case(read_table, cases):
    expected, _ = arff.loadarff(cases / "samples.arff")
    table = read_table(cases / "samples.arff")
    assert [(each.name, each.is_nominal) for each in table.columns] == [("h", False), ("kiln", True), ("class", True)]
    assert table.numbers.tolist() == [[float(value) for value in row] for row in expected]


def test_arff_syntax(read_table, write_file):
    table = read_table(write_file("renamed.txt", ARFF))
    assert {column.name: column.texts.tolist() for column in table.columns} == {
        "wall height": ["1.5", "", "2", "0"],
        "region": ["NA", "far east", "it's", "EU"],
        "note": ["a, 'b'", "", "", ""],
        "day": ["2024-02-03 00:00:00", "", "", ""],
        "class": ["1", "0", "1", "0"],
    }
    assert "weights in line 14" in table.notes[-1]


def test_libsvm_case(read_table, cases):
    inputs, targets = load_svmlight_file(cases / "samples.libsvm")
    table = read_table(cases / "samples.libsvm")
    assert np.array_equal(table.numbers, np.column_stack([inputs.toarray(), targets]))
    assert get_roles(table) == [INPUT, INPUT, TARGET]


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_with_query_ids_and_comments(read_table, tmp_path, zero_based):
    inputs, targets = np.array([[0.5, 0, 2], [0, 0, 0], [0, -1e-7, 0]]), [1.5, -2, 3]
    dump_svmlight_file(inputs, targets, str(tmp_path / "a"), zero_based=zero_based, comment="x", query_id=[7, 7, 8])
    table = read_table(tmp_path / "a")
    assert np.array_equal(table.numbers, np.column_stack([inputs, [7, 7, 8], targets]))
    assert get_roles(table) == [INPUT] * 3 + [EXCLUDED, TARGET]


def test_libsvm_is_padded_to_the_trained_inputs():
    table = Opened("0 1:0.5 # first\n2:1.5\n").table(Columns(), teacher=False, input_names=["x1", "x2", "x3"])
    assert table.numbers[:, :3].tolist() == [[0.5, 0, 0], [0, 1.5, 0]]


def test_orange_case(read_table, cases):
    table = read_table(cases / "typed-header.tab")
    assert (get_roles(table), len(table.lines)) == ([None, None, TARGET], 6)
    assert all(column.is_nominal for column in table.columns)


def test_orange_types_and_roles(read_table):
    table = read_table(
        "y\tname\tkiln\tw\tx\nc\tstring\t1 2\tc\tcontinuous\nclass\t\t\tweight\n0.5\tA\t1\t1\t~\n2\tB\t2\t1\n"
    )
    assert get_roles(table) == [TARGET, EXCLUDED, None, EXCLUDED, None]
    assert [column.is_nominal for column in table.columns] == [False, None, True, False, False]
    assert table.columns[0].numbers.tolist() == [0.5, 2] and table.columns[4].missing.all()


@pytest.mark.parametrize("roles", ["\n", "\t\n", ""])
def test_orange_without_roles(read_table, roles):
    assert read_table(f"sky\tsail\nd\td\n{roles}grey\tno\nclear\tyes\n").columns[0].texts.tolist() == ["grey", "clear"]


def test_orange_header_below_a_title_and_in_a_workbook(read_table, write_workbook):
    rows = [["Trial 4"], [], ["kiln", "x"], ["d", "c"], [], ["class", ""], [1, 0.5], [2, 0.7]]
    for source in write_workbook(data=rows), "\n".join("\t".join(map(str, row)) for row in rows):
        table = read_table(source)
        assert (get_roles(table), table.numbers.tolist()) == ([TARGET, None], [[1, 0.5], [2, 0.7]])


def test_fann_case(read_table, cases):
    table = read_table(cases / "samples.fann")
    assert np.array_equal(table.numbers, np.loadtxt(cases / "samples.fann", skiprows=1).reshape(5, 6))
    assert get_roles(table) == [INPUT] * 3 + [TARGET] * 3


def test_counts_on_top_case(read_table, cases):
    table = read_table(cases / "counts-on-top.txt")
    assert np.array_equal(table.numbers, np.loadtxt(cases / "counts-on-top.txt", skiprows=1))
    assert get_roles(table) == [INPUT, INPUT, TARGET]
    assert len(read_table(cases / "counts-on-top.txt", header=False).lines) == 7


@pytest.mark.parametrize(
    "text",
    [
        "4 2 1\n0 0\n0\n\n0 1\n1\n\n1 0\n1\n\n1 1\n0\n",
        "4 2 1\n" + "\n".join("000011101110"),
        *(
            f"{counts}\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
            for counts in ("4,2,1", "4,3", "3 4", "4", "4,2,no,yes", "4,2,1\na,b,y")
        ),
    ],
)
def test_counts_are_not_a_sample(read_table, text):
    assert read_table(text).numbers.tolist() == [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]


@pytest.mark.parametrize(
    ("text", "row_count"),
    [
        ("3,1\n2,0\n1,1\n0,0\n", 4),
        ("1 2 1\n2 3 0\n3 1 1\n4 2 0\n", 4),
        ("2 1 2\n2.5 3.5 0.5\n3.5 1.5 1.5\n4.5 2.5 0.5\n5.5 1.5 0.5\n6.5 1.5 0.5\n", 6),
        ("1 12:30\n2 12:45\n3 13:00\n", 3),
        ("t,x\ns,m\n1,2\n3,4\n", 2),
        ("a,b\nc,d\nd,c\nc,c\nd,d\n", 4),
    ],
)
def test_plain_table_is_not_taken_for_a_format(read_table, text, row_count):
    table = read_table(text)
    assert len(table.lines) == row_count and set(get_roles(table)) == {None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "1,EU,x\n", "Line 15 of the ARFF file: the number of values is 3, but 5"),
        (ARFF + "1,AS,x,?,0\n", "“AS” is not a declared value of “region”"),
        (ARFF + "{9 1}\n", "ARFF.*index from 0 to 4"),
        (ARFF.replace("string", "relational"), "ARFF.*“relational”"),
        (ARFF.partition("@DATA")[0], "ARFF file needs"),
        ("1 1:0.5\n1 2:0.5\n0 1:x\n", "Line 3 of the LIBSVM file"),
        ("1,3 1:0.5\n", "LIBSVM.*several labels"),
        ("1 1:0.5 1:2\n", "LIBSVM.*twice"),
        ("1 1:1e999\n", "LIBSVM.*limit"),
        ("1 4000000000:0.5\n", "LIBSVM.*limit"),
        ("1 99999:0.5\n" * 2000, "cells of data are over the limit"),
        ("3 2 1\n0 0\n0\n0 1\n1\n", "declares 3 samples, as in the FANN format, but the file has 2"),
        ("2 2 1\n0 0\n0\n0 1\n", "Line 4 of the FANN file"),
        ("4 2 1\n0.1 0.2 0.3\n0.4 0.5 0.6\n0.7 0.8 0.9\n", "declares 4 samples"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusal_names_the_format(read_table, text, message):
    with pytest.raises(InputError, match=message):
        read_table(text)


def test_mat4_case(read_table, cases, write_file):
    expected = loadmat(cases / "version-4.mat")
    table = read_table(write_file("renamed.dat", (cases / "version-4.mat").read_bytes()))
    assert np.array_equal(table.numbers.T, np.vstack([expected["P"], expected["T"]]))


def test_mat4_variable_types(tmp_path):
    matrix = np.array([[1, 0, 3], [0, 5, 0]])
    numeric = {dtype: matrix.astype(dtype) for dtype in ("f8", "f4", "i4", "i2", "u2", "u1")}
    others = {"sparse": sparse.csc_array(matrix * 1.0), "labels": np.array(["cat", "ox"]), "z": matrix * 1j}
    savemat(tmp_path / "a.mat", others | numeric, format="4")
    arrays, unread = read_variables(tmp_path / "a.mat")
    assert all(np.array_equal(arrays[name], matrix) for name in [*numeric, "sparse"])
    assert (arrays["labels"].ravel().tolist(), list(unread)) == (["cat", "ox"], ["z"])


def test_mat4_big_endian_and_truncated(write_file):
    raw = np.array([1000, 1, 2, 0, 2], ">i4").tobytes() + b"x\0" + np.array([1.5, 2], ">f8").tobytes()
    assert read_variables(write_file("a.mat", raw)).arrays["x"].tolist() == [[1.5, 2]]
    with pytest.raises(InputError, match="version 4 is truncated"):
        read_variables(write_file("a.mat", raw[:-1]))


@pytest.mark.parametrize(
    "name", ["samples.arff", "samples.libsvm", "samples.fann", "typed-header.tab", "counts-on-top.txt", "version-4.mat"]
)
def test_damaged_file_raises_only_input_error(read_table, cases, write_file, name):
    rng, raw = random.Random(0), (cases / name).read_bytes()
    for _ in range(150):
        damaged = bytearray(raw)
        for _ in range(rng.randint(1, 5)):
            index = rng.randrange(len(damaged) + 1)
            damaged[index : index + rng.choice([0, 1, 30])] = bytes([rng.choice(b"\0\t\n ,:{}'\"?%#19x")])
        with suppress(InputError):
            read_table(write_file(name, bytes(damaged)))
