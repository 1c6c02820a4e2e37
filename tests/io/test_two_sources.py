import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat

import nnsim
from nnsim.core.errors import AmbiguousInputError, InputError
from nnsim.data.table import Role

RNG = np.random.default_rng(0)
X, Y = RNG.random((14, 3)).round(3), RNG.random((14, 1)).round(3)
INPUTS = "id,a\n11,0.1\n12,0.2\n13,0.3\n14,0.4\n"


def get_targets(table):
    return [column for column in table.columns if column.declared_role is Role.TARGET]


@pytest.fixture
def save_matrix(tmp_path, write_workbook):
    def save(name, suffix, values):
        path = tmp_path / f"{name}{suffix}"
        if suffix == ".mat":
            savemat(path, {name: values})
        elif suffix == ".npy":
            np.save(path, values)
        elif suffix == ".m":
            path.write_text(f"{name} = [{'; '.join(' '.join(map(str, row)) for row in values)}];")
        elif suffix == ".xlsx":
            write_workbook(data=values.tolist()).rename(path)
        else:
            np.savetxt(path, values, "%g", ",")
        return path

    return save


@pytest.fixture
def read_pair(read_table, write_file):
    return lambda inputs, targets, **options: read_table(
        write_file("x.csv", inputs), target_file=write_file("y.csv", targets), **options
    )


def test_two_sheets_case(read_table, cases):
    sheets = pd.read_excel(cases / "two-sheets.xlsx", sheet_name=None, header=None, engine="openpyxl")
    table = read_table(cases / "two-sheets.xlsx", target_sheet="output")
    assert np.array_equal(table.numbers, np.hstack([sheets["input"], sheets["output"]]))
    assert [column.index for column in get_targets(table)] == [3]


def test_mat_pair_case(read_table, cases):
    table = read_table(cases / "pair-p.mat", target_file=cases / "pair-t.mat")
    assert np.array_equal(table.numbers, np.hstack([loadmat(cases / f"pair-{name}.mat")[name] for name in "pt"]))
    assert [column.index for column in get_targets(table)] == [2]


@pytest.mark.parametrize("input_suffix", [".csv", ".xlsx", ".mat", ".npy", ".m"])
@pytest.mark.parametrize("target_suffix", [".csv", ".xlsx", ".mat", ".npy", ".m"])
def test_any_formats_and_orientations(read_table, save_matrix, input_suffix, target_suffix):
    for inputs, targets in (X, Y), (X.T, Y.T), (X, Y.T), (X.T, Y):
        table = read_table(save_matrix("P", input_suffix, inputs), target_file=save_matrix("T", target_suffix, targets))
        assert np.array_equal(table.numbers, np.hstack([X, Y]))
        assert get_targets(table) == table.columns[3:]


def test_orientation_is_asked_if_both_match(read_table, save_matrix):
    inputs, targets = save_matrix("x", ".csv", X.T), save_matrix("y", ".csv", X.T + 1)
    with pytest.raises(AmbiguousInputError):
        read_table(inputs, target_file=targets)
    assert read_table(inputs, target_file=targets, orientation="columns").numbers.shape == (14, 6)


def test_target_sheet_is_not_the_default_input_sheet(read_table, write_workbook):
    path = write_workbook(["A2:A4", "A5:A6"], data=X[:5].tolist(), labels=[["kind"], ["a"], [], [], ["b"]])
    assert get_targets(read_table(path, target_sheet="labels"))[0].texts.tolist() == [*"aaabb"]
    path = write_workbook(targets=Y.tolist(), inputs=X.tolist())
    assert np.array_equal(read_table(path, target_sheet=1).numbers, np.hstack([X, Y]))
    with pytest.raises(InputError, match="both “targets”"):
        read_table(path, sheet=1, target_sheet=1)


@pytest.mark.parametrize(
    ("inputs", "targets", "expected"),
    [
        (INPUTS, "y\n5\n\n7\n8\n", [5, np.nan, 7, 8]),
        (INPUTS, "y\n\n6\n7\n8\n", [np.nan, 6, 7, 8]),
        (INPUTS, "\n6\n7\n8\n", [np.nan, 6, 7, 8]),
        (INPUTS, 'y\n5\nNA\n7\n""\n', [5, np.nan, 7, np.nan]),
        (INPUTS, "y\n5\n\n6\n\n7\n\n8\n", [5, 6, 7, 8]),
        (INPUTS.replace("0.2", ""), "5\n6\n7\n8\n", [5, 6, 7, 8]),
        (INPUTS.replace("12,0.2", ","), "5\n6\n7\n8\n", [5, 7, 8]),
        (INPUTS.replace("12,0.2", ""), "5\n6\n\n8\n", [5, np.nan, 8]),
        (INPUTS.replace(",", ";").replace(".", ","), "0,5\n1,5\n2\n3,5\n", [0.5, 1.5, 2, 3.5]),
    ],
)
def test_blank_cells_do_not_shift_the_pairing(read_pair, inputs, targets, expected):
    (target,) = get_targets(read_pair(inputs, targets))
    assert np.array_equal(target.numbers, expected, equal_nan=True)


