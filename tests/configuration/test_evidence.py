"""Tables whose names or values resemble targets, identifiers, replicates or missing cells."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng

import nnsim
from nnsim.core.errors import AmbiguousInputError, InputError


def make_frame(row_count, names, seed=0):
    return pd.DataFrame(
        default_rng(seed).normal(10, 2, (row_count, len(names.split()))).round(3), columns=names.split()
    )


def repeat_rows(frame, count):
    return frame.loc[np.repeat(frame.index, count)]


def get_held_out_metrics(run):
    metrics = run.finish().metrics
    return metrics.get("test") or metrics["cross_validation"]


@pytest.fixture
def load_csv(tmp_path):
    def load(frame, **settings):
        frame.to_csv(path := tmp_path / "table.csv", index=False)
        return nnsim.load(path, **settings)

    return load


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("y1 y2 x1 x2 x3", ("y1", "y2")),
        ("in_a in_b output_a output_b", ("output_a", "output_b")),
        ("x1 y1 x2 y2 distance", ("distance",)),
        ("speed target_temp power", ("power",)),
    ],
)
def test_targets_are_found_by_their_names(names, expected):
    assert nnsim.load(make_frame(40, names)).data.targets == expected


def test_a_first_column_with_a_target_prefix_is_asked_about():
    with pytest.raises(AmbiguousInputError, match="“target_price” or “b”"):
        nnsim.load(make_frame(40, "target_price a b"))


def test_the_first_level_of_a_multiindex_groups_the_targets():
    frame = make_frame(40, "c e a b")
    frame.columns = pd.MultiIndex.from_arrays([["输出参数", "输出参数", "in", "in"], frame.columns])
    assert nnsim.load(frame).data.targets == ("输出参数 c", "输出参数 e")


@pytest.mark.parametrize("encode", [lambda block: block, lambda block: 2 * block.astype(int) - 1])
def test_a_one_hot_block_may_be_boolean_or_signed(load_csv, encode):
    block = pd.get_dummies(default_rng(0).choice(["cat", "dog", "fox"], 60))
    run = load_csv(make_frame(60, "a b").join(encode(block)))
    assert (run.data.inputs, run.settings["task"]) == (("a", "b"), "classify")
    assert np.array_equal(run.data.T > 0, block.T)


@pytest.mark.parametrize("values", [["retest", "cracked"] * 4, ["retest"], [1.5, 2.5, 3.5]])
def test_a_nearly_empty_last_column_is_not_the_target(values):
    data = nnsim.load(make_frame(200, "a b strength").assign(extra=pd.Series(values))).data
    assert (data.inputs, data.targets, data.samples) == (("a", "b"), ("strength",), 200)


def test_a_partly_measured_last_column_is_asked_about():
    with pytest.raises(AmbiguousInputError, match="“purity” or “flow”"):
        nnsim.load(make_frame(200, "a b flow").assign(purity=make_frame(40, "p").p))


def test_a_target_that_is_also_an_input_is_refused():
    frame = make_frame(40, "a b y")
    with pytest.raises(InputError, match="“y” cannot be both"):
        nnsim.train(frame, frame.y)


@pytest.mark.parametrize(("name", "step"), [("SampleCode", 1), ("编码", 1), ("serial", 7), ("sample_number", 3)])
def test_serial_numbers_are_left_out(name, step):
    frame = make_frame(90, "a b").assign(**{name: 1001 + step * np.arange(90)}, label=np.repeat(list("uvw"), 30))
    assert nnsim.load(frame).data.inputs == ("a", "b")


def test_a_name_with_a_unit_is_no_identifier():
    frame = make_frame(40, "Vgs Vds").assign(**{"Id (mA)": default_rng(0).permutation(400)[:40]})
    assert nnsim.load(frame).data.targets == ("Id (mA)",)


@pytest.mark.parametrize(("name", "group_count"), [("subject", 60), ("样品", 60), ("patient_id", 8)])
def test_the_rows_of_a_subject_stay_together(name, group_count):
    subjects = make_frame(group_count, "a b c").assign(y=default_rng(1).normal(size=group_count))
    frame = repeat_rows(subjects, 6).reset_index(names=name)
    run = nnsim.load(frame.assign(a=frame.a + default_rng(2).normal(0, 0.01, len(frame))), kind="knn")
    assert (run.settings["split_by"], run.data.inputs) == (name, ("a", "b", "c"))
    assert get_held_out_metrics(run)["r2"] < 0.3


def test_a_few_batches_are_an_input():
    frame = make_frame(60, "a y").assign(batch=list("ABCD") * 15)
    assert "batch=A" in nnsim.load(frame).data.inputs


@pytest.mark.parametrize(
    ("points", "count"),
    [
        (make_frame(9, "a b c"), 3),
        (make_frame(9, "a b c"), 5),
        (pd.DataFrame(itertools.product([100, 150, 200], [1, 2, 3], [5, 10, 15, 20]), columns=list("abc")), 3),
    ],
)
def test_replicates_of_a_design_stay_together(points, count):
    frame = repeat_rows(points.assign(y=default_rng(3).normal(size=len(points))), count)
    run = nnsim.load(frame.assign(y=frame.y + default_rng(4).normal(0, 0.05, len(frame))), kind="mlp")
    assert run.settings["split_by"] == "inputs" and get_held_out_metrics(run)["r2"] < 0.5


def test_replicates_in_random_order_outweigh_their_dates():
    frame = repeat_rows(make_frame(60, "a b y"), 4)
    dates = pd.date_range("2024", periods=240)
    assert nnsim.load(frame.assign(date=dates)).settings["split_by"] == "time"
    assert nnsim.load(frame.sample(frac=1, random_state=0).assign(date=dates)).settings["split_by"] == "inputs"


@pytest.mark.parametrize(
    ("low", "high", "sentinel"), [(-2400, 2400, -9999), (0, 360, 999), (-30, 50, -99.9), (4, 16, -200)]
)
def test_a_sentinel_beside_a_wide_range_is_missing(low, high, sentinel):
    frame = make_frame(100, "b y").assign(a=default_rng(1).uniform(low, high, 100))
    frame.loc[:4, "a"] = sentinel
    assert nnsim.load(frame).data.samples == 95


@pytest.mark.parametrize(
    "levels",
    [[1e16, 1e18, 1e19, 1e20], [19, 49, 199, 999], [-200, 0, 200], ["none", "5", "10"], ["1", "2", "3", "fault"]],
)
def test_a_level_that_resembles_a_marker_is_kept(levels):
    assert nnsim.load(make_frame(60, "a y").assign(level=levels * (60 // len(levels)))).data.samples == 60


def test_a_sentinel_among_ratings_is_missing():
    assert nnsim.load(make_frame(60, "a y").assign(rating=[1, 2, 3, 4, 5, 999] * 10)).data.samples == 50


@pytest.mark.parametrize("name", ["次品数", "故障数", "rejects"])
def test_counts_are_quantities(name):
    assert nnsim.load(make_frame(60, "a b").assign(**{name: np.arange(60) % 6})).settings["task"] == "fit"


def test_a_last_column_of_subjects_is_asked_about():
    with pytest.raises(AmbiguousInputError, match="“c” or “subject”"):
        nnsim.load(make_frame(80, "a b c").assign(subject=np.arange(80) // 2))
