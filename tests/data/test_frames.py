import numpy as np
import pandas as pd
import polars as pl
import pytest
from case_files import CASES, load_case
from numpy.testing import assert_allclose, assert_array_equal

import nnsim

X = np.random.default_rng(0).normal(size=(50, 4))
COLUMNS = {name: X[:, index] for index, name in enumerate("abcd")} | {"y": X @ [1, 2, 3, 4]}
every_library = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


@every_library
def test_prediction_goes_by_row_and_by_column_name(library):
    frame = library.DataFrame(COLUMNS)
    run = nnsim.train(frame[[*"abcd"]], frame["y"])
    assert (run.data.inputs, run.data.targets) == (tuple("abcd"), ("y",))
    for order in "abcd", "dcba", "ybdac":
        assert_allclose(run.network.predict(frame[[*order]][:4]), [COLUMNS["y"][:4]])
    assert nnsim.predict(run, frame[[*"dcba"]][:1]) == [["y"], [pytest.approx(COLUMNS["y"][0])]]
    with pytest.raises(nnsim.InputError, match="no column “d”"):
        run.network.predict(frame[[*"abcy"]])


@every_library
@pytest.mark.parametrize(
    "name", ["label-first.csv", "categorical-inputs.csv", "sentinel.csv", "time-log.csv", "sparse-column.csv"]
)
def test_a_frame_is_resolved_like_its_file(library, name):
    from_frame, from_file = nnsim.load(library.read_csv(CASES / name)), load_case(name)
    assert (from_frame.data.inputs, from_frame.settings) == (from_file.data.inputs, from_file.settings)
    assert_allclose(from_frame.data.P, from_file.data.P)
    assert_array_equal(from_frame.data.roles, from_file.data.roles)


def test_categories_are_encoded_for_prediction():
    frame = pd.read_csv(CASES / "categorical-inputs.csv").astype({"reactor": "category"})
    run = nnsim.load(frame, targets=["conv"]).finish()
    assert_array_equal(run.network.predict(frame[:3]), run.network.predict(run.data.P[:, :3]))
    with pytest.raises(nnsim.InputError, match="“Z” was not seen in training"):
        run.network.predict(frame.assign(catalyst="Z"))


def test_one_row_and_unnamed_columns_are_predicted():
    run = nnsim.train(pd.DataFrame(X), COLUMNS["y"])
    assert_allclose(run.network.predict(pd.DataFrame(X[:4])), [COLUMNS["y"][:4]])
    frame = pd.DataFrame(COLUMNS)
    assert_allclose(nnsim.load(frame).finish().network.predict(frame[[*"dcba"]].iloc[7]), COLUMNS["y"][7])


def test_without_targets_every_column_is_an_input():
    assert nnsim.start(pd.DataFrame(COLUMNS), kind="som").data.inputs == tuple("abcdy")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: (frame[["a"]], frame["y"][:49]), "P has 50 rows, but T has 49"),
        (lambda frame: (frame[["a"]], frame["y"].sort_values()), "different order"),
        (lambda frame: (frame[["a", "a"]], frame["y"]), "one name"),
        (lambda frame: (frame[["a"]][:0], []), "empty"),
        (lambda frame: (frame[["a"]].replace(X[3, 0], np.inf), frame["y"]), r"Sample 4, column 1 \(“a”\)"),
    ],
)
def test_bad_frames_are_refused(change, message):
    with pytest.raises(nnsim.InputError, match=message):
        nnsim.start(*change(pd.DataFrame(COLUMNS)))


def test_the_network_matches_reordered_integer_labels():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 4)))
    network = nnsim.train(frame, 2 * frame[0].to_numpy()).network
    assert np.array_equal(network.predict(frame[[3, 2, 1, 0]]), network.predict(frame))