@pytest.mark.parametrize(
    "targets",
    [
        "id,y\n11,5\n12,6\n13,7\n14,8\n",
        "y,ID\n5,11\n6,12\n7,13\n8,14\n",
        "sample_id,y\n14,8\n12,6\n11,5\n13,7\n",
        "id,a,y\n11,0.1,5\n12,0.2,6\n13,0.3,7\n14,0.4,8\n",
    ],
)
def test_id_column_is_not_a_target(read_pair, targets):
    table = read_pair(INPUTS, targets)
    assert [column.name for column in table.columns] == ["id", "a", "y"]
    assert [column.numbers.tolist() for column in get_targets(table)] == [[5, 6, 7, 8]]


@pytest.mark.parametrize("index", [True, False])
def test_files_written_by_pandas(read_pair, index):
    table = read_pair(pd.DataFrame(np.hstack([X, X])).to_csv(index=index), pd.DataFrame(Y).to_csv(index=index))
    assert [column.numbers.tolist() for column in get_targets(table)] == Y.T.tolist()


def test_labels_that_occur_once_are_not_a_header(read_pair):
    assert get_targets(read_pair("1,0\n0,1\n1,1\n", "A\nB\nC\n"))[0].texts.tolist() == [*"ABC"]


def test_copy_of_the_target_is_not_an_input(read_pair):
    assert [column.name for column in read_pair("a,y\n1,5\n2,6\n", "y\n5\n6\n").columns] == ["a", "y"]


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ("y\n5\n6\n7\n", "4 for the inputs, and 3 in y.csv"),
        ("y\nkg\n5\n6\n7\n", "4 for the inputs, and 3 in y.csv"),
        ("5\n6\n", "4 for the inputs, and 2 in y.csv"),
        ("id,y\n11,5\n12,6\n99,7\n14,8\n", "Line 4.*“13”, but line 4 of y.csv has “99”"),
        ("", "y.csv: There is no data"),
    ],
)
def test_mismatch_is_refused(read_pair, targets, message):
    with pytest.raises(InputError, match=message):
        read_pair(INPUTS, targets)


def test_bad_target_cell_is_cited_in_its_own_file(read_pair):
    (target,) = get_targets(read_pair(INPUTS, "# lab\ny\n5\n6\nl.0\n8\n"))
    with pytest.raises(InputError, match=r"y\.csv: Line 5, column 1"):
        target.check_numbers()


def test_variables_are_chosen_in_both_files(read_table, tmp_path):
    savemat(tmp_path / "a.mat", {"raw": X + 1, "clean": X})
    savemat(tmp_path / "b.mat", {"first": Y + 1, "second": Y})
    with pytest.raises(InputError, match=r"b\.mat: It is not clear which variable"):
        read_table(tmp_path / "a.mat", target_file=tmp_path / "b.mat")
    table = read_table(tmp_path / "a.mat", target_file=tmp_path / "b.mat", variables="clean,second")
    assert np.array_equal(table.numbers, np.hstack([X, Y]))


def test_target_file_is_relative_to_the_experiment(save_matrix, write_file):
    save_matrix("x", ".csv", X)
    save_matrix("y", ".csv", Y)
    data = nnsim.load(write_file("run.toml", '[data]\nfile = "x.csv"\ntarget_file = "y.csv"\n')).data
    assert np.array_equal(data.P, X.T) and np.array_equal(data.T, Y.T)


@pytest.mark.parametrize("name", ["output", "T", "输出", "Labels"])
def test_a_sheet_named_like_a_target_is_asked_about(write_workbook, name):
    path = write_workbook(**{"data": X.tolist(), name: Y.tolist()})
    with pytest.raises(AmbiguousInputError, match=f"{path.name}: Are the targets in the sheet “{name}”"):
        nnsim.load(path)
    assert np.array_equal(nnsim.load(path, target_sheet=name).data.T, Y.T)
    assert np.array_equal(nnsim.load(path, sheet="data").data.T[0], X[:, 2])
    assert np.array_equal(nnsim.load(path, targets=1).data.T[0], X[:, 0])


def test_a_sheet_of_results_with_another_length_is_not_asked_about(write_workbook):
    path = write_workbook(data=X.tolist(), output=Y[:5].tolist())
    assert np.array_equal(nnsim.load(path).data.T[0], X[:, 2])
