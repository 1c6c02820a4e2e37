import numpy as np
import pandas as pd
import pytest
from case_files import CASES, get_finding, load_case, write_table

import nnsim
from nnsim.data.timestamps import parse_dates
from nnsim.editing import edits, sample_edits

RANDOM = np.random.default_rng(0)
MOMENTS = pd.date_range("2025-12-20 06:30", periods=100, freq="7h")
A, B = RANDOM.normal(size=(2, 100))


def count_roles_by_group(run, groups):
    return pd.Series(run.data.roles).groupby(np.asarray(groups)).nunique()


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y/%m/%dT%H:%M",
        "%d.%m.%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d-%b-%Y %H:%M",
        "%Y年%m月%d日 %H:%M",
    ],
)
def test_dates_are_parsed_as_pandas_wrote_them(form):
    assert parse_dates(list(MOMENTS.strftime(form))).tolist() == [moment.timestamp() for moment in MOMENTS]


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1), RANDOM.permutation(100)])
def test_timestamped_rows_are_split_in_time_order(tmp_path, order):
    columns = {"when": MOMENTS.strftime("%d/%m/%Y %H:%M")[order], "a": A, "y": B}
    run = nnsim.load(write_table(tmp_path / "log.csv", columns))
    assert run.data.roles.tolist() == np.repeat([0, 1, 2], [70, 15, 15])[order].tolist()


def test_a_numeric_time_orders_a_log_but_not_a_curve():
    seconds = np.arange(100) / 2
    assert nnsim.load(pd.DataFrame({"time (s)": seconds, "a": A, "y": B})).settings["split_by"] == "time"
    assert nnsim.load(pd.DataFrame({"time (s)": seconds, "y": B})).settings["split_by"] == "random"


def test_a_log_with_an_independent_target_shows_no_skill():
    run = load_case("time-log.csv", kind="mlp").finish()
    assert run.metrics["test"]["r2"] < 0 and get_finding(run, "no-skill")


def test_a_log_without_its_time_column_gets_the_time_ordered_score():
    frame = pd.read_csv(CASES / "time-log.csv").drop(columns="time")
    run = nnsim.load(frame, kind="mlp").finish()
    finding = get_finding(run, "serial-correlation")
    fixed = run.revised(finding.fixes[0].edit(run)).finish()
    assert run.metrics["test"]["r2"] > 0.9 and "R² is −" in finding.text
    assert fixed.metrics["test"]["r2"] < 0 and not get_finding(fixed, "serial-correlation")


@pytest.mark.parametrize("key", ["a", "y", "class"])
def test_sorted_rows_are_not_taken_for_a_log(key):
    frame = pd.DataFrame({"a": A, "b": A + 0.2 * B})
    frame = frame.assign(**{"class": np.digitize(A, [-0.5, 0.5]) * 2 % 3} if key == "class" else {"y": A**3})
    assert not get_finding(nnsim.load(frame.sort_values(key), kind="knn").finish(), "serial-correlation")


def test_replicates_stay_in_one_set():
    runs = [load_case("triplicates.csv", kind="knn", data_seed=seed).finish() for seed in range(10)]
    assert all(count_roles_by_group(run, run.data.P[0]).max() == 1 for run in runs)
    assert np.mean([run.metrics["test"]["accuracy"] for run in runs]) == pytest.approx(0.5, abs=0.12)
    assert load_case("triplicates.csv", kind="knn", split_by="random").finish().metrics["test"]["accuracy"] > 0.8


def test_a_few_repeats_stay_in_one_set():
    P = np.append(A, A[:8])
    assert count_roles_by_group(nnsim.start([P], np.append(B, B[:8] + 0.1)), P).max() == 1


def test_repeats_of_discrete_inputs_are_the_data():
    P = RANDOM.integers(2, size=(5, 400))
    run = nnsim.train(P, P.sum(axis=0) % 2, kind="knn")
    assert (run.settings["split_by"], run.metrics["test"]["accuracy"]) == ("random", 1)


@pytest.mark.parametrize(("name", "settings"), [("patient_id", {}), ("lot", {"split_by": "lot"})])
def test_a_group_column_keeps_its_rows_together_through_edits_and_saving(tmp_path, name, settings):
    groups = np.arange(100) % 20
    run = nnsim.load(pd.DataFrame({name: groups, "a": A, "y": B}), **settings)
    assert (run.data.inputs, run.settings["split_by"]) == (("a",), name)
    nnsim.save(run.revised(sample_edits.remove_samples(run, [0])), tmp_path / "groups.nnsim")
    reseeded = nnsim.load(tmp_path / "groups.nnsim", data_seed=5)
    assert count_roles_by_group(reseeded, groups[1:]).max() == 1 and set(reseeded.data.roles) == {0, 1, 2}


def test_an_unknown_group_column_is_refused():
    with pytest.raises(nnsim.InputError, match="split_by: “lot” is not one of"):
        edits.change(nnsim.start([A], B), {"split_by": "lot"})


def test_a_series_with_the_newest_row_first_is_forecast_forward(tmp_path):
    nnsim.save(load_case("newest-first.csv", lags="1:4").finish(), tmp_path / "level.nnsim")
    _, *rows = nnsim.predict(nnsim.load(tmp_path / "level.nnsim"), CASES / "newest-first.csv", ahead=3)
    assert rows[0] == [pytest.approx(220.3, abs=3)] and rows[116:120] == [[""]] * 4
    assert rows[120:] == [[pytest.approx(220, abs=5)]] * 3


def test_delays_do_not_reach_across_a_gap():
    run = load_case("date-gap.csv", lags="1:4").finish()
    assert run.data.samples == 90 - 2 * 4
    assert nnsim.predict(run, CASES / "date-gap.csv").count([""]) == 2 * 4


@pytest.mark.parametrize(
    "dates",
    [pd.bdate_range("2026-01-05", periods=101).delete(40), pd.date_range("2020-01-01", periods=100, freq="MS")],
    ids=["working days with a holiday", "months"],
)
def test_the_calendar_makes_no_gaps(dates):
    assert nnsim.load(pd.DataFrame({"level": A}, index=dates), lags="1:6").data.samples == 94


def test_a_column_is_forecast_from_its_own_past():
    data = load_case("series-in-table.csv", inputs="level", targets="level", lags="1:3").data
    assert data.inputs == ("level(k−1)", "level(k−2)", "level(k−3)")
    assert (data.P[:, 0].tolist(), data.T[0, 0]) == ([4.7, 1.7, -1.1], 4.4)
