import numpy as np
import pytest
from case_files import get_finding, load_case, write_table

import nnsim

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(20, 80, 60).round(2)
Y = 2 * X + RANDOM.normal(size=60).round(2)


def replace_cells(column, marker, rows=(3, 17)):
    cells = np.array(column, object)
    cells[list(rows)] = marker
    return cells


def test_a_sparse_column_is_left_out_and_the_rows_stay():
    data = load_case("sparse-column.csv").data
    assert (data.inputs, data.samples) == (("temp",), 200)
    assert "Left out “lab_check”: it is missing in 192 of 200 rows." in data.notes
    assert load_case("sparse-column.csv", inputs="temp,lab_check").data.samples == 8


@pytest.mark.parametrize(("name", "marker", "count"), [("sentinel.csv", "-9999", 197), ("bad-marker.csv", "Bad", 180)])
def test_markers_of_the_cases_are_missing_cells(name, marker, count):
    run = load_case(name).finish()
    assert (run.data.samples, run.metrics["test"]["r2"] > 0.99) == (count, True)
    assert f"“{marker}” was read as a missing value in “temp”." in run.data.notes


@pytest.mark.parametrize("marker", [-999, -999.25, 99999, -99, 1e30, "I/O Timeout", "--", "缺失"])
@pytest.mark.parametrize("name", ["x", "y"])
def test_a_marker_in_any_column_leaves_its_rows_out(load_table, marker, name):
    columns = {"x": X, "y": Y}
    data = load_table(columns | {name: replace_cells(columns[name], marker)}).data
    assert data.P[0].tolist() == np.delete(X, [3, 17]).tolist()


def test_values_and_words_that_only_look_like_markers_stay(load_table):
    assert load_table({"price": replace_cells(10 * X, 999), "y": Y}).data.samples == 60
    assert load_table({"x": X, "quality": ["Good", "Bad"] * 30}).network.labels == ("Bad", "Good")
    assert load_table({"x": replace_cells(X, -9999), "y": Y}, missing="none").data.samples == 60


def test_a_sentinel_in_an_array_of_measurements_is_missing():
    data = nnsim.start([replace_cells(X, -9999).astype(float)], Y).data
    assert data.samples == 58 and "samples 4, 18" in data.notes[-1]


def test_markers_hold_for_new_data_and_survive_saving(load_table, tmp_path):
    nnsim.save(load_table({"x": replace_cells(X, -1), "y": Y}, missing=[-1]).finish(), tmp_path / "fit.nnsim")
    new = write_table(tmp_path / "new.csv", {"x": [50, -1, -9999, "Bad", 40], "note": [*"abcde"]})
    _, *rows = nnsim.predict(nnsim.load(tmp_path / "fit.nnsim"), new)
    assert rows == [[pytest.approx(100, abs=1)], [""], [""], [""], [pytest.approx(80, abs=1)]]


def test_a_detection_limit_is_refused_with_its_column_and_cause():
    with pytest.raises(nnsim.InputError, match=r"“temp”.*“<55” is a limit of detection"):
        load_case("below-detection-limit.csv")
    assert load_case("below-detection-limit.csv", missing="<55", inputs="1:2").data.samples == 92


def test_na_is_a_category_only_among_codes(load_table, tmp_path):
    run = load_case("na-category.csv").finish()
    assert (run.data.inputs[:3], run.data.samples) == (("region=AS", "region=EU", "region=NA"), 18)
    new = write_table(tmp_path / "new.csv", {"region": ["NA"], "spend": [0.5]})
    assert nnsim.predict(run, new)[1] == run.network.classify([0, 0, 1, 0.5]).tolist()
    for words in ["M", "F"], ["TRUE", "FALSE"], ["north", "south"]:
        assert load_table({"c": replace_cells(words * 30, "NA"), "x": X, "y": Y}).data.samples == 58


def test_a_mistyped_cell_is_named_and_its_fix_restores_the_fit():
    run = load_case("mistyped-target.csv").finish()
    finding = get_finding(run, "extreme-values")
    assert "“flow” is 124990 in line 7" in finding.text and finding.samples == (5,)
    fixed = run.revised(finding.fixes[0].edit(run)).finish()
    assert (fixed.data.samples, fixed.metrics["test"]["r2"] > 0.99) == (199, True)
    assert not get_finding(fixed, "extreme-values")


@pytest.mark.parametrize("seed", range(5))
def test_a_skewed_column_has_no_extreme_values(seed):
    P = np.random.default_rng(seed).lognormal(size=(3, 300))
    assert not get_finding(nnsim.start(P, P.sum(axis=0)), "extreme-values")


def test_rounding_noise_is_a_constant():
    run = load_case("near-constant.csv", kind="mlp").finish()
    assert get_finding(run, "constant-input").inputs == (1,)
    assert np.ptp(run.network.predict([[1, 1], [0.3, 0.1 + 0.2]])) < 1e-12


def test_a_text_column_with_too_many_values_is_named(load_table):
    columns = {
        "part": [f"p{index % 5000}" for index in range(25_000)],
        "y": np.arange(25_000) / 7,
        "x": np.ones(25_000),
    }
    with pytest.raises(nnsim.InputError, match="“part” has 5,000 different values"):
        load_table(columns)
